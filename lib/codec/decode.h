/* Block-compressed texels, as the Khronos Data Format Specification defines them. */
#ifndef NMTI_CODEC_DECODE_H
#define NMTI_CODEC_DECODE_H

#include "codec/codec.h"

/* Values between endpoints are rounded to nearest. Signed ones become packed vectors: -1 is 0,
 * 0 is 128, 1 is 255. A channel that the format lacks is 0. */
nmti_decode_fn nmti_decode_bc1_to_5, nmti_decode_bc7, nmti_decode_uastc;

/* Whether any texel of these BC1 blocks is transparent. */
bool nmti_bc1_has_transparency(const uint8_t *blocks, size_t size);

/* Widens a value of 4 to 8 bits to 8, by repeating its high bits. */
static inline uint32_t nmti_widen_to_byte(uint32_t value, uint32_t bits)
{
    return value << (8 - bits) | value >> (2 * bits - 8);
}

#endif
