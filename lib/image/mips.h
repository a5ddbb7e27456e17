/* Builds a mip chain, each level from the one before: for texture files and for the preview. */
#ifndef NMTI_IMAGE_MIPS_H
#define NMTI_IMAGE_MIPS_H

#include "image/resample.h"
#include "image/texture/texture.h"

typedef struct nmti_mip_chain {
    nmti_resampling source;        /* level 0 */
    bool owns_source;              /* its image is then released as soon as it is not needed */
    uint32_t first, end;           /* the levels to make */
    nmti_filter_shape later_shape; /* of the filter from one of those to the next */

    /* How a level is kept for the next. */
    nmti_range range;
    uint32_t channels;
    nmt_sample type;

    /* Either every level is kept here, the first at index 0... */
    nmti_image *levels;
    /* ...or this is given each level's planar stream, which it must run. */
    bool (*use)(void *self, nmti_stream *level);
    void *self;
} nmti_mip_chain;

bool nmti_build_mips(nmti_task *task, const nmti_mip_chain *chain);

#endif
