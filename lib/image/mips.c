#include "image/mips.h"

/* To save memory, a larger level 1 is not kept: level 2 is filtered from level 0 as well. */
#define LARGEST_FIRST_MIP_KEPT (1u << 20)

bool nmti_build_mips(nmti_task *task, const nmti_mip_chain *chain)
{
    nmti_resampling how = chain->source;
    nmti_layout full = how.image.layout;
    bool owned = chain->owns_source;
    for (uint32_t level = chain->first; level < chain->end; level++) {
        uint32_t width = nmti_mip_side(full.width, level),
                 height = nmti_mip_side(full.height, level);
        bool keep = chain->levels || level > 1 || width * height <= LARGEST_FIRST_MIP_KEPT;
        nmti_stream stream;
        nmti_image kept;
        if (!nmti_stream_resampled(&stream, task, &how, width, height) ||
            (keep &&
             !nmti_stream_keep(&stream, chain->range, chain->channels, chain->type, &kept)) ||
            !(chain->levels ? nmti_stream_run(&stream) : chain->use(chain->self, &stream)))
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
