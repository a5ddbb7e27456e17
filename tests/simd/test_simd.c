/* Compares each operation of simd.h with a scalar definition, bit for bit. It needs only libc, so
 * that it also runs on Arm and Wasm: see scripts/make/simd.mk. */
#include "base/simd.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#define ROUNDS 2000

typedef union lanes {
    float f[8];
    int32_t i[8];
    uint64_t q[4];
    uint8_t u[32];
    int8_t s[32];
} lanes;

static uint64_t seed = 1;
static int failures;

static uint32_t random_below(uint64_t limit)
{
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)((seed >> 32) % limit);
}

/* Half are edge cases, so that equal lanes are common too. */
static lanes random_bytes(void)
{
    static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff};
    lanes v;
    for (int n = 0; n < 32; n++)
        v.u[n] = random_below(2) ? edges[random_below(sizeof edges)] : (uint8_t)random_below(256);
    return v;
}

static lanes random_floats(bool finite)
{
    static const float edges[] = {0,           -0.0f,       1,        -1,       0.5f,      -2.5f,
                                  FLT_MIN / 4, 0x1p23f + 1, -0x1p30f, INFINITY, -INFINITY, NAN};
    uint32_t count = sizeof edges / sizeof *edges - (finite ? 3 : 0);
    lanes v;
    for (int n = 0; n < 8; n++)
        v.f[n] =
            random_below(2) ? edges[random_below(count)] : (float)random_below(1 << 20) / 999 - 500;
    return v;
}

static void expect(bool same, const char *what)
{
    if (!same && failures++ < 20)
        printf("wrong: %s\n", what);
}

/* Lane `n` of `vector`, read as `field`, must be `scalar`. */
#define CHECK(field, vector, scalar)                                            \
    do {                                                                        \
        __typeof__(vector) result = (vector);                                   \
        lanes got, wanted;                                                      \
        memcpy(&got, &result, sizeof got);                                      \
        for (size_t n = 0; n < sizeof wanted.field / sizeof *wanted.field; n++) \
            wanted.field[n] = (scalar);                                         \
        expect(memcmp(got.u, wanted.u, sizeof got) == 0, #vector);              \
    } while (0)

static void test_floats(lanes p, lanes q)
{
    f32x8 a = f32x8_load(&p), b = f32x8_load(&q);
    CHECK(f, f32x8_splat(p.f[0]), p.f[0]);
    CHECK(f, f32x8_min(a, b), p.f[n] < q.f[n] ? p.f[n] : q.f[n]);
    CHECK(f, f32x8_max(a, b), p.f[n] > q.f[n] ? p.f[n] : q.f[n]);
    CHECK(f, f32x8_abs(a), fabsf(p.f[n]));
    CHECK(f, f32x8_select(NMTI_LESS(a, 0), a, b), p.f[n] < 0 ? p.f[n] : q.f[n]);
    CHECK(f, a, nmti_select_float(n % 2, n % 2 ? p.f[n] : q.f[n], n % 2 ? q.f[n] : p.f[n]));
}

static void test_float_comparisons(lanes p, lanes q)
{
    f32x8 a = f32x8_load(&p), b = f32x8_load(&q);
    CHECK(i, NMTI_LESS(a, b), -(p.f[n] < q.f[n]));
    CHECK(i, NMTI_LESS_EQUAL(a, b), -(p.f[n] <= q.f[n]));
    CHECK(i, NMTI_GREATER(a, q.f[0]), -(p.f[n] > q.f[0]));
    CHECK(i, NMTI_GREATER_EQUAL(q.f[0], a), -(q.f[0] >= p.f[n]));
    CHECK(i, NMTI_EQUAL(a, b), -(p.f[n] == q.f[n]));
}

/* Targets differ in the sign of a NaN that they make, so these get none. */
static void test_conversions(lanes p, lanes integers)
{
    f32x8 a = f32x8_load(&p);
    i32x8 k = i32x8_load(&integers);
    CHECK(f, f32x8_sqrt(f32x8_abs(a)), sqrtf(fabsf(p.f[n])));
    CHECK(f, f32x8_floor(a), floorf(p.f[n]));
    CHECK(f, f32x8_clamp(a, -1, 2), p.f[n] > -1 ? (p.f[n] < 2 ? p.f[n] : 2) : -1);
    CHECK(i, i32x8_from_floats(a), (int32_t)p.f[n]);
    CHECK(f, f32x8_from_ints(k), (float)integers.i[n]);
    CHECK(f, f32x8_gather(p.f + 4, (k & 7) - 4), p.f[integers.i[n] & 7]);
}

static void test_integers(lanes p, lanes q)
{
    q.i[random_below(8)] = p.i[0] = p.i[5];
    i32x8 a = i32x8_load(&p), b = i32x8_load(&q);
    CHECK(i, i32x8_splat(p.i[0]), p.i[0]);
    CHECK(i, i32x8_min(a, b), p.i[n] < q.i[n] ? p.i[n] : q.i[n]);
    CHECK(i, i32x8_max(a, b), p.i[n] > q.i[n] ? p.i[n] : q.i[n]);
    CHECK(i, i32x8_select(NMTI_LESS(a, 0), a, b), p.i[n] < 0 ? p.i[n] : q.i[n]);
    CHECK(i, NMTI_LESS(a, b), -(p.i[n] < q.i[n]));
    CHECK(i, NMTI_LESS_EQUAL(a, b), -(p.i[n] <= q.i[n]));
    CHECK(i, NMTI_EQUAL(b, p.i[0]), -(q.i[n] == p.i[0]));
    CHECK(q, u64x4_of(p.q[0], p.q[1], p.q[2], p.q[3]), p.q[n]);
}

static uint64_t sum_of_eight(const uint8_t *bytes)
{
    uint64_t sum = 0;
    for (int n = 0; n < 8; n++)
        sum += bytes[n];
    return sum;
}

static void test_bytes(lanes p, lanes q)
{
    u8x32 a = u8x32_load(&p), b = u8x32_load(&q);
    CHECK(u, u8x32_splat(p.u[0]), p.u[0]);
    CHECK(u, u8x32_min(a, b), p.u[n] < q.u[n] ? p.u[n] : q.u[n]);
    CHECK(u, u8x32_max(a, b), p.u[n] > q.u[n] ? p.u[n] : q.u[n]);
    CHECK(u, u8x32_sub_saturated(a, b), p.u[n] > q.u[n] ? p.u[n] - q.u[n] : 0);
    CHECK(u, u8x32_mean(a, b), (p.u[n] + q.u[n] + 1) / 2);
    CHECK(u, u8x32_equal(a, b), p.u[n] == q.u[n] ? 0xff : 0);
    CHECK(u, u8x32_select(i8x32_less((i8x32)a, (i8x32)b), a, b), p.s[n] < q.s[n] ? p.u[n] : q.u[n]);
    CHECK(q, u8x32_sums(a), sum_of_eight(p.u + 8 * n));
}

static void test_masks(lanes p)
{
    uint32_t of_bytes = 0, of_words = 0;
    for (int n = 0; n < 32; n++)
        of_bytes |= (uint32_t)(p.s[n] < 0) << n;
    for (int n = 0; n < 8; n++)
        of_words |= (uint32_t)(p.i[n] < 0) << n;
    expect(i8x32_bits(i8x32_less((i8x32)u8x32_load(&p), (i8x32){0})) == of_bytes, "i8x32_bits");
    expect(i32x8_bits(NMTI_LESS(i32x8_load(&p), 0)) == of_words, "i32x8_bits");
}

#define CHECK_PICK(...)                                                                       \
    do {                                                                                      \
        const int picks[] = {__VA_ARGS__};                                                    \
        CHECK(i, NMTI_PICK_LANES(a, b, __VA_ARGS__), (picks[n] < 8 ? p : q).i[picks[n] % 8]); \
    } while (0)

static void test_shuffles(lanes p, lanes q)
{
    i32x8 a = i32x8_load(&p), b = i32x8_load(&q);
    CHECK_PICK(8, 0, 1, 2, 3, 4, 5, 6);
    CHECK_PICK(0, 2, 4, 6, 8, 10, 12, 14);
    CHECK_PICK(1, 3, 9, 11, 5, 7, 13, 15);
    CHECK_PICK(15, 0, 9, 6, 2, 2, 7, 12);

    lanes rows[4] = {p, q, random_bytes(), random_bytes()};
    u32x8 v[4];
    memcpy(v, rows, sizeof v);
    u32x8_transpose_halves(v);
    for (size_t row = 0; row < 4; row++)
        CHECK(i, v[row], rows[n % 4].i[n / 4 * 4 + row]);

    for (int n = 0; n < 32; n++)
        q.u[n] = q.u[n] == 0x80 ? 0x80 : q.u[n] % 16;
    CHECK(u, u8x32_shuffle_halves((u8x32)a, u8x32_load(&q)),
          q.u[n] == 0x80 ? 0 : p.u[n / 16 * 16 + q.u[n]]);
}

static void test_unaligned_memory(lanes p, lanes q)
{
    uint8_t room[35] = {0};
    f32x8_store(room + 1, f32x8_load(&p));
    CHECK(u, u8x32_load(room + 1), p.u[n]);
    i32x8_store(room + 2, i32x8_load(&q));
    CHECK(u, i32x8_load(room + 2), q.u[n]);
    u8x32_store(room + 1, u8x32_load_halves(p.u + 3, q.u + 5));
    CHECK(u, f32x8_load(room + 1), n < 16 ? p.u[n + 3] : q.u[n - 16 + 5]);
    /* The halves overlap, and the high one must win. */
    u8x32_store_halves(room + 6, room + 18, u8x32_load(&p));
    expect(!memcmp(room + 6, p.u, 12) && !memcmp(room + 18, p.u + 16, 16), "u8x32_store_halves");
    expect(room[0] == 0 && room[34] == 0, "a store stays within its 32 bytes");
}

static __attribute__((noinline)) void test_all(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        lanes x = random_floats(false), y = random_floats(false);
        lanes p = random_bytes(), q = random_bytes();
        test_floats(x, y);
        test_float_comparisons(x, y);
        test_conversions(random_floats(true), p);
        test_integers(p, q);
        test_bytes(p, q);
        test_masks(p);
        test_shuffles(p, q);
        test_unaligned_memory(p, q);
    }
}

int main(void)
{
#ifdef NMTI_NATIVE
    const char *form = NMTI_NATIVE(NMTI_PARTS == 1 ? "AVX2" : "SSE4", "NEON", "Wasm SIMD");
#else
    const char *form = "plain C";
#endif
#ifdef __SSE4_1__
    if (NMTI_PARTS == 1 ? !__builtin_cpu_supports("avx2") : !__builtin_cpu_supports("sse4.2")) {
        printf("simd.h in %s: skipped, as this processor lacks it\n", form);
        return 0;
    }
#endif
    test_all();
    printf("simd.h in %s: %d failures\n", form, failures);
    return failures > 0;
}
