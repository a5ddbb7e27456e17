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

/* Analyses the image `job->input`. */
nmt_status nmt_analyze(const nmt_job *job, const nmt_analysis_opts *opts, nmt_analysis *analysis,
                       nmt_error *err);

/* The same for texels in memory. `job` may be NULL; its input, if any, is only their name. */
nmt_status nmt_analyze_view(const nmt_job *job, const nmt_view *view, const nmt_analysis_opts *opts,
                            nmt_analysis *analysis, nmt_error *err);

#endif
