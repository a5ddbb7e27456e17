/* Blend shapes become the morph targets of Assimp's meshes. */
#include "mesh/import/fbx/scene.h"

#include <stdio.h>

#define FULL 100.0 /* percent */

double nmti_fbx_rest_percent(const nmti_fbx_channel *channel)
{
    const nmti_fbx_record *field = nmti_fbx_child(channel->object->record, "DeformPercent");
    return nmti_fbx_number(nmti_fbx_own_property(channel->object, "DeformPercent"),
                           NMTI_FBX_FIRST_VALUE, nmti_fbx_number(field, 0, 0));
}

/* The mesh itself counts as one more shape, at 0 percent. */
static double full_at(const nmti_fbx_channel *channel, size_t shape)
{
    return shape < channel->target_count ? channel->full_at[shape] : 0;
}

/* The nearest shape beyond `percent`, going up (1) or down (-1); or NMTI_NONE. */
static size_t neighbour(const nmti_fbx_channel *channel, double percent, int direction)
{
    size_t nearest = NMTI_NONE;
    double least = INFINITY;
    for (size_t shape = 0; shape <= channel->target_count; shape++) {
        double distance = direction * (full_at(channel, shape) - percent);
        if (distance > 0 && distance < least)
            least = distance, nearest = shape;
    }
    return nearest;
}

/* The two shapes around `percent` are blended. Beyond the ends, the last two are extrapolated. */
void nmti_fbx_channel_weights(const nmti_fbx_channel *channel, double percent, float *weights)
{
    weights += channel->first_target;
    for (size_t shape = 0; shape < channel->target_count; shape++)
        weights[shape] = 0;
    size_t upper = neighbour(channel, percent, 1);
    if (upper == NMTI_NONE)
        upper = neighbour(channel, nextafter(percent, INFINITY), -1);
    size_t lower = neighbour(channel, full_at(channel, upper), -1);
    if (lower == NMTI_NONE)
        upper = neighbour(channel, full_at(channel, lower = upper), 1);
    if (lower == NMTI_NONE || upper == NMTI_NONE)
        return;
    double t =
        (percent - full_at(channel, lower)) / (full_at(channel, upper) - full_at(channel, lower));
    if (lower < channel->target_count)
        weights[lower] = (float)(1 - t);
    if (upper < channel->target_count)
        weights[upper] = (float)t;
}

/* For each control point. NULL if the shape has no such array. */
static nmti_vec3 *read_deltas(nmti_task *task, const nmti_fbx_geometry *g,
                              const nmti_fbx_object *shape, const char *name)
{
    nmti_fbx_numbers points = nmti_fbx_array(task, shape->record, "Indexes");
    nmti_fbx_numbers sparse = nmti_fbx_array(task, shape->record, name);
    nmti_vec3 *deltas = sparse.count ? nmti_zalloc(task, g->point_count, sizeof *deltas) : NULL;
    for (size_t i = 0; deltas && i < NMTI_MIN(points.count, sparse.count / 3); i++) {
        const double *d = sparse.values + 3 * i;
        if (points.values[i] >= 0 && points.values[i] < (double)g->point_count)
            deltas[(size_t)points.values[i]] = (nmti_vec3){(float)d[0], (float)d[1], (float)d[2]};
    }
    nmti_free(task, points.values);
    nmti_free(task, sparse.values);
    return deltas;
}

static struct aiVector3D *moved(nmti_task *task, const struct aiVector3D *base, size_t count,
                                const uint32_t *points, const nmti_vec3 *deltas)
{
    struct aiVector3D *result = nmti_alloc(task, count, sizeof *result);
    for (size_t v = 0; result && v < count; v++) {
        nmti_vec3 d = deltas ? deltas[points[v]] : (nmti_vec3){0};
        result[v] = (struct aiVector3D){base[v].x + d.x, base[v].y + d.y, base[v].z + d.z};
    }
    return result;
}

/* Blender keeps a shape key's vertex group where other programs keep the in-betweens' percentages.
 */
static void apply_mask(nmti_task *task, const nmti_fbx_geometry *g, const nmti_fbx_object *shape,
                       nmti_fbx_numbers mask, nmti_vec3 *deltas)
{
    nmti_fbx_numbers points = nmti_fbx_array(task, shape->record, "Indexes");
    for (size_t i = 0; deltas && points.count == mask.count && i < mask.count; i++)
        if (points.values[i] >= 0 && points.values[i] < (double)g->point_count) {
            nmti_vec3 *delta = &deltas[(size_t)points.values[i]];
            *delta = nmti_scale(*delta, (float)(mask.values[i] / FULL));
        }
    nmti_free(task, points.values);
}

static bool add_target(nmti_task *task, nmti_fbx_geometry *g, const nmti_fbx_object *shape,
                       nmti_bytes name, nmti_fbx_numbers mask)
{
    nmti_vec3 *positions = read_deltas(task, g, shape, "Vertices");
    nmti_vec3 *normals = read_deltas(task, g, shape, "Normals");
    if (mask.count > 0)
        apply_mask(task, g, shape, mask, positions);
    for (size_t m = 0; m < g->mesh_count; m++) {
        struct aiMesh *mesh = &g->meshes[m];
        struct aiAnimMesh *target = NMTI_NEW(task, struct aiAnimMesh);
        if (!target)
            return false;
        snprintf(target->mName.data, sizeof target->mName.data, "%.*s",
                 (int)NMTI_MIN(name.size, sizeof target->mName.data), (const char *)name.data);
        target->mNumVertices = mesh->mNumVertices;
        target->mVertices =
            moved(task, mesh->mVertices, mesh->mNumVertices, g->points[m], positions);
        if (normals && mesh->mNormals)
            target->mNormals =
                moved(task, mesh->mNormals, mesh->mNumVertices, g->points[m], normals);
        mesh->mAnimMeshes[mesh->mNumAnimMeshes++] = target;
    }
    nmti_free(task, positions);
    nmti_free(task, normals);
    return nmti_running(task);
}

static bool list_channel(nmti_task *task, nmti_fbx_geometry *g, const nmti_fbx_object *object)
{
    size_t count = nmti_fbx_count_inputs(object, "Geometry", "Shape");
    g->channels = nmti_reserve(task, g->channels, &g->channel_capacity, g->channel_count + 1,
                               sizeof *g->channels);
    double *percentages = nmti_alloc(task, count, sizeof *percentages);
    if (!g->channels || !percentages)
        return false;
    g->channels[g->channel_count++] =
        (nmti_fbx_channel){object, g->target_count, count, percentages};
    g->target_count += count;
    return true;
}

static bool add_channel(nmti_fbx_scene *scene, nmti_fbx_geometry *g,
                        const nmti_fbx_channel *channel)
{
    nmti_fbx_numbers stated = nmti_fbx_array(scene->task, channel->object->record, "FullWeights");
    size_t count = channel->target_count;
    bool is_mask = scene->base.from_blender && count == 1;
    for (size_t at = 0, i = 0; i < count; i++) {
        const nmti_fbx_object *shape = nmti_fbx_input(channel->object, &at, "Geometry", "Shape");
        channel->full_at[i] = !is_mask && stated.count == count
                                  ? stated.values[i]
                                  : FULL * (double)(i + 1) / (double)count;
        bool own_name = count > 1 || channel->object->name.size == 0;
        if (!add_target(scene->task, g, shape, own_name ? shape->name : channel->object->name,
                        is_mask ? stated : (nmti_fbx_numbers){0}))
            return false;
    }
    return true;
}

bool nmti_fbx_read_shapes(nmti_fbx_scene *scene, nmti_fbx_geometry *g)
{
    nmti_task *task = scene->task;
    const nmti_fbx_object *deformer, *object;
    for (size_t d = 0; (deformer = nmti_fbx_input(g->object, &d, "Deformer", "BlendShape"));)
        for (size_t c = 0;
             (object = nmti_fbx_input(deformer, &c, "Deformer", "BlendShapeChannel"));)
            if (!list_channel(task, g, object))
                return false;
    float *weights = nmti_alloc(task, g->target_count, sizeof *weights);
    for (size_t m = 0; m < g->mesh_count; m++)
        g->meshes[m].mAnimMeshes = nmti_alloc(task, g->target_count, sizeof(struct aiAnimMesh *));
    if (!weights || !nmti_running(task))
        return false;
    for (size_t c = 0; c < g->channel_count; c++) {
        if (!add_channel(scene, g, &g->channels[c]))
            return false;
        nmti_fbx_channel_weights(&g->channels[c], nmti_fbx_rest_percent(&g->channels[c]), weights);
    }
    for (size_t m = 0; m < g->mesh_count; m++)
        for (size_t t = 0; t < g->target_count; t++)
            g->meshes[m].mAnimMeshes[t]->mWeight = weights[t];
    return true;
}
