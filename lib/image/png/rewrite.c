#include "image/png/rewrite.h"

#include "base/endian.h"
#include "image/png/chunks.h"
#include "image/png/codec.h"
#include "image/srgb.h"
#include "image/tag.h"

#include <math.h>
#include <stdio.h>

/* Small enough to stay in the cache between the checksum and the write. */
#define PIECE ((size_t)256 << 10)

#define LAST_RENDERING_INTENT 3
#define LARGEST_PALETTE ((size_t)3 * 256)
#define HEADER_COLOUR_TYPE 9
#define HEADER_INTERLACE 12

typedef struct rewriter {
    nmti_picture *picture;
    const nmti_png_file *png;
    nmti_png_edit edit;
    size_t kept_offset; /* of a colour chunk that is already the one asked for; else 0 */
    bool drops_chunks;
    bool renews_checksum;
    uint32_t checksum; /* of the new samples */

    nmti_output *output;
    size_t copied, evicted; /* the input before `copied` is dealt with */
} rewriter;

static bool is_requested(nmti_png_edit edit, const nmti_png_chunk *chunk)
{
    nmti_bytes data = chunk->data;
    if (edit.gamma)
        return nmti_png_chunk_is(chunk, "gAMA") && data.size == sizeof edit.gamma &&
               nmti_get_be32(data.data) == edit.gamma;
    return edit.srgb && nmti_png_chunk_is(chunk, "sRGB") && data.size == 1 &&
           data.data[0] <= LAST_RENDERING_INTENT;
}

static bool adds_chunk(const rewriter *r)
{
    return (r->edit.gamma || r->edit.srgb) && !r->kept_offset;
}

static bool plan(rewriter *r, nmti_picture *picture, nmti_png_edit edit)
{
    *r = (rewriter){.picture = picture, .png = picture->decoder, .edit = edit};
    nmti_png_chunk chunk = {.end = NMTI_PNG_SIGNATURE_SIZE};
    bool before_data = true; /* colour chunks must come before the palette and the image data */
    size_t evicted = 0;
    while (*picture->metadata.colour_chunks && strcmp(chunk.type, "IEND") != 0) {
        size_t next = chunk.offset == r->png->data_offset ? r->png->data_end : chunk.end;
        if (!nmti_png_chunk_at(picture->task, picture->file.bytes, next, &chunk))
            return false;
        before_data = before_data && !nmti_png_chunk_is(&chunk, "PLTE IDAT");
        if (before_data && !r->kept_offset && is_requested(edit, &chunk))
            r->kept_offset = chunk.offset;
        else
            r->drops_chunks |= nmti_png_chunk_is(&chunk, NMTI_PNG_COLOUR_CHUNKS);
        nmti_input_evict_behind(&picture->file, &evicted, chunk.end);
    }
    return true;
}

bool nmti_png_edit_changes(nmti_picture *picture, nmti_png_edit edit, bool *changes)
{
    rewriter r;
    if (!plan(&r, picture, edit))
        return false;
    *changes = r.drops_chunks || adds_chunk(&r) || edit.baked;
    return true;
}

/* Copies the input up to `end`, then skips to `resume`. */
static bool copy_until(rewriter *r, size_t end, size_t resume)
{
    const nmti_input *file = &r->picture->file;
    size_t from = r->copied;
    r->copied = resume;
    bool ok = !r->output || nmti_write_from(r->output, file, from, end - from);
    nmti_input_evict_behind(file, &r->evicted, resume);
    return ok && nmti_running(r->picture->task);
}

/* Small chunks are written together, to save system calls. */
static bool keep_until(rewriter *r, size_t end)
{
    return end - r->copied < PIECE || copy_until(r, end, end);
}

static bool drop(rewriter *r, const nmti_png_chunk *chunk)
{
    return copy_until(r, chunk->offset, chunk->end);
}

static bool replace(rewriter *r, const nmti_png_chunk *chunk, const uint8_t *data)
{
    return drop(r, chunk) && nmti_png_chunk_write(r->output, chunk->type, data, chunk->data.size);
}

static bool keep_image_data(rewriter *r, const nmti_png_chunk *chunk)
{
    uint32_t crc = nmti_crc32(0, chunk->type, 4);
    for (size_t done = 0; done < chunk->data.size;) {
        size_t size = NMTI_MIN(chunk->data.size - done, PIECE);
        crc = nmti_crc32(crc, chunk->data.data + done, size);
        done += size;
        if (!keep_until(r, chunk->offset + NMTI_PNG_CHUNK_HEAD + done))
            return false;
    }
    return nmti_png_chunk_verify_crc(r->picture->task, chunk, crc);
}

static bool reencodes(const rewriter *r)
{
    return r->edit.baked && !(r->png->colour_type & NMTI_PNG_PALETTE);
}

/* The curve can make other colours equal to the transparent one, so that becomes true alpha. */
static bool gains_alpha(const rewriter *r)
{
    return reencodes(r) && r->png->has_transparency;
}

static bool check_encodable(const rewriter *r)
{
    nmti_task *task = r->picture->task;
    const char *frames = r->picture->metadata.unread;
    if (r->png->depth < 8)
        return nmti_fail(
            task, NMT_ERR_LOSS,
            "%d-bit grey has too few levels for a change of gamma; save it with 8 bits",
            r->png->depth);
    if (frames && (r->png->interlaced || gains_alpha(r)))
        return nmti_refuse(task, NMT_ERR_LOSS, NMTI_TRY(NMTI_REMOVE(PIXELS)),
                           "changing the pixels would break the %s, which are interlaced or have a "
                           "transparent colour",
                           frames);
    if (frames)
        nmti_warn(task, "only the pixels of the main image change; the %s stay as they are",
                  frames);
    if (gains_alpha(r))
        nmti_note(task, "the transparent colour becomes an alpha channel");
    return true;
}

static bool write_header(rewriter *r, const nmti_png_chunk *chunk)
{
    uint8_t header[NMTI_PNG_HEADER_SIZE], gamma[sizeof r->edit.gamma];
    const uint8_t perceptual_intent = 0;
    memcpy(header, chunk->data.data, sizeof header);
    if (reencodes(r))
        header[HEADER_INTERLACE] = 0;
    if (gains_alpha(r))
        header[HEADER_COLOUR_TYPE] |= NMTI_PNG_ALPHA;
    nmti_put_be32(gamma, r->edit.gamma);
    return replace(r, chunk, header) &&
           (!adds_chunk(r) ||
            (r->edit.gamma ? nmti_png_chunk_write(r->output, "gAMA", gamma, sizeof gamma)
                           : nmti_png_chunk_write(r->output, "sRGB", &perceptual_intent, 1)));
}

static bool write_palette(rewriter *r, const nmti_png_chunk *chunk)
{
    uint8_t palette[LARGEST_PALETTE];
    if (chunk->data.size > sizeof palette)
        return nmti_fail(r->picture->task, NMT_ERR_INPUT, "corrupt PNG: its palette is too long");
    for (size_t i = 0; i < chunk->data.size; i++)
        palette[i] = (uint8_t)lround(
            UINT8_MAX * nmti_undo_gamma(r->edit.baked, chunk->data.data[i] / (double)UINT8_MAX));
    return replace(r, chunk, palette);
}

/* Replaces all the IDAT chunks, of which `chunk` is the first. Decoding verifies them. */
static bool write_image_data(rewriter *r, nmti_png_chunk *chunk)
{
    nmti_stream stream;
    chunk->end = r->png->data_end;
    return drop(r, chunk) && nmti_picture_stream(r->picture, &stream) &&
           nmti_stream_undo_gamma(&stream, r->edit.baked) &&
           nmti_png_write_data(&stream, r->output, false);
}

/* Undoing a curve does not change the convention, so a tag that was true gets a new checksum. */
static bool plan_checksum(rewriter *r)
{
    const nmti_metadata *metadata = &r->picture->metadata;
    if (!r->edit.baked || !metadata->tag || !metadata->has_checksum)
        return true;
    nmti_stream stream;
    bool ok = nmti_picture_stream(r->picture, &stream) &&
              nmti_stream_undo_gamma(&stream, r->edit.baked) &&
              nmti_stream_checksum(&stream, &r->checksum) && nmti_stream_run(&stream);
    r->renews_checksum = metadata->tag_is_checked;
    return ok;
}

static bool is_checksum(const nmti_png_chunk *chunk)
{
    return nmti_png_chunk_is(chunk, "tEXt") && chunk->data.size >= sizeof NMTI_CHECKSUM_TAG &&
           memcmp(chunk->data.data, NMTI_CHECKSUM_TAG, sizeof NMTI_CHECKSUM_TAG) == 0;
}

static bool write_checksum(rewriter *r, const nmti_png_chunk *chunk)
{
    char text[2 * NMTI_TAG_ROOM];
    nmti_tag_text value = nmti_tag_of_checksum(r->checksum);
    int size = snprintf(text, sizeof text, NMTI_CHECKSUM_TAG "%c%s", 0, value.text);
    return drop(r, chunk) && nmti_png_chunk_write(r->output, "tEXt", text, (size_t)size);
}

static bool rewrite_chunk(rewriter *r, nmti_png_chunk *chunk)
{
    if (nmti_png_chunk_is(chunk, "IDAT"))
        return r->output && reencodes(r) ? write_image_data(r, chunk) : keep_image_data(r, chunk);
    if (!r->output)
        return keep_until(r, chunk->end);
    if (nmti_png_chunk_is(chunk, "IHDR"))
        return write_header(r, chunk);
    if (r->renews_checksum && is_checksum(chunk))
        return write_checksum(r, chunk);
    if (nmti_png_chunk_is(chunk, "PLTE") && r->edit.baked && !reencodes(r))
        return write_palette(r, chunk);
    if ((nmti_png_chunk_is(chunk, NMTI_PNG_COLOUR_CHUNKS) && chunk->offset != r->kept_offset) ||
        (nmti_png_chunk_is(chunk, "tRNS sBIT") && gains_alpha(r)))
        return drop(r, chunk);
    return keep_until(r, chunk->end);
}

bool nmti_png_rewrite(nmti_picture *picture, nmti_png_edit edit, nmti_output *output)
{
    rewriter r;
    if (!plan(&r, picture, edit) || (output && reencodes(&r) && !check_encodable(&r)) ||
        (output && !plan_checksum(&r)))
        return false;
    r.output = output;
    nmti_bytes file = picture->file.bytes;
    nmti_png_chunk chunk = {.end = NMTI_PNG_SIGNATURE_SIZE};
    do {
        if (!nmti_png_chunk_at(picture->task, file, chunk.end, &chunk) ||
            !rewrite_chunk(&r, &chunk))
            return false;
    } while (!nmti_png_chunk_is(&chunk, "IEND"));
    return copy_until(&r, file.size, file.size);
}
