/* The whole job of bake-tangents. */
#include "base/axes.h"
#include "base/call.h"
#include "jobs/tangents/reversed.h"
#include "mesh/gltf/edit.h"
#include "mesh/reorient.h"
#include "mesh/write.h"

#include <stdlib.h>

#define MESHES_NAMED 5 /* in warnings; the rest are counted */

typedef struct baking {
    nmti_task *task;
    nmti_model *model;
    nmt_bake_opts opts;
    nmti_smoothing smoothing;
    bool recompute;
    /* While reversed bitangents must stay so: the primitives still to come, in the file's order. */
    const nmti_tangent_health *next_health, *health_end;
    json_t *baked; /* for each description of geometry, the first mesh that had it */
    nmt_bake_result result;
    size_t without_uvs, given_normals, bad_normals, bad_tangents, kept_reversed;
} baking;

static bool settle_options(baking *b)
{
    nmt_bake_opts *opts = &b->opts;
    nmt_tangents basis = opts->basis.tangents;
    const char *fault = NULL;
    if ((unsigned)opts->normals > NMT_NORMALS_FLAT || (unsigned)basis > NMT_TANGENTS_DERIVATIVE ||
        !nmti_axes_valid(opts->axes) || (opts->has_uv_set && opts->uv_set < 0) ||
        (opts->has_crease && !(opts->crease >= 0 && opts->crease <= NMTI_NO_CREASE)))
        fault = "an option is out of range";
    else if (basis == NMT_TANGENTS_DERIVATIVE)
        fault = "the derivative basis has no tangents to bake; use mikktspace, lengyel or seamless";
    else if (opts->has_crease && opts->normals == NMT_NORMALS_FLAT)
        fault = "flat normals have no crease angle; leave out --crease";
    if (opts->has_crease && !opts->normals)
        opts->normals = NMT_NORMALS_ANGLE;
    b->smoothing =
        (nmti_smoothing){opts->normals, opts->has_crease ? opts->crease : NMTI_NO_CREASE};
    b->recompute = opts->overwrite || opts->normals || opts->has_uv_set ||
                   (basis != NMT_TANGENTS_STORED && (basis || opts->basis.frame));
    if (basis == NMT_TANGENTS_STORED && b->recompute)
        fault = "--basis stored keeps the tangents that the other options recompute; leave it out";
    return !fault || nmti_fail(b->task, NMT_ERR_ARGUMENT, "%s", fault);
}

static bool stop_walk(void *self, json_t *owner, const char *key, json_t *value)
{
    (void)self, (void)owner, (void)key, (void)value;
    return false;
}

static bool has_attribute(const baking *b, const char *name)
{
    const char *path =
        name ? nmti_format(b->task, "meshes * primitives * attributes %s", name) : NULL;
    return path && !nmti_gltf_walk(b->model->json, path, stop_walk, NULL);
}

static bool prepare_to_recompute(baking *b)
{
    if (b->opts.has_uv_set &&
        !has_attribute(b, nmti_format(b->task, "TEXCOORD_%d", b->opts.uv_set)))
        return nmti_fail(b->task, NMT_ERR_ARGUMENT,
                         "no mesh has UV set %d; give --uv-set one that exists, counting from 0",
                         b->opts.uv_set);
    if (!has_attribute(b, "TANGENT"))
        return nmti_running(b->task);
    size_t count;
    bool stay_reversed = false;
    const nmti_tangent_health *health = nmti_model_tangent_health(b->model, &count);
    if (!health || !nmti_flip_reversed_textures(b->model, health, count,
                                                &b->result.textures_flipped, &stay_reversed))
        return false;
    b->next_health = health;
    b->health_end = stay_reversed ? health + count : health;
    return true;
}

static void keep_reversed(baking *b, const nmti_part *part)
{
    while (b->next_health != b->health_end && (b->next_health->mesh != part->mesh ||
                                               b->next_health->primitive != part->first_primitive))
        b->next_health++;
    if (b->next_health != b->health_end && b->next_health->reversed && part->has_new_tangents)
        for (size_t v = 0; v < part->shape.vertex_count; v++)
            ((nmti_vec4 *)part->tangents)[v].w *= -1;
}

/* Without UVs a glTF primitive is passed through, but an imported one must be made whole. */
static bool needs_normals(const baking *b, const nmti_part *part)
{
    const nmti_geometry *shape = &part->shape;
    if (b->opts.normals)
        return true;
    if (shape->normals)
        return part->bad_normals && (shape->uvs || b->model->imported);
    return shape->uvs || shape->smoothing_groups;
}

static bool make_frames(baking *b, nmti_parts parts)
{
    nmti_part *end = parts.items + parts.count;
    for (nmti_part *part = parts.items; part < end; part++) {
        if (!b->recompute && !nmti_part_read_tangents(b->model, part))
            return false;
        if (b->opts.basis.tangents == NMT_TANGENTS_STORED && part->shape.uvs && !part->tangents)
            return nmti_fail(b->task, NMT_ERR_INPUT, "%s has no stored tangents; leave out --basis",
                             nmti_mesh_label(b->model, part->mesh));
        part->wanted = needs_normals(b, part);
        if (part->wanted && !b->opts.normals) {
            b->given_normals += !part->shape.normals && !part->shape.smoothing_groups;
            b->bad_normals += part->bad_normals;
        }
    }
    if (!nmti_parts_make_normals(b->task, parts, b->smoothing))
        return false;
    for (nmti_part *part = parts.items; part < end; part++)
        part->wanted = part->shape.uvs && (!part->tangents || part->bad_tangents);
    nmt_tangents basis = b->opts.basis.tangents ? b->opts.basis.tangents : NMT_TANGENTS_MIKKTSPACE;
    return nmti_parts_make_tangents(b->task, parts, b->recompute ? basis : NMT_TANGENTS_AUTO);
}

static void count_part(baking *b, const nmti_part *part)
{
    nmt_bake_result *r = &b->result;
    r->triangles += part->shape.triangle_count;
    r->vertices += part->shape.vertex_count;
    r->vertices_added += part->vertices_added;
    b->bad_tangents += part->bad_tangents;
    b->kept_reversed += part->reversed;
    if (part->shape.uvs) {
        size_t *outcome = !part->has_new_tangents     ? &r->kept
                          : part->has_stored_tangents ? &r->repaired
                                                      : &r->computed;
        *outcome += part->primitive_count;
        r->skipped -= part->primitive_count;
    } else if (b->without_uvs++ < MESHES_NAMED) {
        nmti_warn(b->task, "primitive %zu of %s has no UVs (TEXCOORD_%d), so it gets no tangents",
                  part->first_primitive, nmti_mesh_label(b->model, part->mesh), part->uv_set);
    }
}

static bool bake_mesh(baking *b, size_t mesh)
{
    nmti_parts parts;
    b->result.skipped += json_array_size(nmti_gltf_primitives(b->model, mesh));
    if (!nmti_mesh_parts(b->model, mesh, b->opts.has_uv_set ? b->opts.uv_set : NMTI_TEXTURE_UV_SET,
                         &parts) ||
        !make_frames(b, parts))
        return false;
    for (nmti_part *part = parts.items; part < parts.items + parts.count; part++) {
        keep_reversed(b, part);
        if ((b->opts.optimize && !nmti_part_optimize(b->model, part)) ||
            !nmti_part_store(b->model, part, b->smoothing))
            return false;
        count_part(b, part);
    }
    return true;
}

/* Equal for meshes that differ only in their materials. The caller frees it. */
static char *describe_geometry(const baking *b, size_t mesh)
{
    const json_t *primitives = nmti_gltf_primitives(b->model, mesh);
    json_t *description = json_array();
    bool ok = true;
    for (size_t p = 0; p < json_array_size(primitives); p++) {
        const json_t *at = json_array_get(primitives, p);
        ok &= json_array_append_new(
                  description,
                  json_pack("[OO?O?O?O?i]", json_object_get(at, "attributes"),
                            json_object_get(at, "targets"), json_object_get(at, "indices"),
                            json_object_get(at, "mode"), json_object_get(at, "extensions"),
                            nmti_primitive_uv_set(b->model, at))) == 0;
    }
    char *text = ok ? json_dumps(description, JSON_COMPACT | JSON_SORT_KEYS) : NULL;
    json_decref(description);
    return text;
}

static bool copy_geometry(nmti_model *model, size_t mesh, size_t twin)
{
    const json_t *primitives = nmti_gltf_primitives(model, mesh);
    for (size_t p = 0; p < json_array_size(primitives); p++) {
        json_t *to = json_array_get(primitives, p);
        const json_t *from = json_array_get(nmti_gltf_primitives(model, twin), p);
        size_t indices = nmti_gltf_size(from, "indices", NMTI_NONE);
        size_t mode = nmti_gltf_size(from, "mode", NMTI_NONE);
        if (!nmti_primitive_share_vertices(model, to, from) ||
            (indices != NMTI_NONE && !nmti_accessor_share(model, to, "indices", indices)) ||
            (mode != NMTI_NONE && !nmti_gltf_set_size(model->task, to, "mode", mode)))
            return false;
    }
    return true;
}

/* Meshes that share their geometry go on sharing it. */
static bool bake_or_copy(baking *b, size_t mesh)
{
    char *description = describe_geometry(b, mesh);
    if (!description)
        return nmti_out_of_memory(b->task);
    size_t twin = nmti_gltf_size(b->baked, description, mesh);
    bool ok = nmti_gltf_set_size(b->task, b->baked, description, twin);
    free(description);
    return ok && (twin == mesh ? bake_mesh(b, mesh) : copy_geometry(b->model, mesh, twin));
}

static void report(const baking *b)
{
    const nmt_bake_result *r = &b->result;
    if (b->without_uvs > MESHES_NAMED)
        nmti_warn(b->task, "%zu more primitives have no UVs", b->without_uvs - MESHES_NAMED);
    if (r->triangles == 0)
        nmti_warn(b->task, "it has no triangles, so it gets no tangents");
    if (b->given_normals)
        nmti_note(b->task, "normals were missing, so faces are flat; --normals angle smooths them");
    if (b->bad_normals)
        nmti_note(b->task, "made the normals that were missing or invalid, at %zu vertices",
                  b->bad_normals);
    if (b->bad_tangents)
        nmti_note(b->task, "repaired invalid tangents at %zu vertices", b->bad_tangents);
    if (r->kept)
        nmti_note(b->task, "kept the stored tangents%s; --overwrite recomputes them",
                  b->kept_reversed ? ", whose bitangents are reversed" : "");
}

static bool bake(baking *b)
{
    nmti_task *task = b->task;
    if (!settle_options(b) || !nmti_check_model_output(task))
        return false;
    b->model =
        nmti_model_open(task, task->job.input,
                        &(nmti_model_opts){.root = b->opts.root, .allow_loss = b->opts.allow_loss});
    if (!b->model || !(b->baked = nmti_gltf_own(task, json_object())) ||
        (b->recompute && !prepare_to_recompute(b)))
        return false;
    size_t mesh_count = nmti_gltf_count(b->model, "meshes");
    for (size_t mesh = 0; mesh < mesh_count; mesh++) {
        if (!bake_or_copy(b, mesh))
            return false;
        nmti_progress(task, (double)(mesh + 1) / (double)mesh_count);
    }
    report(b);
    b->model->embed_images = b->opts.embed;
    return nmti_model_map_axes(b->model, b->opts.axes) &&
           (!b->opts.flip_v || nmti_model_flip_v(b->model)) && nmti_model_write(b->model);
}

nmt_status nmt_bake_tangents(const nmt_job *job, const nmt_bake_opts *opts, nmt_bake_result *result,
                             nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    baking b = {.task = &task, .opts = opts ? *opts : (nmt_bake_opts){0}};
    bool ok = bake(&b);
    if (result)
        *result = b.result;
    return nmti_task_end(&task, ok, err);
}
