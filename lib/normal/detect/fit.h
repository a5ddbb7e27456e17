/* How well the slopes in a sample's patches fit a surface, in either convention. This is the test
 * of curl.h in small: it costs no pass over the picture, so every job can afford it. */
#ifndef NMTI_NORMAL_DETECT_FIT_H
#define NMTI_NORMAL_DETECT_FIT_H

#include "normal/detect/reading.h"

typedef struct nmti_agreement {
    float share;        /* 1 for a perfect surface, and near 0 for unrelated channels */
    float significance; /* in standard deviations, with each patch as one trial */
    float weight;       /* how many cells change enough to count */
    float curl;         /* as a share of all change: 0 for a surface, 0.5 for unrelated channels */
} nmti_agreement;

typedef struct nmti_fit {
    nmti_agreement as_read, swapped; /* the second with X and Y exchanged */
    /* Near 1 if all detail runs along one diagonal, or if X and Y change as one. Stripes of any two
     * colours then fit a surface. */
    float degenerate;
    float step; /* the root mean square distance between neighbouring vectors; infinite if none */
} nmti_fit;

/* Tables of random directions have a step of 1 and more. */
#define NMTI_NOISY_STEP 0.7f

nmti_fit nmti_fit_of(const nmti_sample *sample, nmti_reading reading);

/* Whether the slopes fit a surface beyond chance, with X and Y in their better order. */
bool nmti_fit_is_surface(const nmti_fit *fit);

/* Whether they plainly fit better with X and Y exchanged. */
bool nmti_fit_is_swapped(const nmti_fit *fit);

#endif
