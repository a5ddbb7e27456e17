/* The tree of records in an FBX file, binary or text. It points into the file's bytes, and decodes
 * an array only when asked. */
#ifndef NMTI_MESH_IMPORT_FBX_TREE_H
#define NMTI_MESH_IMPORT_FBX_TREE_H

#include "base/memory.h"

typedef enum nmti_fbx_type {
    NMTI_FBX_NUMBER,
    NMTI_FBX_TEXT, /* or raw bytes */
    NMTI_FBX_TEXT_ARRAY,
    NMTI_FBX_BINARY_ARRAY, /* its bytes begin with the letter of its type */
} nmti_fbx_type;

typedef struct nmti_fbx_value {
    nmti_fbx_type type;
    union {
        struct {
            double number;
            uint64_t id; /* an integer, with every bit */
        };
        nmti_bytes bytes;
    };
} nmti_fbx_value;

/* Its descendants follow it in memory. */
typedef struct nmti_fbx_record {
    nmti_bytes name;
    const nmti_fbx_value *values;
    size_t value_count, descendant_count;
} nmti_fbx_record;

typedef struct nmti_fbx_tree {
    nmti_task *task;
    bool is_text;
    unsigned version;         /* 7400 for 7.4 */
    nmti_fbx_record *records; /* the first has no name, and holds the rest */
    nmti_fbx_value *values;
    size_t record_count, record_capacity, value_count, value_capacity;
} nmti_fbx_tree;

typedef struct nmti_fbx_numbers {
    double *values; /* the task's; NULL if there are none */
    size_t count;
} nmti_fbx_numbers;

bool nmti_is_fbx(nmti_bytes file);

/* Refuses the versions and byte order that Assimp does not read. */
bool nmti_fbx_read_tree(nmti_task *task, nmti_bytes file, nmti_fbx_tree *tree);

/* In all that follow, a NULL record is an empty one. */

/* The first child of `parent` after `previous`, which may be NULL. A NULL `name` is any name. */
const nmti_fbx_record *nmti_fbx_next(const nmti_fbx_record *parent, const nmti_fbx_record *previous,
                                     const char *name);
#define nmti_fbx_child(parent, name) nmti_fbx_next(parent, NULL, name)

double nmti_fbx_number(const nmti_fbx_record *record, size_t index, double fallback);
nmti_bytes nmti_fbx_text(const nmti_fbx_record *record, size_t index);
bool nmti_fbx_equal(nmti_bytes text, const char *word);
char *nmti_fbx_string(nmti_task *task, nmti_bytes text);

/* The array in the child of this name. If it is damaged, it is empty and the task has failed. */
nmti_fbx_numbers nmti_fbx_array(nmti_task *task, const nmti_fbx_record *parent, const char *name);

#endif
