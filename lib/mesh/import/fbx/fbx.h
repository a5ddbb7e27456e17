/* FBX. Assimp reads the faces and their vertices. It hides or changes what places them, and does so
 * differently in each version, so transforms, deformers, keys and materials come from the file's
 * own records. */
#ifndef NMTI_MESH_IMPORT_FBX_FBX_H
#define NMTI_MESH_IMPORT_FBX_FBX_H

#include "mesh/import/fbx/objects.h"
#include "mesh/import/scene.h"

/* `source` is Assimp's reading of the same file, with one node for each of its models. */
bool nmti_fbx_convert(nmti_document *doc, const nmti_fbx_file *file, const struct aiScene *source);

#endif
