/* One recipe being cooked: its sources, its outputs and its share of memory. */
#ifndef NMTI_JOBS_COOK_RUN_H
#define NMTI_JOBS_COOK_RUN_H

#include "jobs/cook/record.h"
#include "jobs/cook/target.h"

typedef struct nmti_cook_run {
    nmti_task *task;
    nmt_cooking *cooking;
    const nmt_cook_opts *opts;
    const nmti_recipe *recipe;
    nmti_record *record; /* the new one, which belongs to another task */
    uint64_t bytes;      /* that it expects to need */
    unsigned megabytes;  /* that it has reserved */
} nmti_cook_run;

/* Waits until the steps that are running leave room for this much, or until none is running.
 * It replaces the run's last reservation; 0 only gives that up. */
void nmti_run_reserve(nmti_cook_run *run, uint64_t bytes);

/* About what cooking it takes. */
uint64_t nmti_memory_for(const nmti_picture *picture);

/* Reads the header, and reserves memory. NULL, with the task still running, if `source` is NULL or
 * is in a form that cannot be decoded; it is then copied if `copies`. */
nmti_picture *nmti_run_open(nmti_cook_run *run, const nmti_asset *source, bool copies);

/* Names the source in the task's error, unless the step is about that file anyway. */
bool nmti_run_blame(const nmti_cook_run *run, const nmti_asset *source);

/* Adds an output to the record, and gives its path. `name` is below the folder. */
const char *nmti_run_claim(nmti_cook_run *run, const char *name, nmt_cook_action action,
                           nmt_role role);

/* Adds a source to the last output. It may be NULL, or have been added. */
bool nmti_run_credit(nmti_cook_run *run, const nmti_asset *source);

/* Opens the recipe's own output. */
nmti_output *nmti_run_output(nmti_cook_run *run, const nmti_target *target, nmt_role role);

/* Copies the source to the recipe's own output, once it has been found to decode. */
bool nmti_run_keep(nmti_cook_run *run, const nmti_asset *source, nmti_picture *picture,
                   nmt_role role);

/* Copies the source under its own name. */
bool nmti_run_copy(nmti_cook_run *run, const nmti_asset *source, nmt_cook_action action,
                   nmt_role role);

#endif
