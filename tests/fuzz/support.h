/* What the fuzz targets share. They go through the public calls, with files in memory. */
#ifndef TESTS_FUZZ_SUPPORT_H
#define TESTS_FUZZ_SUPPORT_H

#include "nmt.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An nmt_storage.write that keeps nothing. */
bool discard_output(void *user, const char *name, nmt_bytes content);

/* Aborts if a call failed without naming a cause, or blamed memory for a small file's faults. */
void expect_clear_outcome(nmt_status status, const nmt_error *error);

#endif
