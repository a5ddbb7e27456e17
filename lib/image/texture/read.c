/* A level of a texture as a stream. Any band can be decoded without the others. */
#include "image/samples.h"
#include "image/texture/texture.h"

#include <string.h>

/* Smaller levels are left mapped, as dropping pages costs more than it saves. */
#define LARGEST_LEFT_MAPPED ((size_t)32 << 20)

typedef struct reader reader;

/* Decodes one stored row into the first `rows` rows at `out`. */
typedef void decode_row_fn(const reader *r, const uint8_t *stored, uint8_t *out, uint32_t rows);

struct reader {
    const nmti_texture *texture;
    const nmti_input *level;
    size_t row_size;    /* as stored */
    nmti_layout layout; /* of what `decode_row` writes */
    decode_row_fn *decode_row;
    nmti_astc_coder *astc; /* decodes whole bands instead */
};

static void decode_blocks(const reader *r, const uint8_t *stored, uint8_t *out, uint32_t rows)
{
    const nmti_texel_format *texels = r->texture->texels;
    size_t stride = nmti_row_size(r->layout);
    for (uint32_t x = 0; x < r->layout.width; x += NMTI_BLOCK_SIDE, stored += texels->size) {
        nmti_rgba8 block[NMTI_BLOCK_TEXELS];
        texels->decode(texels, stored, block);
        uint32_t columns = r->layout.width - x;
        for (uint32_t row = 0; row < rows; row++) {
            uint8_t *to = out + row * stride + x * sizeof *block;
            if (columns >= NMTI_BLOCK_SIDE)
                memcpy(to, block + row * NMTI_BLOCK_SIDE, NMTI_BLOCK_SIDE * sizeof *block);
            else
                memcpy(to, block + row * NMTI_BLOCK_SIDE, columns * sizeof *block);
        }
    }
}

static void copy_samples(const reader *r, const uint8_t *stored, uint8_t *out, uint32_t rows)
{
    (void)rows;
    memcpy(out, stored, nmti_row_size(r->layout));
}

/* Scales a field to 0..`top`. Signed fields become packed vectors: -1 is 0, and 1 is `top`. */
static uint32_t field_value(uint64_t texel, nmti_bit_field field, bool is_signed, uint32_t top)
{
    if (!field.bits)
        return 0;
    uint64_t largest = ((uint64_t)1 << field.bits) - 1, value = texel >> field.shift & largest;
    if (is_signed && field.bits > 1) {
        /* The two lowest codes both mean -1. */
        value ^= (uint64_t)1 << (field.bits - 1);
        value -= value > 0;
        largest--;
    }
    return (uint32_t)((double)value * top / (double)largest + 0.5);
}

static void unpack_fields(const reader *r, const uint8_t *stored, uint8_t *out, uint32_t rows)
{
    (void)rows;
    nmti_texel_format texels = *r->texture->texels;
    bool wide = r->layout.type == NMT_U16;
    for (size_t x = 0; x < r->layout.width; x++) {
        uint64_t texel = 0;
        for (uint32_t byte = 0; byte < texels.size; byte++)
            texel |= (uint64_t)*stored++ << 8 * byte;
        for (size_t c = 0; c < 4; c++) {
            uint32_t value = field_value(texel, texels.fields[c], texels.is_signed,
                                         wide ? UINT16_MAX : UINT8_MAX);
            if (wide)
                ((uint16_t *)out)[4 * x + c] = (uint16_t)value;
            else
                out[4 * x + c] = (uint8_t)value;
        }
    }
}

static bool decode_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)in, (void)scratch;
    const reader *r = self;
    const nmti_texel_format *texels = r->texture->texels;
    size_t start = nmti_texels_rows(texels, out->y) * r->row_size;
    size_t size = nmti_texels_rows(texels, out->rows) * r->row_size;
    const uint8_t *stored = r->level->bytes.data + start;
    if (r->astc) {
        nmti_astc_band band = {out->pixels, r->layout.width, out->rows, (uint8_t *)stored, size};
        if (!nmti_astc_run(r->astc, &band))
            return false;
    } else {
        uint32_t side = NMTI_MAX(texels->block_height, 1);
        for (uint32_t row = 0; row < out->rows; row += side, stored += r->row_size)
            r->decode_row(r, stored, nmti_band_row(out, row), NMTI_MIN(side, out->rows - row));
    }
    if (nmti_level_size(r->texture, 0) > LARGEST_LEFT_MAPPED)
        nmti_input_evict(r->level, start, size);
    return true;
}

/* Whether each channel is a whole sample, which only has to be moved. */
static bool holds_samples(const nmti_texel_format *texels, uint32_t sample_size)
{
    uint32_t bits = 8 * sample_size;
    bool whole =
        texels->size % sample_size == 0 && (texels->storage == NMTI_FLOATS || !texels->is_signed);
    for (int c = 0; c < 4; c++) {
        nmti_bit_field field = texels->fields[c];
        whole = whole && (!field.bits || (field.bits == bits && field.shift % bits == 0));
    }
    return whole;
}

static bool pack_pairs(nmti_stream *stream)
{
    return nmti_stream_unpack(stream, NMTI_UNIT) &&
           nmti_stream_pack(stream, NMTI_CENTRED, 3, NMT_F32) &&
           nmti_stream_swizzle(stream,
                               (nmti_swizzle){.channels = 3, .from = {0, 1, NMTI_SWIZZLE_ZERO}});
}

bool nmti_texture_read_level(const nmti_picture *picture, uint32_t number, nmti_stream *stream)
{
    const nmti_texture_file *file = picture->decoder;
    const nmti_texture *texture = &file->texture;
    const nmti_texel_format *texels = texture->texels;
    const nmti_input *level = nmti_texture_level(picture, number);
    reader *r = level ? NMTI_NEW(picture->task, reader) : NULL;
    if (!r)
        return false;
    *r = (reader){texture,         level,         nmti_level_row_size(texture, number),
                  picture->layout, unpack_fields, file->astc};
    r->layout.width = nmti_mip_side(texture->width, number);
    r->layout.height = nmti_mip_side(texture->height, number);
    nmti_stream_begin(stream, picture->task, r->layout);
    r->layout.channels = 4;
    r->layout.type = nmti_texels_sample_type(texels);

    uint32_t sample_size = (uint32_t)nmti_sample_size(r->layout.type);
    nmti_swizzle swizzle = {.channels = picture->layout.channels, .from = {0, 1, 2, 3}};
    if (nmti_texels_are_blocks(texels)) {
        r->decode_row = decode_blocks;
        nmti_stream_align(stream, texels->block_height);
    } else if (holds_samples(texels, sample_size)) {
        r->decode_row = copy_samples;
        r->layout.channels = texels->size / sample_size;
        for (int c = 0; c < 4; c++)
            swizzle.from[c] = texels->fields[c].bits ? texels->fields[c].shift / (8 * sample_size)
                                                     : NMTI_SWIZZLE_ZERO;
    }
    if (swizzle.channels == 2)
        swizzle.from[1] = swizzle.from[3];
    return nmti_stream_add_yielding(stream, (nmti_step){.run = decode_band, .self = r},
                                    r->layout) &&
           nmti_stream_swizzle(stream, swizzle) && (!file->signed_pairs || pack_pairs(stream));
}

bool nmti_texture_read(nmti_picture *picture, nmti_stream *stream)
{
    return nmti_texture_read_level(picture, 0, stream);
}
