/* The objects of an FBX file, their properties, and the connections between them. */
#ifndef NMTI_MESH_IMPORT_FBX_OBJECTS_H
#define NMTI_MESH_IMPORT_FBX_OBJECTS_H

#include "base/vector.h"
#include "mesh/import/fbx/tree.h"

/* A property's record holds its name, two types and flags, and then its values. */
#define NMTI_FBX_FIRST_VALUE 4

typedef struct nmti_fbx_link {
    const struct nmti_fbx_object *object; /* at the other end */
    nmti_bytes property;                  /* of the object that takes the input; may be empty */
} nmti_fbx_link;

/* In the order of the file. */
typedef struct nmti_fbx_links {
    nmti_fbx_link *all;
    size_t count;
} nmti_fbx_links;

typedef struct nmti_fbx_object {
    uint64_t id;
    size_t index;
    nmti_bytes name, subtype;
    const nmti_fbx_record *record;                /* whose name is the object's type */
    const nmti_fbx_record *properties, *defaults; /* may be NULL */
    nmti_fbx_links inputs, outputs;
} nmti_fbx_object;

typedef struct nmti_fbx_file {
    nmti_fbx_tree tree;
    nmti_fbx_object *objects; /* the first is the root, with the file's settings as properties */
    size_t object_count;
    bool from_maya;
    double ticks_per_second, frames_per_second;
} nmti_fbx_file;

bool nmti_fbx_open(nmti_task *task, nmti_bytes bytes, nmti_fbx_file *file);

/* `subtype` may be NULL, for any. */
bool nmti_fbx_is(const nmti_fbx_object *object, const char *type, const char *subtype);

/* The first input of a kind from `*cursor` on, which it moves past it; or NULL. Inputs to a
 * property are left out. */
const nmti_fbx_object *nmti_fbx_input(const nmti_fbx_object *object, size_t *cursor,
                                      const char *type, const char *subtype);
size_t nmti_fbx_count_inputs(const nmti_fbx_object *object, const char *type, const char *subtype);

/* The object's own, or else the file's default for its type, or else NULL. */
const nmti_fbx_record *nmti_fbx_property(const nmti_fbx_object *object, const char *name);
const nmti_fbx_record *nmti_fbx_own_property(const nmti_fbx_object *object, const char *name);
double nmti_fbx_scalar(const nmti_fbx_object *object, const char *name, double fallback);

#endif
