#include "normal/detect.h"

#include "image/srgb.h"
#include "normal/detect/kind.h"

void nmti_judge_sample(const nmti_sample *sample, nmt_encoding stated, nmti_verdict *verdict)
{
    /* An encoding that the picture cannot have is refused when its map is begun. */
    bool impossible = stated == NMT_ENCODING_AG && !nmti_has_alpha(sample->layout);
    if (impossible || stated == NMT_ENCODING_OCT) {
        *verdict = (nmti_verdict){.kind = NMT_KIND_TANGENT, .encoding = stated};
        return;
    }
    /* Every question begins with this cloud, which takes as long as decoding a small map. */
    nmti_cloud as_rgb = nmti_cloud_of(sample, (nmti_reading){NMT_ENCODING_RGB, NMT_GAMMA_NONE});
    nmti_sample measured = *sample;
    measured.as_rgb = &as_rgb;
    nmti_reading reading = nmti_reading_of_sample(&measured, stated);
    nmti_cloud cloud = nmti_cloud_of(&measured, reading);
    nmt_kind kind = nmti_kind_of_cloud(&cloud);
    /* A rebuilt Z puts anything on the sphere, but no object-space map can do without its own. */
    if (kind == NMT_KIND_OBJECT && !nmti_encoding_holds_z_sign(reading.encoding))
        kind = NMT_KIND_TANGENT;
    if (kind == NMT_KIND_OTHER && nmti_sample_is_grey(sample))
        kind = NMT_KIND_HEIGHT;
    *verdict = (nmti_verdict){.kind = kind, .encoding = reading.encoding, .gamma = reading.gamma};
    verdict->unit_and_outward = cloud.count > 0 && cloud.unit > 0.99f && cloud.middle_z > 0.5f;
}

bool nmti_map_as_detected(nmti_map *map, nmti_picture *picture, const nmti_verdict *verdict)
{
    return nmti_map_from_picture(map, picture, verdict->encoding) &&
           nmti_stream_undo_gamma(&map->stream, verdict->gamma) && nmti_map_decode(map);
}
