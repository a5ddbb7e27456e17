/* The ways to split a 4x4 block into subsets. A partition has two bits for each texel: its subset.
 */
#ifndef NMTI_CODEC_PARTITIONS_H
#define NMTI_CODEC_PARTITIONS_H

#include <stdint.h>

#define NMTI_MAX_SUBSETS 3

/* For two subsets, then for three. An anchor is a texel whose index is stored without its high bit.
 */
#define NMTI_BC7_PARTITIONS 64
extern const uint32_t nmti_bc7_partitions[2 * NMTI_BC7_PARTITIONS];
extern const uint16_t nmti_bc7_anchors[2 * NMTI_BC7_PARTITIONS];

/* Those of ASTC that UASTC has, in its three lists, and the seeds from which ASTC makes them. */
enum {
    NMTI_ASTC_TWO_SUBSETS = 0,
    NMTI_ASTC_MORE_TWO_SUBSETS = 30,
    NMTI_ASTC_THREE_SUBSETS = 49,
    NMTI_ASTC_PARTITIONS = 60,
};
extern const uint32_t nmti_astc_partitions[NMTI_ASTC_PARTITIONS];
extern const uint16_t nmti_astc_seeds[NMTI_ASTC_PARTITIONS];

static inline uint32_t nmti_subset_of(uint32_t partition, uint32_t texel)
{
    return partition >> 2 * texel & 3;
}

/* The lower of its two bits is set for each texel of the subset. */
static inline uint32_t nmti_subset_members(uint32_t partition, uint32_t subset)
{
    uint32_t differences = partition ^ subset * 0x55555555u;
    return ~(differences | differences >> 1) & 0x55555555u;
}

/* A bit for the first texel of each subset, which is UASTC's anchor. */
static inline uint32_t nmti_first_texels(uint32_t partition, uint32_t subsets)
{
    uint32_t texels = 0;
    for (uint32_t subset = 0; subset < subsets; subset++)
        texels |= 1u << __builtin_ctz(nmti_subset_members(partition, subset)) / 2;
    return texels;
}

#endif
