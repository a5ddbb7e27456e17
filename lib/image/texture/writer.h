/* Writes a GPU texture from its levels, given one after another from the largest. It takes normal
 * maps, colour and any other data: fill the first fields, begin, give each level, and finish. */
#ifndef NMTI_IMAGE_TEXTURE_WRITER_H
#define NMTI_IMAGE_TEXTURE_WRITER_H

#include "image/samples.h"
#include "image/texture/texture.h"

typedef struct nmti_texture_writer {
    nmti_task *task;
    nmti_output *output;
    const nmti_image_format *format;
    /* Its texels are from nmti_texels_of_codec() or nmti_texels_of_astc(). Set `srgb` for colour:
     * it is only a label, and the samples are stored as they are given. */
    nmti_texture texture;
    nmti_metric metric;
    nmti_range range; /* of the levels that come as planar streams */
    bool drop_alpha;
    bool compress_best;

    /* These start as zero. */
    const struct nmti_container *container;
    void *state;           /* the container's own */
    nmti_astc_coder *astc; /* for blocks that lib/codec has no encoder for */
    uint32_t level;        /* the one being written */
    uint64_t written;      /* bytes of it */
    uint32_t checksum;     /* of the first level, for the tag */
    atomic_bool has_alpha; /* some texel is not opaque; kept for UASTC, whose header says so */
} nmti_texture_writer;

/* NMT_ERR_ARGUMENT if the format cannot hold the texels, the levels or the sRGB label. */
bool nmti_texture_begin(nmti_texture_writer *writer);

/* Runs a stream of the level's size into the next level. It may be interleaved or planar, with any
 * channels and type. Grey is repeated, and missing alpha is opaque; BC4 takes the first channel,
 * and BC5 and DXT5nm the first two. The angle metrics need unit vectors in the first three. */
bool nmti_texture_encode_level(nmti_texture_writer *writer, nmti_stream *stream);

/* Takes the next level from a texture of the same size and texels. Unless `axes` is the identity,
 * nmti_can_turn_blocks() must allow it. */
bool nmti_texture_copy_level(nmti_texture_writer *writer, const nmti_picture *source,
                             nmt_axes axes);

bool nmti_texture_finish(nmti_texture_writer *writer);

/* What differs between the formats. */
typedef struct nmti_container {
    const nmti_image_format *format;
    nmt_codec own_codec; /* the default for normal maps */
    bool lacks_mips;
    bool (*holds)(const nmti_texel_format *texels);
    bool (*begin)(nmti_texture_writer *writer);
    /* Gets a level's bytes in order. If it is NULL, they are written as they are. */
    bool (*append)(nmti_texture_writer *writer, nmti_bytes bytes, bool ends_level);
    bool (*finish)(nmti_texture_writer *writer); /* may be NULL */
} nmti_container;

extern const nmti_container nmti_dds_container, nmti_ktx2_container, nmti_ktx1_container,
    nmti_astc_container;

/* `format->texture` must be set. */
const nmti_container *nmti_container_of(const nmti_image_format *format);

/* NMT_ERR_ARGUMENT, naming the formats that do, unless this one holds the texels. */
bool nmti_container_require(nmti_task *task, const nmti_image_format *format,
                            const nmti_texel_format *texels);

#endif
