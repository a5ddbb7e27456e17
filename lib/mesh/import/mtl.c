#include "mesh/import/mtl.h"

#include "base/path.h"
#include "mesh/files.h"
#include "mesh/import/text.h"

typedef struct library {
    nmti_mtl *mtl;
    const char *path;
    bool from_blender;
    nmti_material *material; /* NULL before the first `newmtl` */
    bool has_dissolve;
} library;

static const struct {
    const char *word;
    nmti_slot slot;
} maps[] = {
    {"map_Kd", NMTI_SLOT_COLOUR},         {"map_d", NMTI_SLOT_OPACITY},
    {"norm", NMTI_SLOT_NORMAL},           {"map_Kn", NMTI_SLOT_NORMAL},
    {"map_norm", NMTI_SLOT_NORMAL},       {"map_normal", NMTI_SLOT_NORMAL},
    {"map_Bump", NMTI_SLOT_BUMP},         {"bump", NMTI_SLOT_BUMP},
    {"map_Pr", NMTI_SLOT_ROUGHNESS},      {"map_Pm", NMTI_SLOT_METALLIC},
    {"map_ao", NMTI_SLOT_OCCLUSION},      {"map_Ke", NMTI_SLOT_EMISSIVE},
    {"map_emissive", NMTI_SLOT_EMISSIVE}, {"map_Ks", NMTI_SLOT_SPECULAR},
    {"map_Ns", NMTI_SLOT_SHININESS},      {"map_refl", NMTI_SLOT_REFLECTION},
    {"refl", NMTI_SLOT_REFLECTION},       {"map_Ka", NMTI_SLOT_OTHER},
    {"disp", NMTI_SLOT_DISPLACEMENT},     {"map_disp", NMTI_SLOT_DISPLACEMENT},
    {"decal", NMTI_SLOT_OTHER},           {"map_Ps", NMTI_SLOT_OTHER},
};

/* Exporters spell one name in two encodings, or with blanks in one file and '_' in the other. */
static const char *loose_name(nmti_task *task, const char *name)
{
    const char *utf8 = nmti_text_as_utf8(task, name);
    char *loose = utf8 ? nmti_format(task, "%s", utf8) : NULL;
    for (char *at = loose; at && *at; at++)
        *at = nmti_ends_word(*at) ? '_' : (char)nmti_lower(*at);
    return loose;
}

static int add_material(nmti_mtl *mtl, const char *name)
{
    nmti_task *task = mtl->doc->task;
    const char *loose = loose_name(task, name);
    nmti_material *all = nmti_reserve(task, mtl->all, &mtl->capacity, mtl->count + 1, sizeof *all);
    if (!all)
        return -1;
    mtl->all = all;
    all[mtl->count] = nmti_default_material(name);
    nmti_document_remember(mtl->doc, "mtl", name, (int)mtl->count);
    if (loose)
        nmti_document_remember(mtl->doc, "loose mtl", loose, (int)mtl->count);
    return (int)mtl->count++;
}

int nmti_mtl_find(nmti_mtl *mtl, const char *argument)
{
    nmti_document *doc = mtl->doc;
    const char *name = nmti_text_rest(doc->task, argument), *loose;
    int index = -1;
    if (!name || nmti_document_recall(doc, "mtl", name, &index))
        return index;
    if (!*name || strcmp(name, "(null)") == 0 || !(loose = loose_name(doc->task, name)))
        return -1;
    if (nmti_document_recall(doc, "loose mtl", loose, &index) && (size_t)index < mtl->defined)
        return index;
    if (mtl->has_library && !doc->opts.geometry_only)
        nmti_warn(doc->task, "material \"%s\" is in no MTL file, and is plain white", name);
    return add_material(mtl, name);
}

static int read_numbers(const char **at, float *numbers, int most)
{
    int count = 0;
    for (float number; count < most && nmti_scan_number(at, &number); count++)
        numbers[count] = isfinite(number) ? number : numbers[count];
    return count;
}

/* One number is a grey. */
static bool read_colour(const char *at, float *colour)
{
    int count = read_numbers(&at, colour, 3);
    if (count == 1)
        colour[1] = colour[2] = colour[0];
    return count == 1 || count == 3;
}

static void read_pair(const char **at, nmti_vec2 *pair)
{
    float numbers[3] = {pair->x, pair->y};
    read_numbers(at, numbers, 3);
    *pair = (nmti_vec2){numbers[0], numbers[1]};
}

/* False at a word that is no option: a file's name may begin with a dash. */
static bool read_option(const char **at, nmti_source_texture *texture)
{
    static const char *const with_word[] = {"-blendu",  "-blendv", "-cc",   "-boost",
                                            "-imfchan", "-texres", "-type", "-colorspace"};
    const char *option = *at, *value = nmti_next_word(option);
    bool takes_word = nmti_word_is(option, "-clamp");
    if (takes_word && nmti_word_is(value, "on"))
        texture->wrap_u = texture->wrap_v = NMTI_WRAP_CLAMP;
    for (size_t i = 0; i < NMTI_COUNT(with_word); i++)
        takes_word |= nmti_word_is(option, with_word[i]);

    if (takes_word)
        value = nmti_next_word(value);
    else if (nmti_word_is(option, "-bm"))
        read_numbers(&value, &texture->strength, 1);
    else if (nmti_word_is(option, "-s"))
        read_pair(&value, &texture->scale);
    else if (nmti_word_is(option, "-o"))
        read_pair(&value, &texture->offset);
    else if (nmti_word_is(option, "-t") || nmti_word_is(option, "-mm"))
        read_pair(&value, &(nmti_vec2){0});
    else
        return false;
    *at = value;
    return true;
}

/* Options come before the name, which may hold blanks; Maya puts them after it. */
static void read_map(const library *l, const char *at, nmti_source_texture *slot)
{
    nmti_source_texture texture = nmti_default_texture(NULL, l->path);
    while (read_option(&at, &texture))
        continue;
    const char *begin = at, *end = at;
    for (; *at != '\n' && !(at > begin && at[0] == '#' && nmti_ends_word(at[1])) &&
           !read_option(&at, &texture);
         at = nmti_skip_blanks(end))
        end = nmti_skip_word(at);
    while (read_option(&at, &texture))
        continue;
    texture.name = nmti_text_copy(l->mtl->doc->task, (nmti_text){begin, end});
    if (texture.name && *texture.name && strcmp(texture.name, ".") != 0)
        *slot = texture;
}

/* False if the statement is one that is used, and its value is not understood. */
static bool read_property(library *l, const char *word, const char *at)
{
    nmti_material *m = l->material;
    float transparency = 0;
    if (nmti_word_is(word, "Kd"))
        return read_colour(at, m->colour);
    if (nmti_word_is(word, "Ke"))
        return read_colour(at, m->emissive);
    if (nmti_word_is(word, "Ns"))
        return read_numbers(&at, &m->shininess, 1);
    if (nmti_word_is(word, "Pr") || nmti_word_is(word, "Pm")) {
        m->is_phong = false;
        return read_numbers(&at, nmti_word_is(word, "Pr") ? &m->roughness : &m->metallic, 1);
    }
    if (nmti_word_is(word, "d")) {
        at = nmti_word_is(at, "-halo") ? nmti_next_word(at) : at;
        return l->has_dissolve = read_numbers(&at, &m->colour[3], 1);
    }
    /* Exporters disagree on whether 1 is clear or solid, and none means to hide its model. */
    if (nmti_word_is(word, "Tr") && !l->has_dissolve && read_numbers(&at, &transparency, 1))
        m->colour[3] = transparency < 1 ? 1 - transparency : 1;
    for (size_t i = 0; i < NMTI_COUNT(maps); i++)
        if (nmti_word_is(word, maps[i].word))
            read_map(
                l, at,
                &m->textures[l->from_blender ? nmti_slot_in_blender(maps[i].slot) : maps[i].slot]);
    return true;
}

static bool begin_material(library *l, const char *argument)
{
    const char *name = nmti_text_rest(l->mtl->doc->task, argument);
    int index = name ? add_material(l->mtl, name) : -1;
    if (index < 0)
        return false;
    l->mtl->defined = l->mtl->count;
    l->material = &l->mtl->all[index];
    l->material->is_phong = true;
    l->has_dissolve = false;
    return true;
}

bool nmti_mtl_parse(nmti_mtl *mtl, nmti_bytes file, const char *path)
{
    nmti_document *doc = mtl->doc;
    nmti_text text, lines;
    if (!nmti_text_decode(doc->task, file, &text) || !nmti_text_lines(doc->task, text, &lines))
        return false;
    library l = {.mtl = mtl, .path = path};
    mtl->has_library = true;
    bool warned = doc->opts.geometry_only;
    for (const char *at = lines.begin; at < lines.end; at = nmti_next_line(at)) {
        const char *word = nmti_skip_blanks(at), *argument = nmti_next_word(word);
        l.from_blender |= *word == '#' && nmti_word_is(argument, "Blender");
        if (nmti_word_is(word, "newmtl") && !begin_material(&l, argument))
            return false;
        if (l.material && !read_property(&l, word, argument) && !warned) {
            nmti_warn(doc->task, "%s: line %zu: the value is not understood, and is skipped", path,
                      nmti_text_line_number(text, (size_t)(word - lines.begin)));
            warned = true;
        }
    }
    return nmti_running(doc->task);
}

/* Where only geometry is wanted, a file that cannot be read is just a warning. */
static bool read_library(nmti_mtl *mtl, const char *path)
{
    nmti_document *doc = mtl->doc;
    nmti_bytes file;
    if (!nmti_document_once(doc, path))
        return true;
    if (nmti_document_open_part(doc, path, &file))
        return nmti_mtl_parse(mtl, file, path);
    nmt_error cause = doc->task->error;
    if (!doc->opts.geometry_only || !nmti_clear_error(doc->task))
        return false;
    nmti_warn(doc->task, "materials are not read: %s", cause.message);
    return true;
}

/* Files are often renamed together, while the name inside the model stays. */
static bool read_same_name(nmti_mtl *mtl, const char *missing)
{
    nmti_document *doc = mtl->doc;
    const char *model = doc->model->path;
    const char *name = nmti_path_with_extension(doc->task, nmti_path_name(model), "mtl");
    const char *path = name ? nmti_find_file(doc->task, model, name) : NULL;
    if (!path && doc->opts.requires_textures && !doc->opts.allow_loss)
        return nmti_refuse(
            doc->task, NMT_ERR_INPUT,
            NMTI_TRY(NMTI_ADD(ALLOW_LOSS, NULL, "to make the materials plain white")),
            "%s is missing; put it beside the model", missing);
    if (!doc->opts.geometry_only && nmti_document_once(doc, missing))
        nmti_warn(doc->task, "%s is missing, so %s %s", missing, path ? name : "its materials",
                  path ? "is read instead" : "are plain white");
    return path ? read_library(mtl, path) : nmti_running(doc->task);
}

/* The argument is one name with blanks in it, or several names. */
bool nmti_mtl_load(nmti_mtl *mtl, const char *argument)
{
    nmti_task *task = mtl->doc->task;
    const char *model = mtl->doc->model->path, *whole = nmti_text_rest(task, argument);
    const char *path = whole ? nmti_document_find_file(mtl->doc, model, whole) : NULL;
    if (path)
        return read_library(mtl, path);
    bool found = false;
    for (const char *at = argument; *at != '\n'; at = nmti_next_word(at)) {
        const char *name = nmti_text_copy(task, (nmti_text){at, nmti_skip_word(at)});
        path = name ? nmti_document_find_file(mtl->doc, model, name) : NULL;
        if (path && !read_library(mtl, path))
            return false;
        found |= path != NULL;
    }
    return found || (whole && read_same_name(mtl, whole));
}
