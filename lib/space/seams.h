/* UV seams as evidence. A baked surface is smooth across them, whichever way its islands are
 * turned, so the right reading of red and green is the one that closes them. */
#ifndef NMTI_SPACE_SEAMS_H
#define NMTI_SPACE_SEAMS_H

#include "normal/detect.h"
#include "space/change.h"

/* Each side's corners are places in `indices`. Both sides begin at the same point. */
typedef struct nmti_seam {
    const nmti_surface *surface;
    struct nmti_seam_side {
        uint32_t from, to;
    } sides[2];
} nmti_seam;

/* The edges of two triangles between which the UVs jump or are mirrored. Of very many, a sample. */
bool nmti_find_seams(nmti_task *task, nmti_surfaces surfaces, nmti_seam **seams, size_t *count);

/* Adds the seams' evidence to the `pixels` of a tangent-space map's verdict, unless the pixels
 * contradict it. The convention is the image's own: reversed
 * bitangents do not change it. With `udim` 0, the map repeats. Holds the picture. */
bool nmti_weigh_seams(nmti_picture *picture, nmti_surfaces surfaces, int udim,
                      nmti_verdict *verdict, bool *reversed_red);

#endif
