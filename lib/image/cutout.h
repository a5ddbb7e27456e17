/* Alpha that is tested against a cutoff, as in leaves and fences. Filtering pulls it towards its
 * mean, so such shapes would fade away, or fill in, with distance. */
#ifndef NMTI_IMAGE_CUTOUT_H
#define NMTI_IMAGE_CUTOUT_H

#include "image/stream.h"

/* Shares of an image's texels. */
typedef struct nmti_alpha_shares {
    double clear, solid; /* within a tenth of 0, and of 1 */
    double covered;      /* at or above the cutoff */
} nmti_alpha_shares;

/* The image has alpha, and is interleaved integers or planar. */
bool nmti_measure_alpha(nmti_task *task, const nmti_image *image, float cutoff,
                        nmti_alpha_shares *shares);

/* Scales the alpha of a planar image so that the share `covered` passes the cutoff, as nearly as
 * any scale can do (Castano, "Computing Alpha Mipmaps", 2010). */
bool nmti_keep_coverage(nmti_task *task, nmti_image *image, float cutoff, double covered);

#endif
