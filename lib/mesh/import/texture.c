#include "mesh/import/texture.h"

#include "image/format.h"
#include "image/samples.h"
#include "mesh/files.h"
#include "mesh/import/text.h"

#define RGBA 4

struct nmti_source_image {
    const char *name;
    size_t number;
    nmti_picture *picture; /* NULL if the image cannot be used */
    int embedded[2];       /* as it is and turned into RGB normals: its index + 1 */
    bool examined;
    nmt_encoding encoding; /* AUTO unless it is a normal map */
    nmti_image_traits traits;
};

/* The model is whole without a texture, so what is wrong with one is a warning. */
static bool give_up(nmti_document *doc, nmti_source_image *image)
{
    nmt_error cause = doc->task->error;
    image->picture = NULL;
    if (doc->opts.requires_textures)
        return nmti_blame(doc->task, image->name);
    if (nmti_clear_error(doc->task))
        nmti_warn(doc->task, "%s is left out: %s", image->name, cause.message);
    return false;
}

static nmti_picture *picture_of_texels(nmti_task *task, const nmt_view *bgra)
{
    nmti_stream stream;
    nmti_image image;
    bool ok =
        nmti_check_size(task, bgra->width, bgra->height) &&
        nmti_stream_from_view(&stream, task, bgra) &&
        nmti_stream_swizzle(&stream, (nmti_swizzle){.channels = RGBA, .from = {2, 1, 0, 3}}) &&
        nmti_stream_collect(&stream, &image);
    return ok ? nmti_picture_from_image(task, image) : NULL;
}

static nmti_picture *open_picture(nmti_task *task, const nmti_source_texture *t, const char *path)
{
    if (t->texels.pixels)
        return picture_of_texels(task, &t->texels);
    if (t->embedded.data)
        return nmti_picture_from_input(task, (nmti_input){t->embedded, false}, "", NULL);
    if (path)
        return nmti_picture_open(task, path, NULL);
    nmti_fail(task, NMT_ERR_INPUT, "the file is missing; put it beside the model");
    return NULL;
}

nmti_source_image *nmti_image_find(nmti_document *doc, const nmti_source_texture *texture)
{
    const void *held = texture->texels.pixels ? texture->texels.pixels : texture->embedded.data;
    const char *path = held ? NULL : nmti_document_find_file(doc, texture->named_in, texture->name);
    const char *key = held ? nmti_format(doc->task, "%p", held) : path ? path : texture->name;
    int number = (int)doc->image_count;
    if (!nmti_running(doc->task))
        return NULL;
    if (!nmti_document_recall(doc, "images", key, &number)) {
        nmti_source_image *image = NMTI_NEW(doc->task, nmti_source_image);
        nmti_source_image **all = nmti_reserve(doc->task, doc->images, &doc->image_capacity,
                                               doc->image_count + 1, sizeof(nmti_source_image *));
        if (!image || !all)
            return NULL;
        doc->images = all;
        all[doc->image_count++] = image;
        *image = (nmti_source_image){.name = texture->name, .number = (size_t)number};
        if (!(image->picture = open_picture(doc->task, texture, path)))
            give_up(doc, image);
        nmti_document_remember(doc, "images", key, number);
    }
    return doc->images[number]->picture ? doc->images[number] : NULL;
}

static bool find_translucency(nmti_picture *picture, bool *found)
{
    nmti_stream stream;
    if (!nmti_has_alpha(picture->layout) ||
        (nmti_picture_stream(picture, &stream) && nmti_stream_require_opaque(&stream, "") &&
         nmti_stream_run(&stream)))
        return true;
    *found = picture->task->error.status == NMT_ERR_LOSS;
    return *found && nmti_clear_error(picture->task);
}

nmti_image_traits nmti_image_examine(nmti_document *doc, nmti_source_image *image)
{
    if (image->examined || !image->picture || !nmti_running(doc->task))
        return image->traits;
    image->examined = true;
    const nmti_texture_analyzer *analyzer = doc->opts.analyzer;
    if (!find_translucency(image->picture, &image->traits.is_translucent) ||
        (analyzer && !analyzer->examine(image->picture, &image->encoding)))
        give_up(doc, image);
    image->traits.is_normal_map = image->encoding != NMT_ENCODING_AUTO;
    return image->traits;
}

static int add_image(nmti_document *doc, nmti_bytes file, const nmti_image_format *format,
                     const char *source_name)
{
    json_t *json = json_pack("{siss}", "bufferView", nmti_document_view(doc, file, NMTI_FOR_OTHER),
                             "mimeType", format == &nmti_png ? "image/png" : "image/jpeg");
    const char *name = nmti_text_last_name(source_name), *dot = strrchr(name, '.');
    if (*name != '*')
        nmti_document_name(doc, json,
                           dot ? nmti_text_copy(doc->task, (nmti_text){name, dot}) : name);
    return nmti_document_add(doc, "images", json);
}

static bool encode_png(nmti_stream *stream, nmt_convention tag, nmti_bytes *png)
{
    nmti_output *output = nmti_output_in_memory(stream->task);
    return output && nmti_stream_write(stream, &nmti_png, output, &(nmti_write_opts){.tag = tag}) &&
           nmti_output_bytes(output, png);
}

/* glTF's normal maps have all three components, from 0 to 1. */
static bool convert_to_png(nmti_document *doc, nmti_picture *picture, nmt_encoding encoding,
                           nmti_bytes *png)
{
    nmt_sample type = picture->layout.type == NMT_U8 ? NMT_U8 : NMT_U16;
    nmti_stream stream;
    /* A pass over the texels clears a tag whose checksum is stale. */
    if (picture->metadata.tag != NMT_CONVENTION_UNKNOWN && !nmti_picture_sample(picture))
        return false;
    return (encoding > NMT_ENCODING_RGB
                ? doc->opts.analyzer->stream_as_rgb(picture, encoding, type, &stream)
                : nmti_picture_stream(picture, &stream)) &&
           nmti_stream_reformat(&stream, stream.layout.channels, type) &&
           encode_png(&stream, picture->metadata.tag, png);
}

int nmti_image_embed(nmti_document *doc, nmti_source_image *image, bool as_normals)
{
    if (as_normals)
        nmti_image_examine(doc, image);
    if (!image->picture || !nmti_running(doc->task))
        return -1;
    const nmti_image_format *format = image->picture->format;
    nmt_encoding encoding = as_normals ? image->encoding : NMT_ENCODING_AUTO;
    bool reencoded = encoding > NMT_ENCODING_RGB;
    bool as_it_is = (format == &nmti_png || format == &nmti_jpeg) && !reencoded;
    int *embedded = &image->embedded[reencoded];
    nmti_bytes file = image->picture->file.bytes;
    if (!*embedded && (as_it_is || convert_to_png(doc, image->picture, encoding, &file)))
        *embedded = add_image(doc, file, as_it_is ? format : &nmti_png, image->name) + 1;
    else if (!*embedded)
        give_up(doc, image);
    return *embedded - 1;
}

int nmti_image_link(nmti_document *doc, const nmti_source_texture *texture, bool may_be_heights)
{
    const char *path = nmti_document_find_file(doc, texture->named_in, texture->name);
    nmti_source_image *image = path && may_be_heights ? nmti_image_find(doc, texture) : NULL;
    if (image && !nmti_image_examine(doc, image).is_normal_map)
        return -1;
    const char *uri = path ? nmti_uri_from(doc->task, doc->model->path, path)
                           : nmti_uri_encode(doc->task, nmti_text_last_name(texture->name));
    int index = -1;
    if (uri && !nmti_document_recall(doc, "links", uri, &index)) {
        index = nmti_document_add(doc, "images", json_pack("{ss}", "uri", uri));
        nmti_document_remember(doc, "links", uri, index);
    }
    return index;
}

void nmti_image_list_source(nmti_document *doc, const nmti_source_texture *texture, nmt_role role)
{
    if (!texture->name || texture->texels.pixels || texture->embedded.data)
        return;
    const char *path = nmti_document_find_file(doc, texture->named_in, texture->name);
    const char *uri = path ? nmti_uri_from(doc->task, doc->model->path, path) : NULL;
    const char *key = uri ? nmti_format(doc->task, "role %d of %s", role, uri) : NULL;
    if (key && nmti_document_once(doc, key))
        nmti_document_add(doc, NMTI_SOURCE_TEXTURES, json_pack("{sssi}", "uri", uri, "role", role));
}

static bool decode(nmti_document *doc, nmti_source_image *image, nmti_image *texels)
{
    nmti_stream stream;
    return image->picture && nmti_running(doc->task) &&
           ((nmti_picture_stream(image->picture, &stream) &&
             nmti_stream_reformat(&stream, RGBA, NMT_U8) && nmti_stream_collect(&stream, texels)) ||
            give_up(doc, image));
}

/* A smaller source is stretched, by its nearest texels. */
static void copy_channel(const nmti_image *from, nmti_channel_source source, const nmti_image *to,
                         uint32_t channel)
{
    nmti_layout in = from->layout, out = to->layout;
    for (uint64_t y = 0; y < out.height; y++) {
        const uint8_t *row = nmti_image_row(from, (uint32_t)(y * in.height / out.height));
        uint8_t *sample = nmti_image_row(to, (uint32_t)y) + channel;
        for (size_t x = 0; x < out.width; x++, sample += out.channels) {
            size_t at = in.width == out.width ? x : (size_t)((uint64_t)x * in.width / out.width);
            *sample = row[at * RGBA + source.channel] ^ (source.inverted ? UINT8_MAX : 0);
        }
    }
}

static bool combine(nmti_document *doc, const nmti_channel_source channels[4], nmti_bytes *png)
{
    nmti_layout layout = {.channels = channels[3].image ? RGBA : 3, .type = NMT_U8};
    for (int c = 0; c < RGBA; c++) {
        const nmti_picture *picture = channels[c].image ? channels[c].image->picture : NULL;
        if (channels[c].image && !picture)
            return false;
        layout.width = NMTI_MAX(layout.width, picture ? picture->layout.width : 0);
        layout.height = NMTI_MAX(layout.height, picture ? picture->layout.height : 0);
    }
    nmti_image whole, part = {0};
    if (!nmti_check_size(doc->task, layout.width, layout.height) ||
        !nmti_image_alloc(doc->task, layout, &whole))
        return false;
    memset(whole.pixels, UINT8_MAX, whole.stride * layout.height);
    for (uint32_t c = 0; c < layout.channels; c++) {
        nmti_source_image *image = channels[c].image;
        if (image && (c == 0 || image != channels[c - 1].image) && !decode(doc, image, &part))
            return false;
        if (image)
            copy_channel(&part, channels[c], &whole, c);
        if (image && (c + 1 == layout.channels || image != channels[c + 1].image))
            nmti_image_release(doc->task, &part);
    }
    nmti_stream stream;
    bool ok = nmti_stream_from_image(&stream, doc->task, &whole) &&
              encode_png(&stream, NMT_CONVENTION_UNKNOWN, png);
    nmti_image_release(doc->task, &whole);
    return ok;
}

int nmti_image_combine(nmti_document *doc, const nmti_channel_source channels[4])
{
    const char *key = "", *name = "";
    for (int c = RGBA - 1; key && c >= 0; c--) {
        const nmti_source_image *image = channels[c].image;
        key = nmti_format(doc->task, "%s %zu.%d.%d", key, image ? image->number + 1 : 0,
                          channels[c].channel, channels[c].inverted);
        name = image ? image->name : name;
    }
    int index = -1;
    nmti_bytes png;
    if (key && !nmti_document_recall(doc, "combined", key, &index) &&
        combine(doc, channels, &png)) {
        index = add_image(doc, png, &nmti_png, name);
        nmti_document_remember(doc, "combined", key, index);
    }
    return index;
}
