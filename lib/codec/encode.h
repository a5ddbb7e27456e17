/* Makes BC5 and DXT5nm blocks, and flips or swaps X and Y in existing ones. */
#ifndef NMTI_CODEC_ENCODE_H
#define NMTI_CODEC_ENCODE_H

#include "base/cpu.h"
#include "codec/texel_format.h"

/* Encodes one row of blocks from four rows of X in -1..1. Y lies `pitch` floats after X. */
typedef void nmti_encode_blocks_fn(const nmti_texel_format *texels,
                                   const float *const rows[NMTI_BLOCK_SIDE], uint32_t width,
                                   size_t pitch, uint8_t *blocks);
NMTI_DECLARE_KERNEL(nmti_encode_blocks);

/* Whether nmti_turn_blocks() can apply these axes. DXT5nm cannot swap X and Y. */
bool nmti_can_turn_blocks(const nmti_texel_format *texels, nmt_axes axes);

/* Applies the axes to `size` bytes of blocks, with no loss. */
void nmti_turn_blocks(const nmti_texel_format *texels, nmt_axes axes, const uint8_t *from,
                      uint8_t *to, size_t size);

#endif
