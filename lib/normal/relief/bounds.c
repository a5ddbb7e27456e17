#include "normal/relief/bounds.h"

#include "base/threads.h"
#include "normal/relief/relief_kernels.h"

#define TEXELS_AT_ONCE 262144

typedef struct measuring {
    const nmti_image *image;
    nmti_bounds_of_row_fn *bounds_of_row;
    nmti_row_bounds *rows;
} measuring;

static void measure_rows(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const measuring *m = self;
    for (uint32_t y = (uint32_t)begin; y < end; y++)
        m->rows[y] =
            m->bounds_of_row((const float *)nmti_image_row(m->image, y), m->image->layout.width);
}

bool nmti_bounds_of(nmti_task *task, const nmti_image *image, nmti_bounds *bounds)
{
    nmti_layout layout = image->layout;
    measuring m = {image, NMTI_CHOOSE(nmti_bounds_of_row),
                   nmti_alloc(task, layout.height, sizeof *m.rows)};
    if (!m.rows ||
        !nmti_parallel_for(task, layout.height, TEXELS_AT_ONCE / layout.width, measure_rows, &m))
        return false;
    float low = INFINITY, high = -INFINITY;
    double squares = 0, count = 0;
    for (const nmti_row_bounds *row = m.rows; row < m.rows + layout.height; row++) {
        low = NMTI_MIN(low, row->low);
        high = NMTI_MAX(high, row->high);
        squares += row->squares;
        count += row->count;
    }
    *bounds = count > 0 ? (nmti_bounds){low, high, .rms = (float)sqrt(squares / count)}
                        : (nmti_bounds){0};
    bounds->has_holes = count < (double)layout.width * layout.height;
    nmti_free(task, m.rows);
    return true;
}
