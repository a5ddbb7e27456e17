#include "mesh/surface.h"

#include "mesh/gltf/primitive.h"
#include "mesh/nodes.h"
#include "mesh/part.h"
#include "mesh/texture.h"

#include <stdio.h>
#include <string.h>

/* The chosen primitives of one mesh, not yet placed. */
typedef struct mesh_surfaces {
    nmti_surface *items; /* NULL until a node needs them */
    size_t count;
} mesh_surfaces;

typedef struct collecting {
    nmti_model *model;
    nmti_surface_query query;
    const nmti_vec2 *last_source; /* primitives that share UVs and a transform share the result */
    nmti_uv_transform last_transform;
    const nmti_vec2 *last_uvs;
} collecting;

static const char *name_of(const nmti_model *model, const char *list, size_t index)
{
    return nmti_gltf_text(nmti_gltf_item(model, list, index), "name");
}

static const nmti_vec2 *sampled_uvs(collecting *c, const nmti_geometry *geometry, int material,
                                    nmti_uv_transform transform)
{
    if (geometry->uvs == c->last_source && nmti_uv_transform_equal(transform, c->last_transform))
        return c->last_uvs;
    nmti_vec2 *uvs = nmti_alloc(c->model->task, geometry->vertex_count, sizeof *uvs);
    for (size_t v = 0; uvs && v < geometry->vertex_count; v++) {
        nmti_vec2 uv = nmti_uv_transform_apply(transform, geometry->uvs[v]);
        uvs[v] = (nmti_vec2){uv.x, 1 - uv.y};
    }
    if (uvs && !nmti_all_finite((const float *)uvs, 2 * geometry->vertex_count)) {
        nmti_damaged(c->model, "the texture transform of material %d is not finite", material);
        return NULL;
    }
    c->last_source = geometry->uvs;
    c->last_transform = transform;
    return c->last_uvs = uvs;
}

static bool make_frames(collecting *c, nmti_parts parts)
{
    nmt_tangents basis = c->query.tangents;
    bool stored = basis == NMT_TANGENTS_AUTO || basis == NMT_TANGENTS_STORED;
    nmti_part *end = parts.items + parts.count;
    for (nmti_part *part = parts.items; part < end; part++) {
        if (stored && !nmti_part_read_tangents(c->model, part))
            return false;
        part->wanted = !part->geometry.normals || part->bad_normals;
    }
    if (!nmti_parts_make_normals(c->model->task, parts, (nmti_smoothing){0}))
        return false;
    for (nmti_part *part = parts.items; part < end; part++)
        part->wanted = part->geometry.uvs && basis != NMT_TANGENTS_DERIVATIVE &&
                       (!part->tangents || part->bad_tangents);
    return nmti_parts_make_tangents(c->model->task, parts, stored ? NMT_TANGENTS_AUTO : basis);
}

static bool add_surface(collecting *c, const nmti_part *part, size_t nth, mesh_surfaces *to)
{
    const nmti_geometry *geometry = &part->geometry;
    size_t primitive = part->first_primitive + nth, first = part->first_triangle[nth];
    int material = nmti_primitive_material(nmti_gltf_primitive(c->model, part->mesh, primitive));
    const char *material_name = name_of(c->model, "materials", (size_t)material);
    if (c->query.faces.material && strcmp(c->query.faces.material, material_name) != 0)
        return true;
    nmt_tangents source = part->has_stored_tangents ? NMT_TANGENTS_STORED : c->query.tangents;
    if (source == NMT_TANGENTS_STORED && geometry->uvs && !part->has_stored_tangents)
        return nmti_fail(c->model->task, NMT_ERR_INPUT,
                         "%s has no stored tangents; use the mikktspace basis",
                         nmti_mesh_label(c->model, part->mesh));
    nmti_texture_use texture = nmti_mesh_normal_texture(c->model, part->mesh, primitive);
    const nmti_vec2 *uvs =
        geometry->uvs ? sampled_uvs(c, geometry, material, texture.transform) : NULL;
    to->items[to->count++] = (nmti_surface){
        .geometry = {.vertex_count = geometry->vertex_count,
                     .triangle_count = part->first_triangle[nth + 1] - first,
                     .indices = geometry->indices + 3 * first,
                     .positions = geometry->positions,
                     .normals = geometry->normals,
                     .uvs = uvs,
                     .v_up = true},
        .uv_set = part->uv_set,
        .uv_transform = texture.transform,
        .wrap_u = texture.wrap_u,
        .wrap_v = texture.wrap_v,
        .tangents = part->tangents,
        .source = source == NMT_TANGENTS_AUTO ? NMT_TANGENTS_MIKKTSPACE : source,
        .mesh = part->mesh,
        .primitive = primitive,
        .material = material,
        .material_name = material_name,
    };
    return uvs || !geometry->uvs;
}

static bool has_material(const nmti_model *model, size_t mesh, const char *name)
{
    const json_t *primitives = nmti_gltf_primitives(model, mesh);
    for (size_t p = 0; p < json_array_size(primitives); p++) {
        int material = nmti_primitive_material(json_array_get(primitives, p));
        if (strcmp(name, name_of(model, "materials", (size_t)material)) == 0)
            return true;
    }
    return false;
}

static bool load_mesh(collecting *c, size_t mesh, mesh_surfaces *to)
{
    nmti_parts parts;
    to->items =
        nmti_alloc(c->model->task, nmti_mesh_primitive_count(c->model, mesh), sizeof *to->items);
    if (!to->items ||
        (c->query.faces.material && !has_material(c->model, mesh, c->query.faces.material)))
        return to->items;
    if (!nmti_mesh_parts(c->model, mesh,
                         c->query.faces.has_uv_set ? c->query.faces.uv_set : NMTI_TEXTURE_UV_SET,
                         &parts) ||
        !make_frames(c, parts))
        return false;
    for (const nmti_part *part = parts.items; part < parts.items + parts.count; part++)
        for (size_t nth = 0; nth < part->primitive_count; nth++)
            if (!add_surface(c, part, nth, to))
                return false;
    return true;
}

static const char *object_name(const nmti_model *model, const nmti_placement *placement)
{
    const char *name = nmti_gltf_text(placement->node, "name");
    return *name ? name : name_of(model, "meshes", placement->mesh);
}

static bool is_object(const nmti_model *model, const nmti_placement *placement, const char *name)
{
    return !name || strcmp(name, object_name(model, placement)) == 0 ||
           strcmp(name, name_of(model, "meshes", placement->mesh)) == 0;
}

typedef struct name_list {
    char text[600];
} name_list;

static void list_name(name_list *list, const char *name)
{
    size_t used = strlen(list->text), room = sizeof list->text - used;
    if (*name &&
        (size_t)snprintf(list->text + used, room, "%s\"%s\"", used ? ", " : "", name) >= room)
        memcpy(list->text + sizeof list->text - sizeof "...", "...", sizeof "...");
}

static void refuse_names(const collecting *c, const nmti_placement *placements, size_t count,
                         bool object_found)
{
    name_list list = {{0}};
    for (size_t i = 0; !object_found && i < count; i++)
        list_name(&list, object_name(c->model, &placements[i]));
    for (size_t m = 0; object_found && m < nmti_model_material_count(c->model); m++)
        list_name(&list, name_of(c->model, "materials", m));
    const char *what = object_found ? "material" : "object";
    nmti_fail(c->model->task, NMT_ERR_ARGUMENT, "no %s with triangles is called \"%s\"%s; %s%s",
              what, object_found ? c->query.faces.material : c->query.faces.object,
              object_found && c->query.faces.object ? " in that object" : "",
              *list.text ? "choose from " : "none has a name", list.text);
}

static nmti_surface *place(const collecting *c, const nmti_placement *placements, size_t placed,
                           const mesh_surfaces *meshes, size_t count)
{
    nmti_surface *surfaces = nmti_alloc(c->model->task, count, sizeof *surfaces), *to = surfaces;
    for (const nmti_placement *at = placements; surfaces && at < placements + placed; at++) {
        for (size_t i = 0;
             is_object(c->model, at, c->query.faces.object) && i < meshes[at->mesh].count; i++) {
            *to = meshes[at->mesh].items[i];
            to->to_world = at->to_world;
            to++->object_name = object_name(c->model, at);
        }
    }
    return surfaces;
}

nmti_surface *nmti_model_surfaces(nmti_model *model, const nmti_surface_query *query, size_t *count)
{
    collecting c = {.model = model, .query = query ? *query : (nmti_surface_query){0}};
    size_t placed;
    const nmti_placement *placements = nmti_model_placements(model, &placed);
    mesh_surfaces *meshes = nmti_zalloc(model->task, nmti_model_mesh_count(model), sizeof *meshes);
    if (!placements || !meshes)
        return NULL;
    bool object_found = !c.query.faces.object;
    *count = 0;
    for (const nmti_placement *at = placements; at < placements + placed; at++) {
        if (!is_object(model, at, c.query.faces.object))
            continue;
        if (!meshes[at->mesh].items && !load_mesh(&c, at->mesh, &meshes[at->mesh]))
            return NULL;
        object_found = true;
        *count += meshes[at->mesh].count;
    }
    if (!object_found || (*count == 0 && c.query.faces.material)) {
        refuse_names(&c, placements, placed, object_found);
        return NULL;
    }
    return place(&c, placements, placed, meshes, *count);
}
