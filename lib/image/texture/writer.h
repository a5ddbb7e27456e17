/* Writes a DDS or KTX2 file from finished levels, given one after another from the largest. */
#ifndef NMTI_IMAGE_TEXTURE_WRITER_H
#define NMTI_IMAGE_TEXTURE_WRITER_H

#include "image/texture/texture.h"

typedef struct nmti_texture_writer {
    nmti_task *task;
    nmti_output *output;
    const nmti_image_format *format;
    nmti_texture texture; /* its texels are from nmti_texels_of_codec() */
    bool compress_best;

    /* These start as zero. */
    const struct nmti_container *container;
    void *state;       /* the container's own */
    uint32_t level;    /* the one being written */
    uint64_t written;  /* bytes of it */
    uint32_t checksum; /* of the first level, for the tag */
} nmti_texture_writer;

bool nmti_texture_begin(nmti_texture_writer *writer);

/* Runs the stream into the next level. For blocks it yields planar X and Y, in -1..1; for raw
 * texels, RGBA of their type. */
bool nmti_texture_encode_level(nmti_texture_writer *writer, nmti_stream *stream);

/* Takes the next level from a texture of the same size and texels. Unless `axes` is the identity,
 * nmti_can_turn_blocks() must allow it. */
bool nmti_texture_copy_level(nmti_texture_writer *writer, const nmti_picture *source,
                             nmt_axes axes);

bool nmti_texture_finish(nmti_texture_writer *writer);

/* What differs between the two formats. `append` gets a level's bytes in order. */
typedef struct nmti_container {
    bool (*begin)(nmti_texture_writer *writer);
    bool (*append)(nmti_texture_writer *writer, nmti_bytes bytes, bool ends_level);
    bool (*finish)(nmti_texture_writer *writer);
} nmti_container;

extern const nmti_container nmti_dds_container, nmti_ktx2_container;

#endif
