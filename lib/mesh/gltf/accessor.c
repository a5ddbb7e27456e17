#include "mesh/gltf/accessor.h"

#include "base/threads.h"

#include <string.h>

#define ELEMENTS_PER_RANGE 65536

/* An accessor without a view takes no room in the file, so its count is limited to the size of
 * the buffers plus this. */
#define FREE_ELEMENTS 65536

size_t nmti_component_size(size_t component)
{
    if (component == NMTI_I8 || component == NMTI_U8)
        return 1;
    if (component == NMTI_I16 || component == NMTI_U16)
        return 2;
    return component == NMTI_U32 || component == NMTI_F32 ? 4 : 0;
}

bool nmti_is_uv_attribute(const char *name)
{
    return strncmp(name, "TEXCOORD_", strlen("TEXCOORD_")) == 0;
}

json_t *nmti_gltf_primitives(const nmti_model *model, size_t mesh)
{
    return json_object_get(nmti_gltf_item(model, "meshes", mesh), "primitives");
}

json_t *nmti_gltf_primitive(const nmti_model *model, size_t mesh, size_t primitive)
{
    return json_array_get(nmti_gltf_primitives(model, mesh), primitive);
}

size_t nmti_gltf_attribute(const json_t *primitive, const char *name)
{
    return nmti_gltf_size(json_object_get(primitive, "attributes"), name, NMTI_NONE);
}

json_t *nmti_view_stored_range(const json_t *view)
{
    const char *meshopt = nmti_gltf_meshopt_name(view);
    return meshopt ? nmti_gltf_extension(view, meshopt) : (json_t *)view;
}

nmti_bytes nmti_view_bytes(const nmti_model *model, size_t view)
{
    const json_t *range = nmti_view_stored_range(nmti_gltf_item(model, "bufferViews", view));
    return (nmti_bytes){model->buffers[nmti_gltf_size(range, "buffer", 0)].data +
                            nmti_gltf_size(range, "byteOffset", 0),
                        nmti_gltf_size(range, "byteLength", 0)};
}

nmti_accessor nmti_accessor_of(const void *data, size_t count, size_t component, size_t width)
{
    size_t size = width * nmti_component_size(component);
    return (nmti_accessor){data, count, size, size, width, component, false, false};
}

nmti_accessor nmti_accessor_info(const nmti_model *model, size_t index)
{
    static const struct {
        const char *name;
        size_t rows, columns;
    } types[] = {{"SCALAR", 1, 1}, {"VEC2", 2, 1}, {"VEC3", 3, 1}, {"VEC4", 4, 1},
                 {"MAT2", 2, 2},   {"MAT3", 3, 3}, {"MAT4", 4, 4}};
    const json_t *json = nmti_gltf_item(model, "accessors", index);
    const char *type = nmti_gltf_text(json, "type");
    for (size_t i = 0; i < NMTI_COUNT(types); i++) {
        if (strcmp(type, types[i].name) != 0)
            continue;
        size_t columns = types[i].columns;
        nmti_accessor info =
            nmti_accessor_of(NULL, nmti_gltf_size(json, "count", NMTI_NONE),
                             nmti_gltf_size(json, "componentType", 0), types[i].rows * columns);
        info.normalized = json_is_true(json_object_get(json, "normalized"));
        info.is_matrix = columns > 1;
        if (info.is_matrix) /* each column starts on a multiple of four bytes */
            info.stride = info.size = (info.size / columns + 3) / 4 * 4 * columns;
        return info;
    }
    return (nmti_accessor){0};
}

static bool count_use(void *self, json_t *owner, const char *key, json_t *value)
{
    (void)owner, (void)key;
    ((nmti_model *)self)->accessors[nmti_gltf_whole(value)].uses++;
    return true;
}

nmti_accessor_state *nmti_accessor_state_of(nmti_model *model, size_t index)
{
    size_t known = model->accessor_capacity;
    if (index < known)
        return &model->accessors[index];
    nmti_accessor_state *states =
        nmti_reserve(model->task, model->accessors, &model->accessor_capacity,
                     nmti_gltf_count(model, "accessors"), sizeof *states);
    if (!states)
        return NULL;
    model->accessors = states;
    memset(states + known, 0, (model->accessor_capacity - known) * sizeof *states);
    if (known == 0)
        nmti_gltf_walk_references(model, "accessors", count_use, model);
    return &states[index];
}

/* `user` has "bufferView" and "byteOffset". */
static const uint8_t *start_of(const nmti_model *model, const json_t *user)
{
    return nmti_view_bytes(model, nmti_gltf_size(user, "bufferView", 0)).data +
           nmti_gltf_size(user, "byteOffset", 0);
}

static bool count_is_plausible(const nmti_model *model, size_t count)
{
    uint64_t held = FREE_ELEMENTS;
    for (size_t i = 0; i < model->buffer_count && held < count; i++)
        held += model->buffers[i].size;
    return count <= held;
}

static uint8_t *make_dense(nmti_model *model, size_t index, const nmti_accessor *base)
{
    if (!count_is_plausible(model, base->count)) {
        nmti_damaged(model, "accessor %zu claims more than the file could hold", index);
        return NULL;
    }
    uint8_t *dense = nmti_zalloc(model->task, base->count, base->size);
    if (!dense)
        return NULL;
    for (size_t i = 0; base->data && i < base->count; i++)
        memcpy(dense + i * base->size, base->data + i * base->stride, base->size);
    const json_t *sparse = json_object_get(nmti_gltf_item(model, "accessors", index), "sparse");
    if (!sparse)
        return dense;
    const json_t *where = json_object_get(sparse, "indices");
    nmti_accessor rows =
        nmti_accessor_of(start_of(model, where), nmti_gltf_size(sparse, "count", 0),
                         nmti_gltf_size(where, "componentType", 0), 1);
    const uint8_t *values = start_of(model, json_object_get(sparse, "values"));
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = (size_t)nmti_accessor_value(&rows, i, 0);
        if (row >= base->count) {
            nmti_damaged(model, "index %zu of sparse accessor %zu is out of range", row, index);
            return NULL;
        }
        memcpy(dense + row * base->size, values + i * base->size, base->size);
    }
    return dense;
}

bool nmti_accessor_open(nmti_model *model, size_t index, nmti_accessor *accessor)
{
    const json_t *json = nmti_gltf_item(model, "accessors", index);
    const json_t *view =
        nmti_gltf_item(model, "bufferViews", nmti_gltf_size(json, "bufferView", NMTI_NONE));
    *accessor = nmti_accessor_info(model, index);
    if (nmti_gltf_meshopt_name(view))
        return nmti_fail(model->task, NMT_ERR_ARGUMENT, "the geometry was left compressed");
    if (view) {
        size_t stride = nmti_gltf_size(view, "byteStride", 0);
        accessor->data = start_of(model, json);
        accessor->stride = stride ? stride : accessor->size;
        if (!json_object_get(json, "sparse"))
            return true;
    }
    nmti_accessor_state *state = nmti_accessor_state_of(model, index);
    if (!state || (!state->dense && !(state->dense = make_dense(model, index, accessor))))
        return false;
    accessor->data = state->dense;
    accessor->stride = accessor->size;
    return true;
}

typedef struct copying {
    nmti_accessor from;
    const uint32_t *rows;
    void *to;
    size_t stride; /* of `to` */
} copying;

static void gather_range(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const copying c = *(const copying *)self;
    for (size_t i = begin, run; i < end; i += run) {
        size_t row = c.rows ? c.rows[i] : i;
        /* Splitting leaves most vertices in their order, so most of the copy is one run. */
        run = 1;
        if (c.from.stride == c.from.size && c.stride == c.from.size)
            while (i + run < end && (!c.rows || c.rows[i + run] == row + run))
                run++;
        uint8_t *to = (uint8_t *)c.to + i * c.stride;
        memcpy(to, c.from.data + row * c.from.stride, run * c.from.size);
        if (c.stride > c.from.size)
            memset(to + c.from.size, 0, c.stride - c.from.size);
    }
}

bool nmti_accessor_gather(nmti_task *task, nmti_accessor *accessor, const uint32_t *rows,
                          size_t count, size_t alignment)
{
    size_t stride = (accessor->size + alignment - 1) / alignment * alignment;
    copying c = {*accessor, rows, nmti_alloc(task, count, stride), stride};
    accessor->data = c.to;
    accessor->count = count;
    accessor->stride = stride;
    return c.to && nmti_parallel_for(task, count, ELEMENTS_PER_RANGE, gather_range, &c);
}

static void dequantise_range(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const copying c = *(const copying *)self;
    bool is_signed = c.from.component == NMTI_I8 || c.from.component == NMTI_I16;
    int bits = 8 * (int)nmti_component_size(c.from.component) - is_signed;
    float largest = c.from.normalized ? ldexpf(1, bits) - 1 : 1;
    float least = c.from.normalized ? -1 : -INFINITY;
    float *to = (float *)c.to + begin * c.from.width;
    for (size_t i = begin; i < end; i++) {
        for (size_t k = 0; k < c.from.width; k++) {
            float value = (float)nmti_accessor_value(&c.from, c.rows ? c.rows[i] : i, k) / largest;
            *to++ = NMTI_MAX(value, least);
        }
    }
}

static bool is_packed_words(const nmti_accessor *accessor)
{
    return accessor->stride == accessor->size && (uintptr_t)accessor->data % 4 == 0;
}

const float *nmti_accessor_floats(nmti_model *model, size_t index, const uint32_t *rows,
                                  size_t count)
{
    nmti_task *task = model->task;
    nmti_accessor from;
    if (!nmti_accessor_open(model, index, &from))
        return NULL;
    if (from.component == NMTI_F32) {
        bool ok = (!rows && is_packed_words(&from)) ||
                  nmti_accessor_gather(task, &from, rows, count, sizeof(float));
        return ok ? (const void *)from.data : NULL;
    }
    copying c = {from, rows, nmti_alloc(task, count, from.width * sizeof(float)), 0};
    return c.to && nmti_parallel_for(task, count, ELEMENTS_PER_RANGE, dequantise_range, &c) ? c.to
                                                                                            : NULL;
}

const uint32_t *nmti_accessor_integers(nmti_task *task, const nmti_accessor *accessor)
{
    const nmti_accessor from = *accessor;
    if (from.component == NMTI_U32 && is_packed_words(&from))
        return (const void *)from.data;
    uint32_t *values = nmti_alloc(task, from.count, sizeof *values);
    if (values && from.component == NMTI_U16 && from.stride == sizeof(uint16_t))
        for (size_t i = 0; i < from.count; i++)
            values[i] = nmti_get_le16(from.data + sizeof(uint16_t) * i);
    else if (values)
        for (size_t i = 0; i < from.count; i++)
            values[i] = (uint32_t)nmti_accessor_value(&from, i, 0);
    return values;
}

size_t nmti_gltf_triangle_count(const nmti_model *model, const json_t *primitive)
{
    size_t positions = nmti_gltf_attribute(primitive, "POSITION");
    size_t corners =
        nmti_accessor_info(model, nmti_gltf_size(primitive, "indices", positions)).count;
    size_t mode = nmti_gltf_size(primitive, "mode", NMTI_TRIANGLES);
    if (mode < NMTI_TRIANGLES || corners < 3 || nmti_accessor_info(model, positions).count == 0)
        return 0;
    return mode == NMTI_TRIANGLES ? corners / 3 : corners - 2;
}
