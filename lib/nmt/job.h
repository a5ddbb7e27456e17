/* Part of nmt.h: errors, limits, and the files and threads of one call. */
#ifndef NMT_JOB_H
#define NMT_JOB_H

/* Larger input is refused before anything is allocated for it. */
#define NMT_MAX_SIDE 65536u
#define NMT_MAX_TEXELS (1u << 30)
#define NMT_MAX_TRIANGLES 100000000u
#define NMT_MAX_THREADS 256

typedef enum nmt_status {
    NMT_OK,
    NMT_ERR_ARGUMENT,  /* the options are wrong, or contradict each other */
    NMT_ERR_INPUT,     /* a file is cut, corrupt or uses a feature that cannot be read */
    NMT_ERR_KIND,      /* a sound file, but not the kind that this call works on */
    NMT_ERR_LIMIT,     /* past one of the NMT_MAX_* limits */
    NMT_ERR_UNDECIDED, /* the evidence is weak or conflicts; the remedy settles it */
    NMT_ERR_LOSS,      /* the output cannot hold the input; the remedy accepts the loss */
    NMT_ERR_IO,
    NMT_ERR_MEMORY,
    NMT_ERR_STOPPED,  /* by nmt_stop_request() */
    NMT_ERR_INTERNAL, /* a bug in this library, or in one that it uses */
} nmt_status;

typedef struct nmt_error {
    nmt_status status;
    char message[1024]; /* for people. It names any file other than the job's input. */
    nmt_remedy remedy;
} nmt_error;

typedef enum nmt_event {
    NMT_EVENT_NOTE,    /* a decision taken from evidence, or a repair made; one line */
    NMT_EVENT_WARNING, /* one line */
    NMT_EVENT_READ,    /* the path of a file that the result depends on */
    NMT_EVENT_WROTE,   /* the path of a finished output, the main one first */
} nmt_event;

/* Lets a signal handler or another thread end running calls. Zero it before use. */
typedef struct nmt_stop {
    int requested, unfinished_outputs;
} nmt_stop;

/* Makes every call that shares `stop` remove its unfinished outputs and fail with NMT_ERR_STOPPED.
 * Returns true if there is nothing to remove, so that the process may die at once.
 * Async-signal-safe. */
bool nmt_stop_request(nmt_stop *stop);

typedef struct nmt_bytes {
    const void *data;
    size_t size;
} nmt_bytes;

/* Files in the caller's memory. A job that has storage never touches the disk: every path, those
 * in its options and those that a model refers to as well, is then a name for these callbacks. */
typedef struct nmt_storage {
    nmt_bytes input; /* if set, the content of the job's input, which then needs no name */

    /* May be NULL. False if there is no such file. A name may be asked for more than once, and its
     * bytes must last until the call returns. For FBX and the like it runs in a child process. */
    bool (*read)(void *user, const char *name, nmt_bytes *content);
    /* Gets each whole output once the work has succeeded, and must copy what it keeps.
     * False fails the call. */
    bool (*write)(void *user, const char *name, nmt_bytes content);
    void *user;
} nmt_storage;

/* The caller's own threads. `run` calls `work(self)` from 1 to `count` times, on as many threads
 * as it likes, and returns when all those calls have returned. */
typedef struct nmt_thread_pool {
    void (*run)(void *user, int count, void (*work)(void *self), void *self);
    void *user;
} nmt_thread_pool;

/* What the files around an image say of it. All zero where nothing is known. */
typedef struct nmt_context {
    bool found;              /* in a folder, rather than named by the user */
    nmt_role role;           /* as a model uses it: see nmt_model_textures() */
    bool in_gltf;            /* it is a normal texture of a glTF model... */
    nmt_convention needed;   /* ...which needs this convention; unknown if its uses differ */
    nmt_convention of_tiles; /* the convention of the UDIM set that it belongs to */
} nmt_context;

/* Where one call reads and writes. Its outputs appear together and whole, or not at all. */
typedef struct nmt_job {
    const char *input;     /* "-" is standard input. The format is recognised by content. */
    const char *output;    /* "-" is standard output. Missing folders are created. */
    const char *extension; /* the output's format, such as "png"; NULL takes it from `output` */
    bool keep_format;      /* no format was named: keep the input's, where that loses nothing */
    bool in_place;         /* an output may replace the input */
    bool dry_run;          /* do the work, write nothing */
    bool check_kind; /* one of several inputs: no option makes an albedo pass for a normal map */
    int threads;     /* 0 uses every core. The output's bytes do not depend on it. */
    nmt_stop *stop;

    /* Both may be NULL. They may be called from any of the call's threads, one at a time. */
    void (*on_event)(void *user, nmt_event event, const char *text);
    void (*on_progress)(void *user, double fraction); /* of the current pass over the data */
    void *user;

    /* May be NULL. Follows a note or a warning if an option would change what it reports. */
    void (*on_remedy)(void *user, const nmt_remedy *remedy);
    const nmt_storage *storage;  /* NULL for the disk */
    const nmt_thread_pool *pool; /* NULL: the call starts threads of its own */

    /* Takes a single input for the kind that the call works on, whatever its name and pixels say.
     * Also believes a stated convention that the input's tag contradicts. */
    bool force;
    nmt_context context;
    nmt_role *role; /* may be NULL; gets the input's role if that is found, even on a refusal */
} nmt_job;

/* Writes `job->output` as every output is written: whole, or not at all. */
nmt_status nmt_write_file(const nmt_job *job, const void *data, size_t size, nmt_error *err);

/* The number of cores that this process may use, within any CPU quota of its container. */
int nmt_core_count(void);

/* Calls `work(user, i)` for each i below `count`, starting them in order, on up to `threads`
 * threads (0: every core). Returns when all are done. For running many small jobs side by side. */
void nmt_parallel(int threads, size_t count, void (*work)(void *user, size_t index), void *user);

#endif
