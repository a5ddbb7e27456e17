#include "space/change.h"

#include "space/convert_map.h"
#include "space/frame.h"
#include "space/survey.h"

/* The largest mean angle between a bake and its own mesh's normals. Most are far closer.
 */
#define MOST_MEAN_DEGREES 33.0
#define MOST_DEGREES_BETWEEN_MESHES 55.0 /* as between flat and smooth shading */
#define MOST_EMPTY_SHARE 0.5

/* Two meshes with one UV layout cover the same texels, except at the borders of islands. */
#define MOST_UNMATCHED_SHARE 0.05

/* Overlapping faces disagree if their results are further apart. Between two bases, mirrored halves
 * differ a little wherever their quads are split along different diagonals. */
#define SAME_DEGREES 1.0
#define SAME_DEGREES_BETWEEN_BASES 5.0

#define MOST_MATERIALS_LISTED 12

typedef struct changer {
    nmti_task *task;
    nmti_map *map;
    const nmti_change *change;
    nmti_conversion plan;
} changer;

static bool is_listed(const int *materials, size_t count, int material)
{
    for (size_t i = 0; i < count; i++)
        if (materials[i] == material)
            return true;
    return false;
}

static bool refuse_materials(nmti_task *task, nmti_surfaces surfaces)
{
    int listed[MOST_MATERIALS_LISTED];
    size_t count = 0;
    const char *names = "";
    for (size_t i = 0; names && i < surfaces.count; i++) {
        const nmti_surface *s = &surfaces.items[i];
        if (is_listed(listed, count, s->material))
            continue;
        if (count == MOST_MATERIALS_LISTED) {
            names = nmti_format(task, "%s and more", names);
            break;
        }
        listed[count++] = s->material;
        names = nmti_format(task, "%s%s%.60s", names, count > 1 ? ", " : "",
                            *s->material_name ? s->material_name : "(unnamed)");
    }
    return names && nmti_refuse(task, NMT_ERR_UNDECIDED,
                                NMTI_TRY(NMTI_ADD(MATERIAL),
                                         NMTI_ADD(OVERLAP, "first", "if they share this map")),
                                "several materials lie on the same texels: %s", names);
}

static bool check_atlas(const changer *c, const nmti_atlas *atlas, nmti_overlap *overlap)
{
    const nmti_change *change = c->change;
    if (atlas->covered_texels == 0)
        return change->udim ? nmti_refuse(c->task, NMT_ERR_INPUT,
                                          NMTI_TRY(NMTI_CHANGE(MESH), NMTI_CHANGE(UV_SET)),
                                          "no face lies in tile %d", change->udim)
                            : nmti_refuse(c->task, NMT_ERR_INPUT, NMTI_TRY(NMTI_CHANGE(UV_SET)),
                                          "the faces have no area in UV space");
    *overlap = (nmti_overlap){0};
    if (change->overlap_first)
        return true;
    if (!nmti_atlas_overlap(c->task, atlas, overlap))
        return false;
    if (overlap->of_materials > NMTI_OVERLAP_TOLERANCE)
        return refuse_materials(
            c->task, (nmti_surfaces){atlas->pieces.surfaces, atlas->pieces.surface_count});
    return !atlas->overlap_truncated ||
           nmti_refuse(c->task, NMT_ERR_LIMIT, NMTI_OVERLAP_REMEDY,
                       "too many faces lie on the same texels to compare them all");
}

/* Into tangent space, each texel takes the face that was baked. Otherwise no face is the right one,
 * and the repeats of a tiling map must agree like any other faces that overlap. */
static bool must_fit_every_face(const nmti_change *change)
{
    nmt_space from = change->from.space, to = change->to.space;
    return !change->overlap_first &&
           (from == NMT_SPACE_TANGENT || (to == NMT_SPACE_WORLD && from != to));
}

static nmti_atlas *lay_out(const changer *c, nmti_surfaces surfaces, bool may_tile,
                           nmti_overlap *overlap)
{
    nmti_layout layout = c->map->stream.layout;
    nmti_atlas *atlas = NMTI_NEW(c->task, nmti_atlas);
    bool built = atlas && (may_tile ? nmti_atlas_build_tiled : nmti_atlas_build)(
                              c->task, surfaces.items, surfaces.count, layout.width, layout.height,
                              c->change->udim, atlas);
    return built && check_atlas(c, atlas, overlap) ? atlas : NULL;
}

/* Object and world vectors are `read` on their way from the input, and `written` on their way out.
 */
static nmti_pass_matrices matrices_for(const nmti_surface *surface, nmt_space from, nmt_axes read,
                                       nmt_space to, nmt_axes written)
{
    nmti_mat3 in = from == NMT_SPACE_TANGENT ? NMTI_MAT3_IDENTITY : nmti_axes_matrix(read);
    nmti_mat3 out =
        to == NMT_SPACE_TANGENT ? NMTI_MAT3_IDENTITY : nmti_axes_matrix(nmti_axes_inverse(written));
    nmti_mat3 to_mesh =
        from == NMT_SPACE_WORLD ? nmti_mat3_mul(nmti_normals_from_world(surface), in) : in;
    nmti_mat3 to_world =
        from == NMT_SPACE_WORLD ? in : nmti_mat3_mul(nmti_normals_to_world(surface), in);
    nmti_mat3 m = nmti_mat3_mul(out, to == NMT_SPACE_WORLD ? to_world : to_mesh);
    bool is_identity = m.x.x == 1 && m.y.y == 1 && m.z.z == 1 && m.x.y == 0 && m.x.z == 0 &&
                       m.y.x == 0 && m.y.z == 0 && m.z.x == 0 && m.z.y == 0;
    return (nmti_pass_matrices){m, to_mesh, is_identity};
}

static nmti_tangent_side tangent_side(const nmti_change_side *side)
{
    return (nmti_tangent_side){side->space == NMT_SPACE_TANGENT ? side->surfaces.items : NULL,
                               side->frame};
}

/* The first face wins, until the caller says otherwise. */
static bool plan_pass(const changer *c, const nmti_atlas *atlas, const nmti_change_side *from,
                      nmt_axes read, const nmti_change_side *to, nmti_pass *pass)
{
    nmti_pass_matrices *matrices =
        nmti_alloc(c->task, atlas->pieces.surface_count, sizeof *matrices);
    nmt_axes written = c->change->other_mesh ? NMTI_AXES_IDENTITY : c->change->object_axes;
    for (size_t i = 0; matrices && i < atlas->pieces.surface_count; i++)
        matrices[i] =
            matrices_for(&atlas->pieces.surfaces[i], from->space, read, to->space, written);
    *pass = (nmti_pass){.atlas = atlas,
                        .from = tangent_side(from),
                        .to = tangent_side(to),
                        .matrices = matrices,
                        .blank = c->plan.blank};
    return matrices;
}

static bool let_best_win(const changer *c, const nmti_survey *survey, nmt_axes axes,
                         nmti_pass *pass)
{
    if (!survey->atlas->overlap_texels)
        return true;
    pass->overlap_rule = NMTI_BEST_WINS;
    pass->island_bias = nmti_survey_island_bias(c->task, survey, axes);
    return pass->island_bias;
}

static void count_conflicts(const changer *c, double degrees, nmti_pass *pass)
{
    if (!c->change->overlap_first)
        pass->overlap_rule = NMTI_FIRST_WINS_CHECKED;
    pass->same_cosine = (float)cos(degrees / NMTI_DEGREES_PER_RADIAN);
}

static bool survey_map(const changer *c, const nmti_atlas *atlas, bool facets, nmti_survey *survey)
{
    nmti_survey_opts opts = {nmti_survey_spacing(atlas), c->change->from.space == NMT_SPACE_WORLD,
                             facets};
    if (!nmti_survey_mesh(c->task, atlas, opts, survey))
        return false;
    nmti_survey_map(survey, &c->plan.held);
    return true;
}

/* A hard-edged shape, baked onto a smooth-shaded mesh, follows the facets instead of the normals.
 */
static bool is_far_from_mesh(const changer *c, const nmti_survey *survey, nmt_axes axes)
{
    nmti_survey facets;
    return nmti_survey_degrees(survey, axes) > MOST_MEAN_DEGREES &&
           (!survey_map(c, survey->atlas, true, &facets) ||
            nmti_survey_degrees(&facets, axes) > MOST_MEAN_DEGREES);
}

static bool find_axes(const changer *c, const nmti_survey *survey, nmt_axes *axes)
{
    if (survey->empty > MOST_EMPTY_SHARE)
        return nmti_refuse(
            c->task, NMT_ERR_UNDECIDED,
            NMTI_TRY(NMTI_CHANGE(MESH), NMTI_CHANGE(MATERIAL), NMTI_CHANGE(UV_SET),
                     NMTI_ADD(OBJECT_AXES, NULL, "to convert it anyway")),
            "the map does not belong to this mesh: it is empty on %.0f%% of the faces",
            100 * survey->empty);
    nmti_axes_fit fit = nmti_survey_axes(survey);
    nmt_axes_text best = nmt_axes_format(fit.best), next = nmt_axes_format(fit.runner_up);
    if (is_far_from_mesh(c, survey, fit.best))
        return nmti_refuse(
            c->task, NMT_ERR_UNDECIDED,
            NMTI_TRY(NMTI_CHANGE(MESH), NMTI_CHANGE(FROM_SPACE), NMTI_CHANGE(UV_SET),
                     NMTI_ADD(OBJECT_AXES, NULL, "to convert it anyway")),
            "the map does not belong to this mesh: even with the best axes, %s, it is "
            "%.0f degrees from the mesh's normals",
            best.text, fit.degrees);
    *axes = fit.clear ? fit.best : c->change->usual_axes;
    if (fit.clear)
        nmti_note(c->task,
                  "the object axes are %s: %.1f degrees from the mesh's normals, a margin of %.1f "
                  "over %s",
                  best.text, fit.degrees, fit.runner_up_degrees - fit.degrees, next.text);
    else if (nmti_axes_stated(*axes) &&
             nmti_survey_degrees(survey, *axes) <= NMTI_MAX(fit.degrees, fit.runner_up_degrees) + 1)
        nmti_note(c->task, "tile %d is too flat to tell its axes; those of the last tile are used",
                  c->change->udim);
    else
        return nmti_refuse(
            c->task, NMT_ERR_UNDECIDED, NMTI_TRY(NMTI_ADD(OBJECT_AXES)),
            "cannot tell the map's axes: %s is %.1f degrees from the mesh's normals, "
            "and %s is %.1f",
            best.text, fit.degrees, next.text, fit.runner_up_degrees);
    return true;
}

static bool settle_axes(const changer *c, const nmti_survey *survey, nmt_axes *axes)
{
    *axes = c->change->object_axes;
    if (!nmti_axes_stated(*axes))
        return find_axes(c, survey, axes);
    if (survey->count && is_far_from_mesh(c, survey, *axes))
        nmti_warn_with(c->task, NMTI_TRY(NMTI_REMOVE(OBJECT_AXES, NULL, "to have them found")),
                       "with the axes %s the map is %.0f degrees from the mesh's normals",
                       nmt_axes_format(*axes).text, nmti_survey_degrees(survey, *axes));
    return true;
}

static bool plan_from_object(changer *c, const nmti_atlas *atlas, nmt_axes *axes)
{
    const nmti_change_side *from = &c->change->from, *to = &c->change->to;
    nmti_pass *pass = &c->plan.passes[0];
    nmti_survey survey;
    if (!nmti_map_hold(c->map, &c->plan.held) || !survey_map(c, atlas, false, &survey) ||
        !settle_axes(c, &survey, axes) || !plan_pass(c, atlas, from, *axes, to, pass))
        return false;
    if (from->space == to->space)
        return true;
    if (to->space != NMT_SPACE_WORLD)
        return let_best_win(c, &survey, *axes, pass);
    count_conflicts(c, SAME_DEGREES, pass);
    return true;
}

static bool plan_from_tangent(changer *c, const nmti_atlas *atlas)
{
    const nmti_change *change = c->change;
    nmti_pass *pass = &c->plan.passes[0];
    if (!plan_pass(c, atlas, &change->from, NMTI_AXES_IDENTITY, &change->to, pass))
        return false;
    count_conflicts(c, pass->to.surfaces ? SAME_DEGREES_BETWEEN_BASES : SAME_DEGREES, pass);
    if (atlas->pieces.any_far_out && !change->udim && !atlas->tiled)
        nmti_note(c->task, "some faces reach outside the map and wrap into it; where they meet "
                           "faces inside, the result fits those inside");
    return true;
}

/* The normals of the second mesh beside those of the first. */
static bool survey_meshes(const changer *c, const nmti_atlas *from, const nmti_atlas *to,
                          bool in_world, nmti_survey *survey)
{
    nmti_survey_opts opts = {.spacing = nmti_survey_spacing(to), .in_world = in_world};
    nmti_survey first;
    if (!nmti_survey_mesh(c->task, from, opts, &first) ||
        !nmti_survey_mesh(c->task, to, opts, survey))
        return false;
    nmti_survey_other_mesh(survey, &first);
    return true;
}

/* One model saved twice may differ by a node's transform, or by its format's axes. */
static bool find_common_space(const changer *c, const nmti_survey surveys[2], nmt_space *space,
                              nmt_axes *axes)
{
    double as_stored = nmti_survey_degrees(&surveys[0], NMTI_AXES_IDENTITY);
    double as_placed = nmti_survey_degrees(&surveys[1], NMTI_AXES_IDENTITY);
    bool placed = as_placed + SAME_DEGREES < as_stored;
    double degrees = placed ? as_placed : as_stored;
    nmti_axes_fit fit = nmti_survey_axes(&surveys[0]);
    bool turned = fit.clear && fit.degrees + SAME_DEGREES < degrees;
    *space = placed && !turned ? NMT_SPACE_WORLD : NMT_SPACE_OBJECT;
    *axes = turned ? fit.best : NMTI_AXES_IDENTITY;

    if ((turned ? fit.degrees : degrees) > MOST_DEGREES_BETWEEN_MESHES)
        return nmti_fail(c->task, NMT_ERR_INPUT,
                         "the two meshes' normals are %.0f degrees apart on the same texels; "
                         "they must have the same shape with the same UV layout",
                         degrees);
    if (turned)
        nmti_note(c->task, "the second mesh has other axes: %s", nmt_axes_format(*axes).text);
    else if (placed)
        nmti_note(c->task, "the two meshes are matched in world space");
    return true;
}

static bool check_same_layout(nmti_task *task, const nmti_atlas *from, const nmti_atlas *to)
{
    uint64_t unmatched = 0;
    for (size_t i = 0; i < to->covered.stride * to->covered.height; i++)
        unmatched +=
            nmti_bits_count(&(uint64_t){to->covered.words[i] & ~from->covered.words[i]}, 1);
    double share = (double)unmatched / (double)to->covered_texels;
    return share <= MOST_UNMATCHED_SHARE ||
           nmti_fail(task, NMT_ERR_INPUT,
                     "%.0f%% of the second mesh's texels are on no face of the first; both "
                     "meshes must have the same UV layout",
                     100 * share);
}

/* Out of the first mesh's tangent space, and into the second's. */
static bool plan_between_meshes(changer *c, const nmti_atlas *from, nmti_overlap overlap)
{
    const nmti_change *change = c->change;
    nmti_survey surveys[2];
    nmti_change_side between = {0};
    nmt_axes axes;
    if (overlap.any > NMTI_OVERLAP_TOLERANCE)
        nmti_warn_with(
            c->task, NMTI_TRY(NMTI_ADD(OVERLAP, "first", "to accept that")),
            "faces overlap on %.0f%% of the covered texels, and the result is made for the "
            "first of them",
            100 * overlap.any);
    const nmti_atlas *to = lay_out(c, change->to.surfaces, false, &overlap);
    return to && check_same_layout(c->task, from, to) &&
           survey_meshes(c, from, to, false, &surveys[0]) &&
           survey_meshes(c, from, to, true, &surveys[1]) &&
           find_common_space(c, surveys, &between.space, &axes) &&
           plan_pass(c, from, &change->from, axes, &between, &c->plan.passes[0]) &&
           plan_pass(c, to, &between, axes, &change->to, &c->plan.passes[1]) &&
           let_best_win(c, &surveys[between.space == NMT_SPACE_WORLD], axes, &c->plan.passes[1]);
}

bool nmti_map_change_space(nmti_map *map, const nmti_change *change, nmt_axes *axes_read)
{
    bool from_tangent = change->from.space == NMT_SPACE_TANGENT;
    bool to_tangent = change->to.space == NMT_SPACE_TANGENT;
    changer c = {map->stream.task,
                 map,
                 change,
                 {.keep_uncovered = from_tangent && to_tangent,
                  .blank = to_tangent ? NMTI_FLAT : change->background,
                  .padding = change->padding}};
    nmti_overlap overlap;
    const nmti_atlas *atlas =
        lay_out(&c, change->from.surfaces, must_fit_every_face(change), &overlap);
    bool planned = atlas && (change->other_mesh ? plan_between_meshes(&c, atlas, overlap)
                             : from_tangent     ? plan_from_tangent(&c, atlas)
                                                : plan_from_object(&c, atlas, axes_read));
    if (!planned ||
        !nmti_atlas_neighbours(c.task, atlas, change->neighbours.items, change->neighbours.count,
                               change->udim, &c.plan.protected_texels) ||
        !nmti_map_add_conversion(map, &c.plan))
        return false;
    map->space = change->to.space;
    if (from_tangent != to_tangent)
        map->convention = to_tangent ? NMT_GL : NMT_CONVENTION_UNKNOWN;
    return true;
}
