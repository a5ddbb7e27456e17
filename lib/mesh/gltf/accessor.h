/* Reading typed data out of a model's buffers. */
#ifndef NMTI_MESH_GLTF_ACCESSOR_H
#define NMTI_MESH_GLTF_ACCESSOR_H

#include "base/endian.h"
#include "mesh/gltf/json.h"

#define NMTI_MAX_CORNERS (3 * (size_t)NMT_MAX_TRIANGLES)

/* glTF's numbers for component types, primitive modes and the targets of buffer views. */
enum {
    NMTI_I8 = 5120,
    NMTI_U8,
    NMTI_I16,
    NMTI_U16,
    NMTI_U32 = 5125,
    NMTI_F32
};
enum {
    NMTI_TRIANGLES = 4,
    NMTI_TRIANGLE_STRIP,
    NMTI_TRIANGLE_FAN
};
enum {
    NMTI_FOR_OTHER,
    NMTI_FOR_VERTICES = 34962,
    NMTI_FOR_INDICES
};

typedef struct nmti_accessor {
    const uint8_t *data; /* at any alignment */
    size_t count, stride;
    size_t size;  /* of an element, in bytes */
    size_t width; /* of an element, in components */
    size_t component;
    bool normalized, is_matrix;
} nmti_accessor;

typedef struct nmti_accessor_state {
    size_t uses;
    bool pooled;          /* positions that are, or were, shared by several parts */
    bool orphaned;        /* an edit removed its last user */
    const uint8_t *dense; /* the elements of a sparse or empty accessor, once they were needed */
} nmti_accessor_state;

/* 0 for an unknown type. */
size_t nmti_component_size(size_t component);

static inline bool nmti_is_index_type(size_t component)
{
    return component == NMTI_U8 || component == NMTI_U16 || component == NMTI_U32;
}

bool nmti_is_uv_attribute(const char *name);

json_t *nmti_gltf_primitives(const nmti_model *model, size_t mesh);
json_t *nmti_gltf_primitive(const nmti_model *model, size_t mesh, size_t primitive);

/* The accessor of a primitive's attribute, or NMTI_NONE. */
size_t nmti_gltf_attribute(const json_t *primitive, const char *name);

/* 0 for points and lines. */
size_t nmti_gltf_triangle_count(const nmti_model *model, const json_t *primitive);

/* The object that gives the buffer range of a view: its meshopt extension, or else the view. */
json_t *nmti_view_stored_range(const json_t *view);
nmti_bytes nmti_view_bytes(const nmti_model *model, size_t view);

/* All but the data. The size is 0 if the types are not valid. */
nmti_accessor nmti_accessor_info(const nmti_model *model, size_t index);

/* Describes `count` tightly packed elements in memory. */
nmti_accessor nmti_accessor_of(const void *data, size_t count, size_t component, size_t width);

/* Valid until the next call. */
nmti_accessor_state *nmti_accessor_state_of(nmti_model *model, size_t index);

/* Sparse values are put in their places. */
bool nmti_accessor_open(nmti_model *model, size_t index, nmti_accessor *accessor);

/* One component as it is stored, not normalised. */
static inline double nmti_accessor_value(const nmti_accessor *accessor, size_t element,
                                         size_t component)
{
    const uint8_t *at = accessor->data + element * accessor->stride;
    float real;
    switch (accessor->component) {
    case NMTI_I8:
        return (int8_t)at[component];
    case NMTI_U8:
        return at[component];
    case NMTI_I16:
        return (int16_t)nmti_get_le16(at + 2 * component);
    case NMTI_U16:
        return nmti_get_le16(at + 2 * component);
    case NMTI_U32:
        return nmti_get_le32(at + 4 * component);
    default:
        memcpy(&real, at + 4 * component, sizeof real);
        return real;
    }
}

/* Makes `accessor` describe a copy of the `count` elements that `rows` names (NULL: the first),
 * each padded with zeros to a multiple of `alignment` bytes. */
bool nmti_accessor_gather(nmti_task *task, nmti_accessor *accessor, const uint32_t *rows,
                          size_t count, size_t alignment);

/* Tightly packed; in the buffer itself where it holds them so. `rows` is as above. */
const float *nmti_accessor_floats(nmti_model *model, size_t index, const uint32_t *rows,
                                  size_t count);
const uint32_t *nmti_accessor_integers(nmti_task *task, const nmti_accessor *accessor);

#endif
