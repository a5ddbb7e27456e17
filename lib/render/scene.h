/* What is drawn. Scene space is the world, moved and scaled so that the model just fits in the unit
 * sphere. So no tolerance in the renderer depends on a model's units. */
#ifndef NMTI_RENDER_SCENE_H
#define NMTI_RENDER_SCENE_H

#include "mesh/surface.h"
#include "render/mipmap.h"

typedef struct nmti_look {
    nmti_mipmap *normal_map; /* NULL if there is none */
    nmt_space space;
    nmti_mat3 from_stored; /* turns the map's stored vectors into those of that space */

    nmti_vec3 colour;        /* linear */
    nmti_mipmap *colour_map; /* multiplies it; NULL if there is none */
    /* Where that is sampled: UVs for the same triangles, and a transform of (u, v, 0). */
    const uint32_t *colour_indices;
    const nmti_vec2 *colour_uvs;
    nmti_affine colour_transform;
} nmti_look;

typedef struct nmti_object {
    nmti_surface surface;
    nmti_look look;

    /* Set by nmti_scene_normalize(). The matrices are for directions, and keep lengths near 1. */
    size_t first_vertex, first_triangle;
    size_t new_vertices; /* 0 if it shares those of the object before */
    nmti_mat3 for_tangents, for_normals;
    const nmti_vec3
        *points; /* its vertices in scene space; NULL if the scene has too many to keep */
} nmti_object;

typedef struct nmti_scene {
    nmti_object *objects;
    size_t object_count, object_capacity;
    nmt_frame frame;

    /* Set by nmti_scene_normalize(). The ground's object and triangles, if any, follow the model's.
     */
    uint8_t *used; /* a bit for each of the model's vertices: some triangle has it */
    nmti_vec3 ground_points[4];
    size_t model_vertices, model_triangles, triangle_count;
    double centre[3], radius; /* of that sphere, in the world */
    nmti_vec3 up;             /* the ground's normal */
    float ground_level;       /* along `up` */
} nmti_scene;

typedef struct nmti_corners {
    nmti_vec3 at[3];
} nmti_corners;

/* A scene starts zeroed. */
bool nmti_scene_add(nmti_task *task, nmti_scene *scene, const nmti_object *object);

/* Moves the objects into scene space. Refuses a model with nothing to see. */
bool nmti_scene_normalize(nmti_task *task, nmti_scene *scene);

/* Lays a ground under the model. It is seen only from above. */
void nmti_scene_add_ground(nmti_scene *scene, nmti_vec3 up, nmti_vec3 eye);

nmti_vec3 nmti_scene_point(const nmti_scene *scene, const float world[3]);
void nmti_world_point(const nmti_scene *scene, nmti_vec3 p, float world[3]);

/* A vertex in scene space, worked out anew. */
nmti_vec3 nmti_place_vertex(const nmti_scene *scene, const nmti_object *object, size_t vertex);

static inline nmti_vec3 nmti_object_point(const nmti_scene *scene, const nmti_object *object,
                                          size_t vertex)
{
    return object->points ? object->points[vertex] : nmti_place_vertex(scene, object, vertex);
}

/* Steps through the vertices of the model's triangles. It starts zeroed. */
typedef struct nmti_vertex_cursor {
    const nmti_object *object;
    size_t vertex; /* within the object */
    size_t next;   /* within the model */
} nmti_vertex_cursor;

static inline bool nmti_next_vertex(const nmti_scene *scene, nmti_vertex_cursor *at)
{
    while (at->next < scene->model_vertices && !(scene->used[at->next / 8] >> at->next % 8 & 1))
        at->next++;
    if (at->next == scene->model_vertices)
        return false;
    at->object = at->object ? at->object : scene->objects;
    while (at->next >= at->object->first_vertex + at->object->new_vertices)
        at->object++;
    at->vertex = at->next++ - at->object->first_vertex;
    return true;
}

/* The object that has a triangle: `object`, or a later one. */
static inline const nmti_object *nmti_object_from(const nmti_object *object, size_t triangle)
{
    while (triangle >= object->first_triangle + object->surface.geometry.triangle_count)
        object++;
    return object;
}

/* `triangle` is counted from the scene's first. */
static inline nmti_corners nmti_object_corners(const nmti_scene *scene, const nmti_object *object,
                                               size_t triangle)
{
    const uint32_t *index =
        object->surface.geometry.indices + 3 * (triangle - object->first_triangle);
    return (nmti_corners){{nmti_object_point(scene, object, index[0]),
                           nmti_object_point(scene, object, index[1]),
                           nmti_object_point(scene, object, index[2])}};
}

static inline nmti_corners nmti_uv_corners(const nmti_vec2 *uvs, const uint32_t index[3])
{
    nmti_vec2 a = uvs[index[0]], b = uvs[index[1]], c = uvs[index[2]];
    return (nmti_corners){{{a.x, a.y, 0}, {b.x, b.y, 0}, {c.x, c.y, 0}}};
}

/* Both count triangles from the object's first. */
static inline nmti_corners nmti_normal_map_corners(const nmti_object *object, size_t triangle)
{
    return nmti_uv_corners(object->surface.geometry.uvs,
                           object->surface.geometry.indices + 3 * triangle);
}

static inline nmti_corners nmti_colour_map_corners(const nmti_object *object, size_t triangle)
{
    const nmti_look *look = &object->look;
    nmti_corners c = nmti_uv_corners(look->colour_uvs, look->colour_indices + 3 * triangle);
    for (int i = 0; i < 3; i++)
        c.at[i] = nmti_affine_apply(look->colour_transform, c.at[i]);
    return c;
}

/* Twice the area, along the normal of the side from which the corners run anticlockwise. */
static inline nmti_vec3 nmti_corners_area(nmti_corners c)
{
    return nmti_cross(nmti_sub(c.at[1], c.at[0]), nmti_sub(c.at[2], c.at[0]));
}

#endif
