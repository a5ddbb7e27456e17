/* Putting a part back into its model. */
#include "mesh/gltf/edit.h"
#include "mesh/gltf/primitive.h"
#include "mesh/part.h"

#include <string.h>

typedef struct storing {
    nmti_model *model;
    const nmti_part *part;
    json_t *attributes;
    size_t count; /* of vertices */
} storing;

static bool put_floats(const storing *s, json_t *owner, const char *name, const void *values,
                       size_t width)
{
    return nmti_accessor_replace(s->model, owner, name,
                                 nmti_accessor_of(values, s->count, NMTI_F32, width),
                                 NMTI_FOR_VERTICES);
}

/* Sets `*values` to NULL if there is no such attribute. */
static bool get_floats(const storing *s, const json_t *owner, const char *name, const void **values)
{
    size_t accessor = nmti_gltf_size(owner, name, NMTI_NONE);
    *values =
        accessor == NMTI_NONE ? NULL : nmti_accessor_floats(s->model, accessor, NULL, s->count);
    return accessor == NMTI_NONE || *values;
}

/* Bytes are copied, so quantised and unknown attributes stay exactly as they are. */
static bool renumber_attribute(void *self, json_t *owner, const char *name, json_t *value)
{
    const storing *s = self;
    const nmti_geometry *geometry = &s->part->geometry;
    nmti_accessor content;
    if (!nmti_accessor_open(s->model, nmti_gltf_whole(value), &content))
        return false;
    /* The part has these already. */
    if (owner == s->attributes && strcmp(name, "POSITION") == 0 && content.component == NMTI_F32)
        return put_floats(s, owner, name, geometry->positions, 3);
    return nmti_accessor_gather(s->model->task, &content, s->part->origin, s->count, 4) &&
           nmti_accessor_replace(s->model, owner, name, content, NMTI_FOR_VERTICES);
}

static bool store_triangles(const storing *s)
{
    const nmti_part *part = s->part;
    for (size_t p = 0; p < part->primitive_count; p++) {
        json_t *primitive = nmti_gltf_primitive(s->model, part->mesh, part->first_primitive + p);
        size_t first = part->first_triangle[p];
        if (!nmti_primitive_set_triangles(s->model, primitive, part->geometry.indices + 3 * first,
                                          part->first_triangle[p + 1] - first, s->count))
            return false;
    }
    return true;
}

/* How the normals change between the rest pose and a target's. */
static bool remake_normal_deltas(const storing *s, json_t *target, const nmti_vec4 *at_rest,
                                 nmti_smoothing smoothing)
{
    nmti_task *task = s->model->task;
    const void *moves;
    nmti_vec3 *values = nmti_zalloc(task, s->count, sizeof *values);
    if (!values || !get_floats(s, target, "POSITION", &moves))
        return false;
    if (!moves)
        return true;
    nmti_geometry posed = s->part->geometry;
    for (size_t v = 0; v < s->count; v++)
        values[v] = nmti_add(posed.positions[v], ((const nmti_vec3 *)moves)[v]);
    posed.positions = values;
    nmti_split normals;
    if (!nmti_check_positions(task, "a morph target", values, s->count) ||
        !nmti_make_normals(task, &posed, smoothing, &normals))
        return false;
    for (size_t v = 0; v < s->count; v++)
        values[v] = nmti_sub(nmti_xyz(normals.values[v]), nmti_xyz(at_rest[v]));
    nmti_free(task, normals.values);
    nmti_free(task, normals.indices);
    return put_floats(s, target, "NORMAL", values, 3);
}

static bool remake_morphed_normals(const storing *s, nmti_smoothing asked)
{
    const json_t *targets = json_object_get(s->part->json, "targets");
    bool had_normals = json_object_get(s->attributes, "NORMAL");
    nmti_smoothing smoothing = nmti_part_smoothing(s->part, asked);
    nmti_split at_rest = {0};
    if (had_normals && asked.method == NMT_NORMALS_KEEP)
        return true;
    for (size_t i = 0; i < json_array_size(targets); i++) {
        json_t *target = json_array_get(targets, i);
        if (had_normals && !json_object_get(target, "NORMAL"))
            continue;
        if ((!at_rest.values &&
             !nmti_make_normals(s->model->task, &s->part->geometry, smoothing, &at_rest)) ||
            !remake_normal_deltas(s, target, at_rest.values, smoothing))
            return false;
    }
    return true;
}

/* The morphed tangent turns about its normal as far as the tangent at rest has turned. */
static nmti_vec3 turned_delta(nmti_vec3 delta, nmti_vec3 was, nmti_vec3 is, nmti_vec3 normal,
                              nmti_vec3 normal_delta)
{
    const float unturned = 0.999999f;
    float cosine = nmti_dot(was, is), sine = nmti_dot(nmti_cross(was, is), normal);
    float length = hypotf(cosine, sine);
    if (!(length > 0 && length < INFINITY) || cosine > unturned * length)
        return delta;
    nmti_vec3 morphed = nmti_add(was, delta);
    nmti_vec3 side = nmti_cross(nmti_unit_or(nmti_add(normal, normal_delta), normal), morphed);
    return nmti_sub(nmti_add(nmti_scale(morphed, cosine / length), nmti_scale(side, sine / length)),
                    is);
}

static bool turn_tangent_deltas(void *self, json_t *target, const char *name, json_t *value)
{
    (void)value;
    const storing *s = self;
    const void *deltas, *normal_deltas, *old;
    size_t old_width =
        nmti_accessor_info(s->model, nmti_gltf_attribute(s->part->json, "TANGENT")).width;
    if (old_width == 0)
        return true;
    nmti_vec3 *turned = nmti_alloc(s->model->task, s->count, sizeof *turned);
    if (!turned || !get_floats(s, target, "TANGENT", &deltas) ||
        !get_floats(s, target, "NORMAL", &normal_deltas) ||
        !get_floats(s, s->attributes, "TANGENT", &old))
        return false;
    bool changed = false;
    for (size_t v = 0; deltas && old && v < s->count; v++) {
        const float *was = (const float *)old + v * old_width;
        nmti_vec3 delta = ((const nmti_vec3 *)deltas)[v];
        turned[v] =
            turned_delta(delta, (nmti_vec3){was[0], was[1], was[2]}, nmti_xyz(s->part->tangents[v]),
                         s->part->geometry.normals[v],
                         normal_deltas ? ((const nmti_vec3 *)normal_deltas)[v] : (nmti_vec3){0});
        changed |= !nmti_same(turned[v], delta);
    }
    return !changed || put_floats(s, target, name, turned, 3);
}

bool nmti_part_store(nmti_model *model, const nmti_part *part, nmti_smoothing smoothing)
{
    if (!part->has_new_normals && !part->has_new_tangents && !part->reordered)
        return true;
    storing s = {model, part, json_object_get(part->json, "attributes"),
                 part->geometry.vertex_count};
    if (part->origin && (!nmti_gltf_walk(s.attributes, "*", renumber_attribute, &s) ||
                         !nmti_gltf_walk(part->json, "targets * *", renumber_attribute, &s)))
        return false;
    if ((part->origin || part->reordered) && !store_triangles(&s))
        return false;
    if (part->has_new_normals &&
        (!remake_morphed_normals(&s, smoothing) ||
         !put_floats(&s, s.attributes, "NORMAL", part->geometry.normals, 3)))
        return false;
    if (part->has_new_tangents &&
        (!nmti_gltf_walk(part->json, "targets * TANGENT", turn_tangent_deltas, &s) ||
         !put_floats(&s, s.attributes, "TANGENT", part->tangents, 4)))
        return false;
    const json_t *primitives = nmti_gltf_primitives(model, part->mesh);
    for (size_t p = 1; p < part->primitive_count; p++)
        if (!nmti_primitive_share_vertices(
                model, json_array_get(primitives, part->first_primitive + p), part->json))
            return false;
    return true;
}
