/* From a value for each corner to a value for each vertex. The first corner sets its vertex's
 * value. A corner that needs another value is deferred, and later gets a copy of the vertex. */
#ifndef NMTI_MESH_BASIS_SPLITTER_H
#define NMTI_MESH_BASIS_SPLITTER_H

#include "mesh/basis/basis.h"

typedef struct nmti_corner_value {
    uint32_t triangle, vertex;
    nmti_vec4 value; /* its w is not 0 */
} nmti_corner_value;

typedef struct nmti_corner_list {
    nmti_corner_value *items;
    size_t count, capacity;
} nmti_corner_list;

typedef struct nmti_splitter {
    nmti_task *task;
    const nmti_geometry *geometry;
    nmti_split split;        /* w is 0 at a vertex that has no value yet */
    nmti_corner_list *lists; /* one for each range of work, so that the order is fixed */
    size_t list_count;
    uint32_t *copy_before; /* for a vertex, its newest copy; for a copy, the one before; else 0 */
} nmti_splitter;

bool nmti_splitter_begin(nmti_splitter *splitter, nmti_task *task, const nmti_geometry *geometry,
                         size_t list_count);

/* Threads may call these at once, with different vertices and lists. True if the corner needs no
 * copy of its vertex. A failure is recorded in the task. */
bool nmti_splitter_defer(nmti_splitter *splitter, size_t list, nmti_corner_value corner);
static inline bool nmti_splitter_assign(nmti_splitter *splitter, size_t list,
                                        nmti_corner_value corner)
{
    nmti_vec4 *value = &splitter->split.values[corner.vertex];
    if (value->w != 0)
        return nmti_splitter_defer(splitter, list, corner);
    *value = corner.value;
    return true;
}

/* Adds the vertices that the deferred corners need. More corners may follow. */
bool nmti_splitter_flush(nmti_splitter *splitter);

/* Frees all but the result. */
nmti_split nmti_splitter_end(nmti_splitter *splitter);

#endif
