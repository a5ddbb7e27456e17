/* Which faces lie on which texels of a map, as runs along its rows. It depends on the UVs alone. */
#ifndef NMTI_SPACE_ATLAS_H
#define NMTI_SPACE_ATLAS_H

#include "space/mask.h"
#include "space/pieces.h"

#define NMTI_ATLAS_ROWS 8    /* in a band */
#define NMTI_BANDS_AT_ONCE 4 /* in one piece of work for a thread */

/* Overlap on a smaller share of the covered texels is taken as a slip in the unwrap, and ignored.
 */
#define NMTI_OVERLAP_TOLERANCE 0.005

#define NMTI_OVERLAP_REMEDY                                                 \
    NMTI_TRY(NMTI_ADD(MATERIAL), NMTI_ADD(OBJECT, NULL, "to choose faces"), \
             NMTI_ADD(OVERLAP, "first"))

/* Each covered texel is in one run of the first two kinds, and then in one overlap run for each
 * later face on it. Unless the atlas is `tiled`, a face that wraps into the tile gives way to those
 * inside. */
typedef enum nmti_run_kind {
    NMTI_RUN_FIRST,           /* the first face on these texels' centres */
    NMTI_RUN_CONSERVATIVE,    /* one texel that a thin face touches, though not at its centre */
    NMTI_RUN_OVERLAP,         /* a later face inside the tile */
    NMTI_RUN_WRAPPED_OVERLAP, /* a later face among those that wrap into the tile */
} nmti_run_kind;

typedef struct nmti_run {
    uint32_t piece;
    uint32_t first : 16, length : 11, row : 3, kind : 2; /* `row` is within the band */
} nmti_run;

#define NMTI_LONGEST_RUN 2040

typedef struct nmti_atlas_band {
    nmti_run *runs; /* a piece's runs are together */
    size_t count, capacity;
    uint64_t covered, overlap_texels;
    bool overlap_truncated; /* some overlap runs inside the tile were not kept */
} nmti_atlas_band;

typedef struct nmti_atlas {
    nmti_pieces pieces;
    nmti_atlas_band *bands;
    size_t band_count;
    /* Texels with a face on their centre, and isolated texels that a thin face touches. */
    nmti_mask covered;
    uint64_t covered_texels, overlap_texels;
    bool overlap_truncated;
    bool tiled; /* faces that wrap into the tile count as inside it */
} nmti_atlas;

/* Every surface must have UVs, and outlast the atlas. With `udim` 0, the map repeats. */
bool nmti_atlas_build(nmti_task *task, const nmti_surface *surfaces, size_t count, uint32_t width,
                      uint32_t height, int udim, nmti_atlas *atlas);

/* The same, but the atlas is `tiled` if some UV island spans several tiles. */
bool nmti_atlas_build_tiled(nmti_task *task, const nmti_surface *surfaces, size_t count,
                            uint32_t width, uint32_t height, int udim, nmti_atlas *atlas);

static inline nmti_interval nmti_band_rows(const nmti_atlas *atlas, size_t band)
{
    int32_t first = (int32_t)band * NMTI_ATLAS_ROWS;
    return (nmti_interval){first, NMTI_MIN(first + NMTI_ATLAS_ROWS, atlas->covered.height)};
}

static inline nmti_interval nmti_run_columns(nmti_run run)
{
    return (nmti_interval){run.first, run.first + run.length};
}

static inline const nmti_surface *nmti_atlas_surface(const nmti_atlas *atlas, uint32_t piece)
{
    return &atlas->pieces.surfaces[atlas->pieces.items[piece].surface];
}

/* Shares of the covered texels, 0..1, on which faces inside the tile lie on each other. */
typedef struct nmti_overlap {
    double any, of_materials; /* the second, where the faces' materials differ */
} nmti_overlap;

bool nmti_atlas_overlap(nmti_task *task, const nmti_atlas *atlas, nmti_overlap *overlap);

/* The texels of `others` that share the map with the atlas's faces: those of the same material, and
 * those that keep clear of it. `mask` gets no words if there are no `others`. */
bool nmti_atlas_neighbours(nmti_task *task, const nmti_atlas *atlas, const nmti_surface *others,
                           size_t count, int udim, nmti_mask *mask);

#endif
