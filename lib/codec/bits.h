/* Reads and writes the fields of a 128-bit block, from its lowest bit up. */
#ifndef NMTI_CODEC_BITS_H
#define NMTI_CODEC_BITS_H

#include "base/cpu.h"
#include "base/endian.h"

#define NMTI_BLOCK_BYTES 16

typedef struct nmti_bits {
    uint64_t low, high;
} nmti_bits;

/* Removes the lowest `count` bits, fewer than 64. */
NMTI_INLINE uint64_t nmti_take_field(nmti_bits *bits, uint32_t count)
{
    uint64_t taken = bits->low & (((uint64_t)1 << count) - 1);
    if (count)
        *bits = (nmti_bits){bits->low >> count | bits->high << (64 - count), bits->high >> count};
    return taken;
}

typedef struct nmti_field_writer {
    nmti_bits bits;
    uint32_t count;
} nmti_field_writer;

/* `value` must fit in `count` bits, and those in the block. */
NMTI_INLINE void nmti_put_field(nmti_field_writer *out, uint64_t value, uint32_t count)
{
    uint32_t shift = out->count % 64;
    out->bits.low |= out->count < 64 ? value << shift : 0;
    out->bits.high |= out->count < 64 ? value >> 1 >> (63 - shift) : value << shift;
    out->count += count;
}

NMTI_INLINE void nmti_store_bits(uint8_t *block, nmti_bits bits)
{
    nmti_put_le64(block, bits.low);
    nmti_put_le64(block + 8, bits.high);
}

#endif
