/* What a preview's options allow, before any work. */
#ifndef NMTI_JOBS_PREVIEW_OPTIONS_H
#define NMTI_JOBS_PREVIEW_OPTIONS_H

#include "image/format.h"

static inline bool nmti_has_halves(const nmt_preview_opts *opts)
{
    return opts->compare || opts->beside;
}

bool nmti_check_preview_opts(nmti_task *task, const nmt_preview_opts *opts);

/* The type of the picture's samples in this format. */
bool nmti_preview_type(nmti_task *task, const nmt_preview_opts *opts,
                       const nmti_image_format *format, nmt_sample *type);

#endif
