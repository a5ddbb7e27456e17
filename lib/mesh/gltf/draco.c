/* KHR_draco_mesh_compression. Assimp has a Draco decoder, but would alter or drop most attributes.
 * So it is shown a model of one primitive, whose attributes go by the names of those that it hands
 * back untouched: positions and normals of any type, and float colours. It crashes on some damaged
 * data, so one child process decodes every primitive, and sends the values back. */
#include "base/isolate.h"
#include "mesh/assimp_library.h"
#include "mesh/files.h"
#include "mesh/gltf/edit.h"
#include "mesh/gltf/read.h"

#include <assimp/cimport.h>
#include <assimp/scene.h>
#include <stdlib.h>
#include <string.h>

/* Many times what sound data needs. A value is an index, or one attribute of one vertex. */
#define BASE_SECONDS 3
#define VALUES_PER_SECOND 100000
#define VALUES_PER_START 2000 /* what starting Assimp on a primitive counts for */
#define BASE_MEMORY ((uint64_t)1 << 30)
#define MEMORY_PER_VALUE 200

#define PRIMITIVES "meshes * primitives *"
#define VERTEX_ALIGNMENT 4
#define TRIANGLE_SIZE (3 * sizeof(uint32_t))

enum {
    POSITION_SLOT,
    NORMAL_SLOT,
    FIRST_COLOUR_SLOT,
    SLOT_COUNT = FIRST_COLOUR_SLOT + 8
};
static const char *const slot_names[SLOT_COUNT] = {"POSITION", "NORMAL",  "COLOR_0", "COLOR_1",
                                                   "COLOR_2",  "COLOR_3", "COLOR_4", "COLOR_5",
                                                   "COLOR_6",  "COLOR_7"};

/* For each primitive the child sends the name and then the values of each attribute, and last the
 * triangles. */
typedef struct decoding {
    nmti_model *model;
    json_t *primitive, *compressed;

    /* In the child. */
    nmti_isolation *isolation;
    uint64_t values; /* that the primitives so far claim to have */
    json_t *pending; /* the names and Draco numbers of the attributes still to send */
    const char *carried[SLOT_COUNT]; /* the attribute in each slot, on this pass */

    /* In the parent. */
    nmti_bytes *parts;
    size_t parts_left;
} decoding;

/* False if it is not compressed. */
static bool turn_to(decoding *d, json_t *primitive)
{
    d->primitive = primitive;
    return (d->compressed = nmti_gltf_extension(primitive, NMTI_DRACO));
}

static nmti_accessor shape_of(const decoding *d, const char *attribute)
{
    return nmti_accessor_info(d->model, nmti_gltf_attribute(d->primitive, attribute));
}

static void choose_slots(decoding *d)
{
    memset((void *)d->carried, 0, sizeof d->carried);
    d->carried[POSITION_SLOT] = "POSITION";
    json_t *all = json_object_get(d->compressed, "attributes");
    size_t colour = FIRST_COLOUR_SLOT;
    for (void *at = json_object_iter(all); at; at = json_object_iter_next(all, at)) {
        const char *name = json_object_iter_key(at);
        nmti_accessor shape = shape_of(d, name);
        if (!json_object_get(d->pending, name) || strcmp(name, "POSITION") == 0 || shape.is_matrix)
            continue;
        if (shape.component == NMTI_F32 && colour < SLOT_COUNT)
            d->carried[colour++] = name;
        else if (shape.size && shape.size <= sizeof(struct aiVector3D) && !d->carried[NORMAL_SLOT])
            d->carried[NORMAL_SLOT] = name;
    }
}

static bool describe(decoding *d, json_t *document, json_t *owner, const char *key, size_t accessor)
{
    const json_t *real = nmti_gltf_item(d->model, "accessors", accessor);
    nmti_accessor shape = nmti_accessor_info(d->model, accessor);
    size_t index = json_array_size(json_object_get(document, "accessors"));
    return nmti_gltf_set_size(d->model->task, owner, key, index) &&
           nmti_gltf_push(d->model->task, document, "accessors",
                          json_pack("{sIsIss}", "componentType", (json_int_t)shape.component,
                                    "count", (json_int_t)shape.count, "type",
                                    nmti_gltf_text(real, "type")));
}

static json_t *make_stand_in(decoding *d)
{
    nmti_task *task = d->model->task;
    nmti_bytes data = nmti_view_bytes(d->model, nmti_gltf_size(d->compressed, "bufferView", 0));
    const char *uri = nmti_data_uri_encode(task, "application/octet-stream", data);
    json_t *primitive =
        nmti_gltf_own(task, json_pack("{s{}s{s{sis{}}}}", "attributes", "extensions", NMTI_DRACO,
                                      "bufferView", 0, "attributes"));
    json_t *document = nmti_gltf_own(
        task, json_pack("{s{ss} s[s] s[{sIss}] s[{sisI}] s[{s[O]}] s[{si}] s[{s[i]}] si}", "asset",
                        "version", "2.0", "extensionsUsed", NMTI_DRACO, "buffers", "byteLength",
                        (json_int_t)data.size, "uri", uri, "bufferViews", "buffer", 0, "byteLength",
                        (json_int_t)data.size, "meshes", "primitives", primitive, "nodes", "mesh",
                        0, "scenes", "nodes", 0, "scene", 0));
    if (!document ||
        !describe(d, document, primitive, "indices", nmti_gltf_size(d->primitive, "indices", 0)))
        return NULL;
    json_t *numbers = json_object_get(nmti_gltf_extension(primitive, NMTI_DRACO), "attributes");
    for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
        const char *name = d->carried[slot];
        if (name && (!describe(d, document, json_object_get(primitive, "attributes"),
                               slot_names[slot], nmti_gltf_attribute(d->primitive, name)) ||
                     !nmti_gltf_set_size(
                         task, numbers, slot_names[slot],
                         nmti_gltf_size(json_object_get(d->compressed, "attributes"), name, 0))))
            return NULL;
    }
    return document;
}

static bool cannot_decode(decoding *d)
{
    return nmti_fail(d->model->task, NMT_ERR_INPUT,
                     "the Draco data in buffer view %zu cannot be decoded; export the model "
                     "without compression",
                     nmti_gltf_size(d->compressed, "bufferView", 0));
}

static bool send_attribute(decoding *d, const struct aiMesh *mesh, size_t slot)
{
    const char *name = d->carried[slot];
    nmti_accessor content = shape_of(d, name);
    content.data = slot == POSITION_SLOT ? (const void *)mesh->mVertices
                   : slot == NORMAL_SLOT ? (const void *)mesh->mNormals
                                         : (const void *)mesh->mColors[slot - FIRST_COLOUR_SLOT];
    content.stride = slot < FIRST_COLOUR_SLOT ? sizeof *mesh->mVertices : sizeof *mesh->mColors[0];
    if (!content.data || content.count != mesh->mNumVertices)
        return cannot_decode(d);
    if (json_object_del(d->pending, name) != 0)
        return true;
    if (!nmti_accessor_gather(d->model->task, &content, NULL, content.count, VERTEX_ALIGNMENT))
        return false;
    nmti_isolation_send(d->isolation, (nmti_bytes){(const uint8_t *)name, strlen(name) + 1});
    nmti_isolation_send(d->isolation, (nmti_bytes){content.data, content.count * content.stride});
    return true;
}

static bool send_triangles(decoding *d, const struct aiMesh *mesh)
{
    uint32_t *indices = nmti_alloc(d->model->task, mesh->mNumFaces, TRIANGLE_SIZE);
    if (!indices)
        return false;
    for (size_t f = 0; f < mesh->mNumFaces; f++) {
        if (mesh->mFaces[f].mNumIndices != 3)
            return cannot_decode(d);
        memcpy(indices + 3 * f, mesh->mFaces[f].mIndices, TRIANGLE_SIZE);
    }
    nmti_isolation_send(d->isolation,
                        (nmti_bytes){(const uint8_t *)indices, mesh->mNumFaces * TRIANGLE_SIZE});
    return true;
}

static bool decode_pass(decoding *d)
{
    size_t pending = json_object_size(d->pending);
    choose_slots(d);
    json_t *stand_in = make_stand_in(d);
    char *text = stand_in ? json_dumps(stand_in, JSON_COMPACT) : NULL;
    if (!text)
        return nmti_out_of_memory(d->model->task);
    json_object_clear(stand_in);
    const struct aiScene *scene =
        ASSIMP(aiImportFileFromMemory)(text, (unsigned)strlen(text), 0, "gltf");
    free(text);
    bool ok = (scene && scene->mNumMeshes == 1) || cannot_decode(d);
    for (size_t slot = 0; ok && slot < SLOT_COUNT; slot++)
        ok = !d->carried[slot] || send_attribute(d, scene->mMeshes[0], slot);
    if (ok && json_object_size(d->pending) == 0)
        ok = send_triangles(d, scene->mMeshes[0]);
    ASSIMP(aiReleaseImport)(scene);
    return ok && (json_object_size(d->pending) < pending || cannot_decode(d));
}

static bool decode_primitive(void *self, json_t *owner, const char *key, json_t *primitive)
{
    (void)owner, (void)key;
    decoding *d = self;
    nmti_task *task = d->model->task;
    if (!turn_to(d, primitive))
        return true;
    json_t *attributes = json_object_get(d->compressed, "attributes");
    if (!json_object_get(d->compressed, "bufferView") || !json_object_get(attributes, "POSITION") ||
        nmti_gltf_attribute(primitive, "POSITION") == NMTI_NONE ||
        !json_object_get(primitive, "indices"))
        return cannot_decode(d);
    d->values += 3 * nmti_gltf_triangle_count(d->model, primitive) +
                 json_object_size(attributes) * shape_of(d, "POSITION").count + VALUES_PER_START;
    nmti_isolation_allow(d->isolation, BASE_SECONDS + d->values / VALUES_PER_SECOND,
                         BASE_MEMORY + d->values * MEMORY_PER_VALUE);
    uint64_t mark = nmti_mark(task);
    if (!(d->pending = nmti_gltf_own(task, json_copy(attributes))))
        return false;
    while (json_object_size(d->pending) > 0)
        if (!decode_pass(d))
            return false;
    nmti_release(task, mark);
    return true;
}

static bool decode_all(void *self, nmti_isolation *isolation)
{
    decoding *d = self;
    d->isolation = isolation;
    return nmti_gltf_walk(d->model->json, PRIMITIVES, decode_primitive, d);
}

static bool take_attribute(decoding *d, const char *name, nmti_bytes values)
{
    nmti_accessor content = shape_of(d, name);
    content.data = values.data;
    content.stride = (content.size + VERTEX_ALIGNMENT - 1) / VERTEX_ALIGNMENT * VERTEX_ALIGNMENT;
    if (values.size == 0 || values.size != content.count * content.stride)
        return cannot_decode(d);
    return nmti_accessor_replace(d->model, json_object_get(d->primitive, "attributes"), name,
                                 content, NMTI_FOR_VERTICES);
}

static bool take_primitive(void *self, json_t *owner, const char *key, json_t *primitive)
{
    (void)owner, (void)key;
    decoding *d = self;
    if (!turn_to(d, primitive))
        return true;
    size_t count = 2 * json_object_size(json_object_get(d->compressed, "attributes")) + 1;
    if (count > d->parts_left)
        return cannot_decode(d);
    const nmti_bytes *part = d->parts, *triangles = part + count - 1;
    d->parts += count, d->parts_left -= count;
    for (; part < triangles; part += 2)
        if (!take_attribute(d, (const char *)part[0].data, part[1]))
            return false;
    if (!nmti_primitive_set_triangles(d->model, primitive, (const uint32_t *)triangles->data,
                                      triangles->size / TRIANGLE_SIZE,
                                      shape_of(d, "POSITION").count) ||
        !nmti_view_detach(d->model, d->compressed))
        return false;
    nmti_gltf_drop_extension(primitive, NMTI_DRACO);
    d->model->decompressed = true;
    return true;
}

static bool is_plain(void *self, json_t *owner, const char *key, json_t *primitive)
{
    (void)owner, (void)key;
    return !turn_to(self, primitive);
}

bool nmti_gltf_decode_draco(nmti_model *model)
{
    decoding d = {.model = model};
    nmti_gltf_undeclare(model, NMTI_DRACO);
    return nmti_gltf_walk(model->json, PRIMITIVES, is_plain, &d) ||
           (nmti_assimp_load(model->task) &&
            nmti_isolate(model->task, "the Draco decoder", decode_all, &d, &d.parts,
                         &d.parts_left) &&
            nmti_gltf_walk(model->json, PRIMITIVES, take_primitive, &d));
}
