/* The two ends of a public call. */
#ifndef NMTI_BASE_CALL_H
#define NMTI_BASE_CALL_H

#include "base/task.h"

/* `job` may be NULL. */
void nmti_task_begin(nmti_task *task, const nmt_job *job);

/* If `ok`, puts every output in place; otherwise discards them. Then frees the task's memory. */
nmt_status nmti_task_end(nmti_task *task, bool ok, nmt_error *err);

#endif
