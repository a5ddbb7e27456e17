/* Fragments of one object on their way through the shading kernels, a plane for each quantity.
 * A fragment is the part of a pixel that shows one triangle. */
#ifndef NMTI_RENDER_BATCH_H
#define NMTI_RENDER_BATCH_H

#include "render/mipmap.h"
#include "space/lanes.h"

#define NMTI_BATCH_SIZE 128
#define NMTI_BATCH_PITCH (NMTI_BATCH_SIZE + NMTI_LANES)

/* The six planes that say where a texture is sampled. */
enum {
    NMTI_U,
    NMTI_V,
    NMTI_U_PER_X,
    NMTI_V_PER_X,
    NMTI_U_PER_Y,
    NMTI_V_PER_Y,
    NMTI_FOOTPRINT_PLANES
};

typedef enum nmti_plane {
    NMTI_PLANE_X, /* in pixels */
    NMTI_PLANE_Y,
    NMTI_PLANE_SIDE,     /* -1 where the triangle is seen from behind its normals; else 1 */
    NMTI_PLANE_HORIZON,  /* the cosine to the smooth normal below which no light arrives */
    NMTI_PLANE_POSITION, /* in scene space */
    NMTI_PLANE_FACING = NMTI_PLANE_POSITION + 3, /* the triangle's normal on the side in view */
    NMTI_PLANE_TANGENT = NMTI_PLANE_FACING + 3,  /* these three are an nmti_face's varyings */
    NMTI_PLANE_BITANGENT = NMTI_PLANE_TANGENT + 3,
    NMTI_PLANE_NORMAL = NMTI_PLANE_BITANGENT + 3,
    NMTI_PLANE_NORMAL_UV = NMTI_PLANE_NORMAL + 3,
    NMTI_PLANE_COLOUR_UV = NMTI_PLANE_NORMAL_UV + NMTI_FOOTPRINT_PLANES,
    /* Those above are interpolated; those below are worked out from them. */
    NMTI_PLANE_TEXEL = NMTI_PLANE_COLOUR_UV + NMTI_FOOTPRINT_PLANES,
    NMTI_PLANE_SHADING_NORMAL = NMTI_PLANE_TEXEL + 3,
    NMTI_PLANE_SMOOTH_NORMAL = NMTI_PLANE_SHADING_NORMAL + 3, /* the same without the map */
    NMTI_PLANE_UNSHADOWED = NMTI_PLANE_SMOOTH_NORMAL + 3,
    NMTI_PLANE_RESULT,
    NMTI_PLANE_COUNT = NMTI_PLANE_RESULT + 3
} nmti_plane;

typedef struct nmti_batch {
    size_t count;
    float planes[NMTI_PLANE_COUNT * NMTI_BATCH_PITCH];
    int32_t shadows[NMTI_BATCH_PITCH]; /* a bit for each light that a stencil hides */
    uint32_t pixels[NMTI_BATCH_PITCH];
    float shares[NMTI_BATCH_PITCH]; /* of the pixel */
} nmti_batch;

NMTI_INLINE float *nmti_batch_at(nmti_batch *batch, int plane, size_t fragment)
{
    return batch->planes + (size_t)plane * NMTI_BATCH_PITCH + fragment;
}

NMTI_INLINE f32x8 nmti_batch_scalars(nmti_batch *batch, int plane, size_t fragment)
{
    return f32x8_load(nmti_batch_at(batch, plane, fragment));
}

NMTI_INLINE vec3x8 nmti_batch_vectors(nmti_batch *batch, int plane, size_t fragment)
{
    return vec3x8_load(nmti_batch_at(batch, plane, fragment), NMTI_BATCH_PITCH);
}

NMTI_INLINE void nmti_batch_store(nmti_batch *batch, int plane, size_t fragment, vec3x8 v)
{
    vec3x8_store(nmti_batch_at(batch, plane, fragment), NMTI_BATCH_PITCH, v);
}

/* Fills NMTI_PLANE_TEXEL, as 0..1, from the footprints that start at that plane. */
typedef void nmti_sample_mipmap_fn(const nmti_mipmap *mipmap, nmti_plane footprints,
                                   nmti_batch *batch);
NMTI_DECLARE_KERNEL(nmti_sample_mipmap);

#endif
