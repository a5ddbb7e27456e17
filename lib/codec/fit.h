/* The 4x4 block fitter that UASTC, ASTC and BC7 share.
 *
 * In all three, texels lie on straight lines between endpoints, and modes trade the precision of
 * the endpoints against that of the weights. A codec lists its modes, the fitter chooses and fits
 * one for each block, and the codec packs the result. */
#ifndef NMTI_CODEC_FIT_H
#define NMTI_CODEC_FIT_H

#include "codec/codec.h"
#include "codec/partitions.h"
#include "codec/ranges.h"

/* Blocks are fitted eight at a time, one in each vector lane. */
#define NMTI_FIT_BLOCKS 8

/* The kinds of block. */
enum {
    NMTI_FOR_RGB = 1,
    NMTI_FOR_RGBA = 2,
    NMTI_FOR_GREY = 4,
    NMTI_FOR_GREY_ALPHA = 8,
    NMTI_FOR_OPAQUE = NMTI_FOR_RGB | NMTI_FOR_GREY,
    NMTI_FOR_ALPHA = NMTI_FOR_RGBA | NMTI_FOR_GREY_ALPHA,
};

/* BC7's P-bits: the lowest bit of an endpoint, which its channels share. */
typedef enum nmti_p_bits {
    NMTI_NO_P_BITS,
    NMTI_P_BIT_PER_ENDPOINT,
    NMTI_P_BIT_PER_SUBSET,
    NMTI_P_BITS_SET, /* so that alpha is 255 */
} nmti_p_bits;

typedef struct nmti_fit_mode {
    uint8_t id;    /* the codec's own */
    uint8_t kinds; /* NMTI_FOR_... */
    struct {
        nmti_levels weights, endpoints;
    } planes[2];
    nmti_p_bits p_bits;
} nmti_fit_mode;

#define NMTI_MAX_SHAPE_MODES 14

/* Modes with the same lines: one for each subset, or, with two planes, a second for one channel. */
typedef struct nmti_fit_shape {
    uint8_t subsets, planes;
    uint8_t first_partition, end_partition;
    nmti_fit_mode modes[NMTI_MAX_SHAPE_MODES]; /* up to one with no kinds */
} nmti_fit_shape;

typedef struct nmti_fit_effort {
    uint8_t shapes;      /* how many of the codec's to consider */
    uint8_t modes;       /* how many of each shape's to fit, the most promising first */
    uint8_t starts;      /* first guesses at the ends of each line */
    uint8_t refinements; /* rounds of least squares */
    uint8_t nudges;      /* trial moves of the endpoints by one level */
    float optimism;      /* estimates of error are multiplied by this */
    float least_gain;    /* in squared error, over eight blocks, for which a fit is tried */
    uint8_t partitions;  /* how many of each shape's to consider */
} nmti_fit_effort;

typedef struct nmti_fit_codec {
    nmti_storage storage;
    const nmti_fit_shape *shapes; /* the first has one line, and suits every kind of block */
    const uint32_t *partitions;
    nmti_fit_effort efforts[2][2]; /* for squared error and for angles; by default and at best */
} nmti_fit_codec;

/* In place of a shape: every texel is the first endpoint. */
#define NMTI_SOLID (-1)

/* The last index is the block. */
typedef struct nmti_fitted_blocks {
    int32_t shape[NMTI_FIT_BLOCKS], mode[NMTI_FIT_BLOCKS], partition[NMTI_FIT_BLOCKS];
    int32_t second_plane[NMTI_FIT_BLOCKS]; /* its channel */
    nmti_rgba8 endpoints[NMTI_MAX_SUBSETS][2][NMTI_FIT_BLOCKS];
    uint32_t levels[2][NMTI_BLOCK_SIDE][NMTI_FIT_BLOCKS]; /* of a row's weights, a byte each */
    uint32_t hints[NMTI_FIT_BLOCKS];                      /* for UASTC: see uastc.h */
} nmti_fitted_blocks;

/* Fits the blocks that begin at texel `x`. Those past the end of the row repeat its last texel. */
typedef void nmti_fit_blocks_fn(const nmti_fit_codec *codec, const nmti_block_row *row, uint32_t x,
                                nmti_fitted_blocks *fitted);
NMTI_DECLARE_KERNEL(nmti_fit_blocks);

#endif
