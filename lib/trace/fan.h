/* Ray directions that fan out round sharp edges, and run straight elsewhere.
 *
 * On a sharp edge both faces look along the bisector, so no gap opens. The direction returns to the
 * face's own over a strip beside the edge. That strip is as wide as a round bevel would be that
 * explains how far the high mesh is from the edge, so what lies beyond the bevel is not skewed. */
#ifndef NMTI_TRACE_FAN_H
#define NMTI_TRACE_FAN_H

#include "trace/edges.h"
#include "trace/reach.h"

typedef struct nmti_fans {
    const nmti_low_mesh *low;
    nmti_low_edges edges;
    float *widths; /* for each corner, of the strip beside its edge; 0 where there is none */
    /* The edges from strips[starts[t]] up to strips[starts[t + 1]] have strips that reach into
     * triangle t. */
    size_t *starts;
    uint32_t *strips;
} nmti_fans;

bool nmti_fans_prepare(nmti_task *task, const nmti_reach *reach, nmti_fans *fans);

/* Reads the probe's triangle, weights and point. */
nmti_vec3 nmti_fan_direction(const nmti_fans *fans, const nmti_low_probe *probe);

#endif
