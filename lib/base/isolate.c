#include "base/isolate.h"

#include "base/input.h"
#include "platform/process.h"

#include <string.h>

struct nmti_isolation {
    nmti_task *task;
    nmti_isolated_fn *work;
    void *self;
    nmti_child child;
};

typedef enum message_kind {
    MESSAGE_EVENT,
    MESSAGE_REMEDY, /* of the last event */
    MESSAGE_PART,
    MESSAGE_END, /* holds the nmt_error */
} message_kind;

typedef struct message {
    message_kind kind;
    nmt_event event;
    size_t size;
} message;

static void send_message(const nmti_isolation *isolation, message head, const void *body)
{
    nmti_child_send(&isolation->child, &head, sizeof head);
    nmti_child_send(&isolation->child, body, head.size);
}

static void send_event(void *isolation, nmt_event event, const char *text)
{
    send_message(isolation, (message){MESSAGE_EVENT, event, strlen(text) + 1}, text);
}

/* Its strings are constants, which both processes have at the same address. */
static void send_remedy(void *isolation, const nmt_remedy *remedy)
{
    send_message(isolation, (message){.kind = MESSAGE_REMEDY, .size = sizeof *remedy}, remedy);
}

void nmti_isolation_send(nmti_isolation *isolation, nmti_bytes part)
{
    send_message(isolation, (message){.kind = MESSAGE_PART, .size = part.size}, part.data);
}

void nmti_isolation_allow(nmti_isolation *isolation, uint64_t seconds, uint64_t bytes)
{
    nmti_child_limit(&isolation->child, seconds, bytes);
}

static void run_child(nmti_child *child, void *self)
{
    (void)child;
    nmti_isolation *isolation = self;
    nmti_task *task = isolation->task;
    task->job.on_event = send_event;
    task->job.on_remedy = send_remedy;
    task->job.on_progress = NULL;
    task->job.user = isolation;
    task->job.pool = NULL; /* the host's threads are not copied into the child */
    if (!isolation->work(isolation->self, isolation))
        nmti_fail_unexplained(task);
    send_message(isolation, (message){.kind = MESSAGE_END, .size = sizeof task->error},
                 &task->error);
}

static bool read_all(const nmti_isolation *isolation, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ptrdiff_t got = nmti_child_receive(&isolation->child, (char *)data + done, size - done);
        if (got < 0 || !nmti_running(isolation->task))
            return false;
        done += (size_t)got;
    }
    return true;
}

/* Opening a file again makes it this task's dependency, and guards it from the outputs. */
static bool replay_event(nmti_task *task, nmt_event event, const char *text)
{
    nmti_input input;
    if (event == NMT_EVENT_READ)
        return nmti_input_open(task, text, &input) || nmti_blame(task, text);
    nmti_emit(task, event, text, NULL);
    return true;
}

/* False with no error if the child died. */
static bool receive(const nmti_isolation *isolation, nmti_bytes **parts, size_t *count)
{
    nmti_task *task = isolation->task;
    size_t capacity = 0;
    for (message head; read_all(isolation, &head, sizeof head);) {
        void *body = nmti_alloc(task, head.size, 1);
        if (!body || !read_all(isolation, body, head.size))
            return false;
        if (head.kind == MESSAGE_END) {
            const nmt_error *error = body;
            return error->status == NMT_OK ||
                   nmti_refuse(task, error->status, &error->remedy, "%s", error->message);
        }
        if (head.kind == MESSAGE_EVENT && !replay_event(task, head.event, body))
            return false;
        if (head.kind == MESSAGE_REMEDY && task->job.on_remedy)
            task->job.on_remedy(task->job.user, body);
        if (head.kind == MESSAGE_PART) {
            if (!(*parts = nmti_reserve(task, *parts, &capacity, *count + 1, sizeof **parts)))
                return false;
            (*parts)[(*count)++] = (nmti_bytes){body, head.size};
        }
    }
    return false;
}

bool nmti_isolate(nmti_task *task, const char *who, nmti_isolated_fn *work, void *self,
                  nmti_bytes **parts, size_t *part_count)
{
    *parts = NULL, *part_count = 0;
    nmti_isolation isolation = {.task = task, .work = work, .self = self};
    if (!nmti_child_start(&isolation.child, run_child, &isolation))
        return nmti_fail_errno(task, "cannot start", who);
    bool ok = receive(&isolation, parts, part_count);
    bool late = nmti_child_end(&isolation.child, !nmti_running(task));
    return ok || nmti_fail(task, NMT_ERR_INPUT,
                           "%s %s on it, so it may be cut or corrupt; export the model again", who,
                           late ? "does not finish" : "crashes");
}
