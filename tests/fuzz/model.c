/* One model format, named by FUZZED. */
#include "base/axes.h"
#include "base/call.h"
#include "base/path.h"
#include "fuzz/support.h"
#include "mesh/import/obj.h"
#include "mesh/surface.h"

#include <string.h>

static const char model_of_materials[] = "mtllib model.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n"
                                         "vt 1 0\nvt 0 1\nusemtl planks\nf 1/1 2/2 3/3\n";

/* One texel of a flat normal map. */
static const uint8_t flat_png[] = {137, 80,  78,  71,  13,  10, 26, 10, 0,   0,   0,  13, 73,  72,
                                   68,  82,  0,   0,   0,   1,  0,  0,  0,   1,   8,  2,  0,   0,
                                   0,   144, 119, 83,  222, 0,  0,  0,  12,  73,  68, 65, 84,  120,
                                   156, 99,  104, 104, 248, 15, 0,  3,  131, 2,   0,  0,  165, 251,
                                   137, 0,   0,   0,   0,   73, 69, 78, 68,  174, 66, 96, 130};

/* The fuzzed file is also the MTL file, and every PNG file that a model names exists. */
static bool read_file(void *fuzzed, const char *name, nmt_bytes *content)
{
    bool is_png = strcmp(nmti_path_extension(name), "png") == 0 && strncmp(name, "out", 3) != 0;
    *content = is_png ? (nmt_bytes){flat_png, sizeof flat_png} : *(const nmt_bytes *)fuzzed;
    return is_png || strcmp(name, "model." FUZZED) == 0;
}

static void read_surfaces(const nmt_job *job, nmti_bytes file)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    size_t count;
    nmti_model *model = nmti_model_from_input(&task, (nmti_input){file, false}, job->input,
                                              &(nmti_model_opts){.geometry_only = true});
    bool ok = model && nmti_model_surfaces(model, &(nmti_surface_query){0}, &count);
    nmt_error error;
    expect_clear_outcome(nmti_task_end(&task, ok, &error), &error);
}

/* Assimp and Draco are not ours to fuzz, and each run of them starts a process. */
static bool needs_other_library(nmti_bytes file)
{
    if (strcmp(FUZZED, "gltf") == 0)
        return !nmti_is_gltf(file) ||
               nmti_find_bytes(file.data, file.size, "KHR_draco", strlen("KHR_draco"));
    if (strcmp(FUZZED, "mtl") == 0)
        return false;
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
    if (needs_other_library(file))
        return 0;
    nmt_storage storage = {
        .read = read_file, .write = discard_output, .user = &(nmt_bytes){data, size}};
    nmt_job job = {"model." FUZZED, size & 1 ? "out.glb" : "out.gltf", .threads = 1,
                   .storage = &storage};
    if (strcmp(FUZZED, "mtl") == 0) {
        job.input = "model.obj";
        storage.input =
            (nmt_bytes){(const uint8_t *)model_of_materials, sizeof model_of_materials - 1};
    } else if (size % 3 == 0) {
        read_surfaces(&job, file);
        return 0;
    }

    /* The size picks the job and its options, so that each seed stays an ordinary file. */
    nmt_bake_opts opts = {.overwrite = size & 32,
                          .normals = size & 2 ? NMT_NORMALS_ANGLE : NMT_NORMALS_KEEP,
                          .axes = nmti_axes_nth(size & 4 ? 9 : 0),
                          .flip_v = size & 8,
                          .optimize = size & 16};
    nmt_error error;
    expect_clear_outcome(nmt_bake_tangents(&job, &opts, NULL, &error), &error);
    return 0;
}
