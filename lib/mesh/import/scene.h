/* The conversion of a scene that Assimp has read: what its parts share. */
#ifndef NMTI_MESH_IMPORT_SCENE_H
#define NMTI_MESH_IMPORT_SCENE_H

#include "mesh/import/primitive.h"
#include "mesh/import/transform.h"

#include <assimp/scene.h>

/* Each node of the document has one, at the same index. */
typedef struct nmti_scene_node {
    const struct aiNode *source; /* NULL for a node that only holds a transform */
    size_t target_count;         /* of its mesh */
} nmti_scene_node;

typedef struct nmti_assimp_scene {
    nmti_document *doc;
    const struct aiScene *source;
    bool is_fbx, from_blender;
    nmti_material *materials;
    nmti_scene_node *nodes;
    size_t node_count, node_capacity;
} nmti_assimp_scene;

/* The joints of one node's meshes. */
typedef struct nmti_skin {
    int node;
    json_t *joints;
    nmti_affine *inverse_binds;
    size_t capacity;
} nmti_skin;

/* For each vertex of a mesh, `sets` times four joints, the heaviest first. */
typedef struct nmti_influences {
    size_t sets;
    uint16_t *joints;
    float *weights;
} nmti_influences;

bool nmti_scene_convert(nmti_document *doc, const struct aiScene *source);

/* scene_node.c */
bool nmti_scene_find_node(const nmti_assimp_scene *scene, const char *name, int *index);
/* `parent` is negative for the root. Gives the index of the node that has the whole transform:
 * shear takes two nodes. Keys replace one node's pose, so an animated node rests without shear. */
int nmti_scene_add_node(nmti_assimp_scene *scene, int parent, const char *name,
                        nmti_affine transform, bool animated);
nmti_affine nmti_scene_affine(const struct aiMatrix4x4 *matrix);

/* scene_fbx.c: Assimp turns the pivots of an FBX node into a chain of helper nodes above it. */
nmti_affine nmti_fbx_axes_and_units(const struct aiScene *source);
bool nmti_fbx_is_helper_of(const struct aiNode *helper, const struct aiNode *node);
/* The product of the node's helpers whose kind begins with `kind`. */
nmti_affine nmti_fbx_helpers(const struct aiNode *node, const char *kind);
bool nmti_fbx_is_helper(const struct aiNode *node);

/* scene_material.c */
bool nmti_scene_read_materials(nmti_assimp_scene *scene);

/* scene_mesh.c */
bool nmti_scene_add_mesh(nmti_assimp_scene *scene, int node);

/* scene_skin.c */
bool nmti_skin_bind(nmti_assimp_scene *scene, nmti_skin *skin, const struct aiMesh *mesh,
                    nmti_influences *influences);
bool nmti_skin_finish(nmti_assimp_scene *scene, const nmti_skin *skin);

/* scene_animation.c */
bool nmti_scene_add_animations(nmti_assimp_scene *scene);

#endif
