/* The public call of bake-maps, on meshes in memory. */
#include "base/call.h"
#include "jobs/bake/bake.h"
#include "mesh/basis/basis.h"

static bool surface_of(nmti_task *task, const nmt_mesh_view *view, const char *name, size_t number,
                       nmti_surface *surface)
{
    nmti_geometry g = nmti_geometry_of_view(view);
    if (!g.indices || !g.positions || !g.normals || !g.triangle_count)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "%s needs triangles, positions and normals", name);
    if (g.triangle_count > NMT_MAX_TRIANGLES || g.vertex_count / 3 > NMT_MAX_TRIANGLES)
        return nmti_fail(task, NMT_ERR_LIMIT, "%s is past the limit of %u triangles", name,
                         NMT_MAX_TRIANGLES);
    *surface = (nmti_surface){.geometry = g,
                              .to_world.linear = NMTI_MAT3_IDENTITY,
                              .mesh = number,
                              .material = -1,
                              .object_name = "",
                              .material_name = ""};
    return nmti_check_indices(task, name, g.indices, 3 * g.triangle_count, g.vertex_count) &&
           nmti_check_positions(task, name, g.positions, g.vertex_count) &&
           (nmti_all_unit(g.normals, g.vertex_count) ||
            nmti_fail(task, NMT_ERR_INPUT, "a normal of %s is not of unit length; normalise it",
                      name));
}

static void free_tangents(void *tangents)
{
    nmt_mesh_tangents_free(tangents);
}

/* Gives the low mesh its tangents, with any vertices that they add, and UVs whose V points up. */
static bool add_frames(nmti_baker *b, const nmt_bake_meshes *meshes, nmti_surface *low)
{
    nmti_task *task = b->task;
    nmti_geometry *g = &low->geometry;
    nmt_tangents basis = b->opts.basis.tangents;
    if (!g->uvs || !nmti_all_finite((const float *)g->uvs, 2 * g->vertex_count) ||
        (meshes->tangents && !nmti_all_finite(meshes->tangents, 4 * g->vertex_count)))
        return nmti_fail(task, NMT_ERR_INPUT, "the low mesh has no UVs, or a UV or tangent is NaN");
    nmt_mesh_tangents given = {
        g->vertex_count, .tangents = basis == NMT_TANGENTS_DERIVATIVE ? NULL : meshes->tangents};
    nmt_mesh_tangents *frames = &given;
    if (basis != NMT_TANGENTS_DERIVATIVE && (!meshes->tangents || basis > NMT_TANGENTS_STORED)) {
        nmt_error error;
        frames = nmt_mesh_tangents_make(&task->job, &meshes->low, basis, &error);
        if (!frames)
            return nmti_fail(task, error.status, "%s", error.message);
        if (!nmti_defer(task, free_tangents, frames))
            return false;
    }
    nmti_vec3 *positions = nmti_alloc(task, frames->vertex_count, sizeof *positions);
    nmti_vec3 *normals = nmti_alloc(task, frames->vertex_count, sizeof *normals);
    nmti_vec2 *uvs = nmti_alloc(task, frames->vertex_count, sizeof *uvs);
    if (!positions || !normals || !uvs)
        return false;
    for (size_t v = 0; v < frames->vertex_count; v++) {
        size_t from = v < g->vertex_count ? v : frames->sources[v - g->vertex_count];
        positions[v] = g->positions[from], normals[v] = g->normals[from];
        uvs[v] = (nmti_vec2){g->uvs[from].x, g->v_up ? g->uvs[from].y : 1 - g->uvs[from].y};
    }
    *g = (nmti_geometry){frames->vertex_count,
                         g->triangle_count,
                         frames->indices ? frames->indices : g->indices,
                         positions,
                         normals,
                         uvs,
                         .v_up = true};
    low->tangents = (const nmti_vec4 *)frames->tangents;
    return true;
}

static bool take_high(nmti_baker *b, const nmt_bake_meshes *meshes)
{
    size_t count = b->is_own_source ? 1 : meshes->high_count;
    const nmt_mesh_view *views = b->is_own_source ? &meshes->low : meshes->high;
    nmti_surface *high = nmti_alloc(b->task, count, sizeof *high);
    b->looks = nmti_alloc(b->task, count, sizeof *b->looks);
    if (!high || !b->looks)
        return false;
    for (size_t i = 0; i < count; i++) {
        const float *colours = meshes->colors && !b->is_own_source ? meshes->colors[i] : NULL;
        if (!surface_of(b->task, &views[i], "a high mesh", i, &high[i]))
            return false;
        if (colours && !nmti_all_finite(colours, 3 * views[i].vertex_count))
            return nmti_fail(b->task, NMT_ERR_INPUT, "a vertex colour is NaN or infinite");
        b->looks[i] = (nmti_source_look){.colour = {1, 1, 1},
                                         .indices = views[i].indices,
                                         .vertex_colours = colours,
                                         .vertex_colour_width = 3};
    }
    return nmti_world_make(b->task, high, count, &b->high.world);
}

static bool take_meshes(nmti_baker *b, const nmt_bake_meshes *meshes)
{
    nmti_task *task = b->task;
    nmti_surface *low = nmti_alloc(task, 2, sizeof *low);
    if (!meshes || (meshes->high_count && !meshes->high) || (meshes->cage && b->opts.has_reach))
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "meshes are missing, or both a cage and a reach are given");
    if (!low || !surface_of(task, &meshes->low, "the low mesh", 0, low))
        return false;
    nmti_surface *cage = low + 1;
    *cage = *low;
    cage->geometry.positions = (const nmti_vec3 *)meshes->cage;
    b->chosen = low, b->chosen_count = 1;
    b->is_own_source = meshes->high_count == 0;
    return add_frames(b, meshes, low) && nmti_world_make(task, low, 1, &b->low.world) &&
           take_high(b, meshes) &&
           (!meshes->cage || nmti_world_make(task, cage, 1, &b->projector.cage.world));
}

/* A task can hand over one image as it ends, so each map gets a task of its own. */
static nmt_image *hand_over(nmti_task *task, nmti_image *image)
{
    nmti_task own;
    nmti_image copy;
    nmti_task_begin(&own, NULL);
    bool ok = nmti_image_alloc(&own, image->layout, &copy);
    if (ok)
        memcpy(copy.pixels, image->pixels, image->stride * image->layout.height);
    nmti_image_release(task, image);
    if (!ok)
        nmti_out_of_memory(task);
    return nmti_task_end_with_image(&own, ok ? &copy : NULL, NULL);
}

nmt_status nmt_bake_mesh_views(const nmt_job *job, const nmt_bake_meshes *meshes,
                               const nmt_bake_maps_opts *opts, nmt_baked_maps *baked,
                               nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmti_image images[NMT_MAP_COUNT] = {0};
    nmti_baker b = {.task = &task, .images = images};
    if (opts)
        b.opts = *opts;
    b.opts.udim = b.opts.name_by_map = false;
    b.opts.match = NMT_MATCH_ALL;
    bool ok = nmti_bake_settle_options(&b) && take_meshes(&b, meshes) && nmti_bake_run(&b);
    *baked = (nmt_baked_maps){.result = b.result};
    for (int map = 0; ok && map < NMT_MAP_COUNT; map++)
        baked->maps[map] = images[map].pixels ? hand_over(&task, &images[map]) : NULL;
    nmt_status status = nmti_task_end(&task, ok, err);
    for (int map = 0; status != NMT_OK && map < NMT_MAP_COUNT; map++) {
        nmt_image_free(baked->maps[map]);
        baked->maps[map] = NULL;
    }
    return status;
}
