/* Solves for the heights, and moves values between levels. */
#ifndef NMTI_NORMAL_RELIEF_MULTIGRID_H
#define NMTI_NORMAL_RELIEF_MULTIGRID_H

#include "normal/relief/multigrid_kernels.h"

#define NMTI_MOST_LEVELS 17 /* from the longest side down to one cell */

typedef struct nmti_multigrid {
    nmti_task *task;
    nmti_level levels[NMTI_MOST_LEVELS]; /* in the last, each island is one node */
    int count;
    double energy; /* of the latest correction */
    float *scratch;
    float (*products)[2]; /* for each row of any level */
    nmti_relax_row_fn *relax_row;
    nmti_residual_row_fn *residual_row;
    nmti_sum_cells_fn *sum_cells;
    nmti_add_to_pairs_fn *add_to_pairs;
    nmti_dot_rows_fn *dot_rows;
} nmti_multigrid;

/* Given the task and the finest level, makes the rest. */
bool nmti_multigrid_build(nmti_multigrid *grid);

/* Three rows of the finest level, for one thread. */
float *nmti_multigrid_scratch(const nmti_multigrid *grid, int worker);

/* Fills the finest level's heights, each island at any height. */
bool nmti_multigrid_solve(nmti_multigrid *grid);

/* Gives a value for each node of a row. */
typedef void nmti_row_values_fn(const nmti_level *level, size_t y, float *values);

/* Sets each node of `sums`, a plane of the next level, to the sum over its children. */
bool nmti_sum_to_parents(nmti_multigrid *grid, nmti_level *fine, nmti_row_values_fn *values,
                         float *sums);

/* Adds to each node of a row `gain` times what its parent has in `plane`. Nodes without edges get
 * any value. */
void nmti_add_from_parents(const nmti_multigrid *grid, const nmti_level *fine, size_t y,
                           const float *plane, float gain, float *row);

#endif
