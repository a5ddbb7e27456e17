#include "image/jpeg/decoder.h"

#define CMYK_CHANNELS 4

/* CMYK is stored inverted, as Photoshop writes it. */
static void rgb_from_cmyk(const uint8_t *cmyk, uint8_t *rgb, size_t width)
{
    for (size_t x = 0; x < width; x++, cmyk += CMYK_CHANNELS)
        for (int c = 0; c < 3; c++)
            *rgb++ = (uint8_t)((cmyk[c] * cmyk[3] + UINT8_MAX / 2) / UINT8_MAX);
}

static void read_rows(j_decompress_ptr jpeg, nmti_band *band, uint8_t *cmyk_row)
{
    bool cmyk = jpeg->out_color_space == JCS_CMYK;
    for (uint32_t row = 0; row < band->rows; row++) {
        JSAMPROW to = cmyk ? cmyk_row : nmti_band_row(band, row);
        jpeg_read_scanlines(jpeg, &to, 1);
        if (cmyk)
            rgb_from_cmyk(cmyk_row, nmti_band_row(band, row), jpeg->output_width);
    }
}

/* A file of several scans is read to its end here. libjpeg fills a missing component with grey. */
static bool start(nmti_jpeg_decoder *d)
{
    jpeg_start_decompress(&d->jpeg);
    for (int c = 0; c < d->jpeg.num_components; c++)
        if (!d->jpeg.comp_info[c].quant_table)
            return nmti_fail(d->errors.task, NMT_ERR_INPUT, "corrupt JPEG: a scan is missing");
    return true;
}

static bool read_next_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)in;
    nmti_jpeg_decoder *d = self;
    if (setjmp(d->errors.escape))
        return false;
    if (out->y == 0 && !start(d))
        return false;
    read_rows(&d->jpeg, out, scratch);
    if (d->jpeg.output_scanline == d->jpeg.output_height)
        jpeg_finish_decompress(&d->jpeg);
    return true;
}

/* Decodes the interval as if it were the top of the image. */
static bool read_interval(nmti_jpeg_decoder *d, const size_t bounds[2], nmti_band *rows,
                          uint8_t *cmyk_row)
{
    if (setjmp(d->errors.escape))
        return false;
    nmti_bytes bytes = d->input.bytes;
    jpeg_abort_decompress(&d->jpeg);
    jpeg_mem_src(&d->jpeg, bytes.data, bytes.size);
    jpeg_read_header(&d->jpeg, TRUE);
    d->jpeg.restart_interval = 0;
    d->jpeg.src->next_input_byte = bytes.data + bounds[0];
    d->jpeg.src->bytes_in_buffer = bytes.size - bounds[0];
    d->evicted = bounds[0];
    jpeg_start_decompress(&d->jpeg);
    read_rows(&d->jpeg, rows, cmyk_row);
    return bytes.size - d->jpeg.src->bytes_in_buffer + NMTI_JPEG_MAX_PADDING >= bounds[1] ||
           nmti_fail(d->errors.task, NMT_ERR_INPUT, "corrupt JPEG: the data at row %u is damaged",
                     rows->y);
}

typedef struct workspace {
    nmti_jpeg_decoder *decoder;
    uint8_t cmyk_row[];
} workspace;

static bool read_intervals(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)in;
    nmti_picture *picture = self;
    const nmti_jpeg_file *file = picture->decoder;
    workspace *space = scratch;
    if (!space->decoder &&
        !(space->decoder = nmti_jpeg_begin_decoder(picture->task, picture->file, false)))
        return false;
    const size_t *first = file->interval_starts + out->y / file->interval_rows, *next = first;
    for (uint32_t row = 0; row < out->rows; row += file->interval_rows) {
        nmti_band rows = {out->y + row, NMTI_MIN(file->interval_rows, out->rows - row),
                          nmti_band_row(out, row), out->stride, NULL};
        if (!read_interval(space->decoder, next++, &rows, space->cmyk_row))
            return false;
    }
    nmti_input_evict(&picture->file, *first, *next - *first);
    return true;
}

bool nmti_jpeg_read(nmti_picture *picture, nmti_stream *stream)
{
    const nmti_jpeg_file *file = picture->decoder;
    bool serial = file->interval_rows == 0;
    nmti_step step = {
        .run = serial ? read_next_band : read_intervals,
        .self =
            serial ? (void *)nmti_jpeg_begin_decoder(picture->task, picture->file, false) : picture,
        .ordered = serial,
        .scratch_size = sizeof(workspace) + (size_t)CMYK_CHANNELS * file->stored.width};
    nmti_stream_begin(stream, picture->task, file->stored);
    nmti_stream_align(stream, serial ? 1 : file->interval_rows);
    return step.self && nmti_stream_add_yielding(stream, step, file->stored) &&
           nmti_stream_orient(stream, file->orientation);
}
