/* Builds a level of the multigrid from the one below. */
#ifndef NMTI_NORMAL_RELIEF_COARSEN_H
#define NMTI_NORMAL_RELIEF_COARSEN_H

#include "normal/relief/level.h"

/* Makes `coarse`, and the strays of `fine`. */
bool nmti_level_coarsen(nmti_task *task, nmti_level *fine, nmti_level *coarse);

#endif
