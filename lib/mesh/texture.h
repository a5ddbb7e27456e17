/* A model's textures, and the images behind them. */
#ifndef NMTI_MESH_TEXTURE_H
#define NMTI_MESH_TEXTURE_H

#include "mesh/model.h"
#include "mesh/wrap.h"

/* KHR_texture_transform, on V-down coordinates. */
typedef struct nmti_uv_transform {
    nmti_vec2 u_axis, v_axis, offset;
} nmti_uv_transform;

#define NMTI_UV_IDENTITY ((nmti_uv_transform){{1, 0}, {0, 1}, {0, 0}})

/* One use of a texture by a material. */
typedef struct nmti_texture_use {
    const char *slot;    /* "normalTexture", "baseColorTexture", "clearcoatNormalTexture", ... */
    struct json_t *json; /* the material's textureInfo */
    bool is_normal_map;
    size_t image;           /* the plain source, or else an extension's; NMTI_NONE if none */
    size_t alternate_image; /* an extension's (WebP, KTX2) beside a plain one; or NMTI_NONE */
    int uv_set;
    nmti_wrap wrap_u, wrap_v;
    bool has_transform;
    nmti_uv_transform transform; /* the identity unless `has_transform` */
    float scale;                 /* of a normal texture's X and Y */
} nmti_texture_use;

/* False if the material, which may be -1, has no texture in that slot. */
bool nmti_material_texture(const nmti_model *model, int material, const char *slot,
                           nmti_texture_use *texture);

/* Visits each texture of a material, those of extensions too, until a visit returns false. */
typedef bool nmti_texture_fn(void *self, const nmti_texture_use *texture);
bool nmti_material_textures(const nmti_model *model, int material, nmti_texture_fn *visit,
                            void *self);

/* Linear RGBA; white for material -1. */
nmti_vec4 nmti_material_base_colour(const nmti_model *model, int material);

/* True if it has KHR_materials_anisotropy, whose direction is given in tangent space. */
bool nmti_material_is_anisotropic(const nmti_model *model, int material);

static inline nmti_vec2 nmti_uv_transform_apply(nmti_uv_transform m, nmti_vec2 uv)
{
    return (nmti_vec2){m.u_axis.x * uv.x + m.v_axis.x * uv.y + m.offset.x,
                       m.u_axis.y * uv.x + m.v_axis.y * uv.y + m.offset.y};
}

static inline bool nmti_uv_transform_equal(nmti_uv_transform a, nmti_uv_transform b)
{
    return a.u_axis.x == b.u_axis.x && a.u_axis.y == b.u_axis.y && a.v_axis.x == b.v_axis.x &&
           a.v_axis.y == b.v_axis.y && a.offset.x == b.offset.x && a.offset.y == b.offset.y;
}

/* For messages and evidence: the image's file as the model spells it, its name, or "image N". */
const char *nmti_model_image_name(nmti_model *model, size_t image);

/* An image's bytes, from its file, data URI or buffer view. `*path` is the file, or "" if the image
 * is embedded: both go to nmti_picture_from_input(). A missing file is NMT_ERR_INPUT. */
bool nmti_model_image(nmti_model *model, size_t image, nmti_input *file, const char **path);

/* Gives an image new content: a PNG, JPEG, WebP or KTX2 file that lasts as long as the task. An
 * embedded image stays embedded. Another is written beside the output by nmti_model_write(). */
bool nmti_model_replace_image(nmti_model *model, size_t image, nmti_bytes content);

/* The URI of the image's file, or NULL if it is embedded. */
const char *nmti_model_image_uri(const nmti_model *model, size_t image);

/* By its media type or URI. */
bool nmti_model_image_is_ktx2(const nmti_model *model, size_t image);

/* Gives these uses of `*image` a copy of it, so that its other users keep the original, and sets
 * `*image` to the copy. Make all copies before replacing any image. */
bool nmti_model_copy_image(nmti_model *model, size_t *image, const nmti_texture_use *uses,
                           size_t count);

/* The image formats of glTF and its extensions. */
typedef struct nmti_image_type {
    const char *media_type, *extension;
} nmti_image_type;

/* By content. NULL if it is none of them. */
const nmti_image_type *nmti_image_type_of(nmti_bytes content);

#endif
