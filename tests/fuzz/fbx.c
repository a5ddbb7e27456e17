/* Our reading of FBX: records, arrays, poses, curves and materials. Assimp is not ours to fuzz, so
 * its part is played by a square for each model that has geometry. */
#include "mesh/import/fbx/fbx.h"
#include "base/call.h"
#include "fuzz/support.h"

#define MAX_NODES 32

typedef struct stand_in {
    struct aiNode nodes[MAX_NODES], *children[MAX_NODES][MAX_NODES];
    size_t count;
} stand_in;

static struct aiNode *add_node(stand_in *tree, const nmti_fbx_object *model)
{
    static unsigned first_mesh;
    size_t index = tree->count++;
    struct aiNode *node = &tree->nodes[index];
    node->mNumChildren = 0;
    node->mChildren = tree->children[index];
    node->mNumMeshes = nmti_fbx_count_inputs(model, "Geometry", NULL) > 0;
    node->mMeshes = &first_mesh;
    const nmti_fbx_object *child;
    for (size_t at = 0;
         tree->count < MAX_NODES && (child = nmti_fbx_input(model, &at, "Model", NULL));)
        node->mChildren[node->mNumChildren++] = add_node(tree, child);
    return node;
}

static bool convert(nmti_task *task, nmti_bytes bytes)
{
    static stand_in tree;
    static struct aiVector3D corners[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
    static struct aiVector3D normals[] = {{0, 0, 1}, {0, 0, 1}, {0, 0, 1}, {0, 0, 1}};
    static unsigned indices[] = {0, 1, 2, 3};
    static struct aiFace face = {4, indices};
    static struct aiMesh square = {.mNumVertices = 4,
                                   .mVertices = corners,
                                   .mNormals = normals,
                                   .mTextureCoords = {corners},
                                   .mNumFaces = 1,
                                   .mFaces = &face};
    nmti_fbx_file file;
    nmti_document doc;
    nmti_model *model = NMTI_NEW(task, nmti_model);
    if (!model || !nmti_fbx_open(task, bytes, &file))
        return false;
    *model = (nmti_model){.task = task, .path = "model.fbx"};
    tree.count = 0;
    struct aiScene scene = {.mRootNode = add_node(&tree, file.objects),
                            .mNumMeshes = 1,
                            .mMeshes = (struct aiMesh *[]){&square}};
    return nmti_document_begin(&doc, model, &(nmti_model_opts){.allow_loss = true}) &&
           nmti_fbx_convert(&doc, &file, &scene);
}

static bool read_nothing(void *user, const char *name, nmt_bytes *content)
{
    (void)user, (void)name, (void)content;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    nmti_bytes bytes = {data, size};
    if (!nmti_is_fbx(bytes))
        return 0;
    nmti_task task;
    nmt_storage storage = {.read = read_nothing, .write = discard_output};
    nmti_task_begin(&task, &(nmt_job){.threads = 1, .storage = &storage});
    nmt_error error;
    expect_clear_outcome(nmti_task_end(&task, convert(&task, bytes), &error), &error);
    return 0;
}
