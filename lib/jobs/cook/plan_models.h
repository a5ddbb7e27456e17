/* Finds the files that go into each model, so that they are not cooked on their own too. */
#ifndef NMTI_JOBS_COOK_PLAN_MODELS_H
#define NMTI_JOBS_COOK_PLAN_MODELS_H

#include "jobs/cook/cooking.h"

/* Adds a recipe for each model, and marks it and its parts as taken. */
bool nmti_plan_models(nmt_cooking *cooking);

#endif
