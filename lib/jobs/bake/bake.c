/* The public call of bake-maps, on files. */
#include "jobs/bake/bake.h"

#include "base/call.h"
#include "mesh/write.h"

nmt_status nmt_bake_maps(const nmt_job *job, const nmt_bake_maps_opts *opts,
                         nmt_bake_maps_result *result, nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmti_baker b = {.task = &task};
    if (opts)
        b.opts = *opts;
    bool ok = nmti_bake_settle_options(&b) && nmti_bake_settle_output(&b) && nmti_bake_load(&b) &&
              nmti_bake_run(&b) && (!b.to_model || nmti_model_write(b.model));
    if (result)
        *result = b.result;
    return nmti_task_end(&task, ok, err);
}
