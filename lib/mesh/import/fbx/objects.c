#include "mesh/import/fbx/objects.h"

#include "base/text.h"

#include <stdlib.h>

#define TICKS_PER_SECOND 46186158000.0
#define NEWER_TICKS_PER_SECOND 141120000.0
#define USUAL_FRAME_RATE 30

typedef struct by_id {
    uint64_t id;
    nmti_fbx_object *object;
} by_id;

/* "Type::name" in a text file; in a binary one the name, two control characters and the type. */
static nmti_bytes bare_name(nmti_bytes name, bool is_text)
{
    const uint8_t *mark = nmti_find_bytes(name.data, name.size, is_text ? "::" : "\0\1", 2);
    size_t before = mark ? (size_t)(mark - name.data) : name.size;
    return is_text && mark ? (nmti_bytes){mark + 2, name.size - before - 2}
                           : (nmti_bytes){name.data, before};
}

static const nmti_fbx_record *defaults_of(const nmti_fbx_record *definitions, nmti_bytes type)
{
    const nmti_fbx_record *each = NULL;
    /* A file has a few dozen types. The limit keeps the time linear. */
    for (int i = 0; i < 256 && (each = nmti_fbx_next(definitions, each, NULL)); i++) {
        nmti_bytes name = nmti_fbx_text(each, 0);
        if (name.size == type.size && memcmp(name.data, type.data, type.size) == 0)
            return nmti_fbx_child(nmti_fbx_child(each, "PropertyTemplate"), "Properties70");
    }
    return NULL;
}

static bool list_objects(nmti_task *task, nmti_fbx_file *file)
{
    const nmti_fbx_record *root = file->tree.records, *list = nmti_fbx_child(root, "Objects");
    const nmti_fbx_record *definitions = nmti_fbx_child(root, "Definitions");
    size_t count = 1;
    for (const nmti_fbx_record *each = NULL; (each = nmti_fbx_next(list, each, NULL));)
        count++;
    if (!(file->objects = nmti_alloc(task, count, sizeof *file->objects)))
        return false;
    file->objects[file->object_count++] = (nmti_fbx_object){
        .record = root,
        .properties = nmti_fbx_child(nmti_fbx_child(root, "GlobalSettings"), "Properties70")};
    for (const nmti_fbx_record *each = NULL; (each = nmti_fbx_next(list, each, NULL));) {
        if (nmti_fbx_number(each, 0, 0) == 0)
            continue;
        file->objects[file->object_count] =
            (nmti_fbx_object){.id = each->values[0].id,
                              .index = file->object_count,
                              .name = bare_name(nmti_fbx_text(each, 1), file->tree.is_text),
                              .subtype = nmti_fbx_text(each, 2),
                              .record = each,
                              .properties = nmti_fbx_child(each, "Properties70"),
                              .defaults = defaults_of(definitions, each->name)};
        file->object_count++;
    }
    return true;
}

static int compare_ids(const void *left, const void *right)
{
    const by_id *a = left, *b = right;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id)
                          : (a->object > b->object) - (a->object < b->object);
}

/* Of several with one ID the last counts, as in Assimp. */
static nmti_fbx_object *end_of(const nmti_fbx_record *connection, size_t value, const by_id *sorted,
                               size_t count)
{
    if (isnan(nmti_fbx_number(connection, value, NAN)))
        return NULL;
    uint64_t id = connection->values[value].id;
    size_t low = 0, high = count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(sorted[middle].id <= id ? &low : &high) = middle;
    }
    return sorted[low].id == id ? sorted[low].object : NULL;
}

/* Only counts, until there is room. */
static void add_link(nmti_fbx_links *links, const nmti_fbx_object *object, nmti_bytes property)
{
    if (links->all)
        links->all[links->count] = (nmti_fbx_link){object, property};
    links->count++;
}

static size_t add_links(const nmti_fbx_file *file, const by_id *sorted)
{
    const nmti_fbx_record *list = nmti_fbx_child(file->tree.records, "Connections");
    size_t count = 0;
    for (const nmti_fbx_record *each = NULL; (each = nmti_fbx_next(list, each, "C"));) {
        nmti_fbx_object *from = end_of(each, 1, sorted, file->object_count);
        nmti_fbx_object *to = end_of(each, 2, sorted, file->object_count);
        if (!from || !to)
            continue;
        add_link(&from->outputs, to, nmti_fbx_text(each, 3));
        add_link(&to->inputs, from, nmti_fbx_text(each, 3));
        count += 2;
    }
    return count;
}

static bool connect_objects(nmti_task *task, nmti_fbx_file *file)
{
    by_id *sorted = nmti_alloc(task, file->object_count, sizeof *sorted);
    if (!sorted)
        return false;
    for (size_t i = 0; i < file->object_count; i++)
        sorted[i] = (by_id){file->objects[i].id, &file->objects[i]};
    qsort(sorted, file->object_count, sizeof *sorted, compare_ids);
    nmti_fbx_link *room = nmti_alloc(task, add_links(file, sorted), sizeof *room);
    if (!room)
        return false;
    for (size_t i = 0; i < 2 * file->object_count; i++) {
        nmti_fbx_links *links =
            i % 2 ? &file->objects[i / 2].inputs : &file->objects[i / 2].outputs;
        size_t count = links->count;
        *links = (nmti_fbx_links){room, 0};
        room += count;
    }
    add_links(file, sorted);
    nmti_free(task, sorted);
    return true;
}

static void read_clock(nmti_fbx_file *file, const nmti_fbx_record *header)
{
    /* By TimeMode. 0 is for "the default" and "custom". */
    static const double rates[] = {0,          120,        100,        60, 50,   48,         30, 30,
                                   30 / 1.001, 30 / 1.001, 25,         24, 1000, 24 / 1.001, 0,  96,
                                   72,         60 / 1.001, 120 / 1.001};
    const int older_clock = 127, first_header_with_clock = 1004, mode_count = NMTI_COUNT(rates);
    double mode = nmti_fbx_scalar(file->objects, "TimeMode", 0);
    double rate = mode >= 0 && mode < mode_count ? rates[(size_t)mode] : 0;
    rate = rate > 0 ? rate : nmti_fbx_scalar(file->objects, "CustomFrameRate", 0);
    file->frames_per_second = rate >= 1 && rate <= 1000 ? rate : USUAL_FRAME_RATE;

    const nmti_fbx_record *clock =
        nmti_fbx_child(nmti_fbx_child(header, "OtherFlags"), "TCDefinition");
    bool newer = nmti_fbx_number(nmti_fbx_child(header, "FBXHeaderVersion"), 0, 0) >=
                     first_header_with_clock &&
                 nmti_fbx_number(clock, 0, older_clock) != older_clock;
    file->ticks_per_second = newer ? NEWER_TICKS_PER_SECOND : TICKS_PER_SECOND;
}

bool nmti_fbx_open(nmti_task *task, nmti_bytes bytes, nmti_fbx_file *file)
{
    *file = (nmti_fbx_file){0};
    if (!nmti_fbx_read_tree(task, bytes, &file->tree) || !list_objects(task, file) ||
        !connect_objects(task, file))
        return false;
    const nmti_fbx_record *header = nmti_fbx_child(file->tree.records, "FBXHeaderExtension");
    const nmti_fbx_object info = {
        .properties = nmti_fbx_child(nmti_fbx_child(header, "SceneInfo"), "Properties70")};
    file->from_maya = nmti_fbx_equal(
        nmti_fbx_text(nmti_fbx_property(&info, "Original|ApplicationName"), NMTI_FBX_FIRST_VALUE),
        "Maya");
    read_clock(file, header);
    return true;
}

bool nmti_fbx_is(const nmti_fbx_object *object, const char *type, const char *subtype)
{
    return nmti_fbx_equal(object->record->name, type) &&
           (!subtype || nmti_fbx_equal(object->subtype, subtype));
}

const nmti_fbx_object *nmti_fbx_input(const nmti_fbx_object *object, size_t *cursor,
                                      const char *type, const char *subtype)
{
    while (*cursor < object->inputs.count) {
        nmti_fbx_link link = object->inputs.all[(*cursor)++];
        if (link.property.size == 0 && nmti_fbx_is(link.object, type, subtype))
            return link.object;
    }
    return NULL;
}

size_t nmti_fbx_count_inputs(const nmti_fbx_object *object, const char *type, const char *subtype)
{
    size_t count = 0;
    for (size_t cursor = 0; nmti_fbx_input(object, &cursor, type, subtype);)
        count++;
    return count;
}

static const nmti_fbx_record *find_property(const nmti_fbx_record *list, const char *name)
{
    const nmti_fbx_record *each = NULL;
    while ((each = nmti_fbx_next(list, each, NULL)) &&
           !nmti_fbx_equal(nmti_fbx_text(each, 0), name))
        continue;
    return each;
}

const nmti_fbx_record *nmti_fbx_own_property(const nmti_fbx_object *object, const char *name)
{
    return find_property(object->properties, name);
}

const nmti_fbx_record *nmti_fbx_property(const nmti_fbx_object *object, const char *name)
{
    const nmti_fbx_record *own = nmti_fbx_own_property(object, name);
    return own ? own : find_property(object->defaults, name);
}

double nmti_fbx_scalar(const nmti_fbx_object *object, const char *name, double fallback)
{
    return nmti_fbx_number(nmti_fbx_property(object, name), NMTI_FBX_FIRST_VALUE, fallback);
}
