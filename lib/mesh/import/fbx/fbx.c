#include "mesh/import/fbx/fbx.h"

#include "mesh/import/fbx/scene.h"

static bool is_free_form(const nmti_fbx_object *object)
{
    return nmti_fbx_is(object, "Geometry", NULL) && !nmti_fbx_equal(object->subtype, "Mesh") &&
           !nmti_fbx_equal(object->subtype, "Shape") && !nmti_fbx_equal(object->subtype, "Line");
}

/* The objects that no other step reads. */
static bool report_the_rest(nmti_fbx_scene *scene)
{
    nmti_document *doc = scene->doc;
    unsigned cameras = 0, lights = 0;
    for (size_t i = 1; i < scene->file->object_count; i++) {
        const nmti_fbx_object *object = &scene->file->objects[i];
        if (is_free_form(object) && !nmti_document_lose(doc, "NURBS curves and surfaces"))
            return false;
        if (doc->opts.geometry_only)
            continue;
        cameras += nmti_fbx_is(object, "NodeAttribute", "Camera");
        lights += nmti_fbx_is(object, "NodeAttribute", "Light");
        if (nmti_fbx_is(object, "Deformer", "VertexCacheDeformer") &&
            !nmti_document_lose(doc, "a vertex cache"))
            return false;
        if (nmti_fbx_is(object, "Constraint", NULL))
            nmti_document_leave_out(doc, "constraints (bake the animation to keep their effect)");
        if (nmti_fbx_is(object, "NodeAttribute", "LodGroup"))
            nmti_document_leave_out(doc,
                                    "the switching of an LOD group (all its levels are shown)");
    }
    nmti_scene_report_cameras_and_lights(doc, cameras, lights);
    return true;
}

static bool has_geometry(const nmti_fbx_file *file)
{
    for (size_t i = 1; i < file->object_count; i++)
        if (nmti_fbx_is(&file->objects[i], "Model", NULL))
            return true;
    return false;
}

bool nmti_fbx_convert(nmti_document *doc, const nmti_fbx_file *file, const struct aiScene *source)
{
    nmti_fbx_scene scene = {.base = nmti_scene_begin(doc, source),
                            .task = doc->task,
                            .doc = doc,
                            .file = file,
                            .states =
                                nmti_zalloc(doc->task, file->object_count, sizeof *scene.states)};
    if (!source->mRootNode || !has_geometry(file))
        return nmti_fail(doc->task, NMT_ERR_INPUT, "has no geometry; export the model again");
    if (!scene.states || !report_the_rest(&scene) ||
        !(doc->opts.geometry_only || nmti_fbx_read_clips(&scene)) || !nmti_fbx_add_nodes(&scene))
        return false;
    for (size_t i = 1; i < scene.node_count; i++)
        if (!nmti_fbx_add_mesh(&scene, &scene.nodes[i]))
            return false;
    return nmti_fbx_bake_clips(&scene) && nmti_document_finish(doc, 1);
}
