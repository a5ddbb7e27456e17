/* One animation of the document. */
#ifndef NMTI_MESH_IMPORT_ANIMATION_H
#define NMTI_MESH_IMPORT_ANIMATION_H

#include "mesh/import/document.h"

typedef struct nmti_animation {
    nmti_document *doc;
    json_t *json;
    unsigned number;
} nmti_animation;

nmti_animation nmti_animation_begin(nmti_document *doc, unsigned number, const char *name);

/* Takes over `times`, which are in seconds from 0 and in order. */
bool nmti_animation_add_channel(const nmti_animation *clip, int node, const char *path,
                                float *times, size_t count, nmti_array values);

/* A clip with no channels is left out. */
bool nmti_animation_finish(const nmti_animation *clip);

/* Removes the keys that linear interpolation gives back, but not the first or last. Each key has
 * `width` values. Gives the number that remain. */
size_t nmti_drop_linear_keys(nmti_task *task, float *times, float *values, size_t count,
                             size_t width);

#endif
