#include "image/planes.h"

#include "base/simd.h"

#include <stdbool.h>

typedef uint16_t unaligned_u16 __attribute__((aligned(1), may_alias));
typedef uint32_t unaligned_u32 __attribute__((aligned(1), may_alias));

NMTI_INLINE void move_item(uint8_t *to, const uint8_t *from, size_t size)
{
    if (size == 1)
        *to = *from;
    else if (size == 2)
        *(unaligned_u16 *)to = *(const unaligned_u16 *)from;
    else
        *(unaligned_u32 *)to = *(const unaligned_u32 *)from;
}

NMTI_INLINE void move_items(nmti_planes planes, uint8_t *interleaved, bool interleaving,
                            unsigned plane_count, size_t size)
{
    NMTI_INDEPENDENT
    for (size_t i = 0; i < planes.count; i++) {
#pragma GCC unroll 4
        for (unsigned plane = 0; plane < plane_count; plane++) {
            uint8_t *in_plane = planes.starts[plane] + i * size;
            uint8_t *in_texel = interleaved + (i * plane_count + plane) * size;
            move_item(interleaving ? in_texel : in_plane, interleaving ? in_plane : in_texel, size);
        }
    }
}

NMTI_INLINE void move_sized(const nmti_planes *planes, uint8_t *interleaved, bool interleaving,
                            size_t size)
{
    if (planes->plane_count == 1)
        move_items(*planes, interleaved, interleaving, 1, size);
    else if (planes->plane_count == 2)
        move_items(*planes, interleaved, interleaving, 2, size);
    else if (planes->plane_count == 3)
        move_items(*planes, interleaved, interleaving, 3, size);
    else
        move_items(*planes, interleaved, interleaving, 4, size);
}

NMTI_INLINE void move(const nmti_planes *planes, uint8_t *interleaved, bool interleaving)
{
    if (planes->size == 1)
        move_sized(planes, interleaved, interleaving, 1);
    else if (planes->size == 2)
        move_sized(planes, interleaved, interleaving, 2);
    else
        move_sized(planes, interleaved, interleaving, 4);
}

void NMTI_KERNEL(nmti_interleave)(const nmti_planes *from, uint8_t *to)
{
    move(from, to, true);
}

void NMTI_KERNEL(nmti_deinterleave)(const uint8_t *from, const nmti_planes *to)
{
    move(to, (uint8_t *)from, false);
}

void NMTI_KERNEL(nmti_difference)(nmti_differencing how, const uint8_t *restrict from,
                                  uint8_t *restrict to)
{
    memcpy(to, from, how.distance * how.size);
    if (how.size == 1) {
        for (size_t i = how.distance; i < how.count; i++)
            to[i] = (uint8_t)(from[i] - from[i - how.distance] + how.bias);
        return;
    }
    const unaligned_u16 *words = (const unaligned_u16 *)from;
    for (size_t i = how.distance; i < how.count; i++)
        ((unaligned_u16 *)to)[i] = (uint16_t)(words[i] - words[i - how.distance] + how.bias);
}

#ifdef NMTI_NATIVE
#define HALF 16
#define NO_BYTE 0x80

NMTI_INLINE u8x32 add_items(u8x32 a, u8x32 b, size_t size)
{
    return size == 1 ? a + b : (u8x32)((u16x16)a + (u16x16)b);
}

/* A prefix sum within each half, by doubling strides. Only the carry from half to half is serial.
 */
NMTI_INLINE void accumulate_sized(nmti_differencing how, uint8_t *items, size_t size)
{
    size_t stride = how.distance * size, end = how.count * size;
    u8x32 earlier[4], last_texel;
    for (size_t lane = 0; lane < sizeof last_texel; lane++) {
        size_t at = lane % HALF;
        for (size_t round = 0; round < 4; round++)
            earlier[round][lane] = at >= stride << round ? at - (stride << round) : NO_BYTE;
        last_texel[lane] = (uint8_t)(HALF - stride + at % stride);
    }
    u8x32 bias = size == 1 ? u8x32_splat(how.bias) : (u8x32)((u16x16){0} + how.bias);
    u8x32 before = {0};
    memcpy((uint8_t *)&before + HALF - stride, items, stride);
    for (size_t at = stride; at < end; at += HALF) {
        u8x32 v = u8x32_load_halves(items + at, items + at);
        v = size == 1 ? v - bias : (u8x32)((u16x16)v - (u16x16)bias);
#pragma GCC unroll 4
        for (size_t round = 0; round < 4; round++)
            v = add_items(v, u8x32_shuffle_halves(v, earlier[round]), size);
        before = add_items(v, u8x32_shuffle_halves(before, last_texel), size);
        u8x32_part low = NMTI_PART(u8x32, before, 0);
        memcpy(items + at, &low, HALF);
    }
}
#else
/* Without an instruction that shuffles bytes, one running sum at a time is faster. */
NMTI_INLINE void accumulate_sized(nmti_differencing how, uint8_t *items, size_t size)
{
    for (size_t first = 0; first < how.distance; first++) {
        uint16_t sum = how.bias;
        for (size_t i = first; i < how.count; i += how.distance) {
            uint16_t item = 0;
            memcpy(&item, items + i * size, size);
            sum += item - how.bias;
            memcpy(items + i * size, &sum, size);
        }
    }
}
#endif

void NMTI_KERNEL(nmti_accumulate)(nmti_differencing how, uint8_t *items)
{
    if (how.size == 1)
        accumulate_sized(how, items, 1);
    else
        accumulate_sized(how, items, 2);
}
