#include "pipeline/faces.h"

bool nmti_surfaces_with_uvs(nmti_model *model, const nmti_surface_query *query, bool instances,
                            nmti_surfaces *found)
{
    /* For each mesh, one more than the last of its primitives that has been met. */
    size_t *met = nmti_zalloc(model->task, nmti_model_mesh_count(model), sizeof *met), count,
           kept = 0;
    nmti_surface *all = met ? nmti_model_surfaces(model, query, &count) : NULL;
    if (!all)
        return false;
    for (size_t i = 0; i < count; i++) {
        bool is_new = all[i].primitive >= met[all[i].mesh];
        if (is_new)
            met[all[i].mesh] = all[i].primitive + 1;
        if (all[i].geometry.uvs && (is_new || instances))
            all[kept++] = all[i];
    }
    *found = (nmti_surfaces){all, kept};
    return true;
}

bool nmti_choose_faces(nmti_model *model, const nmti_surface_query *query, bool instances,
                       nmti_surfaces *found)
{
    return nmti_surfaces_with_uvs(model, query, instances, found) &&
           (found->count > 0 ||
            nmti_refuse(model->task, NMT_ERR_INPUT,
                        NMTI_TRY(NMTI_CHANGE(UV_SET, NULL, "or unwrap the mesh")),
                        "the faces have no UVs"));
}
