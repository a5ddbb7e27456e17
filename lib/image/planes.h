/* Kernels for formats that store each channel, or each byte of a sample, in a run of its own. */
#ifndef NMTI_IMAGE_PLANES_H
#define NMTI_IMAGE_PLANES_H

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

/* `count` items of `size` 1, 2 or 4 bytes in each of 1 to 4 planes, at any alignment. */
typedef struct nmti_planes {
    uint8_t *starts[4];
    unsigned plane_count;
    size_t count, size;
} nmti_planes;

typedef void nmti_interleave_fn(const nmti_planes *from, uint8_t *to);
NMTI_DECLARE_KERNEL(nmti_interleave);

typedef void nmti_deinterleave_fn(const uint8_t *from, const nmti_planes *to);
NMTI_DECLARE_KERNEL(nmti_deinterleave);

/* Each item of `size` 1 or 2 bytes becomes its difference from the item `distance` before it, plus
 * `bias`. The first `distance` are copied. */
typedef struct nmti_differencing {
    size_t count, size, distance;
    uint8_t bias;
} nmti_differencing;

typedef void nmti_difference_fn(nmti_differencing how, const uint8_t *from, uint8_t *to);
NMTI_DECLARE_KERNEL(nmti_difference);

/* Undoes that in place, where a distance is at most 8 bytes. Overwrites bytes past the items. */
#define NMTI_ACCUMULATE_OVERRUN 16
typedef void nmti_accumulate_fn(nmti_differencing how, uint8_t *items);
NMTI_DECLARE_KERNEL(nmti_accumulate);

#endif
