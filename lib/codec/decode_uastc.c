#include "codec/bits.h"
#include "codec/decode.h"
#include "codec/uastc.h"

#define ALPHA 3
#define MAX_ENDPOINT_VALUES 18

/* Magenta, as the specification asks. */
#define ERROR_COLOUR 0xffff00ffu

typedef uint32_t endpoints[NMTI_MAX_SUBSETS][4][2];

static void fill(nmti_rgba8 *texels, nmti_rgba8 colour)
{
    for (int t = 0; t < NMTI_BLOCK_TEXELS; t++)
        texels[t] = colour;
}

NMTI_INLINE void read_endpoints(nmti_uastc_mode m, nmti_bits *bits, endpoints ends)
{
    nmti_astc_range range = nmti_astc_ranges[m.endpoints];
    uint32_t count = 2u * m.channels * m.subsets, size = nmti_uastc_group_size(range);
    uint32_t digits[MAX_ENDPOINT_VALUES] = {0};
    for (uint32_t first = 0; first < count && range.base > 1; first += size) {
        uint32_t here = NMTI_MIN(size, count - first);
        uint32_t number = (uint32_t)nmti_take_field(bits, nmti_uastc_group_bits(range, here));
        for (uint32_t i = 0; i < here; i++, number /= range.base)
            digits[first + i] = number % range.base;
    }
    const uint32_t *digit = digits;
    for (uint32_t subset = 0; subset < m.subsets; subset++) {
        uint32_t(*own)[2] = ends[subset];
        own[ALPHA][0] = own[ALPHA][1] = UINT8_MAX;
        for (uint32_t c = 0; c < m.channels; c++)
            for (uint32_t end = 0; end < 2; end++)
                own[m.channels == 2 ? c * ALPHA : c][end] = nmti_endpoint_of(
                    range,
                    (nmti_stored_level){*digit++, (uint32_t)nmti_take_field(bits, range.bits)});
        for (uint32_t end = 0; end < 2 && m.channels == 2; end++)
            own[1][end] = own[2][end] = own[0][end];
    }
}

/* As linear ASTC does it: in 16 bits, of which the high byte is kept. */
NMTI_INLINE uint32_t blend(const uint32_t ends[2], uint32_t weight)
{
    uint32_t sum = ends[0] * (NMTI_FULL_WEIGHT - weight) + ends[1] * weight;
    return (sum * 0x101 + NMTI_FULL_WEIGHT / 2) / NMTI_FULL_WEIGHT >> 8;
}

NMTI_INLINE void decode_in_mode(nmti_uastc_mode m, nmti_bits bits, nmti_rgba8 *texels)
{
    nmti_take_field(&bits, m.code_bits + (nmti_uastc_has_few_hints(m) ? 9u : 15u));
    nmti_take_field(&bits, m.channels == 3 ? 0 : NMTI_HINT_BITS - NMTI_HINT_EAC_TABLE);
    uint64_t number = m.first_partition + nmti_take_field(&bits, nmti_uastc_partition_bits(m));
    if (m.subsets > 1 && number >= m.end_partition) {
        fill(texels, ERROR_COLOUR);
        return;
    }
    uint32_t partition = m.subsets > 1 ? nmti_astc_partitions[number] : 0;
    uint32_t anchors = nmti_first_texels(partition, m.subsets);
    uint64_t second_plane = m.planes == 2 && m.channels > 2 ? nmti_take_field(&bits, 2) : ALPHA;
    endpoints ends = {{{0}}};
    read_endpoints(m, &bits, ends);

    nmti_astc_range range = nmti_astc_ranges[m.weights];
    for (uint32_t t = 0; t < NMTI_BLOCK_TEXELS; t++) {
        uint32_t width = range.bits - (anchors >> t & 1), weights[2];
        weights[0] = nmti_weight_of(range, (uint32_t)nmti_take_field(&bits, width));
        weights[1] = m.planes == 2 ? nmti_weight_of(range, (uint32_t)nmti_take_field(&bits, width))
                                   : weights[0];
        texels[t] = 0;
        for (uint32_t c = 0; c < 4; c++)
            texels[t] |= blend(ends[nmti_subset_of(partition, t)][c], weights[c == second_plane])
                         << 8 * c;
    }
}

void nmti_decode_uastc(const nmti_texel_format *format, const uint8_t *block,
                       nmti_rgba8 texels[NMTI_BLOCK_TEXELS])
{
    (void)format;
    nmti_bits bits = {nmti_get_le64(block), nmti_get_le64(block + 8)};
    /* Unrolled, so that each mode's widths are constants. */
#pragma GCC unroll 19
    for (uint32_t number = 0; number < NMTI_UASTC_MODES; number++) {
        nmti_uastc_mode m = nmti_uastc_modes[number];
        if ((block[0] & ((1u << m.code_bits) - 1)) != m.code)
            continue;
        if (number == NMTI_UASTC_SOLID)
            fill(texels, (nmti_rgba8)(bits.low >> m.code_bits));
        else
            decode_in_mode(m, bits, texels);
        return;
    }
    fill(texels, ERROR_COLOUR);
}
