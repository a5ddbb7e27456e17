/* A whole normal map in memory, to be read at any place or filtered as vectors. */
#ifndef NMTI_NORMAL_HELD_MAP_H
#define NMTI_NORMAL_HELD_MAP_H

#include "image/resample.h"
#include "normal/map.h"

typedef struct nmti_held_map {
    nmti_image image; /* interleaved x, y, z and any alpha */
    nmti_range range;
    nmt_axes pending; /* the map's; they wait so that stored samples need no copy */
    bool is_signed;   /* the map's encoding */
    bool borrowed;    /* the image was in memory already, and is not ours to release */
    nmti_unpack_row_fn *unpack;
    nmti_edit_fn *turn;
} nmti_held_map;

/* Has `held` filled as the map's stream runs. Stored vectors keep their type; those that had to be
 * worked out become floats that are well finer than `precision`. */
bool nmti_map_keep(nmti_map *map, nmt_sample precision, nmti_held_map *held);

/* Fills `held` now, at the map's own precision. The map's stream then starts again from there. */
bool nmti_map_hold(nmti_map *map, nmti_held_map *held);

#define NMTI_HELD_MAP_PLANES 4

/* Fills `to` with the vectors of its row from column `x` on, with the pending axes applied. Its
 * planes must be evenly spaced, with room for NMTI_HELD_MAP_PLANES of them. */
void nmti_held_map_read(const nmti_held_map *held, uint32_t x, nmti_vectors to);

nmti_vec3 nmti_held_map_texel(const nmti_held_map *held, uint32_t x, uint32_t y);

/* How to filter the map. The results are means, so they are not normalised, and can be filtered
 * again without drift. Their axes are still pending. Background takes no part, and keeps its
 * colour. */
nmti_resampling nmti_held_map_resampling(const nmti_held_map *held);

#endif
