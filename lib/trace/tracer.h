/* Finds where rays first meet a set of meshes.
 *
 * Embree's arithmetic differs between CPUs, so it only proposes a triangle. The place on that
 * triangle is worked out here, and so is the choice between two that meet where the ray passes. */
#ifndef NMTI_TRACE_TRACER_H
#define NMTI_TRACE_TRACER_H

#include "trace/embree.h"

typedef struct nmti_tracer {
    nmti_world world;
    nmti_embree *scene;
    float tolerance; /* a distance that rounding cannot explain, at the scale of these meshes */
} nmti_tracer;

/* Set `world`, and its groups, first. */
bool nmti_tracer_build(nmti_task *task, nmti_tracer *tracer, bool many_rays);

typedef struct nmti_ray {
    nmti_vec3 origin, direction; /* the direction is unit */
    float start, end;            /* distances from the origin; not negative */
    uint32_t group;
} nmti_ray;

/* A point of a mesh. */
typedef struct nmti_hit {
    uint32_t mesh, triangle;
    nmti_vec2 weights; /* of corners 1 and 2 */
    float distance;    /* along the ray that found it */
    nmti_vec3 point;
    nmti_vec3 normal;      /* mixed from the vertices; unit */
    nmti_vec3 face_normal; /* on the side of `normal`; not unit */
} nmti_hit;

nmti_hit nmti_hit_at(const nmti_world *world, uint32_t mesh, uint32_t triangle, nmti_vec2 weights);

/* Traces the rays of `lanes`. Returns those that hit, and fills only their `hits`. */
nmti_lanes nmti_trace(const nmti_tracer *tracer, const nmti_ray *rays, nmti_lanes lanes,
                      nmti_hit *hits);

/* True if the ray hit the front of a face. Where a back and a front lie on each other, as under a
 * box on a floor, `hit` is changed to the front. */
bool nmti_prefer_front(const nmti_tracer *tracer, const nmti_ray *ray, nmti_hit *hit);

/* The distance along a ray to the plane of a triangle. */
float nmti_distance_to_plane(nmti_triple corners, nmti_vec3 origin, nmti_vec3 direction);

static inline bool nmti_hits_front(const nmti_hit *hit, nmti_vec3 direction)
{
    return nmti_dot(hit->face_normal, direction) < 0;
}

#endif
