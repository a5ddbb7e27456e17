/* The one table of the ways in which GPU textures store texels: for each, its blocks, channels,
 * encoder and decoder, and its codes in DDS, KTX2 and KTX 1. */
#ifndef NMTI_CODEC_CODEC_H
#define NMTI_CODEC_CODEC_H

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
    NMTI_UASTC,
    NMTI_ASTC,
} nmti_storage;

/* Where a channel lies in a little-endian texel or block. `bits` is 0 for a missing one. */
typedef struct nmti_bit_field {
    uint8_t shift, bits;
} nmti_bit_field;

/* What an encoder minimises. BC4, BC5 and DXT5nm fit each channel alone, and ignore it. */
typedef enum nmti_metric {
    NMTI_SQUARED_ERROR, /* of each channel: colour, alpha and packed data */
    NMTI_ANGLE_RGB,     /* unit vectors, stored as XYZ in RGB, which a shader normalises */
    NMTI_ANGLE_RA,      /* unit vectors, stored as X in RGB and Y in alpha; Z is rebuilt */
} nmti_metric;

/* One row of 4x4 blocks to encode. Below the image, repeat its last row. */
typedef struct nmti_block_row {
    /* Planes of floats, `pitch` apart, in which -1..1 stands for the range of a channel: X, Y, Z
     * and alpha, or red, green, blue and alpha. With no `planes`, texels of four bytes: RGBA. The
     * angle metrics, BC5 and DXT5nm need planes. */
    const void *rows[NMTI_BLOCK_SIDE];
    uint32_t width;
    uint32_t planes; /* 3, or 4 with alpha. BC4 reads only one, and BC5 and DXT5nm two. */
    size_t pitch;
    nmti_metric metric;
    bool best; /* search harder */
    bool srgb; /* the file will say so, and ASTC decoders then round differently */
} nmti_block_row;

/* Red is the low byte, alpha the high. */
typedef uint32_t nmti_rgba8;

typedef struct nmti_texel_format nmti_texel_format;

/* Both may be called from many threads at once. */
typedef void nmti_encode_fn(const nmti_texel_format *format, const nmti_block_row *row,
                            uint8_t *blocks);
typedef void nmti_decode_fn(const nmti_texel_format *format, const uint8_t *block,
                            nmti_rgba8 texels[NMTI_BLOCK_TEXELS]);

#define NMTI_ENCODING_BIT(encoding) (1u << (encoding))

struct nmti_texel_format {
    const char *name;
    nmti_storage storage;
    uint32_t size; /* bytes in a texel, or in a block */
    bool is_signed;
    nmti_bit_field fields[4]; /* red or grey, green, blue, alpha */
    uint32_t fourcc[2];       /* the first is the one written */
    uint32_t dxgi[3];         /* plain, sRGB, typeless: all hold the same data */
    uint32_t vulkan[2];       /* plain, sRGB. UASTC has none: its colour model names it. */

    /* The rest is zero for plain texels, apart from `opengl`. */
    uint8_t block_width, block_height;
    uint8_t colour_model;      /* in KTX2's data format descriptor */
    uint32_t opengl[2];        /* plain, sRGB: the internal format in KTX 1 */
    nmt_encoding own_encoding; /* the default for normal maps; AUTO if it cannot hold them */
    uint32_t encodings;        /* all that it holds, as NMTI_ENCODING_BIT() */
    nmti_encode_fn *encode;    /* NULL if there is none, or if astc_library.h does it */
    nmti_decode_fn *decode;    /* the same */
};

/* Each gives NULL for a format that cannot be read. */
const nmti_texel_format *nmti_texels_of_fourcc(uint32_t code);
const nmti_texel_format *nmti_texels_of_dxgi(uint32_t code);
const nmti_texel_format *nmti_texels_of_vulkan(uint32_t code);
const nmti_texel_format *nmti_texels_of_opengl(uint32_t code);

/* The unsigned format with these blocks, or NULL. Only ASTC has sizes other than 4x4. */
const nmti_texel_format *nmti_texels_of_blocks(nmti_storage storage, uint32_t width,
                                               uint32_t height);

/* What a codec writes. Only NMT_CODEC_RAW looks at `type`. ASTC has 4x4 blocks. */
const nmti_texel_format *nmti_texels_of_codec(nmt_codec codec, nmt_sample type);
const nmti_texel_format *nmti_texels_of_astc(nmt_block block);

/* The reverse of those two. Each gives AUTO for a format that no option names. */
nmt_codec nmti_codec_of_texels(const nmti_texel_format *texels);
nmt_block nmti_block_of_texels(const nmti_texel_format *texels);

/* The smallest type that holds every channel. */
nmt_sample nmti_texels_sample_type(const nmti_texel_format *texels);

static inline bool nmti_texels_are_blocks(const nmti_texel_format *texels)
{
    return texels->storage >= NMTI_BC1;
}

/* How many stored texels, or blocks, it takes to cover this many texels in a row. */
static inline uint32_t nmti_texels_units(const nmti_texel_format *texels, uint32_t length)
{
    return texels->block_width ? (length + texels->block_width - 1) / texels->block_width : length;
}

/* The same for a column. */
static inline uint32_t nmti_texels_rows(const nmti_texel_format *texels, uint32_t height)
{
    return texels->block_height ? (height + texels->block_height - 1) / texels->block_height
                                : height;
}

#endif
