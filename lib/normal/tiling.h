/* Whether an image is meant to repeat. */
#ifndef NMTI_NORMAL_TILING_H
#define NMTI_NORMAL_TILING_H

#include "image/resample.h"

/* An axis tiles if, in every channel, the step over the seam is like the steps beside it, or like
 * those of a pattern that repeats within the image. Takes any layout, and constant time. */
nmti_tiling nmti_image_tiling(const nmti_image *image);

/* The edges, across and down, that suit the tiling. Notes the choice. */
void nmti_choose_edges(nmti_task *task, nmti_tiling tiling, nmt_edge edges[2]);

#endif
