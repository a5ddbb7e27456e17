/* One check of one picture. Each file beside this one adds something to its report. */
#ifndef NMTI_JOBS_CHECK_IMAGE_H
#define NMTI_JOBS_CHECK_IMAGE_H

#include "jobs/check/command.h"
#include "jobs/check/report.h"
#include "pipeline/analysis.h"

typedef struct nmti_check {
    nmti_task *task;
    const nmt_check_opts *opts;
    nmti_picture *picture;
    nmti_verdict verdict;
    nmt_report *report;
    const char *output; /* where a fix goes; NULL if it replaces the picture's file */
} nmti_check;

/* Makes `check->report`. The seams of `faces`, which may be empty, are further evidence. */
bool nmti_check_image(nmti_check *check, nmti_picture *picture, const nmt_check_opts *opts,
                      nmti_surfaces faces, int udim);

static inline bool nmti_check_add(nmti_check *check, const char *code, nmt_severity severity,
                                  const char *message, const nmt_remedy *remedy)
{
    nmt_finding finding = {code, severity, message, .remedy = remedy};
    return nmti_report_add_finding(check->task, check->report, finding);
}

static inline nmt_remedy *nmti_check_with_output(const nmti_check *check, nmt_remedy *command)
{
    return nmti_command_set(command, check->output ? NMT_OPTION_OUTPUT : NMT_OPTION_IN_PLACE,
                            check->output);
}

/* The conversion that reads the picture as the check did, and has these settings. */
static inline nmt_remedy *nmti_check_convert(const nmti_check *check, const nmt_remedy *settings)
{
    nmt_remedy *command = nmti_command(check->task, NMTI_USE(CONVERT), check->picture->path);
    if (check->opts->layer)
        nmti_command_set(command, NMT_OPTION_LAYER, check->opts->layer);
    if (check->opts->encoding)
        nmti_command_set(command, NMT_OPTION_FROM_ENCODING,
                         nmt_encoding_names[check->opts->encoding]);
    return nmti_check_with_output(check, nmti_command_merge(command, settings));
}

bool nmti_check_convention(nmti_check *check);
bool nmti_check_texels(nmti_check *check);
bool nmti_check_file(nmti_check *check);
bool nmti_check_add_thumbnail(nmti_check *check);
bool nmti_check_add_comparison(nmti_check *check);
bool nmti_check_write_length_map(nmti_check *check, const char *path);

#endif
