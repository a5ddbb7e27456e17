/* The little that we use of Embree 3 or 4, in one form. */
#ifndef NMTI_TRACE_EMBREE_H
#define NMTI_TRACE_EMBREE_H

#include "trace/mesh.h"

#define NMTI_PACKET 16
#define NMTI_MISS UINT32_MAX

/* A set of a packet's lanes, one bit for each. */
typedef uint32_t nmti_lanes;
#define NMTI_EACH_LANE(lane, lanes)                                            \
    for (uint32_t lane##_rest = (lanes), (lane) = 0;                           \
         lane##_rest && ((lane) = (uint32_t)__builtin_ctz(lane##_rest), true); \
         lane##_rest &= lane##_rest - 1)

/* Rays side by side, laid out as Embree's packets are. */
typedef struct nmti_packet {
    _Alignas(64) float origin[3][NMTI_PACKET];
    float start[NMTI_PACKET], direction[3][NMTI_PACKET], time[NMTI_PACKET];
    float end[NMTI_PACKET]; /* becomes the distance of a hit */
    uint32_t mask[NMTI_PACKET], group[NMTI_PACKET], flags[NMTI_PACKET];
    float unused[5][NMTI_PACKET];
    uint32_t triangle[NMTI_PACKET], mesh[NMTI_PACKET];
    uint32_t instance[4][NMTI_PACKET];
} nmti_packet;

NMTI_INLINE void nmti_packet_set(float planes[3][NMTI_PACKET], int lane, nmti_vec3 v)
{
    planes[0][lane] = v.x, planes[1][lane] = v.y, planes[2][lane] = v.z;
}

typedef struct nmti_embree nmti_embree;

/* Fails in a build without Embree, and where it is not installed. */
bool nmti_embree_load(nmti_task *task);

/* `many_rays` takes longer to build a tree that is faster to trace. The meshes must outlast it. */
nmti_embree *nmti_embree_build(nmti_task *task, const nmti_world_mesh *meshes, size_t count,
                               bool many_rays);

/* Both read the origin, direction, start, end and group, and return the lanes that hit. Only the
 * first says what was hit. */
nmti_lanes nmti_embree_intersect(const nmti_embree *scene, nmti_packet *rays, nmti_lanes lanes);
nmti_lanes nmti_embree_occluded(const nmti_embree *scene, nmti_packet *rays, nmti_lanes lanes);

/* Visits every triangle within `radius` of `centre`, and some others, in no fixed order. */
typedef void nmti_triangle_fn(void *self, uint32_t mesh, uint32_t triangle);
void nmti_embree_nearby(const nmti_embree *scene, nmti_vec3 centre, float radius,
                        nmti_triangle_fn *visit, void *self);

#endif
