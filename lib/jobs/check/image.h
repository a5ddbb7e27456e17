/* One check of one picture. Each file beside this one adds something to its report. */
#ifndef NMTI_JOBS_CHECK_IMAGE_H
#define NMTI_JOBS_CHECK_IMAGE_H

#include "jobs/check/command.h"
#include "jobs/check/report.h"
#include "normal/effect.h"
#include "pipeline/analysis.h"

/* Normals that are off by less than this many degrees light a surface all but the same. */
#define NMTI_VISIBLE_DEGREES 3.0
#define NMTI_NOTED_TILT 5.0 /* degrees, of a whole map */

typedef struct nmti_check {
    /* Set by the caller. */
    const nmt_check_opts *opts;
    nmti_picture *picture;
    nmti_analysis_opts evidence; /* its hints, faces and tile */
    /* For a texture of a glTF model: the start of the commands that fix it and show it. */
    const nmt_remedy *model_fix, *model_preview;

    nmti_task *task;
    nmti_verdict verdict;
    nmt_report *report;
    const char *output; /* where a fix goes; NULL if it replaces the picture's file */
} nmti_check;

/* Makes `check->report`, but for its one command: see nmti_report_finish(). */
bool nmti_check_image(nmti_check *check);

bool nmti_check_convention(nmti_check *check);
bool nmti_check_texels(nmti_check *check);
bool nmti_check_file(nmti_check *check);
bool nmti_check_add_thumbnail(nmti_check *check);
bool nmti_check_add_comparison(nmti_check *check);
bool nmti_check_write_length_map(nmti_check *check, const char *path);

#endif
