/* Threads, and what they wait on. */
#ifndef NMTI_PLATFORM_THREAD_H
#define NMTI_PLATFORM_THREAD_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#define NMTI_MOST_THREADS 256

typedef pthread_mutex_t nmti_mutex;

void nmti_mutex_init(nmti_mutex *mutex);
void nmti_mutex_destroy(nmti_mutex *mutex);
void nmti_lock(nmti_mutex *mutex);
bool nmti_try_lock(nmti_mutex *mutex);
void nmti_unlock(nmti_mutex *mutex);

/* The cores that this process may use, within any CPU quota of its container. */
int nmti_os_core_count(void);

/* Calls `work(self)` on up to `count` threads, the caller's among them, and waits for all. */
void nmti_os_run_threads(int count, void (*work)(void *self), void *self);

/* Sleeps if `*value` is still `seen`, until it is woken for `wanted`. It may wake sooner. */
void nmti_os_wait(atomic_uint *value, unsigned seen, unsigned wanted);
void nmti_os_wake(atomic_uint *value, unsigned now);

#endif
