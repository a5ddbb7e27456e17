/* What Assimp's PLY reader needs help with. It reads a cut file as garbage or never ends, misreads
 * a binary one whose data begins with the byte of a line end, and keeps one UV for each vertex. */
#ifndef NMTI_MESH_IMPORT_PLY_H
#define NMTI_MESH_IMPORT_PLY_H

#include "base/memory.h"

typedef struct nmti_ply_floats {
    float *values;
    size_t count, capacity;
} nmti_ply_floats;

/* MeshLab's way to texture a mesh. */
typedef struct nmti_ply_textures {
    const char **files; /* from "comment TextureFile" */
    size_t file_count, file_capacity;
    nmti_ply_floats uvs;     /* every face's "texcoord" list, one after another */
    nmti_ply_floats lengths; /* of each of those lists */
    nmti_ply_floats numbers; /* each face's "texnumber" */
} nmti_ply_textures;

bool nmti_is_ply(nmti_bytes file);

/* Refuses a file that holds less than its header lists, and may point `file` at a copy that Assimp
 * reads correctly. */
bool nmti_ply_prepare(nmti_task *task, nmti_bytes *file, nmti_ply_textures *textures);

#endif
