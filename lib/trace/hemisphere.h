/* What a point of the high mesh sees: occlusion above it, and thickness below.
 *
 * All points use the same directions in world space, spread evenly over the sphere, and weigh those
 * on their side by the cosine. So a packet's rays are parallel, which is several times faster than
 * random rays, and the result does not depend on UVs or tangents. */
#ifndef NMTI_TRACE_HEMISPHERE_H
#define NMTI_TRACE_HEMISPHERE_H

#include "trace/tracer.h"

/* Texels next to each other use different sets of directions, in a pattern of 2 by 2. */
#define NMTI_DIRECTION_SETS 4

typedef struct nmti_hemisphere {
    const nmti_tracer *high;
    nmti_vec3 *directions; /* each set in turn */
    size_t count;          /* in a set: twice the rays of one point */
} nmti_hemisphere;

bool nmti_hemisphere_prepare(nmti_task *task, const nmti_tracer *high, size_t rays,
                             nmti_hemisphere *hemisphere);

/* Points that share their directions: those of a set from `first` on, `step` apart. */
typedef struct nmti_viewpoints {
    const nmti_hit *hits[NMTI_PACKET];
    nmti_vec3 normals[NMTI_PACKET]; /* unit: the hit's, with any normal texture applied */
    nmti_lanes lanes;
    size_t set, first, step;
} nmti_viewpoints;

/* Sums over the rays, each weighted by its cosine. */
typedef struct nmti_view_sums {
    float all[NMTI_PACKET];
    float value[NMTI_PACKET];
    float blocked[3][NMTI_PACKET]; /* directions */
} nmti_view_sums;

/* `value` counts the rays that are open for `distance`, which may be infinite. */
void nmti_gather_occlusion(const nmti_hemisphere *hemisphere, const nmti_viewpoints *points,
                           float distance, nmti_view_sums *sums);

/* `value` adds up how far the rays go inward, as a share of `distance` and at most 1. */
void nmti_gather_thickness(const nmti_hemisphere *hemisphere, const nmti_viewpoints *points,
                           float distance, nmti_view_sums *sums);

#endif
