/* What the header of an EXR holds besides its layout, and how that passes to its replacement. */
#include "image/exr/codec.h"
#include "image/tag.h"
#include "image/unkept.h"

#include <string.h>

#define LONGEST_SHORT_NAME 31

/* Attributes that are written anew, that describe the old texels, or that would bend normals. */
static bool is_renewed_or_dropped(const exr_attribute_t *attribute)
{
    static const char *const names[] = {"channels",
                                        "chunkCount",
                                        "compression",
                                        "dataWindow",
                                        "displayWindow",
                                        "lineOrder",
                                        "name",
                                        "pixelAspectRatio",
                                        "screenWindowCenter",
                                        "screenWindowWidth",
                                        "tiles",
                                        "type",
                                        "version",
                                        "dwaCompressionLevel",
                                        "textureformat",
                                        "preview",
                                        "chromaticities",
                                        NMTI_CONVENTION_TAG,
                                        NMTI_ENCODING_TAG,
                                        NMTI_CHECKSUM_TAG};
    for (size_t i = 0; i < NMTI_COUNT(names); i++)
        if (strcmp(attribute->name, names[i]) == 0)
            return true;
    return false;
}

/* Of a value that the attribute points to; 0 for any other. */
static size_t size_pointed_to(const exr_attribute_t *a)
{
    static const uint8_t sizes[] = {[EXR_ATTR_BOX2I] = sizeof *a->box2i,
                                    [EXR_ATTR_BOX2F] = sizeof *a->box2f,
                                    [EXR_ATTR_KEYCODE] = sizeof *a->keycode,
                                    [EXR_ATTR_RATIONAL] = sizeof *a->rational,
                                    [EXR_ATTR_TIMECODE] = sizeof *a->timecode,
                                    [EXR_ATTR_M33F] = sizeof *a->m33f,
                                    [EXR_ATTR_M33D] = sizeof *a->m33d,
                                    [EXR_ATTR_M44F] = sizeof *a->m44f,
                                    [EXR_ATTR_M44D] = sizeof *a->m44d,
                                    [EXR_ATTR_V2I] = sizeof *a->v2i,
                                    [EXR_ATTR_V2F] = sizeof *a->v2f,
                                    [EXR_ATTR_V2D] = sizeof *a->v2d,
                                    [EXR_ATTR_V3I] = sizeof *a->v3i,
                                    [EXR_ATTR_V3F] = sizeof *a->v3f,
                                    [EXR_ATTR_V3D] = sizeof *a->v3d};
    return (size_t)a->type < NMTI_COUNT(sizes) ? sizes[a->type] : 0;
}

static bool is_number(const exr_attribute_t *a)
{
    return a->type == EXR_ATTR_INT || a->type == EXR_ATTR_FLOAT || a->type == EXR_ATTR_DOUBLE ||
           a->type == EXR_ATTR_ENVMAP;
}

static bool can_copy(const exr_attribute_t *a)
{
    return size_pointed_to(a) || is_number(a) || a->type == EXR_ATTR_STRING ||
           a->type == EXR_ATTR_STRING_VECTOR || a->type == EXR_ATTR_FLOAT_VECTOR ||
           (a->type == EXR_ATTR_OPAQUE && a->opaque->size > 0); /* OpenEXR leaks an empty one */
}

/* NULL after the last. */
static const exr_attribute_t *attribute_at(const nmti_exr_file *file, int32_t index)
{
    const exr_attribute_t *attribute;
    return exr_get_attribute_by_index(file->context, file->layer.part, EXR_ATTR_LIST_FILE_ORDER,
                                      index, &attribute) == EXR_ERR_SUCCESS
               ? attribute
               : NULL;
}

bool nmti_exr_has_long_names(const nmti_exr_file *file)
{
    const exr_attribute_t *a;
    for (int32_t i = 0; (a = attribute_at(file, i)); i++)
        if (NMTI_MAX(a->name_length, a->type_name_length) > LONGEST_SHORT_NAME)
            return true;
    for (uint32_t c = 0; c < file->layer.channel_count; c++)
        if (file->layer.channels[c] && file->layer.channels[c]->name.length > LONGEST_SHORT_NAME)
            return true;
    return false;
}

void nmti_exr_list_unkept(const nmti_exr_file *file, nmti_metadata *metadata)
{
    const exr_attribute_t *a;
    for (int32_t i = 0; (a = attribute_at(file, i)); i++) {
        if (a->type == EXR_ATTR_TILEDESC && strcmp(a->name, "tiles") == 0)
            nmti_cannot_keep(metadata, EXR_GET_TILE_LEVEL_MODE(*a->tiledesc) == EXR_TILE_ONE_LEVEL
                                           ? "tiles"
                                           : "tiles and mips");
        else if (!is_renewed_or_dropped(a) && !can_copy(a))
            nmti_cannot_keep(metadata, "attribute '%.40s'", a->name);
    }
}

static exr_result_t copy_strings(nmti_task *task, const exr_attribute_t *a, exr_context_t to)
{
    int32_t count = a->stringvector->n_strings;
    const char **strings = nmti_alloc(task, (size_t)count + 1, sizeof *strings);
    if (!strings)
        return EXR_ERR_OUT_OF_MEMORY;
    for (int32_t i = 0; i < count; i++)
        strings[i] = a->stringvector->strings[i].str ? a->stringvector->strings[i].str : "";
    return exr_attr_set_string_vector(to, 0, a->name, count, strings);
}

static exr_result_t copy_attribute(nmti_task *task, const exr_attribute_t *a, exr_context_t to)
{
    if (a->type == EXR_ATTR_STRING)
        return exr_attr_set_string(to, 0, a->name, a->string->str ? a->string->str : "");
    if (a->type == EXR_ATTR_STRING_VECTOR)
        return copy_strings(task, a, to);
    if (a->type == EXR_ATTR_FLOAT_VECTOR)
        return exr_attr_set_float_vector(to, 0, a->name, a->floatvector->length,
                                         a->floatvector->arr);
    if (a->type == EXR_ATTR_OPAQUE)
        return exr_attr_set_user(to, 0, a->name, a->type_name, a->opaque->size,
                                 a->opaque->packed_data);
    exr_attribute_t *copy;
    exr_result_t result = exr_attr_declare(to, 0, a->name, a->type, &copy);
    if (!result && is_number(a))
        memcpy(&copy->d, &a->d, sizeof a->d); /* the widest member of their union */
    else if (!result)
        memcpy(copy->rawptr, a->rawptr, size_pointed_to(a));
    return result;
}

exr_result_t nmti_exr_copy_attributes(nmti_task *task, const nmti_exr_file *file, exr_context_t to)
{
    exr_result_t result = EXR_ERR_SUCCESS;
    const exr_attribute_t *a;
    for (int32_t i = 0; !result && (a = attribute_at(file, i)); i++)
        if (!is_renewed_or_dropped(a) && can_copy(a))
            result = copy_attribute(task, a, to);
    return result;
}
