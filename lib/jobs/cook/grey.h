/* Finds the one channel in which a file holds roughness, height or the like. */
#ifndef NMTI_JOBS_COOK_GREY_H
#define NMTI_JOBS_COOK_GREY_H

#include "image/picture.h"

#define NMTI_NO_CHANNEL (-1)

/* The picture's sample must be complete. NMTI_NO_CHANNEL if it is in colour, so that its name
 * cannot be right, or does not say enough. */
int nmti_grey_channel(const nmti_picture *picture, nmt_role role);

/* The same for a packed file, whose name puts the role in `channel` of RGBA. */
int nmti_packed_channel(const nmti_picture *picture, int channel, bool packs_alpha);

#endif
