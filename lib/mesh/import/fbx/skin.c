/* A skin's clusters become the bones of Assimp's meshes. */
#include "mesh/import/fbx/scene.h"

#include <stdio.h>

#define SAME_POSE 1e-3f

typedef struct cluster {
    const nmti_fbx_node *bone;
    nmti_affine inverse_bind, mesh_when_bound;
    nmti_fbx_numbers points, weights;
} cluster;

/* For each control point, a list of the vertices of one mesh that share it. Entries are a vertex
 * + 1, and 0 ends a list. */
typedef struct vertex_lists {
    uint32_t *first, *next;
} vertex_lists;

/* Leaves `*matrix` alone if the cluster has none of this name. */
static bool read_matrix(nmti_task *task, const nmti_fbx_object *source, const char *name,
                        nmti_affine *matrix)
{
    nmti_fbx_numbers m = nmti_fbx_array(task, source->record, name);
    if (m.count < 16)
        return false;
    nmti_vec3 columns[4];
    for (size_t c = 0; c < 4; c++)
        columns[c] = (nmti_vec3){(float)m.values[4 * c], (float)m.values[4 * c + 1],
                                 (float)m.values[4 * c + 2]};
    nmti_free(task, m.values);
    *matrix = (nmti_affine){{columns[0], columns[1], columns[2]}, columns[3]};
    return true;
}

/* "Transform" goes from the mesh's node to the bone, and "TransformLink" on to the world. The pose
 * at rest stands in for what is missing. */
static void read_bind_pose(nmti_task *task, const nmti_fbx_object *source,
                           const nmti_fbx_node *mesh, cluster *c)
{
    nmti_affine bone = c->bone->world;
    read_matrix(task, source, "TransformLink", &bone);
    if (!read_matrix(task, source, "Transform", &c->inverse_bind))
        c->inverse_bind = nmti_affine_mul(nmti_affine_inverse(bone), mesh->world);
    c->mesh_when_bound = nmti_affine_mul(bone, c->inverse_bind);
}

static bool read_clusters(nmti_fbx_scene *scene, const nmti_fbx_node *node,
                          const nmti_fbx_object *skin, cluster *clusters, size_t *count)
{
    const nmti_fbx_object *source;
    for (size_t at = 0; (source = nmti_fbx_input(skin, &at, "Deformer", "Cluster"));) {
        size_t first = 0;
        const nmti_fbx_object *model = nmti_fbx_input(source, &first, "Model", NULL);
        cluster c = {.points = nmti_fbx_array(scene->task, source->record, "Indexes"),
                     .weights = nmti_fbx_array(scene->task, source->record, "Weights")};
        c.points.count = NMTI_MIN(c.points.count, c.weights.count);
        nmti_bytes mode = nmti_fbx_text(nmti_fbx_child(source->record, "Mode"), 0);
        if (nmti_fbx_equal(mode, "Additive") &&
            !nmti_document_lose(scene->doc, "additive skinning"))
            return false;
        if (model && scene->states[model->index].node) {
            c.bone = &scene->nodes[scene->states[model->index].node];
            read_bind_pose(scene->task, source, node, &c);
            clusters[(*count)++] = c;
        } else if (c.points.count > 0 &&
                   !nmti_document_lose(scene->doc, "skinning to a bone that is not in the scene")) {
            return false;
        }
    }
    return nmti_running(scene->task);
}

static bool uses_dual_quaternions(nmti_task *task, const nmti_fbx_object *skin)
{
    nmti_bytes type = nmti_fbx_text(nmti_fbx_child(skin->record, "SkinningType"), 0);
    if (!nmti_fbx_equal(type, "Blend"))
        return nmti_fbx_equal(type, "DualQuaternion");
    nmti_fbx_numbers shares = nmti_fbx_array(task, skin->record, "BlendWeights");
    for (size_t i = 0; i < shares.count; i++)
        if (shares.values[i] > 0)
            return true;
    return false;
}

/* Both kinds of skinning give the same shape until the bones move apart. */
static bool report_dual_quaternions(nmti_fbx_scene *scene, const cluster *clusters, size_t count)
{
    static const char what[] = "dual-quaternion skinning";
    bool posed = false;
    for (size_t i = 0; i < count; i++) {
        const nmti_fbx_node *bone = clusters[i].bone;
        posed |= !nmti_affine_near(nmti_affine_mul(bone->world, clusters[i].inverse_bind),
                                   nmti_affine_mul(clusters->bone->world, clusters->inverse_bind),
                                   SAME_POSE);
        for (; bone != scene->nodes && !posed; bone = &scene->nodes[bone->parent])
            posed = scene->states[bone->model->index].moves;
    }
    if (!posed)
        nmti_document_leave_out(scene->doc, what);
    return !posed || nmti_document_lose(scene->doc, what);
}

/* Only counts if the bone has no room yet. */
static void list_weights(const cluster *c, vertex_lists lists, size_t point_count,
                         struct aiBone *bone)
{
    bone->mNumWeights = 0;
    for (size_t i = 0; i < c->points.count; i++) {
        double point = c->points.values[i];
        uint32_t entry = point >= 0 && point < (double)point_count ? lists.first[(size_t)point] : 0;
        for (; entry; entry = lists.next[entry - 1], bone->mNumWeights++)
            if (bone->mWeights)
                bone->mWeights[bone->mNumWeights] =
                    (struct aiVertexWeight){entry - 1, (float)c->weights.values[i]};
    }
}

/* Two models may have one name, so the bone is named by its node's number. */
static struct aiBone *make_bone(nmti_fbx_scene *scene, const cluster *c, vertex_lists lists,
                                size_t point_count)
{
    struct aiBone *bone = NMTI_NEW(scene->task, struct aiBone);
    if (!bone)
        return NULL;
    snprintf(bone->mName.data, sizeof bone->mName.data, "%d", c->bone->index);
    nmti_document_remember(scene->doc, "nodes", bone->mName.data, c->bone->index);
    nmti_mat3 m = c->inverse_bind.linear;
    nmti_vec3 offset = c->inverse_bind.offset;
    bone->mOffsetMatrix =
        (struct aiMatrix4x4){m.x.x, m.y.x, m.z.x, offset.x, m.x.y, m.y.y, m.z.y, offset.y,
                             m.x.z, m.y.z, m.z.z, offset.z, 0,     0,     0,     1};
    list_weights(c, lists, point_count, bone);
    bone->mWeights = nmti_alloc(scene->task, bone->mNumWeights, sizeof *bone->mWeights);
    list_weights(c, lists, point_count, bone);
    return bone;
}

static bool add_bones(nmti_fbx_scene *scene, nmti_fbx_geometry *g, size_t m,
                      const cluster *clusters, size_t count)
{
    struct aiMesh *mesh = &g->meshes[m];
    vertex_lists lists = {nmti_zalloc(scene->task, g->point_count, sizeof *lists.first),
                          nmti_alloc(scene->task, mesh->mNumVertices, sizeof *lists.next)};
    mesh->mBones = nmti_alloc(scene->task, count, sizeof(struct aiBone *));
    if (!lists.first || !lists.next || !mesh->mBones)
        return false;
    for (uint32_t v = 0; v < mesh->mNumVertices; v++) {
        lists.next[v] = lists.first[g->points[m][v]];
        lists.first[g->points[m][v]] = v + 1;
    }
    for (size_t i = 0; i < count; i++)
        mesh->mBones[mesh->mNumBones++] = make_bone(scene, &clusters[i], lists, g->point_count);
    nmti_free(scene->task, lists.first);
    nmti_free(scene->task, lists.next);
    return nmti_running(scene->task);
}

bool nmti_fbx_read_skin(nmti_fbx_scene *scene, const nmti_fbx_node *node,
                        nmti_fbx_geometry *geometry)
{
    size_t at = 0, count = 0;
    const nmti_fbx_object *skin = nmti_fbx_input(geometry->object, &at, "Deformer", "Skin");
    if (!skin)
        return true;
    if (nmti_fbx_input(geometry->object, &at, "Deformer", "Skin") &&
        !nmti_document_lose(scene->doc, "a second skin on one mesh"))
        return false;
    cluster *clusters = nmti_alloc(scene->task, skin->inputs.count, sizeof *clusters);
    if (!clusters || !read_clusters(scene, node, skin, clusters, &count) ||
        (uses_dual_quaternions(scene->task, skin) &&
         !report_dual_quaternions(scene, clusters, count)))
        return false;
    if ((geometry->has_bind_pose = count > 0))
        geometry->bind_pose = clusters->mesh_when_bound;
    for (size_t m = 0; m < geometry->mesh_count; m++)
        if (!add_bones(scene, geometry, m, clusters, count))
            return false;
    return true;
}

/* In FBX and glTF the bones alone place a skinned mesh. Maya's viewport adds the mesh's own move.
 */
bool nmti_fbx_check_bind_pose(nmti_fbx_scene *scene, const nmti_fbx_node *node)
{
    if (!scene->file->from_maya || !node->geometry->has_bind_pose)
        return true;
    bool moved = scene->states[node->model->index].varies ||
                 !nmti_affine_near(node->world, node->geometry->bind_pose, SAME_POSE);
    return !moved ||
           nmti_document_lose(scene->doc, "the move of a skinned mesh after it was bound");
}
