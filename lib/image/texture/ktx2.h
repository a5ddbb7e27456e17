/* The headers of a KTX2 file. */
#ifndef NMTI_IMAGE_TEXTURE_KTX2_H
#define NMTI_IMAGE_TEXTURE_KTX2_H

#include "image/texture/texture.h"

#define NMTI_KTX2_IDENTIFIER "\xabKTX 20\xbb\r\n\x1a\n"
#define NMTI_KTX2_ORIENTATION_KEY "KTXorientation"

enum {
    NMTI_KTX2_PLAIN = 0,
    NMTI_KTX2_ZSTD = 2
};

typedef struct nmti_ktx2_header {
    uint8_t identifier[sizeof NMTI_KTX2_IDENTIFIER - 1];
    uint32_t vulkan, type_size, width, height, depth, layers, faces, levels, scheme;
    uint32_t descriptor_at, descriptor_size, pairs_at, pairs_size;
    uint64_t global_at, global_size;
} nmti_ktx2_header;

/* One for each level follows the header. */
typedef struct nmti_ktx2_level {
    uint64_t at, size, uncompressed_size;
} nmti_ktx2_level;

_Static_assert(sizeof(nmti_ktx2_header) == 80, "as in the file");

/* A key and its value follow their length, and are padded to four bytes. */
static inline size_t nmti_ktx2_pair_size(size_t length)
{
    return sizeof(uint32_t) + (length + 3) / 4 * 4;
}

#endif
