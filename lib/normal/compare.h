/* The difference between two images at each texel. */
#ifndef NMTI_NORMAL_COMPARE_H
#define NMTI_NORMAL_COMPARE_H

#include "base/vector.h"
#include "image/stream_side.h"

/* In place of a difference. */
#define NMTI_LEFT_OUT (-1.0f)
#define NMTI_UNMATCHED (-2.0f) /* left out, though one of the images has a value */

typedef struct nmti_comparison {
    nmt_metric metric;
    /* Planar, and all of one size. For angles the two are vectors; for distances they have the
     * same channels. `mask` may be NULL. */
    nmti_side *first, *second, *mask;
    nmti_mat3 turn_first; /* for angles; applied after the test for background */

    /* If asked for: [i][j] is the sum of second[i] * first[j] over the compared unit vectors. */
    bool wants_products;
    nmti_mat3 turn_second; /* for the products alone */
    double products[3][3];
} nmti_comparison;

/* Adds the first step of its own to a stream that has the sides: it yields the stream's layout, one
 * plane of differences. Texels past the sides' size are left out. */
bool nmti_stream_compare(nmti_stream *stream, nmti_comparison *comparison);

/* Adds steps that leave the differences as they are, and fill the statistics and counts of `result`
 * once the stream has run. Their memory does not depend on the image's size. */
bool nmti_stream_tally(nmti_stream *stream, nmt_diff_result *result);

/* Orders the axis maps by how well each, applied to the first map, makes it agree with the second.
 */
void nmti_rank_axes(const nmti_comparison *comparison, uint64_t texels, nmt_axes_fit *ranking);

#endif
