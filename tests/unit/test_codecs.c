/* The block encoders, judged by decoders that tests/conformance holds to independent ones. */
#include "base/call.h"
#include "base/vector.h"
#include "codec/astc_library.h"
#include "codec/codec.h"
#include "codec/ranges.h"
#include "support/suite.h"

#include <stdlib.h>
#include <string.h>

/* One row of blocks: two full runs of the fitter, and part of a third. */
#define BLOCKS 19
#define WIDTH (BLOCKS * NMTI_BLOCK_SIDE)
#define BLOCK_BYTES 16
#define GUARD 0xa5

static const nmti_storage fitted[] = {NMTI_BC7, NMTI_UASTC, NMTI_ASTC};

typedef struct strip {
    uint8_t texels[NMTI_BLOCK_SIDE][WIDTH][4];
} strip;

typedef struct normals {
    float planes[NMTI_BLOCK_SIDE][3][WIDTH];
} normals;

typedef struct encoded {
    uint8_t bytes[BLOCKS * BLOCK_BYTES];
} encoded;

#define EACH_TEXEL(x, y) \
    for (int(x) = 0, (y) = 0; (y) < NMTI_BLOCK_SIDE; (x) = ((x) + 1) % WIDTH, (y) += !(x))

static const nmti_texel_format *format_of(nmti_storage storage)
{
    return nmti_texels_of_blocks(storage, NMTI_BLOCK_SIDE, NMTI_BLOCK_SIDE);
}

static encoded encode(nmti_storage storage, nmti_block_row row)
{
    encoded out;
    memset(&out, GUARD, sizeof out);
    format_of(storage)->encode(format_of(storage), &row, out.bytes);
    return out;
}

static nmti_block_row colour_row(const strip *s, bool best)
{
    return (nmti_block_row){
        {s->texels[0], s->texels[1], s->texels[2], s->texels[3]}, WIDTH, .best = best};
}

static nmti_block_row normal_row(const normals *n, nmti_metric metric, bool best)
{
    return (nmti_block_row){{n->planes[0], n->planes[1], n->planes[2], n->planes[3]},
                            WIDTH,
                            3,
                            WIDTH,
                            metric,
                            .best = best};
}

static nmti_astc_coder *open_astc_decoder(nmti_task *owner)
{
    return nmti_astc_open(owner,
                          (nmti_astc_opts){NMTI_BLOCK_SIDE, NMTI_BLOCK_SIDE, .decodes = true});
}

static strip decode(nmti_storage storage, encoded blocks)
{
    strip out;
    const nmti_texel_format *format = format_of(storage);
    if (storage == NMTI_ASTC) {
        nmti_astc_coder *coder = open_astc_decoder(task);
        nmti_astc_band band = {out.texels[0][0], WIDTH, NMTI_BLOCK_SIDE, blocks.bytes,
                               sizeof blocks};
        assert_ok(coder && nmti_astc_run(coder, &band));
        return out;
    }
    for (size_t i = 0; i < BLOCKS; i++) {
        nmti_rgba8 texels[NMTI_BLOCK_TEXELS];
        format->decode(format, blocks.bytes + i * format->size, texels);
        for (size_t y = 0; y < NMTI_BLOCK_SIDE; y++)
            memcpy(out.texels[y][i * NMTI_BLOCK_SIDE], texels + y * NMTI_BLOCK_SIDE,
                   NMTI_BLOCK_SIDE * sizeof *texels);
    }
    return out;
}

static strip round_trip(nmti_storage storage, nmti_block_row row)
{
    return decode(storage, encode(storage, row));
}

static float rms_error(const strip *a, const strip *b)
{
    float sum = 0;
    EACH_TEXEL (x, y)
        for (int c = 0; c < 4; c++)
            sum += powf((float)(a->texels[y][x][c] - b->texels[y][x][c]), 2);
    return sqrtf(sum / (float)sizeof *a);
}

static float mean_degrees(const normals *source, const strip *decoded, nmti_metric metric)
{
    float sum = 0;
    EACH_TEXEL (x, y) {
        const uint8_t *t = decoded->texels[y][x];
        nmti_vec3 v = {t[0] / 127.5f - 1, t[metric == NMTI_ANGLE_RA ? 3 : 1] / 127.5f - 1,
                       t[2] / 127.5f - 1};
        if (metric == NMTI_ANGLE_RA)
            v.z = sqrtf(fmaxf(0, 1 - v.x * v.x - v.y * v.y));
        nmti_vec3 n = {source->planes[y][0][x], source->planes[y][1][x], source->planes[y][2][x]};
        sum += atan2f(nmti_length(nmti_cross(n, v)), nmti_dot(n, v));
    }
    return sum / (WIDTH * NMTI_BLOCK_SIDE) * 180 / (float)NMTI_PI;
}

/* Slopes that vary by `roughness` around `tilt`. */
static normals bumps(uint64_t seed, float tilt, float roughness)
{
    normals n;
    EACH_TEXEL (x, y) {
        nmti_vec3 v = {random_between(&seed, -roughness, roughness) + tilt,
                       random_between(&seed, -roughness, roughness) - tilt, 1};
        v = nmti_scale(v, 1 / nmti_length(v));
        n.planes[y][0][x] = v.x, n.planes[y][1][x] = v.y, n.planes[y][2][x] = v.z;
    }
    return n;
}

typedef enum pattern {
    ONE_LINE,
    FREE_CHANNEL,
    TWO_HALVES,
    THREE_BANDS,
    NOISE,
    PATTERNS
} pattern;
enum {
    HAS_ALPHA = 1,
    IS_GREY = 2,
    KINDS = 4
};

/* Each line has four evenly spaced colours, which the right shape of mode can hold. */
static void draw_block(strip *s, int block, pattern p, int kind, uint64_t *seed)
{
    float starts[3][4], steps[3][4];
    for (int i = 0; i < 3 * 4; i++) {
        starts[i / 4][i % 4] = random_between(seed, 60, 195);
        steps[i / 4][i % 4] = random_between(seed, -20, 20);
    }
    int free = kind & HAS_ALPHA ? 3 : block % 3;
    for (int t = 0; t < NMTI_BLOCK_TEXELS; t++) {
        int x = t % 4, y = t / 4,
            line = p == TWO_HALVES    ? x / 2
                   : p == THREE_BANDS ? NMTI_MAX(y - 1, 0)
                                      : 0;
        uint8_t *texel = s->texels[y][block * NMTI_BLOCK_SIDE + x];
        for (int c = 0; c < 4; c++) {
            int place = p == FREE_CHANNEL && c == free ? y : (x + y) % 4;
            float at = p == NOISE ? random_between(seed, 0, 3) : (float)place;
            texel[c] = (uint8_t)(starts[line][c] + steps[line][c] * at);
        }
        if (kind & IS_GREY)
            texel[1] = texel[2] = texel[0];
        if (!(kind & HAS_ALPHA))
            texel[3] = UINT8_MAX;
    }
}

/* With KINDS, every block is of another kind and pattern. */
static strip draw(uint64_t seed, pattern p, int kind)
{
    strip s;
    for (int i = 0; i < BLOCKS; i++)
        draw_block(&s, i, kind == KINDS ? (pattern)(i % PATTERNS) : p,
                   kind == KINDS ? i % KINDS : kind, &seed);
    return s;
}

/* The specification's way: `layout` spells its nine bits of B, from the bits "fedcb" of the level.
 */
static uint32_t shuffled_endpoint(const char *layout, uint32_t c, nmti_stored_level stored)
{
    uint32_t a = stored.bits & 1 ? 0x1ff : 0, b = 0;
    for (; *layout; layout++)
        b = b << 1 | (*layout == '0' ? 0 : stored.bits >> (*layout - 'a') & 1);
    return (a & 0x80) | ((stored.digit * c + b) ^ a) >> 2;
}

static uint32_t repeated_endpoint(uint32_t level, uint32_t bits)
{
    uint32_t value = level << 8 >> bits;
    return value | value >> bits | value >> 2 * bits;
}

START_TEST(ranges_match_the_specification)
{
    static const struct {
        const char *layout;
        uint32_t c;
    } digits[NMTI_ASTC_RANGES] = {[NMTI_L6] = {"000000000", 204}, [NMTI_L10] = {"000000000", 113},
                                  [NMTI_L12] = {"b000b0bb0", 93}, [NMTI_L20] = {"b0000bb00", 54},
                                  [NMTI_L24] = {"cb000cbcb", 44}, [NMTI_L40] = {"cb0000cbc", 26},
                                  [NMTI_L48] = {"dcb000dcb", 22}, [NMTI_L80] = {"dcb0000dc", 13},
                                  [NMTI_L96] = {"edcb000ed", 11}, [NMTI_L160] = {"edcb0000e", 6},
                                  [NMTI_L192] = {"fedcb000f", 5}};
    for (int i = NMTI_L6; i < NMTI_ASTC_RANGES; i++) {
        nmti_astc_range range = nmti_astc_ranges[i];
        for (uint32_t level = 0; level <= range.top; level++) {
            nmti_stored_level stored = nmti_store_level(range, level);
            uint32_t value = digits[i].layout
                                 ? shuffled_endpoint(digits[i].layout, digits[i].c, stored)
                                 : repeated_endpoint(level, range.bits);
            ck_assert_uint_eq(nmti_endpoint_of(range, stored), value);
            ck_assert_uint_eq(nmti_level_of_endpoint(range, value), level);
        }
    }
}
END_TEST

START_TEST(every_solid_colour_is_exact)
{
    for (int first = 0; first <= UINT8_MAX; first += BLOCKS) {
        strip s;
        EACH_TEXEL (x, y)
            for (int c = 0; c < 4; c++)
                s.texels[y][x][c] = (uint8_t)((first + x / NMTI_BLOCK_SIDE) * (2 * c + 1));
        strip back = round_trip(fitted[_i], colour_row(&s, false));
        ck_assert_mem_eq(&back, &s, sizeof s);
    }
}
END_TEST

/* Rounding errors, such as a mip has, do not matter. Nor do rough blocks in the other lanes. */
START_TEST(flat_stays_exactly_flat)
{
    normals n = bumps(1, 0, 1e-6f), rough = bumps(2, 0, 0.5f);
    EACH_TEXEL (x, y)
        for (int c = 0; c < 3 && x / NMTI_BLOCK_SIDE == 3; c++)
            n.planes[y][c][x] = rough.planes[y][c][x];
    strip rgb = round_trip(fitted[_i], normal_row(&n, NMTI_ANGLE_RGB, false));
    strip ra = round_trip(fitted[_i], normal_row(&n, NMTI_ANGLE_RA, true));
    EACH_TEXEL (x, y) {
        if (x / NMTI_BLOCK_SIDE == 3)
            continue;
        ck_assert_mem_eq(rgb.texels[y][x], "\x80\x80\xff\xff", 4);
        ck_assert_mem_eq(ra.texels[y][x], "\x80\x80\x80\x80", 4);
    }
}
END_TEST

/* The bounds are what coarse endpoints explain: the more lines, the fewer levels. */
START_TEST(blocks_find_the_shape_that_holds_them)
{
    static const float bounds[] = {
        [ONE_LINE] = 1.5f, [FREE_CHANNEL] = 2.2f, [TWO_HALVES] = 4.9f, [THREE_BANDS] = 6.7f};
    for (pattern p = ONE_LINE; p <= THREE_BANDS; p++) {
        /* Only `best` tries three subsets, and they have no alpha. */
        for (int kind = 0; kind < (p == THREE_BANDS ? 1 : KINDS); kind++) {
            strip s = draw(p * KINDS + kind, p, kind);
            strip back = round_trip(fitted[_i], colour_row(&s, p == THREE_BANDS));
            ck_assert_float_le(rms_error(&s, &back), bounds[p]);
        }
    }
}
END_TEST

START_TEST(opaque_stays_opaque_and_grey_stays_grey)
{
    for (uint64_t seed = 0; seed < 100; seed++) {
        strip s = draw(seed, NOISE, KINDS), back = round_trip(fitted[_i], colour_row(&s, seed & 1));
        bool kept = true;
        EACH_TEXEL (x, y) {
            const uint8_t *t = back.texels[y][x];
            int kind = x / NMTI_BLOCK_SIDE % KINDS;
            kept &= kind & HAS_ALPHA || t[3] == UINT8_MAX;
            kept &= !(kind & IS_GREY) || (t[0] == t[1] && t[0] == t[2]);
        }
        ck_assert(kept);
    }
}
END_TEST

START_TEST(best_has_less_error)
{
    strip s = draw(3, NOISE, 0), back[2];
    normals n = bumps(3, 0.2f, 0.2f);
    for (nmti_metric metric = NMTI_SQUARED_ERROR; metric <= NMTI_ANGLE_RA; metric++) {
        float errors[2];
        for (int best = 0; best < 2; best++) {
            back[best] = round_trip(fitted[_i],
                                    metric ? normal_row(&n, metric, best) : colour_row(&s, best));
            errors[best] =
                metric ? mean_degrees(&n, &back[best], metric) : rms_error(&s, &back[best]);
        }
        ck_assert_float_lt(errors[1], errors[0]);
    }
}
END_TEST

/* Rounding two slopes to four even levels would miss by a quarter of the roughness, on average. */
START_TEST(normals_are_fitted_by_angle)
{
    for (int tilted = 0; tilted < 2; tilted++) {
        float roughness = 0.3f;
        normals n = bumps(4, 0.5f * (float)tilted, roughness);
        float errors[3];
        for (nmti_metric metric = NMTI_SQUARED_ERROR; metric <= NMTI_ANGLE_RA; metric++) {
            strip back = round_trip(fitted[_i], normal_row(&n, metric, true));
            errors[metric] = mean_degrees(&n, &back, metric);
            ck_assert_float_lt(errors[metric], 0.18f * roughness * 180 / (float)NMTI_PI);
        }
        /* The two differ most where Z changes with both X and Y. */
        if (tilted)
            ck_assert_float_lt(errors[NMTI_ANGLE_RGB], 0.95f * errors[NMTI_SQUARED_ERROR]);
    }
}
END_TEST

START_TEST(a_short_row_repeats_its_last_texel)
{
    for (uint32_t width = 1; width < WIDTH; width += 7) {
        strip s = draw(width, NOISE, KINDS), padded = s;
        EACH_TEXEL (x, y)
            memcpy(padded.texels[y][x], s.texels[y][NMTI_MIN((uint32_t)x, width - 1)], 4);
        nmti_block_row row = colour_row(&s, false);
        row.width = width;
        encoded cut = encode(fitted[_i], row),
                whole = encode(fitted[_i], colour_row(&padded, false));
        size_t size = (size_t)nmti_texels_units(format_of(fitted[_i]), width) * BLOCK_BYTES;
        memset(whole.bytes + size, GUARD, sizeof whole - size);
        ck_assert_mem_eq(&cut, &whole, sizeof cut);
    }
}
END_TEST

/* Background, NaN and infinity go through the same arithmetic. */
START_TEST(every_cpu_target_gives_the_same_bytes)
{
    static const char *const targets[] = {"avx2", "sse4", "baseline"};
    static const float odd_values[] = {NAN, INFINITY, -1, 0, 1e30f};
    for (uint64_t seed = 0; seed < 12; seed++) {
        strip s = draw(seed, NOISE, KINDS);
        normals n = bumps(seed, (float)(seed % 3), 0.02f * (float)(seed * seed));
        for (size_t i = 0; i < 3 * NMTI_COUNT(odd_values); i++)
            n.planes[1][i % 3][i / 3 * 9] = odd_values[i / 3];
        nmti_metric metric = (nmti_metric)(seed % 3);
        nmti_block_row row = metric ? normal_row(&n, metric, seed & 1) : colour_row(&s, seed & 1);
        encoded results[NMTI_COUNT(targets)];
        for (size_t i = 0; i < NMTI_COUNT(targets); i++) {
            setenv("NMT_CPU", targets[i], 1);
            results[i] = encode(fitted[_i], row);
            ck_assert_mem_eq(&results[i], &results[0], sizeof results[0]);
        }
    }
}
END_TEST

START_TEST(bc4_holds_eight_neighbouring_values_exactly)
{
    strip s = {{{{0}}}};
    uint64_t seed = 5;
    EACH_TEXEL (x, y)
        s.texels[y][x][0] = (uint8_t)(x / NMTI_BLOCK_SIDE * 13 + random_bits(&seed) % 8);
    strip back = round_trip(NMTI_BC4, colour_row(&s, false));
    ck_assert_mem_eq(&back, &s, sizeof s);
}
END_TEST

START_TEST(invalid_uastc_is_magenta)
{
    /* The reserved mode, and mode 2 with partition 31. */
    static const uint8_t blocks[][BLOCK_BYTES] = {{0x45}, {0x1d, 0x00, 0xf0, 0x01}};
    for (size_t i = 0; i < NMTI_COUNT(blocks); i++) {
        nmti_rgba8 texels[NMTI_BLOCK_TEXELS];
        format_of(NMTI_UASTC)->decode(format_of(NMTI_UASTC), blocks[i], texels);
        for (int t = 0; t < NMTI_BLOCK_TEXELS; t++)
            ck_assert_uint_eq(texels[t], 0xffff00ff);
    }
}
END_TEST

/* libastcenc is optional. Without it, ASTC, which comes last, gets only the tests of its bytes. */
static int decodable_count(void)
{
    nmti_task probe;
    nmti_task_begin(&probe, &(nmt_job){0});
    bool decodes_astc = open_astc_decoder(&probe);
    nmti_task_end(&probe, false, NULL);
    return (int)NMTI_COUNT(fitted) - !decodes_astc;
}

void add_tests(TCase *tests)
{
    int count = decodable_count();
    tcase_add_test(tests, ranges_match_the_specification);
    tcase_add_loop_test(tests, every_solid_colour_is_exact, 0, count);
    tcase_add_loop_test(tests, flat_stays_exactly_flat, 0, count);
    tcase_add_loop_test(tests, blocks_find_the_shape_that_holds_them, 0, count);
    tcase_add_loop_test(tests, opaque_stays_opaque_and_grey_stays_grey, 0, count);
    tcase_add_loop_test(tests, best_has_less_error, 0, count);
    tcase_add_loop_test(tests, normals_are_fitted_by_angle, 0, count);
    tcase_add_loop_test(tests, a_short_row_repeats_its_last_texel, 0, NMTI_COUNT(fitted));
    tcase_add_loop_test(tests, every_cpu_target_gives_the_same_bytes, 0, NMTI_COUNT(fitted));
    tcase_add_test(tests, bc4_holds_eight_neighbouring_values_exactly);
    tcase_add_test(tests, invalid_uastc_is_magenta);
}
