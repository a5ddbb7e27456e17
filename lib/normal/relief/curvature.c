/* Mean curvature is half the divergence of the unit normal, so it needs no heights. */
#include "normal/relief/slope_rows.h"

#include <string.h>

#define BAND_ROWS 64

typedef struct bending {
    nmti_slope_reader reader;
    nmti_image *curvature;
    nmti_add_bend_fn *add_bend;
} bending;

/* The slopes of a row's neighbours, without those on other islands. */
static const float *neighbours(const bending *b, float *copy, nmti_slope_row at,
                               const uint32_t *islands, const float *slopes, ptrdiff_t shift)
{
    if (!islands)
        return slopes + shift;
    memcpy(copy, slopes + shift, b->reader.width * sizeof *copy);
    nmti_cut_between_islands(at.islands, islands, 0, b->reader.width, shift, copy);
    return copy;
}

static void bend_band(void *self, size_t begin, size_t end, int worker)
{
    const bending *b = self;
    size_t width = b->reader.width;
    float *first = nmti_own_row(&b->reader, worker, 0), *last = nmti_own_row(&b->reader, worker, 1);
    nmti_slope_row above = nmti_read_slopes(&b->reader, worker, (int64_t)begin - 1);
    nmti_slope_row at = nmti_read_slopes(&b->reader, worker, (int64_t)begin);
    for (uint32_t y = (uint32_t)begin; y < end; y++) {
        nmti_slope_row below = nmti_read_slopes(&b->reader, worker, y + 1);
        float *row = memset(nmti_image_row(b->curvature, y), 0, b->curvature->stride);
        b->add_bend(neighbours(b, first, at, at.islands, at.right, -1), at.right,
                    neighbours(b, last, at, at.islands, at.right, 1), width, row);
        b->add_bend(neighbours(b, first, at, above.islands, above.down, 0), at.down,
                    neighbours(b, last, at, below.islands, below.down, 0), width, row);
        above = at;
        at = below;
    }
}

bool nmti_curvature_of(const nmti_relief_source *source, nmti_image *curvature)
{
    bending b = {.curvature = curvature, .add_bend = NMTI_CHOOSE(nmti_add_bend)};
    return nmti_slope_reader_begin(&b.reader, source, true, 2) &&
           nmti_image_alloc(source->task, nmti_planar_layout(b.reader.width, b.reader.height, 1),
                            curvature) &&
           nmti_parallel_for(source->task, b.reader.height, BAND_ROWS, bend_band, &b);
}
