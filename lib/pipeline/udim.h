/* Paths that stand for a set of UDIM tiles. */
#ifndef NMTI_PIPELINE_UDIM_H
#define NMTI_PIPELINE_UDIM_H

#include "space/change.h"
#include "space/pieces.h"

#define NMTI_UDIM_TOKEN "<UDIM>"
#define NMTI_LAST_UDIM 1999

/* `pattern` holds the token, once or more. */
char *nmti_udim_path(nmti_task *task, const char *pattern, int tile);

/* The tile that a name such as "hero.1002.png" gives, if the surfaces use it; otherwise 0. */
int nmti_udim_in_name(const char *path, nmti_surfaces surfaces);

/* Fails the task, as none of the tiles exists. */
bool nmti_refuse_no_tiles(nmti_task *task);

#endif
