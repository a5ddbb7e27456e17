#include "image/planes.h"
#include "image/samples.h"
#include "image/strips.h"
#include "image/tag.h"
#include "image/tiff/codec.h"
#include "image/unkept.h"

#include <string.h>

#define STRIP_TEXELS 65536u

/* The header, up to the offset of the directory. */
#define SIGNATURE "II*"

typedef struct writer {
    nmti_task *task;
    nmti_output *output;
    nmti_layout layout;
    uint32_t strip_rows, strip_count;
    uint32_t *strip_offsets, *strip_sizes;
    nmti_deinterleave_fn *deinterleave;
    nmti_difference_fn *difference;
} writer;

static bool add_values(const writer *w, nmti_tiff_directory *directory, uint16_t tag,
                       TIFFDataType type, size_t count, const void *values)
{
    return nmti_tiff_directory_add(
        w->task, directory,
        (nmti_tiff_field){
            .tag = tag, .type = (uint16_t)type, .count = (uint32_t)count, .values = values});
}

static bool add_layout(const writer *w, nmti_tiff_directory *directory, uint16_t alpha_kind)
{
    nmti_layout layout = w->layout;
    bool floats = nmti_sample_is_float(layout.type);
    const struct {
        uint16_t tag;
        uint32_t value, count;
    } shorts[] = {
        {TIFFTAG_SAMPLESPERPIXEL, layout.channels, 1},
        {TIFFTAG_BITSPERSAMPLE, 8 * (uint32_t)nmti_sample_size(layout.type), layout.channels},
        {TIFFTAG_SAMPLEFORMAT, floats ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT, layout.channels},
        {TIFFTAG_PHOTOMETRIC, layout.channels > 2 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK, 1},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG, 1},
        {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE, 1},
        {TIFFTAG_PREDICTOR, floats ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL, 1},
        {TIFFTAG_EXTRASAMPLES, alpha_kind, nmti_has_alpha(layout)},
    };
    uint16_t(*values)[4] = nmti_alloc(w->task, NMTI_COUNT(shorts), sizeof *values);
    bool ok = values;
    for (size_t i = 0; ok && i < NMTI_COUNT(shorts); i++) {
        for (uint32_t c = 0; c < shorts[i].count; c++)
            values[i][c] = (uint16_t)shorts[i].value;
        ok = !shorts[i].count ||
             add_values(w, directory, shorts[i].tag, TIFF_SHORT, shorts[i].count, values[i]);
    }
    return ok && add_values(w, directory, TIFFTAG_IMAGEWIDTH, TIFF_LONG, 1, &w->layout.width) &&
           add_values(w, directory, TIFFTAG_IMAGELENGTH, TIFF_LONG, 1, &w->layout.height) &&
           add_values(w, directory, TIFFTAG_ROWSPERSTRIP, TIFF_LONG, 1, &w->strip_rows) &&
           add_values(w, directory, TIFFTAG_STRIPOFFSETS, TIFF_LONG, w->strip_count,
                      w->strip_offsets) &&
           add_values(w, directory, TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, w->strip_count,
                      w->strip_sizes);
}

static bool write_directory(const writer *w, const nmti_write_opts *opts)
{
    static const nmti_tiff_file nothing = {.alpha_kind = EXTRASAMPLE_UNASSALPHA};
    const nmti_tiff_file *origin = opts->origin ? opts->origin->decoder : &nothing;
    bool same_samples =
        origin->stored.channels == w->layout.channels && origin->stored.type == w->layout.type;
    nmti_tiff_directory directory = {0};
    for (size_t i = 0; i < origin->kept.count; i++)
        if ((same_samples || origin->kept.fields[i].tag != TIFFTAG_GDAL_NODATA) &&
            !nmti_tiff_directory_add(w->task, &directory, origin->kept.fields[i]))
            return false;
    /* Alpha that has come to hold X is new. */
    bool same_alpha =
        opts->encoding != NMT_ENCODING_AG || origin->alpha_kind != EXTRASAMPLE_ASSOCALPHA;
    const char *text = nmti_text_with_tags(w->task, origin->description, opts);
    uint32_t offset;
    return text &&
           add_layout(w, &directory, same_alpha ? origin->alpha_kind : EXTRASAMPLE_UNASSALPHA) &&
           (!*text || add_values(w, &directory, TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII,
                                 strlen(text) + 1, text)) &&
           nmti_tiff_directory_write(w->task, &directory, w->output, &offset) &&
           nmti_write_at(w->output, sizeof SIGNATURE, &offset, sizeof offset);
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
    uint64_t offset = nmti_output_size(w->output);
    w->strip_offsets[y / w->strip_rows] = (uint32_t)offset;
    w->strip_sizes[y / w->strip_rows] = (uint32_t)strip.size;
    return nmti_tiff_check_room(w->task, offset + strip.size) &&
           nmti_write(w->output, strip.data, strip.size);
}

/* New samples are not multiplied by alpha, so under the old label they are right only where it
 * is 1. */
static bool guard_premultiplied(nmti_stream *stream, const nmti_write_opts *opts)
{
    const nmti_tiff_file *origin = opts->replaces_origin ? opts->origin->decoder : NULL;
    return !origin || opts->allow_loss || origin->alpha_kind != EXTRASAMPLE_ASSOCALPHA ||
           nmti_stream_refuse_translucent(stream, nmti_refuse_replacing,
                                          "premultiplied (associated) alpha");
}

bool nmti_tiff_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts)
{
    nmti_layout layout = stream->layout;
    /* A power of two, so that it suits the strips or blocks of the source. */
    uint32_t rows = 1u << (31 - __builtin_clz(STRIP_TEXELS / layout.width));
    uint32_t count = (layout.height + rows - 1) / rows;
    writer w = {stream->task,
                output,
                layout,
                NMTI_MIN(rows, layout.height),
                count,
                nmti_alloc(stream->task, count, sizeof *w.strip_offsets),
                nmti_alloc(stream->task, count, sizeof *w.strip_sizes),
                NMTI_CHOOSE(nmti_deinterleave),
                NMTI_CHOOSE(nmti_difference)};
    nmti_strip_sink sink = {.self = &w,
                            .rows = w.strip_rows,
                            .compress_best = opts->compress_best,
                            .parts = 1,
                            .predict = predict,
                            .append = append};
    static const char header[sizeof SIGNATURE + sizeof(uint32_t)] = SIGNATURE;
    return w.strip_offsets && w.strip_sizes && guard_premultiplied(stream, opts) &&
           nmti_write(output, header, sizeof header) && nmti_stream_write_strips(stream, &sink) &&
           write_directory(&w, opts);
}
