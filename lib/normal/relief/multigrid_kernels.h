/* Work on one row of a level. Private to this folder. */
#ifndef NMTI_NORMAL_RELIEF_MULTIGRID_KERNELS_H
#define NMTI_NORMAL_RELIEF_MULTIGRID_KERNELS_H

#include "base/cpu.h"
#include "normal/relief/level.h"

/* For a row of the grid: one Gauss-Seidel step for the even nodes, and then for the odd ones. It
 * uses three rows of `scratch`, and the float before them. */
typedef void nmti_relax_row_fn(const nmti_level *level, size_t y, float *scratch);
NMTI_DECLARE_KERNEL(nmti_relax_row);

/* What the heights leave of the sources. */
typedef void nmti_residual_row_fn(const nmti_level *level, size_t y, float *residual);
NMTI_DECLARE_KERNEL(nmti_residual_row);

/* `count` sums of 2 x 2 values. */
typedef void nmti_sum_cells_fn(const float *upper, const float *lower, size_t count, float *sums);
NMTI_DECLARE_KERNEL(nmti_sum_cells);

/* Adds each of `count` values, times `gain`, to two of `row`. */
typedef void nmti_add_to_pairs_fn(const float *values, size_t count, float gain, float *row);
NMTI_DECLARE_KERNEL(nmti_add_to_pairs);

/* `count` is a whole number of vectors. */
typedef float nmti_dot_rows_fn(const float *a, const float *b, size_t count);
NMTI_DECLARE_KERNEL(nmti_dot_rows);

#endif
