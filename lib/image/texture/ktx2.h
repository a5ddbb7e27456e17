/* The headers of a KTX2 file. */
#ifndef NMTI_IMAGE_TEXTURE_KTX2_H
#define NMTI_IMAGE_TEXTURE_KTX2_H

#include "image/texture/ktx_head.h"

#define NMTI_KTX2_IDENTIFIER "\xabKTX 20\xbb\r\n\x1a\n"

enum {
    NMTI_KTX2_PLAIN = 0,
    NMTI_KTX2_BASIS_LZ = 1,
    NMTI_KTX2_ZSTD = 2
};

/* In the data format descriptor, from the Khronos Data Format Specification 1.3. */
enum {
    NMTI_KTX2_TRANSFER_LINEAR = 1,
    NMTI_KTX2_TRANSFER_SRGB = 2,
    NMTI_KTX2_UASTC_RGB = 0, /* the channel of UASTC's one sample */
    NMTI_KTX2_UASTC_RGBA = 3,
    NMTI_KTX2_UASTC_RRR = 4,
    NMTI_KTX2_UASTC_RRRG = 5,
    NMTI_KTX2_UASTC_RG = 6,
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

#endif
