#include "mesh/import/animation.h"

#include "mesh/basis/basis.h"
#include "mesh/import/primitive.h"

#include <float.h>
#include <string.h>

#define KEY_TOLERANCE 1e-6 /* of the channel's largest value */

nmti_animation nmti_animation_begin(nmti_document *doc, unsigned number, const char *name)
{
    nmti_animation clip = {doc, nmti_gltf_own(doc->task, json_object()), number};
    nmti_document_name(doc, clip.json, name);
    return clip;
}

/* Times must increase strictly, so the second of two keys at one time is moved slightly later. */
bool nmti_animation_add_channel(const nmti_animation *clip, int node, const char *path,
                                float *times, size_t count, nmti_array values)
{
    nmti_document *doc = clip->doc;
    const char *target = nmti_format(doc->task, "%u %d %s", clip->number, node, path);
    if (!target || !times || !values.data || count == 0)
        return nmti_running(doc->task);
    for (size_t i = 1; i < count; i++)
        if (times[i] <= times[i - 1])
            times[i] = times[i - 1] + fmaxf(times[i - 1], 1) * FLT_EPSILON;
    if (!nmti_all_finite(times, count) ||
        !nmti_all_finite(values.data, values.count * values.width))
        return nmti_document_lose(doc, "animation with NaN or infinite keys");
    if (!nmti_document_once(doc, target))
        return nmti_document_lose(doc, "a second animation of one node in one clip");

    nmti_array input = nmti_float_array(times, count, 1);
    input.bounded = true;
    int input_index = nmti_document_accessor(doc, input);
    int output_index = nmti_document_accessor(doc, values);
    int sampler =
        nmti_document_push(doc, clip->json, "samplers",
                           json_pack("{sisi}", "input", input_index, "output", output_index));
    nmti_document_push(
        doc, clip->json, "channels",
        json_pack("{sis{siss}}", "sampler", sampler, "target", "node", node, "path", path));
    return nmti_running(doc->task);
}

bool nmti_animation_finish(const nmti_animation *clip)
{
    if (json_object_get(clip->json, "channels"))
        nmti_document_add(clip->doc, "animations", json_incref(clip->json));
    return nmti_running(clip->doc->task);
}

/* The slopes of the lines from the last key kept that pass near every key since. */
typedef struct slopes {
    double least, most;
} slopes;

/* The "swinging door" method, which looks at each key once. */
size_t nmti_drop_linear_keys(nmti_task *task, float *times, float *values, size_t count,
                             size_t width)
{
    slopes *doors = nmti_alloc(task, width, sizeof *doors);
    if (!doors || count < 3 || !nmti_all_finite(values, count * width))
        return count;
    double tolerance = 0;
    for (size_t i = 0; i < count * width; i++)
        tolerance = NMTI_MAX(tolerance, KEY_TOLERANCE * fabsf(values[i]));
    size_t last = 0;
    bool just_kept = true;
    for (size_t k = 1; k < count; k++) {
        bool needed = k + 1 == count;
        for (size_t c = 0; !needed && c < width; c++) {
            double from = values[last * width + c], span = (double)times[k] - times[last];
            double rise = values[k * width + c] - from;
            slopes near = {(rise - tolerance) / span, (rise + tolerance) / span};
            doors[c] = just_kept ? near
                                 : (slopes){fmax(near.least, doors[c].least),
                                            fmin(near.most, doors[c].most)};
            double next =
                (values[(k + 1) * width + c] - from) / ((double)times[k + 1] - times[last]);
            needed = !(next >= doors[c].least && next <= doors[c].most);
        }
        if ((just_kept = needed)) {
            times[++last] = times[k];
            memmove(values + last * width, values + k * width, width * sizeof *values);
        }
    }
    nmti_free(task, doors);
    return last + 1;
}
