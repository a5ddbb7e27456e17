#include "pipeline/analysis.h"

#include "normal/detect/height.h"
#include "normal/detect/kind.h"
#include "normal/detect/votes.h"
#include "pipeline/convention.h"
#include "space/seams.h"

typedef struct survey {
    nmti_census census;
    nmti_curl_votes *curl; /* NULL until there has been a pass */
} survey;

static bool run_survey(nmti_stream *vectors, survey *s)
{
    return nmti_census_stream(&s->census, vectors) && (s->curl = nmti_curl_votes_stream(vectors)) &&
           nmti_stream_run(vectors);
}

/* The pass that takes the sample also surveys the vectors, in the most likely reading. */
static bool survey_on_guess(nmti_picture *picture, nmt_encoding likely, bool more_passes, survey *s)
{
    nmti_map map;
    return nmti_map_from_picture(&map, picture, likely) &&
           (!more_passes || nmti_picture_hold_in_passing(picture, &map.stream)) &&
           nmti_map_decode(&map) && run_survey(&map.stream, s);
}

static bool weigh_height(nmti_picture *picture, const char *path, nmti_verdict *verdict)
{
    nmti_task *task = picture->task;
    nmti_picture *height = nmti_picture_open(task, path, NULL);
    nmti_height_match match;
    if (!height)
        return nmti_blame(task, path);
    /* If the mesh has shown reversed red, both channels are settled already. */
    if (verdict->reversed_red)
        return true;
    if (!nmti_match_height(picture, verdict, height, &match))
        return false;
    if (!match.related)
        nmti_warn(task, "its bumps do not match those of %s, so that is no evidence", path);
    nmti_weigh_height(&match, verdict);
    verdict->reversed_red = match.related && !verdict->mixed && match.red < 0;
    return true;
}

static bool find_convention(nmti_picture *picture, nmti_analysis_opts opts,
                            const nmti_curl_votes *curl, nmti_verdict *verdict)
{
    nmti_count_votes(curl, verdict);
    if (!nmti_weigh_seams(picture, opts.faces, opts.udim, verdict, &verdict->reversed_red) ||
        (opts.height && !weigh_height(picture, opts.height, verdict)))
        return false;
    nmti_settle_convention(picture, opts.hints.context.of_tiles, verdict);
    return true;
}

/* In ASTC and UASTC, grey with alpha is ra by custom, even where it is too flat to show that. */
static void prefer_ra(const nmti_picture *picture, nmti_verdict *verdict)
{
    const nmti_sample *sample = &picture->sample;
    nmt_codec codec = picture->metadata.codec;
    if ((codec != NMT_CODEC_ASTC && codec != NMT_CODEC_UASTC) || !nmti_has_alpha(picture->layout) ||
        !nmti_sample_is_grey(sample))
        return;
    nmti_cloud cloud = nmti_cloud_of(sample, (nmti_reading){NMT_ENCODING_RA, NMT_GAMMA_NONE});
    if (!nmti_cloud_may_be_tangent(&cloud))
        return;
    nmti_judge_sample(sample, NMT_ENCODING_RA, verdict);
    if (verdict->grade == NMTI_NOT_NORMAL)
        *verdict = (nmti_verdict){NMTI_MAYBE_NORMAL, NMT_KIND_TANGENT, .encoding = NMT_ENCODING_RA};
}

bool nmti_analyze(nmti_picture *picture, nmti_analysis_opts opts, nmti_verdict *verdict)
{
    nmt_encoding stated = opts.encoding ? opts.encoding : picture->metadata.encoding;
    nmt_encoding likely = stated ? stated : NMT_ENCODING_RGB;
    bool more_passes = opts.more_passes || opts.faces.count > 0 || opts.height;
    bool guesses = opts.in_full && !picture->sample.is_complete &&
                   (stated || picture->layout.channels > 2) &&
                   !nmti_is_ruled_out(picture, opts.hints);
    survey s = {0};
    if (guesses ? !survey_on_guess(picture, likely, more_passes, &s)
                : more_passes && !nmti_picture_expect_passes(picture))
        return false;
    const nmti_sample *sample = nmti_picture_sample(picture);
    if (!sample)
        return false;
    nmti_judge_sample(sample, stated, verdict);
    if (!stated || stated == NMT_ENCODING_RA)
        prefer_ra(picture, verdict);
    nmti_settle_role(picture, opts.hints, verdict);
    if (!opts.in_full || !nmti_is_normal_map(verdict))
        return true;

    nmti_map map;
    if ((!s.curl || verdict->encoding != likely || verdict->gamma || verdict->swapped_xy) &&
        !(nmti_map_as_detected(&map, picture, verdict) && run_survey(&map.stream, &s)))
        return false;
    verdict->census = s.census;
    verdict->counted = true;
    return verdict->kind != NMT_KIND_TANGENT || find_convention(picture, opts, s.curl, verdict);
}
