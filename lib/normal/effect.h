/* How far a fault turns a map's normals, in degrees, measured on the picture's sample. */
#ifndef NMTI_NORMAL_EFFECT_H
#define NMTI_NORMAL_EFFECT_H

#include "normal/detect.h"

/* Shaders normalise, so a wrong length shows only where an engine rebuilds Z. Most published maps
 * differ by a few degrees between the two. This is the mean difference at which that shows. */
#define NMTI_VISIBLE_LENGTH_DEGREES 8.0
#define NMTI_VISIBLE_Z_DEGREES 2.0 /* a mean, likewise */
#define NMTI_MOST_BACKWARD 0.02    /* share; bakes have a few, where rays missed */

typedef enum nmti_fault {
    NMTI_FAULT_GREEN, /* reversed */
    NMTI_FAULT_RED,
    NMTI_FAULT_SWAPPED,
    NMTI_FAULT_READING, /* a shader takes it for plain RGB, but the verdict reads it otherwise */
    NMTI_FAULT_LENGTH,  /* shaders that read Z then differ from those that rebuild it */
    NMTI_FAULT_BACKWARD,
    NMTI_FAULT_DECODED, /* a loader converts it from sRGB */
} nmti_fault;

/* Of the texels that hold a normal. "Up to" leaves out the worst one in a hundred. */
typedef struct nmti_effect {
    double mean, up_to;
} nmti_effect;

nmti_effect nmti_effect_of(const nmti_sample *sample, const nmti_verdict *verdict,
                           nmti_fault fault);

/* The angle between the mean of the vectors and +Z. `mean` gets that mean's direction. */
double nmti_mean_tilt(const nmti_census *census, nmti_vec3 *mean);

#endif
