/* How simd.h maps onto each instruction set. A 32-byte vector is one native part with AVX2, and two
 * with SSE4, NEON or Wasm SIMD. Other targets use a scalar loop. */
#ifndef NMTI_BASE_SIMD_NATIVE_H
#define NMTI_BASE_SIMD_NATIVE_H

/* NMTI_NATIVE() keeps the one of its three expressions that suits the target. */
#if defined __AVX2__
#include <immintrin.h>
#define NMTI_PARTS 1
#define NMTI_NATIVE(x86, neon, wasm) x86
#define NMTI_X86(name) _mm256_##name
typedef __m256i nmti_raw;
#elif defined __SSE4_1__
#include <smmintrin.h>
#define NMTI_PARTS 2
#define NMTI_NATIVE(x86, neon, wasm) x86
#define NMTI_X86(name) _mm_##name
typedef __m128i nmti_raw;
#elif defined __aarch64__
#include <arm_neon.h>
#define NMTI_PARTS 2
#define NMTI_NATIVE(x86, neon, wasm) neon
#elif defined __wasm_simd128__
#include <wasm_simd128.h>
#define NMTI_PARTS 2
#define NMTI_NATIVE(x86, neon, wasm) wasm
typedef v128_t nmti_raw;
#else
#define NMTI_PARTS 2
#endif

/* Intrinsics that take `x` and `y` as untyped vectors. */
#define NMTI_X86_XY(name) NMTI_X86(name)((nmti_raw)x, (nmti_raw)y)
#define NMTI_WASM_XY(name) wasm_##name((nmti_raw)x, (nmti_raw)y)
#define NMTI_WASM_YX(name) wasm_##name((nmti_raw)y, (nmti_raw)x)

/* Defines TYPE, TYPE_part, and TYPE_parts, which holds the one as an array of the other. */
#define NMTI_VECTOR_TYPE(type, scalar)                                        \
    typedef scalar type __attribute__((vector_size(32)));                     \
    typedef scalar type##_part __attribute__((vector_size(32 / NMTI_PARTS))); \
    typedef union type##_parts {                                              \
        type whole;                                                           \
        type##_part at[NMTI_PARTS];                                           \
    } type##_parts

#define NMTI_PART(type, v, number) ((type##_parts){v}.at[number])

#if NMTI_PARTS == 1
#define NMTI_FROM_PARTS(type, first, second) ((type)(first))
#elif defined __SIZEOF_INT128__ && !defined __clang__
/* GCC keeps the parts in registers only if they are the elements of a vector. */
__extension__ typedef __int128 nmti_part_bits;
typedef nmti_part_bits nmti_part_pair __attribute__((vector_size(32)));
#define NMTI_FROM_PARTS(type, first, second) \
    ((type)(nmti_part_pair){(nmti_part_bits)(first), (nmti_part_bits)(second)})
#else
#define NMTI_FROM_PARTS(type, first, second) ((type##_parts){.at = {first, second}}.whole)
#endif

/* The body of a function from `a` and `b`, of type `in`, to type `out`. `native` is an expression
 * of their parts `x` and `y`. */
#define NMTI_PARTWISE(out, in, a, b, native)                                    \
    in##_part x = NMTI_PART(in, a, 0), y = NMTI_PART(in, b, 0);                 \
    out##_part first = (out##_part)(native);                                    \
    x = NMTI_PART(in, a, NMTI_PARTS - 1), y = NMTI_PART(in, b, NMTI_PARTS - 1); \
    (void)x, (void)y;                                                           \
    return NMTI_FROM_PARTS(out, first, (out##_part)(native))

/* The same, with `lane` as the definition of lane `i` for targets that have no intrinsics. */
#ifdef NMTI_NATIVE
#define NMTI_LANEWISE(out, in, a, b, lane, x86, neon, wasm) \
    NMTI_PARTWISE(out, in, a, b, NMTI_NATIVE(x86, neon, wasm))
#else
#define NMTI_LANEWISE(out, in, a, b, lane, x86, neon, wasm)         \
    out result;                                                     \
    for (unsigned i = 0; i < sizeof result / sizeof result[0]; i++) \
        result[i] = (lane);                                         \
    return result
#endif

#endif
