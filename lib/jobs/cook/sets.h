/* Groups loose textures into sets, by folder and name. */
#ifndef NMTI_JOBS_COOK_SETS_H
#define NMTI_JOBS_COOK_SETS_H

#include "jobs/cook/cooking.h"

/* Adds the recipes for the images that no model has taken, and marks those that it takes. */
bool nmti_plan_sets(nmt_cooking *cooking);

#endif
