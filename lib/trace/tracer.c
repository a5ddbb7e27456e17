#include "trace/tracer.h"

#include "space/frame.h"
#include "space/raster.h"

/* As shares of the largest coordinate: about 30 and 4 roundings of a float. */
#define TOLERANCE 4e-6f
#define NEAR_AN_EDGE (TOLERANCE / 8)

typedef struct wide {
    double x, y, z;
} wide;

/* Where a line passes through the plane of a triangle. */
typedef struct crossing {
    double u, v, distance;
} crossing;

bool nmti_tracer_build(nmti_task *task, nmti_tracer *tracer, bool many_rays)
{
    const nmti_world *world = &tracer->world;
    tracer->tolerance = TOLERANCE * NMTI_MAX(nmti_largest_component(world->box.least),
                                             nmti_largest_component(world->box.most));
    tracer->scene = nmti_embree_build(task, world->meshes, world->count, many_rays);
    return tracer->scene;
}

NMTI_INLINE wide difference(nmti_vec3 a, nmti_vec3 b)
{
    return (wide){(double)a.x - b.x, (double)a.y - b.y, (double)a.z - b.z};
}

NMTI_INLINE wide cross(wide a, wide b)
{
    return (wide){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

NMTI_INLINE double dot(wide a, wide b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Möller and Trumbore (1997). Not finite if the line is parallel to the plane. */
NMTI_INLINE crossing cross_plane(nmti_triple c, nmti_vec3 origin, nmti_vec3 direction)
{
    wide edge1 = difference(c.at[1], c.at[0]), edge2 = difference(c.at[2], c.at[0]);
    wide along = {direction.x, direction.y, direction.z}, from = difference(origin, c.at[0]);
    wide p = cross(along, edge2), q = cross(from, edge1);
    double k = 1 / dot(edge1, p);
    return (crossing){dot(from, p) * k, dot(along, q) * k, dot(edge2, q) * k};
}

float nmti_distance_to_plane(nmti_triple corners, nmti_vec3 origin, nmti_vec3 direction)
{
    nmti_vec3 normal = nmti_corners_cross(corners);
    return nmti_dot(nmti_sub(corners.at[0], origin), normal) / nmti_dot(direction, normal);
}

/* Negative outside the triangle. */
NMTI_INLINE double least_weight(crossing at)
{
    return NMTI_MIN(NMTI_MIN(at.u, at.v), 1 - at.u - at.v);
}

NMTI_INLINE void fill_hit(const nmti_world_mesh *mesh, nmti_triple corners, nmti_hit *hit)
{
    nmti_triple normals =
        nmti_corners_of(mesh->surface->geometry.normals, nmti_world_indices(mesh, hit->triangle));
    nmti_vec3 normal =
        nmti_mat3_apply(mesh->normals_to_world, nmti_corners_mix(normals, hit->weights));
    hit->point = nmti_corners_mix(corners, hit->weights);
    hit->normal = nmti_unit_or(normal, NMTI_FLAT);
    hit->face_normal = nmti_facing(nmti_corners_cross(corners), normal);
}

nmti_hit nmti_hit_at(const nmti_world *world, uint32_t mesh, uint32_t triangle, nmti_vec2 weights)
{
    nmti_hit hit = {.mesh = mesh, .triangle = triangle, .weights = weights};
    fill_hit(&world->meshes[mesh], nmti_world_corners(&world->meshes[mesh], triangle), &hit);
    return hit;
}

typedef struct tie {
    const nmti_world *world;
    const nmti_ray *ray;
    double furthest;
    uint64_t best; /* mesh, then triangle */
    crossing at;
    bool fronts_only;
} tie;

/* Of the triangles that the ray passes through here, the first in the file wins. */
static void consider(void *self, uint32_t mesh, uint32_t triangle)
{
    const double on_the_edge = -1e-9;
    tie *t = self;
    const nmti_world_mesh *candidate = &t->world->meshes[mesh];
    uint64_t number = (uint64_t)mesh << 32 | triangle;
    if (number >= t->best || !nmti_group_sees(t->ray->group, candidate->group))
        return;
    crossing at =
        cross_plane(nmti_world_corners(candidate, triangle), t->ray->origin, t->ray->direction);
    if (!(least_weight(at) >= on_the_edge && at.distance >= t->ray->start &&
          at.distance <= t->furthest))
        return;
    nmti_hit hit = nmti_hit_at(t->world, mesh, triangle, (nmti_vec2){(float)at.u, (float)at.v});
    if (!t->fronts_only || nmti_hits_front(&hit, t->ray->direction))
        t->best = number, t->at = at;
}

static void break_tie(const nmti_tracer *tracer, const nmti_ray *ray, bool fronts_only,
                      nmti_hit *hit, crossing *at)
{
    tie t = {&tracer->world, ray, (double)hit->distance + tracer->tolerance,
             UINT64_MAX,     *at, fronts_only};
    nmti_embree_nearby(tracer->scene, nmti_along(ray->origin, ray->direction, hit->distance),
                       tracer->tolerance, consider, &t);
    if (t.best != UINT64_MAX)
        hit->mesh = (uint32_t)(t.best >> 32), hit->triangle = (uint32_t)t.best, *at = t.at;
}

/* Refines what Embree put in `hit`: its mesh, triangle and distance. */
NMTI_INLINE void resolve(const nmti_tracer *tracer, const nmti_ray *ray, bool fronts_only,
                         nmti_hit *hit)
{
    const nmti_world_mesh *meshes = tracer->world.meshes;
    nmti_triple corners = nmti_world_corners(&meshes[hit->mesh], hit->triangle);
    crossing at = cross_plane(corners, ray->origin, ray->direction);
    float size = NMTI_MIN(nmti_largest_component(nmti_sub(corners.at[1], corners.at[0])),
                          nmti_largest_component(nmti_sub(corners.at[2], corners.at[0])));
    if (fronts_only ||
        !(least_weight(at) * size > tracer->tolerance * (NEAR_AN_EDGE / TOLERANCE))) {
        break_tie(tracer, ray, fronts_only, hit, &at);
        corners = nmti_world_corners(&meshes[hit->mesh], hit->triangle);
    }
    if (isfinite(at.u + at.v + at.distance)) {
        hit->weights = nmti_weights_within((nmti_vec2){(float)at.u, (float)at.v});
        hit->distance = (float)at.distance;
    } else {
        hit->weights = (nmti_vec2){0, 0};
    }
    fill_hit(&meshes[hit->mesh], corners, hit);
}

nmti_lanes nmti_trace(const nmti_tracer *tracer, const nmti_ray *rays, nmti_lanes lanes,
                      nmti_hit *hits)
{
    if (!lanes)
        return 0;
    nmti_packet packet;
    for (int i = 0; i < NMTI_PACKET; i++) {
        const nmti_ray *ray = &rays[lanes >> i & 1 ? i : __builtin_ctz(lanes)];
        nmti_packet_set(packet.origin, i, ray->origin);
        nmti_packet_set(packet.direction, i, ray->direction);
        packet.start[i] = ray->start, packet.end[i] = ray->end, packet.group[i] = ray->group;
    }
    lanes = nmti_embree_intersect(tracer->scene, &packet, lanes);
    NMTI_EACH_LANE (i, lanes) {
        hits[i].mesh = packet.mesh[i], hits[i].triangle = packet.triangle[i];
        hits[i].distance = packet.end[i];
        resolve(tracer, &rays[i], false, &hits[i]);
    }
    return lanes;
}

bool nmti_prefer_front(const nmti_tracer *tracer, const nmti_ray *ray, nmti_hit *hit)
{
    if (nmti_hits_front(hit, ray->direction))
        return true;
    resolve(tracer, ray, true, hit);
    return nmti_hits_front(hit, ray->direction);
}
