/* KHR_draco_mesh_compression. The decoder can crash on damaged data, so one child process decodes
 * every primitive. For each it sends the values of each compressed attribute, then the triangles.
 */
#include "base/isolate.h"
#include "mesh/gltf/draco_shim.h"
#include "mesh/gltf/edit.h"
#include "mesh/gltf/read.h"

#define PRIMITIVES "meshes * primitives *"

#ifdef NMTI_HAVE_DRACO

/* Many times what valid data needs. A value is an index, or one attribute of one vertex. */
#define BASE_SECONDS 3
#define VALUES_PER_SECOND 100000
#define VALUES_PER_PRIMITIVE 200 /* the cost of starting the decoder */
#define BASE_MEMORY ((uint64_t)1 << 30)
#define MEMORY_PER_VALUE 200

#define TRIANGLE_SIZE (3 * sizeof(uint32_t))

typedef struct decoding {
    nmti_model *model;
    json_t *compressed; /* the extension of the current primitive */

    /* In the child. */
    nmti_isolation *isolation;
    uint64_t values; /* in the primitives so far, by their accessors */
    nmti_draco_mesh mesh;

    /* In the parent. */
    const nmti_bytes *next_part;
    size_t vertex_count;
} decoding;

static bool cannot_decode(const decoding *d)
{
    return nmti_fail(d->model->task, NMT_ERR_INPUT,
                     "the Draco data in buffer view %zu cannot be decoded; export the model "
                     "without compression",
                     nmti_gltf_size(d->compressed, "bufferView", 0));
}

/* False if the attribute is not compressed. Its accessor's count is ignored, as exporters often
 * state the count from before encoding. */
static bool describe_attribute(const decoding *d, const char *name, const json_t *accessor,
                               nmti_accessor *info, size_t *id)
{
    *info = nmti_accessor_info(d->model, nmti_gltf_whole(accessor));
    info->stride = (info->size + 3) / 4 * 4;
    *id = nmti_gltf_size(json_object_get(d->compressed, "attributes"), name, NMTI_NONE);
    return json_object_get(json_object_get(d->compressed, "attributes"), name);
}

static bool send_attribute(void *self, json_t *owner, const char *name, json_t *accessor)
{
    (void)owner;
    const decoding *d = self;
    nmti_accessor info;
    size_t id, count = d->mesh.vertex_count;
    if (!describe_attribute(d, name, accessor, &info, &id))
        return true;
    uint8_t *values = nmti_zalloc(d->model->task, count, info.stride);
    if (!values)
        return false;
    if (id >= INT32_MAX || !nmti_draco_attribute(&d->mesh, (uint32_t)id, info.component, info.width,
                                                 info.stride, values))
        return cannot_decode(d);
    nmti_isolation_send(d->isolation, (nmti_bytes){values, count * info.stride});
    return true;
}

static bool send_primitive(void *self, json_t *owner, const char *key, json_t *primitive)
{
    (void)owner, (void)key;
    decoding *d = self;
    nmti_task *task = d->model->task;
    if (!(d->compressed = nmti_gltf_extension(primitive, NMTI_DRACO)))
        return true;
    size_t view = nmti_gltf_size(d->compressed, "bufferView", NMTI_NONE);
    const json_t *attributes = json_object_get(d->compressed, "attributes");
    size_t positions = nmti_gltf_attribute(primitive, "POSITION");
    if (view == NMTI_NONE || positions == NMTI_NONE || !json_object_get(attributes, "POSITION"))
        return cannot_decode(d);
    d->values +=
        3 * nmti_gltf_triangle_count(d->model, primitive) + VALUES_PER_PRIMITIVE +
        (uint64_t)json_object_size(attributes) * nmti_accessor_info(d->model, positions).count;
    nmti_isolation_allow(d->isolation, BASE_SECONDS + d->values / VALUES_PER_SECOND,
                         BASE_MEMORY + d->values * MEMORY_PER_VALUE);

    uint64_t mark = nmti_mark(task);
    nmti_bytes data = nmti_view_bytes(d->model, view);
    if (!nmti_draco_decode(data.data, data.size, &d->mesh))
        return cannot_decode(d);
    if (!nmti_defer(task, nmti_draco_free, d->mesh.decoded))
        return false;
    if (d->mesh.vertex_count == 0 || d->mesh.vertex_count > NMTI_MAX_CORNERS ||
        (d->mesh.triangle_count == 0 && nmti_gltf_triangle_count(d->model, primitive) > 0))
        return cannot_decode(d);
    uint32_t *indices = nmti_alloc(task, d->mesh.triangle_count, TRIANGLE_SIZE);
    if (!indices || !nmti_gltf_walk(primitive, "attributes *", send_attribute, d))
        return false;
    if (!nmti_draco_triangles(&d->mesh, indices))
        return cannot_decode(d);
    nmti_isolation_send(d->isolation, (nmti_bytes){(const uint8_t *)indices,
                                                   d->mesh.triangle_count * TRIANGLE_SIZE});
    nmti_release(task, mark);
    return true;
}

static bool send_all(void *self, nmti_isolation *isolation)
{
    decoding *d = self;
    d->isolation = isolation;
    return nmti_gltf_walk(d->model->json, PRIMITIVES, send_primitive, d);
}

static bool take_attribute(void *self, json_t *owner, const char *name, json_t *accessor)
{
    decoding *d = self;
    nmti_accessor content;
    size_t id;
    if (!describe_attribute(d, name, accessor, &content, &id))
        return true;
    content.data = d->next_part->data;
    content.count = d->vertex_count = d->next_part++->size / content.stride;
    return nmti_accessor_replace(d->model, owner, name, content, NMTI_FOR_VERTICES);
}

static bool take_primitive(void *self, json_t *owner, const char *key, json_t *primitive)
{
    (void)owner, (void)key;
    decoding *d = self;
    if (!(d->compressed = nmti_gltf_extension(primitive, NMTI_DRACO)))
        return true;
    if (!nmti_gltf_walk(primitive, "attributes *", take_attribute, d))
        return false;
    nmti_bytes indices = *d->next_part++;
    if (indices.size == 0)
        json_object_del(primitive, "indices");
    else if (!nmti_primitive_set_triangles(d->model, primitive, (const uint32_t *)indices.data,
                                           indices.size / TRIANGLE_SIZE, d->vertex_count))
        return false;
    if (!nmti_view_detach(d->model, d->compressed))
        return false;
    nmti_gltf_drop_extension(primitive, NMTI_DRACO);
    return true;
}

static bool decode(nmti_model *model)
{
    decoding d = {.model = model};
    nmti_bytes *parts;
    size_t part_count;
    if (!nmti_isolate(model->task, "the Draco decoder", send_all, &d, &parts, &part_count))
        return false;
    d.next_part = parts;
    model->decompressed = true;
    /* The counts may have changed, and must still match those of any morph targets. */
    return nmti_gltf_walk(model->json, PRIMITIVES, take_primitive, &d) &&
           nmti_gltf_check_primitives(model);
}

#else

static bool decode(nmti_model *model)
{
    return nmti_fail(model->task, NMT_ERR_INPUT,
                     "its geometry is compressed with Draco, and this build lacks libdraco; export "
                     "the model without compression, or build nmtools with libdraco");
}

#endif

static bool is_plain(void *self, json_t *owner, const char *key, json_t *primitive)
{
    (void)self, (void)owner, (void)key;
    return !nmti_gltf_extension(primitive, NMTI_DRACO);
}

bool nmti_gltf_decode_draco(nmti_model *model)
{
    nmti_gltf_undeclare(model, NMTI_DRACO);
    return nmti_gltf_walk(model->json, PRIMITIVES, is_plain, NULL) || decode(model);
}
