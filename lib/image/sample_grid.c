#include "image/sample_grid.h"

#include "image/samples.h"

#include <string.h>

#define GRID_SIDE 128u
#define PATCH_GRID_SIDE 20u

/* A place in the cell that differs from cell to cell, so that no regular pattern can hide. */
static uint32_t place_in_cell(uint32_t cell, uint32_t cells, uint32_t size, uint32_t seed)
{
    uint32_t begin = cell * size / cells, end = (cell + 1) * size / cells;
    uint32_t hash = (seed + 1) * 0x9e3779b1u;
    hash = (hash ^ hash >> 15) * 0x85ebca6bu;
    return begin + (uint32_t)((uint64_t)hash * (end - begin) >> 32);
}

static void take_patches(nmti_sample *s, const nmti_band *band)
{
    const uint32_t side = NMTI_PATCH_SIDE;
    size_t size = nmti_texel_size(s->layout);
    for (uint32_t row = 0; row < s->patch_rows; row++) {
        uint32_t top = side * place_in_cell(row, s->patch_rows, s->layout.height / side, row);
        uint32_t first = NMTI_MAX(top, band->y), end = NMTI_MIN(top + side, band->y + band->rows);
        for (uint32_t column = 0; column < s->patch_columns && first < end; column++) {
            uint32_t i = row * s->patch_columns + column;
            size_t left =
                (size_t)side * place_in_cell(column, s->patch_columns, s->layout.width / side, i);
            uint8_t *patch = s->stored + (s->count + i * NMTI_PATCH_TEXELS) * size;
            for (uint32_t y = first; y < end; y++)
                memcpy(patch + (size_t)(y - top) * side * size,
                       nmti_band_row(band, y - band->y) + left * size, side * size);
        }
    }
}

static bool take_from_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    nmti_sample *s = self;
    size_t size = nmti_texel_size(s->layout);
    for (uint32_t row = 0; row < s->rows; row++) {
        uint32_t y = place_in_cell(row, s->rows, s->layout.height, row);
        if (y < in->y || y >= in->y + in->rows)
            continue;
        const uint8_t *texels = nmti_band_row(in, y - in->y);
        for (uint32_t column = 0, i = row * s->columns; column < s->columns; column++, i++) {
            uint32_t x = place_in_cell(column, s->columns, s->layout.width, i);
            memcpy(s->stored + i * size, texels + x * size, size);
        }
    }
    take_patches(s, in);
    return true;
}

static uint32_t all_texels(const nmti_sample *s)
{
    return (uint32_t)(s->count + s->patch_count * NMTI_PATCH_TEXELS);
}

static bool unpack(void *self)
{
    nmti_sample *s = self;
    nmti_layout run = s->layout;
    run.width = all_texels(s);
    float *planes = s->channel[0];
    size_t pitch = nmti_plane_pitch(run.width);
    nmti_choose_unpack_row()(run, NMTI_UNIT, s->stored, planes, pitch);
    for (size_t c = 0; c < 3; c++)
        s->channel[c] = run.channels > 2 ? planes + c * pitch : planes;
    s->channel[3] = nmti_has_alpha(run) ? planes + (run.channels - 1) * pitch : NULL;
    s->is_complete = true;
    return true;
}

static bool begin(nmti_sample *s, nmti_task *task, nmti_layout layout)
{
    uint32_t columns = NMTI_MIN(layout.width, GRID_SIDE), rows = NMTI_MIN(layout.height, GRID_SIDE);
    *s = (nmti_sample){layout, columns, rows, .count = (size_t)columns * rows};
    s->patch_columns = NMTI_MIN(layout.width / NMTI_PATCH_SIDE, PATCH_GRID_SIDE);
    s->patch_rows = NMTI_MIN(layout.height / NMTI_PATCH_SIDE, PATCH_GRID_SIDE);
    s->patch_count = (size_t)s->patch_columns * s->patch_rows;
    s->stored = nmti_alloc(task, all_texels(s) + NMTI_SLACK, nmti_texel_size(layout));
    s->channel[0] =
        nmti_alloc(task, layout.channels * nmti_plane_pitch(all_texels(s)), sizeof(float));
    return s->stored && s->channel[0];
}

bool nmti_sample_stream(nmti_sample *sample, nmti_stream *stream)
{
    return begin(sample, stream->task, stream->layout) &&
           nmti_stream_add(stream,
                           (nmti_step){.run = take_from_band, .finish = unpack, .self = sample});
}

bool nmti_sample_image(nmti_sample *sample, nmti_task *task, const nmti_image *image)
{
    nmti_band whole = {
        .rows = image->layout.height, .pixels = image->pixels, .stride = image->stride};
    return begin(sample, task, image->layout) && take_from_band(sample, &whole, NULL, NULL) &&
           unpack(sample);
}
