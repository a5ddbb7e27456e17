/* Reading a mesh's parts. */
#include "mesh/part.h"

#include "mesh/gltf/primitive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool same_member(const json_t *a, const json_t *b, const char *key)
{
    const json_t *mine = json_object_get(a, key), *theirs = json_object_get(b, key);
    return mine == theirs || json_equal(mine, theirs);
}

static int compare_faces(const void *a, const void *b)
{
    const nmti_faces *left = a, *right = b;
    if (left->mesh != right->mesh)
        return left->mesh < right->mesh ? -1 : 1;
    return (left->primitive > right->primitive) - (left->primitive < right->primitive);
}

static bool read_triangles(nmti_model *model, nmti_part *part)
{
    const json_t *primitives = nmti_gltf_primitives(model, part->mesh);
    nmti_geometry *geometry = &part->geometry;
    uint32_t *joined = NULL;
    part->first_triangle = nmti_zalloc(model->task, part->primitive_count + 1, sizeof(size_t));
    if (!part->first_triangle ||
        (part->primitive_count > 1 &&
         !(joined = nmti_alloc(model->task, geometry->triangle_count, 3 * sizeof *joined))))
        return false;
    for (size_t p = 0; p < part->primitive_count; p++) {
        const json_t *primitive = json_array_get(primitives, part->first_primitive + p);
        size_t count;
        if (!nmti_primitive_triangles(model, part->mesh, primitive, &geometry->indices, &count))
            return false;
        if (joined)
            memcpy(joined + 3 * part->first_triangle[p], geometry->indices,
                   3 * count * sizeof *joined);
        part->first_triangle[p + 1] = part->first_triangle[p] + count;
    }
    geometry->indices = joined ? joined : geometry->indices;
    nmti_faces key = {.mesh = part->mesh, .primitive = part->first_primitive};
    const nmti_faces *faces =
        model->faces ? bsearch(&key, model->faces, model->faces_count, sizeof key, compare_faces)
                     : NULL;
    geometry->starts_quad = faces ? faces->starts_quad : NULL;
    geometry->smoothing_groups = faces ? faces->smoothing_groups : NULL;
    return true;
}

/* Many meshes may share one pool of vertices. Each then takes only its own, or time and output
 * would grow with their product. */
static bool drop_unused_vertices(nmti_model *model, nmti_part *part)
{
    nmti_task *task = model->task;
    nmti_geometry *geometry = &part->geometry;
    if (model->vertex_mark_count < geometry->vertex_count) {
        nmti_free(task, model->vertex_marks);
        model->vertex_marks = nmti_zalloc(task, geometry->vertex_count, sizeof(uint32_t));
        model->vertex_mark_count = geometry->vertex_count;
    }
    size_t corners = 3 * geometry->triangle_count, used = 0;
    uint32_t *marks = model->vertex_marks, *indices = nmti_alloc(task, corners, sizeof *indices);
    uint32_t *origin = nmti_alloc(task, NMTI_MIN(corners, geometry->vertex_count), sizeof *origin);
    if (!marks || !indices || !origin)
        return false;
    for (size_t c = 0; c < corners; c++) {
        uint32_t vertex = geometry->indices[c];
        if (!marks[vertex]) {
            origin[used++] = vertex;
            marks[vertex] = (uint32_t)used;
        }
        indices[c] = marks[vertex] - 1;
    }
    for (size_t v = 0; v < used; v++)
        marks[origin[v]] = 0;
    if (2 * used < geometry->vertex_count) {
        geometry->vertex_count = used;
        geometry->indices = indices;
        part->origin = origin;
    } else {
        nmti_free(task, indices);
        nmti_free(task, origin);
    }
    return true;
}

/* Leaves `*values` NULL if there is no such attribute. */
static bool read_attribute(nmti_model *model, const nmti_part *part, const char *name,
                           const float **values)
{
    size_t accessor = nmti_gltf_attribute(part->json, name);
    *values = accessor == NMTI_NONE ? NULL
                                    : nmti_accessor_floats(model, accessor, part->origin,
                                                           part->geometry.vertex_count);
    return accessor == NMTI_NONE || *values;
}

static bool normalise_normals(nmti_task *task, nmti_part *part)
{
    nmti_vec3 *unit = nmti_alloc(task, part->geometry.vertex_count, sizeof *unit);
    for (size_t v = 0; unit && v < part->geometry.vertex_count; v++) {
        unit[v] = nmti_unit_or(part->geometry.normals[v], (nmti_vec3){0});
        part->bad_normals += nmti_dot(unit[v], unit[v]) == 0;
    }
    part->geometry.normals = unit;
    return unit;
}

static bool zero_bad_uvs(nmti_model *model, nmti_part *part)
{
    const float *given = (const float *)part->geometry.uvs;
    float *finite = nmti_alloc(model->task, part->geometry.vertex_count, sizeof(nmti_vec2));
    for (size_t i = 0; finite && i < 2 * part->geometry.vertex_count; i++)
        finite[i] = isfinite(given[i]) ? given[i] : 0;
    part->geometry.uvs = (const nmti_vec2 *)finite;
    nmti_warn(model->task, "%s has UVs that are NaN or infinite; they count as 0",
              nmti_mesh_label(model, part->mesh));
    return finite;
}

static bool read_vertices(nmti_model *model, nmti_part *part)
{
    nmti_geometry *geometry = &part->geometry;
    char uv_name[sizeof "TEXCOORD_-2147483648"];
    snprintf(uv_name, sizeof uv_name, "TEXCOORD_%d", part->uv_set);
    const float *positions, *normals, *uvs;
    if (!read_attribute(model, part, "POSITION", &positions) ||
        !read_attribute(model, part, "NORMAL", &normals) ||
        !read_attribute(model, part, uv_name, &uvs))
        return false;
    geometry->positions = (const nmti_vec3 *)positions;
    geometry->normals = (const nmti_vec3 *)normals;
    geometry->uvs = (const nmti_vec2 *)uvs;
    size_t count = geometry->vertex_count;
    return nmti_check_positions(model->task, nmti_mesh_label(model, part->mesh),
                                geometry->positions, count) &&
           (!normals || nmti_all_unit(geometry->normals, count) ||
            normalise_normals(model->task, part)) &&
           (!uvs || nmti_all_finite(uvs, 2 * count) || zero_bad_uvs(model, part));
}

static bool read_part(nmti_model *model, nmti_part *part)
{
    nmti_accessor_state *positions =
        nmti_accessor_state_of(model, nmti_gltf_attribute(part->json, "POSITION"));
    if (!positions)
        return false;
    positions->pooled |= positions->uses > part->primitive_count;
    bool shared = positions->pooled;
    part->geometry.vertex_count = nmti_primitive_vertex_count(model, part->json);
    return read_triangles(model, part) && (!shared || drop_unused_vertices(model, part)) &&
           read_vertices(model, part);
}

static bool continues(const nmti_model *model, const nmti_part *last, const nmti_part *next)
{
    return !model->imported &&
           last->first_primitive + last->primitive_count == next->first_primitive &&
           last->uv_set == next->uv_set &&
           nmti_uv_transform_equal(last->tangent_transform, next->tangent_transform) &&
           same_member(last->json, next->json, "attributes") &&
           same_member(last->json, next->json, "targets");
}

bool nmti_mesh_parts(nmti_model *model, size_t mesh, int uv_set, nmti_parts *parts)
{
    const json_t *primitives = nmti_gltf_primitives(model, mesh);
    nmti_part *items = nmti_alloc(model->task, json_array_size(primitives), sizeof *items);
    size_t count = 0;
    for (size_t p = 0; items && p < json_array_size(primitives); p++) {
        nmti_part part = {mesh, p, 1, json_array_get(primitives, p), .uv_set = uv_set};
        nmti_texture_use texture = nmti_mesh_normal_texture(model, mesh, p);
        if (uv_set == NMTI_TEXTURE_UV_SET)
            part.uv_set = texture.uv_set;
        part.tangent_transform = nmti_tangent_transform(texture.transform);
        part.geometry.triangle_count = nmti_gltf_triangle_count(model, part.json);
        if (part.geometry.triangle_count == 0) {
            /* Points and lines are left out, once their indices are known to be valid. */
            if (!nmti_primitive_triangles(model, mesh, part.json, &part.geometry.indices,
                                          &part.geometry.triangle_count))
                return false;
            continue;
        }
        if (count > 0 && continues(model, &items[count - 1], &part)) {
            items[count - 1].primitive_count++;
            items[count - 1].geometry.triangle_count += part.geometry.triangle_count;
        } else {
            items[count++] = part;
        }
    }
    *parts = (nmti_parts){items, count};
    for (size_t i = 0; i < count; i++)
        if (!read_part(model, &items[i]))
            return false;
    return items;
}
