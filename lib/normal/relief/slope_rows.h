/* Reads a source's slopes, a row at a time. Private to this folder. */
#ifndef NMTI_NORMAL_RELIEF_SLOPE_ROWS_H
#define NMTI_NORMAL_RELIEF_SLOPE_ROWS_H

#include "normal/relief/relief.h"
#include "normal/relief/relief_kernels.h"

/* Each array runs from -1 to the width. Past an edge that does not wrap, slopes are NaN. */
typedef struct nmti_slope_row {
    float *right, *down;
    uint32_t *islands; /* NULL if the source has none */
} nmti_slope_row;

typedef struct nmti_slope_reader {
    const nmti_relief_source *source;
    uint32_t width, height;
    size_t pitch, own_rows;
    bool as_sines;
    nmti_slopes_of_row_fn *slopes_of_row;
    float *scratch;
} nmti_slope_reader;

/* Each thread gets room for three rows of slopes, and `own_rows` rows of floats for the caller. */
bool nmti_slope_reader_begin(nmti_slope_reader *reader, const nmti_relief_source *source,
                             bool as_sines, size_t own_rows);
float *nmti_own_row(const nmti_slope_reader *reader, int worker, size_t number);

/* `y` is from -1 to the height. The row lasts until the thread reads the third row after it. */
nmti_slope_row nmti_read_slopes(const nmti_slope_reader *reader, int worker, int64_t y);

/* Puts NaN in each of `values` where two runs of islands differ. Either may be NULL. */
void nmti_cut_between_islands(const uint32_t *a, const uint32_t *b, ptrdiff_t first, size_t count,
                              ptrdiff_t shift, float *values);

#endif
