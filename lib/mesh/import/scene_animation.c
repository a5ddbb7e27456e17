#include "mesh/import/scene.h"

#define USUAL_TICKS_PER_SECOND 25 /* for formats that do not say */

typedef struct clip {
    nmti_assimp_scene *scene;
    nmti_task *task;
    nmti_animation target;
    double first_tick, ticks_per_second;
} clip;

/* Assimp's kinds of key differ in size, but each begins with its time. */
typedef struct keys {
    const void *all;
    size_t count, size;
} keys;

#define KEYS(array, count) ((keys){array, (array) ? (count) : 0, sizeof *(array)})

static double tick_of(keys k, size_t i)
{
    return *(const double *)((const char *)k.all + i * k.size);
}

/* glTF's times begin at zero or later. */
static double first_tick(const struct aiAnimation *animation)
{
    double first = 0;
    for (unsigned i = 0; i < animation->mNumChannels; i++) {
        const struct aiNodeAnim *c = animation->mChannels[i];
        const keys all[] = {KEYS(c->mPositionKeys, c->mNumPositionKeys),
                            KEYS(c->mRotationKeys, c->mNumRotationKeys),
                            KEYS(c->mScalingKeys, c->mNumScalingKeys)};
        for (size_t k = 0; k < NMTI_COUNT(all); k++)
            first = all[k].count ? fmin(first, tick_of(all[k], 0)) : first;
    }
    for (unsigned i = 0; i < animation->mNumMorphMeshChannels; i++)
        if (animation->mMorphMeshChannels[i]->mNumKeys > 0)
            first = fmin(first, animation->mMorphMeshChannels[i]->mKeys[0].mTime);
    return first;
}

static bool add_channel(const clip *c, int node, const char *path, keys k, nmti_array values)
{
    float *times = nmti_alloc(c->task, k.count, sizeof *times);
    for (size_t i = 0; times && i < k.count; i++)
        times[i] = (float)((tick_of(k, i) - c->first_tick) / c->ticks_per_second);
    return nmti_animation_add_channel(&c->target, node, path, times, k.count, values);
}

static bool add_vectors(const clip *c, int node, const char *path, keys k)
{
    const struct aiVectorKey *key = k.all;
    nmti_vec3 *values = nmti_alloc(c->task, k.count, sizeof *values);
    for (size_t i = 0; values && i < k.count; i++)
        values[i] = (nmti_vec3){key[i].mValue.x, key[i].mValue.y, key[i].mValue.z};
    return add_channel(c, node, path, k, nmti_float_array(values, k.count, 3));
}

static bool add_rotations(const clip *c, int node, keys k)
{
    const struct aiQuatKey *key = k.all;
    nmti_vec4 last = {0};
    nmti_vec4 *values = nmti_alloc(c->task, k.count, sizeof *values);
    for (size_t i = 0; values && i < k.count; i++) {
        struct aiQuaternion value = key[i].mValue;
        nmti_vec4 unit =
            nmti_quaternion_mul((nmti_vec4){value.x, value.y, value.z, value.w}, NMTI_NO_ROTATION);
        last = values[i] = nmti_quaternion_nearer(unit, last);
    }
    return add_channel(c, node, "rotation", k, nmti_float_array(values, k.count, 4));
}

static bool add_movement(const clip *c, const struct aiNodeAnim *channel)
{
    int node;
    if (!nmti_scene_find_node(c->scene, channel->mNodeName.data, &node))
        return nmti_document_lose(c->scene->doc, "animation of a node that is not in the scene");
    return add_vectors(c, node, "translation",
                       KEYS(channel->mPositionKeys, channel->mNumPositionKeys)) &&
           add_rotations(c, node, KEYS(channel->mRotationKeys, channel->mNumRotationKeys)) &&
           add_vectors(c, node, "scale", KEYS(channel->mScalingKeys, channel->mNumScalingKeys));
}

/* Assimp lists a target only at its own keys, and glTF needs every target at every key. */
static void fill_weights(const struct aiMeshMorphAnim *channel, size_t targets, size_t *unfilled,
                         float *weights)
{
    const struct aiMeshMorphKey *key = channel->mKeys;
    for (size_t k = 0; k < channel->mNumKeys; k++)
        for (unsigned i = 0; i < key[k].mNumValuesAndWeights; i++) {
            size_t target = key[k].mValues[i], from = target < targets ? unfilled[target] : k + 1;
            for (size_t at = from; at <= k; at++) {
                double weight = key[k].mWeights[i];
                double span = from > 0 ? key[k].mTime - key[from - 1].mTime : 0;
                if (span > 0)
                    weight += (weights[(from - 1) * targets + target] - weight) *
                              (key[k].mTime - key[at].mTime) / span;
                weights[at * targets + target] = (float)weight;
                unfilled[target] = k + 1;
            }
        }
    for (size_t target = 0; target < targets; target++)
        for (size_t at = unfilled[target]; at > 0 && at < channel->mNumKeys; at++)
            weights[at * targets + target] = weights[(at - 1) * targets + target];
}

static bool add_morphing(const clip *c, const struct aiMeshMorphAnim *channel)
{
    int node;
    if (!nmti_scene_find_node(c->scene, channel->mName.data, &node) ||
        c->scene->nodes[node].target_count == 0)
        return nmti_document_lose(c->scene->doc, "animation of morph targets that are missing");
    size_t targets = c->scene->nodes[node].target_count;
    size_t *unfilled = nmti_zalloc(c->task, targets, sizeof *unfilled);
    float *weights = nmti_zalloc(c->task, channel->mNumKeys, targets * sizeof *weights);
    if (!unfilled || !weights)
        return false;
    fill_weights(channel, targets, unfilled, weights);
    return add_channel(c, node, "weights", KEYS(channel->mKeys, channel->mNumKeys),
                       nmti_float_array(weights, targets * channel->mNumKeys, 1));
}

static bool add_clip(nmti_assimp_scene *scene, unsigned number)
{
    nmti_document *doc = scene->doc;
    const struct aiAnimation *source = scene->source->mAnimations[number];
    double rate = source->mTicksPerSecond > 0 ? source->mTicksPerSecond : USUAL_TICKS_PER_SECOND;
    clip c = {scene, doc->task, nmti_animation_begin(doc, number, source->mName.data),
              first_tick(source), rate};
    if (source->mNumMeshChannels > 0 && !nmti_document_lose(doc, "animation by whole meshes"))
        return false;
    for (unsigned i = 0; i < source->mNumChannels; i++)
        if (!add_movement(&c, source->mChannels[i]))
            return false;
    for (unsigned i = 0; i < source->mNumMorphMeshChannels; i++)
        if (!add_morphing(&c, source->mMorphMeshChannels[i]))
            return false;
    return nmti_animation_finish(&c.target);
}

bool nmti_scene_add_animations(nmti_assimp_scene *scene)
{
    for (unsigned i = 0; i < scene->source->mNumAnimations; i++)
        if (!add_clip(scene, i))
            return false;
    return true;
}
