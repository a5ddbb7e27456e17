#include "base/threads.h"

_Static_assert(NMT_MAX_THREADS <= NMTI_MOST_THREADS, "the platform can start them all");

/* A turn usually comes within microseconds: sooner than a sleeping thread could be woken. */
#define SPINS_BEFORE_SLEEP 4000

int nmt_core_count(void)
{
    return nmti_os_core_count();
}

typedef struct team {
    nmti_task *task;
    size_t count, grain;
    nmti_range_fn *work;
    void *self;
    atomic_size_t next;
    atomic_int workers;
} team;

static void take_ranges(void *shared)
{
    team *t = shared;
    int worker = atomic_fetch_add(&t->workers, 1);
    while (nmti_running(t->task)) {
        size_t begin = atomic_fetch_add(&t->next, t->grain);
        if (begin >= t->count)
            break;
        t->work(t->self, begin, NMTI_MIN(begin + t->grain, t->count), worker);
    }
}

bool nmti_parallel_on(nmti_task *task, int limit, size_t count, size_t grain, nmti_range_fn *work,
                      void *self)
{
    team t = {
        .task = task, .count = count, .grain = NMTI_MAX(grain, 1), .work = work, .self = self};
    size_t wanted = NMTI_MIN((count + t.grain - 1) / t.grain, (size_t)limit);
    const nmt_thread_pool *pool = task->job.pool;
    if (wanted > 1 && pool)
        pool->run(pool->user, (int)wanted, take_ranges, &t);
    else
        nmti_os_run_threads((int)wanted, take_ranges, &t);
    return nmti_running(task);
}

bool nmti_parallel_for(nmti_task *task, size_t count, size_t grain, nmti_range_fn *work, void *self)
{
    return nmti_parallel_on(task, task->job.threads, count, grain, work, self);
}

void nmti_turn_wait(nmti_turnstile *turnstile, unsigned turn)
{
    for (int spin = 0; spin < SPINS_BEFORE_SLEEP; spin++) {
        if (atomic_load(&turnstile->turn) == turn)
            return;
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
    }
    atomic_fetch_add(&turnstile->sleepers, 1);
    for (unsigned now; (now = atomic_load(&turnstile->turn)) != turn;)
        nmti_os_wait(&turnstile->turn, now, turn);
    atomic_fetch_sub(&turnstile->sleepers, 1);
}

void nmti_turn_pass(nmti_turnstile *turnstile)
{
    unsigned turn = atomic_fetch_add(&turnstile->turn, 1) + 1;
    if (atomic_load(&turnstile->sleepers) > 0)
        nmti_os_wake(&turnstile->turn, turn);
}
