#include "base/task.h"

#include <stdarg.h>
#include <stdio.h>

void nmti_record_error(nmti_task *task, nmt_status status, const nmt_remedy *remedy,
                       const char *format, ...)
{
    if (atomic_exchange(&task->failed, true))
        return;
    va_list args;
    va_start(args, format);
    task->error.status = status;
    task->error.remedy = remedy ? *remedy : (nmt_remedy){0};
    vsnprintf(task->error.message, sizeof task->error.message, format, args);
    va_end(args);
}

bool nmti_blame(nmti_task *task, const char *path)
{
    nmt_error cause = task->error;
    if (!cause.status)
        return false;
    atomic_store(&task->failed, false);
    task->error_names_file = true;
    return nmti_refuse(task, cause.status == NMT_ERR_KIND ? NMT_ERR_INPUT : cause.status,
                       &cause.remedy, "%s: %s", path, cause.message);
}

bool nmti_clear_error(nmti_task *task)
{
    if (task->error.status == NMT_ERR_MEMORY || task->error.status == NMT_ERR_STOPPED)
        return false;
    task->error = (nmt_error){0};
    task->error_names_file = false;
    atomic_store(&task->failed, false);
    return true;
}

bool nmt_stop_request(nmt_stop *stop)
{
    __atomic_store_n(&stop->requested, 1, __ATOMIC_SEQ_CST);
    return __atomic_load_n(&stop->unfinished_outputs, __ATOMIC_SEQ_CST) == 0;
}

bool nmti_running(nmti_task *task)
{
    if (task->job.stop && __atomic_load_n(&task->job.stop->requested, __ATOMIC_SEQ_CST))
        return nmti_fail(task, NMT_ERR_STOPPED, "stopped");
    return !atomic_load(&task->failed);
}

void nmti_emit(nmti_task *task, nmt_event event, const char *text, const nmt_remedy *remedy)
{
    const nmt_job *job = &task->job;
    nmti_lock(&task->lock);
    if (job->on_event)
        job->on_event(job->user, event, text);
    if (job->on_remedy && remedy && (remedy->tool || remedy->settings[0].option))
        job->on_remedy(job->user, remedy);
    nmti_unlock(&task->lock);
}

void nmti_say(nmti_task *task, nmt_event event, const nmt_remedy *remedy, const char *format, ...)
{
    char line[sizeof task->error.message];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    nmti_emit(task, event, line, remedy);
}

void nmti_progress(nmti_task *task, double fraction)
{
    if (!task->job.on_progress || !nmti_try_lock(&task->lock))
        return;
    task->job.on_progress(task->job.user, fraction);
    nmti_unlock(&task->lock);
}
