/* Which curves drive what, in each animation stack. */
#include "mesh/import/fbx/scene.h"

#include "base/text.h"

double nmti_fbx_track_at(const nmti_fbx_track *track, int axis, double time)
{
    const nmti_fbx_curve *curve = &track->curves[axis];
    return curve->count ? nmti_fbx_curve_at(curve, time) : track->constants[axis];
}

static bool has_keys(const nmti_fbx_track *track)
{
    return track->curves[0].count || track->curves[1].count || track->curves[2].count;
}

static bool varies(const nmti_fbx_track *track)
{
    return track->curves[0].varies || track->curves[1].varies || track->curves[2].varies;
}

/* The curves of a vector are "d|X", "d|Y" and "d|Z". That of a number is named after it. */
static bool read_curves(nmti_fbx_scene *scene, const nmti_fbx_object *curve_node,
                        nmti_fbx_track *track)
{
    for (size_t i = 0; i < curve_node->inputs.count; i++) {
        nmti_fbx_link link = curve_node->inputs.all[i];
        int axis =
            nmti_fbx_equal(link.property, "d|Y") ? 1 : 2 * nmti_fbx_equal(link.property, "d|Z");
        if (nmti_fbx_is(link.object, "AnimationCurve", NULL) &&
            !nmti_fbx_read_curve(scene->file, link.object, &track->curves[axis]))
            return false;
    }
    return true;
}

/* Gives whether the track differs from the property's value at rest. */
static bool read_constants(const nmti_fbx_object *curve_node, const char *property,
                           nmti_fbx_track *track)
{
    static const char *const names[] = {"d|X", "d|Y", "d|Z"};
    const nmti_fbx_record *rest = nmti_fbx_property(track->target, property);
    bool differ = false;
    for (size_t axis = 0; axis < 3; axis++) {
        double own =
            nmti_fbx_number(rest, NMTI_FBX_FIRST_VALUE + axis, track->term == NMTI_FBX_SCALING);
        track->constants[axis] = nmti_fbx_scalar(curve_node, names[axis], own);
        differ |= (float)nmti_fbx_track_at(track, (int)axis, 0) != (float)own;
    }
    return differ;
}

static bool stretches_at(const nmti_fbx_track *track, double time)
{
    return !nmti_fbx_is_uniform(nmti_fbx_track_at(track, 0, time),
                                nmti_fbx_track_at(track, 1, time),
                                nmti_fbx_track_at(track, 2, time));
}

/* Looks at each key, and halfway between keys. */
static bool stretches(const nmti_fbx_track *track)
{
    for (const nmti_fbx_curve *curve = track->curves; curve < track->curves + 3; curve++)
        for (size_t k = 0; k + 1 < 2 * curve->count; k++)
            if (stretches_at(track, (curve->keys[k / 2].time + curve->keys[(k + 1) / 2].time) / 2))
                return true;
    return stretches_at(track, 0);
}

static bool push_track(nmti_fbx_scene *scene, nmti_fbx_clip *clip, const nmti_fbx_track *track)
{
    clip->tracks = nmti_reserve(scene->task, clip->tracks, &clip->track_capacity,
                                clip->track_count + 1, sizeof *track);
    if (!clip->tracks)
        return false;
    clip->tracks[clip->track_count++] = *track;
    nmti_fbx_state *state = &scene->states[track->target->index];
    state->moves = true;
    state->varies |= varies(track);
    state->stretches |= track->term == NMTI_FBX_SCALING && stretches(track);
    for (const nmti_fbx_curve *curve = track->curves; curve < track->curves + 3; curve++)
        if (curve->approximate && curve->varies)
            nmti_document_leave_out(scene->doc, "the tension and bias of animation keys (bake the "
                                                "animation to keep them)");
    return true;
}

/* Exporters bake many properties that never change, and repeat the keys of a blend shape on its
 * geometry. */
static bool report_other_property(nmti_fbx_scene *scene, const nmti_fbx_track *track,
                                  const char *property)
{
    if (!varies(track) || nmti_fbx_is(track->target, "Geometry", "Mesh"))
        return true;
    const char *what = nmti_format(scene->task, "animation of \"%.100s\"", property);
    if (what && nmti_starts_nocase(property, "Geometric"))
        return nmti_document_lose(scene->doc, what);
    if (what)
        nmti_document_leave_out(scene->doc, what);
    return what;
}

static bool read_curve_node(nmti_fbx_scene *scene, nmti_fbx_clip *clip,
                            const nmti_fbx_object *curve_node, bool in_base_layer)
{
    nmti_fbx_track track = {0};
    bool ok = read_curves(scene, curve_node, &track);
    for (size_t i = 0; ok && i < curve_node->outputs.count; i++) {
        nmti_fbx_link link = curve_node->outputs.all[i];
        if (link.property.size == 0)
            continue;
        char *property = nmti_fbx_string(scene->task, link.property);
        if (!property)
            return false;
        track.target = link.object;
        track.term = nmti_fbx_term_of(link.property);
        bool poses = nmti_fbx_is(link.object, "Model", NULL) && track.term < NMTI_FBX_TERM_COUNT;
        bool morphs = nmti_fbx_is(link.object, "Deformer", "BlendShapeChannel") &&
                      nmti_fbx_equal(link.property, "DeformPercent");
        bool differs = poses && read_constants(curve_node, property, &track);
        clip->leaves_rest |= differs || (poses && varies(&track)) || (morphs && has_keys(&track));
        if (!poses && !morphs)
            ok = report_other_property(scene, &track, property);
        else if (in_base_layer && (differs || has_keys(&track)))
            ok = push_track(scene, clip, &track);
        else if (has_keys(&track))
            ok = nmti_document_lose(scene->doc, "a second animation layer");
        nmti_free(scene->task, property);
    }
    return ok;
}

static bool read_clip(nmti_fbx_scene *scene, const nmti_fbx_object *stack)
{
    nmti_fbx_clip clip = {.stack = stack};
    const nmti_fbx_object *layer, *curve_node;
    bool is_base = true;
    for (size_t l = 0; (layer = nmti_fbx_input(stack, &l, "AnimationLayer", NULL));
         is_base = false) {
        if (nmti_fbx_scalar(layer, "Mute", 0) != 0)
            continue;
        for (size_t c = 0; (curve_node = nmti_fbx_input(layer, &c, "AnimationCurveNode", NULL));)
            if (!read_curve_node(scene, &clip, curve_node, is_base))
                return false;
    }
    if (clip.track_count == 0 || !clip.leaves_rest)
        return true;
    scene->clips = nmti_reserve(scene->task, scene->clips, &scene->clip_capacity,
                                scene->clip_count + 1, sizeof clip);
    if (scene->clips)
        scene->clips[scene->clip_count++] = clip;
    return scene->clips;
}

bool nmti_fbx_read_clips(nmti_fbx_scene *scene)
{
    for (size_t i = 0; i < scene->file->object_count; i++)
        if (nmti_fbx_is(&scene->file->objects[i], "AnimationStack", NULL) &&
            !read_clip(scene, &scene->file->objects[i]))
            return false;
    return true;
}
