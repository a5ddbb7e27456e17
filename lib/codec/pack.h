/* What the packers of UASTC, ASTC and BC7 share. */
#ifndef NMTI_CODEC_PACK_H
#define NMTI_CODEC_PACK_H

#include "codec/bits.h"
#include "codec/fit.h"

#define NMTI_EACH_BYTE 0x0101010101010101u

/* One fitted block. */
typedef struct nmti_fitted_block {
    const nmti_fit_shape *shape; /* NULL for a solid block */
    const nmti_fit_mode *mode;
    uint32_t partition_number, partition, second_plane, hints;
    nmti_rgba8 endpoints[NMTI_MAX_SUBSETS][2];
    uint64_t levels[2][2]; /* of each plane's weights, a byte each */
} nmti_fitted_block;

typedef nmti_bits nmti_pack_fn(nmti_fitted_block *block);

NMTI_INLINE uint32_t nmti_channel_of(nmti_rgba8 texel, uint32_t channel)
{
    return texel >> 8 * channel & UINT8_MAX;
}

NMTI_INLINE uint32_t nmti_level_at(const nmti_fitted_block *block, uint32_t plane, uint32_t texel)
{
    return block->levels[plane][texel / 8] >> texel % 8 * 8 & UINT8_MAX;
}

/* The low half of each 16, 32 and 64 bits takes what both halves held. */
NMTI_INLINE uint64_t nmti_squeeze_bytes(uint64_t bytes, uint32_t bits)
{
    bytes = (bytes & 0x00ff00ff00ff00ffu) | (bytes & 0xff00ff00ff00ff00u) >> (8 - bits);
    bytes = (bytes & 0x0000ffff0000ffffu) | (bytes & 0xffff0000ffff0000u) >> (16 - 2 * bits);
    return (bytes & 0x00000000ffffffffu) | (bytes & 0xffffffff00000000u) >> (32 - 4 * bits);
}

/* Eight pairs of bits, of which the lower may be set, become eight bytes of 0 or 255. */
NMTI_INLINE uint64_t nmti_pairs_to_bytes(uint64_t pairs)
{
    pairs = (pairs | pairs << 24) & 0x000000ff000000ffu;
    pairs = (pairs | pairs << 12) & 0x000f000f000f000fu;
    return ((pairs | pairs << 6) & NMTI_EACH_BYTE) * UINT8_MAX;
}

/* Those of the block's shape. A packer that passes constants runs faster. */
typedef struct nmti_line_count {
    uint32_t subsets, planes;
} nmti_line_count;

/* If `wanted`, swaps the ends of one line and mirrors its weights. The texels stay the same. That
 * is as likely as not, so there is no branch. */
NMTI_INLINE void nmti_reverse_line(nmti_fitted_block *block, nmti_line_count lines, uint32_t subset,
                                   uint32_t plane, bool wanted)
{
    uint32_t second = lines.planes == 2 ? 0xffu << 8 * block->second_plane : 0;
    nmti_rgba8 *ends = block->endpoints[subset];
    uint32_t change = (ends[0] ^ ends[1]) & (plane ? second : ~second) & -(uint32_t)wanted;
    ends[0] ^= change, ends[1] ^= change;
    uint64_t tops = nmti_astc_ranges[block->mode->planes[plane].weights].top * NMTI_EACH_BYTE;
    uint32_t members = nmti_subset_members(block->partition, subset);
    for (uint32_t half = 0; half < 2; half++) {
        uint64_t *levels = &block->levels[plane][half];
        uint64_t mask =
            lines.subsets > 1 ? nmti_pairs_to_bytes(members >> 16 * half & UINT16_MAX) : UINT64_MAX;
        *levels ^= (*levels ^ (tops - *levels)) & mask & -(uint64_t)wanted;
    }
}

/* Clears the high bit of the weight of each anchor, of which each subset has one. */
NMTI_INLINE void nmti_orient_anchors(nmti_fitted_block *block, nmti_line_count lines,
                                     uint32_t anchors)
{
    for (uint32_t plane = 0; plane < lines.planes; plane++) {
        uint32_t top = nmti_astc_ranges[block->mode->planes[plane].weights].top;
        for (uint32_t i = 0, left = anchors; i < lines.subsets; i++, left &= left - 1) {
            uint32_t texel = (uint32_t)__builtin_ctz(left);
            nmti_reverse_line(block, lines,
                              lines.subsets > 1 ? nmti_subset_of(block->partition, texel) : 0,
                              plane, 2 * nmti_level_at(block, plane, texel) > top);
        }
    }
}

NMTI_INLINE uint64_t nmti_without_bit(uint64_t value, uint32_t bit)
{
    uint64_t below = ((uint64_t)1 << bit) - 1;
    return (value & below) | (value >> 1 & ~below);
}

/* Writes 16 bytes in `bits` each, less the high bit of each anchor. */
NMTI_INLINE void nmti_put_levels(nmti_field_writer *out, const uint64_t levels[2], uint32_t bits,
                                 uint32_t anchors)
{
    uint64_t low = nmti_squeeze_bytes(levels[0], bits), high = nmti_squeeze_bytes(levels[1], bits);
    if (anchors == 1) {
        nmti_put_field(out, nmti_without_bit(low, bits - 1), 8 * bits - 1);
        nmti_put_field(out, high, 8 * bits);
        return;
    }
    /* With subsets, there are at most three bits. */
    uint64_t all = low | high << 8 * bits;
    uint32_t removed = 0;
    for (; anchors; anchors &= anchors - 1, removed++)
        all = nmti_without_bit(all, ((uint32_t)__builtin_ctz(anchors) + 1) * bits - 1 - removed);
    nmti_put_field(out, all, NMTI_BLOCK_TEXELS * bits - removed);
}

NMTI_INLINE void nmti_get_fitted_block(const nmti_fit_codec *codec, const nmti_fitted_blocks *all,
                                       uint32_t i, nmti_fitted_block *block)
{
    block->partition_number = (uint32_t)all->partition[i];
    block->second_plane = (uint32_t)all->second_plane[i];
    block->hints = codec->storage == NMTI_UASTC ? all->hints[i] : 0;
    for (uint32_t subset = 0; subset < NMTI_MAX_SUBSETS; subset++)
        for (uint32_t end = 0; end < 2; end++)
            block->endpoints[subset][end] = all->endpoints[subset][end][i];
    for (uint32_t plane = 0; plane < 2; plane++)
        for (size_t half = 0; half < 2; half++)
            block->levels[plane][half] = all->levels[plane][2 * half][i] |
                                         (uint64_t)all->levels[plane][2 * half + 1][i] << 32;
    block->shape = NULL;
    if (all->shape[i] == NMTI_SOLID)
        return;
    block->shape = &codec->shapes[all->shape[i]];
    block->mode = &block->shape->modes[all->mode[i]];
    block->partition = block->shape->subsets > 1 ? codec->partitions[all->partition[i]] : 0;
}

NMTI_INLINE void nmti_fit_and_pack(const nmti_fit_codec *codec, nmti_pack_fn *pack,
                                   const nmti_block_row *row, uint8_t *blocks)
{
    nmti_fit_blocks_fn *fit = NMTI_CHOOSE(nmti_fit_blocks);
    for (uint32_t x = 0; x < row->width;) {
        nmti_fitted_blocks fitted;
        fit(codec, row, x, &fitted);
        for (uint32_t i = 0; i < NMTI_FIT_BLOCKS && x < row->width; i++, x += NMTI_BLOCK_SIDE) {
            nmti_fitted_block block;
            nmti_get_fitted_block(codec, &fitted, i, &block);
            nmti_store_bits(blocks, pack(&block));
            blocks += NMTI_BLOCK_BYTES;
        }
    }
}

#endif
