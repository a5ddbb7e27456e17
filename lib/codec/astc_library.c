#include "codec/astc_library.h"

#include "base/memory.h"
#include "platform/system.h"

static const char *purpose_of(nmti_astc_opts opts)
{
    return opts.decodes ? "reading ASTC" : "writing ASTC blocks larger than 4x4";
}

/* The build defines this as the name of the library whose header we compile with. */
#ifdef NMTI_ASTCENC_SONAME

/* A context has large tables, so one is made only when all the others are in use. */
struct nmti_astc_coder {
    nmti_task *task;
    nmti_astc_opts opts;
    struct {
        atomic_bool busy;
        void *context;
    } slots[NMT_MAX_THREADS];
};

static void free_contexts(void *self)
{
    const nmti_astc_coder *coder = self;
    for (size_t i = 0; i < NMTI_COUNT(coder->slots); i++)
        if (coder->slots[i].context)
            nmti_astc_context_free(coder->slots[i].context);
}

nmti_astc_coder *nmti_astc_open(nmti_task *task, nmti_astc_opts opts)
{
    const char *fault = nmti_os_load_library(NMTI_ASTCENC_SONAME);
    if (fault) {
        nmti_fail(task, NMT_ERR_IO, "%s needs libastcenc: %s; install it", purpose_of(opts), fault);
        return NULL;
    }
    nmti_astc_coder *coder = NMTI_NEW(task, nmti_astc_coder);
    if (!coder)
        return NULL;
    coder->task = task;
    coder->opts = opts;
    return nmti_defer(task, free_contexts, coder) ? coder : NULL;
}

bool nmti_astc_run(nmti_astc_coder *coder, const nmti_astc_band *band)
{
    size_t slot = 0;
    while (atomic_exchange(&coder->slots[slot].busy, true))
        slot = (slot + 1) % NMTI_COUNT(coder->slots);
    const char *fault = NULL;
    if (!coder->slots[slot].context)
        coder->slots[slot].context = nmti_astc_context_new(&coder->opts, &fault);
    void *context = coder->slots[slot].context;
    if (context)
        fault = nmti_astc_context_run(context, coder->opts.decodes, band);
    atomic_store(&coder->slots[slot].busy, false);
    if (fault)
        return nmti_fail(coder->task, NMT_ERR_INTERNAL, "libastcenc failed: %s", fault);
    return context || nmti_out_of_memory(coder->task);
}

#else

nmti_astc_coder *nmti_astc_open(nmti_task *task, nmti_astc_opts opts)
{
    nmti_fail(task, opts.decodes ? NMT_ERR_KIND : NMT_ERR_ARGUMENT,
              "%s needs libastcenc, and this build was made without it", purpose_of(opts));
    return NULL;
}

bool nmti_astc_run(nmti_astc_coder *coder, const nmti_astc_band *band)
{
    (void)coder, (void)band;
    return false;
}

#endif
