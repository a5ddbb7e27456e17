/* glTF has no pivots, Euler angles or weighted tangents, so each clip is sampled: at every frame,
 * and at the keys between frames. Samples that lie on a straight line are then dropped. */
#include "mesh/import/fbx/scene.h"

#include <stdlib.h>
#include <string.h>

#define MAX_FRAMES 100000 /* a longer clip is sampled less often */
#define MAX_SAMPLES 200000000
#define NEAR 1e-3      /* of a frame: two times that are nearer than this count as one */
#define JUMP_TIME 1e-2 /* of a frame */

typedef struct baker {
    nmti_fbx_scene *scene;
    nmti_task *task;
    const nmti_fbx_clip *source;
    nmti_animation clip;
    double start, stop, step;
    double *times;
    size_t count, capacity;
    nmti_vec3 **scales; /* for each node, at each time; NULL if it is always as at rest */
} baker;

/* Where the stack states no range, it is that of the keys. */
static void find_range(baker *b)
{
    const nmti_fbx_file *file = b->scene->file;
    b->start = nmti_fbx_scalar(b->source->stack, "LocalStart", 0) / file->ticks_per_second;
    b->stop = nmti_fbx_scalar(b->source->stack, "LocalStop", 0) / file->ticks_per_second;
    if (!(b->stop > b->start && isfinite(b->stop - b->start))) {
        b->start = b->stop = 0;
        for (size_t i = 0; i < 3 * b->source->track_count; i++) {
            const nmti_fbx_curve *curve = &b->source->tracks[i / 3].curves[i % 3];
            if (curve->count > 0) {
                b->start = fmin(b->start, curve->keys[0].time);
                b->stop = fmax(b->stop, curve->keys[curve->count - 1].time);
            }
        }
    }
    b->step = ceil(fmax((b->stop - b->start) * file->frames_per_second / MAX_FRAMES, 1)) /
              file->frames_per_second;
}

static bool push_time(baker *b, double time)
{
    b->times = nmti_reserve(b->task, b->times, &b->capacity, b->count + 1, sizeof time);
    if (b->times)
        b->times[b->count++] = time;
    return b->times;
}

/* A jump takes a second sample just beside its key. */
static bool push_keys(baker *b, const nmti_fbx_curve *curve)
{
    for (size_t k = 0; curve->varies && k < curve->count; k++)
        for (int side = -1; side <= 1; side++) {
            double time =
                curve->keys[k].time + side * JUMP_TIME / b->scene->file->frames_per_second;
            double frame = (time - b->start) / b->step;
            bool wanted = side ? nmti_fbx_curve_jumps(curve, k, side)
                               : fabs(frame - rint(frame)) > NEAR * NEAR;
            if (wanted && time > b->start && time < b->stop && !push_time(b, time))
                return false;
        }
    return true;
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool choose_times(baker *b)
{
    find_range(b);
    bool ok = push_time(b, b->stop);
    for (int frame = 0; ok && frame <= MAX_FRAMES && b->start + frame * b->step < b->stop; frame++)
        ok = push_time(b, b->start + frame * b->step);
    for (size_t i = 0; ok && i < 3 * b->source->track_count; i++)
        ok = push_keys(b, &b->source->tracks[i / 3].curves[i % 3]);
    if (!ok)
        return false;
    qsort(b->times, b->count, sizeof *b->times, compare_times);
    size_t kept = 0;
    for (size_t i = 1; i < b->count; i++) {
        kept += b->times[i] - b->times[kept] > NEAR / b->scene->file->frames_per_second;
        b->times[kept] = b->times[i];
    }
    b->count = kept + 1;
    return (uint64_t)b->count * b->source->track_count <= MAX_SAMPLES ||
           nmti_fail(b->task, NMT_ERR_LIMIT, "an animation has too many keys; split it into clips");
}

/* Takes over `values`, which has `width` floats for each time. */
static bool add_channel(baker *b, int node, const char *path, float *values, size_t width)
{
    float *times = nmti_alloc(b->task, b->count, sizeof *times);
    if (!times || !values)
        return false;
    for (size_t i = 0; i < b->count; i++)
        times[i] = (float)(b->times[i] - b->start);
    size_t count = nmti_drop_linear_keys(b->task, times, values, b->count, width);
    times = nmti_resize(b->task, times, count, sizeof *times);
    values = nmti_resize(b->task, values, count, width * sizeof *values);
    bool scalar = strcmp(path, "weights") == 0;
    return times && values &&
           nmti_animation_add_channel(&b->clip, node, path, times, count,
                                      scalar ? nmti_float_array(values, count * width, 1)
                                             : nmti_float_array(values, count, (unsigned)width));
}

static float *column(baker *b, const nmti_fbx_placement *placements, size_t offset, size_t size)
{
    char *values = nmti_alloc(b->task, b->count, size);
    for (size_t i = 0; values && i < b->count; i++)
        memcpy(values + i * size, (const char *)&placements[i] + offset, size);
    return (float *)values;
}

#define COLUMN(b, placements, member) \
    column(b, placements, offsetof(nmti_fbx_placement, member), sizeof(placements)->member)

static nmti_vec3 scale_at(const baker *b, size_t node, size_t sample)
{
    return b->scales[node] ? b->scales[node][sample] : b->scene->nodes[node].scale;
}

static nmti_fbx_placement placement_at(const baker *b, const nmti_fbx_node *node, size_t sample)
{
    nmti_fbx_transform transform = node->transform;
    double time = b->times[sample];
    for (const nmti_fbx_track *t = b->scene->states[node->model->index].tracks; t; t = t->next)
        transform.terms[t->term] =
            (nmti_vec3){(float)nmti_fbx_track_at(t, 0, time), (float)nmti_fbx_track_at(t, 1, time),
                        (float)nmti_fbx_track_at(t, 2, time)};
    return nmti_fbx_place(&transform, scale_at(b, node->parent, sample),
                          scale_at(b, node->scaled_by, sample));
}

static bool bake_movement(baker *b, size_t index)
{
    const nmti_fbx_node *node = &b->scene->nodes[index];
    bool follows = node->transform.inherit != NMTI_FBX_INHERIT_ALL &&
                   (b->scales[node->parent] || b->scales[node->scaled_by]);
    if (!follows && !b->scene->states[node->model->index].tracks)
        return true;
    nmti_fbx_placement *all = nmti_alloc(b->task, b->count, sizeof *all);
    if (!all)
        return false;
    bool scales = false;
    for (size_t i = 0; i < b->count; i++) {
        all[i] = placement_at(b, node, i);
        if (i > 0)
            all[i].own.rotation =
                nmti_quaternion_nearer(all[i].own.rotation, all[i - 1].own.rotation);
        scales |= nmti_length(nmti_sub(all[i].scale, node->scale)) != 0;
    }
    if (scales && node->transform.scale_is_undone)
        b->scales[index] = (nmti_vec3 *)COLUMN(b, all, scale);
    bool ok =
        (node->transform.has_helper
             ? add_channel(b, node->helper_index, "translation", COLUMN(b, all, helper.translation),
                           3) &&
                   add_channel(b, node->helper_index, "scale", COLUMN(b, all, helper.scale), 3)
             : add_channel(b, node->index, "translation", COLUMN(b, all, own.translation), 3)) &&
        add_channel(b, node->index, "rotation", COLUMN(b, all, own.rotation), 4) &&
        add_channel(b, node->index, "scale", COLUMN(b, all, own.scale), 3);
    nmti_free(b->task, all);
    return ok;
}

static bool bake_morphing(baker *b, const nmti_fbx_node *node)
{
    const nmti_fbx_geometry *g = node->geometry;
    bool driven = false;
    for (size_t c = 0; g && c < g->channel_count; c++)
        driven |= g->target_count > 0 && b->scene->states[g->channels[c].object->index].tracks;
    if (!driven)
        return true;
    float *weights = nmti_alloc(b->task, b->count, (uint64_t)g->target_count * sizeof *weights);
    for (size_t c = 0; weights && c < g->channel_count; c++) {
        const nmti_fbx_track *track = b->scene->states[g->channels[c].object->index].tracks;
        double rest = nmti_fbx_rest_percent(&g->channels[c]);
        for (size_t i = 0; i < b->count; i++)
            nmti_fbx_channel_weights(&g->channels[c],
                                     track ? nmti_fbx_track_at(track, 0, b->times[i]) : rest,
                                     weights + i * g->target_count);
    }
    return add_channel(b, node->mesh_index, "weights", weights, g->target_count);
}

static bool bake_clip(nmti_fbx_scene *scene, unsigned number)
{
    const nmti_fbx_clip *source = &scene->clips[number];
    baker b = {.scene = scene,
               .task = scene->task,
               .source = source,
               .clip = nmti_animation_begin(scene->doc, number,
                                            nmti_fbx_string(scene->task, source->stack->name)),
               .scales = nmti_zalloc(scene->task, scene->node_count, sizeof(nmti_vec3 *))};
    if (!b.scales || !choose_times(&b))
        return false;
    for (nmti_fbx_track *t = source->tracks; t < source->tracks + source->track_count; t++) {
        t->next = scene->states[t->target->index].tracks;
        scene->states[t->target->index].tracks = t;
    }
    for (size_t i = 1; i < scene->node_count; i++)
        if (!bake_movement(&b, i) || !bake_morphing(&b, &scene->nodes[i]))
            return false;
    for (size_t t = 0; t < source->track_count; t++)
        scene->states[source->tracks[t].target->index].tracks = NULL;
    for (size_t i = 0; i < scene->node_count; i++)
        nmti_free(b.task, b.scales[i]);
    nmti_free(b.task, b.scales);
    nmti_free(b.task, b.times);
    return nmti_animation_finish(&b.clip);
}

bool nmti_fbx_bake_clips(nmti_fbx_scene *scene)
{
    for (unsigned i = 0; i < scene->clip_count; i++)
        if (!bake_clip(scene, i))
            return false;
    return true;
}
