#ifndef NMTI_IMAGE_SAMPLES_KERNELS_H
#define NMTI_IMAGE_SAMPLES_KERNELS_H

#include "base/cpu.h"
#include "image/samples.h"

NMTI_DECLARE_KERNEL(nmti_unpack_row);
NMTI_DECLARE_KERNEL(nmti_pack_row);

/* A swizzle of as many texels as fit in 16 bytes, given twice: once for each half of a vector. */
typedef struct nmti_byte_shuffle {
    size_t texels, in_step, out_step;
    uint8_t index[32]; /* 0x80 gives zero */
    uint8_t toggle[32];
} nmti_byte_shuffle;

/* Reads and writes up to 32 bytes past the texels. */
typedef void nmti_shuffle_row_fn(const nmti_byte_shuffle *shuffle, const uint8_t *in, uint8_t *out,
                                 size_t texels);
NMTI_DECLARE_KERNEL(nmti_shuffle_row);

/* A swizzle, ready to be applied to rows. */
typedef struct nmti_shuffling {
    nmti_byte_shuffle plan;
    uint32_t width;
    nmti_shuffle_row_fn *kernel;
} nmti_shuffling;

nmti_shuffling nmti_plan_shuffling(nmti_layout layout, nmti_swizzle swizzle);

static inline void nmti_shuffle(const nmti_shuffling *shuffling, const uint8_t *from, uint8_t *to)
{
    shuffling->kernel(&shuffling->plan, from, to, shuffling->width);
}

#endif
