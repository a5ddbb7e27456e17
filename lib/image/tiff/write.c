#include "image/planes.h"
#include "image/strips.h"
#include "image/tag.h"
#include "image/tiff/codec.h"

#define STRIP_TEXELS 65536u

/* Offsets have 32 bits. The directory, with two numbers for each strip, comes last. */
#define LARGEST_FILE (UINT32_MAX - (1u << 20))

typedef struct writer {
    nmti_tiff_handle *handle;
    nmti_layout layout;
    uint32_t strip_rows;
    nmti_deinterleave_fn *deinterleave;
    nmti_difference_fn *difference;
} writer;

/* libtiff has usually recorded a better reason already. */
static bool fail_to_write(nmti_task *task)
{
    return nmti_fail(task, NMT_ERR_INTERNAL, "libtiff could not write the file");
}

static bool set_fields(const writer *w)
{
    TIFF *tiff = w->handle->tiff;
    nmti_layout layout = w->layout;
    bool floats = nmti_sample_is_float(layout.type);
    const struct {
        uint32_t tag, value;
    } fields[] = {
        {TIFFTAG_IMAGEWIDTH, layout.width},
        {TIFFTAG_IMAGELENGTH, layout.height},
        {TIFFTAG_ROWSPERSTRIP, w->strip_rows},
        {TIFFTAG_SAMPLESPERPIXEL, layout.channels},
        {TIFFTAG_BITSPERSAMPLE, 8 * (uint32_t)nmti_sample_size(layout.type)},
        {TIFFTAG_SAMPLEFORMAT, floats ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
        {TIFFTAG_PHOTOMETRIC, layout.channels > 2 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
        {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
        {TIFFTAG_PREDICTOR, floats ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL},
    };
    for (size_t i = 0; i < NMTI_COUNT(fields); i++)
        if (!TIFFSetField(tiff, fields[i].tag, fields[i].value))
            return false;
    return !nmti_has_alpha(layout) ||
           TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (uint16_t[]){EXTRASAMPLE_UNASSALPHA});
}

static bool set_description(const writer *w, const nmti_write_opts *opts)
{
    nmti_tag_text tag = nmti_tag_text_of(opts);
    return !tag.size || TIFFSetField(w->handle->tiff, TIFFTAG_IMAGEDESCRIPTION, tag.text);
}

static void predict(void *self, const nmti_band *strip, uint8_t *to, uint8_t *spare)
{
    const writer *w = self;
    size_t size = nmti_sample_size(w->layout.type), channels = w->layout.channels;
    size_t count = w->layout.width * channels;
    for (uint32_t row = 0; row < strip->rows; row++, to += count * size) {
        const uint8_t *from = nmti_band_row(strip, row);
        if (!nmti_sample_is_float(w->layout.type)) {
            w->difference((nmti_differencing){count, size, channels, 0}, from, to);
            continue;
        }
        nmti_planes highest_first = {
            {spare + 3 * count, spare + 2 * count, spare + count, spare}, 4, count, 1};
        w->deinterleave(from, &highest_first);
        w->difference((nmti_differencing){count * size, 1, channels, 0}, spare, to);
    }
}

static bool append(void *self, uint32_t y, nmti_bytes strip)
{
    const writer *w = self;
    if (nmti_output_size(w->handle->output) + strip.size > LARGEST_FILE)
        return nmti_fail(w->handle->task, NMT_ERR_LIMIT,
                         "TIFF holds at most 4 GB; write PNG or EXR");
    return TIFFWriteRawStrip(w->handle->tiff, y / w->strip_rows, (void *)strip.data,
                             (tmsize_t)strip.size) > 0 ||
           fail_to_write(w->handle->task);
}

bool nmti_tiff_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts)
{
    nmti_layout layout = stream->layout;
    /* A power of two, so that it suits the strips or blocks of the source. */
    uint32_t rows = 1u << (31 - __builtin_clz(STRIP_TEXELS / layout.width));
    writer w = {nmti_tiff_open_output(stream->task, output), layout, NMTI_MIN(rows, layout.height),
                NMTI_CHOOSE(nmti_deinterleave), NMTI_CHOOSE(nmti_difference)};
    nmti_strip_sink sink = {.self = &w,
                            .rows = w.strip_rows,
                            .compress_best = opts->compress_best,
                            .parts = 1,
                            .predict = predict,
                            .append = append};
    return (w.handle && set_fields(&w) && nmti_stream_write_strips(stream, &sink) &&
            set_description(&w, opts) && TIFFWriteDirectory(w.handle->tiff)) ||
           fail_to_write(stream->task);
}
