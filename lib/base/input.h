/* Files read by a task: from the disk, or from the job's storage if it has one. */
#ifndef NMTI_BASE_INPUT_H
#define NMTI_BASE_INPUT_H

#include "base/memory.h"
#include "platform/file.h"

typedef struct nmti_input {
    nmti_bytes bytes;
    bool mapped; /* false where the bytes are ordinary memory */
} nmti_input;

/* Gives the whole file ("-" is standard input) until the task ends or releases it. Reports it as a
 * dependency, and guards it from being replaced by an output. Nothing follows the last byte.
 * The error does not name the file: see nmti_blame(). */
bool nmti_input_open(nmti_task *task, const char *path, nmti_input *input);

/* Says that a range will not be needed soon, so that streaming takes constant memory. */
void nmti_input_evict(const nmti_input *input, size_t offset, size_t size);

/* The same for a reader that has reached `offset`, every few megabytes. `*evicted` starts at 0. */
void nmti_input_evict_behind(const nmti_input *input, size_t *evicted, size_t offset);

/* These three make nothing a dependency. With a NULL task they look at the disk. */
nmti_file_info nmti_inspect(const nmti_task *task, const char *path, bool follow_link);
void nmti_list_folder(const nmti_task *task, const char *folder, nmti_name_fn *visit, void *self);
/* Reads up to `size` first bytes of a regular file. */
size_t nmti_input_peek(const nmti_task *task, const char *path, uint8_t *head, size_t size);

/* The path by which the task opened this file, or NULL if it did not. */
const char *nmti_input_path_of(nmti_task *task, nmti_file_info file);

void nmti_inputs_forget(nmti_task *task);

/* Fails the task with "`doing` `path`: what errno means". `path` may be NULL. */
bool nmti_fail_errno(nmti_task *task, const char *doing, const char *path);

#endif
