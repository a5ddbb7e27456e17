#include "pipeline/relief.h"

#include "normal/relief/bounds.h"
#include "normal/relief/relief.h"
#include "normal/smooth.h"
#include "pipeline/faces.h"
#include "pipeline/grey_stream.h"
#include "pipeline/open_model.h"
#include "pipeline/read_map.h"
#include "pipeline/udim.h"
#include "space/islands.h"

#include <string.h>

/* A horizon that is this many times as far as it is high hides a thousandth of the sky. */
#define FARTHEST_HORIZON 32

/* Curvature has spikes at creases, which would leave the rest mid-grey. */
#define CURVATURE_RMS_TO_WHITE 4

typedef struct derivation {
    nmti_task *task;
    nmti_picture *picture;
    const nmt_relief_opts *opts;
    nmt_relief_result *result;
    nmti_relief_source source;
    nmti_multigrid grid;
} derivation;

static bool find_islands(derivation *d, nmti_analysis_opts *asked)
{
    const nmt_relief_opts *opts = d->opts;
    nmti_layout layout = d->picture->layout;
    nmti_surface_query query = {NMT_TANGENTS_MIKKTSPACE, opts->faces};
    nmti_atlas *atlas = NMTI_NEW(d->task, nmti_atlas);
    nmti_model *model = nmti_open_model(
        d->task, opts->mesh, (nmti_model_opts){.root = opts->root, .geometry_only = true});
    if (!atlas || !model || !nmti_choose_faces(model, &query, false, &asked->faces))
        return nmti_blame(d->task, opts->mesh);
    asked->udim = nmti_udim_in_name(d->picture->path, asked->faces);
    return nmti_atlas_build(d->task, asked->faces.items, asked->faces.count, layout.width,
                            layout.height, asked->udim, atlas) &&
           (d->source.islands = nmti_atlas_islands(d->task, atlas));
}

static bool read_normals(derivation *d, const nmti_verdict *known)
{
    const nmt_relief_opts *opts = d->opts;
    bool stated = opts->from || opts->from_encoding || opts->layer;
    nmti_analysis_opts asked = {opts->from_encoding, nmti_hints_of_input(d->task, stated),
                                .in_full = true, .more_passes = true};
    nmti_verdict verdict = known ? *known : (nmti_verdict){0};
    if ((!known && !nmti_guard_by_name(d->picture, asked.hints)) ||
        (opts->mesh && !find_islands(d, &asked)) ||
        (!known && !nmti_analyze(d->picture, asked, &verdict)))
        return false;
    asked.hints = known ? NMTI_HINTS_OF_NORMAL_MAP : asked.hints;
    /* Nothing is written over the input, so repairs are safe, and its blue may hold anything. */
    nmti_read_opts reading = {asked,
                              &verdict,
                              .replaces_blue = true,
                              .allow_loss = true,
                              .fix = verdict.gamma || verdict.swapped_xy || verdict.reversed_red,
                              .from = opts->from ? opts->from->convention : NMT_CONVENTION_UNKNOWN,
                              .unstated = NMTI_FIND_CONVENTION,
                              .assume = opts->assume};
    nmti_map map;
    return nmti_map_read(&map, d->picture, &reading, &d->result->from) &&
           nmti_map_hold(&map, &d->source.map);
}

static void release_normals(derivation *d)
{
    if (!d->source.map.borrowed)
        nmti_image_release(d->task, &d->source.map.image);
    nmti_image_release(d->task, &d->picture->held);
    nmti_free(d->task, (void *)d->source.islands);
}

static bool remove_drift(derivation *d, bool has_holes)
{
    nmti_level *level = d->grid.levels;
    size_t count = level->height * level->pitch;
    nmti_heights blurred = {nmti_level_image(level, level->sources), .white = 1,
                            .has_holes = has_holes,
                            .edges = {d->source.edges[0], d->source.edges[1]}};
    memcpy(level->sources, level->heights, count * sizeof(float));
    if (!nmti_heights_blur(d->task, &blurred, d->opts->highpass))
        return false;
    for (size_t i = 0; i < count; i++)
        level->heights[i] -= level->sources[i];
    return true;
}

static bool find_heights(derivation *d, nmti_image *heights, nmti_bounds *bounds)
{
    nmti_level *level = d->grid.levels;
    d->grid.task = d->task;
    if (!nmti_level_from_slopes(&d->source, level))
        return false;
    if (d->opts->map == NMT_RELIEF_HEIGHT)
        release_normals(d);
    *heights = nmti_level_image(level, level->heights);
    if (!nmti_multigrid_build(&d->grid) || !nmti_multigrid_solve(&d->grid) ||
        !nmti_sharpen_heights(&d->grid) || !nmti_centre_islands(&d->grid) ||
        !nmti_bounds_of(d->task, heights, bounds))
        return false;
    return d->opts->highpass == 0 ||
           (remove_drift(d, bounds->has_holes) && nmti_bounds_of(d->task, heights, bounds));
}

static bool make_heights(derivation *d, nmti_grey_image *grey)
{
    nmti_bounds bounds;
    if (!find_heights(d, &grey->image, &bounds))
        return false;
    float scale = d->opts->scale != 0 ? d->opts->scale : bounds.high - bounds.low;
    grey->black = d->opts->scale != 0 ? -scale / 2 : bounds.low;
    grey->range = scale;
    grey->has_holes = bounds.has_holes;
    d->result->scale = scale;
    nmti_note(d->task, "the scale is %.6g: white stands that many texels above black", scale);
    if (d->opts->scale != 0 && NMTI_MAX(bounds.high, -bounds.low) > scale / 2)
        nmti_warn_with(d->task, NMTI_TRY(NMTI_CHANGE(SCALE)),
                       "the heights need a scale of %.4g, so some are past black or white",
                       2 * NMTI_MAX(bounds.high, -bounds.low));
    return true;
}

static bool make_occlusion(derivation *d, nmti_grey_image *grey)
{
    nmti_image heights;
    nmti_bounds bounds;
    if (!find_heights(d, &heights, &bounds))
        return false;
    nmti_level *level = d->grid.levels;
    nmti_image islands = nmti_level_image(level, level->sources);
    bool has_islands = bounds.has_holes || d->source.islands;
    float distance = NMTI_MIN(FARTHEST_HORIZON * (bounds.high - bounds.low),
                              (float)(level->width + level->height));
    if (d->opts->ao_distance != 0)
        distance = NMTI_MIN(distance, d->opts->ao_distance);
    *grey = (nmti_grey_image){.range = 1, .empty = 1, .has_holes = has_islands};
    d->result->scale = 1;
    return (!has_islands || nmti_number_islands(&d->grid)) &&
           nmti_occlusion_of(&d->source, &heights, has_islands ? &islands : NULL, distance,
                             &grey->image);
}

static bool make_curvature(derivation *d, nmti_grey_image *grey)
{
    nmti_bounds bounds;
    if (!nmti_curvature_of(&d->source, &grey->image) ||
        !nmti_bounds_of(d->task, &grey->image, &bounds))
        return false;
    float fitted =
        NMTI_MIN(NMTI_MAX(bounds.high, -bounds.low), CURVATURE_RMS_TO_WHITE * bounds.rms);
    float scale = d->opts->scale != 0 ? d->opts->scale : 2 * fitted;
    grey->black = -scale / 2;
    grey->range = scale;
    grey->has_holes = bounds.has_holes;
    d->result->scale = scale;
    nmti_note(d->task,
              "the scale is %.6g: the curvature is (value - 0.5) times that, for each texel",
              scale);
    return true;
}

bool nmti_stream_relief(nmti_stream *stream, nmti_picture *picture, const nmti_verdict *verdict,
                        const nmt_relief_opts *opts, nmt_relief_result *result)
{
    nmti_task *task = picture->task;
    derivation d = {task, picture, opts, result, .source.task = task};
    nmti_grey_image grey = {0};
    *result = (nmt_relief_result){.width = picture->layout.width, .height = picture->layout.height};
    if (!read_normals(&d, verdict))
        return false;
    nmti_settle_source(&d.source, opts->edge);
    memcpy(result->edges, d.source.edges, sizeof result->edges);
    bool made = opts->map == NMT_RELIEF_HEIGHT ? make_heights(&d, &grey)
                : opts->map == NMT_RELIEF_AO   ? make_occlusion(&d, &grey)
                                               : make_curvature(&d, &grey);
    return made && nmti_stream_from_grey(stream, task, grey);
}
