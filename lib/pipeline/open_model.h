/* Opens a model, and lends its importer the analysis of images. */
#ifndef NMTI_PIPELINE_OPEN_MODEL_H
#define NMTI_PIPELINE_OPEN_MODEL_H

#include "mesh/model.h"

/* True if the file is no image, and is a model by its content or name. */
bool nmti_is_model(nmti_bytes file, const char *path);

/* The error does not name the file: see nmti_blame(). */
nmti_model *nmti_read_model(nmti_task *task, nmti_input file, const char *path,
                            nmti_model_opts opts);
nmti_model *nmti_open_model(nmti_task *task, const char *path, nmti_model_opts opts);

#endif
