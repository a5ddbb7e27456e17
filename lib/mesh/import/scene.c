#include "mesh/import/scene.h"

#include <string.h>

#define FORMAT_KEY "SourceAsset_Format"
#define GENERATOR_KEY "SourceAsset_Generator"
#define Z_UP_TO_Y_UP ((nmti_affine){.linear = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}})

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

static int add_posed_node(nmti_assimp_scene *scene, int parent, nmti_pose pose)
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
        index = add_posed_node(scene, index, poses[i]);
    nmti_document_name(scene->doc, nmti_gltf_item(scene->doc->model, "nodes", (size_t)index), name);
    return index;
}

static bool is_animated(const nmti_assimp_scene *scene, const struct aiNode *node)
{
    int unused;
    return nmti_document_recall(scene->doc, "animated", node->mName.data, &unused);
}

/* A helper that never moves is folded into the next node of its chain. For a node with keys of its
 * own that is a must: Assimp has put the helpers' transforms into those keys as well. */
static bool folds_into_child(const nmti_assimp_scene *scene, const struct aiNode *node)
{
    if (!scene->is_fbx || node->mNumChildren != 1 || is_animated(scene, node))
        return false;
    const struct aiNode *child = node->mChildren[0];
    return nmti_fbx_is_helper_of(node, child) &&
           !(nmti_fbx_is_helper(child) && is_animated(scene, child));
}

static bool add_tree(nmti_assimp_scene *scene, int parent, const struct aiNode *node,
                     nmti_affine before)
{
    nmti_affine transform = nmti_affine_mul(before, nmti_scene_affine(&node->mTransformation));
    if (folds_into_child(scene, node))
        return add_tree(scene, parent, node->mChildren[0], transform);

    int earlier, index = nmti_scene_add_node(scene, parent, node->mName.data, transform,
                                             is_animated(scene, node));
    if (!nmti_running(scene->doc->task))
        return false;
    scene->nodes[index].source = node;
    if (!nmti_scene_find_node(scene, node->mName.data, &earlier))
        nmti_document_remember(scene->doc, "nodes", node->mName.data, index);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (!add_tree(scene, index, node->mChildren[i], NMTI_AFFINE_IDENTITY))
            return false;
    return true;
}

static bool says(const struct aiScene *source, const char *key, const char *words)
{
    const struct aiMetadata *all = source->mMetaData;
    for (unsigned i = 0; all && i < all->mNumProperties; i++)
        if (all->mValues[i].mType == AI_AISTRING && strcmp(all->mKeys[i].data, key) == 0)
            return strstr(((const struct aiString *)all->mValues[i].mData)->data, words);
    return false;
}

/* Assimp turns most formats upright at the root by itself. */
static bool add_hierarchy(nmti_assimp_scene *scene)
{
    const struct aiScene *source = scene->source;
    for (unsigned a = 0; a < source->mNumAnimations; a++)
        for (unsigned c = 0; c < source->mAnimations[a]->mNumChannels; c++)
            nmti_document_remember(scene->doc, "animated",
                                   source->mAnimations[a]->mChannels[c]->mNodeName.data, 0);
    bool z_up = says(source, FORMAT_KEY, "Blender") || says(source, FORMAT_KEY, "3mf");
    nmti_affine upright = scene->is_fbx ? nmti_fbx_axes_and_units(source)
                          : z_up        ? Z_UP_TO_Y_UP
                                        : NMTI_AFFINE_IDENTITY;
    return add_tree(scene, -1, source->mRootNode, upright);
}

bool nmti_scene_convert(nmti_document *doc, const struct aiScene *source)
{
    nmti_assimp_scene scene = {.doc = doc,
                               .source = source,
                               .is_fbx = says(source, FORMAT_KEY, "FBX"),
                               .from_blender = says(source, GENERATOR_KEY, "Blender")};
    if (!source->mRootNode ||
        source->mNumMeshes + source->mNumAnimations + source->mNumCameras + source->mNumLights == 0)
        return nmti_fail(doc->task, NMT_ERR_INPUT, "has no geometry; export the model again");
    if (!nmti_scene_read_materials(&scene) || !add_hierarchy(&scene))
        return false;
    for (size_t node = 0; node < scene.node_count; node++)
        if (scene.nodes[node].source && !nmti_scene_add_mesh(&scene, (int)node))
            return false;
    if (!doc->opts.geometry_only && source->mNumCameras + source->mNumLights > 0)
        nmti_warn(doc->task, "cameras (%u) and lights (%u) become empty nodes", source->mNumCameras,
                  source->mNumLights);
    return (doc->opts.geometry_only || nmti_scene_add_animations(&scene)) &&
           nmti_document_finish(doc, 1);
}
