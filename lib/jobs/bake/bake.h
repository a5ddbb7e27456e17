/* The state of one bake, and its steps in the order that they run. */
#ifndef NMTI_JOBS_BAKE_BAKE_H
#define NMTI_JOBS_BAKE_BAKE_H

#include "image/format.h"
#include "jobs/bake/frames.h"
#include "jobs/bake/look.h"
#include "space/atlas.h"
#include "space/change.h"
#include "trace/hemisphere.h"
#include "trace/project.h"

typedef struct nmti_baker {
    nmti_task *task;
    nmt_bake_maps_opts opts; /* with every default filled in, but `bits` */
    nmt_bake_maps_result result;

    /* Where the maps go: into `images`, into `model` if `to_model`, or else into files. */
    nmti_image *images;
    nmti_model *model;
    bool to_model;
    const nmti_image_format *format;

    /* The faces that get maps. Each is an instance in `low`, which has the others too. */
    nmti_surface *chosen;
    size_t chosen_count;
    nmti_low_mesh low;
    nmti_tracer high;
    nmti_source_look *looks; /* one for each mesh of `high` */
    bool is_own_source;
    nmti_projector projector;
    nmti_hemisphere hemisphere;
    nmti_turn_at_points_fn *turn;
    nmti_vec2 offsets[NMT_MAX_BAKE_SAMPLES]; /* of the samples from a texel's centre */
} nmti_baker;

/* One set of maps: a tile of some of the chosen faces. */
typedef struct nmti_sheet {
    nmti_surfaces faces;
    const char *material; /* NULL unless each material has its own maps */
    int udim;
    nmti_atlas atlas;
    size_t *first_triangle; /* in the low mesh, of each of `faces` */
    nmti_mask found;        /* the texels that found the high mesh */
    /* Planar. Heights and curvatures are in the meshes' units until they are written. */
    nmti_image layers[NMT_MAP_COUNT];
} nmti_sheet;

static inline float *nmti_layer_at(const nmti_image *layer, uint32_t plane, int32_t x, int32_t y)
{
    return (float *)nmti_image_row(layer, (uint32_t)y) +
           plane * nmti_plane_pitch(layer->layout.width) + x;
}

static inline nmti_vec3 nmti_layer_vector(const nmti_image *layer, int32_t x, int32_t y)
{
    return (nmti_vec3){*nmti_layer_at(layer, 0, x, y), *nmti_layer_at(layer, 1, x, y),
                       *nmti_layer_at(layer, 2, x, y)};
}

static inline bool nmti_sheet_found(const nmti_sheet *sheet, int32_t x, int32_t y)
{
    return x >= 0 && y >= 0 && x < sheet->found.width && y < sheet->found.height &&
           nmti_mask_row(&sheet->found, y)[x / NMTI_WORD_BITS] >> x % NMTI_WORD_BITS & 1;
}

/* options.c. The second is not for maps in memory. */
bool nmti_bake_settle_options(nmti_baker *baker);
bool nmti_bake_settle_output(nmti_baker *baker);

/* load.c: fills `chosen`, `looks` and the worlds of `low`, `high` and the cage. */
bool nmti_bake_load(nmti_baker *baker);

/* match.c: sets the groups of the low and high meshes. */
bool nmti_bake_match(nmti_baker *baker);

/* fit.c: refuses meshes that do not lie on each other. */
bool nmti_bake_check_fit(nmti_baker *baker);

/* sheets.c: all that follows loading. */
bool nmti_bake_run(nmti_baker *baker);

/* texels.c */
void nmti_bake_place_samples(nmti_baker *baker);
bool nmti_bake_texels(nmti_baker *baker, nmti_sheet *sheet, double progress_from,
                      double progress_to);

/* overlap.c: the share of a sheet's texels on which other faces need other normals. Those are the
 * faces of another tile, or, if `other` is `sheet`, its own later faces. */
double nmti_bake_disagreement(const nmti_baker *baker, const nmti_sheet *sheet,
                              const nmti_sheet *other);

/* filter.c: evens out the maps of many rays, and finds curvature. */
bool nmti_bake_filter(nmti_baker *baker, nmti_sheet *sheet);

/* write.c. The first fits a scale to the layers of height or curvature. The second releases the
 * layer. */
float nmti_bake_fit_scale(const nmti_sheet *sheets, size_t count, nmt_baked_map map, float size);
bool nmti_bake_write(nmti_baker *baker, nmti_sheet *sheet, nmt_baked_map map);

static inline bool nmti_baked_map_is_vectors(nmt_baked_map map)
{
    return map == NMT_MAP_NORMAL || map == NMT_MAP_OBJECT || map == NMT_MAP_BENT;
}

static inline uint32_t nmti_baked_map_channels(nmt_baked_map map)
{
    return nmti_baked_map_is_vectors(map) || map == NMT_MAP_POSITION || map == NMT_MAP_ID ||
                   map == NMT_MAP_COLOR
               ? 3
               : 1;
}

#endif
