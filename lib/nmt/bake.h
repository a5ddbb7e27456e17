/* Part of nmt.h: what bake-maps does. */
#ifndef NMT_BAKE_H
#define NMT_BAKE_H

typedef enum nmt_baked_map {
    NMT_MAP_NORMAL,    /* in tangent space */
    NMT_MAP_OBJECT,    /* the same normals in the low mesh's own space */
    NMT_MAP_HEIGHT,    /* of the high mesh above the low one */
    NMT_MAP_AO,        /* the cosine-weighted open share of the hemisphere */
    NMT_MAP_BENT,      /* the mean open direction, in tangent space */
    NMT_MAP_THICKNESS, /* the cosine-weighted mean distance through the high mesh */
    NMT_MAP_CURVATURE, /* mean curvature: 1 / r on a sphere, and negative in a hollow */
    NMT_MAP_POSITION,  /* in world space */
    NMT_MAP_ID,        /* a colour for each material of the high mesh, or else for each object */
    NMT_MAP_COLOR,     /* base colour, as sRGB */
    NMT_MAP_MASK,      /* white where the high mesh was found */
    NMT_MAP_COUNT,
} nmt_baked_map;
extern const char *const nmt_baked_map_names[];

typedef enum nmt_match {
    NMT_MATCH_AUTO, /* by name if every low part has a partner */
    NMT_MATCH_NAME, /* bolt_low sees only bolt_high, bolt_high.001 and so on */
    NMT_MATCH_ALL,
} nmt_match;
extern const char *const nmt_match_names[];

#define NMT_MAX_BAKE_SAMPLES 256
#define NMT_MAX_BAKE_RAYS 65536

/* Distances are in the units of the meshes, after their node transforms. */
typedef struct nmt_bake_maps_opts {
    bool maps[NMT_MAP_COUNT]; /* none selects NMT_MAP_NORMAL */
    const char *const *high;  /* with none, the low mesh is its own source */
    size_t high_count;
    const char *root; /* a folder outside a model's own from which its buffers may be read */
    bool has_crease;  /* otherwise 40 */
    float crease;     /* a high mesh without normals is smoothed up to this many degrees */

    uint32_t size[2]; /* width, height; zero selects 2048 */
    int samples;      /* rays for each texel; 0 selects 4 */
    bool has_reach;   /* with neither a reach nor a cage, each ray finds its own start */
    float reach;      /* rays start at P + reach * N, run along -N, and take the first hit */
    const char *cage; /* a mesh on which rays start */
    nmt_match match;

    int rays;          /* for each texel of ao, bent and thickness; 0 selects 64 */
    float ao_distance; /* how far they go. 0: no limit, but the high mesh's size for thickness */
    float height_scale, curvature_scale; /* see the result; 0 fits each to what is found */

    nmt_basis basis;
    NMT_FACE_FILTER;
    int padding;        /* texels, or NMT_PADDING_*; 0 selects 16 */
    bool overlap_first; /* where overlapping faces disagree, take the first */
    /* The output "DIR/LOW.png" stands for DIR/LOW_MAP.png, or, where they are needed, for
     * DIR/LOW_MATERIAL_MAP.png and DIR/LOW_MAP.1001.png. Several maps need this, or a model. */
    bool name_by_map;
    bool udim;              /* a map for each tile, as when the output's path holds <UDIM> */
    nmt_output_opts output; /* with `bits` 0: 8 for ao, id, color, mask and models, else 16 */
} nmt_bake_maps_opts;

/* `value` below is a sample of the map, as 0..1. A scale is 0 if its map was not baked. */
typedef struct nmt_bake_maps_result {
    uint32_t width, height;
    size_t low_triangles, high_triangles;
    uint64_t texels; /* on the low mesh, in all tiles and materials */
    double missed;   /* the share of those that found no high mesh */
    bool matched_by_name;
    float height_scale;                     /* height = (value - 0.5) * height_scale */
    float curvature_scale;                  /* curvature = (value - 0.5) * curvature_scale */
    float thickness_scale;                  /* thickness = value * thickness_scale */
    float position_min[3], position_max[3]; /* the positions that 0 and 1 stand for */
} nmt_bake_maps_result;

/* Bakes onto the model `job->input`. An output named .glb or .gltf gets that model with its
 * tangents and the maps. `job->force` accepts meshes that do not seem to belong together.
 * `result` may be NULL. */
nmt_status nmt_bake_maps(const nmt_job *job, const nmt_bake_maps_opts *opts,
                         nmt_bake_maps_result *result, nmt_error *err);

/* Meshes in one space, in the caller's memory. */
typedef struct nmt_bake_meshes {
    nmt_mesh_view low;
    const float *tangents;     /* of `low`, four for each vertex; NULL makes them by the basis */
    const nmt_mesh_view *high; /* they need no UVs, and each is one object */
    size_t high_count;
    const float *const *colors; /* NULL, or for each high mesh NULL or linear RGB for each vertex */
    const float *cage;          /* NULL, or three for each vertex of `low` */
} nmt_bake_meshes;

typedef struct nmt_baked_maps {
    nmt_image
        *maps[NMT_MAP_COUNT]; /* NULL where not asked for; release each with nmt_image_free() */
    nmt_bake_maps_result result;
} nmt_baked_maps;

/* The same on meshes in memory, for the tile 0..1. `job` may be NULL; its paths are not used, nor
 * are the options that name files, faces or tiles. After a failure there is nothing to release. */
nmt_status nmt_bake_mesh_views(const nmt_job *job, const nmt_bake_meshes *meshes,
                               const nmt_bake_maps_opts *opts, nmt_baked_maps *baked,
                               nmt_error *err);

#endif
