/* The public call for tangents of plain arrays. */
#include "base/call.h"
#include "base/threads.h"
#include "mesh/basis/basis.h"

#define NAME "the mesh"
#define LARGE_MESH 100000 /* triangles for which checking is worth a thread */

typedef struct checking {
    nmti_task *task;
    const nmti_geometry *geometry;
} checking;

static bool check_faces(nmti_task *task, const nmti_geometry *geometry)
{
    for (size_t t = 0; geometry->starts_quad && t < geometry->triangle_count; t++)
        if (geometry->starts_quad[t] &&
            (++t == geometry->triangle_count || geometry->starts_quad[t]))
            return nmti_fail(task, NMT_ERR_ARGUMENT, "the quad at triangle %zu has no second half",
                             t - 1);
    return nmti_check_indices(task, NAME, geometry->indices, 3 * geometry->triangle_count,
                              geometry->vertex_count);
}

static void check_half(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const checking *c = self;
    if (begin == 0)
        check_faces(c->task, c->geometry);
    if (end == 1 ||
        !nmti_check_positions(c->task, NAME, c->geometry->positions, c->geometry->vertex_count))
        return;
    if (!nmti_all_finite((const float *)c->geometry->uvs, 2 * c->geometry->vertex_count))
        nmti_fail(c->task, NMT_ERR_INPUT, "a UV is NaN or infinite");
    else if (!nmti_all_unit(c->geometry->normals, c->geometry->vertex_count))
        nmti_fail(c->task, NMT_ERR_INPUT, "a normal is not of unit length; normalise it");
}

static bool check(nmti_task *task, const nmti_geometry *geometry, nmt_tangents basis)
{
    if (basis != NMT_TANGENTS_AUTO &&
        (basis < NMT_TANGENTS_MIKKTSPACE || basis > NMT_TANGENTS_SEAMLESS))
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "the basis must be mikktspace, lengyel or seamless");
    if (!geometry->indices || !geometry->positions || !geometry->normals || !geometry->uvs)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "indices, positions, normals and UVs are needed");
    if (geometry->triangle_count > NMT_MAX_TRIANGLES ||
        geometry->vertex_count / 3 > NMT_MAX_TRIANGLES)
        return nmti_fail(task, NMT_ERR_LIMIT, "the mesh is past the limit of %u triangles",
                         NMT_MAX_TRIANGLES);
    return nmti_parallel_for(task, 2, geometry->triangle_count < LARGE_MESH ? 2 : 1, check_half,
                             &(checking){task, geometry});
}

static nmt_mesh_tangents *make(nmti_task *task, const nmt_mesh_view *mesh, nmt_tangents basis)
{
    nmti_geometry geometry = nmti_geometry_of_view(mesh);
    nmti_split split;
    nmt_mesh_tangents *result = NMTI_NEW(task, nmt_mesh_tangents);
    if (!result || !check(task, &geometry, basis) ||
        !nmti_make_tangents(task, &geometry, basis, &split))
        return NULL;
    *result = (nmt_mesh_tangents){split.vertex_count, (const float *)split.values, split.sources,
                                  split.indices};
    void *blocks[] = {result, split.values, split.sources, split.indices};
    for (size_t i = 0; i < NMTI_COUNT(blocks); i++)
        if (blocks[i])
            nmti_detach(task, blocks[i]);
    return result;
}

nmt_mesh_tangents *nmt_mesh_tangents_make(const nmt_job *job, const nmt_mesh_view *mesh,
                                          nmt_tangents basis, nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmt_mesh_tangents *result = make(&task, mesh ? mesh : &(nmt_mesh_view){0}, basis);
    if (nmti_task_end(&task, result, err) == NMT_OK)
        return result;
    nmt_mesh_tangents_free(result);
    return NULL;
}

void nmt_mesh_tangents_free(nmt_mesh_tangents *tangents)
{
    if (!tangents)
        return;
    nmti_free_detached((void *)tangents->tangents);
    nmti_free_detached((void *)tangents->sources);
    nmti_free_detached((void *)tangents->indices);
    nmti_free_detached(tangents);
}
