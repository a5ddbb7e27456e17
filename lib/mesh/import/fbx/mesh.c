/* Assimp makes one mesh for each material of a geometry, in order of first use, with a vertex for
 * each corner. That order leads back to the file's materials and control points. */
#include "mesh/import/fbx/scene.h"

#include <string.h>

#define MAX_MATERIALS 65536 /* of one model */

/* Each mesh's number for the material of each face, and that material's index in each mesh. */
static nmti_fbx_numbers sort_faces(nmti_task *task, nmti_fbx_geometry *g)
{
    const nmti_fbx_record *layer = nmti_fbx_child(g->object->record, "LayerElementMaterial");
    nmti_fbx_numbers faces = nmti_fbx_array(task, layer, "Materials");
    for (size_t m = 0; m < g->mesh_count; m++)
        g->meshes[m].mMaterialIndex = 0;
    for (size_t f = 0, found = 0, m = 0; f < faces.count; f++) {
        double stated = faces.values[f];
        unsigned slot = stated >= 0 && stated < MAX_MATERIALS ? (unsigned)stated : MAX_MATERIALS;
        if (found == 0 || g->meshes[m].mMaterialIndex != slot)
            for (m = 0; m < found && g->meshes[m].mMaterialIndex != slot;)
                m++;
        if (m == found && found < g->mesh_count)
            g->meshes[found++].mMaterialIndex = slot;
        m = m < found ? m : 0;
        faces.values[f] = (double)m;
    }
    return faces;
}

static bool is_at(struct aiVector3D vertex, const double *point)
{
    const double rounding = 1e-4;
    double distance =
        fabs(vertex.x - point[0]) + fabs(vertex.y - point[1]) + fabs(vertex.z - point[2]);
    return distance <= rounding * (rounding + fabs(point[0]) + fabs(point[1]) + fabs(point[2]));
}

/* False, with no error, if the meshes are not as expected. */
static bool find_control_points(nmti_task *task, nmti_fbx_geometry *g, nmti_fbx_numbers faces)
{
    nmti_fbx_numbers corners = nmti_fbx_array(task, g->object->record, "PolygonVertexIndex");
    nmti_fbx_numbers positions = nmti_fbx_array(task, g->object->record, "Vertices");
    size_t *filled = nmti_zalloc(task, g->mesh_count, sizeof *filled);
    g->point_count = positions.count / 3;
    g->points = nmti_alloc(task, g->mesh_count, sizeof *g->points);
    for (size_t m = 0; g->points && m < g->mesh_count; m++)
        g->points[m] = nmti_zalloc(task, g->meshes[m].mNumVertices, sizeof **g->points);
    bool ok = filled && g->points && nmti_running(task);
    for (size_t c = 0, face = 0; ok && c < corners.count; c++) {
        size_t m = face < faces.count ? (size_t)faces.values[face] : 0;
        bool ends_face = corners.values[c] < 0;
        double point = ends_face ? -corners.values[c] - 1 : corners.values[c];
        ok = point >= 0 && point < (double)g->point_count &&
             filled[m] < g->meshes[m].mNumVertices &&
             is_at(g->meshes[m].mVertices[filled[m]], positions.values + 3 * (size_t)point);
        if (ok)
            g->points[m][filled[m]++] = (uint32_t)point;
        face += ends_face;
    }
    for (size_t m = 0; ok && m < g->mesh_count; m++)
        ok = filled[m] == g->meshes[m].mNumVertices;
    nmti_free(task, corners.values);
    nmti_free(task, positions.values);
    return ok;
}

static bool read_deformers(nmti_fbx_scene *scene, const nmti_fbx_node *node, nmti_fbx_geometry *g,
                           nmti_fbx_numbers faces)
{
    if (scene->doc->opts.geometry_only || !nmti_fbx_count_inputs(g->object, "Deformer", NULL))
        return true;
    if (!find_control_points(scene->task, g, faces))
        return nmti_running(scene->task) &&
               nmti_document_lose(scene->doc, "a deformer that does not fit its mesh");
    return nmti_fbx_read_skin(scene, node, g) && nmti_fbx_read_shapes(scene, g);
}

static const nmti_fbx_geometry *read_geometry(nmti_fbx_scene *scene, const nmti_fbx_node *node,
                                              const nmti_fbx_object *object)
{
    nmti_fbx_geometry *g = NMTI_NEW(scene->task, nmti_fbx_geometry);
    struct aiMesh *meshes = nmti_alloc(scene->task, node->source->mNumMeshes, sizeof *meshes);
    if (!g || !meshes)
        return NULL;
    *g = (nmti_fbx_geometry){
        .object = object, .meshes = meshes, .mesh_count = node->source->mNumMeshes};
    for (size_t m = 0; m < g->mesh_count; m++) {
        meshes[m] = *scene->base.source->mMeshes[node->source->mMeshes[m]];
        meshes[m].mNumBones = meshes[m].mNumAnimMeshes = 0;
    }
    nmti_fbx_numbers faces = sort_faces(scene->task, g);
    bool ok = read_deformers(scene, node, g, faces);
    nmti_free(scene->task, faces.values);
    return ok && nmti_running(scene->task) ? g : NULL;
}

/* Reports the model's geometry that Assimp has not read. */
static bool check_geometry(nmti_fbx_scene *scene, const nmti_fbx_node *node)
{
    nmti_document *doc = scene->doc;
    const nmti_fbx_object *each;
    for (size_t at = 0; (each = nmti_fbx_input(node->model, &at, "Geometry", NULL));) {
        const nmti_fbx_record *record = each->record;
        if (node->source->mNumMeshes == 0 &&
            nmti_fbx_array(scene->task, record, "PolygonVertexIndex").count > 0 &&
            !nmti_document_lose(doc, "a damaged mesh"))
            return false;
        if (doc->opts.geometry_only)
            continue;
        if (nmti_fbx_number(nmti_fbx_child(record, "Smoothness"), 0, 0) > 0)
            nmti_document_leave_out(doc, "subdivision (the mesh is the control cage)");
        if (nmti_fbx_scalar(node->model, "Visibility", 1) == 0)
            nmti_document_leave_out(doc, "the hiding of meshes (all are shown)");
    }
    return nmti_running(scene->task);
}

/* The model's materials, in the order by which its faces count them. */
static bool assign_materials(nmti_fbx_scene *scene, const nmti_fbx_node *node,
                             struct aiMesh *meshes)
{
    size_t count = 0;
    const nmti_fbx_object **materials =
        nmti_alloc(scene->task, node->model->inputs.count + 1, sizeof(nmti_fbx_object *));
    for (size_t at = 0;
         materials && (materials[count] = nmti_fbx_input(node->model, &at, "Material", NULL));)
        count++;
    for (size_t m = 0; materials && m < node->geometry->mesh_count; m++)
        meshes[m].mMaterialIndex = nmti_fbx_material(
            scene, materials[NMTI_MIN(meshes[m].mMaterialIndex, count)], node->geometry->object);
    nmti_free(scene->task, materials);
    return nmti_running(scene->task);
}

/* Models that have the same geometry and materials are instances of one mesh. */
static bool add_instance(nmti_fbx_scene *scene, const nmti_fbx_node *node)
{
    size_t count = node->geometry->mesh_count;
    struct aiMesh *meshes = nmti_alloc(scene->task, count, sizeof *meshes);
    nmti_mesh_list list = {.before_bind = &node->geometric};
    if (!meshes || !nmti_mesh_list_begin(scene->task, &list, count))
        return false;
    memcpy(meshes, node->geometry->meshes, count * sizeof *meshes);
    if (!assign_materials(scene, node, meshes))
        return false;
    for (size_t m = 0; m < count; m++)
        nmti_mesh_list_add(&list, &meshes[m], node->source->mMeshes[m]);
    bool ok = nmti_scene_add_mesh(&scene->base, node->mesh_index, &list);
    nmti_free(scene->task, meshes);
    return ok;
}

bool nmti_fbx_add_mesh(nmti_fbx_scene *scene, nmti_fbx_node *node)
{
    size_t at = 0;
    const nmti_fbx_object *object = nmti_fbx_input(node->model, &at, "Geometry", NULL);
    if (!check_geometry(scene, node))
        return false;
    if (!object || node->source->mNumMeshes == 0)
        return true;
    bool alone = !nmti_fbx_input(node->model, &at, "Geometry", NULL);
    if (!alone &&
        !nmti_document_lose(scene->doc, "the materials and deformers of a node's second geometry"))
        return false;
    nmti_fbx_state *state = &scene->states[object->index];
    bool known = state->geometry && state->geometry->mesh_count == node->source->mNumMeshes;
    node->geometry = known && alone ? state->geometry : read_geometry(scene, node, object);
    if (alone)
        state->geometry = node->geometry;
    return node->geometry && nmti_fbx_check_bind_pose(scene, node) && add_instance(scene, node);
}
