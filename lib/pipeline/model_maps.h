/* A model's normal textures, each with the faces and bitangents that it is used on. */
#ifndef NMTI_PIPELINE_MODEL_MAPS_H
#define NMTI_PIPELINE_MODEL_MAPS_H

#include "mesh/part.h"
#include "mesh/texture.h"
#include "space/change.h"

typedef enum nmti_bitangents {
    NMTI_BITANGENTS_UP = 1, /* as glTF makes them, where none are stored */
    NMTI_BITANGENTS_REVERSED = 2,
    NMTI_BITANGENTS_UNCLEAR = 3, /* both in one material, or ignoring a transform that mirrors */
} nmti_bitangents;

/* An image makes one of these for each way that its bitangents point. */
typedef struct nmti_model_map {
    size_t image;
    nmti_bitangents bitangents;
    nmti_texture_use *uses;
    size_t use_count, use_capacity;
    nmti_surface *surfaces;
    size_t surface_count, surface_capacity;
} nmti_model_map;

typedef struct nmti_model_maps {
    nmti_model_map *items;
    size_t count;
    size_t *image_uses; /* for each image, in any slot of any material */
    const nmti_tangent_health *primitives;
    size_t primitive_count;
    nmti_surfaces surfaces; /* one instance of each */
} nmti_model_maps;

/* `geometry` is `model`, or the same file opened again so that its geometry can be read. */
bool nmti_model_find_maps(nmti_model *model, nmti_model *geometry, nmti_model_maps *maps);

/* The convention that renders correctly on them; unknown if they are unclear. */
nmt_convention nmti_convention_for(nmti_bitangents bitangents);

/* Its texels are as stored, since UVs ignore an EXIF orientation. An embedded image has its name
 * for a path. */
nmti_picture *nmti_model_picture(nmti_model *model, size_t image);

/* Runs a map from such a picture into a file for nmti_model_replace_image(). WebP stays WebP, as
 * its extension asks; all else becomes PNG. */
bool nmti_map_write_for_model(nmti_map *map, const nmt_output_opts *opts, nmti_bytes *file);

/* The same for a map from a GPU texture, which becomes UASTC in KTX2, as KHR_texture_basisu has it.
 * That adds error, so in place it needs `allow_loss`. */
bool nmti_map_write_basisu(nmti_map *map, const nmt_output_opts *opts, nmti_bytes *file);

/* Call when nmti_model_picture() has failed. If the image is a sound KTX2 that we cannot decode,
 * such as ETC1S, clears the error, warns that the image is `outcome`, and returns true. */
bool nmti_model_skip_ktx2(nmti_model *model, size_t image, const char *outcome);

/* As nmti_release(), but such a file, which may be empty, then lasts as long as the task. */
bool nmti_release_all_but(nmti_task *task, uint64_t mark, nmti_bytes *file);

#endif
