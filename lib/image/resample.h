/* Changes the size of an image. Texel centres map to texel centres, so nothing shifts at any pair
 * of sizes. An axis that does not wrap is mirrored at its edges, which keeps the mean.
 * For normal maps, see normal/held_map.h. */
#ifndef NMTI_IMAGE_RESAMPLE_H
#define NMTI_IMAGE_RESAMPLE_H

#include "image/samples.h"

typedef struct nmti_tiling {
    bool across; /* the right edge continues into the left */
    bool down;   /* the bottom edge continues into the top */
} nmti_tiling;

typedef enum nmti_filter_shape {
    NMTI_FILTER_CUBIC, /* Catmull-Rom, widened where it shrinks; may overshoot beside an edge */
    NMTI_FILTER_BOX,   /* the mean of the area that an output covers */
} nmti_filter_shape;

/* One row: a plane for each channel, `pitch` floats apart. Whole vectors may be read and written
 * past `width`. */
typedef struct nmti_planar_row {
    float *first;
    size_t pitch;
    uint32_t width, channels;
} nmti_planar_row;

static inline float *nmti_weight_plane(nmti_planar_row planes)
{
    return planes.first + planes.channels * planes.pitch;
}

/* For texels that do not all count equally. The first fills the weight plane, and multiplies the
 * channels by it. The second divides filtered sums by their weight, and gives `empty` where that is
 * too small. Both are called on any thread. */
typedef void nmti_premultiply_fn(nmti_planar_row row);
typedef void nmti_unpremultiply_fn(nmti_planar_row sums, const float empty[3], nmti_planar_row out);

typedef struct nmti_resampling {
    nmti_image image; /* interleaved; its texels must last until the stream has run */
    nmti_range range;
    nmti_tiling wrap;
    nmti_filter_shape shape;
    nmti_premultiply_fn *premultiply;     /* may be NULL */
    nmti_unpremultiply_fn *unpremultiply; /* if NULL, the result stays premultiplied */
    float empty[3];
} nmti_resampling;

/* Begins a planar stream with the image's channels. It needs a few rows of memory for each thread.
 */
bool nmti_stream_resampled(nmti_stream *stream, nmti_task *task, const nmti_resampling *how,
                           uint32_t width, uint32_t height);

/* Runs a planar stream through a box filter, into a planar image that is no larger than it. The
 * source is never whole in memory. NaN and infinity count as 0. */
bool nmti_stream_shrink(nmti_stream *stream, uint32_t width, uint32_t height, nmti_image *small);

/* Adds a step that packs a copy of a planar stream into a new image, to be resampled later. */
bool nmti_stream_keep(nmti_stream *stream, nmti_range range, uint32_t channels, nmt_sample type,
                      nmti_image *image);

#endif
