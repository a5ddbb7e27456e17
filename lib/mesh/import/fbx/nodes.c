/* The hierarchy at rest. */
#include "mesh/import/fbx/scene.h"

#include "mesh/basis/basis.h"

#include <string.h>

static bool is_identity(nmti_affine m)
{
    return nmti_affine_near(m, NMTI_AFFINE_IDENTITY, 0);
}

static bool is_bone(const nmti_fbx_object *model)
{
    for (size_t i = 0; i < model->outputs.count; i++)
        if (nmti_fbx_is(model->outputs.all[i].object, "Deformer", NULL))
            return true;
    return false;
}

static void read_inheritance(const nmti_fbx_scene *scene, nmti_fbx_node *node)
{
    const nmti_fbx_node *parent = &scene->nodes[node->parent];
    nmti_fbx_transform *t = &node->transform;
    if (t->inherit != NMTI_FBX_INHERIT_ALL) {
        node->scaled_by =
            t->inherit == NMTI_FBX_SKIP_PARENT_SCALE ? parent->scaled_by : node->parent;
        t->has_helper = parent->stretches;
    }
    nmti_vec3 s = t->terms[NMTI_FBX_SCALING];
    node->stretches = !nmti_fbx_is_uniform(s.x, s.y, s.z) ||
                      scene->states[node->model->index].stretches ||
                      scene->nodes[node->scaled_by].stretches;
    const nmti_fbx_object *child;
    for (size_t at = 0; (child = nmti_fbx_input(node->model, &at, "Model", NULL));)
        t->scale_is_undone |= nmti_fbx_read_transform(child).inherit != NMTI_FBX_INHERIT_ALL;
}

/* A geometric transform needs a node of its own, unless nothing else depends on the model's. */
static bool add_to_document(nmti_fbx_scene *scene, nmti_fbx_node *node)
{
    const nmti_fbx_node *parent = &scene->nodes[node->parent];
    const char *name = nmti_fbx_string(scene->task, node->model->name);
    nmti_fbx_placement rest =
        nmti_fbx_place(&node->transform, parent->scale, scene->nodes[node->scaled_by].scale);
    nmti_affine own = nmti_pose_matrix(rest.own), with_mesh = nmti_affine_mul(own, node->geometric);
    node->scale = rest.scale;
    node->world =
        nmti_affine_mul(parent->world, nmti_affine_mul(nmti_pose_matrix(rest.helper), own));
    if (!nmti_all_finite((const float *)&with_mesh, sizeof with_mesh / sizeof(float)))
        return nmti_fail(scene->task, NMT_ERR_INPUT,
                         "a node's transform is NaN or infinite; export the model again");

    int above = parent->index;
    if (node->transform.has_helper)
        above = node->helper_index = nmti_scene_add_pose(&scene->base, above, NULL, rest.helper);
    bool moves_mesh = node->source->mNumMeshes > 0 && !is_identity(node->geometric);
    bool merged = moves_mesh && !scene->states[node->model->index].moves &&
                  node->transform.inherit == NMTI_FBX_INHERIT_ALL &&
                  !nmti_fbx_count_inputs(node->model, "Model", NULL) && !is_bone(node->model);
    node->mesh_index = node->index =
        merged ? nmti_scene_add_node(&scene->base, above, name, with_mesh, false)
               : nmti_scene_add_pose(&scene->base, above, name, rest.own);
    if (moves_mesh && !merged)
        node->mesh_index =
            nmti_scene_add_node(&scene->base, node->index, name, node->geometric, false);
    return nmti_running(scene->task);
}

static bool push_node(nmti_fbx_scene *scene, nmti_fbx_node node)
{
    nmti_fbx_node *nodes = nmti_reserve(scene->task, scene->nodes, &scene->node_capacity,
                                        scene->node_count + 1, sizeof node);
    if (nodes)
        (scene->nodes = nodes)[scene->node_count++] = node;
    return nodes;
}

static bool has_name(const struct aiNode *source, nmti_bytes name)
{
    return source->mName.length >= name.size &&
           memcmp(source->mName.data, name.data, name.size) == 0;
}

/* Assimp lists children in the file's order, but without some kinds, such as effectors. */
static bool add_children(nmti_fbx_scene *scene, size_t parent)
{
    const nmti_fbx_object *owner = scene->nodes[parent].model, *model;
    const struct aiNode *source = scene->nodes[parent].source;
    bool complete = nmti_fbx_count_inputs(owner, "Model", NULL) == source->mNumChildren;
    for (size_t at = 0, next = 0; (model = nmti_fbx_input(owner, &at, "Model", NULL));) {
        static const struct aiNode empty;
        bool listed = next < source->mNumChildren &&
                      (complete || has_name(source->mChildren[next], model->name));
        if (!listed && scene->states[model->index].node)
            continue; /* it may be its own ancestor */
        nmti_fbx_node node = {.model = model,
                              .source = listed ? source->mChildren[next++] : &empty,
                              .parent = parent,
                              .transform = nmti_fbx_read_transform(model),
                              .geometric = nmti_fbx_geometric_transform(model)};
        read_inheritance(scene, &node);
        if (!scene->states[model->index].node)
            scene->states[model->index].node = scene->node_count;
        if (!add_to_document(scene, &node) || !push_node(scene, node) ||
            !add_children(scene, scene->node_count - 1))
            return false;
    }
    return true;
}

bool nmti_fbx_add_nodes(nmti_fbx_scene *scene)
{
    nmti_fbx_node root = {.model = scene->file->objects,
                          .source = scene->base.source->mRootNode,
                          .scale = {1, 1, 1},
                          .world = NMTI_AFFINE_IDENTITY,
                          .index =
                              nmti_scene_add_node(&scene->base, -1, "RootNode",
                                                  nmti_fbx_axes_and_units(scene->file), false)};
    return push_node(scene, root) && add_children(scene, 0);
}
