#include "base/attempt.h"

#include <stdlib.h>
#include <string.h>

/* Not task memory, since callbacks run while the task is locked. */
typedef struct nmti_held_event {
    struct nmti_held_event *next;
    nmt_event event;
    nmt_remedy remedy;
    char text[];
} nmti_held_event;

static void hold_event(void *user, nmt_event event, const char *text)
{
    nmti_attempt *attempt = user;
    if (event == NMT_EVENT_READ) {
        if (attempt->job.on_event)
            attempt->job.on_event(attempt->job.user, event, text);
        return;
    }
    nmti_held_event *held = malloc(sizeof *held + strlen(text) + 1);
    attempt->lost_event |= !held;
    if (!held)
        return;
    *held = (nmti_held_event){.next = attempt->newest, .event = event};
    memcpy(held->text, text, strlen(text) + 1);
    attempt->newest = held;
}

static void hold_remedy(void *user, const nmt_remedy *remedy)
{
    nmti_attempt *attempt = user;
    if (!attempt->lost_event)
        attempt->newest->remedy = *remedy;
}

static void pass_progress(void *user, double fraction)
{
    const nmt_job *job = &((nmti_attempt *)user)->job;
    if (job->on_progress)
        job->on_progress(job->user, fraction);
}

void nmti_attempt_begin(nmti_attempt *attempt, nmti_task *task)
{
    *attempt = (nmti_attempt){.task = task, .job = task->job, .last_output = task->last_output};
    task->job.on_event = hold_event;
    task->job.on_remedy = hold_remedy;
    task->job.on_progress = pass_progress;
    task->job.user = attempt;
}

bool nmti_attempt_end(nmti_attempt *attempt, bool keep)
{
    nmti_task *task = attempt->task;
    nmti_held_event *oldest = NULL, *held;
    task->job = attempt->job;
    while ((held = attempt->newest)) {
        attempt->newest = held->next;
        held->next = oldest;
        oldest = held;
    }
    for (; (held = oldest); free(held)) {
        oldest = held->next;
        if (keep)
            nmti_emit(task, held->event, held->text, &held->remedy);
    }
    if (!keep)
        nmti_outputs_discard(task, attempt->last_output);
    return !attempt->lost_event || nmti_out_of_memory(task);
}
