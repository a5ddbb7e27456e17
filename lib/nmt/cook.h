/* Part of nmt.h: what cook-assets does. */
#ifndef NMT_COOK_H
#define NMT_COOK_H

typedef enum nmt_gpu {
    NMT_GPU_NONE,
    NMT_GPU_BC,    /* BC7, BC5 and BC4, in DDS */
    NMT_GPU_ASTC,  /* in KTX2 */
    NMT_GPU_UASTC, /* in KTX2, and in models */
} nmt_gpu;
extern const char *const nmt_gpu_names[];

/* Its strings must last until nmt_cook_free(). */
typedef struct nmt_cook_opts {
    const nmt_engine *to; /* NULL selects gl */
    const char *name;     /* of a set's files, with {set} and {role}; NULL selects "{set}_{role}" */
    int max_size;         /* of a texture's longer side; 0 for no limit */
    nmt_gpu gpu;
    nmt_block block;
    bool no_mips, compress_best;
    bool has_alpha_cutoff; /* otherwise 0.5 where a set's alpha looks like a cut-out */
    float alpha_cutoff;    /* of sets, not models; 0 if alpha is blended */

    const nmt_engine *from; /* of the normal maps whose names state no convention */
    nmt_convention assume;  /* used where none is found */
    bool has_height;        /* as in nmt_height_opts, for a set that has no normal map */
    float height;
    bool derive_height, derive_ao; /* from the normal map, for a set that lacks them */

    const char *root; /* a folder outside a model's own from which its buffers may be read */
    bool allow_loss;  /* go on without what glTF cannot carry, or with a file's first image */
    bool rebuild;     /* cook what is up to date too */
    bool prune;       /* delete stale outputs, unless they were edited */
    int memory;       /* megabytes that the running steps may take together; 0 selects 1024 */
} nmt_cook_opts;

typedef struct nmt_cook_source {
    const char *path;
    const char *name; /* its path below the output folder; NULL takes the last part of `path` */
} nmt_cook_source;

typedef enum nmt_cook_action {
    NMT_COOK_COOKED,
    NMT_COOK_COPIED,
    NMT_COOK_UNCLEAR, /* an image that is copied under its own name, as it has no place in a set */
    NMT_COOK_UNUSED,  /* a source whose set has the same data in a better file; there is no path */
    NMT_COOK_STALE,   /* an earlier run made it, and the sources or options no longer do */
    NMT_COOK_REMOVED,
} nmt_cook_action;
extern const char *const nmt_cook_action_names[];

typedef struct nmt_cooked {
    const char *path;
    nmt_cook_action action;
    bool up_to_date; /* so this run did not write it */
    nmt_role role;   /* NMT_ROLE_UNKNOWN if it is no image */
    const char *const *sources;
    size_t source_count;
} nmt_cooked;

/* Gets the job's `user`. The strings last until it returns. */
typedef void nmt_cooked_fn(void *user, const nmt_cooked *output);

/* The work on a list of files, as steps that each make one output. */
typedef struct nmt_cooking nmt_cooking;

/* Groups the files. `job->output` is a folder if it ends with a slash, and
 * otherwise the .glb file for one model. A folder keeps records, by which a later run finds what is
 * up to date; storage does not. Returns NULL on failure. */
nmt_cooking *nmt_cook_plan(const nmt_job *job, const nmt_cook_source *sources, size_t count,
                           const nmt_cook_opts *opts, nmt_error *err);

size_t nmt_cook_step_count(const nmt_cooking *cooking);

/* The file that a step's messages are about. */
const char *nmt_cook_step_input(const nmt_cooking *cooking, size_t number);

/* Steps may run in any order, and side by side; one that fails does not affect the others. The
 * job's paths are not used. `visit` may be NULL. */
nmt_status nmt_cook_step(nmt_cooking *cooking, size_t number, const nmt_job *job,
                         nmt_cooked_fn *visit, nmt_error *err);

void nmt_cook_free(nmt_cooking *cooking);

#endif
