/* The ways in which GPU textures store texels, and their codes in DDS and KTX2. */
#ifndef NMTI_CODEC_TEXEL_FORMAT_H
#define NMTI_CODEC_TEXEL_FORMAT_H

#include "base/task.h"

#define NMTI_BLOCK_SIDE 4
#define NMTI_BLOCK_TEXELS 16
#define NMTI_HALF_BLOCK 8 /* bytes: all of BC1 and BC4, half of the others */

#define NMTI_FOURCC(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (uint32_t)(d) << 24)

typedef enum nmti_storage {
    NMTI_INTEGERS,
    NMTI_FLOATS,
    NMTI_BC1,
    NMTI_BC2,
    NMTI_BC3,
    NMTI_BC4,
    NMTI_BC5,
    NMTI_BC7,
} nmti_storage;

/* Where a channel lies in a little-endian texel or block. `bits` is 0 for a missing one. */
typedef struct nmti_bit_field {
    uint8_t shift, bits;
} nmti_bit_field;

typedef struct nmti_texel_format {
    const char *name;
    nmti_storage storage;
    uint32_t size; /* bytes in a texel, or in a block */
    bool is_signed;
    nmti_bit_field fields[4]; /* red or grey, green, blue, alpha */
    uint32_t fourcc[2];       /* the first is the one written */
    uint32_t dxgi[3];         /* plain, sRGB, typeless: all hold the same data */
    uint32_t vulkan[2];       /* plain, sRGB */
} nmti_texel_format;

/* Each gives NULL for a format that cannot be read. */
const nmti_texel_format *nmti_texels_of_fourcc(uint32_t code);
const nmti_texel_format *nmti_texels_of_dxgi(uint32_t code);
const nmti_texel_format *nmti_texels_of_vulkan(uint32_t code);

/* What a codec writes. Only NMT_CODEC_RAW looks at `type`. */
const nmti_texel_format *nmti_texels_of_codec(nmt_codec codec, nmt_sample type);

/* The smallest type that holds every channel. */
nmt_sample nmti_texels_sample_type(const nmti_texel_format *texels);

static inline bool nmti_texels_are_blocks(const nmti_texel_format *texels)
{
    return texels->storage >= NMTI_BC1;
}

/* How many stored texels, or blocks, it takes to cover this many texels in a line. */
static inline uint32_t nmti_texels_units(const nmti_texel_format *texels, uint32_t length)
{
    return nmti_texels_are_blocks(texels) ? (length + NMTI_BLOCK_SIDE - 1) / NMTI_BLOCK_SIDE
                                          : length;
}

#endif
