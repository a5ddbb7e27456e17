#include "image/strips.h"
#include "image/tiff/codec.h"
#include "image/unkept.h"

#define MAX_PAGES_CHECKED 1024
#define MAX_SAMPLES 64

static bool unreadable(nmti_task *task, const char *what)
{
    return nmti_fail(task, NMT_ERR_KIND, "a TIFF with %s cannot be read; save it as RGB or grey",
                     what);
}

static void read_layout(TIFF *tiff, nmti_tiff_file *file)
{
    uint16_t planar = 0, orientation = NMTI_UPRIGHT;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &file->stored.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &file->stored.height);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &file->bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &file->sample_format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &file->samples);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &file->compression);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &planar);
    TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
    file->photometric = PHOTOMETRIC_MINISBLACK;
    TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &file->photometric);
    if (file->compression == COMPRESSION_DEFLATE)
        file->compression = COMPRESSION_ADOBE_DEFLATE;
    if (file->compression == COMPRESSION_ADOBE_DEFLATE)
        TIFFGetFieldDefaulted(tiff, TIFFTAG_PREDICTOR, &file->predictor);
    uint16_t extras = 0, *kinds = NULL;
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extras, &kinds);
    file->alpha_kind = extras && kinds ? kinds[0] : EXTRASAMPLE_UNASSALPHA;
    file->orientation = orientation;
    file->planar = planar == PLANARCONFIG_SEPARATE && file->samples > 1;
    file->tiled = TIFFIsTiled(tiff);
    file->chunk_width = file->stored.width;
    if (file->tiled)
        TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &file->chunk_width);
    TIFFGetFieldDefaulted(tiff, file->tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP,
                          &file->chunk_height);
    if (!file->tiled)
        file->chunk_height = NMTI_MIN(file->chunk_height, file->stored.height);
}

static bool choose_type(nmti_task *task, nmti_tiff_file *file)
{
    unsigned bits = file->bits;
    bool whole = bits == 8 || bits == 16 || bits == 32;
    if (file->sample_format == SAMPLEFORMAT_VOID)
        file->sample_format = SAMPLEFORMAT_UINT;
    if (file->sample_format == SAMPLEFORMAT_UINT && bits > 0 && (bits < 16 || whole))
        file->stored.type = bits <= 8 ? NMT_U8 : bits <= 16 ? NMT_U16 : NMT_F32;
    else if (file->sample_format == SAMPLEFORMAT_INT && whole)
        file->stored.type = NMT_F32;
    else if (file->sample_format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64))
        file->stored.type = bits == 16 ? NMT_F16 : NMT_F32;
    else
        return nmti_fail(task, NMT_ERR_KIND,
                         "this TIFF's %u-bit samples cannot be read; save it with 8, 16 or 32 bits",
                         bits);
    return true;
}

/* Entries have 16 bits, but nearly always hold 8-bit values. */
static bool read_palette(nmti_task *task, TIFF *tiff, nmti_tiff_file *file)
{
    if (file->samples != 1 || file->bits > 16 || file->sample_format != SAMPLEFORMAT_UINT ||
        !TIFFGetField(tiff, TIFFTAG_COLORMAP, &file->palette[0], &file->palette[1],
                      &file->palette[2]))
        return unreadable(task, "this kind of palette");
    file->stored.channels = 3;
    file->stored.type = NMT_U8;
    for (int c = 0; c < 3; c++)
        for (const uint16_t *e = file->palette[c]; e < file->palette[c] + (1 << file->bits); e++)
            if (*e % 257 != 0 && *e % 256 != 0)
                file->stored.type = NMT_U16;
    return true;
}

static bool choose_channels(nmti_picture *picture, TIFF *tiff, nmti_tiff_file *file)
{
    nmti_task *task = picture->task;
    file->stored.channels = NMTI_MIN(file->samples, 4);
    if (file->samples > MAX_SAMPLES)
        return unreadable(task, "so many channels");
    if (file->samples > file->stored.channels)
        picture->metadata.unread = "extra channels";
    switch (file->photometric) {
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_RGB:
        return true;
    case PHOTOMETRIC_MINISWHITE:
        return file->samples == 1 || unreadable(task, "inverted grey and alpha");
    case PHOTOMETRIC_PALETTE:
        return read_palette(task, tiff, file);
    case PHOTOMETRIC_YCBCR: {
        uint16_t across = 1, down = 1;
        TIFFGetFieldDefaulted(tiff, TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
        picture->metadata.chroma_subsampled = across * down > 1;
        return (file->compression == COMPRESSION_JPEG && !file->planar) ||
               unreadable(task, "YCbCr samples");
    }
    default:
        return unreadable(task, "CMYK, Lab or similar colours");
    }
}

static bool check_header(nmti_picture *picture, const nmti_tiff_file *file)
{
    nmti_layout stored = file->stored;
    if (!TIFFIsCODECConfigured(file->compression))
        return nmti_fail(
            picture->task, NMT_ERR_KIND,
            "this TIFF's compression (number %u) cannot be read; save it with ZIP or LZW",
            file->compression);
    if (!nmti_tile_is_plausible(stored, file->chunk_width, file->chunk_height))
        return nmti_tiff_corrupt(picture->task, "its tiles are far larger than the image");
    size_t ratio = file->compression == COMPRESSION_NONE            ? 1
                   : file->compression == COMPRESSION_ADOBE_DEFLATE ? NMTI_MAX_DEFLATE_RATIO
                                                                    : NMTI_MAX_RATIO;
    uint64_t texels = (uint64_t)NMTI_MAX(stored.width, file->chunk_width) *
                      NMTI_MAX(stored.height, file->chunk_height);
    return texels * file->samples * file->bits / 8 / ratio <= picture->file.bytes.size ||
           nmti_fail(picture->task, NMT_ERR_INPUT,
                     "corrupt TIFF: it is cut short, or too small to hold %ux%u texels",
                     stored.width, stored.height);
}

static bool check_chunks(const nmti_tiff_handle *h)
{
    TIFF *tiff = h->tiff;
    uint32_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t offset = TIFFGetStrileOffset(tiff, i), size = TIFFGetStrileByteCount(tiff, i);
        if (offset == 0 || size == 0 || offset > h->input.size || size > h->input.size - offset)
            return nmti_tiff_corrupt(h->task, "it is cut short, or a strip or tile is missing");
    }
    return true;
}

/* A single smaller image is a thumbnail, which is no loss. */
static void check_sub_images(nmti_picture *picture, TIFF *tiff, const nmti_tiff_file *file)
{
    uint16_t count = 0;
    uint64_t *offsets;
    if (TIFFGetField(tiff, TIFFTAG_SUBIFD, &count, &offsets) &&
        (count > 1 || (count && file->tiled)))
        nmti_cannot_keep(&picture->metadata, "mips or other sub-images");
}

/* Another format needs neither mips nor a thumbnail, but a replacement would lack the mips. */
static bool check_later_pages(nmti_picture *picture)
{
    const nmti_tiff_handle *h = nmti_tiff_open_input(picture, NMTI_TIFF_HEADERS);
    for (int page = 1; h && page < MAX_PAGES_CHECKED && TIFFReadDirectory(h->tiff); page++) {
        uint32_t kind = 0;
        const char *texture;
        TIFFGetField(h->tiff, TIFFTAG_SUBFILETYPE, &kind);
        bool is_mip = TIFFGetField(h->tiff, TIFFTAG_PIXAR_TEXTUREFORMAT, &texture);
        if (!(kind & FILETYPE_REDUCEDIMAGE) && !is_mip)
            picture->metadata.unread = "further pages";
        else if (is_mip || page > 1 || TIFFIsTiled(h->tiff))
            nmti_cannot_keep(&picture->metadata, "mips");
        if (!check_chunks(h))
            return false;
    }
    return h && nmti_running(picture->task);
}

bool nmti_tiff_open(nmti_picture *picture)
{
    nmti_task *task = picture->task;
    nmti_tiff_file *file = picture->decoder = NMTI_NEW(task, nmti_tiff_file);
    const nmti_tiff_handle *h = file ? nmti_tiff_open_input(picture, NMTI_TIFF_HEADERS) : NULL;
    if (!h)
        return false;
    read_layout(h->tiff, file);
    if (!nmti_check_size(task, file->stored.width, file->stored.height) ||
        !choose_type(task, file) || !choose_channels(picture, h->tiff, file) ||
        !check_header(picture, file) || !check_chunks(h))
        return false;
    file->orientation = nmti_picture_orient(picture, file->stored, file->orientation);
    picture->metadata.lossy = file->compression == COMPRESSION_JPEG;
    check_sub_images(picture, h->tiff, file);
    return nmti_tiff_read_fields(picture, file) &&
           (TIFFLastDirectory(h->tiff) || check_later_pages(picture));
}
