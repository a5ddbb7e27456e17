/* A filtered byte depends on the texel to its left, so one row cannot fill a vector. Eight rows are
 * unfiltered together instead, each in a 32-bit lane, and each one block behind the row above it.
 *
 * A block is four lanes' worth of a row: four texels of up to 4 bytes, or two wider texels, each
 * split in two. */
#include "image/png/filter.h"
#include "image/png/predict.h"

#define ROWS NMTI_UNFILTER_ROWS
#define LOAD_SIZE 16

typedef struct blocks {
    ptrdiff_t size, row_size;
    u8x32 spread_filtered, spread_texels, gather; /* shuffles between a row's bytes and lanes */
} blocks;

typedef struct wavefront {
    u8x32 uses_a, uses_b, uses_c, averages; /* by each row's filter */
    u32x8 last[4], last_above[4];           /* the previous block, and the one above it */
} wavefront;

static blocks describe_blocks(nmti_layout layout)
{
    size_t texel = nmti_texel_size(layout), lane = texel > 4 ? texel / 2 : texel;
    size_t swap = layout.type == NMT_U16;
    blocks b = {.size = 4 * (ptrdiff_t)lane, .row_size = (ptrdiff_t)nmti_row_size(layout)};
    b.spread_filtered = b.spread_texels = b.gather = u8x32_splat(0x80);
    for (size_t half = 0; half < 32; half += 16) {
        for (size_t byte = 0; byte < 4 * lane; byte++) {
            size_t in_lanes = byte / lane * 4 + byte % lane;
            b.spread_filtered[half + in_lanes] = (uint8_t)byte;
            b.spread_texels[half + in_lanes] = (uint8_t)(byte ^ swap);
            b.gather[half + (byte ^ swap)] = (uint8_t)in_lanes;
        }
    }
    return b;
}

/* With its other inputs zeroed, Paeth gives what None, Sub and Up do. */
NMTI_INLINE wavefront begin_wavefront(const uint8_t *const in[ROWS])
{
    u32x8 a = {0}, b = {0}, c = {0}, averages = {0};
    for (int row = 0; row < ROWS; row++) {
        uint8_t filter = in[row][-1];
        c[row] = filter == NMTI_FILTER_PAETH ? UINT32_MAX : 0;
        a[row] = filter == NMTI_FILTER_SUB ? UINT32_MAX : c[row];
        b[row] = filter == NMTI_FILTER_UP ? UINT32_MAX : c[row];
        averages[row] = filter == NMTI_FILTER_AVERAGE ? UINT32_MAX : 0;
    }
    return (wavefront){(u8x32)a, (u8x32)b, (u8x32)c, (u8x32)averages, {{0}}, {{0}}};
}

/* Unfilters one block of each row. `lag` is how many lanes' worth a texel takes. */
NMTI_INLINE void unfilter_blocks(const blocks *shape, wavefront *w, int lag, bool all_paeth,
                                 const uint8_t *const in[ROWS], const uint8_t *top,
                                 uint8_t *const out[ROWS], ptrdiff_t at)
{
    u32x8 x[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        x[i] = (u32x8)u8x32_shuffle_halves(u8x32_load_halves(in[i] + at, in[i + 4] + at),
                                           shape->spread_filtered);
    u32x8_transpose_halves(x);

    u32x8 over =
        (u32x8)u8x32_shuffle_halves(u8x32_load_halves(top + at, top + at), shape->spread_texels);
    u32x8 above[4] = {NMTI_PICK_LANES(w->last[0], over, 8, 0, 1, 2, 3, 4, 5, 6),
                      NMTI_PICK_LANES(w->last[1], over, 9, 0, 1, 2, 3, 4, 5, 6),
                      NMTI_PICK_LANES(w->last[2], over, 10, 0, 1, 2, 3, 4, 5, 6),
                      NMTI_PICK_LANES(w->last[3], over, 11, 0, 1, 2, 3, 4, 5, 6)};
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        u8x32 a = (u8x32)(i < lag ? w->last[i + 4 - lag] : x[i - lag]), b = (u8x32)above[i];
        u8x32 c = (u8x32)(i < lag ? w->last_above[i + 4 - lag] : above[i - lag]);
        u8x32 predicted = all_paeth
                              ? nmti_predict_paeth(a, b, c)
                              : nmti_predict_paeth(a & w->uses_a, b & w->uses_b, c & w->uses_c);
        u8x32 averaged = all_paeth ? u8x32_splat(0) : nmti_predict_average(a, b) & w->averages;
        x[i] = (u32x8)((u8x32)x[i] + averaged + predicted);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        w->last[i] = x[i];
        w->last_above[i] = above[i];
    }

    u32x8_transpose_halves(x);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        u8x32_store_halves(out[i] + at, out[i + 4] + at,
                           u8x32_shuffle_halves((u8x32)x[i], shape->gather));
}

/* Where the wavefront enters and leaves the rows, blocks go through a buffer. Zeros before a row's
 * start unfilter to zeros, which is what the filters expect there. */
static void unfilter_edge(const blocks *shape, wavefront *w, int lag, const uint8_t *const in[ROWS],
                          const uint8_t *top, uint8_t *const out[ROWS], ptrdiff_t at)
{
    static const uint8_t zeros[LOAD_SIZE];
    uint8_t buffers[ROWS][LOAD_SIZE];
    const uint8_t *from[ROWS];
    uint8_t *to[ROWS];
    for (int row = 0; row < ROWS; row++) {
        ptrdiff_t start = at - row * shape->size;
        from[row] = start >= 0 && start < shape->row_size ? in[row] + start : zeros;
        to[row] = buffers[row];
    }
    top = at < shape->row_size ? top + at : zeros;
    if (lag == 1)
        unfilter_blocks(shape, w, 1, false, from, top, to, 0);
    else
        unfilter_blocks(shape, w, 2, false, from, top, to, 0);
    for (int row = 0; row < ROWS; row++) {
        ptrdiff_t start = at - row * shape->size;
        if (start >= 0 && start + LOAD_SIZE <= shape->row_size)
            memcpy(out[row] + start, buffers[row], LOAD_SIZE);
        else if (from[row] != zeros)
            memcpy(out[row] + start, buffers[row], (size_t)(shape->row_size - start));
    }
}

/* Returns where it stopped. */
NMTI_INLINE ptrdiff_t unfilter_middle(blocks shape, wavefront *state, int lag, bool all_paeth,
                                      const uint8_t *const in[ROWS], const uint8_t *top,
                                      uint8_t *const out[ROWS], ptrdiff_t start)
{
    const uint8_t *from[ROWS];
    uint8_t *to[ROWS];
    for (int row = 0; row < ROWS; row++) {
        from[row] = in[row] + start - row * shape.size;
        to[row] = out[row] + start - row * shape.size;
    }
    wavefront w = *state;
    ptrdiff_t at = 0;
    for (; start + at + LOAD_SIZE <= shape.row_size; at += shape.size)
        unfilter_blocks(&shape, &w, lag, all_paeth, from, top + start, to, at);
    *state = w;
    return start + at;
}

static void unfilter_rows(const blocks *shape, int lag, const uint8_t *const in[ROWS],
                          const uint8_t *top, uint8_t *const out[ROWS])
{
    wavefront w = begin_wavefront(in);
    bool all_paeth = i8x32_bits((i8x32)w.uses_c) == UINT32_MAX;
    ptrdiff_t skew = (ROWS - 1) * shape->size, at = 0;
    for (; at < skew; at += shape->size)
        unfilter_edge(shape, &w, lag, in, top, out, at);
    if (lag == 1)
        at = all_paeth ? unfilter_middle(*shape, &w, 1, true, in, top, out, at)
                       : unfilter_middle(*shape, &w, 1, false, in, top, out, at);
    else
        at = all_paeth ? unfilter_middle(*shape, &w, 2, true, in, top, out, at)
                       : unfilter_middle(*shape, &w, 2, false, in, top, out, at);
    for (; at < shape->row_size + skew; at += shape->size)
        unfilter_edge(shape, &w, lag, in, top, out, at);
}

void NMTI_KERNEL(nmti_png_unfilter)(nmti_layout layout, const uint8_t *filtered,
                                    const uint8_t *above, const nmti_band *band, uint8_t *spare)
{
    blocks shape = describe_blocks(layout);
    for (uint32_t first = 0; first < band->rows; first += ROWS) {
        const uint8_t *in[ROWS];
        uint8_t *out[ROWS];
        for (uint32_t i = 0; i < ROWS; i++) {
            bool real = first + i < band->rows;
            in[i] = filtered + (real ? first + i : first) * (shape.row_size + 1) + 1;
            out[i] = real ? nmti_band_row(band, first + i) : spare;
        }
        unfilter_rows(&shape, nmti_texel_size(layout) > 4 ? 2 : 1, in, above, out);
        above = out[ROWS - 1];
    }
}
