/* The calls that image/texture makes until it uses the table in codec.h. */
#ifndef NMTI_CODEC_TEXEL_FORMAT_H
#define NMTI_CODEC_TEXEL_FORMAT_H

#include "base/cpu.h"
#include "codec/codec.h"

#define nmti_decode_block(format, block, texels) (format)->decode(format, block, texels)

typedef void nmti_encode_blocks_fn(const nmti_texel_format *texels,
                                   const float *const rows[NMTI_BLOCK_SIDE], uint32_t width,
                                   size_t pitch, uint8_t *blocks);
NMTI_DECLARE_KERNEL(nmti_encode_blocks);

#endif
