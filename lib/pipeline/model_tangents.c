#include "pipeline/model_tangents.h"

#include "pipeline/reversed_textures.h"

#include <stdio.h>

#define MESHES_NAMED 5 /* in warnings; the rest are counted */

typedef struct baking {
    nmti_task *task;
    nmti_model *model;
    nmt_bake_opts opts;
    nmti_smoothing smoothing;
    bool recompute;
    /* While reversed bitangents must stay so: the primitives still to come, in the file's order. */
    const nmti_tangent_health *next_health, *health_end;
    nmt_bake_result result;
    size_t without_uvs, given_normals, bad_normals, bad_tangents, kept_reversed, in_conflict;
} baking;

bool nmti_recomputes_tangents(const nmt_bake_opts *opts)
{
    nmt_tangents basis = opts->basis.tangents;
    return opts->overwrite || opts->normals || opts->has_crease || opts->has_uv_set ||
           (basis != NMT_TANGENTS_STORED && (basis || opts->basis.frame));
}

static bool prepare_to_recompute(baking *b)
{
    char uvs[sizeof "TEXCOORD_-2147483648"];
    snprintf(uvs, sizeof uvs, "TEXCOORD_%d", b->opts.uv_set);
    if (b->opts.has_uv_set && !nmti_model_has_attribute(b->model, uvs))
        return nmti_refuse(
            b->task, NMT_ERR_ARGUMENT,
            NMTI_TRY(NMTI_CHANGE(UV_SET, NULL, "to one that exists, counting from 0")),
            "no mesh has UV set %d", b->opts.uv_set);
    if (!nmti_model_has_attribute(b->model, "TANGENT"))
        return true;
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
        for (size_t v = 0; v < part->geometry.vertex_count; v++)
            ((nmti_vec4 *)part->tangents)[v].w *= -1;
}

/* Without UVs a glTF primitive is passed through, but an imported one must be made whole. */
static bool needs_normals(const baking *b, const nmti_part *part)
{
    const nmti_geometry *geometry = &part->geometry;
    if (b->opts.normals)
        return true;
    if (geometry->normals)
        return part->bad_normals && (geometry->uvs || b->model->imported);
    return geometry->uvs || geometry->smoothing_groups;
}

static bool make_frames(baking *b, nmti_parts parts)
{
    nmti_part *end = parts.items + parts.count;
    for (nmti_part *part = parts.items; part < end; part++) {
        if (b->recompute ? !b->opts.has_uv_set && !nmti_part_match_stored_tangents(b->model, part)
                         : !nmti_part_read_tangents(b->model, part))
            return false;
        if (b->opts.basis.tangents == NMT_TANGENTS_STORED && part->geometry.uvs && !part->tangents)
            return nmti_refuse(b->task, NMT_ERR_INPUT, NMTI_TRY(NMTI_REMOVE(BASIS)),
                               "%s has no stored tangents", nmti_mesh_label(b->model, part->mesh));
        part->wanted = needs_normals(b, part);
        if (part->wanted && !b->opts.normals) {
            b->given_normals += !part->geometry.normals && !part->geometry.smoothing_groups;
            b->bad_normals += part->bad_normals;
        }
    }
    if (!nmti_parts_make_normals(b->task, parts, b->smoothing))
        return false;
    for (nmti_part *part = parts.items; part < end; part++)
        part->wanted = part->geometry.uvs && (!part->tangents || part->bad_tangents);
    nmt_tangents basis = b->opts.basis.tangents ? b->opts.basis.tangents : NMT_TANGENTS_MIKKTSPACE;
    return nmti_parts_make_tangents(b->task, parts, b->recompute ? basis : NMT_TANGENTS_AUTO);
}

static void count_part(baking *b, const nmti_part *part)
{
    nmt_bake_result *r = &b->result;
    r->triangles += part->geometry.triangle_count;
    r->vertices += part->geometry.vertex_count;
    r->vertices_added += part->vertices_added;
    b->bad_tangents += part->bad_tangents;
    b->kept_reversed += part->reversed;
    if (part->geometry.uvs) {
        size_t *outcome = !part->has_new_tangents     ? &r->kept
                          : part->has_stored_tangents ? &r->repaired
                                                      : &r->computed;
        *outcome += part->primitive_count;
        for (size_t p = 0; outcome == &r->computed && p < part->primitive_count; p++)
            b->in_conflict +=
                !nmti_mesh_normal_textures_agree(b->model, part->mesh, part->first_primitive + p);
        r->skipped -= part->primitive_count;
    } else if (b->without_uvs++ < MESHES_NAMED) {
        nmti_warn(b->task, "primitive %zu of %s has no UVs (TEXCOORD_%d), so it gets no tangents",
                  part->first_primitive, nmti_mesh_label(b->model, part->mesh), part->uv_set);
    }
}

static bool bake_mesh(baking *b, size_t mesh)
{
    nmti_parts parts;
    b->result.skipped += nmti_mesh_primitive_count(b->model, mesh);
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

static void report(const baking *b)
{
    const nmt_bake_result *r = &b->result;
    if (b->without_uvs > MESHES_NAMED)
        nmti_warn(b->task, "%zu more primitives have no UVs", b->without_uvs - MESHES_NAMED);
    if (r->triangles == 0)
        nmti_warn(b->task, "it has no triangles, so it gets no tangents");
    if (b->in_conflict)
        nmti_warn(b->task,
                  "on %zu of its primitives, the normal textures differ in UV set, rotation or "
                  "mirroring; the tangents are right for the first texture only",
                  b->in_conflict);
    if (b->given_normals)
        nmti_note_with(b->task, NMTI_TRY(NMTI_ADD(NORMALS, "angle", "to smooth them")),
                       "normals were missing, so faces are flat");
    if (b->bad_normals)
        nmti_note(b->task, "made the normals that were missing or invalid, at %zu vertices",
                  b->bad_normals);
    if (b->bad_tangents)
        nmti_note(b->task, "repaired invalid tangents at %zu vertices", b->bad_tangents);
}

static bool bake_meshes(baking *b)
{
    const size_t *originals = nmti_model_find_duplicate_meshes(b->model);
    if (!originals || (b->recompute && !prepare_to_recompute(b)))
        return false;
    size_t mesh_count = nmti_model_mesh_count(b->model);
    for (size_t mesh = 0; mesh < mesh_count; mesh++) {
        /* Meshes that share their geometry go on sharing it. */
        if (!(originals[mesh] == mesh ? bake_mesh(b, mesh)
                                      : nmti_mesh_share_geometry(b->model, mesh, originals[mesh])))
            return false;
        nmti_progress(b->task, (double)(mesh + 1) / (double)mesh_count);
    }
    report(b);
    return true;
}

bool nmti_model_make_tangents(nmti_model *model, const nmt_bake_opts *opts, nmt_bake_result *result,
                              bool *kept_reversed)
{
    baking b = {model->task, model, *opts, .recompute = nmti_recomputes_tangents(opts)};
    if (opts->has_crease && !opts->normals)
        b.opts.normals = NMT_NORMALS_ANGLE;
    b.smoothing =
        (nmti_smoothing){b.opts.normals, opts->has_crease ? opts->crease : NMTI_NO_CREASE};
    bool ok = bake_meshes(&b);
    *result = b.result;
    *kept_reversed = b.kept_reversed;
    return ok;
}
