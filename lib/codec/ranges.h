/* ASTC's ranges: how many levels a weight or an endpoint has, and what each level stands for.
 *
 * A level is stored as some bits and, unless their number is a power of two, a digit in base 3
 * or 5. The upper half of the levels mirrors the lower half. */
#ifndef NMTI_CODEC_RANGES_H
#define NMTI_CODEC_RANGES_H

#include "base/cpu.h"

#include <stdbool.h>
#include <stdint.h>

#define NMTI_FULL_WEIGHT 64

/* clang-format off */
typedef enum nmti_levels {
    NMTI_L2, NMTI_L3, NMTI_L4, NMTI_L5, NMTI_L6, NMTI_L8, NMTI_L10, NMTI_L12, NMTI_L16, NMTI_L20,
    NMTI_L24, NMTI_L32, NMTI_L40, NMTI_L48, NMTI_L64, NMTI_L80, NMTI_L96, NMTI_L128, NMTI_L160,
    NMTI_L192, NMTI_L256, NMTI_ASTC_RANGES
} nmti_levels;
/* clang-format on */

/* In the lower half, level k is the weight floor(k * weight_step), or the endpoint
 * floor(k % base * digit_step + k / base * group_step). The specification shuffles bits instead. */
typedef struct nmti_astc_range {
    uint8_t base, bits, top; /* `top` is the last level */
    float weight_step, digit_step, group_step;
} nmti_astc_range;

/* In the header, so that a constant range gives constant widths. */
static const nmti_astc_range nmti_astc_ranges[NMTI_ASTC_RANGES] = {
    {1, 1, 1, 64, 0, 256},
    {3, 0, 2, 32, 0, 0},
    {1, 2, 3, 21, 0, 256.0f / 3},
    {5, 0, 4, 16, 0, 0},
    {3, 1, 5, 12.5f, 51, 0},
    {1, 3, 7, 9, 0, 256.0f / 7},
    {5, 1, 9, 7, 28.25f, 0},
    {3, 2, 11, 5.75f, 23.25f, 69.5f},
    {1, 4, 15, 4.25f, 0, 256.0f / 15},
    {5, 2, 19, 3.3f, 13.5f, 67},
    {3, 3, 23, 2.75f, 11, 33.25f},
    {1, 5, 31, 2, 0, 256.0f / 31},
    {5, 3, 39, 0, 6.5f, 32.625f},
    {3, 4, 47, 0, 5.5f, 16.25f},
    {1, 6, 63, 0, 0, 256.0f / 63},
    {5, 4, 79, 0, 3.25f, 16.125f},
    {3, 5, 95, 0, 2.75f, 8.0625f},
    {1, 7, 127, 0, 0, 256.0f / 127},
    {5, 5, 159, 0, 1.5f, 8.03125f},
    {3, 6, 191, 0, 1.25f, 4.015625f},
    {1, 8, 255, 0, 0, 256.0f / 255},
};

typedef struct nmti_stored_level {
    uint32_t digit, bits;
} nmti_stored_level;

/* With a digit, the lowest bit says which half the level is in. */
NMTI_INLINE nmti_stored_level nmti_store_level(nmti_astc_range range, uint32_t level)
{
    if (range.base == 1)
        return (nmti_stored_level){0, level};
    if (range.bits == 0)
        return (nmti_stored_level){level, 0};
    bool upper = 2 * level > range.top;
    uint32_t lower = upper ? range.top - level : level;
    uint32_t group = range.base == 3 ? lower / 3 : lower / 5;
    return (nmti_stored_level){lower - group * range.base, group << 1 | upper};
}

NMTI_INLINE uint32_t nmti_endpoint_of(nmti_astc_range range, nmti_stored_level stored)
{
    bool upper = range.base == 1 ? 2 * stored.bits > range.top : stored.bits & 1;
    uint32_t group = range.base > 1 ? stored.bits >> 1
                     : upper        ? range.top - stored.bits
                                    : stored.bits;
    uint32_t lower =
        (uint32_t)((float)stored.digit * range.digit_step + (float)group * range.group_step);
    return upper ? UINT8_MAX - lower : lower;
}

/* The level of an endpoint that the range has. The lower ones were rounded down. */
NMTI_INLINE uint32_t nmti_level_of_endpoint(nmti_astc_range range, uint32_t endpoint)
{
    if (range.base == 1)
        return endpoint >> (8 - range.bits);
    bool upper = endpoint > INT8_MAX;
    uint32_t lower = ((upper ? UINT8_MAX - endpoint : endpoint) * range.top + 192) / UINT8_MAX;
    return upper ? range.top - lower : lower;
}

NMTI_INLINE uint32_t nmti_weight_of(nmti_astc_range range, uint32_t level)
{
    bool upper = 2 * level > range.top;
    uint32_t lower = (uint32_t)((float)(upper ? range.top - level : level) * range.weight_step);
    return upper ? NMTI_FULL_WEIGHT - lower : lower;
}

#endif
