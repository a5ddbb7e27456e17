/* BC7's modes, for the fitter, and their bits. */
#include "codec/encode.h"
#include "codec/pack.h"

#define ALPHA 3

/* Partitions with three subsets follow those with two. */
#define THREE NMTI_BC7_PARTITIONS

/* A second plane would tint an opaque grey block. */
#define SPLITS (NMTI_FOR_RGB | NMTI_FOR_ALPHA)

/* clang-format off */
static const nmti_fit_shape shapes[] = {
    {1, 1, 0, 0, {{6, NMTI_FOR_OPAQUE, {{NMTI_L16, NMTI_L256}}, NMTI_P_BITS_SET},
                  {6, NMTI_FOR_ALPHA, {{NMTI_L16, NMTI_L256}}, NMTI_P_BIT_PER_ENDPOINT}}},
    {1, 2, 0, 0, {{5, SPLITS, {{NMTI_L4, NMTI_L128}, {NMTI_L4, NMTI_L256}}, NMTI_NO_P_BITS},
                  {4, SPLITS, {{NMTI_L4, NMTI_L32}, {NMTI_L8, NMTI_L64}}, NMTI_NO_P_BITS},
                  {4, SPLITS, {{NMTI_L8, NMTI_L32}, {NMTI_L4, NMTI_L64}}, NMTI_NO_P_BITS}}},
    {2, 1, 0, THREE,
                 {{1, NMTI_FOR_OPAQUE, {{NMTI_L8, NMTI_L128}}, NMTI_P_BIT_PER_SUBSET},
                  {3, NMTI_FOR_OPAQUE, {{NMTI_L4, NMTI_L256}}, NMTI_P_BIT_PER_ENDPOINT},
                  {7, NMTI_FOR_ALPHA, {{NMTI_L4, NMTI_L64}}, NMTI_P_BIT_PER_ENDPOINT}}},
    {3, 1, THREE, 2 * THREE,
                 {{2, NMTI_FOR_OPAQUE, {{NMTI_L4, NMTI_L32}}, NMTI_NO_P_BITS}}},
    {3, 1, THREE, THREE + 16,
                 {{0, NMTI_FOR_OPAQUE, {{NMTI_L8, NMTI_L32}}, NMTI_P_BIT_PER_ENDPOINT}}},
};

/* Efforts: shapes, modes, starts, refinements, nudges, optimism, least gain, partitions. */
static const nmti_fit_codec bc7 = {
    NMTI_BC7, shapes, nmti_bc7_partitions,
    {{{3, 1, 1, 0, 0, 1.0f, 28, 24}, {5, 2, 5, 2, 4, 0.6f, 0, 64}},
     {{3, 1, 3, 0, 0, 1.0f, 32, 16}, {5, 2, 5, 2, 8, 0.5f, 0, 64}}}};
/* clang-format on */

/* Mode 5 gives any colour exactly, a third of the way between two 7-bit endpoints. */
static nmti_bits pack_solid(nmti_rgba8 colour)
{
    nmti_field_writer out = {{0, 0}, 0};
    nmti_put_field(&out, 1 << 5, 8);
    for (uint32_t c = 0; c < ALPHA; c++) {
        uint32_t value = nmti_channel_of(colour, c), first = value >> 1;
        uint32_t second = value < 128 ? first + (value & 1) : first - !(value & 1);
        nmti_put_field(&out, first | second << 7, 14);
    }
    nmti_put_field(&out, nmti_channel_of(colour, ALPHA) * 0x101, 16);
    nmti_put_field(&out, 0x2aaaaaab, 31); /* every colour index is 1 */
    return out.bits;
}

NMTI_INLINE void put_channel(nmti_field_writer *out, const nmti_fitted_block *block,
                             uint32_t subsets, uint32_t channel, uint32_t bits)
{
    for (uint32_t subset = 0; subset < subsets; subset++)
        for (uint32_t end = 0; end < 2; end++)
            nmti_put_field(
                out, nmti_channel_of(block->endpoints[subset][end], channel) >> (8 - bits), bits);
}

/* The second plane's channel changes places with alpha. The plane with two bits comes first. */
NMTI_INLINE nmti_bits pack_planes(nmti_fitted_block *block, uint32_t mode, uint32_t colour_bits)
{
    nmti_field_writer out = {{0, 0}, 0};
    nmti_orient_anchors(block, (nmti_line_count){1, 2}, 1);
    nmti_put_field(&out, 1u << mode, mode + 1);
    nmti_put_field(&out, (block->second_plane + 1) % 4, 2);
    bool finer_colour = block->mode->planes[0].weights == NMTI_L8;
    if (mode == 4)
        nmti_put_field(&out, finer_colour, 1);
    for (uint32_t c = 0; c < ALPHA; c++)
        put_channel(&out, block, 1, c == block->second_plane ? ALPHA : c, colour_bits);
    put_channel(&out, block, 1, block->second_plane, colour_bits + 1);
    nmti_put_levels(&out, block->levels[finer_colour], 2, 1);
    nmti_put_levels(&out, block->levels[!finer_colour], mode == 4 ? 3 : 2, 1);
    return out.bits;
}

typedef struct widths {
    uint32_t subsets, partition, channels, endpoint, p_bits, weight;
} widths;

NMTI_INLINE nmti_bits pack_subsets(nmti_fitted_block *block, uint32_t mode, widths w)
{
    nmti_field_writer out = {{0, 0}, 0};
    uint32_t anchors = w.subsets > 1 ? nmti_bc7_anchors[block->partition_number] : 1;
    nmti_orient_anchors(block, (nmti_line_count){w.subsets, 1}, anchors);
    nmti_put_field(&out, 1u << mode, mode + 1);
    nmti_put_field(&out, block->partition_number % NMTI_BC7_PARTITIONS, w.partition);
    for (uint32_t c = 0; c < w.channels; c++)
        put_channel(&out, block, w.subsets, c, w.endpoint);
    for (uint32_t subset = 0; subset < w.subsets; subset++)
        for (uint32_t end = 0; end < w.p_bits; end++)
            nmti_put_field(&out, block->endpoints[subset][end] >> (7 - w.endpoint) & 1, 1);
    nmti_put_levels(&out, block->levels[0], w.weight, anchors);
    return out.bits;
}

static nmti_bits pack(nmti_fitted_block *block)
{
    if (!block->shape)
        return pack_solid(block->endpoints[0][0]);
    switch (block->mode->id) {
    case 0:
        return pack_subsets(block, 0, (widths){3, 4, 3, 4, 2, 3});
    case 1:
        return pack_subsets(block, 1, (widths){2, 6, 3, 6, 1, 3});
    case 2:
        return pack_subsets(block, 2, (widths){3, 6, 3, 5, 0, 2});
    case 3:
        return pack_subsets(block, 3, (widths){2, 6, 3, 7, 2, 2});
    case 4:
        return pack_planes(block, 4, 5);
    case 5:
        return pack_planes(block, 5, 7);
    case 6:
        return pack_subsets(block, 6, (widths){1, 0, 4, 7, 2, 4});
    default:
        return pack_subsets(block, 7, (widths){2, 6, 4, 5, 2, 2});
    }
}

void nmti_encode_bc7(const nmti_texel_format *format, const nmti_block_row *row, uint8_t *blocks)
{
    (void)format;
    nmti_fit_and_pack(&bc7, pack, row, blocks);
}
