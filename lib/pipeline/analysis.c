#include "pipeline/analysis.h"

#include "base/call.h"
#include "normal/detect/votes.h"
#include "space/seams.h"

#include <string.h>

const char *const nmt_background_names[] = {"none", "black", "white", "zero", "other", NULL};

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

static bool find_convention(nmti_picture *picture, nmti_analysis_opts opts,
                            const nmti_curl_votes *curl, nmti_verdict *verdict)
{
    nmti_count_votes(curl, verdict);
    if (!nmti_weigh_seams(picture, opts.faces, opts.udim, verdict, &verdict->reversed_red))
        return false;
    nmti_settle_convention(picture, verdict);
    return true;
}

bool nmti_analyze(nmti_picture *picture, nmti_analysis_opts opts, nmti_verdict *verdict)
{
    nmt_encoding stated = opts.encoding ? opts.encoding : picture->metadata.encoding;
    nmt_encoding likely = stated ? stated : NMT_ENCODING_RGB;
    bool more_passes = opts.more_passes || opts.faces.count > 0;
    bool guesses =
        opts.in_full && !picture->sample.is_complete && (stated || picture->layout.channels > 2);
    survey s = {0};
    if (guesses ? !survey_on_guess(picture, likely, more_passes, &s)
                : more_passes && !nmti_picture_expect_passes(picture))
        return false;
    const nmti_sample *sample = nmti_picture_sample(picture);
    if (!sample)
        return false;
    nmti_judge_sample(sample, stated, verdict);
    /* One tilted plane could be a plain colour, unless it is tagged or the user named it. */
    if (verdict->unusual && verdict->grade == NMTI_MAYBE_NORMAL && !opts.accepts_plane)
        nmti_judge_as_picture(sample, stated, verdict);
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

bool nmti_require_normal_map(nmti_picture *picture, const nmti_verdict *verdict, bool insists,
                             const nmt_remedy *how)
{
    nmti_task *task = picture->task;
    if (nmti_is_normal_map(verdict))
        return true;
    bool grey = verdict->kind == NMT_KIND_HEIGHT;
    const char *why = grey ? "it is grey, as heights are" : "its texels are not unit vectors";
    if (task->job.check_kind || !insists)
        return nmti_refuse(task, NMT_ERR_KIND,
                           grey                   ? NMTI_USE(HEIGHT)
                           : task->job.check_kind ? NULL
                                                  : how,
                           "not a normal map: %s", why);
    nmti_warn(task, "this does not look like a normal map: %s", why);
    return true;
}

/* The most common kind, if it fills at least one texel in a hundred. */
static nmt_background background_of(const nmti_sample *sample, nmt_encoding encoding)
{
    size_t counts[NMT_BACKGROUND_OTHER + 1] = {[NMT_BACKGROUND_NONE] = sample->count / 100};
    nmt_background most = NMT_BACKGROUND_NONE;
    float scale = encoding == NMT_ENCODING_SIGNED ? 1 : 2;
    for (size_t i = 0; i < sample->count && encoding != NMT_ENCODING_OCT; i++) {
        float x = scale * sample->channel[0][i] + 1 - scale,
              y = scale * sample->channel[1][i] + 1 - scale;
        float z = scale * sample->channel[2][i] + 1 - scale, sum = x + y + z;
        if (!nmti_is_background(x, y, z))
            continue;
        nmt_background kind = sum < -2          ? NMT_BACKGROUND_BLACK
                              : sum > 2         ? NMT_BACKGROUND_WHITE
                              : fabsf(x) < 0.5f ? NMT_BACKGROUND_ZERO
                                                : NMT_BACKGROUND_OTHER;
        most = ++counts[kind] > counts[most] ? kind : most;
    }
    return most;
}

static nmt_status analyze_for_caller(nmti_task *task, nmti_picture *picture, nmt_encoding encoding,
                                     nmt_analysis *analysis, nmt_error *err)
{
    nmti_verdict v;
    bool ok = picture &&
              ((unsigned)encoding <= NMT_ENCODING_RA ||
               nmti_fail(task, NMT_ERR_ARGUMENT, "the encoding is out of range")) &&
              nmti_analyze(picture, (nmti_analysis_opts){encoding, .in_full = true}, &v);
    if (ok) {
        *analysis = (nmt_analysis){.width = picture->layout.width,
                                   .height = picture->layout.height,
                                   .kind = v.kind,
                                   .encoding = v.encoding,
                                   .gamma = v.gamma,
                                   .background = background_of(&picture->sample, v.encoding),
                                   .convention = v.convention,
                                   .confidence = v.confidence,
                                   .flat = v.flat,
                                   .mixed = v.mixed};
        memcpy(analysis->evidence, v.evidence, sizeof analysis->evidence);
    }
    return nmti_task_end(task, ok, err);
}

nmt_status nmt_analyze(const nmt_job *job, const nmt_analysis_opts *opts, nmt_analysis *analysis,
                       nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmt_analysis_opts chosen = opts ? *opts : (nmt_analysis_opts){0};
    nmti_picture *picture = nmti_picture_open(&task, task.job.input, chosen.layer);
    return analyze_for_caller(&task, picture, chosen.encoding, analysis, err);
}

nmt_status nmt_analyze_view(const nmt_job *job, const nmt_view *view, const nmt_analysis_opts *opts,
                            nmt_analysis *analysis, nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmti_picture *picture = nmti_picture_from_view(&task, view);
    if (picture && task.job.input)
        picture->path = task.job.input;
    return analyze_for_caller(&task, picture, opts ? opts->encoding : NMT_ENCODING_AUTO, analysis,
                              err);
}
