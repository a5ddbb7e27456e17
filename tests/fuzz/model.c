/* One model format, named by FUZZED. */
#include "base/axes.h"
#include "base/call.h"
#include "fuzz/scratch.h"
#include "mesh/import/obj.h"
#include "mesh/surface.h"

#include <string.h>

static const char model_of_materials[] = "mtllib model.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
                                         "vt 1 0\nvt 0 1\nusemtl planks\nf 1/1 2/2 3/3\n";

/* From memory of its exact size, where the sanitizer sees a read past the end. */
static void read_surfaces(const char *name, nmti_bytes file)
{
    nmti_task task;
    nmti_task_begin(&task, &(nmt_job){.threads = 1});
    size_t count;
    nmti_model *model = nmti_model_from_input(&task, (nmti_input){file, false}, name,
                                              &(nmti_model_opts){.geometry_only = true});
    bool ok = model && nmti_model_surfaces(model, &(nmti_surface_query){0}, &count);
    nmt_error error;
    expect_clear_outcome(nmti_task_end(&task, ok, &error), &error);
}

/* It is not ours to fuzz. */
static bool goes_to_assimp(nmti_bytes file)
{
    if (strcmp(FUZZED, "obj") != 0)
        return strcmp(FUZZED, "gltf") == 0 && !nmti_is_gltf(file);
    nmti_task task;
    nmti_task_begin(&task, NULL);
    nmti_text text;
    bool foreign =
        nmti_text_decode(&task, file, &text) && !nmti_obj_recognise(&task, text, "model.obj");
    nmti_task_end(&task, true, NULL);
    return foreign;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    nmti_bytes file = {data, size};
    if (goes_to_assimp(file))
        return 0;
    const char *name = "model." FUZZED;
    scratch_write(name, data, size);
    if (strcmp(FUZZED, "mtl") == 0)
        scratch_write(name = "model.obj", model_of_materials, sizeof model_of_materials - 1);
    else
        read_surfaces(name, file);

    /* The size picks the options, so that each seed stays an ordinary file. */
    nmt_bake_opts opts = {.overwrite = size & 32,
                          .normals = size & 2 ? NMT_NORMALS_ANGLE : NMT_NORMALS_KEEP,
                          .axes = nmti_axes_nth(size & 4 ? 9 : 0),
                          .flip_v = size & 8,
                          .optimize = size & 16};
    nmt_job job = {name, size & 1 ? "out.glb" : "out.gltf", .dry_run = true, .threads = 1};
    nmt_error error;
    expect_clear_outcome(nmt_bake_tangents(&job, &opts, NULL, &error), &error);
    return 0;
}
