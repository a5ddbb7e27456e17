/* The sums behind nmti_fit. */
#ifndef NMTI_NORMAL_DETECT_FIT_KERNEL_H
#define NMTI_NORMAL_DETECT_FIT_KERNEL_H

#include "normal/detect/reading.h"

/* Texels, and then three at a time, which shows slopes that rounding or JPEG has blurred. */
#define NMTI_FIT_SCALES 2

typedef struct nmti_cell_sums {
    float weight[2], agreement[2]; /* as read, and with X and Y exchanged */
    float curl[2][2];              /* squared; likewise, and for each sign of Y */
    float change, diagonal, shared;
} nmti_cell_sums;

typedef struct nmti_patch_sums {
    nmti_cell_sums scales[NMTI_FIT_SCALES];
    float steps, squared_steps;
} nmti_patch_sums;

typedef void nmti_measure_patch_fn(const nmti_vector_run *patch, nmti_patch_sums *sums);
NMTI_DECLARE_KERNEL(nmti_measure_patch);

#endif
