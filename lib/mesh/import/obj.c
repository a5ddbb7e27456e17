#include "mesh/import/obj.h"

#include "base/path.h"
#include "base/text.h"
#include "base/threads.h"
#include "mesh/import/mtl.h"
#include "mesh/import/obj_parse.h"
#include "mesh/import/primitive.h"
#include "mesh/import/weld.h"

#include <stdlib.h>

#define HEAD_SIZE 65536
#define VERTICES_PER_RANGE 65536
#define NO_MATERIAL (-1)

/* Consecutive elements that are alike in everything. */
typedef struct run {
    int object, material;
    nmti_topology topology;
    uint32_t smoothing_group;
    size_t begin, end;
} run;

typedef struct reader {
    nmti_document *doc;
    nmti_obj obj;
    nmti_mtl materials;
    const char **object_names;
    size_t object_count;
    run *runs;
    size_t run_count, run_capacity;
} reader;

bool nmti_obj_recognise(nmti_task *task, nmti_text text, const char *path)
{
    nmti_text head = {text.begin, text.begin + NMTI_MIN(text.end - text.begin, HEAD_SIZE)};
    if (!nmti_text_lines(task, head, &head))
        return false;
    size_t known = 0, unknown = 0, positions = 0;
    for (const char *line = head.begin; line < head.end; line = nmti_next_line(line)) {
        line = nmti_skip_blanks(line);
        nmti_obj_statement statement = nmti_obj_statement_at(line);
        const char *argument = nmti_next_word(line);
        float number;
        positions += statement == NMTI_OBJ_POSITION && nmti_scan_number(&argument, &number);
        known += statement < NMTI_OBJ_IGNORED;
        unknown += statement == NMTI_OBJ_UNKNOWN;
    }
    if (nmti_equal_nocase(nmti_path_extension(path), "obj"))
        return positions > 0 || known >= unknown;
    return positions > 0 && known > 2 * unknown;
}

/* Most exporters that write no `o` name their objects by `g`. But groups that share vertices are
 * regions of one surface, and separating them would put seams into its normals and tangents. */
static bool groups_are_objects(reader *r)
{
    const nmti_obj *obj = &r->obj;
    size_t groups = 0;
    for (size_t i = 0; i < obj->setting_count; i++) {
        if (obj->settings[i].statement == NMTI_OBJ_OBJECT)
            return false;
        groups += obj->settings[i].statement == NMTI_OBJ_GROUP;
    }
    if (groups == 0)
        return false;
    int *owners = nmti_zalloc(r->doc->task, obj->position_count + 1, sizeof *owners);
    int group = -1, named = 0;
    bool apart = owners;
    for (size_t i = 0, corner = 0; apart && i <= obj->setting_count; i++) {
        const nmti_obj_setting *s = i < obj->setting_count ? &obj->settings[i] : NULL;
        for (; corner < obj->element_starts[s ? s->first_element : obj->element_count]; corner++) {
            int *owner = &owners[obj->corners[corner].position];
            apart &= *owner == 0 || *owner == group;
            *owner = group;
        }
        char *name =
            s && s->statement == NMTI_OBJ_GROUP ? nmti_text_rest(r->doc->task, s->argument) : NULL;
        if (name && !nmti_document_recall(r->doc, "groups", name, &group))
            nmti_document_remember(r->doc, "groups", name, group = ++named);
        nmti_free(r->doc->task, name);
    }
    nmti_free(r->doc->task, owners);
    return apart;
}

static int find_object(reader *r, const char *name)
{
    int index = (int)r->object_count;
    if (name && !nmti_document_recall(r->doc, "objects", name, &index)) {
        nmti_document_remember(r->doc, "objects", name, index);
        r->object_names[r->object_count++] = name;
    }
    return index;
}

static uint32_t read_smoothing_group(const char *argument)
{
    return nmti_is_digit(*argument) ? (uint32_t)strtoul(argument, NULL, 10)
                                    : nmti_word_is(argument, "on");
}

static bool apply_setting(reader *r, const nmti_obj_setting *s, bool by_group, run *state)
{
    nmti_task *task = r->doc->task;
    if (s->statement == (by_group ? NMTI_OBJ_GROUP : NMTI_OBJ_OBJECT))
        state->object = find_object(r, nmti_text_rest(task, s->argument));
    else if (s->statement == NMTI_OBJ_SMOOTHING)
        state->smoothing_group = read_smoothing_group(s->argument);
    else if (s->statement == NMTI_OBJ_MATERIAL)
        state->material = nmti_mtl_find(&r->materials, s->argument);
    else if (s->statement == NMTI_OBJ_FREE_FORM)
        return nmti_document_lose(r->doc, "free-form curves, surfaces and called files");
    return nmti_running(task);
}

static bool add_runs(reader *r, run *state, size_t end)
{
    for (state->begin = state->end; state->begin < end; state->begin = state->end) {
        state->topology = r->obj.topologies[state->begin];
        while (state->end < end && r->obj.topologies[state->end] == state->topology)
            state->end++;
        r->runs =
            nmti_reserve(r->doc->task, r->runs, &r->run_capacity, r->run_count + 1, sizeof *state);
        if (!r->runs)
            return false;
        r->runs[r->run_count++] = *state;
    }
    return true;
}

/* Elements before the first name belong to an unnamed object. */
static bool find_runs(reader *r)
{
    nmti_task *task = r->doc->task;
    const nmti_obj *obj = &r->obj;
    bool by_group = groups_are_objects(r);
    r->object_names = nmti_zalloc(task, obj->setting_count + 1, sizeof *r->object_names);
    if (!r->object_names)
        return false;
    run state = {.object = find_object(r, ""), .material = NO_MATERIAL};
    for (const nmti_obj_setting *s = obj->settings; s < obj->settings + obj->setting_count; s++)
        if (!add_runs(r, &state, s->first_element) || !apply_setting(r, s, by_group, &state))
            return false;
    return add_runs(r, &state, obj->element_count);
}

static int compare_primitives(const run *a, const run *b)
{
    return a->object != b->object       ? a->object - b->object
           : a->material != b->material ? a->material - b->material
                                        : (int)b->topology - (int)a->topology;
}

static int compare_runs(const void *left, const void *right)
{
    const run *a = left, *b = right;
    int order = compare_primitives(a, b);
    return order ? order : (a->begin > b->begin) - (a->begin < b->begin);
}

/* One primitive being built from the file's arrays. */
typedef struct part {
    const nmti_obj *obj;
    const run *runs, *runs_end;
    const nmti_obj_corner *corners;
    size_t corner_count;
    nmti_welded welded;
    nmti_source_primitive source;
} part;

/* Copies the corners only if they do not already lie together. */
static bool collect_faces(nmti_task *task, part *p)
{
    const uint32_t *starts = p->obj->element_starts;
    for (const run *r = p->runs; r < p->runs_end; r++) {
        p->source.face_count += r->end - r->begin;
        p->corner_count += starts[r->end] - starts[r->begin];
    }
    bool together = p->runs_end[-1].end - p->runs->begin == p->source.face_count;
    nmti_obj_corner *copy = together ? NULL : nmti_alloc(task, p->corner_count, sizeof *copy);
    uint32_t *face = nmti_alloc(task, p->source.face_count + 1, sizeof *face);
    if (!face || (!together && !copy))
        return false;
    p->corners = together ? p->obj->corners + starts[p->runs->begin] : copy;
    p->source.face_starts = face;
    *face = 0;
    for (const run *r = p->runs; r < p->runs_end; r++) {
        uint32_t from = starts[r->begin], to = *face;
        if (copy)
            memcpy(copy + to, p->obj->corners + from, (starts[r->end] - from) * sizeof *copy);
        for (size_t element = r->begin; element < r->end; element++)
            *++face = starts[element + 1] - from + to;
    }
    return true;
}

static bool collect_smoothing_groups(nmti_task *task, part *p)
{
    uint32_t *group = nmti_alloc(task, p->source.face_count, sizeof *group);
    p->source.smoothing_groups = group;
    for (const run *r = p->runs; group && r < p->runs_end; r++)
        for (size_t element = r->begin; element < r->end; element++)
            *group++ = r->smoothing_group;
    return group;
}

static void fetch_vertices(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    const part *p = self;
    const nmti_source_primitive *s = &p->source;
    for (size_t v = begin; v < end; v++) {
        nmti_obj_corner corner = p->corners[p->welded.first_use[v]];
        s->positions[v] = p->obj->positions[corner.position];
        if (s->uvs[0])
            s->uvs[0][v] = p->obj->uvs[corner.uv];
        if (s->normals)
            s->normals[v] = p->obj->normals[corner.normal];
        if (s->colours[0])
            s->colours[0][v] = p->obj->colours[corner.position];
    }
}

static bool collect_vertices(nmti_task *task, part *p)
{
    nmti_source_primitive *s = &p->source;
    if (!nmti_weld_keys(task, &p->corners->position, 3, p->corner_count, &p->welded))
        return false;
    size_t count = s->vertex_count = p->welded.vertex_count, uvs = 0, normals = 0;
    s->corners = p->welded.vertex_of;
    for (size_t v = 0; v < count; v++) {
        uvs += p->corners[p->welded.first_use[v]].uv != 0;
        normals += p->corners[p->welded.first_use[v]].normal != 0;
    }
    s->positions = nmti_alloc(task, count, sizeof *s->positions);
    s->uvs[0] = uvs ? nmti_alloc(task, count, sizeof(nmti_vec2)) : NULL;
    s->normals = normals ? nmti_alloc(task, count, sizeof *s->normals) : NULL;
    s->colours[0] = p->obj->colours ? nmti_alloc(task, count, sizeof(nmti_vec4)) : NULL;
    return nmti_parallel_for(task, count, VERTICES_PER_RANGE, fetch_vertices, p) &&
           (normals == count || collect_smoothing_groups(task, p));
}

static bool add_primitive(reader *r, const run *runs, const run *runs_end)
{
    nmti_task *task = r->doc->task;
    part p = {
        .obj = &r->obj, .runs = runs, .runs_end = runs_end, .source.topology = runs->topology};
    if (runs->material != NO_MATERIAL)
        p.source.material = &r->materials.all[runs->material];
    if (!collect_faces(task, &p) || !collect_vertices(task, &p) ||
        !nmti_document_primitive(r->doc, &p.source))
        return false;
    nmti_free(task, p.welded.vertex_of);
    nmti_free(task, p.welded.first_use);
    nmti_free(task, (void *)p.source.face_starts);
    return true;
}

static bool add_objects(reader *r)
{
    qsort(r->runs, r->run_count, sizeof *r->runs, compare_runs);
    size_t node_count = 0;
    const run *end = r->runs + r->run_count;
    for (const run *first = r->runs, *next = first; first < end; first = next) {
        if (first == r->runs || first->object != first[-1].object) {
            const char *name = r->object_names[first->object];
            json_t *node = json_pack("{si}", "mesh", nmti_document_mesh(r->doc, name));
            nmti_document_name(r->doc, node, name);
            nmti_document_add(r->doc, "nodes", node);
            node_count++;
        }
        while (next < end && compare_primitives(first, next) == 0)
            next++;
        if (!add_primitive(r, first, next))
            return false;
    }
    return nmti_document_finish(r->doc, node_count);
}

/* Scanners write vertices alone. */
static bool make_point_cloud(nmti_task *task, nmti_obj *obj)
{
    uint32_t count = (uint32_t)obj->position_count;
    obj->element_count = 1;
    obj->topologies = nmti_alloc(task, 1, 1);
    obj->element_starts = nmti_zalloc(task, 2, sizeof *obj->element_starts);
    obj->corners = nmti_alloc(task, count, sizeof *obj->corners);
    if (!nmti_running(task))
        return false;
    obj->topologies[0] = NMTI_POINTS;
    obj->element_starts[1] = count;
    for (uint32_t i = 1; i <= count; i++)
        obj->corners[i - 1] = (nmti_obj_corner){i, obj->uv_count == count ? i : 0,
                                                obj->normal_count == count ? i : 0};
    nmti_warn(task, "has vertices but no faces, and is read as points");
    return true;
}

bool nmti_obj_import(nmti_document *doc, nmti_text text)
{
    reader r = {.doc = doc, .materials.doc = doc};
    nmti_obj *obj = &r.obj;
    if (!nmti_obj_parse(doc->task, text, obj))
        return false;
    if (obj->position_count == 0)
        return nmti_fail(doc->task, NMT_ERR_INPUT, "has no vertices; export the model again");
    if (obj->element_count == 0 && !make_point_cloud(doc->task, obj))
        return false;
    for (const nmti_obj_setting *s = obj->settings; s < obj->settings + obj->setting_count; s++)
        if (s->statement == NMTI_OBJ_LIBRARY && !nmti_mtl_load(&r.materials, s->argument))
            return false;
    if (!find_runs(&r) || !add_objects(&r))
        return false;
    void *spent[] = {obj->positions,  obj->normals,        obj->uvs,    obj->colours,
                     obj->topologies, obj->element_starts, obj->corners};
    for (size_t i = 0; i < NMTI_COUNT(spent); i++)
        nmti_free(doc->task, spent[i]);
    return true;
}
