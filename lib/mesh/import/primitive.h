/* Faces and their vertices, as a reader found them, become a glTF primitive. */
#ifndef NMTI_MESH_IMPORT_PRIMITIVE_H
#define NMTI_MESH_IMPORT_PRIMITIVE_H

#include "mesh/import/material.h"

/* The values are glTF's modes. */
typedef enum nmti_topology {
    NMTI_POINTS = 0,
    NMTI_LINES = 1, /* each face is a run of connected lines */
    NMTI_POLYGONS = 4,
} nmti_topology;

/* The document takes over the vertex arrays, and repairs them in place. */
typedef struct nmti_source_primitive {
    nmti_topology topology;
    size_t face_count;
    const uint32_t *face_starts; /* into `corners`, with one more for the end */
    const uint32_t *corners;
    const uint32_t *smoothing_groups; /* for each face; may be NULL */
    nmti_material *material;          /* may be NULL */

    size_t vertex_count;
    nmti_vec3 *positions; /* finite; the arrays below may be NULL */
    nmti_vec3 *normals;
    nmti_vec4 *tangents;
    nmti_vec2 *uvs[NMTI_IMPORT_SETS]; /* V up */
    nmti_vec4 *colours[NMTI_IMPORT_SETS];
} nmti_source_primitive;

/* Adds a mesh, to which the following primitives belong. Gives its index. */
int nmti_document_mesh(nmti_document *doc, const char *name);

/* Gives the primitive's JSON, for a reader to add to. */
json_t *nmti_document_primitive(nmti_document *doc, const nmti_source_primitive *source);

/* Sets `attributes[name]` to an accessor. `set` is appended unless it is negative. */
void nmti_document_attribute(nmti_document *doc, json_t *attributes, const char *name, int set,
                             nmti_array array);

static inline nmti_array nmti_float_array(const void *data, size_t count, unsigned width)
{
    return (nmti_array){data, count, width, NMTI_F32, NMTI_FOR_OTHER, false};
}

bool nmti_check_triangle_count(nmti_task *task, uint64_t count);

#endif
