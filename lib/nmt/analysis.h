/* Part of nmt.h: what an image is. Every tool gets its answer from here. */
#ifndef NMT_ANALYSIS_H
#define NMT_ANALYSIS_H

/* What fills the texels outside a bake's UV islands. Flips turn black and white into other pure
 * colours, which are background too. */
typedef enum nmt_background {
    NMT_BACKGROUND_NONE,
    NMT_BACKGROUND_BLACK,
    NMT_BACKGROUND_WHITE,
    NMT_BACKGROUND_ZERO, /* vectors with no length: middle grey */
    NMT_BACKGROUND_OTHER,
} nmt_background;
extern const char *const nmt_background_names[];

typedef struct nmt_analysis_opts {
    const char *layer;     /* the EXR channels to read */
    nmt_encoding encoding; /* found from the texels, unless stated */
} nmt_analysis_opts;

typedef struct nmt_analysis {
    uint32_t width, height;
    nmt_role role; /* from the job's context, else from the name, else from the pixels */
    nmt_kind kind;
    nmt_encoding encoding;
    nmt_gamma gamma;
    nmt_background background;

    /* Of a tangent-space map: from its pixels, its tag or its name. */
    nmt_convention convention;
    double confidence;  /* 0..1 */
    bool flat;          /* green says nothing, so either convention is right */
    bool mixed;         /* parts of it are plainly OpenGL, and parts plainly DirectX */
    char evidence[512]; /* one line: why, or why not */
} nmt_analysis;

/* Analyses the image `job->input`. If the path holds <UDIM>, that is its first tile, with the
 * convention of the whole set. */
nmt_status nmt_analyze(const nmt_job *job, const nmt_analysis_opts *opts, nmt_analysis *analysis,
                       nmt_error *err);

/* The same for texels in memory. `job` may be NULL; its input, if any, is only their name. */
nmt_status nmt_analyze_view(const nmt_job *job, const nmt_view *view, const nmt_analysis_opts *opts,
                            nmt_analysis *analysis, nmt_error *err);

/* What the last role word in a file's name says, or NMT_ROLE_UNKNOWN. */
nmt_role nmt_role_of_name(const char *path);

/* In a path, this stands for each tile number of a UDIM set. */
#define NMT_UDIM_TOKEN "<UDIM>"
#define NMT_FIRST_UDIM 1001
#define NMT_LAST_UDIM 1999

/* Where the tile number begins in a name such as "hero.1002.png"; NULL if it has none. */
const char *nmt_udim_number(const char *path);

/* Calls `visit` for each texture file that the model `job->input` uses, once for each use. */
typedef void (*nmt_texture_fn)(void *user, const char *path, const nmt_context *use);
nmt_status nmt_model_textures(const nmt_job *job, nmt_texture_fn visit, void *user, nmt_error *err);

#endif
