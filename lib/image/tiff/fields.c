/* What a TIFF says besides its texels, and which of that passes on to a TIFF output. */
#include "base/text.h"
#include "image/tag.h"
#include "image/tiff/codec.h"
#include "image/unkept.h"

#include <float.h>
#include <math.h>

#define TAG_GEO_KEYS 34735
#define TAG_PHOTOSHOP_LAYERS 37724
#define TAG_SKETCHBOOK_LAYERS 50784

/* Fields that describe the old samples or their storage, and those that would bend normals. */
static bool is_renewed_or_dropped(uint16_t tag)
{
    static const uint16_t ranges[][2] = {
        {TIFFTAG_SUBFILETYPE, TIFFTAG_FILLORDER},
        {TIFFTAG_STRIPOFFSETS, TIFFTAG_MAXSAMPLEVALUE},
        {TIFFTAG_PLANARCONFIG, TIFFTAG_PLANARCONFIG},
        {TIFFTAG_FREEOFFSETS, TIFFTAG_GROUP4OPTIONS},
        {TIFFTAG_PAGENUMBER, TIFFTAG_TRANSFERFUNCTION},
        {TIFFTAG_PREDICTOR, TIFFTAG_JPEGTABLES},
        {TIFFTAG_JPEGPROC, TIFFTAG_REFERENCEBLACKWHITE},
        {TIFFTAG_MATTEING, TIFFTAG_TILEDEPTH},
        {TIFFTAG_PIXAR_IMAGEFULLWIDTH, TIFFTAG_PIXAR_TEXTUREFORMAT},
        {TIFFTAG_ICCPROFILE, TIFFTAG_ICCPROFILE},
        {TIFFTAG_LERC_PARAMETERS, TIFFTAG_LERC_PARAMETERS}};
    for (size_t i = 0; i < NMTI_COUNT(ranges); i++)
        if (tag >= ranges[i][0] && tag <= ranges[i][1])
            return true;
    return false;
}

static nmti_bytes text_of(const nmti_tiff_field *field)
{
    if (!field || !field->values || field->type != TIFF_ASCII)
        return (nmti_bytes){0};
    return (nmti_bytes){field->values, nmti_length_within(field->values, field->count)};
}

/* A decimal number, whatever the locale. False for "nan", which needs no mark. */
static bool parse_number(nmti_bytes text, double *number)
{
    const uint8_t *at = text.data, *end = at + text.size;
    double digits = 0, sign = 1, exponent = 0, exponent_sign = 1, places = 0;
    bool in_fraction = false, in_exponent = false, any = false;
    for (; at < end; at++) {
        if (*at >= '0' && *at <= '9' && in_exponent) {
            exponent = 10 * exponent + (*at - '0');
        } else if (*at >= '0' && *at <= '9') {
            digits = 10 * digits + (*at - '0');
            places += in_fraction;
            any = true;
        } else if (*at == '-') {
            *(in_exponent ? &exponent_sign : &sign) = -1;
        } else if (*at == '.' || nmti_lower(*at) == 'e') {
            *(*at == '.' ? &in_fraction : &in_exponent) = true;
        } else if (*at != ' ' && *at != '+') {
            return false;
        }
    }
    *number = sign * digits * pow(10, exponent_sign * exponent - places);
    return any && fabs(*number) <= FLT_MAX;
}

static void read_terrain(const nmti_tiff_directory *all, const nmti_tiff_file *file,
                         nmti_terrain *terrain)
{
    bool floats = file->sample_format == SAMPLEFORMAT_IEEEFP;
    bool is_signed = file->sample_format == SAMPLEFORMAT_INT;
    terrain->white = floats ? 0 : UINT32_MAX >> (32 - file->bits + is_signed);
    terrain->is_measured = is_signed || (!floats && nmti_tiff_directory_find(all, TAG_GEO_KEYS));

    nmti_bytes text = text_of(nmti_tiff_directory_find(all, TIFFTAG_GDAL_NODATA));
    double mark;
    if (!text.size || !parse_number(text, &mark) || file->palette[0])
        return;
    double white = floats ? 1 : terrain->white, margin = floats ? 0 : 0.5 / white;
    mark = file->photometric == PHOTOMETRIC_MINISWHITE ? 1 - mark / white : mark / white;
    terrain->has_no_data = true;
    terrain->no_data[0] = (float)(mark - margin);
    terrain->no_data[1] = (float)(mark + margin);
}

bool nmti_tiff_read_fields(nmti_picture *picture, nmti_tiff_file *file)
{
    nmti_metadata *metadata = &picture->metadata;
    nmti_tiff_directory all = {0};
    if (!nmti_tiff_directory_read(picture->task, picture->file.bytes, &all))
        return false;
    file->description = text_of(nmti_tiff_directory_find(&all, TIFFTAG_IMAGEDESCRIPTION));
    nmti_tags_read_text(metadata, file->description);
    read_terrain(&all, file, &metadata->terrain);
    if (file->bits > 32 || (file->bits == 32 && file->sample_format != SAMPLEFORMAT_IEEEFP))
        nmti_cannot_keep(metadata, "%u-bit precision", file->bits);

    for (size_t i = 0; i < all.count; i++) {
        const nmti_tiff_field *field = &all.fields[i];
        /* Layers would still show the old picture. */
        if (field->tag == TAG_PHOTOSHOP_LAYERS || field->tag == TAG_SKETCHBOOK_LAYERS)
            nmti_cannot_keep(metadata, "layers");
        else if (is_renewed_or_dropped(field->tag) || field->tag == TIFFTAG_IMAGEDESCRIPTION)
            continue;
        else if (!field->values)
            nmti_cannot_keep(metadata, "TIFF tag %u", field->tag);
        else if (!nmti_tiff_directory_add(picture->task, &file->kept, *field))
            return false;
    }
    return true;
}
