/* The range of the values in a planar image of one channel. NaN is a hole, and does not count. */
#ifndef NMTI_NORMAL_RELIEF_BOUNDS_H
#define NMTI_NORMAL_RELIEF_BOUNDS_H

#include "image/image.h"

/* The figures are 0 if there are only holes. */
typedef struct nmti_bounds {
    float low, high, rms;
    bool has_holes;
} nmti_bounds;

bool nmti_bounds_of(nmti_task *task, const nmti_image *image, nmti_bounds *bounds);

#endif
