#include "image/mips.h"

#include "base/threads.h"

/* To save memory, a larger level 1 is not kept: level 2 is filtered from level 0 as well. */
#define LARGEST_FIRST_MIP_KEPT (1u << 20)

#define TEXELS_AT_ONCE 65536u

/* A shortcut for the box filter on 16-bit RGB, which needs no floats. `self` is the two images. */
static void average_rows(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const nmti_image *from = self, *to = from + 1;
    for (uint32_t y = (uint32_t)begin; y < end; y++) {
        const uint16_t *above = (const uint16_t *)nmti_image_row(from, 2 * y);
        const uint16_t *below = (const uint16_t *)nmti_image_row(from, 2 * y + 1);
        uint16_t *mean = (uint16_t *)nmti_image_row(to, y);
        for (uint32_t x = 0; x < to->layout.width; x++, above += 6, below += 6, mean += 3)
            for (int c = 0; c < 3; c++)
                mean[c] = (uint16_t)((above[c] + above[c + 3] + below[c] + below[c + 3] + 2) / 4);
    }
}

static bool can_average(const nmti_mip_chain *chain, const nmti_resampling *how, nmti_layout to)
{
    nmti_layout from = how->image.layout;
    return chain->levels && how->shape == NMTI_FILTER_BOX && !how->premultiply &&
           how->range == chain->range && from.type == NMT_U16 && to.type == NMT_U16 &&
           from.channels == 3 && to.channels == 3 && from.width == 2 * to.width &&
           from.height == 2 * to.height;
}

/* `kept` may be NULL. */
static bool make_level(nmti_task *task, const nmti_mip_chain *chain, const nmti_resampling *how,
                       nmti_layout to, nmti_image *kept)
{
    if (kept && can_average(chain, how, to))
        return nmti_image_alloc(task, to, kept) &&
               nmti_parallel_for(task, to.height, TEXELS_AT_ONCE / to.width, average_rows,
                                 (nmti_image[]){how->image, *kept});
    nmti_stream stream;
    return nmti_stream_resampled(&stream, task, how, to.width, to.height) &&
           (!kept || nmti_stream_keep(&stream, chain->range, to.channels, to.type, kept)) &&
           (chain->levels ? nmti_stream_run(&stream) : chain->use(chain->self, &stream));
}

bool nmti_build_mips(nmti_task *task, const nmti_mip_chain *chain)
{
    nmti_resampling how = chain->source;
    nmti_layout full = how.image.layout;
    bool owned = chain->owns_source;
    for (uint32_t level = chain->first; level < chain->end; level++) {
        nmti_layout to = {nmti_mip_side(full.width, level), nmti_mip_side(full.height, level),
                          chain->channels, chain->type, false};
        bool keep = chain->levels || level > 1 || to.width * to.height <= LARGEST_FIRST_MIP_KEPT;
        nmti_image kept;
        if (!make_level(task, chain, &how, to, keep ? &kept : NULL))
            return false;
        if (!keep)
            continue;
        if (owned)
            nmti_image_release(task, &how.image);
        owned = !chain->levels;
        if (chain->levels)
            chain->levels[level - chain->first] = kept;
        how.image = kept;
        how.range = chain->range;
        how.shape = chain->later_shape;
        if (!how.unpremultiply)
            how.premultiply = NULL; /* the level is premultiplied already */
    }
    return true;
}
