/* The meshes of one node become one glTF mesh. */
#include "mesh/basis/basis.h"
#include "mesh/import/scene.h"
#include "mesh/import/weld.h"

#include <stdio.h>
#include <string.h>

#define KEY_DIGITS 16 /* for each mesh of a list */

/* The faces of one topology in one of Assimp's meshes. */
typedef struct part {
    nmti_task *task;
    const struct aiMesh *mesh;
    nmti_influences influences;
    size_t corner_count;
    uint32_t *sources;  /* for each corner, Assimp's vertex */
    nmti_welded welded; /* of the corners */
    nmti_source_primitive source;
} part;

static bool has_topology(const struct aiFace *face, nmti_topology topology)
{
    return topology == NMTI_POLYGONS ? face->mNumIndices > 2
                                     : face->mNumIndices == (topology == NMTI_LINES ? 2 : 1);
}

/* A mesh with no faces is a cloud of points. */
static bool collect_faces(part *p)
{
    const struct aiMesh *mesh = p->mesh;
    bool cloud = !mesh->mNumFaces || !mesh->mFaces;
    size_t faces = cloud && p->source.topology == NMTI_POINTS && mesh->mNumVertices > 0;
    p->corner_count = faces * mesh->mNumVertices;
    for (unsigned f = 0; !cloud && f < mesh->mNumFaces; f++)
        if (has_topology(&mesh->mFaces[f], p->source.topology))
            faces++, p->corner_count += mesh->mFaces[f].mNumIndices;
    if (p->source.topology == NMTI_POLYGONS &&
        !nmti_check_triangle_count(p->task, p->corner_count - 2 * faces))
        return false;
    uint32_t *start = nmti_zalloc(p->task, faces + 1, sizeof *start), corner = 0;
    if (!start || !(p->sources = nmti_alloc(p->task, p->corner_count, sizeof *p->sources)))
        return false;
    p->source.face_count = faces;
    p->source.face_starts = start;
    for (; cloud && corner < p->corner_count; start[1] = ++corner)
        p->sources[corner] = corner;
    for (unsigned f = 0; !cloud && f < mesh->mNumFaces; f++) {
        const struct aiFace *face = &mesh->mFaces[f];
        if (!has_topology(face, p->source.topology))
            continue;
        for (unsigned i = 0; i < face->mNumIndices; i++)
            if ((p->sources[corner++] = face->mIndices[i]) >= mesh->mNumVertices)
                return nmti_fail(p->task, NMT_ERR_INPUT,
                                 "a vertex index is out of range; export the model again");
        *++start = corner;
    }
    return true;
}

/* Splits the vertices whose corners differ in this array. */
static bool split_by(part *p, const void *array, size_t item_size)
{
    if (!array)
        return true;
    size_t words = 1 + item_size / sizeof(uint32_t);
    uint32_t *keys = nmti_alloc(p->task, p->corner_count, words * sizeof *keys);
    for (size_t i = 0; keys && i < p->corner_count; i++) {
        keys[i * words] = p->welded.vertex_of ? p->welded.vertex_of[i] : 0;
        memcpy(&keys[i * words + 1], (const char *)array + p->sources[i] * item_size, item_size);
    }
    nmti_free(p->task, p->welded.vertex_of);
    nmti_free(p->task, p->welded.first_use);
    p->welded = (nmti_welded){0};
    bool ok = keys && nmti_weld_keys(p->task, keys, words, p->corner_count, &p->welded);
    nmti_free(p->task, keys);
    return ok;
}

/* Most of Assimp's readers give each corner a vertex of its own. Its own way of joining them loses
 * differences in colours and further UV sets. */
static bool join_corners(part *p)
{
    const struct aiMesh *m = p->mesh;
    if (p->corner_count > m->mNumVertices || p->source.topology == NMTI_POINTS)
        return nmti_weld_keys(p->task, p->sources, 1, p->corner_count, &p->welded);
    const size_t vector = sizeof(struct aiVector3D), influences = 4 * p->influences.sets;
    bool ok = split_by(p, m->mVertices, vector) && split_by(p, m->mNormals, vector) &&
              split_by(p, m->mTangents, vector) && split_by(p, m->mBitangents, vector) &&
              split_by(p, p->influences.joints, influences * sizeof(uint16_t)) &&
              split_by(p, p->influences.weights, influences * sizeof(float));
    for (int set = 0; ok && set < NMTI_IMPORT_SETS; set++)
        ok = split_by(p, m->mTextureCoords[set], vector) &&
             split_by(p, m->mColors[set], sizeof(struct aiColor4D));
    for (unsigned i = 0; ok && i < m->mNumAnimMeshes; i++)
        ok = split_by(p, m->mAnimMeshes[i]->mVertices, vector) &&
             split_by(p, m->mAnimMeshes[i]->mNormals, vector);
    return ok;
}

/* The first `size` bytes of each item of `array`, for the part's vertices. */
static void *gather(const part *p, const void *array, size_t stride, size_t size)
{
    char *items = array ? nmti_alloc(p->task, p->welded.vertex_count, size) : NULL;
    for (size_t v = 0; items && v < p->welded.vertex_count; v++)
        memcpy(items + v * size, (const char *)array + p->sources[p->welded.first_use[v]] * stride,
               size);
    return items;
}

static nmti_vec3 *gather_vectors(const part *p, const struct aiVector3D *vectors)
{
    return gather(p, vectors, sizeof *vectors, sizeof(nmti_vec3));
}

static bool check_finite(const part *p, const nmti_vec3 *positions)
{
    if (positions && !nmti_all_finite((const float *)positions, 3 * p->welded.vertex_count))
        return nmti_fail(p->task, NMT_ERR_INPUT,
                         "a position is NaN or infinite; export the model again");
    return nmti_running(p->task);
}

static nmti_vec4 *gather_tangents(const part *p)
{
    if (!p->source.normals || !p->mesh->mTangents || !p->mesh->mBitangents ||
        p->source.topology != NMTI_POLYGONS)
        return NULL;
    const nmti_vec3 *t = gather_vectors(p, p->mesh->mTangents);
    const nmti_vec3 *b = gather_vectors(p, p->mesh->mBitangents);
    nmti_vec4 *tangents = nmti_alloc(p->task, p->welded.vertex_count, sizeof *tangents);
    for (size_t v = 0; t && b && tangents && v < p->welded.vertex_count; v++) {
        nmti_vec3 unit = nmti_unit_or(t[v], (nmti_vec3){0});
        bool mirrored = nmti_dot(nmti_cross(p->source.normals[v], unit), b[v]) < 0;
        tangents[v] = (nmti_vec4){unit.x, unit.y, unit.z, mirrored ? -1 : 1};
    }
    return tangents;
}

static bool collect_vertices(part *p)
{
    const struct aiMesh *m = p->mesh;
    nmti_source_primitive *s = &p->source;
    s->corners = p->welded.vertex_of;
    s->vertex_count = p->welded.vertex_count;
    s->positions = gather_vectors(p, m->mVertices);
    s->normals = gather_vectors(p, m->mNormals);
    s->tangents = gather_tangents(p);
    for (int set = 0; set < NMTI_IMPORT_SETS; set++) {
        s->uvs[set] = gather(p, m->mTextureCoords[set], sizeof(struct aiVector3D), sizeof **s->uvs);
        s->colours[set] = gather(p, m->mColors[set], sizeof(struct aiColor4D), sizeof **s->colours);
    }
    return check_finite(p, s->positions);
}

static void add_influences(nmti_document *doc, const part *p, json_t *attributes)
{
    const size_t joints = 4 * sizeof(uint16_t), weights = 4 * sizeof(float);
    for (size_t set = 0, sets = p->influences.sets; set < sets; set++) {
        nmti_array array =
            nmti_float_array(gather(p, p->influences.joints + 4 * set, sets * joints, joints),
                             p->welded.vertex_count, 4);
        array.component = NMTI_U16;
        nmti_document_attribute(doc, attributes, "JOINTS", (int)set, array);
        array.data = gather(p, p->influences.weights + 4 * set, sets * weights, weights);
        array.component = NMTI_F32;
        nmti_document_attribute(doc, attributes, "WEIGHTS", (int)set, array);
    }
}

/* NULL where the normals do not change, as in every FBX file that Blender writes. */
static nmti_vec3 *normal_deltas(const part *p, const struct aiAnimMesh *target)
{
    const float rounding = 1e-6f;
    nmti_vec3 *deltas = p->source.normals ? gather_vectors(p, target->mNormals) : NULL;
    bool changes = false;
    for (size_t v = 0; deltas && v < p->welded.vertex_count; v++) {
        nmti_vec3 base = p->source.normals[v];
        deltas[v] = nmti_sub(nmti_unit_or(deltas[v], base), base);
        changes |= nmti_length(deltas[v]) > rounding;
    }
    return changes ? deltas : NULL;
}

/* Every primitive of a mesh needs the same number of targets: those it lacks move nothing. */
static bool add_target(nmti_document *doc, const part *p, json_t *primitive, size_t index)
{
    size_t count = p->welded.vertex_count;
    const struct aiAnimMesh *target =
        index < p->mesh->mNumAnimMeshes ? p->mesh->mAnimMeshes[index] : NULL;
    if (target && (target->mNumVertices != p->mesh->mNumVertices || !target->mVertices)) {
        if (!nmti_document_lose(doc, "a morph target that does not fit its mesh"))
            return false;
        target = NULL;
    }
    nmti_vec3 *deltas =
        target ? gather_vectors(p, target->mVertices) : nmti_zalloc(p->task, count, sizeof *deltas);
    bool relative = p->mesh->mMethod == aiMorphingMethod_MORPH_RELATIVE;
    for (size_t v = 0; deltas && target && !relative && v < count; v++)
        deltas[v] = nmti_sub(deltas[v], p->source.positions[v]);
    if (!check_finite(p, deltas))
        return false;
    json_t *json = json_object();
    nmti_document_attribute(doc, json, "POSITION", -1, nmti_float_array(deltas, count, 3));
    if (target && !relative)
        nmti_document_attribute(doc, json, "NORMAL", -1,
                                nmti_float_array(normal_deltas(p, target), count, 3));
    nmti_document_push(doc, primitive, "targets", json);
    return true;
}

static bool add_part(nmti_assimp_scene *scene, part *p, size_t target_count)
{
    if (!collect_faces(p))
        return false;
    if (p->source.face_count == 0)
        return true;
    if (p->mesh->mMaterialIndex < scene->material_count)
        p->source.material = &scene->materials[p->mesh->mMaterialIndex];
    json_t *primitive = join_corners(p) && collect_vertices(p)
                            ? nmti_document_primitive(scene->doc, &p->source)
                            : NULL;
    if (!primitive)
        return false;
    add_influences(scene->doc, p, json_object_get(primitive, "attributes"));
    for (size_t i = 0; i < target_count; i++)
        if (!add_target(scene->doc, p, primitive, i))
            return false;
    return nmti_running(p->task);
}

static void describe_targets(const nmti_assimp_scene *scene, json_t *json,
                             const struct aiMesh *mesh)
{
    nmti_document *doc = scene->doc;
    json_t *extras = json_object();
    for (unsigned i = 0; i < mesh->mNumAnimMeshes; i++) {
        const struct aiAnimMesh *target = mesh->mAnimMeshes[i];
        nmti_document_push(doc, extras, "targetNames", nmti_document_text(doc, target->mName.data));
        nmti_document_push(doc, json, "weights",
                           json_real(isfinite(target->mWeight) ? target->mWeight : 0));
    }
    nmti_gltf_set(doc->task, json, "extras", extras);
}

bool nmti_mesh_list_begin(nmti_task *task, nmti_mesh_list *list, size_t capacity)
{
    list->meshes = nmti_alloc(task, capacity, sizeof(struct aiMesh *));
    list->key = nmti_zalloc(task, (uint64_t)capacity + 1, KEY_DIGITS);
    return list->meshes && list->key;
}

void nmti_mesh_list_add(nmti_mesh_list *list, const struct aiMesh *mesh, unsigned number)
{
    if (!mesh || !mesh->mVertices || mesh->mNumVertices == 0)
        return;
    unsigned faces = mesh->mFaces ? mesh->mNumFaces : 0, face = 0;
    while (face < faces && mesh->mFaces[face].mNumIndices == 0)
        face++;
    if (faces > 0 && face == faces)
        return;
    snprintf(list->key + list->count * KEY_DIGITS, KEY_DIGITS + 1, "%08x%08x", number,
             mesh->mMaterialIndex);
    list->meshes[list->count++] = mesh;
}

static bool add_parts(nmti_assimp_scene *scene, int node, const nmti_mesh_list *list, bool skinned)
{
    static const nmti_topology topologies[] = {NMTI_POLYGONS, NMTI_LINES, NMTI_POINTS};
    nmti_skin skin = {.node = node, .before_bind = list->before_bind};
    for (size_t i = 0; i < list->count; i++) {
        part whole = {.task = scene->doc->task, .mesh = list->meshes[i]};
        if (skinned && !nmti_skin_bind(scene, &skin, whole.mesh, &whole.influences))
            return false;
        for (size_t s = 0; s < NMTI_COUNT(topologies); s++) {
            part p = whole;
            p.source.topology = topologies[s];
            if (!add_part(scene, &p, scene->nodes[node].target_count))
                return false;
        }
    }
    return !skinned || nmti_skin_finish(scene, &skin);
}

bool nmti_scene_add_mesh(nmti_assimp_scene *scene, int node, const nmti_mesh_list *list)
{
    nmti_document *doc = scene->doc;
    if (list->count == 0)
        return true;
    const struct aiMesh *most_targets = NULL;
    bool skinned = false;
    for (size_t i = 0; i < list->count && !doc->opts.geometry_only; i++) {
        skinned |= list->meshes[i]->mNumBones > 0;
        if (list->meshes[i]->mNumAnimMeshes > scene->nodes[node].target_count) {
            most_targets = list->meshes[i];
            scene->nodes[node].target_count = most_targets->mNumAnimMeshes;
        }
    }
    int mesh;
    if (skinned || !nmti_document_recall(doc, "meshes", list->key, &mesh)) {
        mesh = nmti_document_mesh(doc, list->meshes[0]->mName.data);
        nmti_document_remember(doc, "meshes", list->key, mesh);
        if (!add_parts(scene, node, list, skinned))
            return false;
        if (most_targets)
            describe_targets(scene, nmti_gltf_item(doc->model, "meshes", (size_t)mesh),
                             most_targets);
    }
    nmti_gltf_set(doc->task, nmti_gltf_item(doc->model, "nodes", (size_t)node), "mesh",
                  json_integer(mesh));
    return nmti_running(doc->task);
}
