/* ASTC 4x4 with a weight for every texel: its modes, for the fitter, and their bits. */
#include "codec/encode.h"
#include "codec/pack.h"

#define ALPHA 3

/* The specification's colour endpoint modes, which serve as the ids. */
enum {
    L = 0,
    LA = 4,
    RGB = 8,
    RGBA = 12
};

/* The endpoints' range is not a choice: it is the largest that fits in the bits that are left. */
/* clang-format off */
#define MODE(id, kinds, weights, endpoints) \
    {id, NMTI_FOR_##kinds, {{NMTI_L##weights, NMTI_L##endpoints}, \
                            {NMTI_L##weights, NMTI_L##endpoints}}, NMTI_NO_P_BITS}

static const nmti_fit_shape shapes[] = {
    {1, 1, 0, 0,
     {MODE(L, GREY, 32, 256), MODE(LA, GREY_ALPHA, 24, 256), MODE(LA, GREY_ALPHA, 32, 192),
      MODE(RGB, RGB, 12, 256), MODE(RGB, RGB, 16, 192), MODE(RGB, RGB, 20, 96),
      MODE(RGB, RGB, 24, 64), MODE(RGB, RGB, 32, 32), MODE(RGBA, RGBA, 6, 256),
      MODE(RGBA, RGBA, 8, 192), MODE(RGBA, RGBA, 12, 96), MODE(RGBA, RGBA, 16, 48)}},
    {1, 2, 0, 0,
     {MODE(LA, GREY_ALPHA, 5, 256), MODE(LA, GREY_ALPHA, 6, 64), MODE(LA, GREY_ALPHA, 8, 8),
      MODE(RGB, RGB, 3, 256), MODE(RGB, RGB, 4, 160), MODE(RGB, RGB, 5, 48), MODE(RGB, RGB, 6, 16),
      MODE(RGBA, RGBA, 3, 128), MODE(RGBA, RGBA, 4, 48), MODE(RGBA, RGBA, 5, 16)}},
    {2, 1, NMTI_ASTC_TWO_SUBSETS, NMTI_ASTC_THREE_SUBSETS,
     {MODE(L, GREY, 16, 256), MODE(LA, GREY_ALPHA, 6, 128), MODE(LA, GREY_ALPHA, 8, 80),
      MODE(LA, GREY_ALPHA, 12, 32), MODE(RGB, RGB, 3, 64), MODE(RGB, RGB, 4, 40),
      MODE(RGB, RGB, 5, 32), MODE(RGB, RGB, 6, 24), MODE(RGB, RGB, 8, 16),
      MODE(RGBA, RGBA, 3, 20), MODE(RGBA, RGBA, 4, 16)}},
    {3, 1, NMTI_ASTC_THREE_SUBSETS, NMTI_ASTC_PARTITIONS,
     {MODE(LA, GREY_ALPHA, 5, 32), MODE(RGB, RGB, 4, 12)}},
};

/* Efforts: shapes, modes, starts, refinements, nudges, optimism, least gain, partitions. */
static const nmti_fit_codec astc = {
    NMTI_ASTC, shapes, nmti_astc_partitions,
    {{{3, 2, 1, 0, 0, 1.0f, 6, 64}, {4, 3, 5, 2, 4, 0.6f, 0, 64}},
     {{2, 1, 3, 0, 0, 1.0f, 2, 64}, {4, 2, 5, 1, 4, 0.7f, 0, 64}}}};
/* clang-format on */

/* The code for five trits or three quints, by the number that they spell. */
static const uint8_t trit_codes[243] = {
    0,   1,   2,   4,   5,   6,   8,   9,   10,  16,  17,  18,  20,  21,  22,  24,  25,  26,  3,
    7,   11,  19,  23,  27,  12,  13,  14,  32,  33,  34,  36,  37,  38,  40,  41,  42,  48,  49,
    50,  52,  53,  54,  56,  57,  58,  35,  39,  43,  51,  55,  59,  44,  45,  46,  64,  65,  66,
    68,  69,  70,  72,  73,  74,  80,  81,  82,  84,  85,  86,  88,  89,  90,  67,  71,  75,  83,
    87,  91,  76,  77,  78,  128, 129, 130, 132, 133, 134, 136, 137, 138, 144, 145, 146, 148, 149,
    150, 152, 153, 154, 131, 135, 139, 147, 151, 155, 140, 141, 142, 160, 161, 162, 164, 165, 166,
    168, 169, 170, 176, 177, 178, 180, 181, 182, 184, 185, 186, 163, 167, 171, 179, 183, 187, 172,
    173, 174, 192, 193, 194, 196, 197, 198, 200, 201, 202, 208, 209, 210, 212, 213, 214, 216, 217,
    218, 195, 199, 203, 211, 215, 219, 204, 205, 206, 96,  97,  98,  100, 101, 102, 104, 105, 106,
    112, 113, 114, 116, 117, 118, 120, 121, 122, 99,  103, 107, 115, 119, 123, 108, 109, 110, 224,
    225, 226, 228, 229, 230, 232, 233, 234, 240, 241, 242, 244, 245, 246, 248, 249, 250, 227, 231,
    235, 243, 247, 251, 236, 237, 238, 28,  29,  30,  60,  61,  62,  92,  93,  94,  156, 157, 158,
    188, 189, 190, 220, 221, 222, 31,  63,  95,  159, 191, 223, 124, 125, 126};
static const uint8_t quint_codes[125] = {
    0,   1,   2,   3,   4,   8,   9,   10,  11,  12,  16,  17,  18,  19,  20,  24,  25,  26,
    27,  28,  5,   13,  21,  29,  6,   32,  33,  34,  35,  36,  40,  41,  42,  43,  44,  48,
    49,  50,  51,  52,  56,  57,  58,  59,  60,  37,  45,  53,  61,  14,  64,  65,  66,  67,
    68,  72,  73,  74,  75,  76,  80,  81,  82,  83,  84,  88,  89,  90,  91,  92,  69,  77,
    85,  93,  22,  96,  97,  98,  99,  100, 104, 105, 106, 107, 108, 112, 113, 114, 115, 116,
    120, 121, 122, 123, 124, 101, 109, 117, 125, 30,  102, 103, 70,  71,  38,  110, 111, 78,
    79,  46,  118, 119, 86,  87,  54,  126, 127, 94,  95,  62,  39,  47,  55,  63,  7};
/* Writes up to five trits or three quints, with their code spread between their bits. */
NMTI_INLINE void put_group(nmti_field_writer *out, nmti_astc_range range, const uint8_t *levels,
                           uint32_t count, uint32_t base)
{
    static const uint8_t trit_starts[] = {0, 2, 4, 5, 7, 8}, quint_starts[] = {0, 3, 5, 7};
    const uint8_t *starts = base == 3 ? trit_starts : quint_starts;
    uint32_t number = 0, size = base == 3 ? 5 : 3;
    uint64_t bits = 0;
    range.base = (uint8_t)base;
#pragma GCC unroll 5
    for (uint32_t i = size; i-- > 0;) {
        nmti_stored_level stored = nmti_store_level(range, levels[i]);
        number = number * base + stored.digit;
        bits |= (uint64_t)stored.bits << (i * range.bits + starts[i]);
    }
    uint64_t code = base == 3 ? trit_codes[number] : quint_codes[number];
#pragma GCC unroll 5
    for (uint32_t i = 0; i < size; i++)
        bits |= (code & ((1u << starts[i + 1]) - (1u << starts[i]))) << (i + 1) * range.bits;
    count = NMTI_MIN(count, size);
    nmti_put_field(out, bits, count * range.bits + starts[count]);
}

/* The integer sequence encoding. Zeros must follow the levels, to the end of a group. */
#define SEQUENCE_ROOM (2 * NMTI_BLOCK_TEXELS + 8)
NMTI_INLINE void put_sequence(nmti_field_writer *out, nmti_astc_range range, const uint8_t *levels,
                              uint32_t count)
{
    if (range.base == 3)
        for (uint32_t i = 0; i < count; i += 5)
            put_group(out, range, levels + i, count - i, 3);
    else if (range.base == 5)
        for (uint32_t i = 0; i < count; i += 3)
            put_group(out, range, levels + i, count - i, 5);
    else
        for (uint32_t i = 0; i < count; i += 8)
            nmti_put_field(out, nmti_squeeze_bytes(nmti_get_le64(levels + i), range.bits),
                           NMTI_MIN(count - i, 8) * range.bits);
}

static uint64_t reversed(uint64_t bits)
{
    bits = (bits & 0x5555555555555555u) << 1 | (bits >> 1 & 0x5555555555555555u);
    bits = (bits & 0x3333333333333333u) << 2 | (bits >> 2 & 0x3333333333333333u);
    return __builtin_bswap64((bits & 0x0f0f0f0f0f0f0f0fu) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0fu));
}

/* A void-extent block with no extent. */
static nmti_bits pack_solid(nmti_rgba8 colour)
{
    nmti_bits bits = {0xfffffffffffffdfcu, 0};
    for (uint32_t c = 0; c < 4; c++)
        bits.high |= (uint64_t)(nmti_channel_of(colour, c) * 0x101) << 16 * c;
    return bits;
}

static void put_configuration(nmti_field_writer *out, const nmti_fitted_block *block)
{
    uint32_t weights = block->mode->planes[0].weights, range = weights % 6 + 2, grid_4x4 = 0x40;
    nmti_put_field(out, grid_4x4 | range >> 1 | (range & 1) << 4 | weights / 6 << 9, 10);
    nmti_put_field(out, block->shape->planes - 1u, 1);
    nmti_put_field(out, block->shape->subsets - 1u, 2);
    if (block->shape->subsets > 1)
        nmti_put_field(out, nmti_astc_seeds[block->partition_number], 12);
    nmti_put_field(out, block->mode->id, 4);
}

static uint32_t brightness(nmti_rgba8 colour)
{
    return nmti_channel_of(colour, 0) + nmti_channel_of(colour, 1) + nmti_channel_of(colour, 2);
}

/* A brighter first endpoint would ask the decoder for blue contraction. */
static void put_endpoints(nmti_field_writer *out, nmti_fitted_block *block)
{
    nmti_astc_range range = nmti_astc_ranges[block->mode->planes[0].endpoints];
    uint8_t levels[SEQUENCE_ROOM] = {0};
    nmti_line_count lines = {block->shape->subsets, block->shape->planes};
    uint32_t count = 0, id = block->mode->id;
    for (uint32_t subset = 0; subset < lines.subsets; subset++) {
        const nmti_rgba8 *ends = block->endpoints[subset];
        bool backwards = brightness(ends[0]) > brightness(ends[1]);
        for (uint32_t plane = 0; plane < lines.planes && id >= RGB; plane++)
            nmti_reverse_line(block, lines, subset, plane, backwards);
        for (uint32_t c = 0; c <= id / 4; c++)
            for (uint32_t end = 0; end < 2; end++)
                levels[count++] = (uint8_t)nmti_level_of_endpoint(
                    range, nmti_channel_of(ends[end], id == LA ? c * ALPHA : c));
    }
    put_sequence(out, range, levels, count);
}

/* The levels of a row, in every other byte. */
NMTI_INLINE uint64_t spread_row(const nmti_fitted_block *block, uint32_t plane, uint32_t y)
{
    uint64_t row = block->levels[plane][y / 2] >> y % 2 * 32 & UINT32_MAX;
    row = (row | row << 16) & 0x0000ffff0000ffffu;
    return (row | row << 8) & 0x00ff00ff00ff00ffu;
}

/* The weights run down from the top bit, with the planes interleaved. */
static nmti_bits pack_weights(const nmti_fitted_block *block)
{
    uint8_t levels[SEQUENCE_ROOM] = {0};
    uint32_t planes = block->shape->planes;
    if (planes == 2) {
        for (uint32_t y = 0; y < NMTI_BLOCK_SIDE; y++)
            nmti_put_le64(levels + 8 * y, spread_row(block, 0, y) | spread_row(block, 1, y) << 8);
    } else {
        nmti_put_le64(levels, block->levels[0][0]);
        nmti_put_le64(levels + 8, block->levels[0][1]);
    }
    nmti_field_writer out = {{0, 0}, 0};
    put_sequence(&out, nmti_astc_ranges[block->mode->planes[0].weights], levels,
                 planes * NMTI_BLOCK_TEXELS);
    if (planes == 2)
        nmti_put_field(&out, block->second_plane >> 1 | (block->second_plane & 1) << 1, 2);
    return (nmti_bits){reversed(out.bits.high), reversed(out.bits.low)};
}

static nmti_bits pack(nmti_fitted_block *block)
{
    if (!block->shape)
        return pack_solid(block->endpoints[0][0]);
    nmti_field_writer out = {{0, 0}, 0};
    put_configuration(&out, block);
    put_endpoints(&out, block);
    nmti_bits weights = pack_weights(block);
    return (nmti_bits){out.bits.low | weights.low, out.bits.high | weights.high};
}

void nmti_encode_astc_4x4(const nmti_texel_format *format, const nmti_block_row *row,
                          uint8_t *blocks)
{
    (void)format;
    nmti_fit_and_pack(&astc, pack, row, blocks);
}
