#include "base/axes.h"
#include "base/endian.h"
#include "codec/encode.h"

#include <stdlib.h>

#define LOW_INDEX_BITS 0x249249249249u /* the lowest of each texel's three */
#define BOTH_GREENS 0x07e007e0u
#define LOW_COLOUR_INDEX_BITS 0x55555555u

/* Inverted endpoints change places, so that their order, which selects the mode, is kept. */
static uint64_t inverted_channel(uint64_t half, bool is_signed)
{
    int first = is_signed ? (int8_t)half : (uint8_t)half;
    int last = is_signed ? (int8_t)(half >> 8) : (uint8_t)(half >> 8);
    uint64_t indices = half >> 16, middle = indices >> 1 & LOW_INDEX_BITS;
    uint64_t swapped = middle ^ (indices >> 2 & LOW_INDEX_BITS);
    /* With eight values, 2..7 run backwards. With six, 2..5 do, and 6 and 7 change places. */
    indices ^= LOW_INDEX_BITS | (first > last ? middle << 2 : swapped << 1 | swapped << 2);
    if (!is_signed)
        return indices << 16 | (uint64_t)(UINT8_MAX - first) << 8 | (uint64_t)(UINT8_MAX - last);

    /* -128 also means -1. With -127 it gives eight equal values, but its inverse, +127 twice, would
     * select the six-value mode. */
    if (first == -INT8_MAX && last == INT8_MIN)
        indices = 0;
    uint8_t new_first = (uint8_t)NMTI_MIN(-last, INT8_MAX);
    uint8_t new_last = (uint8_t)NMTI_MIN(-first, INT8_MAX);
    return indices << 16 | (uint64_t)new_last << 8 | new_first;
}

static uint64_t with_green_inverted(uint64_t half)
{
    uint32_t colours = (uint32_t)half ^ BOTH_GREENS, indices = (uint32_t)(half >> 32);
    /* Some decoders take rising colours for BC1's three-colour mode, even in BC3. */
    if ((uint16_t)colours < colours >> 16) {
        colours = colours << 16 | colours >> 16;
        indices ^= LOW_COLOUR_INDEX_BITS;
    }
    return (uint64_t)indices << 32 | colours;
}

bool nmti_can_turn_blocks(const nmti_texel_format *texels, nmt_axes axes)
{
    return nmti_axes_keep_z(axes) &&
           (texels->storage == NMTI_BC5 || (texels->storage == NMTI_BC3 && abs(axes.from[0]) != 2));
}

void nmti_turn_blocks(const nmti_texel_format *texels, nmt_axes axes, const uint8_t *from,
                      uint8_t *to, size_t size)
{
    bool is_signed = texels->is_signed, y_is_green = texels->storage == NMTI_BC3;
    size_t x_at = abs(axes.from[0]) == 2 ? NMTI_HALF_BLOCK : 0;
    for (size_t at = 0; at < size; at += 2 * NMTI_HALF_BLOCK) {
        uint64_t x = nmti_get_le64(from + at + x_at);
        uint64_t y = nmti_get_le64(from + at + NMTI_HALF_BLOCK - x_at);
        if (axes.from[0] < 0)
            x = inverted_channel(x, is_signed);
        if (axes.from[1] < 0)
            y = y_is_green ? with_green_inverted(y) : inverted_channel(y, is_signed);
        nmti_put_le64(to + at, x);
        nmti_put_le64(to + at + NMTI_HALF_BLOCK, y);
    }
}
