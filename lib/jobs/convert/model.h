/* normalmap-convert on a glTF model: each normal texture is converted, and nothing else changes. */
#ifndef NMTI_JOBS_CONVERT_MODEL_H
#define NMTI_JOBS_CONVERT_MODEL_H

#include "base/input.h"

/* `file` is the job's input. */
bool nmti_convert_model(nmti_task *task, nmti_input file, const nmt_convert_opts *opts,
                        nmt_convert_result *result);

#endif
