/* UASTC's modes, for the fitter, and their bits. */
#include "codec/encode.h"
#include "codec/pack.h"
#include "codec/uastc.h"

#define ALPHA 3
#define MAX_ENDPOINT_VALUES 18

/* clang-format off */
#define MODE(number, kinds, weights, endpoints) \
    {number, NMTI_FOR_##kinds, {{NMTI_L##weights, NMTI_L##endpoints}, \
                                {NMTI_L##weights, NMTI_L##endpoints}}, NMTI_NO_P_BITS}
#define NMTI_FOR_ANY_GREY (NMTI_FOR_GREY | NMTI_FOR_GREY_ALPHA)

static const nmti_fit_shape shapes[] = {
    {1, 1, 0, 0,
     {MODE(1, OPAQUE, 4, 256), MODE(5, OPAQUE, 8, 256), MODE(15, ANY_GREY, 16, 256),
      MODE(0, RGB, 16, 192), MODE(18, OPAQUE, 32, 32), MODE(14, RGBA, 4, 256),
      MODE(12, RGBA, 8, 192), MODE(10, RGBA, 16, 48)}},
    {1, 2, 0, 0, {MODE(6, RGB, 4, 160), MODE(17, GREY_ALPHA, 4, 256), MODE(11, RGBA, 4, 48),
                  MODE(13, RGBA, 2, 256)}},
    {2, 1, NMTI_UASTC_TWO, {MODE(2, OPAQUE, 8, 16), MODE(4, RGB, 4, 40),
                            MODE(16, ANY_GREY, 4, 256), MODE(9, RGBA, 4, 16)}},
    {2, 1, NMTI_UASTC_MORE_TWO, {MODE(7, RGB, 4, 40)}},
    {3, 1, NMTI_UASTC_THREE, {MODE(3, RGB, 4, 12)}},
};

/* Efforts: shapes, modes, starts, refinements, nudges, optimism, least gain, partitions. */
static const nmti_fit_codec uastc = {
    NMTI_UASTC, shapes, nmti_astc_partitions,
    {{{4, 2, 3, 0, 2, 1.0f, 1, 64}, {5, 3, 9, 2, 8, 0.5f, 0, 64}},
     {{3, 2, 3, 0, 2, 1.0f, 2, 64}, {5, 3, 9, 2, 8, 0.5f, 0, 64}}}};
/* clang-format on */

NMTI_INLINE void put_hint_bits(nmti_field_writer *out, uint32_t hints, uint32_t first, uint32_t end)
{
    nmti_put_field(out, (hints & ((1u << end) - 1)) >> first, end - first);
}

NMTI_INLINE void put_hints(nmti_field_writer *out, nmti_uastc_mode m, uint32_t hints)
{
    if (nmti_uastc_has_few_hints(m)) {
        put_hint_bits(out, hints, NMTI_HINT_BC1_ENDPOINTS, NMTI_HINT_BC1_WEIGHTS);
        put_hint_bits(out, hints, NMTI_HINT_ETC_FLIP, NMTI_HINT_ETC_BIAS);
    } else {
        put_hint_bits(out, hints, NMTI_HINT_BC1_ENDPOINTS, NMTI_HINT_EAC_TABLE);
    }
    if (m.channels != 3)
        put_hint_bits(out, hints, NMTI_HINT_EAC_TABLE, NMTI_HINT_BITS);
}

/* All the digits come before all the bits. */
NMTI_INLINE void put_endpoints(nmti_field_writer *out, nmti_uastc_mode m,
                               const nmti_fitted_block *block)
{
    nmti_astc_range range = nmti_astc_ranges[m.endpoints];
    nmti_stored_level stored[MAX_ENDPOINT_VALUES];
    uint32_t count = 0, size = nmti_uastc_group_size(range);
    for (uint32_t subset = 0; subset < m.subsets; subset++) {
        for (uint32_t c = 0; c < m.channels; c++) {
            for (uint32_t end = 0; end < 2; end++) {
                uint32_t value =
                    nmti_channel_of(block->endpoints[subset][end], m.channels == 2 ? c * ALPHA : c);
                stored[count++] = nmti_store_level(range, nmti_level_of_endpoint(range, value));
            }
        }
    }
    for (uint32_t first = 0; first < count && range.base > 1; first += size) {
        uint32_t here = NMTI_MIN(size, count - first), number = 0;
        for (uint32_t i = here; i-- > 0;)
            number = number * range.base + stored[first + i].digit;
        nmti_put_field(out, number, nmti_uastc_group_bits(range, here));
    }
    for (uint32_t i = 0; i < count; i++)
        nmti_put_field(out, stored[i].bits, range.bits);
}

/* Two planes are interleaved, and the first texel is the anchor of both. */
NMTI_INLINE void put_planes(nmti_field_writer *out, const nmti_fitted_block *block, uint32_t bits)
{
    uint64_t all = 0;
    for (uint32_t half = 0; half < 2; half++)
        all |= nmti_squeeze_bytes(block->levels[0][half] | block->levels[1][half] << bits, 2 * bits)
               << 16 * bits * half;
    all = nmti_without_bit(nmti_without_bit(all, 2 * bits - 1), bits - 1);
    nmti_put_field(out, all, 2 * NMTI_BLOCK_TEXELS * bits - 2);
}

NMTI_INLINE nmti_bits pack_in_mode(nmti_fitted_block *block, nmti_uastc_mode m)
{
    nmti_field_writer out = {{m.code, 0}, m.code_bits};
    if (!m.subsets) {
        nmti_put_field(&out, block->endpoints[0][0], 32);
        nmti_put_field(&out, block->hints, NMTI_SOLID_HINT_BITS);
        return out.bits;
    }
    uint32_t anchors = m.subsets > 1 ? nmti_first_texels(block->partition, m.subsets) : 1;
    nmti_orient_anchors(block, (nmti_line_count){m.subsets, m.planes}, anchors);
    put_hints(&out, m, block->hints);
    if (m.subsets > 1)
        nmti_put_field(&out, block->partition_number - m.first_partition,
                       nmti_uastc_partition_bits(m));
    if (m.planes == 2 && m.channels > 2)
        nmti_put_field(&out, block->second_plane, 2);
    put_endpoints(&out, m, block);
    if (m.planes == 2)
        put_planes(&out, block, nmti_astc_ranges[m.weights].bits);
    else
        nmti_put_levels(&out, block->levels[0], nmti_astc_ranges[m.weights].bits, anchors);
    return out.bits;
}

static nmti_bits pack(nmti_fitted_block *block)
{
    uint32_t wanted = block->shape ? block->mode->id : NMTI_UASTC_SOLID;
    nmti_bits bits = {0, 0};
    /* Unrolled, so that each mode's widths are constants. */
#pragma GCC unroll 19
    for (uint32_t number = 0; number < NMTI_UASTC_MODES; number++)
        if (number == wanted)
            bits = pack_in_mode(block, nmti_uastc_modes[number]);
    return bits;
}

void nmti_encode_uastc(const nmti_texel_format *format, const nmti_block_row *row, uint8_t *blocks)
{
    (void)format;
    nmti_fit_and_pack(&uastc, pack, row, blocks);
}
