#include "base/cpu.h"
#include "codec/bits.h"
#include "codec/decode.h"
#include "codec/partitions.h"

#define FULL_WEIGHT 64

/* Every field but `subsets` is a number of bits. The low bits are the specification's P-bits. */
typedef struct mode {
    uint8_t subsets, partition, rotation, index_choice, colour, alpha;
    uint8_t endpoint_low_bits, subset_low_bits, index, second_index;
} mode;

static const mode modes[8] = {{3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0},
                              {3, 6, 0, 0, 5, 0, 0, 0, 2, 0}, {2, 6, 0, 0, 7, 0, 1, 0, 2, 0},
                              {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
                              {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0}};

/* Interpolation weights, by the number of bits in an index. */
static const uint8_t weights_of[5][16] = {
    [2] = {0, 21, 43, 64},
    [3] = {0, 9, 18, 27, 37, 46, 55, 64},
    [4] = {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64}};

/* Four channels of 16 bits, so that one multiplication blends them all. */
typedef uint64_t wide_texel;
#define EACH_CHANNEL 0x0001000100010001u
#define ALPHA_CHANNEL 0xffff000000000000u

NMTI_INLINE void read_endpoints(mode m, nmti_bits *bits, wide_texel *endpoints)
{
    uint32_t count = 2u * m.subsets, low_bits = m.endpoint_low_bits | m.subset_low_bits;
    uint64_t channels[4];
    for (int c = 0; c < 4; c++)
        channels[c] = nmti_take_field(bits, count * (c < 3 ? m.colour : m.alpha));
    uint64_t lows =
        nmti_take_field(bits, count * m.endpoint_low_bits + m.subsets * m.subset_low_bits);
    for (uint32_t e = 0; e < count; e++) {
        uint32_t low = lows >> (e >> m.subset_low_bits) & 1;
        endpoints[e] = 0;
        for (int c = 0; c < 4; c++) {
            uint32_t width = c < 3 ? m.colour : m.alpha;
            uint32_t value = (channels[c] >> e * width & ((1u << width) - 1)) << low_bits | low;
            value = width ? nmti_widen_to_byte(value, width + low_bits) : UINT8_MAX;
            endpoints[e] |= (wide_texel)value << 16 * c;
        }
    }
}

NMTI_INLINE void read_weights(nmti_bits *bits, uint32_t index_bits, uint32_t subsets,
                              uint32_t anchors, uint8_t *weights)
{
    uint64_t indices = nmti_take_field(bits, NMTI_BLOCK_TEXELS * index_bits - subsets);
    for (int i = 0; i < NMTI_BLOCK_TEXELS; i++) {
        uint32_t width = index_bits - (anchors >> i & 1);
        weights[i] = weights_of[index_bits][indices & ((1u << width) - 1)];
        indices >>= width;
    }
}

NMTI_INLINE wide_texel blend(const wide_texel ends[2], uint32_t weight)
{
    wide_texel sum =
        ends[0] * (FULL_WEIGHT - weight) + ends[1] * weight + FULL_WEIGHT / 2 * EACH_CHANNEL;
    return sum / FULL_WEIGHT & UINT8_MAX * EACH_CHANNEL;
}

/* A rotation swaps alpha with red, green or blue. */
NMTI_INLINE nmti_rgba8 narrow(wide_texel wide, uint32_t rotation)
{
    wide |= wide >> 8;
    nmti_rgba8 texel = (uint32_t)((wide & 0xffff) | (wide >> 16 & 0xffff0000));
    uint32_t shift = 8 * ((rotation + 3) % 4), difference = (texel >> shift ^ texel >> 24) & 0xff;
    return texel ^ difference << shift ^ difference << 24;
}

NMTI_INLINE void decode_in_mode(uint32_t number, nmti_bits bits, nmti_rgba8 *texels)
{
    mode m = modes[number];
    nmti_take_field(&bits, number + 1);
    uint64_t partition =
        nmti_take_field(&bits, m.partition) + (m.subsets == 3 ? NMTI_BC7_PARTITIONS : 0);
    uint32_t rotation = (uint32_t)nmti_take_field(&bits, m.rotation);
    uint64_t colour_set = nmti_take_field(&bits, m.index_choice);
    uint32_t subsets = m.subsets > 1 ? nmti_bc7_partitions[partition] : 0;
    uint32_t anchors = m.subsets > 1 ? nmti_bc7_anchors[partition] : 1;

    wide_texel endpoints[2 * NMTI_MAX_SUBSETS];
    uint8_t weights[2][NMTI_BLOCK_TEXELS];
    read_endpoints(m, &bits, endpoints);
    read_weights(&bits, m.index, m.subsets, anchors, weights[0]);
    if (m.second_index)
        read_weights(&bits, m.second_index, m.subsets, anchors, weights[1]);
    for (int i = 0; i < NMTI_BLOCK_TEXELS; i++) {
        const wide_texel *ends = endpoints + 2 * (subsets >> 2 * i & 3);
        wide_texel wide = blend(ends, weights[colour_set][i]);
        if (m.second_index)
            wide = (wide & ~ALPHA_CHANNEL) | (blend(ends, weights[!colour_set][i]) & ALPHA_CHANNEL);
        texels[i] = narrow(wide, rotation);
    }
}

void nmti_decode_bc7(const nmti_texel_format *format, const uint8_t *block,
                     nmti_rgba8 texels[NMTI_BLOCK_TEXELS])
{
    (void)format;
    nmti_bits bits = {nmti_get_le64(block), nmti_get_le64(block + 8)};
    /* Unrolled, so that each mode's widths are constants. */
#pragma GCC unroll 8
    for (uint32_t number = 0; number < NMTI_COUNT(modes); number++)
        if ((block[0] & -block[0]) == 1 << number)
            decode_in_mode(number, bits, texels);
    if (block[0] == 0)
        memset(texels, 0, NMTI_BLOCK_TEXELS * sizeof *texels);
}
