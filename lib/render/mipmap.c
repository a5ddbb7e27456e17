#include "render/mipmap.h"

#include "image/mips.h"
#include "image/srgb.h"
#include "normal/filter_kernels.h"

#include <math.h>

/* Ignore the most stretched faces when choosing the finest mip level. */
#define SHARE_LEFT_BLURRED 0.002

void nmti_mipmap_expect(nmti_mipmap *mipmap, double pixels, double uv_area)
{
    nmti_layout full = mipmap->colours ? mipmap->colours->layout : mipmap->vectors->stream.layout;
    double texels = uv_area * full.width * full.height;
    int level = texels > 1 ? ilogb(texels) / 2 : 0;
    mipmap->demand[NMTI_MIN(level, NMTI_MOST_LEVELS - 1)] += pixels;
}

static int finest_wanted(const nmti_mipmap *mipmap)
{
    double total = 0, finer = 0;
    for (int level = 0; level < NMTI_MOST_LEVELS; level++)
        total += mipmap->demand[level];
    for (int level = 0; level < NMTI_MOST_LEVELS; level++) {
        finer += mipmap->demand[level];
        if (finer > SHARE_LEFT_BLURRED * total)
            return level;
    }
    return NMTI_MOST_LEVELS - 1;
}

static bool load_vectors(nmti_mipmap *mipmap, nmti_mip_chain *chain)
{
    nmti_held_map held;
    if (!nmti_map_hold(mipmap->vectors, &held))
        return false;
    chain->source = (nmti_resampling){
        .image = held.image, .range = held.range, .premultiply = NMTI_CHOOSE(nmti_mask_background)};
    chain->owns_source = !held.borrowed;
    chain->range = NMTI_CENTRED;
    return true;
}

static bool load_colours(nmti_mipmap *mipmap, nmti_mip_chain *chain)
{
    bool linear = nmti_sample_is_float(mipmap->colours->layout.type);
    nmti_stream stream;
    chain->owns_source = true;
    return nmti_picture_stream(mipmap->colours, &stream) &&
           nmti_stream_reformat(&stream, 3, NMT_U16) &&
           nmti_stream_undo_gamma(&stream, linear ? NMT_GAMMA_NONE : NMT_GAMMA_SRGB_ENCODED) &&
           nmti_stream_collect(&stream, &chain->source.image);
}

bool nmti_mipmap_build(nmti_task *task, nmti_mipmap *mipmap)
{
    if (mipmap->level_count > 0)
        return true;
    /* A box filter is what a GPU's mips hold, and far quicker than a wider one. */
    nmti_mip_chain chain = {
        .later_shape = NMTI_FILTER_BOX, .channels = 3, .type = NMT_U16, .levels = mipmap->levels};
    if (!(mipmap->colours ? load_colours : load_vectors)(mipmap, &chain))
        return mipmap->name && nmti_blame(task, mipmap->name);
    nmti_layout full = chain.source.image.layout;
    chain.source.wrap =
        (nmti_tiling){mipmap->wrap_u == NMTI_WRAP_REPEAT, mipmap->wrap_v == NMTI_WRAP_REPEAT};
    chain.end = nmti_full_mip_count(full.width, full.height);
    chain.first = NMTI_MIN((uint32_t)finest_wanted(mipmap), chain.end - 1);
    mipmap->level_count = (int)(chain.end - chain.first);
    if (mipmap->colours && chain.first == 0) {
        /* The source is already in the form of a level. */
        *chain.levels++ = chain.source.image;
        chain.first = 1;
        chain.owns_source = false;
        chain.source.shape = NMTI_FILTER_BOX;
    }
    return nmti_build_mips(task, &chain);
}
