/* BC1 to BC5, which are made of two kinds of half block: a colour, and a single channel. */
#include "codec/decode.h"

#include "base/cpu.h"
#include "base/endian.h"

#define GREEN_SHIFT 8
#define ALPHA_SHIFT 24
#define OPAQUE 0xff000000u

static bool has_three_colours(const uint8_t *block)
{
    return nmti_get_le16(block) <= nmti_get_le16(block + 2);
}

bool nmti_bc1_has_transparency(const uint8_t *blocks, size_t size)
{
    for (size_t at = 0; at < size; at += NMTI_HALF_BLOCK) {
        uint32_t indices = nmti_get_le32(blocks + at + 4);
        if (has_three_colours(blocks + at) & ((indices & indices >> 1 & 0x55555555) != 0))
            return true;
    }
    return false;
}

NMTI_INLINE void decode_colour(const uint8_t *block, bool three_colours, uint32_t alpha,
                               nmti_rgba8 *texels)
{
    static const nmti_bit_field fields[3] = {{11, 5}, {5, 6}, {0, 5}};
    nmti_rgba8 palette[4] = {alpha, alpha, alpha, three_colours ? 0 : alpha};
    for (int c = 0; c < 3; c++) {
        uint32_t bits = fields[c].bits, mask = (1u << bits) - 1;
        uint32_t a = nmti_widen_to_byte(nmti_get_le16(block) >> fields[c].shift & mask, bits);
        uint32_t b = nmti_widen_to_byte(nmti_get_le16(block + 2) >> fields[c].shift & mask, bits);
        palette[0] |= a << 8 * c;
        palette[1] |= b << 8 * c;
        palette[2] |= (three_colours ? (a + b + 1) / 2 : (2 * a + b + 1) / 3) << 8 * c;
        palette[3] |= (three_colours ? 0 : (a + 2 * b + 1) / 3) << 8 * c;
    }
    uint32_t indices = nmti_get_le32(block + 4);
    for (int i = 0; i < NMTI_BLOCK_TEXELS; i++)
        texels[i] = palette[indices >> 2 * i & 3];
}

/* The endpoints are in 0..`top`. */
NMTI_INLINE void fill_ramp(uint32_t a, uint32_t b, uint32_t steps, uint32_t top, uint32_t *palette)
{
    for (uint32_t step = 0; step <= steps; step++) {
        uint32_t sum = (steps - step) * a + step * b;
        uint32_t index = step == 0 ? 0 : step == steps ? 1 : step + 1;
        palette[index] = top == UINT8_MAX ? (sum + steps / 2) / steps
                                          : (sum * UINT8_MAX + steps * top / 2) / (steps * top);
    }
}

NMTI_INLINE void add_channel(const uint8_t *block, bool is_signed, int shift, nmti_rgba8 *texels)
{
    int a = block[0], b = block[1];
    if (is_signed)
        a = (a ^ 0x80) - 1, b = (b ^ 0x80) - 1;
    /* The two lowest signed codes both mean -1. */
    uint32_t first = (uint32_t)NMTI_MAX(a, 0), last = (uint32_t)NMTI_MAX(b, 0);
    uint32_t top = UINT8_MAX - is_signed, palette[8] = {[7] = UINT8_MAX};
    if (a > b)
        fill_ramp(first, last, 7, top, palette);
    else
        fill_ramp(first, last, 5, top, palette);
    uint64_t indices = nmti_get_le64(block) >> 16;
    for (int i = 0; i < NMTI_BLOCK_TEXELS; i++)
        texels[i] |= palette[indices >> 3 * i & 7] << shift;
}

static void add_four_bit_alpha(const uint8_t *block, nmti_rgba8 *texels)
{
    uint64_t values = nmti_get_le64(block);
    for (int i = 0; i < NMTI_BLOCK_TEXELS; i++)
        texels[i] |= nmti_widen_to_byte(values >> 4 * i & 15, 4) << ALPHA_SHIFT;
}

NMTI_INLINE void decode_channels(const uint8_t *block, bool is_signed, bool both,
                                 nmti_rgba8 *texels)
{
    memset(texels, 0, NMTI_BLOCK_TEXELS * sizeof *texels);
    add_channel(block, is_signed, 0, texels);
    if (both)
        add_channel(block + NMTI_HALF_BLOCK, is_signed, GREEN_SHIFT, texels);
}

void nmti_decode_bc1_to_5(const nmti_texel_format *format, const uint8_t *restrict block,
                          nmti_rgba8 texels[restrict NMTI_BLOCK_TEXELS])
{
    switch (format->storage) {
    case NMTI_BC1:
        decode_colour(block, has_three_colours(block), OPAQUE, texels);
        break;
    case NMTI_BC2:
        decode_colour(block + NMTI_HALF_BLOCK, false, 0, texels);
        add_four_bit_alpha(block, texels);
        break;
    case NMTI_BC3:
        decode_colour(block + NMTI_HALF_BLOCK, false, 0, texels);
        add_channel(block, false, ALPHA_SHIFT, texels);
        break;
    default:
        if (format->is_signed)
            decode_channels(block, true, format->storage == NMTI_BC5, texels);
        else
            decode_channels(block, false, format->storage == NMTI_BC5, texels);
    }
}
