/* The images that materials name: found, checked, and embedded as PNG or JPEG. */
#ifndef NMTI_MESH_IMPORT_TEXTURE_H
#define NMTI_MESH_IMPORT_TEXTURE_H

#include "image/picture.h"
#include "mesh/import/document.h"
#include "mesh/wrap.h"

typedef struct nmti_source_texture {
    const char *name;     /* a path as the model spells it; NULL if the slot is empty */
    const char *named_in; /* the file from whose folder the path starts */
    nmti_bytes embedded;  /* where the model holds the image's file, */
    nmt_view texels;      /* or its texels, as BGRA */

    int uv_set;
    nmti_vec2 scale, offset; /* with V up, UVs are scaled, turned, then moved */
    float rotation;
    nmti_wrap wrap_u, wrap_v;
    float strength;
} nmti_source_texture;

static inline nmti_source_texture nmti_default_texture(const char *name, const char *named_in)
{
    return (nmti_source_texture){
        .name = name, .named_in = named_in, .scale = {1, 1}, .strength = 1};
}

/* An image that has been found and opened. */
typedef struct nmti_source_image nmti_source_image;

/* What the importer needs to know of normal maps. lib/mesh lies below the analysis of images, so
 * the caller lends it these. */
typedef struct nmti_texture_analyzer {
    /* Sets `*encoding` to AUTO unless the picture is a tangent-space normal map. */
    bool (*examine)(nmti_picture *picture, nmt_encoding *encoding);
    bool (*stream_as_rgb)(nmti_picture *picture, nmt_encoding encoding, nmt_sample type,
                          nmti_stream *stream);
} nmti_texture_analyzer;

typedef struct nmti_image_traits {
    bool is_normal_map; /* in tangent space */
    bool is_translucent;
} nmti_image_traits;

/* One channel of an image that is put together from others. */
typedef struct nmti_channel_source {
    nmti_source_image *image; /* NULL for white */
    int channel;
    bool inverted;
} nmti_channel_source;

/* The same for the same file. NULL, after a warning, if it is missing or is no image. */
nmti_source_image *nmti_image_find(nmti_document *doc, const nmti_source_texture *texture);

nmti_image_traits nmti_image_examine(nmti_document *doc, nmti_source_image *image);

/* Both give an index into "images"; or -1, after a warning, if an image cannot be decoded. */
int nmti_image_embed(nmti_document *doc, nmti_source_image *image, bool as_normals);
int nmti_image_combine(nmti_document *doc, const nmti_channel_source channels[4]);

/* Adds an image that refers to the texture's file, even if that is missing. -1 if it
 * `may_be_heights`, and is. */
int nmti_image_link(nmti_document *doc, const nmti_source_texture *texture, bool may_be_heights);

/* Adds the texture's file, if there is one, to NMTI_SOURCE_TEXTURES. */
void nmti_image_list_source(nmti_document *doc, const nmti_source_texture *texture, nmt_role role);

#endif
