/* A copy of this process, which sends bytes back through a pipe. */
#ifndef NMTI_PLATFORM_PROCESS_H
#define NMTI_PLATFORM_PROCESS_H

#include "platform/file.h"

typedef struct nmti_child {
    int id;
    nmti_file pipe;
    uint64_t inherited_bytes, most_seconds, most_bytes; /* set only in the child */
} nmti_child;

/* The child runs `work` and exits. It has no standard streams and no signal handlers.
 * Sets errno on failure. */
bool nmti_child_start(nmti_child *child, void (*work)(nmti_child *child, void *self), void *self);

/* For the child. A limit is on all its processor time, or on its further memory; 0 lifts it. */
void nmti_child_send(const nmti_child *child, const void *data, size_t size);
void nmti_child_limit(const nmti_child *child, uint64_t seconds, uint64_t bytes);

/* Waits a moment for up to `size` bytes. Returns how many came, or -1 once no more can come. */
ptrdiff_t nmti_child_receive(const nmti_child *child, void *data, size_t size);

/* Waits for the child to end. True if it ran out of time. */
bool nmti_child_end(const nmti_child *child, bool kill_it);

#endif
