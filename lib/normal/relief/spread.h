/* The range of the values in a planar image of one channel. NaN is a hole, and does not count. */
#ifndef NMTI_NORMAL_RELIEF_SPREAD_H
#define NMTI_NORMAL_RELIEF_SPREAD_H

#include "image/image.h"

/* The figures are 0 if there are only holes. */
typedef struct nmti_spread {
    float low, high, rms;
    bool has_holes;
} nmti_spread;

bool nmti_spread_of(nmti_task *task, const nmti_image *image, nmti_spread *spread);

#endif
