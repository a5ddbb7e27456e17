/* From a picture of normals to a stream of heights, ambient occlusion or curvature. */
#ifndef NMTI_PIPELINE_RELIEF_H
#define NMTI_PIPELINE_RELIEF_H

#include "pipeline/analysis.h"

#define NMTI_RELIEF_BYTES 22 /* of memory for each texel, beside the picture */

/* Begins a planar stream of one channel, with black at 0 and white at 1. The picture's texels are
 * released. `verdict` is NULL, unless the caller has made a full analysis. */
bool nmti_stream_relief(nmti_stream *stream, nmti_picture *picture, const nmti_verdict *verdict,
                        const nmt_relief_opts *opts, nmt_relief_result *result);

#endif
