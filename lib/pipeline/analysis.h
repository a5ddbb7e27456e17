/* What a picture is. Every job, and the model importer, asks here. */
#ifndef NMTI_PIPELINE_ANALYSIS_H
#define NMTI_PIPELINE_ANALYSIS_H

#include "normal/detect.h"
#include "space/change.h"

typedef struct nmti_analysis_opts {
    nmt_encoding encoding; /* if not AUTO, it is believed */
    /* Also count the faulty texels and find the convention. That takes a pass over the vectors. The
     * rest comes from the picture's sample, which is free once the picture has been decoded. */
    bool in_full;
    bool more_passes;   /* the caller will read the picture again, so it is worth holding */
    bool accepts_plane; /* one tilted plane counts as a normal map, not as a plain colour */

    /* With `in_full`: faces whose UV seams are further evidence, and the picture's UDIM tile. */
    nmti_surfaces faces;
    int udim;
} nmti_analysis_opts;

bool nmti_analyze(nmti_picture *picture, nmti_analysis_opts opts, nmti_verdict *verdict);

static inline bool nmti_is_normal_map(const nmti_verdict *verdict)
{
    return verdict->kind == NMT_KIND_TANGENT || verdict->kind == NMT_KIND_OBJECT;
}

/* The guard of every job that treats texels as vectors: NMT_ERR_KIND unless the picture is a normal
 * map. If the user `insists`, a single input passes with a warning. `how` is the way to insist. */
bool nmti_require_normal_map(nmti_picture *picture, const nmti_verdict *verdict, bool insists,
                             const nmt_remedy *how);

#endif
