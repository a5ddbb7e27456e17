#include "image/png/colour.h"

#include "base/endian.h"
#include "base/text.h"
#include "image/png/chunks.h"
#include "image/png/codec.h"
#include "image/srgb.h"

#include <math.h>
#include <stdio.h>
#include <zlib.h>

#define FLAT_SAMPLE 128
#define FLAT (FLAT_SAMPLE / 255.0)

/* Transfer characteristics of ITU-T H.273. */
#define CICP_LINEAR 8
#define CICP_SRGB 13

#define LONGEST_PROFILE_NAME 79
/* Only this much of a profile is inflated. Those with plain curves take a few kilobytes. */
#define PROFILE_HEAD ((size_t)256 << 10)
#define ICC_HEADER_SIZE 128
#define ICC_ENTRY_SIZE 12
#define ICC_CURVE_HEAD 12
#define ICC_FIXED_ONE 65536.0

/* Each of the functions that follow gives the linear value of the sample 128, or NaN. */

static double linear_by_srgb(void)
{
    return nmti_undo_gamma(NMT_GAMMA_SRGB_ENCODED, FLAT);
}

/* ICC.1, curveType: no entry is the identity, one is an exponent, more are a table. */
static double linear_by_table(nmti_bytes tag)
{
    size_t count = nmti_get_be32(tag.data + 8);
    const uint8_t *entries = tag.data + ICC_CURVE_HEAD;
    if (count > (tag.size - ICC_CURVE_HEAD) / 2)
        return NAN;
    if (count < 2)
        return count ? pow(FLAT, nmti_get_be16(entries) / 256.0) : FLAT;
    double position = FLAT * (double)(count - 1);
    size_t before = (size_t)position;
    double low = nmti_get_be16(entries + 2 * before),
           high = nmti_get_be16(entries + 2 * before + 2);
    return (low + (high - low) * (position - (double)before)) / UINT16_MAX;
}

/* ICC.1, parametricCurveType. Its linear segment ends far below 128, so it is ignored. */
static double linear_by_formula(nmti_bytes tag)
{
    static const size_t counts[] = {1, 3, 4, 5, 7};
    size_t kind = nmti_get_be16(tag.data + 8);
    if (kind >= NMTI_COUNT(counts) || tag.size < ICC_CURVE_HEAD + 4 * counts[kind])
        return NAN;
    double p[7] = {1, 1};
    for (size_t i = 0; i < counts[kind]; i++)
        p[i] = (int32_t)nmti_get_be32(tag.data + ICC_CURVE_HEAD + 4 * i) / ICC_FIXED_ONE;
    return pow(p[1] * FLAT + p[2], p[0]) + (kind == 2 ? p[3] : p[5]);
}

/* Uses the green or the grey tone curve. */
static double linear_by_profile(nmti_bytes profile)
{
    size_t at = ICC_HEADER_SIZE + 4;
    uint32_t count = profile.size < at ? 0 : nmti_get_be32(profile.data + ICC_HEADER_SIZE);
    for (; count > 0 && at + ICC_ENTRY_SIZE <= profile.size; count--, at += ICC_ENTRY_SIZE) {
        const uint8_t *entry = profile.data + at;
        size_t offset = nmti_get_be32(entry + 4), size = nmti_get_be32(entry + 8);
        if ((memcmp(entry, "gTRC", 4) != 0 && memcmp(entry, "kTRC", 4) != 0) ||
            size < ICC_CURVE_HEAD || (uint64_t)offset + size > profile.size)
            continue;
        nmti_bytes tag = {profile.data + offset, size};
        return memcmp(tag.data, "curv", 4) == 0   ? linear_by_table(tag)
               : memcmp(tag.data, "para", 4) == 0 ? linear_by_formula(tag)
                                                  : NAN;
    }
    return NAN;
}

static double read_profile(nmti_task *task, nmti_bytes data, char *description, size_t room)
{
    char name[LONGEST_PROFILE_NAME + 1] = "";
    size_t length =
        nmti_length_within((const char *)data.data, NMTI_MIN(data.size, LONGEST_PROFILE_NAME));
    for (size_t i = 0; i < length; i++)
        name[i] = (char)(data.data[i] >= ' ' && data.data[i] <= '~' ? data.data[i] : '?');
    snprintf(description, room, "the ICC profile '%s'", name);

    size_t start = length + 2; /* past the name's end and the compression method */
    uint8_t *profile = start < data.size ? nmti_alloc(task, PROFILE_HEAD, 1) : NULL;
    if (!profile)
        return NAN;
    uLongf size = PROFILE_HEAD;
    int status = uncompress(profile, &size, data.data + start, data.size - start);
    if (status == Z_MEM_ERROR)
        nmti_out_of_memory(task);
    return status == Z_OK || status == Z_BUF_ERROR ? linear_by_profile((nmti_bytes){profile, size})
                                                   : NAN;
}

static double read_curve(nmti_task *task, const nmti_png_chunk *chunk, char *description,
                         size_t room)
{
    nmti_bytes data = chunk->data;
    if (nmti_png_chunk_is(chunk, "iCCP"))
        return read_profile(task, data, description, room);
    if (nmti_png_chunk_is(chunk, "sRGB")) {
        snprintf(description, room, "sRGB");
        return linear_by_srgb();
    }
    if (nmti_png_chunk_is(chunk, "cICP")) {
        int transfer = data.data[1];
        snprintf(description, room, "H.273 primaries %d and transfer %d", data.data[0], transfer);
        return transfer == CICP_LINEAR ? FLAT : transfer == CICP_SRGB ? linear_by_srgb() : NAN;
    }
    double gamma = (double)nmti_get_be32(data.data) / NMTI_PNG_GAMMA_UNIT;
    snprintf(description, room, "file gamma %g", gamma);
    return gamma > 0 ? pow(FLAT, 1 / gamma) : NAN;
}

/* Higher wins (PNG third edition, 4.3); 0 is a chunk that gives no curve. */
static int precedence(const nmti_png_chunk *chunk)
{
    size_t size = chunk->data.size;
    return nmti_png_chunk_is(chunk, "cICP") && size == 4 ? 4
           : nmti_png_chunk_is(chunk, "iCCP")            ? 3
           : nmti_png_chunk_is(chunk, "sRGB") && size == 1
               ? 2
               : nmti_png_chunk_is(chunk, "gAMA") && size == 4;
}

bool nmti_png_describe_colour(nmti_picture *picture, nmt_png_colour *colour)
{
    nmti_task *task = picture->task;
    const nmti_png_file *png = picture->decoder;
    *colour = (nmt_png_colour){.flat_as_linear = FLAT_SAMPLE, .flat_as_srgb = FLAT_SAMPLE};
    snprintf(colour->chunks, sizeof colour->chunks, "%s", picture->metadata.colour_chunks);

    nmti_png_chunk chunk = {.end = NMTI_PNG_SIGNATURE_SIZE}, chosen = {.type = "none"};
    while (chunk.end < png->data_offset) {
        if (!nmti_png_chunk_at(task, picture->file.bytes, chunk.end, &chunk))
            return false;
        if (precedence(&chunk) > precedence(&chosen))
            chosen = chunk;
    }
    double linear = chosen.data.data
                        ? read_curve(task, &chosen, colour->declares, sizeof colour->declares)
                        : NAN;
    colour->curve_is_known = linear >= 0 && linear <= 1;
    if (colour->curve_is_known) {
        colour->flat_as_linear = (int)lround(UINT8_MAX * linear);
        colour->flat_as_srgb =
            (int)lround(UINT8_MAX * nmti_undo_gamma(NMT_GAMMA_SRGB_DECODED, linear));
    }
    return nmti_running(task);
}
