/* The parts of a preview. */
#ifndef NMTI_JOBS_PREVIEW_PREVIEW_H
#define NMTI_JOBS_PREVIEW_PREVIEW_H

#include "pipeline/show_map.h"

/* A preview while its scene is being put together. */
typedef struct nmti_preview {
    nmti_task *task;
    const nmt_preview_opts *opts;
    const char *subject; /* what notes call the named map */
    nmti_scene scene;
    bool has_model; /* rather than a built-in shape */
    nmt_preview_result result;
} nmti_preview;

/* The faces that a map is shown on, against which an object or world map's axes are found. */
typedef struct nmti_preview_faces {
    const nmti_surface *surfaces; /* NULL for a built-in shape */
    size_t count;
    int udim; /* the map's tile, or 0 */
    nmt_convention of_tiles;
    bool are_own; /* the map is their material's own normal texture */
} nmti_preview_faces;

/* Sets the normal map of `look`, and how it is read. Notes each decision, calling the map
 * `subject`. What cannot be decided is assumed, since a preview is how people decide. */
bool nmti_preview_read_map(nmti_preview *preview, nmti_picture *picture, const char *subject,
                           nmti_preview_faces faces, nmti_look *look);

/* Adds a model to the scene with `map`; with the tiles at the path `tiles`; or, if both are NULL,
 * with its own normal textures. `path` is blamed for the model's errors, unless it is NULL. */
bool nmti_preview_add_model(nmti_preview *preview, nmti_model *model, const char *path,
                            nmti_picture *map, const char *tiles);

/* Splits each of the scene's objects by UDIM tile, and gives it that tile's map. */
bool nmti_preview_add_tiles(nmti_preview *preview, const char *tiles, nmti_preview_faces faces);

#endif
