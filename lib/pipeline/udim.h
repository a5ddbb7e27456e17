/* Paths that stand for a set of UDIM tiles. */
#ifndef NMTI_PIPELINE_UDIM_H
#define NMTI_PIPELINE_UDIM_H

#include "pipeline/analysis.h"
#include "space/pieces.h"

/* `pattern` holds the token, once or more. */
char *nmti_udim_path(nmti_task *task, const char *pattern, int tile);

/* The tile that a name such as "hero.1002.png" gives, if the surfaces use it; otherwise 0. */
int nmti_udim_in_name(const char *path, nmti_surfaces surfaces);

typedef struct nmti_udim_set {
    const char *first;         /* the path of its first tile */
    nmt_convention convention; /* unknown if no tile shows one, or if tiles disagree */
} nmti_udim_set;

/* Analyses each tile, for a verdict that then stands in for the tiles that show none. */
bool nmti_judge_tiles(nmti_task *task, const char *pattern, const char *layer,
                      nmti_analysis_opts opts, nmti_udim_set *set);

/* Fails the task, as none of the tiles exists. */
bool nmti_refuse_no_tiles(nmti_task *task);

#endif
