#include "jobs/convert/map.h"

#include "normal/geometry.h"
#include "pipeline/read_map.h"
#include "pipeline/write_map.h"

#include <string.h>

static bool is_bare_convention(const nmt_engine *engine)
{
    return engine && strcmp(engine->name, nmt_convention_names[engine->convention]) == 0;
}

/* The first option that means nothing without a mesh, or NULL. */
static const char *option_needing_mesh(const nmt_mesh_opts *mesh)
{
    const struct {
        bool given;
        const char *name;
    } options[] = {
        {mesh->from_space != mesh->to_space, "a change of space"},
        {mesh->from_basis.tangents || mesh->from_basis.frame, "--from-basis"},
        {mesh->to_basis.tangents || mesh->to_basis.frame, "--to-basis"},
        {mesh->to_path, "--to-mesh"},
        {nmti_axes_stated(mesh->object_axes), "--object-axes"},
        {mesh->material, "--material"},
        {mesh->object, "--object"},
        {mesh->has_uv_set, "--uv-set"},
        {mesh->padding, "--padding"},
        {mesh->overlap_first, "--overlap"},
    };
    for (size_t i = 0; i < NMTI_COUNT(options); i++)
        if (options[i].given)
            return options[i].name;
    return NULL;
}

static bool values_are_in_range(const nmt_convert_opts *opts)
{
    bool finite = isfinite(opts->strength);
    for (int i = 0; i < 9; i++)
        finite = finite && isfinite(opts->matrix[i]);
    return finite && opts->rotate >= 0 && opts->rotate < 360 && opts->rotate % 90 == 0 &&
           (unsigned)opts->mirror <= NMT_MIRROR_VERTICAL && (unsigned)opts->assume <= NMT_DX &&
           (unsigned)opts->from_encoding <= NMT_ENCODING_OCT &&
           (unsigned)opts->mesh.from_space <= NMT_SPACE_WORLD &&
           (unsigned)opts->mesh.to_space <= NMT_SPACE_WORLD;
}

bool nmti_check_convert_opts(nmti_task *task, const nmt_convert_opts *opts)
{
    if (!values_are_in_range(opts))
        return nmti_fail(task, NMT_ERR_ARGUMENT, "an option's value is out of range");
    const char *lacking = opts->mesh.path ? NULL : option_needing_mesh(&opts->mesh);
    if (lacking)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "%s needs the map's model; give --mesh", lacking);
    const char *space = nmt_space_names[opts->mesh.to_space];
    if (opts->mesh.to_space != NMT_SPACE_TANGENT && is_bare_convention(opts->output.to))
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "%s-space maps have no convention; leave out --to, or use --object-axes",
                         space);
    if (opts->mesh.to_space != NMT_SPACE_TANGENT && (opts->detail || opts->has_strength))
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "--detail and --strength need a tangent-space map, not one in %s space",
                         space);
    return nmti_check_output_opts(task, &opts->output) &&
           (!(opts->resize[0] || opts->resize[1]) ||
            nmti_check_size(task, opts->resize[0], opts->resize[1]));
}

/* --flip, then --axes. */
static nmt_axes asked_axes(const nmt_convert_opts *opts)
{
    int flips = opts->flip[0] | opts->flip[1] << 1 | opts->flip[2] << 2;
    return nmti_axes_then(nmti_axes_nth(flips), opts->output.axes);
}

static bool asks_only_for_axes(const nmt_convert_opts *opts)
{
    bool turns = opts->output.to || opts->flip[0] || opts->flip[1] || opts->flip[2] ||
                 nmti_axes_stated(opts->output.axes);
    return turns && !opts->fix && !opts->has_matrix && !opts->mesh.path && !opts->detail &&
           !opts->has_strength && !opts->rotate && !opts->mirror && !opts->resize[0] &&
           !opts->normalize;
}

/* In integers, every encoding keeps Y in green, and X in red unless there is alpha. */
static bool encoding_is_irrelevant(const nmti_conversion *c, const nmti_picture *picture)
{
    const nmt_convert_opts *opts = c->opts;
    nmt_axes axes = asked_axes(opts);
    bool keeps_format = !c->format || c->format == picture->format;
    bool alpha_matters =
        nmti_has_alpha(picture->layout) && (axes.from[0] != 1 || opts->output.drop_alpha);
    return asks_only_for_axes(opts) && keeps_format && !opts->output.encoding &&
           !(picture->format && picture->format->texture) &&
           !nmti_sample_is_float(picture->layout.type) && nmti_axes_keep_z(axes) && !alpha_matters;
}

static nmti_unstated what_if_unstated(const nmt_convert_opts *opts)
{
    if (opts->mesh.path)
        return opts->detect_from || opts->assume ? NMTI_FIND_CONVENTION : NMTI_EXPECT_GL;
    return opts->output.to || opts->rotate % 180 || opts->detail ? NMTI_FIND_CONVENTION
                                                                 : NMTI_LEAVE_CONVENTION;
}

static bool begin_map(nmti_conversion *c, nmti_picture *picture)
{
    const nmt_convert_opts *opts = c->opts;
    nmti_read_opts reading = {
        .space = opts->mesh.from_space,
        .encoding = opts->from_encoding,
        .any_encoding = encoding_is_irrelevant(c, picture),
        .any_space = !opts->has_strength && !opts->rotate && !opts->mirror && !opts->resize[0] &&
                     !opts->output.encoding && !(c->format && c->format->texture),
        .check_kind = picture->task->job.check_kind,
        .fix = opts->fix,
        .from = opts->from ? opts->from->convention : NMT_CONVENTION_UNKNOWN,
        .unstated = what_if_unstated(opts),
        .assume = opts->assume,
        .mesh = c->space_change,
        .if_flat = opts->output.to ? opts->output.to->convention : NMT_GL,
    };
    if (!nmti_map_read(&c->map, picture, &reading, &c->result.from))
        return false;
    c->map.keep_encoding = asks_only_for_axes(opts);
    return true;
}

/* A detail map's convention is its own; where it does not show, it is that of the map beneath. */
static bool add_detail(nmti_conversion *c)
{
    nmti_task *task = c->map.stream.task;
    nmti_read_opts reading = {.unstated = NMTI_FIND_CONVENTION,
                              .assume = c->result.from ? c->result.from : NMT_GL,
                              .subject = "the detail map"};
    nmti_map detail;
    nmt_convention found;
    nmti_picture *picture = nmti_picture_open(task, c->opts->detail, NULL);
    if (!picture || !nmti_map_read(&detail, picture, &reading, &found)) {
        /* It is not the input that is of the wrong kind, so a batch must not skip it. */
        if (task->error.status == NMT_ERR_KIND)
            task->error.status = NMT_ERR_INPUT;
        return nmti_blame(task, c->opts->detail);
    }
    return nmti_map_add_detail(&c->map, &detail);
}

static bool edit_vectors(nmti_conversion *c)
{
    const nmt_convert_opts *opts = c->opts;
    nmti_map *map = &c->map;
    nmti_map_turn(map, asked_axes(opts));
    if (opts->has_strength && map->space != NMT_SPACE_TANGENT && !c->space_change)
        return nmti_fail(map->stream.task, NMT_ERR_KIND,
                         "this is an object-space map, which has no slopes for --strength; give "
                         "--from gl if it is in tangent space");
    return (!opts->has_matrix || nmti_map_transform(map, nmti_mat3_from_rows(opts->matrix))) &&
           (!c->space_change ||
            nmti_space_change_apply(c->space_change, map, c->udim, &c->result.object_axes)) &&
           (!opts->detail || add_detail(c)) &&
           (!opts->has_strength || nmti_map_scale_slopes(map, opts->strength));
}

static bool move_texels(nmti_map *map, const nmt_convert_opts *opts)
{
    if ((opts->rotate || opts->mirror) && map->space != opts->mesh.to_space)
        nmti_note(map->stream.task, "this is an object-space map, so its vectors do not turn with "
                                    "the image; give --from if it is in tangent space");
    return (!opts->rotate || nmti_map_rotate(map, opts->rotate)) &&
           (!opts->mirror || nmti_map_mirror(map, opts->mirror)) &&
           (!opts->resize[0] || nmti_map_resize(map, opts->resize[0], opts->resize[1]));
}

bool nmti_convert_picture(nmti_conversion *c, nmti_picture *picture)
{
    nmti_map *map = &c->map;
    if (!begin_map(c, picture) || !edit_vectors(c) || !move_texels(map, c->opts) ||
        (c->opts->normalize && !nmti_map_normalize(map)))
        return false;

    /* Without --to, the map goes back to the convention that it came in. */
    c->output = c->opts->output;
    if (!c->output.to && c->result.from)
        c->output.to = nmt_engine_find(nmt_convention_names[c->result.from]);
    c->result.width = map->stream.layout.width;
    c->result.height = map->stream.layout.height;
    c->result.changed = nmti_map_needs_writing(map, &c->output);
    c->result.to = nmti_map_final_convention(map, &c->output);
    return true;
}
