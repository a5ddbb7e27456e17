/* The public call for tangents of plain arrays. */
#include "base/call.h"
#include "base/threads.h"
#include "mesh/basis/basis.h"

#define NAME "the mesh"
#define LARGE_MESH 100000 /* triangles for which checking is worth a thread */

typedef struct checking {
    nmti_task *task;
    const nmti_geometry *shape;
} checking;

static bool check_faces(nmti_task *task, const nmti_geometry *shape)
{
    for (size_t t = 0; shape->starts_quad && t < shape->triangle_count; t++)
        if (shape->starts_quad[t] && (++t == shape->triangle_count || shape->starts_quad[t]))
            return nmti_fail(task, NMT_ERR_ARGUMENT, "the quad at triangle %zu has no second half",
                             t - 1);
    return nmti_check_indices(task, NAME, shape->indices, 3 * shape->triangle_count,
                              shape->vertex_count);
}

static void check_half(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const checking *c = self;
    if (begin == 0)
        check_faces(c->task, c->shape);
    if (end == 1 ||
        !nmti_check_positions(c->task, NAME, c->shape->positions, c->shape->vertex_count))
        return;
    if (!nmti_all_finite((const float *)c->shape->uvs, 2 * c->shape->vertex_count))
        nmti_fail(c->task, NMT_ERR_INPUT, "a UV is NaN or infinite");
    else if (!nmti_all_unit(c->shape->normals, c->shape->vertex_count))
        nmti_fail(c->task, NMT_ERR_INPUT, "a normal is not of unit length; normalise it");
}

static bool check(nmti_task *task, const nmti_geometry *shape, nmt_tangents basis)
{
    if (basis != NMT_TANGENTS_AUTO &&
        (basis < NMT_TANGENTS_MIKKTSPACE || basis > NMT_TANGENTS_SEAMLESS))
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "the basis must be mikktspace, lengyel or seamless");
    if (!shape->indices || !shape->positions || !shape->normals || !shape->uvs)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "indices, positions, normals and UVs are needed");
    if (shape->triangle_count > NMT_MAX_TRIANGLES || shape->vertex_count / 3 > NMT_MAX_TRIANGLES)
        return nmti_fail(task, NMT_ERR_LIMIT, "the mesh is past the limit of %u triangles",
                         NMT_MAX_TRIANGLES);
    return nmti_parallel_for(task, 2, shape->triangle_count < LARGE_MESH ? 2 : 1, check_half,
                             &(checking){task, shape});
}

static nmt_mesh_tangents *make(nmti_task *task, const nmt_mesh_view *mesh, nmt_tangents basis)
{
    nmti_geometry shape = nmti_geometry_of_view(mesh);
    nmti_split split;
    nmt_mesh_tangents *result = NMTI_NEW(task, nmt_mesh_tangents);
    if (!result || !check(task, &shape, basis) || !nmti_make_tangents(task, &shape, basis, &split))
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
