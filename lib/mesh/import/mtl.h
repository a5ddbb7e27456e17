/* The materials of an OBJ file. */
#ifndef NMTI_MESH_IMPORT_MTL_H
#define NMTI_MESH_IMPORT_MTL_H

#include "mesh/import/material.h"

/* Begins zeroed, but for `doc`. */
typedef struct nmti_mtl {
    nmti_document *doc;
    nmti_material *all;
    size_t count, capacity;
    size_t defined; /* the first so many come from a library */
    bool has_library;
} nmti_mtl;

/* Reads the files that a `mtllib` statement names. A missing one is a warning. */
bool nmti_mtl_load(nmti_mtl *mtl, const char *argument);

/* Reads one library. Its textures are found from the folder of `path`. */
bool nmti_mtl_parse(nmti_mtl *mtl, nmti_bytes file, const char *path);

/* The index of the material that a `usemtl` statement names, or -1 for none. An unknown name
 * becomes a plain material. */
int nmti_mtl_find(nmti_mtl *mtl, const char *argument);

#endif
