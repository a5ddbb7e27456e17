/* The encoders that the table names, and flips or swaps of X and Y in existing blocks. */
#ifndef NMTI_CODEC_ENCODE_H
#define NMTI_CODEC_ENCODE_H

#include "base/cpu.h"
#include "codec/codec.h"

/* BC4, BC5 and DXT5nm. */
typedef nmti_encode_fn nmti_encode_channels_fn;
NMTI_DECLARE_KERNEL(nmti_encode_channels);

nmti_encode_fn nmti_encode_bc7, nmti_encode_uastc, nmti_encode_astc_4x4;

/* Whether nmti_turn_blocks() can apply these axes. DXT5nm cannot swap X and Y. */
bool nmti_can_turn_blocks(const nmti_texel_format *texels, nmt_axes axes);

/* Applies the axes to `size` bytes of blocks, with no loss. */
void nmti_turn_blocks(const nmti_texel_format *texels, nmt_axes axes, const uint8_t *from,
                      uint8_t *to, size_t size);

#endif
