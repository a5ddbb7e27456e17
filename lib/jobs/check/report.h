/* Building a report. Its text belongs to the task until nmti_report_detach(). A NULL string means
 * that an allocation has failed the task, so nmti_format() may be called in the arguments. */
#ifndef NMTI_JOBS_CHECK_REPORT_H
#define NMTI_JOBS_CHECK_REPORT_H

#include "image/stream.h"

/* `code` must be a literal. If `fix` is NULL, it is made from the remedy. */
bool nmti_report_add_finding(nmti_task *task, nmt_report *report, nmt_finding finding);

/* Runs a stream of 8-bit RGB into a figure. `caption` is a literal, or NULL for the thumbnail. */
bool nmti_report_add_figure(nmt_report *report, const char *caption, nmti_stream *stream);

/* Drops the findings whose codes are `ignored`, and makes the one command that fixes the rest. */
bool nmti_report_finish(nmti_task *task, nmt_report *report, const char *const *ignored);

/* A copy that outlives the task, in one block. */
nmt_report *nmti_report_detach(nmti_task *task, const nmt_report *report);

#endif
