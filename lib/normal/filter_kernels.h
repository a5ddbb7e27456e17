/* The inner loops that filter and blend vectors, and keep background out of the result. */
#ifndef NMTI_NORMAL_FILTER_KERNELS_H
#define NMTI_NORMAL_FILTER_KERNELS_H

#include "base/cpu.h"
#include "image/resample.h"
#include "normal/map.h"

static inline nmti_vectors nmti_vectors_in(nmti_planar_row planes)
{
    float *x = planes.first;
    return (nmti_vectors){x, x + planes.pitch, x + 2 * planes.pitch, planes.width, 0};
}

/* The weight is 1 for a normal, and 0 for background or NaN. Alpha is not weighted. */
typedef nmti_premultiply_fn nmti_mask_background_fn;
NMTI_DECLARE_KERNEL(nmti_mask_background);

typedef nmti_unpremultiply_fn nmti_unmask_background_fn;
NMTI_DECLARE_KERNEL(nmti_unmask_background);

/* Turns each vector of `detail` as flat would have to turn to reach `base`. Where either has no
 * normal, `base` stays as it is. */
typedef void nmti_blend_detail_fn(nmti_vectors base, nmti_vectors detail);
NMTI_DECLARE_KERNEL(nmti_blend_detail);

#endif
