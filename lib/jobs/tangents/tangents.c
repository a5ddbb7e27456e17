/* The whole job of bake-tangents. */
#include "base/axes.h"
#include "base/call.h"
#include "mesh/reorient.h"
#include "mesh/write.h"
#include "pipeline/model_tangents.h"
#include "pipeline/open_model.h"

static bool check_options(nmti_task *task, const nmt_bake_opts *opts)
{
    nmt_tangents basis = opts->basis.tangents;
    if ((unsigned)opts->normals > NMT_NORMALS_FLAT || (unsigned)basis > NMT_TANGENTS_DERIVATIVE ||
        !nmti_axes_valid(opts->axes) || (opts->has_uv_set && opts->uv_set < 0) ||
        (opts->has_crease && !(opts->crease >= 0 && opts->crease <= NMTI_NO_CREASE)))
        return nmti_fail(task, NMT_ERR_ARGUMENT, "an option is out of range");
    if (basis == NMT_TANGENTS_DERIVATIVE)
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "the derivative basis has no tangents to bake; use mikktspace, lengyel or "
                         "seamless");
    if (opts->has_crease && opts->normals == NMT_NORMALS_FLAT)
        return nmti_refuse(task, NMT_ERR_ARGUMENT, NMTI_TRY(NMTI_REMOVE(CREASE)),
                           "flat normals have no crease angle");
    return basis != NMT_TANGENTS_STORED || !nmti_recomputes_tangents(opts) ||
           nmti_refuse(task, NMT_ERR_ARGUMENT, NMTI_TRY(NMTI_REMOVE(BASIS, "stored")),
                       "the stored tangents cannot be kept, as the other options recompute them");
}

static bool bake(nmti_task *task, const nmt_bake_opts *opts, nmt_bake_result *result)
{
    if (!check_options(task, opts) || !nmti_check_model_output(task))
        return false;
    nmti_model *model =
        nmti_open_model(task, task->job.input,
                        (nmti_model_opts){.root = opts->root, .allow_loss = opts->allow_loss});
    bool kept_reversed;
    if (!model || !nmti_model_make_tangents(model, opts, result, &kept_reversed))
        return false;
    if (result->kept)
        nmti_note_with(task, NMTI_TRY(NMTI_ADD(OVERWRITE, NULL, "to recompute them")),
                       "kept the stored tangents%s",
                       kept_reversed ? ", whose bitangents are reversed" : "");
    model->embedding = opts->embed ? NMTI_EMBED_ALL : NMTI_EMBED_OUTSIDE;
    return nmti_model_map_axes(model, opts->axes) && (!opts->flip_v || nmti_model_flip_v(model)) &&
           nmti_model_write(model);
}

nmt_status nmt_bake_tangents(const nmt_job *job, const nmt_bake_opts *opts, nmt_bake_result *result,
                             nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmt_bake_result counts = {0};
    bool ok = bake(&task, opts ? opts : &(nmt_bake_opts){0}, &counts);
    if (result)
        *result = counts;
    return nmti_task_end(&task, ok, err);
}
