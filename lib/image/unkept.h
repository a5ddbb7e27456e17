/* What a file holds that a new one in its format would lack. */
#ifndef NMTI_IMAGE_UNKEPT_H
#define NMTI_IMAGE_UNKEPT_H

#include "image/format.h"

/* Adds to `metadata->unkept`, in words that follow "its": "layers". */
void nmti_cannot_keep(nmti_metadata *metadata, const char *format, ...) NMTI_PRINTF(2);

/* Refuses to replace a file whose `what` would be lost. Evaluates to false. */
bool nmti_refuse_replacing(nmti_task *task, const char *what);

/* For a writer that must leave out the origin's `what`: refuses, unless that loses nothing or is
 * allowed. */
bool nmti_may_leave_out(const nmti_write_opts *opts, const char *what);

#endif
