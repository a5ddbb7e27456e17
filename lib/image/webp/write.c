/* The RIFF container around a lossless image. */
#include "base/endian.h"
#include "image/samples.h"
#include "image/tag.h"
#include "image/webp/codec.h"

#include <stdio.h>
#include <webp/encode.h>

#define RIFF_HEAD_SIZE 12
#define CHUNK_HEAD_SIZE 8
#define BEST_PRESET 6

/* The VP8X chunk, which announces what else the file holds. */
enum {
    HAS_XMP = 0x04,
    HAS_ALPHA = 0x10,
    CANVAS_WIDTH_AT = 4,
    CANVAS_HEIGHT_AT = 7,
    FEATURES_SIZE = 10
};

#define XMP_FORMAT                                                        \
    "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">"                              \
    "<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">" \
    "<rdf:Description rdf:about=\"\" xmlns:nmt=\"urn:nmtools:\" "         \
    "%s/></rdf:RDF></x:xmpmeta>"

/* Gives the chunk that began at `start` its size, and pads it to an even one. */
static bool end_chunk(nmti_output *output, uint64_t start)
{
    uint32_t size = (uint32_t)(nmti_output_size(output) - start - CHUNK_HEAD_SIZE);
    return nmti_write_at(output, start + sizeof size, &size, sizeof size) &&
           nmti_write(output, "", size % 2);
}

static bool begin_chunk(nmti_output *output, const char *name, uint64_t *start)
{
    uint8_t head[CHUNK_HEAD_SIZE] = {0};
    memcpy(head, name, sizeof(uint32_t));
    *start = nmti_output_size(output);
    return nmti_write(output, head, sizeof head);
}

static bool write_chunk(nmti_output *output, const char *name, const void *data, size_t size)
{
    uint64_t start;
    return begin_chunk(output, name, &start) && nmti_write(output, data, size) &&
           end_chunk(output, start);
}

static bool write_features(nmti_output *output, nmti_layout layout)
{
    uint8_t features[FEATURES_SIZE] = {HAS_XMP | (nmti_has_alpha(layout) ? HAS_ALPHA : 0)};
    nmti_put_le16(features + CANVAS_WIDTH_AT, (uint16_t)(layout.width - 1));
    nmti_put_le16(features + CANVAS_HEIGHT_AT, (uint16_t)(layout.height - 1));
    return write_chunk(output, "VP8X", features, sizeof features);
}

static bool write_xmp(nmti_output *output, const char *attributes)
{
    char xmp[sizeof XMP_FORMAT + NMTI_TAG_ROOM];
    int size = snprintf(xmp, sizeof xmp, XMP_FORMAT, attributes);
    return write_chunk(output, "XMP ", xmp, (size_t)size);
}

static int keep_going(int percent, const WebPPicture *picture)
{
    (void)percent;
    return nmti_running(picture->user_data);
}

static bool write_smallest(nmti_task *task, const nmti_image *image, nmti_output *output)
{
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter file;
    if (!WebPConfigInit(&config) || !WebPConfigLosslessPreset(&config, BEST_PRESET) ||
        !WebPPictureInit(&picture))
        return nmti_fail(task, NMT_ERR_ARGUMENT, "libwebp is not the version that was built for");
    config.exact = true; /* keeps RGB under zero alpha */
    WebPMemoryWriterInit(&file);
    picture.use_argb = true;
    picture.width = (int)image->layout.width;
    picture.height = (int)image->layout.height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &file;
    picture.progress_hook = keep_going;
    picture.user_data = task;
    bool ok = WebPPictureImportRGBA(&picture, image->pixels, (int)image->stride) &&
              WebPEncode(&config, &picture);
    const uint8_t *chunk = ok ? file.mem + RIFF_HEAD_SIZE : NULL;
    ok = ok ? nmti_write(output, chunk + CHUNK_HEAD_SIZE, nmti_get_le32(chunk + sizeof(uint32_t)))
            : nmti_out_of_memory(task);
    WebPPictureFree(&picture);
    WebPMemoryWriterClear(&file);
    return ok;
}

bool nmti_webp_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts)
{
    nmti_task *task = stream->task;
    nmti_layout layout = stream->layout;
    if (NMTI_MAX(layout.width, layout.height) > WEBP_MAX_DIMENSION)
        return nmti_fail(task, NMT_ERR_LIMIT, "WebP holds at most %d texels a side; write PNG",
                         WEBP_MAX_DIMENSION);
    nmti_image image;
    uint64_t riff, lossless;
    nmti_tag_text tags = nmti_tag_attributes_of(opts);
    bool ok = nmti_stream_reformat(stream, 4, NMT_U8) && nmti_stream_collect(stream, &image) &&
              begin_chunk(output, "RIFF", &riff) && nmti_write(output, "WEBP", sizeof(uint32_t)) &&
              (!tags.size || write_features(output, layout)) &&
              begin_chunk(output, "VP8L", &lossless);
    if (!ok || !(opts->compress_best
                     ? write_smallest(task, &image, output)
                     : nmti_webp_write_lossless(task, &image, nmti_has_alpha(layout), output)))
        return false;
    nmti_image_release(task, &image);
    return end_chunk(output, lossless) && (!tags.size || write_xmp(output, tags.text)) &&
           end_chunk(output, riff);
}
