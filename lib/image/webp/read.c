#include "image/orientation.h"
#include "image/tag.h"
#include "image/webp/codec.h"

#include <string.h>
#include <webp/decode.h>
#include <webp/demux.h>

#define LOSSY_FORMAT 1

typedef struct webp_file {
    nmti_layout stored;
    nmti_orientation orientation;
    WebPIterator frame;
} webp_file;

static bool corrupt(nmti_task *task)
{
    return nmti_fail(task, NMT_ERR_INPUT, "corrupt WebP: it is cut short or damaged");
}

static void delete_demuxer(void *demuxer)
{
    WebPDemuxDelete(demuxer);
}

static nmti_bytes find_chunk(const WebPDemuxer *demuxer, const char *name)
{
    WebPChunkIterator found;
    if (!WebPDemuxGetChunk(demuxer, name, 1, &found))
        return (nmti_bytes){0};
    return (nmti_bytes){found.chunk.bytes, found.chunk.size};
}

bool nmti_webp_open(nmti_picture *picture)
{
    nmti_task *task = picture->task;
    webp_file *file = picture->decoder = NMTI_NEW(task, webp_file);
    WebPDemuxer *demuxer =
        WebPDemux(&(WebPData){picture->file.bytes.data, picture->file.bytes.size});
    if (!nmti_defer(task, delete_demuxer, demuxer) || !file)
        return false;
    WebPBitstreamFeatures features;
    if (!demuxer || !WebPDemuxGetFrame(demuxer, 1, &file->frame) ||
        WebPGetFeatures(file->frame.fragment.bytes, file->frame.fragment.size, &features))
        return corrupt(task);
    file->stored = (nmti_layout){WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_WIDTH),
                                 WebPDemuxGetI(demuxer, WEBP_FF_CANVAS_HEIGHT),
                                 file->frame.has_alpha ? 4 : 3, NMT_U8, false};
    file->orientation = nmti_orientation_of_exif(find_chunk(demuxer, "EXIF"));
    file->orientation = nmti_picture_orient(picture, file->stored, file->orientation);
    nmti_metadata *metadata = &picture->metadata;
    nmti_tags_read_text(metadata, find_chunk(demuxer, "XMP "));
    metadata->lossy = metadata->chroma_subsampled = features.format == LOSSY_FORMAT;
    metadata->unread = file->frame.num_frames > 1 ? "animation frames" : NULL;
    return nmti_check_size(task, file->stored.width, file->stored.height);
}

/* The first frame of an animation may cover only part of the canvas. */
static bool decode_frame(nmti_task *task, const WebPIterator *frame, const nmti_image *canvas)
{
    nmti_layout layout = canvas->layout;
    size_t size = canvas->stride * layout.height;
    size_t offset = frame->y_offset * canvas->stride + frame->x_offset * nmti_texel_size(layout);
    if ((uint32_t)frame->width != layout.width || (uint32_t)frame->height != layout.height)
        memset(canvas->pixels, 0, size);
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return nmti_fail(task, NMT_ERR_INTERNAL,
                         "the installed libwebp is not the version that nmtools was built for");
    config.options.use_threads = task->job.threads > 1;
    config.output.colorspace = nmti_has_alpha(layout) ? MODE_RGBA : MODE_RGB;
    config.output.is_external_memory = true;
    config.output.u.RGBA =
        (WebPRGBABuffer){canvas->pixels + offset, (int)canvas->stride, size - offset};
    VP8StatusCode status = WebPDecode(frame->fragment.bytes, frame->fragment.size, &config);
    if (status == VP8_STATUS_OUT_OF_MEMORY)
        return nmti_out_of_memory(task);
    return status == VP8_STATUS_OK || corrupt(task);
}

bool nmti_webp_decode(nmti_picture *picture, nmti_image *image)
{
    const webp_file *file = picture->decoder;
    nmti_image canvas = {file->stored, image->pixels, nmti_row_size(file->stored)};
    if (!decode_frame(picture->task, &file->frame, &canvas))
        return false;
    if (file->orientation == NMTI_UPRIGHT)
        return true;
    nmti_stream stream;
    bool ok = nmti_stream_from_image(&stream, picture->task, &canvas) &&
              nmti_stream_orient(&stream, file->orientation) && nmti_stream_collect(&stream, image);
    nmti_image_release(picture->task, &canvas);
    return ok;
}
