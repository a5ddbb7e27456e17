/* Adding nodes to the document, and finding them by name. */
#include "mesh/import/scene.h"

nmti_affine nmti_scene_affine(const struct aiMatrix4x4 *m)
{
    return (nmti_affine){{{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}},
                         {m->a4, m->b4, m->c4}};
}

bool nmti_scene_find_node(const nmti_assimp_scene *scene, const char *name, int *index)
{
    return nmti_document_recall(scene->doc, "nodes", name, index);
}

static void set_unless_default(nmti_document *doc, json_t *node, const char *key, nmti_vec4 value,
                               nmti_vec4 fallback, size_t count)
{
    if (value.x != fallback.x || value.y != fallback.y || value.z != fallback.z)
        nmti_gltf_set_floats(doc->task, node, key, (float[]){value.x, value.y, value.z, value.w},
                             count);
}

int nmti_scene_add_pose(nmti_assimp_scene *scene, int parent, const char *name, nmti_pose pose)
{
    nmti_document *doc = scene->doc;
    nmti_scene_node *nodes = nmti_reserve(doc->task, scene->nodes, &scene->node_capacity,
                                          scene->node_count + 1, sizeof *nodes);
    if (!nodes)
        return 0;
    scene->nodes = nodes;
    nodes[scene->node_count++] = (nmti_scene_node){0};

    json_t *node = json_object();
    nmti_vec3 t = pose.translation, s = pose.scale;
    set_unless_default(doc, node, "translation", (nmti_vec4){t.x, t.y, t.z, 0}, (nmti_vec4){0}, 3);
    set_unless_default(doc, node, "rotation", pose.rotation, (nmti_vec4){0}, 4);
    set_unless_default(doc, node, "scale", (nmti_vec4){s.x, s.y, s.z, 0}, (nmti_vec4){1, 1, 1, 0},
                       3);
    nmti_document_name(doc, node, name);
    int index = nmti_document_add(doc, "nodes", node);
    if (parent >= 0)
        nmti_document_push(doc, nmti_gltf_item(doc->model, "nodes", (size_t)parent), "children",
                           json_integer(index));
    return index;
}

int nmti_scene_add_node(nmti_assimp_scene *scene, int parent, const char *name,
                        nmti_affine transform, bool animated)
{
    nmti_pose poses[2];
    int count = nmti_split_into_poses(transform, poses), index = parent;
    if (count > 1 && animated) {
        poses[0].rotation = nmti_quaternion_mul(poses[0].rotation, poses[1].rotation);
        count = 1;
    }
    for (int i = 0; i < count; i++)
        index = nmti_scene_add_pose(scene, index, i + 1 == count ? name : NULL, poses[i]);
    return index;
}
