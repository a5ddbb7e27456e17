/* UASTC's modes and fields, as the Khronos Data Format Specification defines them. */
#ifndef NMTI_CODEC_UASTC_H
#define NMTI_CODEC_UASTC_H

#include "codec/partitions.h"
#include "codec/ranges.h"

#define NMTI_UASTC_MODES 19
#define NMTI_UASTC_SOLID 8

typedef struct nmti_uastc_mode {
    uint8_t code, code_bits;
    uint8_t channels; /* 2 is grey and alpha */
    uint8_t subsets, planes;
    nmti_levels weights, endpoints;
    uint8_t first_partition, end_partition; /* in nmti_astc_partitions */
} nmti_uastc_mode;

/* clang-format off */
#define NMTI_UASTC_TWO NMTI_ASTC_TWO_SUBSETS, NMTI_ASTC_MORE_TWO_SUBSETS
#define NMTI_UASTC_MORE_TWO NMTI_ASTC_MORE_TWO_SUBSETS, NMTI_ASTC_THREE_SUBSETS
#define NMTI_UASTC_THREE NMTI_ASTC_THREE_SUBSETS, NMTI_ASTC_PARTITIONS

static const nmti_uastc_mode nmti_uastc_modes[NMTI_UASTC_MODES] = {
    {0x01, 4, 3, 1, 1, NMTI_L16, NMTI_L192, 0, 0},
    {0x35, 6, 3, 1, 1, NMTI_L4,  NMTI_L256, 0, 0},
    {0x1d, 5, 3, 2, 1, NMTI_L8,  NMTI_L16,  NMTI_UASTC_TWO},
    {0x03, 5, 3, 3, 1, NMTI_L4,  NMTI_L12,  NMTI_UASTC_THREE},
    {0x13, 5, 3, 2, 1, NMTI_L4,  NMTI_L40,  NMTI_UASTC_TWO},
    {0x0b, 5, 3, 1, 1, NMTI_L8,  NMTI_L256, 0, 0},
    {0x1b, 5, 3, 1, 2, NMTI_L4,  NMTI_L160, 0, 0},
    {0x07, 5, 3, 2, 1, NMTI_L4,  NMTI_L40,  NMTI_UASTC_MORE_TWO},
    {0x17, 5, 4, 0, 0, NMTI_L2,  NMTI_L256, 0, 0},
    {0x0f, 5, 4, 2, 1, NMTI_L4,  NMTI_L16,  NMTI_UASTC_TWO},
    {0x02, 3, 4, 1, 1, NMTI_L16, NMTI_L48,  0, 0},
    {0x00, 2, 4, 1, 2, NMTI_L4,  NMTI_L48,  0, 0},
    {0x06, 3, 4, 1, 1, NMTI_L8,  NMTI_L192, 0, 0},
    {0x1f, 5, 4, 1, 2, NMTI_L2,  NMTI_L256, 0, 0},
    {0x0d, 5, 4, 1, 1, NMTI_L4,  NMTI_L256, 0, 0},
    {0x05, 7, 2, 1, 1, NMTI_L16, NMTI_L256, 0, 0},
    {0x15, 6, 2, 2, 1, NMTI_L4,  NMTI_L256, NMTI_UASTC_TWO},
    {0x25, 6, 2, 1, 2, NMTI_L4,  NMTI_L256, 0, 0},
    {0x09, 4, 3, 1, 1, NMTI_L32, NMTI_L32,  0, 0},
};
/* clang-format on */

/* Hints tell a transcoder how to make BC1 and ETC blocks without a search. These are the places of
 * the fields in a mode that has them all. A solid block has hints of its own. */
enum {
    NMTI_HINT_BC1_ENDPOINTS = 0,
    NMTI_HINT_BC1_WEIGHTS = 1,
    NMTI_HINT_ETC_FLIP = 2,
    NMTI_HINT_ETC_DIFFERENTIAL = 3,
    NMTI_HINT_ETC_TABLES = 4,
    NMTI_HINT_ETC_BIAS = 10,
    NMTI_HINT_EAC_TABLE = 15,
    NMTI_HINT_EAC_MULTIPLIER = 19,
    NMTI_HINT_BITS = 23,
    NMTI_SOLID_HINT_BITS = 21,
};

/* These modes have no room for NMTI_HINT_BC1_WEIGHTS or NMTI_HINT_ETC_BIAS. */
NMTI_INLINE bool nmti_uastc_has_few_hints(nmti_uastc_mode mode)
{
    return mode.code_bits <= 3;
}

NMTI_INLINE uint32_t nmti_uastc_partition_bits(nmti_uastc_mode mode)
{
    return mode.subsets == 3 ? 4 : mode.subsets == 2 ? 5 : 0;
}

/* The digits of the endpoints are stored five trits or three quints to a number. */
NMTI_INLINE uint32_t nmti_uastc_group_size(nmti_astc_range range)
{
    return range.base == 3 ? 5 : 3;
}

NMTI_INLINE uint32_t nmti_uastc_group_bits(nmti_astc_range range, uint32_t digits)
{
    return range.base == 3 ? (8 * digits + 4) / 5 : (7 * digits + 2) / 3;
}

#endif
