/* Work that is done on a guess, and is undone if the guess was wrong. */
#ifndef NMTI_BASE_ATTEMPT_H
#define NMTI_BASE_ATTEMPT_H

#include "base/output.h"

typedef struct nmti_attempt {
    nmti_task *task;
    nmt_job job; /* with the caller's own callbacks */
    nmti_output *last_output;
    struct nmti_held_event *newest;
    bool lost_event;
} nmti_attempt;

/* From now on, notes and warnings are held back. */
void nmti_attempt_begin(nmti_attempt *attempt, nmti_task *task);

/* Passes them on if `keep`. Otherwise drops them, and the outputs that the attempt opened. */
bool nmti_attempt_end(nmti_attempt *attempt, bool keep);

#endif
