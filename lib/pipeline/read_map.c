#include "pipeline/read_map.h"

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

static bool check_kind(nmti_task *task, const nmti_read_opts *opts, nmt_kind kind)
{
    bool guessing = needs_convention(opts) && opts->unstated == NMTI_FIND_CONVENTION;
    bool wants_tangent =
        opts->space == NMT_SPACE_TANGENT && (opts->from || opts->unstated != NMTI_LEAVE_CONVENTION);
    if (kind == NMT_KIND_OBJECT && wants_tangent && (needs_convention(opts) || opts->check_kind))
        return nmti_fail(task, NMT_ERR_KIND,
                         "this is an object-space map, which has no convention; give --from-space "
                         "object with --mesh, or --from if it is in tangent space");
    if (kind == NMT_KIND_TANGENT || kind == NMT_KIND_OBJECT ||
        !(guessing || opts->check_kind || opts->fix))
        return true;
    if (kind == NMT_KIND_HEIGHT)
        return nmti_fail(task, NMT_ERR_KIND,
                         "not a normal map: it is grey; if it holds heights, use height-to-normal");
    return nmti_fail(task, NMT_ERR_KIND, "not a normal map: its texels are not unit vectors%s",
                     opts->check_kind || opts->fix ? "" : "; give --from to convert it anyway");
}

static bool find_convention(nmti_picture *picture, const nmti_read_opts *opts,
                            nmti_verdict *verdict, nmt_convention *from)
{
    nmti_task *task = picture->task;
    if (opts->unstated == NMTI_EXPECT_GL) {
        *from = NMT_GL;
        return verdict->convention != NMT_DX ||
               nmti_fail(task, NMT_ERR_UNDECIDED,
                         "with a mesh the map is taken as gl, but it is plainly dx (%s); give "
                         "--from dx, or --from gl to insist",
                         verdict->evidence);
    }
    bool reversed_red = false;
    if (opts->mesh && !nmti_space_change_weigh_seams(opts->mesh, picture, verdict, &reversed_red))
        return false;
    if (reversed_red)
        nmti_warn(task, "the mesh's seams show that red points left; --flip x mends that");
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
        return nmti_fail(task, NMT_ERR_UNDECIDED,
                         "cannot tell gl from dx: %s; give --from gl or --from dx, or --assume for "
                         "a batch",
                         verdict->evidence);
    }
    return true;
}

/* Leaves `*encoding` AUTO unless it can be told without a pass over the picture. */
static bool find_encoding_early(nmti_picture *picture, const nmti_read_opts *opts,
                                nmt_encoding *encoding)
{
    bool proven = false;
    if (opts->any_space && !nmti_detect_rgb_early(picture, &proven))
        return false;
    *encoding = proven ? NMT_ENCODING_RGB : NMT_ENCODING_AUTO;
    return true;
}

static nmt_encoding known_encoding(const nmti_picture *picture, const nmti_read_opts *opts)
{
    nmt_encoding known = opts->encoding ? opts->encoding : picture->metadata.encoding;
    /* Among integers, only rgb can be recognised and keeps the sign of Z. */
    bool needs_z_sign =
        opts->space != NMT_SPACE_TANGENT && !nmti_sample_is_float(picture->layout.type);
    return !known && needs_z_sign ? NMT_ENCODING_RGB : known;
}

/* One tilted plane could be a plain colour, unless it is tagged or the user named it. */
static bool accept_plane(nmti_picture *picture, const nmti_read_opts *opts, nmti_verdict *verdict)
{
    if (verdict->kind != NMT_KIND_OTHER || !verdict->unit_and_outward ||
        (opts->check_kind && !picture->metadata.tag))
        return true;
    verdict->kind = NMT_KIND_TANGENT;
    return !needs_convention(opts) || nmti_detect_convention(picture, verdict);
}

static bool examine(nmti_picture *picture, const nmti_read_opts *opts, nmti_verdict *verdict)
{
    nmt_encoding known = known_encoding(picture, opts);
    bool needs_kind = opts->check_kind || opts->fix || needs_convention(opts);
    if (!known && !needs_kind && !opts->any_encoding && !find_encoding_early(picture, opts, &known))
        return false;
    *verdict = (nmti_verdict){.kind = NMT_KIND_TANGENT, .encoding = known};
    if ((known || opts->any_encoding) && !needs_kind)
        return true;
    bool detected =
        opts->fix || needs_convention(opts)
            ? nmti_detect_all(picture, known, true, verdict)
            : nmti_picture_expect_passes(picture) && nmti_detect_kind(picture, known, verdict);
    if (!detected || !accept_plane(picture, opts, verdict) ||
        !check_kind(picture->task, opts, verdict->kind))
        return false;
    if (verdict->gamma && !opts->fix)
        nmti_warn(picture->task, "%s is %s, which bends every normal; --fix undoes that",
                  subject(opts), nmt_gamma_names[verdict->gamma]);
    if (!known && verdict->encoding != NMT_ENCODING_RGB)
        nmti_note(picture->task, "%s has the %s encoding", subject(opts),
                  nmt_encoding_names[verdict->encoding]);
    return true;
}

bool nmti_map_read(nmti_map *map, nmti_picture *picture, const nmti_read_opts *opts,
                   nmt_convention *from)
{
    nmti_verdict verdict;
    *from = opts->space == NMT_SPACE_TANGENT ? opts->from : NMT_CONVENTION_UNKNOWN;
    if (!examine(picture, opts, &verdict) ||
        (needs_convention(opts) && !find_convention(picture, opts, &verdict, from)) ||
        !nmti_map_from_picture(map, picture, verdict.encoding))
        return false;

    bool plainly_object = verdict.kind == NMT_KIND_OBJECT && !*from;
    map->space =
        opts->space == NMT_SPACE_TANGENT && plainly_object ? NMT_SPACE_OBJECT : opts->space;
    if (opts->fix && !nmti_map_fix(map, picture, &verdict))
        return false;
    map->convention = *from ? *from : picture->metadata.tag;
    if (*from == NMT_DX)
        nmti_map_turn(map, NMTI_AXES_FLIP_Y);
    return true;
}
