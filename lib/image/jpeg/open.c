#include "image/checksum.h"
#include "image/jpeg/decoder.h"
#include "image/tag.h"
#include "image/unkept.h"

#include <string.h>

/* Huffman coding takes at least a bit for each block; arithmetic coding can take less. */
#define BLOCKS_PER_HUFFMAN_BYTE 8
#define BLOCKS_PER_ARITHMETIC_BYTE 4096

/* Starting a decoder costs about as much as decoding a few thousand texels. */
#define SMALLEST_INTERVAL_TEXELS 8192
#define LARGEST_INTERVAL_TEXELS ((size_t)1 << 20)

static void read_markers(const nmti_jpeg_decoder *d, nmti_jpeg_file *file, nmti_metadata *metadata)
{
    for (jpeg_saved_marker_ptr marker = d->jpeg.marker_list; marker; marker = marker->next) {
        nmti_bytes content = {marker->data, marker->data_length};
        if (marker->marker == JPEG_COM)
            nmti_tags_read_text(metadata, content);
        if (marker->marker == NMTI_JPEG_EXIF)
            nmti_cannot_keep(metadata, "EXIF or XMP data");
        else if (!metadata->tag && !metadata->encoding)
            nmti_cannot_keep(metadata, "comment");
        if (marker->marker == NMTI_JPEG_EXIF && !file->orientation &&
            content.size > sizeof "Exif" && memcmp(content.data, "Exif", sizeof "Exif") == 0)
            file->orientation = nmti_orientation_of_exif(content);
    }
}

static bool read_components(const nmti_jpeg_decoder *d, nmti_picture *picture)
{
    const struct jpeg_decompress_struct *jpeg = &d->jpeg;
    size_t blocks = 0;
    for (int i = 0; i < jpeg->num_components; i++) {
        const jpeg_component_info *component = &jpeg->comp_info[i];
        blocks += (size_t)component->width_in_blocks * component->height_in_blocks;
        picture->metadata.chroma_subsampled |= component->h_samp_factor < jpeg->max_h_samp_factor ||
                                               component->v_samp_factor < jpeg->max_v_samp_factor;
    }
    size_t per_byte = jpeg->arith_code ? BLOCKS_PER_ARITHMETIC_BYTE : BLOCKS_PER_HUFFMAN_BYTE;
    if (blocks / per_byte > jpeg->src->bytes_in_buffer)
        return nmti_fail(picture->task, NMT_ERR_INPUT,
                         "corrupt JPEG: it is cut short, or too small to hold %ux%u texels",
                         jpeg->image_width, jpeg->image_height);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return nmti_fail(
            picture->task, NMT_ERR_KIND,
            "the JPEG has %d channels that are neither grey, RGB nor CMYK; save it as RGB",
            jpeg->num_components);
    if (jpeg->out_color_space == JCS_CMYK)
        nmti_warn(picture->task, "the JPEG is CMYK, so its RGB values are approximate");
    return true;
}

/* Chroma that is halved in height is blended across rows, so those rows depend on each other. */
static uint32_t rows_between_restarts(const struct jpeg_decompress_struct *jpeg)
{
    uint32_t unit_width = DCTSIZE * (uint32_t)jpeg->max_h_samp_factor;
    uint32_t units = (jpeg->image_width + unit_width - 1) / unit_width;
    uint32_t rows = jpeg->restart_interval / units * DCTSIZE;
    size_t texels = (size_t)rows * jpeg->image_width;
    bool independent = !jpeg->progressive_mode && jpeg->comps_in_scan == jpeg->num_components &&
                       jpeg->max_v_samp_factor == 1 && jpeg->restart_interval % units == 0 &&
                       (jpeg->num_components > 1 || jpeg->max_h_samp_factor == 1);
    return independent && texels >= SMALLEST_INTERVAL_TEXELS && texels <= LARGEST_INTERVAL_TEXELS
               ? rows
               : 0;
}

/* If a marker is wrong or missing, the file is left to the serial decoder, which will say what is
 * wrong. */
static bool find_intervals(const nmti_jpeg_decoder *d, nmti_jpeg_file *file)
{
    uint32_t rows = rows_between_restarts(&d->jpeg);
    if (rows == 0)
        return true;
    const nmti_input *input = &d->input;
    size_t count = (file->stored.height + rows - 1) / rows, found = 0, evicted = 0;
    size_t *starts = file->interval_starts = nmti_alloc(d->errors.task, count + 1, sizeof *starts);
    if (!starts)
        return false;
    const uint8_t *at = d->jpeg.src->next_input_byte,
                  *last = input->bytes.data + input->bytes.size - 1;
    starts[0] = (size_t)(at - input->bytes.data);
    while (found < count && at < last && (at = memchr(at, NMTI_JPEG_MARKER, (size_t)(last - at)))) {
        size_t expected =
            found + 1 < count ? JPEG_RST0 + found % NMTI_JPEG_RESTART_NUMBERS : JPEG_EOI;
        uint8_t marker = at[1];
        at += 2;
        if (marker == expected)
            starts[++found] = (size_t)(at - input->bytes.data);
        else if (marker != 0)
            break;
        nmti_input_evict_behind(input, &evicted, starts[found]);
    }
    file->interval_rows = found == count ? rows : 0;
    return true;
}

/* The checksum is of the coded data. An orientation tag turns the picture without changing that. */
static void check_tag(const nmti_jpeg_decoder *d, nmti_picture *picture, const nmti_jpeg_file *file)
{
    nmti_metadata *metadata = &picture->metadata;
    if (!nmti_tag_awaits_check(metadata))
        return;
    size_t scan = (size_t)(d->jpeg.src->next_input_byte - d->input.bytes.data);
    uint32_t actual =
        nmti_crc32_of_input(nmti_checksum_begin(file->stored.width, file->stored.height), &d->input,
                            scan, d->input.bytes.size - scan);
    nmti_tag_settle(metadata, actual == metadata->checksum && file->orientation == NMTI_UPRIGHT);
}

bool nmti_jpeg_open(nmti_picture *picture)
{
    nmti_jpeg_file *file = picture->decoder = NMTI_NEW(picture->task, nmti_jpeg_file);
    nmti_jpeg_decoder *d =
        file ? nmti_jpeg_begin_decoder(picture->task, picture->file, true) : NULL;
    if (!d || !nmti_check_size(picture->task, d->jpeg.image_width, d->jpeg.image_height))
        return false;
    read_markers(d, file, &picture->metadata);
    file->stored = (nmti_layout){d->jpeg.image_width, d->jpeg.image_height,
                                 d->jpeg.num_components == 1 ? 1 : 3, NMT_U8, false};
    file->orientation = nmti_picture_orient(picture, file->stored, file->orientation);
    picture->metadata.lossy = true;
    check_tag(d, picture, file);
    return read_components(d, picture) && find_intervals(d, file);
}
