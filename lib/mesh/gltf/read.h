/* Reading a .glb or .gltf file into a model, step by step. */
#ifndef NMTI_MESH_GLTF_READ_H
#define NMTI_MESH_GLTF_READ_H

#include "mesh/model.h"

#define NMTI_GLB_MAGIC "glTF"
#define NMTI_GLB_JSON "JSON"
#define NMTI_GLB_BIN "BIN"
#define NMTI_GLB_HEADER_SIZE 12
#define NMTI_GLB_CHUNK_HEADER_SIZE 8

/* Fills `model`, which has only its task and path. */
bool nmti_gltf_read(nmti_model *model, nmti_bytes file, const nmti_model_opts *opts);

/* Fills `buffers`, apart from meshopt's fallbacks. `binary` is the chunk of a .glb file. */
bool nmti_gltf_read_buffers(nmti_model *model, nmti_bytes binary, const char *root);

/* Loads one buffer from its URI. */
bool nmti_gltf_load_buffer(nmti_model *model, size_t index, const char *root);

/* Lists, references and the tree of nodes. Afterwards every nmti_reference is in range. */
bool nmti_gltf_check_structure(nmti_model *model);

/* Afterwards every buffer view lies in its buffer, and every accessor in its views. */
bool nmti_gltf_check_views(nmti_model *model);
bool nmti_gltf_check_accessors(nmti_model *model);

/* Afterwards each primitive's accessors have the right types, and one length. */
bool nmti_gltf_check_primitives(nmti_model *model);

/* Each leaves plain buffer views and accessors, and no trace of its extension. */
bool nmti_gltf_decode_meshopt(nmti_model *model, const char *root);
bool nmti_gltf_decode_draco(nmti_model *model);

#endif
