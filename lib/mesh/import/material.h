/* A material as a reader found it, and its translation to glTF's metallic-roughness model. */
#ifndef NMTI_MESH_IMPORT_MATERIAL_H
#define NMTI_MESH_IMPORT_MATERIAL_H

#include "mesh/import/document.h"
#include "mesh/import/texture.h"

#define NMTI_IMPORT_SETS 8 /* of UVs, and of colours */

typedef enum nmti_slot {
    NMTI_SLOT_COLOUR,
    NMTI_SLOT_OPACITY,
    NMTI_SLOT_NORMAL,
    NMTI_SLOT_BUMP, /* normals or heights: the pixels tell */
    NMTI_SLOT_ROUGHNESS,
    NMTI_SLOT_METALLIC,
    NMTI_SLOT_OCCLUSION,
    NMTI_SLOT_EMISSIVE,
    NMTI_SLOT_SPECULAR,
    NMTI_SLOT_SHININESS,
    NMTI_SLOT_REFLECTION, /* glTF has no place for this and the rest */
    NMTI_SLOT_DISPLACEMENT,
    NMTI_SLOT_OTHER,
    NMTI_SLOT_COUNT
} nmti_slot;

/* Reasons to leave a texture out. */
#define NMTI_NO_SLOT "glTF has no place for a map of its kind"
#define NMTI_SLOT_IS_TAKEN "the material has another map of its kind"

typedef struct nmti_omission {
    const char *name, *why;
    struct nmti_omission *next;
} nmti_omission;

typedef struct nmti_material {
    const char *name;
    float colour[4], emissive[3];
    float metallic, roughness, shininess; /* negative where they are not stated */
    bool is_phong, double_sided;
    nmti_source_texture textures[NMTI_SLOT_COUNT];
    nmti_omission *omissions, *last_omission;
    int made[NMTI_IMPORT_SETS + 1]; /* for each number of UV sets, its index + 1 */
} nmti_material;

static inline nmti_material nmti_default_material(const char *name)
{
    return (nmti_material){
        .name = name, .colour = {1, 1, 1, 1}, .metallic = -1, .roughness = -1, .shininess = -1};
}

/* Blender exports two of its own inputs under Phong's names. */
static inline nmti_slot nmti_slot_in_blender(nmti_slot slot)
{
    return slot == NMTI_SLOT_SHININESS    ? NMTI_SLOT_ROUGHNESS
           : slot == NMTI_SLOT_REFLECTION ? NMTI_SLOT_METALLIC
                                          : slot;
}

/* Has a texture reported if the material is used, unless a slot has it too. `name` may be NULL. */
void nmti_material_leave_out(nmti_task *task, nmti_material *material, const char *name,
                             const char *why);

/* The index of the material as a primitive with this many UV sets can use it. */
int nmti_document_material(nmti_document *doc, nmti_material *material, int uv_sets);

#endif
