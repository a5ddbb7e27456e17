/* The container of a PNG file: a signature, then chunks with checksums. */
#ifndef NMTI_IMAGE_PNG_CHUNKS_H
#define NMTI_IMAGE_PNG_CHUNKS_H

#include "base/output.h"
#include "image/checksum.h"

#define NMTI_PNG_SIGNATURE "\x89PNG\r\n\x1a\n"
#define NMTI_PNG_SIGNATURE_SIZE 8
#define NMTI_PNG_CHUNK_HEAD 8      /* length and type */
#define NMTI_PNG_CHUNK_OVERHEAD 12 /* and checksum */

typedef struct nmti_png_chunk {
    char type[5];
    size_t offset, end; /* of the whole chunk in the file */
    nmti_bytes data;
} nmti_png_chunk;

/* Reads the chunk at `offset`, and refuses one that the file does not hold whole. */
bool nmti_png_chunk_at(nmti_task *task, nmti_bytes file, size_t offset, nmti_png_chunk *chunk);

/* True if the chunk's type is among `types`, such as "tEXt zTXt". */
bool nmti_png_chunk_is(const nmti_png_chunk *chunk, const char *types);

/* The chunks that make colour-managed loaders change the samples. */
#define NMTI_PNG_COLOUR_CHUNKS "gAMA cHRM sRGB iCCP cICP mDCV cLLI mDCv cLLi"

/* Verifies the checksum, in constant memory. For data read in pieces, continue nmti_crc32() from
 * the type's. */
bool nmti_png_chunk_verify(nmti_task *task, const nmti_input *file, const nmti_png_chunk *chunk);
bool nmti_png_chunk_verify_crc(nmti_task *task, const nmti_png_chunk *chunk, uint32_t crc);

/* Fills in the length, type and checksum around `size` bytes of data at chunk + 8.
 * Returns the size of the whole. */
size_t nmti_png_chunk_seal(uint8_t *chunk, const char *type, size_t size);

bool nmti_png_chunk_write(nmti_output *output, const char *type, const void *data, size_t size);

#endif
