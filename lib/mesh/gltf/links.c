#include "mesh/gltf/links.h"

#include "base/path.h"
#include "base/text.h"
#include "mesh/files.h"
#include "mesh/gltf/edit.h"
#include "mesh/texture.h"

#include <string.h>

#define LONGEST_SUFFIX 100

/* Bounds on the search for models that share a file, which keep a large folder's time linear. */
#define NEIGHBOURS_READ 32
#define NEIGHBOUR_BYTES_READ ((size_t)4 << 20)

static int stem_length(const char *path)
{
    const char *dot = strrchr(nmti_path_name(path), '.');
    return dot ? (int)(dot - path) : (int)strlen(path);
}

static bool holds_string(nmti_bytes json, const char *text)
{
    size_t length = strlen(text);
    const uint8_t *end = json.data + json.size;
    for (const uint8_t *at = json.data;
         (at = nmti_find_bytes(at, (size_t)(end - at), text, length)); at++)
        if (at > json.data && (at[-1] == '"' || at[-1] == '/') && at + length < end &&
            at[length] == '"')
            return true;
    return false;
}

static bool refers_to(nmti_task *task, const char *model, const char *name, const char *uri)
{
    if (!model)
        return false;
    size_t size = (size_t)NMTI_MIN(nmti_inspect(task, model, true).size, NEIGHBOUR_BYTES_READ);
    uint8_t *head = nmti_alloc(task, size, 1);
    nmti_bytes json = {head, head ? nmti_input_peek(task, model, head, size) : 0};
    bool found = head && (holds_string(json, name) || holds_string(json, uri));
    nmti_free(task, head);
    return found;
}

typedef struct neighbours {
    nmti_task *task;
    const char *folder, *own, *name, *uri;
    size_t seen;
    bool needed;
} neighbours;

static bool read_neighbour(void *self, const char *other)
{
    neighbours *n = self;
    if (nmti_equal_nocase(nmti_path_extension(other), "gltf") && strcmp(other, n->own) != 0 &&
        (n->seen++ < NEIGHBOURS_READ || strncmp(other, n->own, (size_t)stem_length(n->own)) == 0))
        n->needed =
            refers_to(n->task, nmti_format(n->task, "%s/%s", n->folder, other), n->name, n->uri);
    return !n->needed;
}

/* Variants of a model often share one buffer, and would be ruined by new content in it. In a large
 * folder, those that are named after the output stand for the rest. */
static bool neighbour_needs(const nmti_links *links, const char *name, const char *uri)
{
    nmti_task *task = links->model->task;
    neighbours n = {
        task, nmti_path_folder(task, links->output), nmti_path_name(links->output), name, uri, 0,
        false};
    if (n.folder)
        nmti_list_folder(task, n.folder, read_neighbour, &n);
    return n.needed;
}

/* A link is never followed: one that came with a downloaded model could lead anywhere. */
static bool is_free(const nmti_links *links, const char *path, const char *uri, bool may_be_input)
{
    nmti_file_info file = nmti_inspect(links->model->task, path, false);
    return !json_object_get(links->taken, uri) &&
           (!file.type || (file.type == NMTI_FILE_REGULAR &&
                           (may_be_input || !nmti_input_path_of(links->model->task, file)) &&
                           !neighbour_needs(links, nmti_path_name(path), uri)));
}

nmti_output *nmti_links_add(nmti_links *links, json_t *owner, const char *suffix,
                            const char *extension, bool may_be_input)
{
    nmti_task *task = links->model->task;
    for (unsigned attempt = 1;; attempt++) {
        /* A precision of 0 prints nothing for 0. */
        const char *path =
            nmti_format(task, "%.*s%s%s%.0u.%s", stem_length(links->output), links->output, suffix,
                        attempt > 1 ? "-" : "", attempt > 1 ? attempt : 0, extension);
        const char *uri = path ? nmti_uri_encode(task, nmti_path_name(path)) : NULL;
        if (!uri)
            return NULL;
        if (is_free(links, path, uri, may_be_input))
            return nmti_gltf_set(task, links->taken, uri, json_true()) &&
                           nmti_gltf_set(task, owner, "uri", json_string(uri))
                       ? nmti_output_open(task, path)
                       : NULL;
    }
}

static bool names_a_file(const char *uri)
{
    return *uri && !nmti_is_data_uri(uri) &&
           (!strstr(uri, "://") || nmti_starts_nocase(uri, "file:"));
}

/* A URI that is right as it stands is left, even if a folder on its way is a link. */
static const char *rebased(const nmti_links *links, const char *uri, const char *file)
{
    nmti_task *task = links->model->task;
    const char *input = links->model->path, *to_input = nmti_uri_from(task, links->output, input);
    size_t folder = (size_t)(nmti_path_name(input) - input);
    if (!to_input)
        return NULL;
    if (!file)
        return *uri == '/' || strchr(uri, ':')
                   ? uri
                   : nmti_format(task, "%.*s%s", (int)(nmti_path_name(to_input) - to_input),
                                 to_input, uri);
    if (strchr(to_input, '/') || strncmp(file, input, folder) != 0 || file[folder] == '/')
        return nmti_uri_from(task, links->output, file);
    return strcmp(file + folder, uri) == 0 ? uri : nmti_uri_encode(task, file + folder);
}

static bool relink(nmti_links *links, json_t *owner, const char *file)
{
    nmti_task *task = links->model->task;
    const char *uri = nmti_gltf_text(owner, "uri"), *now = rebased(links, uri, file);
    if (!now || !nmti_gltf_set(task, links->taken, now, json_true()))
        return false;
    return strcmp(now, uri) == 0 ||
           (nmti_model_edits(links->model) && nmti_gltf_set(task, owner, "uri", json_string(now)));
}

/* Extensions name sounds, light profiles and shaders in the same way. */
static bool relink_extensions(nmti_links *links, json_t *json)
{
    const char *uri = nmti_gltf_text(json, "uri");
    const char *file =
        names_a_file(uri) ? nmti_find_file(links->model->task, links->model->path, uri) : NULL;
    if (file && !relink(links, json, file))
        return false;
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!relink_extensions(links, json_array_get(json, i)))
            return false;
    for (void *at = json_object_iter(json); at; at = json_object_iter_next(json, at))
        if (!relink_extensions(links, json_object_iter_value(at)))
            return false;
    return nmti_running(links->model->task);
}

static bool embed(nmti_model *model, json_t *image, const nmti_image_type *type, nmti_bytes content)
{
    json_object_del(image, "uri");
    return nmti_gltf_set(model->task, image, "mimeType", json_string(type->media_type)) &&
           nmti_view_attach(model, image, content, 0, NMTI_FOR_OTHER);
}

static nmti_bytes replacement_of(const nmti_model *model, size_t image)
{
    return model->edits && model->edits->images ? model->edits->images[image] : (nmti_bytes){0};
}

static bool update_image(nmti_links *links, size_t index)
{
    nmti_model *model = links->model;
    json_t *image = nmti_gltf_item(model, "images", index);
    const char *uri = nmti_gltf_text(image, "uri");
    if (!names_a_file(uri))
        return true;
    const char *file = nmti_find_file(model->task, model->path, uri);
    nmti_input input = {replacement_of(model, index), false};
    if (!nmti_running(model->task))
        return false;
    if (!file)
        nmti_warn(model->task, "its texture %s is missing; the reference to it is kept", uri);
    if (file && (!links->output || model->embed_images)) {
        if (!input.bytes.data && !nmti_model_image(model, index, &input, &file))
            return false;
        const nmti_image_type *type = nmti_image_type_of(input.bytes);
        if (type)
            return embed(model, image, type, input.bytes);
        nmti_warn(model->task, "%s is no image that glTF can hold, so it is not embedded", uri);
    }
    links->linked_images += file && !input.bytes.data;
    return !links->output || relink(links, image, file);
}

/* "textures/rock_n.jpg" for "out.gltf" becomes "out_rock_n.png": other models keep theirs. */
static bool write_image(nmti_links *links, json_t *image, nmti_bytes content)
{
    nmti_task *task = links->model->task;
    const char *file = nmti_find_file(task, links->output, nmti_gltf_text(image, "uri"));
    const char *name = nmti_path_name(file ? file : nmti_gltf_text(image, "uri"));
    const char *own = nmti_path_name(links->output);
    size_t prefix = (size_t)stem_length(own);
    if (strncmp(name, own, prefix) == 0 && name[prefix] == '_')
        name += prefix + 1;
    const char *suffix =
        nmti_format(task, "_%.*s", NMTI_MIN(stem_length(name), LONGEST_SUFFIX), name);
    nmti_output *output =
        suffix ? nmti_links_add(links, image, suffix, nmti_image_type_of(content)->extension, false)
               : NULL;
    return output && nmti_write(output, content.data, content.size) && nmti_output_finish(output);
}

bool nmti_links_update(nmti_links *links)
{
    nmti_model *model = links->model;
    if (!(links->taken = nmti_gltf_own(model->task, json_object())))
        return false;
    for (size_t i = 0; i < nmti_model_image_count(model); i++)
        if (!update_image(links, i))
            return false;
    if (!links->output)
        return true;
    for (size_t i = 0; i < nmti_model_image_count(model); i++) {
        nmti_bytes content = replacement_of(model, i);
        if (content.data && !model->embed_images &&
            !write_image(links, nmti_gltf_item(model, "images", i), content))
            return false;
    }
    return relink_extensions(links, json_object_get(model->json, "extensions"));
}
