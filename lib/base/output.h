/* Files written by a task. Bytes go to a temporary file, or to memory if the job has storage.
 * nmti_task_end() puts all in place. */
#ifndef NMTI_BASE_OUTPUT_H
#define NMTI_BASE_OUTPUT_H

#include "base/input.h"

typedef struct nmti_output nmti_output;

/* "-" is standard output. Refuses a file that the task reads, unless the job is in place.
 * Touches nothing until the first write. */
nmti_output *nmti_output_open(nmti_task *task, const char *path);

/* An output that is never put anywhere: nmti_output_bytes() gives what was written to it.
 * Both are released with the memory of the task. */
nmti_output *nmti_output_in_memory(nmti_task *task);
bool nmti_output_bytes(nmti_output *output, nmti_bytes *bytes);

/* Appends after the last byte written. One thread at a time. */
bool nmti_write(nmti_output *output, const void *data, size_t size);

/* Every output can seek, pipes too. Threads may write to different ranges at once. */
bool nmti_write_at(nmti_output *output, uint64_t offset, const void *data, size_t size);

/* Appends a range of `input`, in constant memory. */
bool nmti_write_from(nmti_output *output, const nmti_input *input, size_t offset, size_t size);

/* Closes a complete output early, so that a task can have more outputs than open files. */
bool nmti_output_finish(nmti_output *output);

uint64_t nmti_output_size(const nmti_output *output);

/* Drops the outputs that were opened after `last`, which may be NULL. */
void nmti_outputs_discard(nmti_task *task, nmti_output *last);

/* For nmti_task_end(): puts the outputs in place if `keep`, and frees them. */
bool nmti_outputs_close(nmti_task *task, bool keep);

#endif
