/* The inner loops of resample.c. */
#ifndef NMTI_IMAGE_RESAMPLE_KERNELS_H
#define NMTI_IMAGE_RESAMPLE_KERNELS_H

#include "base/cpu.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A filter has room for a multiple of this many outputs, and of this many weights for each. */
#define NMTI_FILTER_GROUP 8

/* Output i is the sum of `taps` inputs from first[i], each times its weight. */
typedef struct nmti_filter {
    uint32_t outputs, taps;
    size_t pitch; /* weights from one output's to the next; the spare ones are 0 */
    int32_t *first;
    float *weights;
} nmti_filter;

typedef void nmti_filter_row_fn(const nmti_filter *filter, const float *in, float *out);
NMTI_DECLARE_KERNEL(nmti_filter_row);

/* Adds `in` times `weight` to `sum`, or to nothing if `first`. */
typedef void nmti_add_row_fn(float *sum, const float *in, float weight, size_t count, bool first);
NMTI_DECLARE_KERNEL(nmti_add_row);

#endif
