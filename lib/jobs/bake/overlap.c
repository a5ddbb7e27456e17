/* Whether faces that share texels, as the halves of a mirrored model do, need the same normals. */
#include "jobs/bake/samples.h"

#define MOST_TESTS 16384
#define SAME_COSINE 0.985f /* 10 degrees: the two halves of a sculpt are seldom cut alike */

typedef struct claim {
    const nmti_sheet *sheet;
    uint32_t piece;
} claim;

static const nmti_run *first_run_at(const nmti_atlas_band *band, uint32_t row, int32_t x)
{
    for (size_t i = 0; i < band->count; i++) {
        const nmti_run *run = &band->runs[i];
        if (run->kind <= NMTI_RUN_CONSERVATIVE && run->row == row && x >= run->first &&
            x < run->first + run->length)
            return run;
    }
    return NULL;
}

/* A copy of a face has the same corners, or two of them if its quad is split the other way. */
static bool is_copy(const nmti_triangle *a, const nmti_triangle *b)
{
    int shared = 0;
    for (int i = 0; i < 9; i++) {
        nmti_point p = a->corners[i / 3], q = b->corners[i % 3];
        shared += fabs(p.x - q.x) + fabs(p.y - q.y) < 0.5;
    }
    return shared >= 2;
}

static bool disagree(const nmti_baker *b, const claim claims[2], int32_t x, int32_t y)
{
    nmti_bake_samples s = {0};
    nmti_triangle triangles[2];
    for (int i = 0; i < 2; i++) {
        nmti_piece_shape(&claims[i].sheet->atlas.pieces, claims[i].piece, &triangles[i]);
        nmti_weights weights = nmti_triangle_weights(&triangles[i]);
        nmti_bake_samples_set(&s, claims[i].sheet, i, claims[i].piece,
                              nmti_weights_within(nmti_weights_at(&weights, x, y)));
    }
    if (claims[0].sheet != claims[1].sheet && !is_copy(&triangles[0], &triangles[1]))
        return true;
    float normals[3][NMTI_PACKET];
    nmti_bake_samples_trace(b, &s);
    nmti_bake_samples_turn(b, &s, NMTI_WORLD_TO_TANGENT, normals);
    return nmti_dot(nmti_packet_get(normals, 0), nmti_packet_get(normals, 1)) < SAME_COSINE;
}

double nmti_bake_disagreement(const nmti_baker *b, const nmti_sheet *sheet, const nmti_sheet *other)
{
    const nmti_atlas *atlas = &other->atlas;
    nmti_run_kind kind = other == sheet ? NMTI_RUN_OVERLAP : NMTI_RUN_FIRST;
    uint64_t texels = other == sheet ? atlas->overlap_texels : atlas->covered_texels;
    uint64_t step = texels / MOST_TESTS | 1, skip = step / 2, count = 0;
    for (size_t n = 0; texels && n < atlas->band_count && nmti_running(b->task); n++)
        for (size_t i = 0; i < atlas->bands[n].count; i++) {
            nmti_run run = atlas->bands[n].runs[i];
            if (run.kind != kind)
                continue;
            for (; skip < run.length; skip += step) {
                int32_t x = run.first + (int32_t)skip, y = (int32_t)n * NMTI_ATLAS_ROWS + run.row;
                const nmti_run *first = first_run_at(&sheet->atlas.bands[n], run.row, x);
                count += first &&
                         disagree(b, (claim[]){{sheet, first->piece}, {other, run.piece}}, x, y);
            }
            skip -= run.length;
        }
    return fmin((double)(count * step) / (double)sheet->atlas.covered_texels, 1);
}
