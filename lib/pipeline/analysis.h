/* What a picture is. Every job, and the model importer, asks here. */
#ifndef NMTI_PIPELINE_ANALYSIS_H
#define NMTI_PIPELINE_ANALYSIS_H

#include "pipeline/role.h"
#include "space/change.h"

typedef struct nmti_analysis_opts {
    nmt_encoding encoding; /* if not AUTO, it is believed */
    nmti_hints hints;
    /* Also count the faulty texels and find the convention. That takes a pass over the vectors. The
     * rest comes from the picture's sample, which is free once the picture has been decoded. */
    bool in_full;
    bool more_passes; /* the caller will read the picture again, so it is worth holding */

    /* Further evidence for a full analysis: faces and their UV seams, and a height map's path. */
    nmti_surfaces faces;
    int udim;
    const char *height;
} nmti_analysis_opts;

bool nmti_analyze(nmti_picture *picture, nmti_analysis_opts opts, nmti_verdict *verdict);

#endif
