#include "jobs/cook/plan_models.h"

#include "base/path.h"
#include "base/text.h"
#include "base/threads.h"
#include "image/format.h"
#include "jobs/cook/record.h"

#include <stdlib.h>

/* Where one model comes in several formats, the first keeps the plain name. A file with another
 * extension, such as .mesh or .mdl, often is no model; it is copied if it cannot be read as one. */
static const char *const usual_formats[] = {"glb", "gltf", "fbx", "obj",
                                            "dae", "ply",  "stl", "3ds"};
#define GLTF_FORMATS 2

static size_t format_of(const nmti_asset *model)
{
    size_t format = 0;
    while (format < NMTI_COUNT(usual_formats) &&
           !nmti_equal_nocase(usual_formats[format], nmti_path_extension(model->path)))
        format++;
    return format;
}

static uint64_t id_of(const nmti_asset *model)
{
    return nmti_hash_text(nmti_hash_text(NMTI_HASH_START, "model"), model->name);
}

typedef struct scan {
    nmt_cooking *cooking;
    nmti_asset *model;
} scan;

static void add_part(const scan *s, const char *place)
{
    nmti_asset *model = s->model;
    const char **parts = nmti_reserve(&s->cooking->task, model->parts, &model->part_capacity,
                                      model->part_count + 1, sizeof *parts);
    model->parts = parts ? parts : model->parts;
    if (parts && place && strcmp(place, model->place) != 0)
        parts[model->part_count++] = place;
}

/* glTF has no place for heights and the like, so those of an imported model stay loose. */
static void note_texture(void *self, const char *path, const nmt_context *use)
{
    const scan *s = self;
    if (format_of(s->model) < GLTF_FORMATS ||
        (use->role != NMT_ROLE_HEIGHT && use->role != NMT_ROLE_OTHER))
        add_part(s, nmti_cook_place(&s->cooking->task, path));
}

static void note_file(void *self, nmt_event event, const char *path)
{
    const scan *s = self;
    if (event == NMT_EVENT_READ && !nmti_format_of_extension(nmti_path_extension(path)))
        add_part(s, nmti_cook_place(&s->cooking->task, path));
}

/* Reading a model takes far longer than a run that has nothing to do. */
static bool recall_parts(const scan *s)
{
    nmti_record record = {&s->cooking->task, s->cooking, .id = id_of(s->model)};
    bool is_same_model = false;
    if (s->cooking->opts.rebuild || !nmti_record_read(&record))
        return false;
    for (size_t i = 0; i < record.count; i++) {
        nmti_entry *entry = &record.entries[i];
        if (entry->kind == NMTI_ENTRY_READ && !nmti_entry_holds(&record, entry))
            return false;
        is_same_model |=
            entry->kind == NMTI_ENTRY_READ && strcmp(entry->path, s->model->place) == 0;
    }
    for (size_t i = 0; is_same_model && i < record.count; i++)
        if (record.entries[i].kind == NMTI_ENTRY_PART)
            add_part(s, record.entries[i].path);
    return is_same_model;
}

/* The model's own step reports what is wrong with it. */
static void scan_model(void *self, size_t index, size_t end, int worker)
{
    (void)end, (void)worker;
    scan s = ((scan *)self)[index];
    nmti_task *task = &s.cooking->task;
    nmt_job job = {.input = s.model->path,
                   .threads = 1,
                   .stop = task->job.stop,
                   .on_event = note_file,
                   .user = &s,
                   .storage = task->job.storage};
    nmt_status status =
        recall_parts(&s) ? NMT_OK : nmt_model_textures(&job, note_texture, &s, NULL);
    if (status == NMT_ERR_MEMORY)
        nmti_out_of_memory(task);
    if (status && format_of(s.model) == NMTI_COUNT(usual_formats))
        s.model->is_model = false;
}

static int by_stem(const nmti_asset *a, const nmti_asset *b)
{
    size_t left = (size_t)(nmti_path_extension(a->name) - a->name),
           right = (size_t)(nmti_path_extension(b->name) - b->name);
    int order = strncmp(a->name, b->name, NMTI_MIN(left, right));
    return order ? order : (left > right) - (left < right);
}

static int by_stem_and_format(const void *first, const void *second)
{
    const nmti_asset *a = ((const scan *)first)->model, *b = ((const scan *)second)->model;
    int order = by_stem(a, b);
    order = order ? order : (int)format_of(a) - (int)format_of(b);
    return order ? order : strcmp(a->place, b->place);
}

static bool add_model(nmt_cooking *cooking, nmti_asset *model, bool names_format)
{
    const char *extension = nmti_path_extension(model->name);
    const char *stem = names_format
                           ? nmti_format(&cooking->task, "%.*s_%s.glb",
                                         (int)(extension - 1 - model->name), model->name, extension)
                           : nmti_path_with_extension(&cooking->task, model->name, "glb");
    nmti_recipe *recipe = nmti_add_recipe(cooking, NMTI_RECIPE_MODEL, stem, model);
    if (!recipe)
        return false;
    recipe->id = id_of(model);
    model->is_taken = true;
    for (size_t i = 0; i < model->part_count; i++) {
        nmti_asset *part = nmti_asset_at(cooking, model->parts[i]);
        if (part)
            part->is_taken = true;
    }
    return true;
}

bool nmti_plan_models(nmt_cooking *cooking)
{
    scan *scans = nmti_alloc(&cooking->task, cooking->asset_count, sizeof *scans);
    size_t count = 0;
    for (size_t i = 0; scans && i < cooking->asset_count; i++)
        if (cooking->assets[i].is_model)
            scans[count++] = (scan){cooking, &cooking->assets[i]};
    if (!scans || (cooking->asset_count > 1 && count > 0 &&
                   !nmti_parallel_for(&cooking->task, count, 1, scan_model, scans)))
        return false;
    qsort(scans, count, sizeof *scans, by_stem_and_format);
    const nmti_asset *before = NULL;
    for (const scan *s = scans; s < scans + count; s++) {
        bool is_twin = before && *nmti_path_extension(s->model->name) &&
                       by_stem(before, s->model) == 0 && strcmp(before->name, s->model->name) != 0;
        if (s->model->is_model && !add_model(cooking, s->model, is_twin))
            return false;
        before = s->model->is_model ? s->model : before;
    }
    return true;
}
