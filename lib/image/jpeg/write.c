/* Each band is coded as a JPEG of its own, with a restart after every row of blocks. A restart
 * resets the coder, so the bands' scans join into one. */
#include "base/endian.h"
#include "image/checksum.h"
#include "image/jpeg/codec.h"
#include "image/tag.h"

#define QUALITY 95
#define MARKER_SIZE 2
#define START_OF_FRAME 0xc0
#define START_OF_SCAN 0xda
#define FRAME_HEIGHT_AT 5

/* Noise at this quality takes under 1.2 bytes a sample. */
#define MAX_BYTES_PER_SAMPLE 3
#define HEADERS_ROOM 2048

typedef struct writer {
    nmti_task *task;
    nmti_output *output;
    nmti_layout layout;
    nmti_tag_text tag;
    size_t room_per_row;
    uint32_t *checksum; /* of all that follows the headers */
    size_t tag_at;
} writer;

typedef struct encoder {
    struct jpeg_compress_struct jpeg;
    struct jpeg_destination_mgr destination;
    nmti_jpeg_errors errors;
    nmti_bytes coded;
    uint8_t room[];
} encoder;

static void do_nothing(j_compress_ptr jpeg)
{
    (void)jpeg;
}

static boolean run_out_of_room(j_compress_ptr jpeg)
{
    ERREXIT(jpeg, JERR_BUFFER_SIZE);
    return FALSE;
}

static void set_parameters(const writer *w, j_compress_ptr jpeg, uint32_t rows)
{
    jpeg->image_width = w->layout.width;
    jpeg->image_height = rows;
    jpeg->input_components = (int)w->layout.channels;
    jpeg->in_color_space = w->layout.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    jpeg->restart_in_rows = 1;
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    /* X and Y live in the chroma, so it is quantised as finely as the luma. */
    for (int i = 0; i < jpeg->num_components; i++)
        jpeg->comp_info[i].quant_tbl_no = 0;
}

static bool compress(const writer *w, encoder *e, const nmti_band *band)
{
    if (setjmp(e->errors.escape))
        return false;
    jpeg_create_compress(&e->jpeg);
    e->jpeg.dest = &e->destination;
    set_parameters(w, &e->jpeg, band->rows);
    jpeg_start_compress(&e->jpeg, TRUE);
    if (w->tag.size)
        jpeg_write_marker(&e->jpeg, JPEG_COM, (const JOCTET *)w->tag.text, (unsigned)w->tag.size);
    for (uint32_t row = 0; row < band->rows; row++)
        jpeg_write_scanlines(&e->jpeg, &(JSAMPROW){nmti_band_row(band, row)}, 1);
    jpeg_finish_compress(&e->jpeg);
    return true;
}

static uint8_t *after_segment(uint8_t *segment)
{
    return segment + MARKER_SIZE + nmti_get_be16(segment + MARKER_SIZE);
}

static uint8_t *find_segment(uint8_t *file, uint8_t marker)
{
    uint8_t *segment = file + MARKER_SIZE;
    while (segment[1] != marker)
        segment = after_segment(segment);
    return segment;
}

/* Numbers the restarts as the whole image does, and makes the end marker one more of them. */
static void renumber_restarts(uint8_t *scan, uint8_t *end, uint32_t first)
{
    for (uint8_t *at = scan; (at = memchr(at, NMTI_JPEG_MARKER, (size_t)(end - at))); at += 2)
        if (at[1] != 0)
            at[1] = (uint8_t)(JPEG_RST0 + first++ % NMTI_JPEG_RESTART_NUMBERS);
}

static bool code_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const writer *w = self;
    encoder *e = scratch;
    e->jpeg.err = nmti_jpeg_errors_begin(&e->errors, w->task);
    e->destination = (struct jpeg_destination_mgr){
        e->room, HEADERS_ROOM + (in->rows + DCTSIZE) * w->room_per_row, do_nothing, run_out_of_room,
        do_nothing};
    bool ok = compress(w, e, in);
    jpeg_destroy_compress(&e->jpeg);
    if (!ok)
        return false;

    uint8_t *scan = after_segment(find_segment(e->room, START_OF_SCAN));
    uint8_t *start = in->y == 0 ? e->room : scan, *end = e->destination.next_output_byte;
    nmti_put_be16(find_segment(e->room, START_OF_FRAME) + FRAME_HEIGHT_AT,
                  (uint16_t)w->layout.height);
    renumber_restarts(scan, end, in->y / DCTSIZE);
    if (in->y + in->rows == w->layout.height)
        end[-1] = JPEG_EOI;
    e->coded = (nmti_bytes){start, (size_t)(end - start)};
    out->handoff = &e->coded;
    return true;
}

static bool append_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    writer *w = self;
    const nmti_bytes *coded = in->handoff;
    uint8_t *start = (uint8_t *)coded->data;
    size_t headers =
        in->y ? 0 : (size_t)(after_segment(find_segment(start, START_OF_SCAN)) - start);
    if (in->y == 0 && w->tag.size)
        w->tag_at =
            (size_t)(find_segment(start, JPEG_COM) - start) + MARKER_SIZE + sizeof(uint16_t);
    *w->checksum = nmti_crc32(*w->checksum, start + headers, coded->size - headers);
    return nmti_write(w->output, coded->data, coded->size);
}

bool nmti_jpeg_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts)
{
    nmti_layout layout = stream->layout;
    if (NMTI_MAX(layout.width, layout.height) > JPEG_MAX_DIMENSION)
        return nmti_fail(stream->task, NMT_ERR_LIMIT,
                         "JPEG can be at most %ld texels wide or high; write PNG or TIFF",
                         JPEG_MAX_DIMENSION);
    writer w = {stream->task,
                output,
                layout,
                nmti_tag_text_of(opts),
                (size_t)MAX_BYTES_PER_SAMPLE * layout.channels * (layout.width + DCTSIZE),
                opts->checksum,
                0};
    *w.checksum = nmti_checksum_begin(layout.width, layout.height);
    nmti_step coding = {.run = code_band,
                        .self = &w,
                        .scratch_size = sizeof(encoder) + HEADERS_ROOM + DCTSIZE * w.room_per_row,
                        .scratch_per_row = w.room_per_row};
    nmti_step appending = {.run = append_band, .self = &w, .ordered = true};
    nmti_stream_align(stream, DCTSIZE);
    if (!nmti_stream_add(stream, coding) || !nmti_stream_add(stream, appending) ||
        !nmti_stream_run(stream))
        return false;
    w.tag = nmti_tag_text_of(opts); /* now with its checksum */
    return nmti_write_at(output, w.tag_at, w.tag.text, w.tag.size);
}
