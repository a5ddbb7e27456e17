#include "base/cpu.h"
#include "base/endian.h"
#include "codec/decode.h"

#define MAX_SUBSETS 3
#define PARTITIONS 64
#define FULL_WEIGHT 64

/* Every field but `subsets` is a number of bits. The low bits are the specification's P-bits. */
typedef struct mode {
    uint8_t subsets, partition, rotation, index_choice, colour, alpha;
    uint8_t endpoint_low_bits, subset_low_bits, index, second_index;
} mode;

static const mode modes[8] = {{3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0},
                              {3, 6, 0, 0, 5, 0, 0, 0, 2, 0}, {2, 6, 0, 0, 7, 0, 1, 0, 2, 0},
                              {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
                              {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0}};

/* For two subsets and for three: the subset of each texel, in two bits. */
static const uint32_t subsets_of[2][PARTITIONS] = {
    {0x50505050, 0x40404040, 0x54545454, 0x54505040, 0x50404000, 0x55545450, 0x55545040,
     0x54504000, 0x50400000, 0x55555450, 0x55544000, 0x54400000, 0x55555440, 0x55550000,
     0x55555500, 0x55000000, 0x55150100, 0x00004054, 0x15010000, 0x00405054, 0x00004050,
     0x15050100, 0x05010000, 0x40505054, 0x00404050, 0x05010100, 0x14141414, 0x05141450,
     0x01155440, 0x00555500, 0x15014054, 0x05414150, 0x44444444, 0x55005500, 0x11441144,
     0x05055050, 0x05500550, 0x11114444, 0x41144114, 0x44111144, 0x15055054, 0x01055040,
     0x05041050, 0x05455150, 0x14414114, 0x50050550, 0x41411414, 0x00141400, 0x00041504,
     0x00105410, 0x10541000, 0x04150400, 0x50410514, 0x41051450, 0x05415014, 0x14054150,
     0x41050514, 0x41505014, 0x40011554, 0x54150140, 0x50505500, 0x00555050, 0x15151010,
     0x54540404},
    {0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0,
     0x5a5a5050, 0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4,
     0xa9a59450, 0x2a0a4250, 0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454,
     0x6a6a4040, 0xa4a45000, 0x1a1a0500, 0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400,
     0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200, 0xa9a58000, 0x5090a0a8, 0xa8a09050,
     0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50, 0x500aa550, 0xaaaa4444,
     0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600, 0xaa444444,
     0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
     0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44,
     0x2a4a5254}};

/* A bit for each texel whose index is stored without its high bit. */
static const uint16_t anchors_of[2][PARTITIONS] = {
    {0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001,
     0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x0005, 0x0101, 0x0005, 0x0005, 0x0101,
     0x0101, 0x8001, 0x0005, 0x0101, 0x0005, 0x0005, 0x0101, 0x0101, 0x0005, 0x0005, 0x8001,
     0x8001, 0x0041, 0x0101, 0x0005, 0x0101, 0x8001, 0x8001, 0x0005, 0x0101, 0x0005, 0x0005,
     0x0005, 0x8001, 0x8001, 0x0041, 0x0041, 0x0005, 0x0041, 0x0101, 0x8001, 0x8001, 0x0005,
     0x0005, 0x8001, 0x8001, 0x8001, 0x8001, 0x8001, 0x0005, 0x0005, 0x8001},
    {0x8009, 0x0109, 0x8101, 0x8009, 0x8101, 0x8009, 0x8009, 0x8101, 0x8101, 0x8101, 0x8041,
     0x8041, 0x8041, 0x8021, 0x8009, 0x0109, 0x8009, 0x0109, 0x8101, 0x8009, 0x8009, 0x0109,
     0x8041, 0x0501, 0x0029, 0x8101, 0x0141, 0x0441, 0x8101, 0x8021, 0x8401, 0x8101, 0x8101,
     0x8009, 0x8009, 0x0421, 0x0441, 0x0501, 0x0301, 0x8401, 0x8041, 0x8009, 0x8101, 0x8021,
     0x8009, 0x8041, 0x8041, 0x8101, 0x8009, 0x8009, 0x8021, 0x8021, 0x8021, 0x8101, 0x8021,
     0x8401, 0x8021, 0x8401, 0x8101, 0xa001, 0x8009, 0x9001, 0x8009, 0x0109}};

/* Interpolation weights, by the number of bits in an index. */
static const uint8_t weights_of[5][16] = {
    [2] = {0, 21, 43, 64},
    [3] = {0, 9, 18, 27, 37, 46, 55, 64},
    [4] = {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64}};

/* Four channels of 16 bits, so that one multiplication blends them all. */
typedef uint64_t wide_texel;
#define EACH_CHANNEL 0x0001000100010001u
#define ALPHA_CHANNEL 0xffff000000000000u

typedef struct block_bits {
    uint64_t low, high;
} block_bits;

/* Removes the lowest `count` bits, fewer than 64. */
NMTI_INLINE uint64_t take(block_bits *bits, uint32_t count)
{
    uint64_t taken = bits->low & (((uint64_t)1 << count) - 1);
    if (count)
        *bits = (block_bits){bits->low >> count | bits->high << (64 - count), bits->high >> count};
    return taken;
}

NMTI_INLINE void read_endpoints(mode m, block_bits *bits, wide_texel *endpoints)
{
    uint32_t count = 2u * m.subsets, low_bits = m.endpoint_low_bits | m.subset_low_bits;
    uint64_t channels[4];
    for (int c = 0; c < 4; c++)
        channels[c] = take(bits, count * (c < 3 ? m.colour : m.alpha));
    uint64_t lows = take(bits, count * m.endpoint_low_bits + m.subsets * m.subset_low_bits);
    for (uint32_t e = 0; e < count; e++) {
        uint32_t low = lows >> (e >> m.subset_low_bits) & 1;
        endpoints[e] = 0;
        for (int c = 0; c < 4; c++) {
            uint32_t width = c < 3 ? m.colour : m.alpha;
            uint32_t value = (channels[c] >> e * width & ((1u << width) - 1)) << low_bits | low;
            value = width ? nmti_widen_to_byte(value, width + low_bits) : UINT8_MAX;
            endpoints[e] |= (wide_texel)value << 16 * c;
        }
    }
}

NMTI_INLINE void read_weights(block_bits *bits, uint32_t index_bits, uint32_t subsets,
                              uint32_t anchors, uint8_t *weights)
{
    uint64_t indices = take(bits, NMTI_BLOCK_TEXELS * index_bits - subsets);
    for (int i = 0; i < NMTI_BLOCK_TEXELS; i++) {
        uint32_t width = index_bits - (anchors >> i & 1);
        weights[i] = weights_of[index_bits][indices & ((1u << width) - 1)];
        indices >>= width;
    }
}

NMTI_INLINE wide_texel blend(const wide_texel ends[2], uint32_t weight)
{
    wide_texel sum =
        ends[0] * (FULL_WEIGHT - weight) + ends[1] * weight + FULL_WEIGHT / 2 * EACH_CHANNEL;
    return sum / FULL_WEIGHT & UINT8_MAX * EACH_CHANNEL;
}

/* A rotation swaps alpha with red, green or blue. */
NMTI_INLINE nmti_rgba8 narrow(wide_texel wide, uint32_t rotation)
{
    wide |= wide >> 8;
    nmti_rgba8 texel = (uint32_t)((wide & 0xffff) | (wide >> 16 & 0xffff0000));
    uint32_t shift = 8 * ((rotation + 3) % 4), difference = (texel >> shift ^ texel >> 24) & 0xff;
    return texel ^ difference << shift ^ difference << 24;
}

NMTI_INLINE void decode_in_mode(uint32_t number, block_bits bits, nmti_rgba8 *texels)
{
    mode m = modes[number];
    take(&bits, number + 1);
    uint64_t partition = take(&bits, m.partition);
    uint32_t rotation = (uint32_t)take(&bits, m.rotation);
    uint64_t colour_set = take(&bits, m.index_choice);
    uint32_t subsets = m.subsets > 1 ? subsets_of[m.subsets - 2][partition] : 0;
    uint32_t anchors = m.subsets > 1 ? anchors_of[m.subsets - 2][partition] : 1;

    wide_texel endpoints[2 * MAX_SUBSETS];
    uint8_t weights[2][NMTI_BLOCK_TEXELS];
    read_endpoints(m, &bits, endpoints);
    read_weights(&bits, m.index, m.subsets, anchors, weights[0]);
    if (m.second_index)
        read_weights(&bits, m.second_index, m.subsets, anchors, weights[1]);
    for (int i = 0; i < NMTI_BLOCK_TEXELS; i++) {
        const wide_texel *ends = endpoints + 2 * (subsets >> 2 * i & 3);
        wide_texel wide = blend(ends, weights[colour_set][i]);
        if (m.second_index)
            wide = (wide & ~ALPHA_CHANNEL) | (blend(ends, weights[!colour_set][i]) & ALPHA_CHANNEL);
        texels[i] = narrow(wide, rotation);
    }
}

void nmti_decode_bc7(const nmti_texel_format *format, const uint8_t *block,
                     nmti_rgba8 texels[NMTI_BLOCK_TEXELS])
{
    (void)format;
    block_bits bits = {nmti_get_le64(block), nmti_get_le64(block + 8)};
    /* Unrolled, so that each mode's widths are constants. */
#pragma GCC unroll 8
    for (uint32_t number = 0; number < NMTI_COUNT(modes); number++)
        if ((block[0] & -block[0]) == 1 << number)
            decode_in_mode(number, bits, texels);
    if (block[0] == 0)
        memset(texels, 0, NMTI_BLOCK_TEXELS * sizeof *texels);
}
