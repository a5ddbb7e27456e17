/* OBJ by our own reader; FBX, DAE, PLY and the rest through Assimp. */
#ifndef NMTI_MESH_IMPORT_IMPORT_H
#define NMTI_MESH_IMPORT_IMPORT_H

#include "mesh/model.h"

/* Fills `model`, which has only its task and path, with a Y-up glTF document of indexed triangles
 * and float attributes, V down. Images are in its buffers. NORMAL is absent where the source has
 * none, and zero at single vertices that lack one. TANGENT is there only if the source stores it.
 * NMT_ERR_KIND if the file is no model. */
bool nmti_model_import(nmti_model *model, nmti_input file, const nmti_model_opts *opts);

typedef struct nmti_source_file {
    const char *path;
    nmt_role role;
} nmti_source_file;

/* For a model that was imported with `link_normal_maps`: the files that its materials name and that
 * exist, once for each role. NULL only if the task has failed. */
const nmti_source_file *nmti_model_source_textures(nmti_model *model, size_t *count);

/* True if a file of this name may be a model that can be imported. */
bool nmti_can_import(const char *path);

#endif
