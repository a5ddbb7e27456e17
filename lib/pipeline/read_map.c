#include "pipeline/read_map.h"

#include "base/attempt.h"
#include "image/format.h"
#include "normal/fix.h"

static const char *subject(const nmti_read_opts *opts)
{
    return opts->subject ? opts->subject : "the map";
}

static bool needs_convention(const nmti_read_opts *opts)
{
    return opts->space == NMT_SPACE_TANGENT && !opts->from &&
           opts->unstated != NMTI_LEAVE_CONVENTION;
}

static bool guard(nmti_picture *picture, const nmti_read_opts *opts, const nmti_verdict *verdict)
{
    nmti_task *task = picture->task;
    bool guessing = needs_convention(opts) && opts->unstated == NMTI_FIND_CONVENTION;
    bool stated_for_all = opts->space == NMT_SPACE_TANGENT && opts->from && task->job.check_kind;
    if (verdict->kind == NMT_KIND_OBJECT && (needs_convention(opts) || stated_for_all))
        return nmti_refuse(task, NMT_ERR_KIND,
                           NMTI_TRY(NMTI_ADD(FROM_SPACE, "object"), NMTI_AND(MESH),
                                    NMTI_ADD(FROM, NULL, "if it is in tangent space")),
                           "this is an object-space map, which has no convention");
    return !(guessing || opts->fix || task->job.check_kind) ||
           nmti_require_normal_map(
               picture, verdict, false,
               opts->fix ? NULL : NMTI_TRY(NMTI_ADD(FROM, NULL, "to convert it anyway")));
}

static bool find_convention(nmti_task *task, const nmti_read_opts *opts,
                            const nmti_verdict *verdict, nmt_convention *from)
{
    if (opts->unstated == NMTI_EXPECT_GL) {
        *from = NMT_GL;
        return verdict->convention != NMT_DX ||
               nmti_refuse(task, NMT_ERR_UNDECIDED,
                           NMTI_TRY(NMTI_ADD(FROM, "dx"), NMTI_ADD(FROM, "gl", "to insist")),
                           "with a mesh the map is taken as gl, but it is plainly dx (%s)",
                           verdict->evidence);
    }
    if (verdict->reversed_red)
        nmti_warn_with(task, NMTI_TRY(NMTI_ADD(FLIP, "x", "to fix that")),
                       "the mesh's seams show that red points left");
    if (verdict->convention) {
        *from = verdict->convention;
        nmti_note(task, "%s is %s: %s", subject(opts), nmt_convention_names[*from],
                  verdict->evidence);
    } else if (opts->assume) {
        *from = opts->assume;
        nmti_note(task, "%s is assumed to be %s: %s", subject(opts), nmt_convention_names[*from],
                  verdict->evidence);
    } else if (verdict->flat) {
        *from = opts->if_flat ? opts->if_flat : NMT_GL;
        nmti_note(task, "%s is flat, so it is right in either convention", subject(opts));
    } else {
        return nmti_refuse(task, NMT_ERR_UNDECIDED,
                           NMTI_TRY(NMTI_ADD(FROM, "gl"), NMTI_ADD(FROM, "dx"),
                                    NMTI_ADD(ASSUME, NULL, "for a batch")),
                           "cannot tell gl from dx: %s", verdict->evidence);
    }
    return true;
}

/* AUTO unless the options or the file's header settle it. */
static nmt_encoding known_encoding(const nmti_picture *picture, const nmti_read_opts *opts)
{
    nmt_encoding known = opts->encoding ? opts->encoding : picture->metadata.encoding;
    /* Among integers, only rgb can be recognised and keeps the sign of Z. */
    bool needs_z_sign =
        opts->space != NMT_SPACE_TANGENT && !nmti_sample_is_float(picture->layout.type);
    return !known && needs_z_sign ? NMT_ENCODING_RGB : known;
}

static bool examine(nmti_picture *picture, const nmti_read_opts *opts, bool more_passes,
                    nmti_verdict *verdict)
{
    bool finds = needs_convention(opts) && opts->unstated == NMTI_FIND_CONVENTION;
    nmti_analysis_opts asked = {.encoding = known_encoding(picture, opts),
                                .in_full = opts->fix || needs_convention(opts),
                                .more_passes = more_passes,
                                .accepts_plane =
                                    !picture->task->job.check_kind || picture->metadata.tag,
                                .faces = finds ? opts->faces : (nmti_surfaces){0},
                                .udim = opts->udim};
    if (opts->verdict)
        *verdict = *opts->verdict;
    return (opts->verdict || nmti_analyze(picture, asked, verdict)) &&
           guard(picture, opts, verdict);
}

static void note_reading(nmti_picture *picture, const nmti_read_opts *opts,
                         const nmti_verdict *verdict)
{
    if (verdict->gamma && !opts->fix)
        nmti_warn_with(picture->task, NMTI_TRY(NMTI_ADD(FIX, NULL, "to undo that")),
                       "%s is %s, which bends every normal", subject(opts),
                       nmt_gamma_names[verdict->gamma]);
    if (!known_encoding(picture, opts) && verdict->encoding != NMT_ENCODING_RGB)
        nmti_note(picture->task, "%s has the %s encoding", subject(opts),
                  nmt_encoding_names[verdict->encoding]);
}

static bool begin_map(nmti_map *map, nmti_picture *picture, const nmti_read_opts *opts,
                      const nmti_verdict *verdict, nmt_convention *from)
{
    *from = opts->space == NMT_SPACE_TANGENT ? opts->from : NMT_CONVENTION_UNKNOWN;
    if ((needs_convention(opts) && !find_convention(picture->task, opts, verdict, from)) ||
        !nmti_map_from_picture(map, picture, verdict->encoding))
        return false;
    bool plainly_object = verdict->kind == NMT_KIND_OBJECT && !*from;
    map->space =
        opts->space == NMT_SPACE_TANGENT && plainly_object ? NMT_SPACE_OBJECT : opts->space;
    if (opts->fix && !nmti_map_fix(map, picture, verdict))
        return false;
    map->convention = *from ? *from : picture->metadata.tag;
    if (*from == NMT_DX)
        nmti_map_turn(map, NMTI_AXES_FLIP_Y);
    return true;
}

bool nmti_map_read(nmti_map *map, nmti_picture *picture, const nmti_read_opts *opts,
                   nmt_convention *from)
{
    nmti_verdict verdict;
    if (!examine(picture, opts, true, &verdict))
        return false;
    note_reading(picture, opts, &verdict);
    return begin_map(map, picture, opts, &verdict, from);
}

/* Floats are signed as often as not, and a GPU texture may be copied without being decoded. */
static bool can_guess(const nmti_picture *picture, const nmti_read_opts *opts)
{
    return !opts->fix && !needs_convention(opts) && !opts->verdict &&
           !picture->sample.is_complete && !(picture->format && picture->format->texture) &&
           (known_encoding(picture, opts) || !nmti_sample_is_float(picture->layout.type));
}

/* Sets `*held` unless the work must be done again. Work that failed may have failed because the
 * guess was wrong, so its error stands only once the guess is confirmed. */
static bool work_on_guess(nmti_picture *picture, const nmti_read_opts *opts, nmti_map_work *work,
                          void *self, bool *held)
{
    nmti_task *task = picture->task;
    nmt_encoding known = known_encoding(picture, opts);
    nmti_verdict guess = {.kind = NMT_KIND_TANGENT, .encoding = known ? known : NMT_ENCODING_RGB};
    nmti_verdict found;
    nmti_attempt attempt;
    nmti_map map;
    nmt_convention from;
    nmti_attempt_begin(&attempt, task);
    bool done = begin_map(&map, picture, opts, &guess, &from) && work(self, &map, from);
    nmt_error error = task->error;
    bool may_be_guess = error.status == NMT_ERR_LOSS || error.status == NMT_ERR_ARGUMENT;
    bool ok =
        (done || (may_be_guess && nmti_clear_error(task))) && examine(picture, opts, false, &found);
    *held = ok && found.encoding == guess.encoding &&
            (found.kind != NMT_KIND_OBJECT || opts->from || opts->space != NMT_SPACE_TANGENT ||
             !(opts->space_matters || picture->metadata.tag));
    if (*held)
        note_reading(picture, opts, &found);
    if (*held && !done)
        nmti_refuse(task, error.status, &error.remedy, "%s", error.message);
    return nmti_attempt_end(&attempt, *held) && nmti_running(task) && ok;
}

bool nmti_map_read_for(nmti_picture *picture, const nmti_read_opts *opts, nmti_map_work *work,
                       void *self)
{
    bool held = false;
    if (can_guess(picture, opts) && !work_on_guess(picture, opts, work, self, &held))
        return false;
    nmti_map map;
    nmt_convention from;
    return held || (nmti_map_read(&map, picture, opts, &from) && work(self, &map, from));
}
