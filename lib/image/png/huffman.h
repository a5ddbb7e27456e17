/* Huffman codes, and a deflate block's description of them (RFC 1951, 3.2.2 and 3.2.7). */
#ifndef NMTI_IMAGE_PNG_HUFFMAN_H
#define NMTI_IMAGE_PNG_HUFFMAN_H

#include "base/endian.h"

#include <stddef.h>

#define NMTI_DEFLATE_SYMBOLS 286 /* 256 literals, the end of a block, 29 match lengths */

typedef struct nmti_huffman_code {
    uint64_t bits[NMTI_DEFLATE_SYMBOLS]; /* in the order that they are sent */
    uint8_t lengths[NMTI_DEFLATE_SYMBOLS];
} nmti_huffman_code;

/* A complete code for the symbols whose count is not 0, of which there must be at least two. */
void nmti_huffman_build(const uint32_t *counts, unsigned symbols, unsigned longest,
                        nmti_huffman_code *code);

/* Holds up to 63 bits, of which up to 7 stay after a flush. A flush writes 8 bytes. */
typedef struct nmti_bit_writer {
    uint8_t *next;
    uint64_t bits;
    uint8_t count;
} nmti_bit_writer;

static inline void nmti_bits_put(nmti_bit_writer *writer, uint64_t bits, uint8_t count)
{
    writer->bits |= bits << (writer->count & 63);
    writer->count += count;
}

static inline void nmti_bits_flush(nmti_bit_writer *writer)
{
    nmti_put_le64(writer->next, writer->bits);
    writer->next += writer->count >> 3;
    writer->bits >>= writer->count & 56;
    writer->count &= 7;
}

/* Begins a non-final block with this literal code. Its one distance, 1, is sent as a 0 bit. */
void nmti_huffman_begin_block(nmti_bit_writer *writer, const nmti_huffman_code *code);

#endif
