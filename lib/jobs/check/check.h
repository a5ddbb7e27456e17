/* One check of one picture. Each file named check_*.c adds something to its report. */
#ifndef NMTI_JOBS_CHECK_CHECK_H
#define NMTI_JOBS_CHECK_CHECK_H

#include "jobs/check/report.h"
#include "normal/detect.h"

typedef struct nmti_check {
    nmti_task *task;
    const nmt_check_opts *opts;
    nmti_picture *picture;
    nmti_verdict verdict;
    nmt_report *report;

    /* The parts of the commands that mend it, quoted. */
    const char *file;    /* the file that they read */
    const char *reading; /* the options that it is read with; "" or " --layer N" */
    const char *writing; /* "--in-place", or "-o FILE" where that would lose more */
} nmti_check;

/* Begins a report on `check->file`, and detects what the picture is. */
bool nmti_check_begin(nmti_check *check, nmti_picture *picture, const nmt_check_opts *opts);

/* Settles the convention from the verdict's `pixels`, which further evidence may have changed since
 * nmti_check_begin(), and adds the findings and figures. */
bool nmti_check_finish(nmti_check *check);

/* "normalmap-convert FILE `options` OUTPUT". */
const char *nmti_check_convert_command(const nmti_check *check, const char *options);

/* `path` with another extension, under a name that nothing has. */
const char *nmti_check_free_name(nmti_task *task, const char *path, const char *extension);

bool nmti_check_convention(nmti_check *check);
bool nmti_check_texels(nmti_check *check);
bool nmti_check_file(nmti_check *check);
bool nmti_check_add_thumbnail(nmti_check *check);
bool nmti_check_add_comparison(nmti_check *check);
bool nmti_check_write_length_map(nmti_check *check, const char *path);

#endif
