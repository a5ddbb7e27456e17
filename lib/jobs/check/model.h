/* normalmap-check on a model. */
#ifndef NMTI_JOBS_CHECK_MODEL_H
#define NMTI_JOBS_CHECK_MODEL_H

#include "jobs/check/image.h"
#include "pipeline/model_maps.h"

typedef struct nmti_model_check {
    nmti_task *task;
    const nmt_check_opts *opts;
    nmti_model *model;
    nmti_model_maps maps;
    nmt_report *report;

    const nmt_remedy *bake;    /* makes or repairs the tangents */
    const nmt_remedy *fix;     /* converts it in place; each finding adds its options */
    const nmt_remedy *compare; /* shows what only an eye can settle */
} nmti_model_check;

/* `file` is the job's input. The report is detached. */
nmt_report *nmti_check_model(nmti_task *task, nmti_input file, const nmt_check_opts *opts);

/* Adds a report to `textures`, and its findings to the model's. */
bool nmti_check_model_map(nmti_model_check *check, const nmti_model_map *map);

#endif
