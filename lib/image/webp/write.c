#include "image/samples.h"
#include "image/tag.h"
#include "image/webp/codec.h"

#include <string.h>
#include <webp/encode.h>
#include <webp/mux.h>

/* Lossless presets run from 0, the fastest, to 9. */
#define FAST_PRESET 0
#define BEST_PRESET 6

#define XMP_FORMAT                                                        \
    "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\">"                              \
    "<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">" \
    "<rdf:Description rdf:about=\"\" xmlns:nmt=\"urn:nmtools:\" "         \
    "%s/></rdf:RDF></x:xmpmeta>"

static int keep_going(int percent, const WebPPicture *picture)
{
    (void)percent;
    return nmti_running(picture->user_data);
}

/* libwebp's ARGB is a 32-bit word, so `image` holds B, G, R and A. */
static bool encode(nmti_task *task, const nmti_image *image, int preset, WebPMemoryWriter *file)
{
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigInit(&config) || !WebPConfigLosslessPreset(&config, preset) ||
        !WebPPictureInit(&picture))
        return nmti_fail(task, NMT_ERR_INTERNAL, "libwebp is not the version that was built for");
    config.exact = true; /* keeps RGB under zero alpha */
    picture.use_argb = true;
    picture.width = picture.argb_stride = (int)image->layout.width;
    picture.height = (int)image->layout.height;
    picture.argb = (uint32_t *)image->pixels;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = file;
    picture.progress_hook = keep_going;
    picture.user_data = task;
    bool ok = WebPEncode(&config, &picture);
    WebPEncodingError error = picture.error_code;
    WebPPictureFree(&picture);
    /* The memory writer fails only when it cannot grow. */
    if (error == VP8_ENC_ERROR_OUT_OF_MEMORY || error == VP8_ENC_ERROR_BITSTREAM_OUT_OF_MEMORY ||
        error == VP8_ENC_ERROR_BAD_WRITE)
        return nmti_out_of_memory(task);
    return ok || nmti_fail(task, NMT_ERR_INTERNAL, "libwebp could not encode (error %d)", error);
}

static bool write_with_xmp(nmti_task *task, WebPData file, const char *tags, nmti_output *output)
{
    const char *xmp = nmti_format(task, XMP_FORMAT, tags);
    if (!xmp)
        return false;
    WebPData tagged = {0}, chunk = {(const uint8_t *)xmp, strlen(xmp)};
    WebPMux *mux = WebPMuxNew();
    WebPMuxError error = mux ? WebPMuxSetImage(mux, &file, false) : WEBP_MUX_MEMORY_ERROR;
    if (error == WEBP_MUX_OK)
        error = WebPMuxSetChunk(mux, "XMP ", &chunk, false);
    if (error == WEBP_MUX_OK)
        error = WebPMuxAssemble(mux, &tagged);
    WebPMuxDelete(mux);
    if (error == WEBP_MUX_MEMORY_ERROR)
        return nmti_out_of_memory(task);
    if (error != WEBP_MUX_OK)
        return nmti_fail(task, NMT_ERR_INTERNAL, "libwebp could not add the tag (error %d)", error);
    bool ok = nmti_write(output, tagged.bytes, tagged.size);
    WebPDataClear(&tagged);
    return ok;
}

bool nmti_webp_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts)
{
    nmti_task *task = stream->task;
    if (NMTI_MAX(stream->layout.width, stream->layout.height) > WEBP_MAX_DIMENSION)
        return nmti_fail(task, NMT_ERR_LIMIT, "WebP holds at most %d texels a side; write PNG",
                         WEBP_MAX_DIMENSION);
    nmti_image image;
    if (!nmti_stream_reformat(stream, 4, NMT_U8) ||
        !nmti_stream_swizzle(stream, (nmti_swizzle){.channels = 4, .from = {2, 1, 0, 3}}) ||
        !nmti_stream_collect(stream, &image))
        return false;
    WebPMemoryWriter file;
    WebPMemoryWriterInit(&file);
    bool ok = encode(task, &image, opts->compress_best ? BEST_PRESET : FAST_PRESET, &file);
    nmti_image_release(task, &image);
    nmti_tag_text tags = nmti_tag_attributes_of(opts);
    ok = ok && (tags.size ? write_with_xmp(task, (WebPData){file.mem, file.size}, tags.text, output)
                          : nmti_write(output, file.mem, file.size));
    WebPMemoryWriterClear(&file);
    return ok;
}
