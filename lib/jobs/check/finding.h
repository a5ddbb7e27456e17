/* Adding a finding about one picture, with its size and its remedy. */
#ifndef NMTI_JOBS_CHECK_FINDING_H
#define NMTI_JOBS_CHECK_FINDING_H

#include "jobs/check/image.h"

nmti_effect nmti_check_effect(const nmti_check *check, nmti_fault fault);

/* The size of reversed green (axis 1) or red (axis 0). */
double nmti_check_flip_degrees(const nmti_check *check, int axis);

/* A finding with `degrees` says so in its message, and is only a note if that is too few to see.
 * With `settings`, its remedy is the conversion that has them; otherwise it is the comparison of
 * both conventions, unless the finding has its own. */
bool nmti_check_add(nmti_check *check, nmt_finding finding, const nmt_remedy *settings);

nmt_remedy *nmti_check_with_output(const nmti_check *check, nmt_remedy *command);

#endif
