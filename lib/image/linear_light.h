/* Filtering sRGB colour as light adds up: hooks for resample.h, and the way back. */
#ifndef NMTI_IMAGE_LINEAR_LIGHT_H
#define NMTI_IMAGE_LINEAR_LIGHT_H

#include "base/cpu.h"
#include "image/resample.h"

/* From sRGB in 0..1. Alpha is left as it is. */
typedef nmti_premultiply_fn nmti_to_linear_fn;
NMTI_DECLARE_KERNEL(nmti_to_linear);

/* The same, and colour counts as much as its alpha. Where all is clear, it counts equally. */
typedef nmti_premultiply_fn nmti_to_weighted_linear_fn;
NMTI_DECLARE_KERNEL(nmti_to_weighted_linear);

/* Undoes either of them in place, after a filter that has no negative weights. */
typedef void nmti_from_linear_fn(nmti_planar_row row, bool weighted);
NMTI_DECLARE_KERNEL(nmti_from_linear);

#endif
