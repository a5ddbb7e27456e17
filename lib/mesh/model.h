/* A model of any format, held as a glTF document. glTF files are held as they are, so that patching
 * them loses nothing; other formats are imported into the same form. */
#ifndef NMTI_MESH_MODEL_H
#define NMTI_MESH_MODEL_H

#include "base/input.h"
#include "base/vector.h"

/* No entry: of a list of meshes, images, accessors and so on. */
#define NMTI_NONE SIZE_MAX

/* Facts about one imported primitive's faces that glTF cannot store. */
typedef struct nmti_faces {
    size_t mesh, primitive;
    /* For each triangle: 1 if it and the next are one quad, else 0. With the quad's corners
     * numbered as in the source, they are (0, 1, 2), (0, 2, 3) or (0, 1, 3), (1, 2, 3).
     * NULL if there are no quads. */
    const uint8_t *starts_quad;
    /* For each triangle, its OBJ smoothing group (0 is flat). NULL unless normals must be made. */
    const uint32_t *smoothing_groups;
} nmti_faces;

/* Which images in other files nmti_model_write() embeds. */
typedef enum nmti_embedding {
    NMTI_EMBED_NONE,
    /* When a .glb file is written to another folder: those that are not under that folder. */
    NMTI_EMBED_OUTSIDE,
    NMTI_EMBED_ALL,
} nmti_embedding;

typedef struct nmti_model {
    nmti_task *task;
    const char *path;
    struct json_t *json; /* only lib/mesh looks inside */
    nmti_bytes *buffers; /* the content of each entry of "buffers" */
    size_t buffer_count;

    bool imported;
    nmti_faces *faces; /* of an imported model: by mesh, then primitive */
    size_t faces_count;

    nmti_embedding embedding;

    /* Kept by lib/mesh/gltf; an importer leaves them zero. */
    nmti_bytes file;
    nmti_bytes other_chunks; /* what follows the binary chunk of a .glb file */
    bool self_contained;     /* a .gltf file whose buffers are all data URIs */
    bool decompressed;
    size_t buffer_capacity;
    struct nmti_accessor_state *accessors;
    size_t accessor_capacity;
    struct nmti_edits *edits;
    uint32_t *vertex_marks; /* all zero between calls */
    size_t vertex_mark_count;
} nmti_model;

typedef struct nmti_model_opts {
    const char *root;   /* a folder outside the model's own from which buffers may be read */
    bool allow_loss;    /* import even if geometry or animation cannot be carried */
    bool geometry_only; /* the model will not be written: skip what nmti_surface does not need */
    /* Leave Draco and meshopt data as it is, to be written back. Geometry cannot be read then. */
    bool keep_compressed;
    /* For a check: of an imported model's textures, take the normal maps alone, and refer to their
     * files, missing ones too, rather than embed them. */
    bool link_normal_maps;
    bool requires_textures; /* one that is missing or damaged is an error, not a warning */
    /* Says what an imported texture is; see import/texture.h. */
    const struct nmti_texture_analyzer *analyzer;
} nmti_model_opts;

/* The error does not name the file: see nmti_blame(). */
nmti_model *nmti_model_from_input(nmti_task *task, nmti_input file, const char *path,
                                  const nmti_model_opts *opts);

/* True if the bytes look like a .glb or .gltf file. */
bool nmti_is_gltf(nmti_bytes file);

size_t nmti_model_mesh_count(const nmti_model *model);
size_t nmti_model_material_count(const nmti_model *model);
size_t nmti_model_image_count(const nmti_model *model);

#endif
