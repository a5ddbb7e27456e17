#include "space/raster.h"

typedef struct extent {
    double low, high;
} extent;

static void include(extent *e, double x)
{
    *e = (extent){NMTI_MIN(e->low, x), NMTI_MAX(e->high, x)};
}

/* Widens `e` by the part of an edge that lies within a row. */
static void include_edge(extent *e, nmti_point upper, nmti_point lower, double row)
{
    if (lower.y <= row || upper.y >= row + 1)
        return;
    include(e, upper.y >= row ? upper.x : nmti_edge_crossing(upper, lower, row));
    include(e, lower.y <= row + 1 ? lower.x : nmti_edge_crossing(upper, lower, row + 1));
}

nmti_interval nmti_triangle_touched(const nmti_triangle *t, int32_t row, nmti_interval columns)
{
    extent e = {INFINITY, -INFINITY};
    include_edge(&e, t->top, t->middle, row);
    include_edge(&e, t->middle, t->bottom, row);
    include_edge(&e, t->top, t->bottom, row);
    return (nmti_interval){nmti_pixel_from(floor(e.low), columns),
                           nmti_pixel_from(ceil(e.high), columns)};
}

static nmti_interval bands_of(nmti_interval rows, uint32_t band_rows)
{
    if (rows.end <= rows.first)
        return (nmti_interval){0, 0};
    return (nmti_interval){(int32_t)((uint32_t)rows.first / band_rows),
                           (int32_t)((uint32_t)(rows.end - 1) / band_rows + 1)};
}

/* A counting sort. Band b's cursor is starts[b + 1], which ends where the next band starts. */
bool nmti_bins_build(nmti_task *task, const nmti_interval *rows, size_t count, uint32_t height,
                     uint32_t band_rows, nmti_bins *bins)
{
    size_t band_count = (height + band_rows - 1) / band_rows;
    size_t *starts = bins->starts = nmti_zalloc(task, band_count + 2, sizeof *starts);
    if (!starts)
        return false;
    for (size_t i = 0; i < count; i++)
        for (nmti_interval b = bands_of(rows[i], band_rows); b.first < b.end; b.first++)
            starts[b.first + 2]++;
    uint64_t entries = 0;
    for (size_t band = 0; band < band_count; band++)
        starts[band + 2] = (size_t)(entries += starts[band + 2]);

    bins->items = nmti_alloc(task, entries, sizeof *bins->items);
    if (!bins->items)
        return false;
    for (size_t i = 0; i < count; i++)
        for (nmti_interval b = bands_of(rows[i], band_rows); b.first < b.end; b.first++)
            bins->items[starts[b.first + 1]++] = (uint32_t)i;
    return true;
}

void nmti_bins_release(nmti_task *task, nmti_bins *bins)
{
    nmti_free(task, bins->starts);
    nmti_free(task, bins->items);
    *bins = (nmti_bins){0};
}
