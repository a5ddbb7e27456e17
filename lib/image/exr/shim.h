/* A C wrapper for OpenEXR's C++ reader, which decodes every compression. It starts no thread. */
#ifndef NMTI_IMAGE_EXR_SHIM_H
#define NMTI_IMAGE_EXR_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Set the file and part, and zero the rest. One thread at a time may use it. */
typedef struct nmti_exr_shim {
    const uint8_t *file;
    size_t file_size;
    int part;
    struct nmti_exr_opened *opened;
    bool out_of_memory;
    char error[256];
} nmti_exr_shim;

/* Interleaved rows as wide as the data window. */
typedef struct nmti_exr_rows {
    const char *channels[4]; /* NULL leaves a channel as it is */
    uint32_t channel_count;
    bool half;
    uint32_t y, count; /* from the top of the data window */
    uint8_t *pixels;
    size_t stride;
} nmti_exr_rows;

bool nmti_exr_shim_read(nmti_exr_shim *shim, const nmti_exr_rows *rows);
void nmti_exr_shim_close(void *shim);

#ifdef __cplusplus
}
#endif

#endif
