/* Palettes, samples under 8 bits, transparency chunks and interlacing, by libpng's low-level calls.
 * Its simplified calls would apply gamma. */
#include "image/png/codec.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
    nmti_picture *picture;
    png_structp png;
    png_infop info;
    size_t offset, evicted;
    nmti_layout read; /* what libpng gives: texels, or palette indices */
    int colour_count;
    uint8_t colours[256][4];
} reader;

static void on_error(png_structp png, png_const_charp message)
{
    const reader *r = png_get_error_ptr(png);
    nmti_fail(r->picture->task, NMT_ERR_INPUT, "corrupt PNG: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

/* Records a failed allocation before libpng reports it as a corrupt file. */
static png_voidp allocate(png_structp png, png_alloc_size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        nmti_out_of_memory((nmti_task *)png_get_mem_ptr(png));
    return memory;
}

static void read_bytes(png_structp png, png_bytep to, size_t size)
{
    reader *r = png_get_io_ptr(png);
    const nmti_input *file = &r->picture->file;
    if (size > file->bytes.size - r->offset)
        png_error(png, "it is cut short");
    memcpy(to, file->bytes.data + r->offset, size);
    r->offset += size;
    nmti_input_evict_behind(file, &r->evicted, r->offset);
}

static void destroy(void *self)
{
    reader *r = self;
    png_destroy_read_struct(&r->png, &r->info, NULL);
}

/* libpng would turn an index past the palette into black with no error, so we look them up. */
static void read_palette(reader *r)
{
    png_colorp colours = NULL;
    png_bytep alphas = NULL;
    int alpha_count = 0;
    png_get_PLTE(r->png, r->info, &colours, &r->colour_count);
    png_get_tRNS(r->png, r->info, &alphas, &alpha_count, NULL);
    for (int i = 0; i < r->colour_count; i++) {
        uint8_t alpha = i < alpha_count ? alphas[i] : 0xff;
        memcpy(r->colours[i], (uint8_t[]){colours[i].red, colours[i].green, colours[i].blue, alpha},
               4);
    }
    png_set_packing(r->png);
    r->read.channels = 1;
}

static bool look_up_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)scratch;
    const reader *r = self;
    size_t channels = r->picture->layout.channels, count = in->rows * in->stride;
    const uint8_t *indices = in->pixels;
    uint8_t *texels = out->pixels, highest = 0;
    for (size_t i = 0; i < count; i++) {
        highest = NMTI_MAX(highest, indices[i]);
        memcpy(texels + i * channels, r->colours[indices[i]], 4);
    }
    return highest < r->colour_count ||
           nmti_fail(r->picture->task, NMT_ERR_INPUT,
                     "corrupt PNG: a texel uses colour %u, but its palette has only %d", highest,
                     r->colour_count);
}

static void expand_samples(reader *r)
{
    png_set_expand(r->png);
    png_set_swap(r->png);
    /* libpng ignores a malformed transparency chunk. */
    if (!png_get_valid(r->png, r->info, PNG_INFO_tRNS) && nmti_has_alpha(r->read))
        png_set_add_alpha(r->png, 0xffff, PNG_FILLER_AFTER);
}

static bool read_headers(reader *r)
{
    if (setjmp(png_jmpbuf(r->png)))
        return false;
    png_set_read_fn(r->png, r, read_bytes);
    png_set_keep_unknown_chunks(r->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(r->png, r->info);
    /* From here on, what libpng calls benign is a wrong checksum or a wrong size. */
    png_set_benign_errors(r->png, 0);
    if (png_get_color_type(r->png, r->info) == PNG_COLOR_TYPE_PALETTE)
        read_palette(r);
    else
        expand_samples(r);
    png_set_interlace_handling(r->png);
    png_read_update_info(r->png, r->info);
    if (png_get_rowbytes(r->png, r->info) != nmti_row_size(r->read))
        png_error(r->png, "its chunks disagree about transparency");
    return true;
}

static bool read_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)in, (void)scratch;
    reader *r = self;
    if (setjmp(png_jmpbuf(r->png)))
        return false;
    const nmti_png_file *file = r->picture->decoder;
    for (int pass = 0; pass < (file->interlaced ? PNG_INTERLACE_ADAM7_PASSES : 1); pass++)
        for (uint32_t row = 0; row < out->rows; row++)
            png_read_row(r->png, nmti_band_row(out, row), NULL);
    return true;
}

static bool read_end(void *self)
{
    reader *r = self;
    if (setjmp(png_jmpbuf(r->png)))
        return false;
    png_read_end(r->png, NULL);
    return true;
}

bool nmti_png_read_expanded(nmti_picture *picture, nmti_stream *stream)
{
    nmti_task *task = picture->task;
    reader *r = NMTI_NEW(task, reader);
    if (!r || !nmti_defer(task, destroy, r))
        return false;
    r->picture = picture;
    r->read = picture->layout;
    r->png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, r, on_error, on_warning, task,
                                      allocate, NULL);
    r->info = r->png ? png_create_info_struct(r->png) : NULL;
    if (!r->info)
        return nmti_fail(task, NMT_ERR_INTERNAL, "libpng could not start");
    if (!read_headers(r))
        return false;

    nmti_step step = {.run = read_band, .finish = read_end, .self = r, .ordered = true};
    nmti_step looking_up = {.run = look_up_band, .self = r};
    if (!nmti_stream_add_yielding(stream, step, r->read) ||
        (r->colour_count && !nmti_stream_add_yielding(stream, looking_up, picture->layout)))
        return false;
    if (!((const nmti_png_file *)picture->decoder)->interlaced)
        return true;

    /* Each pass touches every part of the image, so it is read as one band. */
    nmti_image whole;
    nmti_stream_align(stream, picture->layout.height);
    if (!nmti_stream_collect(stream, &whole))
        return false;
    picture->held = whole;
    return nmti_stream_from_image(stream, task, &whole);
}
