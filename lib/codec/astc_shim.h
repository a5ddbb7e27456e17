/* A C wrapper for libastcenc, whose header is C++. The library must be loaded already. */
#ifndef NMTI_CODEC_ASTC_SHIM_H
#define NMTI_CODEC_ASTC_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nmti_astc_opts {
    uint32_t block_width, block_height;
    bool decodes; /* otherwise it encodes */
    bool srgb;    /* endpoints are then widened in another way */
    bool normals; /* X in red, green and blue, and Y in alpha */
    bool best;    /* search harder */
} nmti_astc_opts;

/* RGBA texels with no gap between rows, and the blocks that cover them. */
typedef struct nmti_astc_band {
    uint8_t *texels;
    uint32_t width, height;
    uint8_t *blocks; /* decoding only reads them */
    size_t size;     /* of the blocks, in bytes */
} nmti_astc_band;

/* One for a thread. NULL on failure, with `*fault` NULL if memory ran out. */
void *nmti_astc_context_new(const nmti_astc_opts *opts, const char **fault);
void nmti_astc_context_free(void *context);

/* Encodes or decodes, as the context was made to. Returns NULL, or else what went wrong. */
const char *nmti_astc_context_run(void *context, bool decodes, const nmti_astc_band *band);

#ifdef __cplusplus
}
#endif

#endif
