/* Writes colour or data at its target's size, with mips if that is a GPU texture. */
#ifndef NMTI_JOBS_COOK_LEVELS_H
#define NMTI_JOBS_COOK_LEVELS_H

#include "image/samples.h"
#include "jobs/cook/target.h"
#include "normal/widening.h"

typedef enum nmti_alpha_use {
    NMTI_ALPHA_IS_DATA,
    NMTI_ALPHA_IS_OPACITY,
    NMTI_ALPHA_IS_UNUSED,
} nmti_alpha_use;

typedef struct nmti_filtering {
    bool is_colour;
    nmti_alpha_use alpha;
    float cutoff;            /* at which opacity is tested; 0 if it is blended */
    bool finds_cutoff;       /* take 0.5 if the opacity looks like a cut-out */
    nmti_widening *widening; /* may be NULL */
} nmti_filtering;

/* Begins a stream of the picture as integers. Float colour is linear, and becomes sRGB. */
bool nmti_stream_for_cooking(nmti_stream *stream, nmti_picture *picture, bool is_colour,
                             const nmt_cook_opts *opts);

/* Runs a stream of interleaved integers into `output`. */
bool nmti_write_levels(nmti_stream *stream, nmti_filtering how, const nmti_target *target,
                       nmti_output *output);

#endif
