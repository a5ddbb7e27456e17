/* Paths as text. Results that are not part of the argument belong to the task. */
#ifndef NMTI_BASE_PATH_H
#define NMTI_BASE_PATH_H

#include "base/memory.h"

/* What follows the last slash. */
const char *nmti_path_name(const char *path);

/* Without the dot; "" if there is none. */
const char *nmti_path_extension(const char *path);

/* "." if the path has no folder. */
char *nmti_path_folder(nmti_task *task, const char *path);

char *nmti_path_with_extension(nmti_task *task, const char *path, const char *extension);

/* True if the job may replace its inputs, and `output` is the path of the file `input`. */
bool nmti_is_in_place(const nmti_task *task, const char *input, const char *output);

/* The job's named format, else its output's extension. */
const char *nmti_output_extension(const nmti_task *task);

#endif
