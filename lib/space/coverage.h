/* Private to atlas.c: rasterises pieces into the runs of one band. */
#ifndef NMTI_SPACE_COVERAGE_H
#define NMTI_SPACE_COVERAGE_H

#include "space/atlas.h"

typedef struct nmti_atlas_builder {
    nmti_task *task;
    nmti_atlas *atlas;
    nmti_bins bins; /* of the pieces from `first` to `end` */
    size_t first, end;

    nmti_mask inside;   /* what faces inside the tile cover; no words until they are all drawn */
    nmti_mask isolated; /* texels with no covered neighbour */
    uint64_t most_overlap_texels, most_overlap_runs; /* in a band */
} nmti_atlas_builder;

/* The texels whose centres a piece covers. */
typedef void nmti_cover_centres_fn(const nmti_atlas_builder *builder, size_t band);
NMTI_DECLARE_KERNEL(nmti_cover_centres);

/* Conservative coverage: the isolated texels that a piece touches. Texels beside an island are left
 * to the padding. */
typedef nmti_cover_centres_fn nmti_cover_isolated_fn;
NMTI_DECLARE_KERNEL(nmti_cover_isolated);

#endif
