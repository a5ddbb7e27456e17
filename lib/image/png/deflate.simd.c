#include "image/png/deflate.h"
#include "base/simd.h"
#include "base/task.h"
#include "image/png/huffman.h"

#define END_OF_BLOCK 256
#define SHORTEST_MATCH 3
#define LONGEST_MATCH 258

/* Four codes then fit between two flushes. */
#define LONGEST_CODE 14

/* Counting every literal would take as long as coding it; a sample of this size is enough. */
#define LITERALS_WORTH_COUNTING 8192

/* Bit i is set where data[i] repeats data[i - 1]. */
NMTI_INLINE uint64_t repeats_at(const uint8_t *data)
{
    return i8x32_bits(u8x32_equal(u8x32_load(data), u8x32_load(data - 1))) |
           (uint64_t)i8x32_bits(u8x32_equal(u8x32_load(data + 32), u8x32_load(data + 31))) << 32;
}

/* Lists the runs, and then an empty one at `size`. */
static void find_runs(const uint8_t *data, size_t size, nmti_byte_run *runs)
{
    _Static_assert(NMTI_SHORTEST_RUN == 16, "the shifts below find 16 bits in a row");
    for (size_t at = 1; at + NMTI_SHORTEST_RUN <= size;) {
        uint64_t starts = repeats_at(data + at);
        starts &= starts >> 1;
        starts &= starts >> 2;
        starts &= starts >> 4;
        starts &= starts >> 8;
        if (!starts) {
            at += 64 - (NMTI_SHORTEST_RUN - 1);
            continue;
        }
        size_t start = at + (size_t)__builtin_ctzll(starts);
        if (start + NMTI_SHORTEST_RUN > size)
            break;
        uint64_t breaks;
        for (at = start; !(breaks = ~repeats_at(data + at)) && at + 64 < size;)
            at += 64;
        at = NMTI_MIN(at + (breaks ? (size_t)__builtin_ctzll(breaks) : 64), size);
        *runs++ = (nmti_byte_run){(uint32_t)start, (uint32_t)(at - start)};
    }
    *runs = (nmti_byte_run){(uint32_t)size, 0};
}

typedef struct match {
    unsigned symbol, extra;
    uint8_t extra_bits;
} match;

/* RFC 1951, 3.2.5: four symbols for each number of extra bits. */
NMTI_INLINE match match_of(unsigned length)
{
    unsigned excess = length - SHORTEST_MATCH;
    unsigned extra_bits = 29 - (unsigned)__builtin_clz(excess | 4);
    if (length == LONGEST_MATCH)
        return (match){NMTI_DEFLATE_SYMBOLS - 1, 0, 0};
    return (match){END_OF_BLOCK + 1 + 4 * extra_bits + (excess >> extra_bits),
                   excess & ((1u << extra_bits) - 1), (uint8_t)extra_bits};
}

/* How much of a run its next match takes, leaving nothing or enough for another. */
NMTI_INLINE unsigned next_match_length(uint32_t left)
{
    return left <= LONGEST_MATCH ? left : NMTI_MIN(left - SHORTEST_MATCH, LONGEST_MATCH);
}

static void count_symbols(const uint8_t *data, size_t size, const nmti_byte_run *runs,
                          uint32_t *counts)
{
    size_t literals = size;
    for (const nmti_byte_run *run = runs; run->length; run++) {
        literals -= run->length;
        for (uint32_t left = run->length, length; left > 0; left -= length) {
            length = next_match_length(left);
            counts[match_of(length).symbol]++;
        }
    }

    /* The step shares no factor with a texel's size, so that every channel is seen. */
    size_t step = literals / LITERALS_WORTH_COUNTING | 1;
    step += step % 3 == 0 ? 2 : 0;
    uint32_t seen[4][256] = {{0}};
    size_t at = 0;
    for (unsigned turn = 0; at < size; runs++) {
        for (; at < runs->start; at += step)
            seen[turn++ % 4][data[at]]++;
        at += runs->length;
    }
    /* A literal that a sample missed still needs a code. */
    for (int literal = 0; literal < 256; literal++) {
        uint32_t sum = seen[0][literal] + seen[1][literal] + seen[2][literal] + seen[3][literal];
        counts[literal] = sum * (uint32_t)step + (step > 1);
    }
    counts[END_OF_BLOCK] = 1;
}

NMTI_INLINE void put_symbol(nmti_bit_writer *writer, const nmti_huffman_code *code, size_t symbol)
{
    nmti_bits_put(writer, code->bits[symbol], code->lengths[symbol]);
}

/* Combines the codes outside the writer, which shortens the dependency chain. */
NMTI_INLINE nmti_bit_writer four_literals(const nmti_huffman_code *code, const uint8_t *data)
{
    nmti_bit_writer group = {0};
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        put_symbol(&group, code, data[i]);
    return group;
}

NMTI_INLINE void put_literals(nmti_bit_writer *writer, const nmti_huffman_code *code,
                              const uint8_t *data, const uint8_t *end)
{
    for (; end - data >= 4; data += 4) {
        nmti_bit_writer group = four_literals(code, data);
        nmti_bits_put(writer, group.bits, group.count);
        nmti_bits_flush(writer);
    }
    /* Without branches, which would be mispredicted at every run. */
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        uint64_t wanted = -(uint64_t)(i < end - data);
        nmti_bits_put(writer, code->bits[data[i]] & wanted, code->lengths[data[i]] & wanted);
    }
    nmti_bits_flush(writer);
}

NMTI_INLINE void put_run(nmti_bit_writer *writer, const nmti_huffman_code *code, uint32_t left)
{
    for (uint32_t length; left > 0; left -= length) {
        length = next_match_length(left);
        match m = match_of(length);
        put_symbol(writer, code, m.symbol);
        nmti_bits_put(writer, m.extra, m.extra_bits + 1); /* and the distance */
        nmti_bits_flush(writer);
    }
}

size_t NMTI_KERNEL(nmti_deflate)(const uint8_t *data, size_t size, nmti_byte_run *runs,
                                 uint8_t *out)
{
    uint32_t counts[NMTI_DEFLATE_SYMBOLS] = {0};
    nmti_huffman_code code;
    find_runs(data, size, runs);
    count_symbols(data, size, runs, counts);
    nmti_huffman_build(counts, NMTI_DEFLATE_SYMBOLS, LONGEST_CODE, &code);

    nmti_bit_writer header = {.next = out};
    nmti_huffman_begin_block(&header, &code);
    nmti_bit_writer writer = header; /* a copy whose address never escapes stays in registers */
    for (size_t at = 0; at < size; runs++) {
        put_literals(&writer, &code, data + at, data + runs->start);
        put_run(&writer, &code, runs->length);
        at = runs->start + runs->length;
    }
    put_symbol(&writer, &code, END_OF_BLOCK);

    /* An empty stored block reaches the next byte. */
    nmti_bits_put(&writer, 0, 3);
    nmti_bits_put(&writer, 0, -writer.count & 7);
    nmti_bits_put(&writer, 0xffff0000, 32);
    nmti_bits_flush(&writer);
    return (size_t)(writer.next - out);
}
