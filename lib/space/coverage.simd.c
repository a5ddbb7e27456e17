#include "space/coverage.h"

/* Pieces are set up in a loop of their own, where no branch depends on them. */
#define PIECES_AT_ONCE 32

NMTI_INLINE bool add_runs(const nmti_atlas_builder *b, nmti_atlas_band *band, nmti_run run,
                          nmti_interval columns)
{
    for (int32_t x = columns.first; x < columns.end; x += NMTI_LONGEST_RUN) {
        if (band->count == band->capacity) {
            nmti_run *runs =
                nmti_reserve(b->task, band->runs, &band->capacity, band->count + 1, sizeof run);
            if (!runs)
                return false;
            band->runs = runs;
        }
        run.first = x;
        run.length = NMTI_MIN(columns.end - x, NMTI_LONGEST_RUN);
        band->runs[band->count++] = run;
    }
    return true;
}

NMTI_INLINE void add_first(const nmti_atlas_builder *b, nmti_atlas_band *band, uint32_t piece,
                           int32_t y, nmti_interval columns, nmti_run_kind kind)
{
    add_runs(b, band,
             (nmti_run){.piece = piece, .row = (uint32_t)y % NMTI_ATLAS_ROWS, .kind = kind},
             columns);
    nmti_bits_set(nmti_mask_row(&b->atlas->covered, y), columns);
    band->covered += (uint32_t)(columns.end - columns.first);
}

static bool has_room_for_overlap(const nmti_atlas_builder *b, const nmti_atlas_band *band)
{
    return band->overlap_texels < b->most_overlap_texels &&
           band->count < band->covered + b->most_overlap_runs;
}

static void add_overlap(const nmti_atlas_builder *b, nmti_atlas_band *band, uint32_t piece,
                        int32_t y, nmti_interval columns)
{
    bool wrapped = b->inside.words;
    if (!has_room_for_overlap(b, band)) {
        band->overlap_truncated |= !wrapped;
        return;
    }
    nmti_run run = {.piece = piece,
                    .row = y % NMTI_ATLAS_ROWS,
                    .kind = wrapped ? NMTI_RUN_WRAPPED_OVERLAP : NMTI_RUN_OVERLAP};
    add_runs(b, band, run, columns);
    band->overlap_texels += (uint32_t)(columns.end - columns.first);
}

NMTI_INLINE void draw_span(const nmti_atlas_builder *b, nmti_atlas_band *band, uint32_t piece,
                           int32_t y, nmti_interval span)
{
    const uint64_t *covered = nmti_mask_row(&b->atlas->covered, y);
    while (span.first < span.end) {
        int32_t taken = nmti_bits_find(covered, span.first, span.end, true);
        if (taken > span.first)
            add_first(b, band, piece, y, (nmti_interval){span.first, taken}, NMTI_RUN_FIRST);
        span.first = nmti_bits_find(covered, taken, span.end, false);
        if (span.first > taken)
            add_overlap(b, band, piece, y, (nmti_interval){taken, span.first});
    }
}

/* The usual case, without the loops: a short span that nothing else lies on. */
NMTI_INLINE bool draw_free_span(nmti_atlas_band *band, const nmti_mask *covered, uint32_t piece,
                                int32_t y, nmti_interval span)
{
    uint32_t first = (uint32_t)span.first, length = (uint32_t)(span.end - span.first);
    if (length >= NMTI_WORD_BITS || band->count == band->capacity)
        return false;
    uint64_t bits = (1ull << length) - 1, *row = nmti_mask_row(covered, y);
    uint64_t low = bits << first % 64, high = bits >> 1 >> (63 - first % 64);
    uint64_t *low_word = row + NMTI_MIN(first / 64, covered->stride - 1);
    uint64_t *high_word = low_word + (high != 0);
    if ((*low_word & low) | (*high_word & high))
        return false;
    *low_word |= low;
    *high_word |= high;
    band->runs[band->count] =
        (nmti_run){piece, first, length, (uint32_t)y % NMTI_ATLAS_ROWS, NMTI_RUN_FIRST};
    band->count += length > 0;
    band->covered += length;
    return true;
}

NMTI_INLINE void draw_piece(const nmti_atlas_builder *b, nmti_atlas_band *band, uint32_t piece,
                            const nmti_triangle *t)
{
    int32_t firsts[NMTI_ATLAS_ROWS], ends[NMTI_ATLAS_ROWS], count = t->rows.end - t->rows.first;
    if (count == 1)
        nmti_triangle_spans(t, t->rows.first, 1, firsts, ends);
    else
        nmti_triangle_spans(t, t->rows.first, NMTI_ATLAS_ROWS, firsts, ends);
    for (int32_t i = 0, y = t->rows.first; i < count; i++, y++) {
        nmti_interval span = {firsts[i], ends[i]};
        if (b->inside.words) {
            NMTI_EACH_STRETCH (open, nmti_mask_row(&b->inside, y), span, false)
                draw_span(b, band, piece, y, open);
        } else if (!draw_free_span(band, &b->atlas->covered, piece, y, span)) {
            draw_span(b, band, piece, y, span);
        }
    }
}

/* Fills `open` with the columns that are not yet covered in every row. False if there are none. */
static bool find_open_columns(const nmti_mask *covered, nmti_interval rows, uint64_t *open)
{
    uint64_t any = 0;
    for (size_t word = 0; word < covered->stride; word++) {
        open[word] = 0;
        for (int32_t y = rows.first; y < rows.end; y++)
            open[word] |= nmti_mask_gaps(covered, y, word);
        any |= open[word];
    }
    return any;
}

/* The band is copied, as its neighbours in the array belong to other threads. */
void NMTI_KERNEL(nmti_cover_centres)(const nmti_atlas_builder *b, size_t number)
{
    nmti_atlas_band band = b->atlas->bands[number];
    nmti_interval rows = nmti_band_rows(b->atlas, number);
    size_t at = b->bins.starts[number], end = b->bins.starts[number + 1];
    while (at < end && nmti_running(b->task)) {
        /* Once no more overlap runs are kept, only pieces that reach a gap matter. */
        bool gaps_only = b->inside.words ? !has_room_for_overlap(b, &band) : band.overlap_truncated;
        uint64_t open[NMTI_MOST_WORDS];
        if (gaps_only && !find_open_columns(&b->atlas->covered, rows, open))
            break;
        nmti_triangle triangles[PIECES_AT_ONCE];
        uint32_t pieces[PIECES_AT_ONCE];
        size_t count = 0;
        for (size_t stop = NMTI_MIN(end, at + PIECES_AT_ONCE); at < stop; at++) {
            pieces[count] = (uint32_t)b->first + b->bins.items[at];
            if (!gaps_only || nmti_bits_any(open, b->atlas->pieces.columns[pieces[count]]))
                count +=
                    nmti_piece_setup(&b->atlas->pieces, pieces[count], rows, &triangles[count]);
        }
        for (size_t i = 0; i < count; i++)
            draw_piece(b, &band, pieces[i], &triangles[i]);
    }
    b->atlas->bands[number] = band;
}

/* A face that only just crosses the border is not drawn on the other side. */
static bool is_centred_on_map(const nmti_triangle *t, const nmti_mask *map)
{
    double x = (t->top.x + t->middle.x + t->bottom.x) / 3;
    double y = (t->top.y + t->middle.y + t->bottom.y) / 3;
    return x >= 0 && x <= map->width && y >= 0 && y <= map->height;
}

static void cover_conservatively(const nmti_atlas_builder *b, nmti_atlas_band *band, uint32_t piece,
                                 nmti_interval rows)
{
    const nmti_atlas *atlas = b->atlas;
    nmti_interval reach = atlas->pieces.rows[piece];
    nmti_triangle t;
    if (!nmti_piece_shape(&atlas->pieces, piece, &t) || !is_centred_on_map(&t, &atlas->covered))
        return;
    for (int32_t y = NMTI_MAX(rows.first, reach.first); y < NMTI_MIN(rows.end, reach.end); y++) {
        const uint64_t *row = nmti_mask_row(&b->isolated, y);
        if (!nmti_bits_any(row, atlas->pieces.columns[piece]))
            continue;
        nmti_interval touched = nmti_triangle_touched(&t, y, atlas->pieces.columns[piece]);
        NMTI_EACH_STRETCH (isolated, row, touched, true)
            NMTI_EACH_STRETCH (open, nmti_mask_row(&atlas->covered, y), isolated, false)
                for (int32_t x = open.first; x < open.end; x++)
                    add_first(b, band, piece, y, (nmti_interval){x, x + 1}, NMTI_RUN_CONSERVATIVE);
    }
}

void NMTI_KERNEL(nmti_cover_isolated)(const nmti_atlas_builder *b, size_t number)
{
    nmti_interval rows = nmti_band_rows(b->atlas, number);
    uint64_t in_any_row[NMTI_MOST_WORDS] = {0};
    for (int32_t y = rows.first; y < rows.end; y++)
        for (size_t word = 0; word < b->isolated.stride; word++)
            in_any_row[word] |= nmti_mask_row(&b->isolated, y)[word];
    for (size_t i = b->bins.starts[number]; i < b->bins.starts[number + 1]; i++) {
        uint32_t piece = (uint32_t)b->first + b->bins.items[i];
        if (nmti_bits_any(in_any_row, b->atlas->pieces.columns[piece]))
            cover_conservatively(b, &b->atlas->bands[number], piece, rows);
    }
}
