/* Block-compressed texels, as the Khronos Data Format Specification defines them. */
#ifndef NMTI_CODEC_DECODE_H
#define NMTI_CODEC_DECODE_H

#include "codec/texel_format.h"

/* Red is the low byte, alpha the high. */
typedef uint32_t nmti_rgba8;

/* Values between endpoints are rounded to nearest. Signed ones become packed vectors: -1 is 0,
 * 0 is 128, 1 is 255. A channel that the format lacks is 0. */
void nmti_decode_block(const nmti_texel_format *format, const uint8_t *block,
                       nmti_rgba8 texels[NMTI_BLOCK_TEXELS]);
void nmti_decode_bc7(const uint8_t *block, nmti_rgba8 texels[NMTI_BLOCK_TEXELS]);

/* Whether any texel of these BC1 blocks is transparent. */
bool nmti_bc1_has_transparency(const uint8_t *blocks, size_t size);

/* Widens a value of 4 to 8 bits to 8, by repeating its high bits. */
static inline uint32_t nmti_widen_to_byte(uint32_t value, uint32_t bits)
{
    return value << (8 - bits) | value >> (2 * bits - 8);
}

#endif
