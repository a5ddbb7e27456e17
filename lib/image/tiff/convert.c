/* Converts the less common TIFF samples: odd depths, signed, doubles, palettes and inverted grey.
 */
#include "base/endian.h"
#include "image/half.h"
#include "image/tiff/codec.h"

bool nmti_tiff_needs_converting(const nmti_tiff_file *file)
{
    bool same_kind =
        nmti_sample_is_float(file->stored.type) == (file->sample_format == SAMPLEFORMAT_IEEEFP);
    return !same_kind || file->bits != 8 * nmti_sample_size(file->stored.type) ||
           file->palette[0] || file->photometric == PHOTOMETRIC_MINISWHITE;
}

/* libtiff puts whole words in the machine's order. Other depths run from the highest bit down. */
static uint32_t integer_at(const uint8_t *from, size_t i, size_t bits)
{
    if (bits == 16 || bits == 32)
        return bits == 16 ? nmti_get_le16(from + 2 * i) : nmti_get_le32(from + 4 * i);
    return nmti_get_be32(from + i * bits / 8) << i * bits % 8 >> (32 - bits);
}

/* Unsigned integers as 0..1, and signed ones as -1..1. */
static double value_at(const nmti_tiff_file *file, const uint8_t *from, size_t i)
{
    unsigned bits = file->bits;
    if (bits == 64) {
        double value;
        memcpy(&value, from + i * sizeof value, sizeof value);
        return value;
    }
    uint32_t integer = integer_at(from, i, bits), largest = UINT32_MAX >> (32 - bits);
    if (file->sample_format == SAMPLEFORMAT_IEEEFP)
        return bits == 16 ? nmti_float_from_half((uint16_t)integer) : nmti_float_from_bits(integer);
    if (file->sample_format == SAMPLEFORMAT_UINT)
        return (double)integer / largest;
    uint32_t largest_signed = largest >> 1;
    return (integer > largest_signed ? (double)integer - largest - 1 : integer) / largest_signed;
}

static void put_value(nmt_sample type, void *to, size_t i, double value)
{
    if (type == NMT_U8)
        ((uint8_t *)to)[i] = (uint8_t)(value * UINT8_MAX + 0.5);
    else if (type == NMT_U16)
        ((uint16_t *)to)[i] = (uint16_t)(value * UINT16_MAX + 0.5);
    else if (type == NMT_F16)
        ((uint16_t *)to)[i] = nmti_half_from_float((float)value);
    else
        ((float *)to)[i] = (float)value;
}

static void look_up(const nmti_tiff_file *file, const uint8_t *from, size_t count, void *to)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t index = integer_at(from, i, file->bits);
        for (size_t c = 0; c < 3; c++) {
            if (file->stored.type == NMT_U8)
                ((uint8_t *)to)[3 * i + c] = (uint8_t)(file->palette[c][index] >> 8);
            else
                ((uint16_t *)to)[3 * i + c] = file->palette[c][index];
        }
    }
}

void nmti_tiff_convert(const nmti_tiff_file *file, const uint8_t *from, size_t count, void *to)
{
    if (file->palette[0]) {
        look_up(file, from, count, to);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        double value = value_at(file, from, i);
        put_value(file->stored.type, to, i,
                  file->photometric == PHOTOMETRIC_MINISWHITE ? 1 - value : value);
    }
}
