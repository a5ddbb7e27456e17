#include "normal/relief/slope_rows.h"

#include <string.h>

#define ROWS_HELD 3
#define MARGIN 16

bool nmti_slope_reader_begin(nmti_slope_reader *reader, const nmti_relief_source *source,
                             bool as_sines, size_t own_rows)
{
    nmti_layout layout = source->map.image.layout;
    *reader = (nmti_slope_reader){source,
                                  layout.width,
                                  layout.height,
                                  nmti_plane_pitch(layout.width) + MARGIN,
                                  own_rows,
                                  as_sines,
                                  NMTI_CHOOSE(nmti_slopes_of_row),
                                  NULL};
    size_t rows = own_rows + ROWS_HELD * NMTI_HELD_MAP_PLANES;
    reader->scratch =
        nmti_zalloc(source->task, rows * source->task->job.threads, reader->pitch * sizeof(float));
    return reader->scratch;
}

float *nmti_own_row(const nmti_slope_reader *reader, int worker, size_t number)
{
    size_t rows = reader->own_rows + ROWS_HELD * NMTI_HELD_MAP_PLANES;
    return reader->scratch + (worker * rows + number) * reader->pitch + MARGIN;
}

nmti_slope_row nmti_read_slopes(const nmti_slope_reader *reader, int worker, int64_t y)
{
    const nmti_relief_source *source = reader->source;
    size_t width = reader->width, pitch = reader->pitch;
    float *first = nmti_own_row(
        reader, worker, reader->own_rows + (size_t)(y + 1) % ROWS_HELD * NMTI_HELD_MAP_PLANES);
    nmti_vectors vectors = {first, first + pitch, first + 2 * pitch, reader->width,
                            (uint32_t)((y + reader->height) % reader->height)};
    nmti_slope_row row = {vectors.x, vectors.y, source->islands ? (uint32_t *)vectors.z : NULL};
    nmti_held_map_read(&source->map, 0, vectors);
    reader->slopes_of_row(vectors, source->flat, reader->as_sines);
    if (row.islands) {
        memcpy(row.islands, source->islands + vectors.row * width, width * sizeof *row.islands);
        row.islands[-1] = row.islands[width - 1];
        row.islands[width] = row.islands[0];
    }
    bool is_outside = y != vectors.row && source->edges[1] != NMT_EDGE_WRAP;
    for (size_t x = 0; (is_outside || row.islands) && x < width; x++)
        if (is_outside || row.islands[x] == 0)
            row.right[x] = row.down[x] = NAN;
    bool wraps = source->edges[0] == NMT_EDGE_WRAP;
    for (float *slopes = row.right; slopes <= row.down; slopes += pitch) {
        slopes[-1] = wraps ? slopes[width - 1] : NAN;
        slopes[width] = wraps ? slopes[0] : NAN;
    }
    return row;
}

void nmti_cut_between_islands(const uint32_t *a, const uint32_t *b, ptrdiff_t first, size_t count,
                              ptrdiff_t shift, float *values)
{
    for (ptrdiff_t x = first; a && b && x < first + (ptrdiff_t)count; x++)
        if (a[x] != b[x + shift])
            values[x] = NAN;
}
