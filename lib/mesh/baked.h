/* What a baker needs of a model beyond its surfaces. */
#ifndef NMTI_MESH_BAKED_H
#define NMTI_MESH_BAKED_H

#include "mesh/part.h"
#include "mesh/surface.h"

/* Gives normals to the primitives that have none, smooth up to `crease` degrees. `*made` is set if
 * there were any. */
bool nmti_model_smooth_bare_meshes(nmti_model *model, float crease, bool *made);

/* Linear RGB or RGBA, `*width` floats for each vertex. Leaves `*colours` NULL if there are none. */
bool nmti_part_vertex_colours(nmti_model *model, const nmti_part *part, const float **colours,
                              size_t *width);

typedef enum nmti_baked_slot {
    NMTI_BAKED_OTHER, /* listed by name in the material's extras, under "bakedMaps" */
    NMTI_BAKED_NORMAL,
    NMTI_BAKED_OCCLUSION,
    NMTI_BAKED_COLOUR, /* replaces the base colour, and the vertex colours */
} nmti_baked_slot;

/* Gives each surface a material that no primitive outside `surfaces` uses, and updates it. */
bool nmti_model_own_materials(nmti_model *model, nmti_surface *surfaces, size_t count);

/* Embeds a PNG file, which must last as long as the task, and lays it on the surfaces by their own
 * UVs. Call nmti_model_own_materials() first. */
bool nmti_model_add_baked_map(nmti_model *model, const nmti_surface *surfaces, size_t count,
                              nmti_baked_slot slot, const char *name, nmti_bytes png);

#endif
