/* The headers of a DDS file. */
#ifndef NMTI_IMAGE_TEXTURE_DDS_H
#define NMTI_IMAGE_TEXTURE_DDS_H

#include "image/tag.h"
#include "image/texture/texture.h"

#define NMTI_DDS_MAGIC NMTI_FOURCC('D', 'D', 'S', ' ')
#define NMTI_DDS_DX10 NMTI_FOURCC('D', 'X', '1', '0')
#define NMTI_DDS_SIGNATURE NMTI_FOURCC('N', 'M', 'T', '2')
#define NMTI_DDS_HEADER_SIZE 124
#define NMTI_DDS_FORMAT_SIZE 32

/* In nmti_dds_header.flags */
#define NMTI_DDSD_REQUIRED 0x1007u
#define NMTI_DDSD_PITCH 0x8u
#define NMTI_DDSD_MIPMAPCOUNT 0x20000u
#define NMTI_DDSD_LINEARSIZE 0x80000u

/* In nmti_dds_header.format.flags */
#define NMTI_DDPF_ALPHAPIXELS 0x1u
#define NMTI_DDPF_ALPHA 0x2u
#define NMTI_DDPF_FOURCC 0x4u
#define NMTI_DDPF_RGB 0x40u
#define NMTI_DDPF_LUMINANCE 0x20000u
#define NMTI_DDPF_BUMPDUDV 0x80000u
#define NMTI_DDPF_NORMAL 0x80000000u

/* In nmti_dds_header.caps and caps2 */
#define NMTI_DDSCAPS_COMPLEX 0x8u
#define NMTI_DDSCAPS_TEXTURE 0x1000u
#define NMTI_DDSCAPS_MIPMAP 0x400000u
#define NMTI_DDSCAPS2_FACES 0xfc00u
#define NMTI_DDSCAPS2_VOLUME 0x200000u

/* In nmti_dds_header.dx10 */
#define NMTI_DDS_TEXTURE_2D 3
#define NMTI_DDS_TEXTURE_3D 4
#define NMTI_DDS_MISC_CUBE 0x4u
#define NMTI_DDS_ALPHA_PREMULTIPLIED 2

typedef struct nmti_dds_header {
    uint32_t magic, size, flags, height, width, pitch, depth, levels;
    /* The first 36 of 44 reserved bytes. The last 8 are for the signature of a tool. */
    struct {
        char key[sizeof NMTI_CONVENTION_TAG], convention[4], encoding[12];
    } tag;
    uint32_t signature, checksum; /* of the first level, if the signature is ours */
    struct {
        uint32_t size, flags, fourcc, bits, masks[4];
    } format;
    uint32_t caps, caps2, unused[3];
    struct {
        uint32_t dxgi, dimension, misc, layers, alpha_mode;
    } dx10; /* only if the fourcc is NMTI_DDS_DX10 */
} nmti_dds_header;

_Static_assert(offsetof(nmti_dds_header, dx10) == 4 + NMTI_DDS_HEADER_SIZE, "as in the file");

static inline bool nmti_dds_is_dx10(const nmti_dds_header *header)
{
    return header->format.flags & NMTI_DDPF_FOURCC && header->format.fourcc == NMTI_DDS_DX10;
}

static inline size_t nmti_dds_header_size(const nmti_dds_header *header)
{
    return nmti_dds_is_dx10(header) ? sizeof *header : offsetof(nmti_dds_header, dx10);
}

#endif
