/* The two images of a comparison and its mask: opened, checked, and read in step. */
#ifndef NMTI_JOBS_DIFF_INPUTS_H
#define NMTI_JOBS_DIFF_INPUTS_H

#include "normal/compare.h"
#include "pipeline/analysis.h"

enum {
    NMTI_DIFF_FIRST,
    NMTI_DIFF_SECOND,
    NMTI_DIFF_MASK,
    NMTI_DIFF_INPUTS
};

typedef struct nmti_diff_inputs {
    nmti_task *task;
    const nmt_diff_opts *opts;
    nmti_picture *pictures[NMTI_DIFF_INPUTS]; /* the mask may be NULL */
    nmt_encoding encodings[2];                /* AUTO while it is not known */
    bool guessed_wrong;                       /* an encoding that was just found is not rgb */
    nmti_side *sides[NMTI_DIFF_INPUTS];       /* of the latest pass */
} nmti_diff_inputs;

/* Fills the first two pictures, from the job's input and from `second`. */
bool nmti_diff_open_files(nmti_diff_inputs *inputs, const char *second);

/* Given those two: opens the mask, and checks the sizes. */
bool nmti_diff_prepare(nmti_diff_inputs *inputs);

/* Settles the encodings. Until then a pass takes integers for rgb; after a pass, this is free. */
bool nmti_diff_find_encodings(nmti_diff_inputs *inputs);

/* Begins a pass: gives `stream` and `comparison` the inputs as sides. */
bool nmti_diff_add_sides(nmti_diff_inputs *inputs, nmti_stream *stream,
                         nmti_comparison *comparison);

/* After a pass has failed: names the file at fault, unless it is the job's input. Returns false. */
bool nmti_diff_blame_side(const nmti_diff_inputs *inputs);

#endif
