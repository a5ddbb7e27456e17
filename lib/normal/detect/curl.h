/* The slopes of a real surface have no curl; with green reversed they do. So each small tile of a
 * map, at each scale, can vote for the convention in which it is a surface. */
#ifndef NMTI_NORMAL_DETECT_CURL_H
#define NMTI_NORMAL_DETECT_CURL_H

#include "normal/map.h"

#define NMTI_SCALES 7   /* texels, then 2, 4 and up to 64 at a time */
#define NMTI_REGIONS 32 /* each way across the map */

/* Each vote is between -1 for dx and 1 for gl. */
typedef struct nmti_votes {
    float sum, size; /* of the votes, and of their absolute values */
} nmti_votes;

typedef enum nmti_tile_set {
    /* A straight diagonal ridge in one convention is a streak of padding in the other, and JPEG
     * can turn either into its mirror image. The safe tiles are the rest. */
    NMTI_SAFE_TILES,
    NMTI_ALL_TILES,
} nmti_tile_set;

typedef struct nmti_scale_votes {
    nmti_votes regions[2][NMTI_REGIONS * NMTI_REGIONS]; /* for each nmti_tile_set */
    /* All tiles again, but each counts by the square of its slopes, not once. */
    nmti_votes visible[NMTI_REGIONS * NMTI_REGIONS];
    double weight, agreement; /* sums of nmti_curl_tile's fields */
    double grey_weight, visible_weight, visible_agreement;
} nmti_scale_votes;

typedef struct nmti_curl_votes {
    nmti_scale_votes scales[NMTI_SCALES];
} nmti_curl_votes;

/* Returns votes that are counted when the stream of vectors has run. It overwrites the vectors. */
nmti_curl_votes *nmti_curl_votes_stream(nmti_stream *stream);

#endif
