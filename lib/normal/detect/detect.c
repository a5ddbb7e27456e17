#include "normal/detect.h"

#include "image/srgb.h"
#include "normal/detect/kind.h"

void nmti_judge_as_picture(const nmti_sample *sample, nmt_encoding stated, nmti_verdict *verdict)
{
    *verdict =
        (nmti_verdict){.kind = nmti_sample_is_grey(sample) ? NMT_KIND_HEIGHT : NMT_KIND_OTHER,
                       .encoding = stated ? stated : NMT_ENCODING_RGB};
}

void nmti_judge_sample(const nmti_sample *sample, nmt_encoding stated, nmti_verdict *verdict)
{
    /* An encoding that the picture cannot have is refused when its map is begun. */
    bool impossible = nmti_encoding_uses_alpha(stated) && !nmti_has_alpha(sample->layout);
    if (impossible || stated == NMT_ENCODING_OCT) {
        *verdict = (nmti_verdict){NMTI_SURELY_NORMAL, NMT_KIND_TANGENT, .encoding = stated};
        return;
    }
    nmti_guess guess = nmti_guess_reading(sample, stated);
    const nmti_cloud *cloud = &guess.cloud;
    nmt_encoding encoding = guess.reading.encoding;
    nmt_kind kind = nmti_kind_of_cloud(cloud);
    bool unusual = kind == NMT_KIND_OTHER;
    if (unusual && (!nmti_cloud_may_be_tangent(cloud) ||
                    (stated != NMT_ENCODING_RA && nmti_sample_is_grey(sample)))) {
        nmti_judge_as_picture(sample, encoding, verdict);
        return;
    }
    nmti_fit fit = nmti_fit_of(sample, guess.reading);
    /* A rebuilt Z puts anything on the sphere, but no object-space map can do without its own. */
    if (unusual || !nmti_encoding_holds_z_sign(encoding) || nmti_cloud_overhangs(cloud, &fit))
        kind = NMT_KIND_TANGENT;
    bool sure = nmti_is_beyond_doubt(&guess, &fit, kind, stated);
    *verdict = (nmti_verdict){.grade = sure ? NMTI_SURELY_NORMAL : NMTI_MAYBE_NORMAL,
                              .kind = kind,
                              .encoding = encoding,
                              .gamma = guess.reading.gamma,
                              .swapped_xy = kind == NMT_KIND_TANGENT && nmti_fit_is_swapped(&fit),
                              .data_in_blue = guess.data_in_blue};
}

bool nmti_map_begin_as(nmti_map *map, nmti_picture *picture, const nmti_verdict *verdict)
{
    if (!nmti_map_from_picture(map, picture, verdict->encoding))
        return false;
    if (verdict->swapped_xy)
        nmti_map_turn(map, (nmt_axes){{2, 1, 3}});
    return true;
}

bool nmti_map_as_detected(nmti_map *map, nmti_picture *picture, const nmti_verdict *verdict)
{
    return nmti_map_begin_as(map, picture, verdict) &&
           nmti_stream_undo_gamma(&map->stream, verdict->gamma) && nmti_map_decode(map);
}
