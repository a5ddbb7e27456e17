#include "render/scene.h"

#include <float.h>
#include <string.h>

/* Past this, vertices are placed each time that they are needed, so that instances cost no memory.
 */
#define MOST_KEPT_VERTICES (1u << 22)

#define GROUND_VERTICES 4
#define GROUND_TRIANGLES 2
#define GROUND_REACH 64.0f
#define GROUND_GAP 0.001f /* keeps a flat model from fighting with the ground */
#define GROUND_COLOUR ((nmti_vec3){0.17f, 0.19f, 0.23f})

typedef struct world_point {
    double at[3];
} world_point;

/* Leaves room for the ground. */
bool nmti_scene_add(nmti_task *task, nmti_scene *scene, const nmti_object *object)
{
    scene->objects = nmti_reserve(task, scene->objects, &scene->object_capacity,
                                  scene->object_count + 2, sizeof *scene->objects);
    if (scene->objects)
        scene->objects[scene->object_count++] = *object;
    return scene->objects != NULL;
}

/* In doubles, for a small model far from the origin. */
static world_point place(const nmti_surface *surface, size_t vertex)
{
    nmti_mat3 m = surface->to_world.linear;
    nmti_vec3 offset = surface->to_world.offset, p = surface->geometry.positions[vertex];
    double x = p.x, y = p.y, z = p.z;
    return (world_point){{m.x.x * x + m.y.x * y + m.z.x * z + offset.x,
                          m.x.y * x + m.y.y * y + m.z.y * z + offset.y,
                          m.x.z * x + m.y.z * y + m.z.z * z + offset.z}};
}

static nmti_vec3 in_scene_space(const nmti_scene *scene, world_point p)
{
    double k = 1 / scene->radius;
    return (nmti_vec3){(float)((p.at[0] - scene->centre[0]) * k),
                       (float)((p.at[1] - scene->centre[1]) * k),
                       (float)((p.at[2] - scene->centre[2]) * k)};
}

nmti_vec3 nmti_place_vertex(const nmti_scene *scene, const nmti_object *object, size_t vertex)
{
    return in_scene_space(scene, place(&object->surface, vertex));
}

nmti_vec3 nmti_scene_point(const nmti_scene *scene, const float world[3])
{
    return in_scene_space(scene, (world_point){{world[0], world[1], world[2]}});
}

void nmti_world_point(const nmti_scene *scene, nmti_vec3 p, float world[3])
{
    const float parts[3] = {p.x, p.y, p.z};
    for (int axis = 0; axis < 3; axis++) {
        double exact = parts[axis] * scene->radius + scene->centre[axis];
        world[axis] = (float)fmin(fmax(exact, -FLT_MAX), FLT_MAX);
    }
}

static void set_matrices(nmti_object *object)
{
    nmti_mat3 m = object->surface.to_world.linear;
    const nmti_vec3 axes[] = {m.x, m.y, m.z};
    float largest = FLT_MIN;
    for (size_t i = 0; i < NMTI_COUNT(axes); i++)
        largest = fmaxf(largest, fabsf(axes[i].x) + fabsf(axes[i].y) + fabsf(axes[i].z));
    float k = 1 / largest;
    object->for_tangents = (nmti_mat3){nmti_scale(m.x, k), nmti_scale(m.y, k), nmti_scale(m.z, k)};
    object->for_normals = nmti_mat3_for_normals(object->for_tangents);
}

static bool same_vertices(const nmti_surface *a, const nmti_surface *b)
{
    return a->geometry.positions == b->geometry.positions &&
           a->geometry.vertex_count == b->geometry.vertex_count &&
           memcmp((const void *)&a->to_world, (const void *)&b->to_world, sizeof a->to_world) == 0;
}

static bool number_objects(nmti_task *task, nmti_scene *scene)
{
    for (size_t i = 0; i < scene->object_count; i++) {
        nmti_object *object = &scene->objects[i];
        bool shares = i > 0 && same_vertices(&object->surface, &object[-1].surface);
        object->first_vertex = shares ? object[-1].first_vertex : scene->model_vertices;
        object->new_vertices = shares ? 0 : object->surface.geometry.vertex_count;
        object->first_triangle = scene->model_triangles;
        scene->model_vertices += object->new_vertices;
        scene->model_triangles += object->surface.geometry.triangle_count;
        /* Checked for each object, before the sums can overflow. */
        if (scene->model_triangles > NMT_MAX_TRIANGLES ||
            scene->model_vertices > 3 * (size_t)NMT_MAX_TRIANGLES)
            return nmti_refuse(task, NMT_ERR_LIMIT,
                               NMTI_TRY(NMTI_ADD(OBJECT, NULL, "to choose a part")),
                               "with its instances the model is past the limit of %u triangles",
                               NMT_MAX_TRIANGLES);
    }
    scene->triangle_count = scene->model_triangles;
    return true;
}

static void mark_used(const nmti_scene *scene, const nmti_object *object)
{
    const nmti_geometry *geometry = &object->surface.geometry;
    for (size_t i = 0; i < 3 * geometry->triangle_count; i++) {
        size_t vertex = object->first_vertex + geometry->indices[i];
        scene->used[vertex / 8] |= 1 << vertex % 8;
    }
}

/* Sets the centre and radius from the box around the model. */
static void bound(nmti_scene *scene)
{
    double low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (nmti_vertex_cursor at = {0}; nmti_next_vertex(scene, &at);) {
        world_point p = place(&at.object->surface, at.vertex);
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = NMTI_MIN(low[axis], p.at[axis]);
            high[axis] = NMTI_MAX(high[axis], p.at[axis]);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        scene->centre[axis] = (low[axis] + high[axis]) / 2;
        scene->radius = hypot(scene->radius, (high[axis] - low[axis]) / 2);
    }
}

static bool keep_points(nmti_task *task, nmti_scene *scene)
{
    nmti_vec3 *points = nmti_alloc(task, scene->model_vertices, sizeof *points);
    if (!points)
        return false;
    for (nmti_vertex_cursor at = {0}; nmti_next_vertex(scene, &at);)
        points[at.object->first_vertex + at.vertex] =
            nmti_place_vertex(scene, at.object, at.vertex);
    for (size_t i = 0; i < scene->object_count; i++)
        scene->objects[i].points = points + scene->objects[i].first_vertex;
    return true;
}

bool nmti_scene_normalize(nmti_task *task, nmti_scene *scene)
{
    if (!number_objects(task, scene) ||
        !(scene->used = nmti_zalloc(task, scene->model_vertices / 8 + 1, 1)))
        return false;
    for (size_t i = 0; i < scene->object_count; i++) {
        mark_used(scene, &scene->objects[i]);
        set_matrices(&scene->objects[i]);
    }
    bound(scene);
    if (!(scene->radius > 0 && scene->radius < INFINITY))
        return nmti_fail(task, NMT_ERR_INPUT, "the model has no triangles of any size to draw");
    return scene->model_vertices > MOST_KEPT_VERTICES || keep_points(task, scene);
}

/* It faces +Z, and `to_world` turns that to `up`. */
static nmti_surface ground_surface(nmti_vec3 up)
{
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    static const nmti_vec3 positions[] = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    static const nmti_vec3 normals[] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    static const nmti_vec4 tangents[] = {{1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}, {1, 0, 0, 1}};
    nmti_vec3 across = up.x == 0 ? (nmti_vec3){1, 0, 0} : (nmti_vec3){0, 1, 0};
    return (nmti_surface){.geometry = {.vertex_count = GROUND_VERTICES,
                                       .triangle_count = GROUND_TRIANGLES,
                                       .indices = indices,
                                       .positions = positions,
                                       .normals = normals,
                                       .v_up = true},
                          .tangents = tangents,
                          .to_world.linear = {across, nmti_cross(up, across), up}};
}

void nmti_scene_add_ground(nmti_scene *scene, nmti_vec3 up, nmti_vec3 eye)
{
    float lowest = INFINITY;
    for (nmti_vertex_cursor at = {0}; nmti_next_vertex(scene, &at);)
        lowest = fminf(lowest, nmti_dot(nmti_object_point(scene, at.object, at.vertex), up));
    scene->up = up;
    scene->ground_level = lowest - GROUND_GAP;
    if (nmti_dot(eye, up) <= scene->ground_level)
        return;

    nmti_object *ground = &scene->objects[scene->object_count++];
    *ground = (nmti_object){.surface = ground_surface(up),
                            .look.colour = GROUND_COLOUR,
                            .first_vertex = scene->model_vertices,
                            .first_triangle = scene->model_triangles,
                            .points = scene->ground_points};
    for (size_t i = 0; i < GROUND_VERTICES; i++) {
        nmti_vec3 corner = nmti_scale(ground->surface.geometry.positions[i], GROUND_REACH);
        corner.z = scene->ground_level;
        scene->ground_points[i] = nmti_mat3_apply(ground->surface.to_world.linear, corner);
    }
    set_matrices(ground);
    scene->triangle_count += GROUND_TRIANGLES;
}
