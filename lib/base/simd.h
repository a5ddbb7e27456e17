/* Vectors for *.simd.c files whose loops the compiler cannot vectorise alone. They are 32 bytes on
 * every target, so sums across lanes agree. Use C's operators for arithmetic and logic, and the
 * functions here for the rest: on 128-bit targets, GCC compares and shuffles one lane at a time. */
#ifndef NMTI_BASE_SIMD_H
#define NMTI_BASE_SIMD_H

#include "base/cpu.h"
#include "base/simd_native.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define NMTI_LANES 8

NMTI_VECTOR_TYPE(f32x8, float);
NMTI_VECTOR_TYPE(i32x8, int32_t);
NMTI_VECTOR_TYPE(u32x8, uint32_t);
NMTI_VECTOR_TYPE(u16x16, uint16_t);
NMTI_VECTOR_TYPE(i8x32, int8_t);
NMTI_VECTOR_TYPE(u8x32, uint8_t);
NMTI_VECTOR_TYPE(u64x4, uint64_t);

/* TYPE_load and TYPE_store (unaligned), TYPE_splat, and TYPE_select(mask, if_set, if_clear). */
#define NMTI_VECTOR_BASICS(type, scalar, mask_type)                                           \
    NMTI_INLINE type type##_load(const void *from)                                            \
    {                                                                                         \
        type##_part first, last;                                                              \
        memcpy(&first, from, sizeof first);                                                   \
        memcpy(&last, (const char *)from + sizeof(type) - sizeof last, sizeof last);          \
        return NMTI_FROM_PARTS(type, first, last);                                            \
    }                                                                                         \
    NMTI_INLINE void type##_store(void *to, type v)                                           \
    {                                                                                         \
        type##_part first = NMTI_PART(type, v, 0), last = NMTI_PART(type, v, NMTI_PARTS - 1); \
        memcpy(to, &first, sizeof first);                                                     \
        memcpy((char *)to + sizeof v - sizeof last, &last, sizeof last);                      \
    }                                                                                         \
    NMTI_INLINE type type##_splat(scalar value)                                               \
    {                                                                                         \
        type##_part part = value - (type##_part){0};                                          \
        return NMTI_FROM_PARTS(type, part, part);                                             \
    }                                                                                         \
    NMTI_INLINE type type##_select(mask_type mask, type a, type b)                            \
    {                                                                                         \
        return (type)((mask & (mask_type)a) | (~mask & (mask_type)b));                        \
    }

NMTI_VECTOR_BASICS(f32x8, float, i32x8)
NMTI_VECTOR_BASICS(i32x8, int32_t, i32x8)
NMTI_VECTOR_BASICS(u8x32, uint8_t, i8x32)

/* `first ? a : b`, for a loop that stores the result over `a` or `b`. GCC would make that a
 * conditional store, which it cannot vectorise for 128-bit targets. */
NMTI_INLINE float nmti_select_float(bool first, float a, float b)
{
    union {
        float value;
        uint32_t bits;
    } x = {a}, y = {b};
    y.bits ^= (x.bits ^ y.bits) & (first ? UINT32_MAX : 0);
    return y.value;
}

/* Defines `out name(in a, in b)`. */
#define NMTI_BINARY(name, out, in, lane, x86, neon, wasm)    \
    NMTI_INLINE out name(in a, in b)                         \
    {                                                        \
        NMTI_LANEWISE(out, in, a, b, lane, x86, neon, wasm); \
    }

/* Both give `b` if either is NaN. */
#ifdef NMTI_NATIVE
NMTI_BINARY(f32x8_min, f32x8, f32x8, a[i] < b[i] ? a[i] : b[i], NMTI_X86(min_ps)(x, y),
            vbslq_f32(vcltq_f32(x, y), x, y), NMTI_WASM_YX(f32x4_pmin))
NMTI_BINARY(f32x8_max, f32x8, f32x8, a[i] > b[i] ? a[i] : b[i], NMTI_X86(max_ps)(x, y),
            vbslq_f32(vcgtq_f32(x, y), x, y), NMTI_WASM_YX(f32x4_pmax))
#else
NMTI_INLINE f32x8_part nmti_first_where(i32x8_part mask, f32x8_part x, f32x8_part y)
{
    return (f32x8_part)((mask & (i32x8_part)x) | (~mask & (i32x8_part)y));
}

NMTI_INLINE f32x8 f32x8_min(f32x8 a, f32x8 b)
{
    NMTI_PARTWISE(f32x8, f32x8, a, b, nmti_first_where(x < y, x, y));
}

NMTI_INLINE f32x8 f32x8_max(f32x8 a, f32x8 b)
{
    NMTI_PARTWISE(f32x8, f32x8, a, b, nmti_first_where(x > y, x, y));
}
#endif

NMTI_BINARY(i32x8_min, i32x8, i32x8, a[i] < b[i] ? a[i] : b[i], NMTI_X86_XY(min_epi32),
            vminq_s32(x, y), NMTI_WASM_XY(i32x4_min))
NMTI_BINARY(i32x8_max, i32x8, i32x8, a[i] > b[i] ? a[i] : b[i], NMTI_X86_XY(max_epi32),
            vmaxq_s32(x, y), NMTI_WASM_XY(i32x4_max))
NMTI_BINARY(u8x32_min, u8x32, u8x32, a[i] < b[i] ? a[i] : b[i], NMTI_X86_XY(min_epu8),
            vminq_u8(x, y), NMTI_WASM_XY(u8x16_min))
NMTI_BINARY(u8x32_max, u8x32, u8x32, a[i] > b[i] ? a[i] : b[i], NMTI_X86_XY(max_epu8),
            vmaxq_u8(x, y), NMTI_WASM_XY(u8x16_max))

/* a - b, or 0 where b is larger. */
NMTI_BINARY(u8x32_sub_saturated, u8x32, u8x32, a[i] > b[i] ? a[i] - b[i] : 0,
            NMTI_X86_XY(subs_epu8), vqsubq_u8(x, y), NMTI_WASM_XY(u8x16_sub_sat))

/* The mean, rounded up. */
NMTI_BINARY(u8x32_mean, u8x32, u8x32, (a[i] + b[i] + 1) >> 1, NMTI_X86_XY(avg_epu8),
            vrhaddq_u8(x, y), NMTI_WASM_XY(u8x16_avgr))

/* Within each 16-byte half, byte i becomes byte b[i] of `a`. b[i] is 0 to 15, or 0x80 for zero. */
NMTI_BINARY(u8x32_shuffle_halves, u8x32, u8x32, b[i] & 0x80 ? 0 : a[(i & 16) | (b[i] & 15)],
            NMTI_X86_XY(shuffle_epi8), vqtbl1q_u8(x, y), NMTI_WASM_XY(i8x16_swizzle))

/* Comparisons give a mask: -1 in each lane where they are true, and otherwise 0. */
#define NMTI_COMPARISON(name, out, in, operator)    \
    NMTI_INLINE out name(in a, in b)                \
    {                                               \
        NMTI_PARTWISE(out, in, a, b, x operator y); \
    }

NMTI_COMPARISON(f32x8_less, i32x8, f32x8, <)
NMTI_COMPARISON(f32x8_less_equal, i32x8, f32x8, <=)
NMTI_COMPARISON(f32x8_equal, i32x8, f32x8, ==)
NMTI_COMPARISON(i32x8_less, i32x8, i32x8, <)
NMTI_COMPARISON(i32x8_less_equal, i32x8, i32x8, <=)
NMTI_COMPARISON(i32x8_equal, i32x8, i32x8, ==)
NMTI_COMPARISON(i8x32_less, i8x32, i8x32, <)
NMTI_COMPARISON(u8x32_equal, i8x32, u8x32, ==)

/* The same for f32x8 or i32x8, where either side may be a scalar. */
#define NMTI_LESS(a, b) NMTI_COMPARE(less, a, b)
#define NMTI_LESS_EQUAL(a, b) NMTI_COMPARE(less_equal, a, b)
#define NMTI_GREATER(a, b) NMTI_COMPARE(less, b, a)
#define NMTI_GREATER_EQUAL(a, b) NMTI_COMPARE(less_equal, b, a)
#define NMTI_EQUAL(a, b) NMTI_COMPARE(equal, a, b)
#define NMTI_COMPARE(name, a, b)   \
    _Generic((a) + (b), f32x8      \
             : f32x8_##name, i32x8 \
             : i32x8_##name)(NMTI_WIDEN(a, b), NMTI_WIDEN(b, a))

/* `v` as a vector of the type of `v + other`. */
#define NMTI_WIDEN(v, other)                 \
    _Generic((v), f32x8                      \
             : f32x8_itself, i32x8           \
             : i32x8_itself, default         \
             : _Generic((v) + (other), f32x8 \
                        : f32x8_splat, i32x8 \
                        : i32x8_splat))(v)

NMTI_INLINE f32x8 f32x8_itself(f32x8 v)
{
    return v;
}

NMTI_INLINE i32x8 i32x8_itself(i32x8 v)
{
    return v;
}

/* Eight 32-bit lanes picked by constants: 0 to 7 from `a`, 8 to 15 from `b`. */
#if defined __clang__
#define NMTI_PICK_LANES(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#elif NMTI_PARTS == 1
#define NMTI_PICK_LANES(a, b, ...) __builtin_shuffle(a, b, (i32x8){__VA_ARGS__})
#else
#define NMTI_PICK_LANES(a, b, i0, i1, i2, i3, i4, i5, i6, i7)                                      \
    ((__typeof__(a))NMTI_FROM_PARTS(i32x8, nmti_pick_four((i32x8)(a), (i32x8)(b), i0, i1, i2, i3), \
                                    nmti_pick_four((i32x8)(a), (i32x8)(b), i4, i5, i6, i7)))

/* One shuffle if the lanes come from at most two of the four parts, as they usually do. */
NMTI_INLINE i32x8_part nmti_pick_four(i32x8 a, i32x8 b, int i, int j, int k, int l)
{
    i32x8_part parts[4] = {NMTI_PART(i32x8, a, 0), NMTI_PART(i32x8, a, 1), NMTI_PART(i32x8, b, 0),
                           NMTI_PART(i32x8, b, 1)};
    int first = i / 4, second = j / 4 != first ? j / 4 : k / 4 != first ? k / 4 : l / 4;
    if ((k / 4 != first && k / 4 != second) || (l / 4 != first && l / 4 != second))
        return (i32x8_part){parts[i / 4][i % 4], parts[j / 4][j % 4], parts[k / 4][k % 4],
                            parts[l / 4][l % 4]};
    i32x8_part lanes = {i % 4, j % 4 + 4 * (j / 4 != first), k % 4 + 4 * (k / 4 != first),
                        l % 4 + 4 * (l / 4 != first)};
    return __builtin_shuffle(parts[first], parts[second], lanes);
}
#endif

/* Transposes the 4x4 lanes in the low halves of four vectors, and those in the high halves. */
NMTI_INLINE void u32x8_transpose_halves(u32x8 v[4])
{
    u32x8 low01 = NMTI_PICK_LANES(v[0], v[1], 0, 8, 1, 9, 4, 12, 5, 13);
    u32x8 low23 = NMTI_PICK_LANES(v[2], v[3], 0, 8, 1, 9, 4, 12, 5, 13);
    u32x8 high01 = NMTI_PICK_LANES(v[0], v[1], 2, 10, 3, 11, 6, 14, 7, 15);
    u32x8 high23 = NMTI_PICK_LANES(v[2], v[3], 2, 10, 3, 11, 6, 14, 7, 15);
    v[0] = NMTI_PICK_LANES(low01, low23, 0, 1, 8, 9, 4, 5, 12, 13);
    v[1] = NMTI_PICK_LANES(low01, low23, 2, 3, 10, 11, 6, 7, 14, 15);
    v[2] = NMTI_PICK_LANES(high01, high23, 0, 1, 8, 9, 4, 5, 12, 13);
    v[3] = NMTI_PICK_LANES(high01, high23, 2, 3, 10, 11, 6, 7, 14, 15);
}

NMTI_INLINE f32x8 f32x8_abs(f32x8 v)
{
    return (f32x8)((i32x8)v & INT32_MAX);
}

/* NaN becomes `low`. */
NMTI_INLINE f32x8 f32x8_clamp(f32x8 v, float low, float high)
{
    return f32x8_min(f32x8_max(v, f32x8_splat(low)), f32x8_splat(high));
}

NMTI_INLINE f32x8 f32x8_sqrt(f32x8 v)
{
    NMTI_LANEWISE(f32x8, f32x8, v, v, __builtin_sqrtf(v[i]), NMTI_X86(sqrt_ps)(x), vsqrtq_f32(x),
                  wasm_f32x4_sqrt((nmti_raw)x));
}

NMTI_INLINE f32x8 f32x8_floor(f32x8 v)
{
#ifdef NMTI_NATIVE
    NMTI_PARTWISE(f32x8, f32x8, v, v,
                  NMTI_NATIVE(NMTI_X86(round_ps)(x, _MM_FROUND_FLOOR), vrndmq_f32(x),
                              wasm_f32x4_floor((nmti_raw)x)));
#else
    /* floorf() would take one lane at a time. From 2^23 up, a float has no bits for a fraction. */
    f32x8 size = f32x8_abs(v),
          shift = (f32x8)(NMTI_LESS(size, 0x1p23f) & (i32x8)f32x8_splat(0x1p23f));
    f32x8 nearest = (f32x8)((i32x8)((size + shift) - shift) | ((i32x8)v & INT32_MIN));
    return nearest - (f32x8)(NMTI_LESS(v, nearest) & (i32x8)f32x8_splat(1));
#endif
}

NMTI_INLINE f32x8 f32x8_gather(const float *table, i32x8 index)
{
#if NMTI_PARTS == 1
    return _mm256_i32gather_ps(table, (nmti_raw)index, sizeof *table);
#else
    NMTI_PARTWISE(f32x8, i32x8, index, index,
                  ((f32x8_part){table[x[0]], table[x[1]], table[x[2]], table[x[3]]}));
#endif
}

/* Towards zero. The values must fit. */
NMTI_INLINE i32x8 i32x8_from_floats(f32x8 v)
{
    NMTI_PARTWISE(i32x8, f32x8, v, v, __builtin_convertvector(x, i32x8_part));
}

NMTI_INLINE f32x8 f32x8_from_ints(i32x8 v)
{
    NMTI_PARTWISE(f32x8, i32x8, v, v, __builtin_convertvector(x, f32x8_part));
}

NMTI_INLINE u64x4 u64x4_of(uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
#if NMTI_PARTS == 1
    return (u64x4){a, b, c, d};
#else
    u64x4_part first = {a, b}, second = {c, d};
    return NMTI_FROM_PARTS(u64x4, first, second);
#endif
}

/* The sum of each eight bytes. */
NMTI_INLINE u64x4 u8x32_sums(u8x32 v)
{
    NMTI_LANEWISE(u64x4, u8x32, v, v,
                  (uint64_t)v[8 * i] + v[8 * i + 1] + v[8 * i + 2] + v[8 * i + 3] + v[8 * i + 4] +
                      v[8 * i + 5] + v[8 * i + 6] + v[8 * i + 7],
                  NMTI_X86(sad_epu8)((nmti_raw)x, (nmti_raw){0}),
                  vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(x))),
                  (u64x4_part)wasm_u32x4_extadd_pairwise_u16x8(
                      wasm_u16x8_extadd_pairwise_u8x16((nmti_raw)x)) *
                          0x100000001 >>
                      32);
}

/* 16 bytes from each of two places. */
NMTI_INLINE u8x32 u8x32_load_halves(const uint8_t *low, const uint8_t *high)
{
#if NMTI_PARTS == 1
    return (u8x32)_mm256_loadu2_m128i((const void *)high, (const void *)low);
#else
    u8x32_part first, second;
    memcpy(&first, low, sizeof first);
    memcpy(&second, high, sizeof second);
    return NMTI_FROM_PARTS(u8x32, first, second);
#endif
}

/* The low half is stored first. */
NMTI_INLINE void u8x32_store_halves(uint8_t *low, uint8_t *high, u8x32 v)
{
#if NMTI_PARTS == 1
    _mm256_storeu2_m128i((void *)high, (void *)low, (nmti_raw)v);
#else
    u8x32_part first = NMTI_PART(u8x32, v, 0), second = NMTI_PART(u8x32, v, 1);
    memcpy(low, &first, sizeof first);
    memcpy(high, &second, sizeof second);
#endif
}

/* For targets without an instruction that collects a mask's bits. The multiplication adds one bit
 * from each byte into the top byte. */
NMTI_INLINE uint32_t nmti_bits_of_bytes(u64x4_part mask)
{
    mask &= 0x8040201008040201u;
    return (uint32_t)(mask[0] * 0x0101010101010101u >> 56 |
                      mask[1] * 0x0101010101010101u >> 56 << 8);
}

NMTI_INLINE uint32_t i8x32_part_bits(i8x32_part x)
{
#ifdef NMTI_NATIVE
    return (uint32_t)NMTI_NATIVE(NMTI_X86(movemask_epi8)((nmti_raw)x),
                                 nmti_bits_of_bytes((u64x4_part)x),
                                 wasm_i8x16_bitmask((nmti_raw)x));
#else
    return nmti_bits_of_bytes((u64x4_part)x);
#endif
}

NMTI_INLINE uint32_t i32x8_part_bits(i32x8_part x)
{
#ifdef NMTI_NATIVE
    return (uint32_t)NMTI_NATIVE(NMTI_X86(movemask_ps)((f32x8_part)x),
                                 vaddvq_s32((x & (i32x8_part){1, 2, 4, 8})),
                                 wasm_i32x4_bitmask((nmti_raw)x));
#else
    return (uint32_t)((x[0] & 1) | (x[1] & 2) | (x[2] & 4) | (x[3] & 8));
#endif
}

/* Bit i is set where lane i of a comparison is true. */
NMTI_INLINE uint32_t i8x32_bits(i8x32 mask)
{
    uint32_t bits = i8x32_part_bits(NMTI_PART(i8x32, mask, 0));
    return NMTI_PARTS == 1 ? bits
                           : bits | i8x32_part_bits(NMTI_PART(i8x32, mask, NMTI_PARTS - 1)) << 16;
}

NMTI_INLINE uint32_t i32x8_bits(i32x8 mask)
{
    uint32_t bits = i32x8_part_bits(NMTI_PART(i32x8, mask, 0));
    return NMTI_PARTS == 1 ? bits
                           : bits | i32x8_part_bits(NMTI_PART(i32x8, mask, NMTI_PARTS - 1)) << 4;
}

#endif
