#include "mesh/model.h"

#include "base/path.h"
#include "base/text.h"
#include "mesh/gltf/read.h"
#include "mesh/import/import.h"

static bool has_gltf_name(const char *path)
{
    const char *extension = nmti_path_extension(path);
    return nmti_equal_nocase(extension, "glb") || nmti_equal_nocase(extension, "gltf");
}

nmti_model *nmti_model_from_input(nmti_task *task, nmti_input file, const char *path,
                                  const nmti_model_opts *opts)
{
    nmti_model_opts chosen = opts ? *opts : (nmti_model_opts){0};
    nmti_model *model = NMTI_NEW(task, nmti_model);
    if (!model)
        return NULL;
    *model = (nmti_model){.task = task, .path = path};
    bool ok = nmti_is_gltf(file.bytes) || has_gltf_name(path)
                  ? nmti_gltf_read(model, file.bytes, &chosen)
                  : nmti_model_import(model, file, &chosen);
    return ok ? model : NULL;
}

bool nmt_is_model_name(const char *path)
{
    return has_gltf_name(path) || nmti_can_import(path);
}
