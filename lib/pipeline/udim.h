/* Paths that stand for a set of UDIM tiles. */
#ifndef NMTI_PIPELINE_UDIM_H
#define NMTI_PIPELINE_UDIM_H

#include "space/pieces.h"

#define NMTI_UDIM_TOKEN "<UDIM>"
#define NMTI_LAST_UDIM 1999

/* `pattern` holds the token, once or more. */
char *nmti_udim_path(nmti_task *task, const char *pattern, int tile);

/* Fails the task, as none of the tiles exists. */
bool nmti_refuse_no_tiles(nmti_task *task);

#endif
