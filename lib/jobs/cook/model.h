/* A model as one GLB file, with tangents and cooked textures. */
#ifndef NMTI_JOBS_COOK_MODEL_H
#define NMTI_JOBS_COOK_MODEL_H

#include "jobs/cook/run.h"

bool nmti_cook_model(nmti_cook_run *run);

#endif
