/* Part of nmt.h: what normalmap-preview does. */
#ifndef NMT_PREVIEW_H
#define NMT_PREVIEW_H

#define NMT_MAX_LIGHTS 16
#define NMT_MAX_SAMPLES 64

typedef enum nmt_shape {
    NMT_SHAPE_AUTO, /* the plane, unless there is a mesh */
    NMT_SHAPE_PLANE,
    NMT_SHAPE_SPHERE,
    NMT_SHAPE_CUBE,
} nmt_shape;
extern const char *const nmt_shape_names[];

/* All but the first draw the same ground. */
typedef enum nmt_shadow {
    NMT_SHADOW_NO_GROUND,
    NMT_SHADOW_NONE,
    NMT_SHADOW_MAP,    /* softer with distance from the caster */
    NMT_SHADOW_VOLUME, /* exact and hard */
    NMT_SHADOW_PLANAR, /* on the ground only */
} nmt_shadow;
extern const char *const nmt_shadow_names[];

typedef enum nmt_pass {
    NMT_PASS_LIT,
    NMT_PASS_LAMBERT, /* the lights' Lambert terms alone, in grey */
    NMT_PASS_ALBEDO,
    NMT_PASS_DEPTH, /* along the camera's axis */
    NMT_PASS_NORMAL,
    NMT_PASS_TANGENT,
    NMT_PASS_BITANGENT,
} nmt_pass;
extern const char *const nmt_pass_names[];

/* In world space. What is not given is chosen to frame the model. */
typedef struct nmt_camera {
    bool has_eye, has_target, has_up;
    float eye[3], target[3], up[3];
    float fov; /* vertical, in degrees; 0 selects 30 */
} nmt_camera;

/* A point in world space, which does not dim with distance. */
typedef struct nmt_light {
    float position[3], colour[3];
} nmt_light;

/* colour = (Lambert terms + ambient * ((1 - falloff) + falloff * (1 - N.V)^power)) * diffuse
 * Colours are linear. */
typedef struct nmt_lighting {
    int light_count; /* 0 selects a white light above and to the left of the camera */
    nmt_light lights[NMT_MAX_LIGHTS];
    bool has_diffuse; /* otherwise the model's base colour, or grey */
    float diffuse[3];
    bool has_ambient;
    float ambient[3];
    float falloff;       /* 0..1 */
    float falloff_power; /* 0 selects 2 */
    nmt_shadow shadow;
} nmt_lighting;

typedef struct nmt_preview_opts {
    const char *layer; /* the EXR channels to read */
    nmt_encoding from_encoding;
    const nmt_engine *from; /* NULL: found, or else gl. A model's own textures are gl. */
    bool detect_from;       /* look for it even in a model's own textures */
    bool has_space;         /* otherwise tangent, unless the map is plainly in object space */
    nmt_space space;
    nmt_basis basis;
    nmt_axes object_axes; /* mesh vector = map(image vector). Zero: found against the mesh. */

    nmt_shape shape;
    const char *mesh;
    const char *root; /* a folder outside the model's own from which its buffers may be read */
    NMT_FACE_FILTER;  /* which faces are drawn */

    nmt_camera camera;
    nmt_lighting lighting;

    nmt_pass show;
    bool in_view_space; /* of a vector pass: X right, Y up, Z towards the camera */
    bool compare;       /* as gl and as dx, side by side and labelled */
    const char *beside; /* or else a second map or model, to show beside the input */
    uint32_t size[2];   /* zero selects 768x768, or 1536x768 for two halves */
    int samples;        /* in a pixel; 0 selects 8, or the centre alone from NMT_PASS_ALBEDO on */
    int bits;           /* 8, 16 or 32; 0 selects 8 for colours, and else the most that fit */
    bool compress_best;
} nmt_preview_opts;

typedef struct nmt_preview_result {
    uint32_t width, height;
    size_t triangles;
    nmt_space space;      /* that the map was read in */
    nmt_convention from;  /* unknown unless the map was read in one convention */
    nmt_axes object_axes; /* used to read an object or world map; else zero */
    nmt_camera camera;    /* as it was settled */
} nmt_preview_result;

/* Renders the normal map `job->input`, or every tile of it if the path holds <UDIM>. If the input
 * is a model, or is NULL, the model's own textures are used. `result` may be NULL. */
nmt_status nmt_preview(const nmt_job *job, const nmt_preview_opts *opts, nmt_preview_result *result,
                       nmt_error *err);

/* The same for texels in memory, to sRGB in 8 or 16 bits, or to linear floats. `job` may be NULL;
 * its paths are not used. Release the result with nmt_image_free(). Returns NULL on failure. */
nmt_image *nmt_preview_view(const nmt_job *job, const nmt_view *map, const nmt_preview_opts *opts,
                            nmt_error *err);

#endif
