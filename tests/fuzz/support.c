#include "fuzz/support.h"

#include <stdio.h>
#include <stdlib.h>

bool discard_output(void *user, const char *name, nmt_bytes content)
{
    (void)user, (void)name, (void)content;
    return true;
}

void expect_clear_outcome(nmt_status status, const nmt_error *error)
{
    if (status == NMT_ERR_MEMORY || status == NMT_ERR_INTERNAL ||
        (status != NMT_OK && !error->message[0])) {
        fprintf(stderr, "unclear failure: \"%s\"\n", error->message);
        abort();
    }
}
