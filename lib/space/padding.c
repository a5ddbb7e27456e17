/* An exact distance transform, after Felzenszwalb and Huttenlocher (2012): the nearest covered
 * texel of each column, then the lower envelope of their parabolas along the row. */
#include "space/padding.h"

#include "base/threads.h"

#include <string.h>

/* Columns are searched this far by their bits, 64 at a time, and beyond it by a table. */
#define BLOCK_ROWS 64

static uint64_t border_of(const nmti_mask *covered, int32_t y, size_t word)
{
    uint64_t bits = nmti_mask_row(covered, y)[word], gaps = nmti_mask_gaps(covered, y, word);
    if (!bits)
        return 0;
    return bits & (gaps << 1 | gaps >> 1 | nmti_mask_gaps(covered, y, word - 1) >> 63 |
                   nmti_mask_gaps(covered, y, word + 1) << 63 |
                   nmti_mask_gaps(covered, y - 1, word) | nmti_mask_gaps(covered, y + 1, word));
}

/* Fills `table` for each block from the block before it, going down (1) or up (-1). */
static void tabulate(const nmti_padding *p, int32_t *table, int32_t blocks, int direction)
{
    const nmti_mask *border = &p->border;
    size_t width = (size_t)border->width;
    int32_t block = direction > 0 ? 0 : blocks - 1;
    memset(table + block * width, -1, width * sizeof *table);
    for (; block + direction >= 0 && block + direction < blocks; block += direction) {
        int32_t *next = table + (block + direction) * width;
        memcpy(next, table + block * width, width * sizeof *table);
        for (int32_t i = 0; i < BLOCK_ROWS; i++) {
            int32_t y = block * BLOCK_ROWS + (direction > 0 ? i : BLOCK_ROWS - 1 - i);
            for (size_t word = 0; y < border->height && word < border->stride; word++)
                for (uint64_t bits = nmti_mask_row(border, y)[word]; bits; bits &= bits - 1)
                    next[nmti_lowest_column(word, bits)] = y;
        }
    }
}

static bool plan_far_rows(nmti_task *task, nmti_padding *p)
{
    int32_t blocks = (p->border.height + BLOCK_ROWS - 1) / BLOCK_ROWS;
    p->above = nmti_alloc(task, (size_t)blocks * p->border.width, sizeof *p->above);
    p->below = nmti_alloc(task, (size_t)blocks * p->border.width, sizeof *p->below);
    if (!p->above || !p->below)
        return false;
    tabulate(p, p->above, blocks, 1);
    tabulate(p, p->below, blocks, -1);
    return true;
}

static void find_borders(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const nmti_padding *p = self;
    for (int32_t y = (int32_t)begin; y < (int32_t)end; y++)
        for (size_t word = 0; word < p->border.stride; word++)
            nmti_mask_row(&p->border, y)[word] = border_of(p->covered, y, word);
}

bool nmti_padding_find_border(nmti_task *task, nmti_padding *p)
{
    return (p->border.words ||
            nmti_mask_alloc(task, p->covered->width, p->covered->height, &p->border)) &&
           nmti_parallel_for(task, (size_t)p->border.height, NMTI_ROWS_AT_ONCE, find_borders, p);
}

bool nmti_padding_plan(nmti_task *task, nmti_padding *p)
{
    size_t words = p->border.stride * p->border.height;
    p->ranks = nmti_alloc(task, words, sizeof *p->ranks);
    if (!p->ranks)
        return false;
    for (size_t i = 0; i < words; i++) {
        p->ranks[i] = (uint32_t)p->border_count;
        p->border_count += nmti_bits_count(&p->border.words[i], 1);
    }
    p->values = nmti_alloc(task, p->border_count, sizeof *p->values);
    return p->values && (p->radius <= BLOCK_ROWS || plan_far_rows(task, p));
}

void nmti_padding_keep_border(const nmti_padding *p, nmti_vectors row)
{
    const uint64_t *border = nmti_mask_row(&p->border, (int32_t)row.row);
    nmti_vec3 *value = p->values + p->ranks[border - p->border.words];
    for (size_t word = 0; word < p->border.stride; word++)
        for (uint64_t bits = border[word]; bits; bits &= bits - 1) {
            int32_t x = nmti_lowest_column(word, bits);
            *value++ = (nmti_vec3){row.x[x], row.y[x], row.z[x]};
        }
}

/* A border texel, as seen from the row being padded. */
typedef struct site {
    int32_t x, y;
    int64_t offset; /* x^2 + dy^2: the squared distance from column c is offset - 2 x c + c^2 */
} site;

size_t nmti_padding_scratch_size(uint32_t width)
{
    return width * sizeof(site);
}

static void note_rows(int32_t rows[NMTI_WORD_BITS], uint64_t columns, int32_t y)
{
    for (; columns; columns &= columns - 1)
        rows[__builtin_ctzll(columns)] = y;
}

static uint64_t find_far_rows(const nmti_padding *p, int32_t y, size_t word, uint64_t columns,
                              int32_t rows[NMTI_WORD_BITS])
{
    uint64_t found = 0;
    for (; columns; columns &= columns - 1) {
        size_t at = (size_t)(y / BLOCK_ROWS) * p->border.width + nmti_lowest_column(word, columns);
        int32_t above = p->above[at], below = p->below[at];
        int32_t nearest = below < 0 || (above >= 0 && y - above <= below - y) ? above : below;
        rows[__builtin_ctzll(columns)] = nearest;
        found |= nearest >= 0 ? columns & -columns : 0;
    }
    return found;
}

/* Returns the columns of a word that offer a site, with the row of each in `rows`. */
static uint64_t find_nearest_rows(const nmti_padding *p, int32_t y, size_t word,
                                  int32_t rows[NMTI_WORD_BITS])
{
    const nmti_mask *border = &p->border;
    uint64_t found = nmti_mask_row(border, y)[word], missing = nmti_mask_gaps(p->covered, y, word);
    note_rows(rows, found, y);
    for (int32_t d = 1; missing && d <= NMTI_MIN(p->radius, BLOCK_ROWS); d++) {
        uint64_t above = y - d >= 0 ? nmti_mask_row(border, y - d)[word] & missing : 0;
        uint64_t below = y + d < border->height ? nmti_mask_row(border, y + d)[word] & missing : 0;
        if (!(above | below))
            continue;
        note_rows(rows, below, y + d);
        note_rows(rows, above, y - d);
        found |= above | below;
        missing &= ~found;
    }
    return p->above ? found | find_far_rows(p, y, word, missing, rows) : found;
}

/* True if `b` is nowhere nearer than both of its neighbours. */
static bool is_hidden(site a, site b, site c)
{
    return (c.offset - b.offset) * (b.x - a.x) <= (b.offset - a.offset) * (c.x - b.x);
}

/* The sites that are nearest to some point of the row, from left to right. */
static size_t find_sites(const nmti_padding *p, int32_t y, site *sites)
{
    size_t count = 0;
    for (size_t word = 0; word < p->border.stride; word++) {
        int32_t rows[NMTI_WORD_BITS];
        for (uint64_t bits = find_nearest_rows(p, y, word, rows); bits; bits &= bits - 1) {
            int64_t x = nmti_lowest_column(word, bits), row = rows[__builtin_ctzll(bits)];
            site next = {(int32_t)x, (int32_t)row, x * x + (row - y) * (row - y)};
            while (count >= 2 && is_hidden(sites[count - 2], sites[count - 1], next))
                count--;
            sites[count++] = next;
        }
    }
    return count;
}

static int64_t squared_distance(const site *s, int64_t x)
{
    return s->offset + x * (x - 2 * (int64_t)s->x);
}

static nmti_vec3 value_of(const nmti_padding *p, const site *s)
{
    size_t at = (size_t)s->y * p->border.stride + (uint32_t)s->x / NMTI_WORD_BITS;
    uint64_t earlier = p->border.words[at] & ~(UINT64_MAX << (uint32_t)s->x % NMTI_WORD_BITS);
    return p->values[p->ranks[at] + __builtin_popcountll(earlier)];
}

/* Returns the site that it came to. */
static const site *pad_gap(const nmti_padding *p, nmti_vectors row, nmti_interval gap,
                           const site *s, const site *last)
{
    int64_t reach = (int64_t)p->radius * p->radius;
    for (int32_t x = gap.first; x < gap.end; x++) {
        while (s < last && squared_distance(s + 1, x) < squared_distance(s, x))
            s++;
        if (squared_distance(s, x) <= reach) {
            nmti_vec3 v = value_of(p, s);
            row.x[x] = v.x, row.y[x] = v.y, row.z[x] = v.z;
        } else if (x > s->x && s == last) {
            break;
        } else {
            const site *ahead = x > s->x ? s + 1 : s;
            x = NMTI_MAX(x, ahead->x - p->radius - 1);
        }
    }
    return s;
}

void nmti_pad_row(const nmti_padding *p, nmti_vectors row, void *scratch)
{
    int32_t y = (int32_t)row.row;
    nmti_interval all = {0, p->border.width};
    const uint64_t *covered = nmti_mask_row(p->covered, y);
    if (nmti_bits_find(covered, 0, all.end, false) == all.end)
        return;
    size_t count = find_sites(p, y, scratch);
    if (count == 0)
        return;
    const site *s = scratch, *last = s + count - 1;
    NMTI_EACH_STRETCH (gap, covered, all, false) {
        if (!p->protected_texels)
            s = pad_gap(p, row, gap, s, last);
        else
            NMTI_EACH_STRETCH (open, nmti_mask_row(p->protected_texels, y), gap, false)
                s = pad_gap(p, row, open, s, last);
    }
}
