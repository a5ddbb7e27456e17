/* Each channel of a block is a ramp of evenly spaced values between two integer endpoints. Many
 * blocks are fitted at once, one in each lane, and all try the same candidates: no branches. */
#include "codec/encode.h"

#include "base/endian.h"
#include "base/simd.h"

#include <math.h>

#define LANES 32
#define RUN_TEXELS (LANES * NMTI_BLOCK_SIDE)

/* BC4's other mode, with six values, would lower the error by under 1%. */
#define CHANNEL_STEPS 7
#define GREEN_STEPS 3
#define GREEN_TOP 63
#define GREEN_SHIFT 5
#define FULL_RED 0xf800u

/* Keeps a flat block from dividing by zero. */
#define EPSILON 1e-3f

typedef struct ramp {
    float low, high, steps;
} ramp;

/* One channel of a run of blocks, in units of the endpoints: 0..`top`. */
typedef struct search {
    _Alignas(64) float values[NMTI_BLOCK_TEXELS][LANES];
    float min[LANES], max[LANES], sum[LANES];
    float low[LANES], high[LANES], error[LANES]; /* the best so far */
    float next_low[LANES], next_high[LANES];     /* the candidate */
    float top, steps;
} search;

NMTI_INLINE float clamped(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* Adding 1.5 * 2^23 leaves no bits for a fraction. */
NMTI_INLINE float rounded(float value)
{
    return (value + 0x1.8p23f) - 0x1.8p23f;
}

NMTI_INLINE ramp valid_ramp(float low, float high, float steps, float top)
{
    low = rounded(clamped(low, 0, top - 1));
    return (ramp){low, rounded(clamped(high, low + 1, top)), steps};
}

NMTI_INLINE float position_on(ramp r, float value)
{
    return (value - r.low) * (r.steps / (r.high - r.low));
}

NMTI_INLINE float nearest_step(ramp r, float position)
{
    return rounded(clamped(position, 0, r.steps));
}

static void load_run(search *s, const nmti_block_row *in, size_t plane, size_t start, size_t count)
{
    float half = s->top / 2, top = s->top;
    for (int row = 0; row < NMTI_BLOCK_SIDE; row++) {
        float copy[RUN_TEXELS];
        const float *from = copy;
        if (in->planes) {
            from = (const float *)in->rows[row] + plane * in->pitch + start;
        } else {
            const uint8_t *bytes = (const uint8_t *)in->rows[row] + 4 * start + plane;
            for (size_t x = 0; x < count; x++)
                copy[x] = bytes[4 * x] * (2.0f / UINT8_MAX) - 1;
        }
        if (count < RUN_TEXELS) {
            for (size_t x = 0; x < RUN_TEXELS; x++)
                copy[x] = from[NMTI_MIN(x, count - 1)];
            from = copy;
        }
        NMTI_INDEPENDENT
        for (size_t i = 0; i < LANES; i++) {
#pragma GCC unroll 4
            for (size_t x = 0; x < NMTI_BLOCK_SIDE; x++)
                s->values[row * NMTI_BLOCK_SIDE + x][i] =
                    clamped(from[i * NMTI_BLOCK_SIDE + x] * half + half, 0, top);
        }
    }
    NMTI_INDEPENDENT
    for (size_t i = 0; i < LANES; i++) {
        float min = top, max = 0, sum = 0;
#pragma GCC unroll 16
        for (int t = 0; t < NMTI_BLOCK_TEXELS; t++) {
            float value = s->values[t][i];
            min = NMTI_MIN(min, value), max = NMTI_MAX(max, value), sum += value;
        }
        s->min[i] = min, s->max[i] = max, s->sum[i] = sum, s->error[i] = INFINITY;
        s->low[i] = s->high[i] = 0;
    }
}

/* Keeps the candidate wherever it is the best so far. Errors are not squared, because the aim is
 * the least mean angle. */
static void try_candidate(search *s)
{
    float top = s->top, steps = s->steps;
    NMTI_INDEPENDENT
    for (size_t i = 0; i < LANES; i++) {
        ramp r = valid_ramp(s->next_low[i], s->next_high[i], steps, top);
        float errors[2] = {0, 0};
#pragma GCC unroll 16
        for (int t = 0; t < NMTI_BLOCK_TEXELS; t++) {
            float position = position_on(r, s->values[t][i]);
            errors[t % 2] += fabsf(position - nearest_step(r, position));
        }
        float error = (errors[0] + errors[1]) * (r.high - r.low);
        bool better = error < s->error[i];
        s->low[i] = nmti_select_float(better, r.low, s->low[i]);
        s->high[i] = nmti_select_float(better, r.high, s->high[i]);
        s->error[i] = nmti_select_float(better, error, s->error[i]);
    }
}

/* Gives each texel its step on the block's range, narrowed at each end by a fraction of a step,
 * and proposes the endpoints that fit those steps by least squares. */
static void propose_fit(search *s, float low_inset, float high_inset)
{
    float steps = s->steps;
    NMTI_INDEPENDENT
    for (size_t i = 0; i < LANES; i++) {
        float step = (s->max[i] - s->min[i]) * (1 / steps);
        ramp r = {s->min[i] + low_inset * step, s->max[i] - high_inset * step + EPSILON, steps};
        float sum = 0, squares = 0, products = 0, mean = s->sum[i] / NMTI_BLOCK_TEXELS;
#pragma GCC unroll 16
        for (int t = 0; t < NMTI_BLOCK_TEXELS; t++) {
            float k = nearest_step(r, position_on(r, s->values[t][i]));
            sum += k, squares += k * k, products += k * (s->values[t][i] - mean);
        }
        float mean_step = sum / NMTI_BLOCK_TEXELS;
        float slope = products / (squares - sum * mean_step + EPSILON);
        s->next_low[i] = mean - slope * mean_step;
        s->next_high[i] = s->next_low[i] + slope * steps;
    }
}

/* Proposes the minimum and maximum of the block as endpoints. Where that puts the steps one level
 * apart, they hold 8-bit samples exactly, in every decoder. A block flatter than one level gets
 * finer steps. */
static void propose_min_max(search *s)
{
    float top = s->top, steps = s->steps;
    NMTI_INDEPENDENT
    for (size_t i = 0; i < LANES; i++) {
        float low = rounded(s->min[i]), high = rounded(s->max[i]);
        bool flat = s->max[i] - s->min[i] < 0.5f;
        s->next_low[i] =
            flat ? rounded(s->sum[i] / NMTI_BLOCK_TEXELS - 0.5f) : NMTI_MIN(low, top - steps);
        s->next_high[i] = flat ? s->next_low[i] + 1 : NMTI_MAX(high, s->next_low[i] + steps);
    }
}

static void propose_neighbour(search *s, float low_by, float high_by)
{
    NMTI_INDEPENDENT
    for (size_t i = 0; i < LANES; i++) {
        s->next_low[i] = s->low[i] + low_by;
        s->next_high[i] = s->high[i] + high_by;
    }
}

static void fit_ramps(search *s)
{
    static const float insets[][2] = {{0.35f, 0}, {0, 0.35f}};
    static const float offsets[][2] = {{1, 0}, {0, -1}};
    propose_min_max(s);
    try_candidate(s);
    for (size_t i = 0; i < NMTI_COUNT(insets); i++) {
        propose_fit(s, insets[i][0], insets[i][1]);
        try_candidate(s);
    }
    for (size_t i = 0; i < NMTI_COUNT(offsets); i++) {
        propose_neighbour(s, offsets[i][0], offsets[i][1]);
        try_candidate(s);
    }
}

/* Index 0 is the high endpoint, 1 the low, and the rest descend between them. Each word holds eight
 * indices. */
NMTI_INLINE void find_indices(const search *s, int steps, int bits, uint32_t words[2][LANES])
{
    NMTI_INDEPENDENT
    for (size_t i = 0; i < LANES; i++) {
        ramp r = {s->low[i], s->high[i], (float)steps};
        uint32_t packed[2] = {0, 0};
#pragma GCC unroll 16
        for (int t = 0; t < NMTI_BLOCK_TEXELS; t++) {
            int32_t index = -(int32_t)nearest_step(r, position_on(r, s->values[t][i])) & steps;
            packed[t / 8] |= (uint32_t)(index ^ (index < 2)) << t % 8 * bits;
        }
        words[0][i] = packed[0], words[1][i] = packed[1];
    }
}

static void store_channel(const search *s, const nmti_texel_format *format, size_t blocks,
                          uint8_t *out)
{
    int lowest_code = format->is_signed ? -INT8_MAX : 0;
    uint32_t words[2][LANES], ends[LANES];
    find_indices(s, CHANNEL_STEPS, 3, words);
    NMTI_INDEPENDENT
    for (size_t i = 0; i < LANES; i++) {
        uint32_t low = ((int32_t)s->low[i] + lowest_code) & UINT8_MAX;
        uint32_t high = ((int32_t)s->high[i] + lowest_code) & UINT8_MAX;
        ends[i] = high | low << 8;
    }
    for (size_t i = 0; i < blocks; i++)
        nmti_put_le64(out + format->size * i,
                      ends[i] | (uint64_t)words[0][i] << 16 | (uint64_t)words[1][i] << 40);
}

/* Red is full, as in the ag encoding. */
static void store_green(const search *s, size_t blocks, uint8_t *out)
{
    uint32_t words[2][LANES];
    find_indices(s, GREEN_STEPS, 2, words);
    for (size_t i = 0; i < blocks; i++, out += 2 * NMTI_HALF_BLOCK) {
        nmti_put_le16(out, (uint16_t)(FULL_RED | (uint32_t)s->high[i] << GREEN_SHIFT));
        nmti_put_le16(out + 2, (uint16_t)(FULL_RED | (uint32_t)s->low[i] << GREEN_SHIFT));
        nmti_put_le32(out + 4, words[0][i] | words[1][i] << 16);
    }
}

void NMTI_KERNEL(nmti_encode_channels)(const nmti_texel_format *texels, const nmti_block_row *row,
                                       uint8_t *blocks)
{
    search s;
    for (size_t x = 0; x < row->width; x += RUN_TEXELS) {
        uint32_t count = (uint32_t)NMTI_MIN(row->width - x, RUN_TEXELS);
        for (size_t plane = 0; plane < texels->size / NMTI_HALF_BLOCK; plane++) {
            bool green = plane == 1 && texels->storage == NMTI_BC3;
            uint8_t *out = blocks + x / NMTI_BLOCK_SIDE * texels->size + plane * NMTI_HALF_BLOCK;
            s.top = green ? GREEN_TOP : UINT8_MAX - texels->is_signed;
            s.steps = green ? GREEN_STEPS : CHANNEL_STEPS;
            load_run(&s, row, plane, x, count);
            fit_ramps(&s);
            if (green)
                store_green(&s, nmti_texels_units(texels, count), out);
            else
                store_channel(&s, texels, nmti_texels_units(texels, count), out);
        }
    }
}
