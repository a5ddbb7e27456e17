/* A cell lies between four texels, and holds the derivatives of their slopes p = X/Z and q = Y/Z.
 * A row of cells is four planes, `pitch` floats apart. On a surface, p falls down the image as fast
 * as q rises across it if green is gl, and rises as fast if green is dx. */
#ifndef NMTI_NORMAL_DETECT_CURL_KERNELS_H
#define NMTI_NORMAL_DETECT_CURL_KERNELS_H

#include "base/cpu.h"
#include "normal/map.h"

enum {
    NMTI_P_DOWN,
    NMTI_Q_ACROSS,
    NMTI_P_ACROSS,
    NMTI_Q_DOWN,
    NMTI_CELL_PLANES
};

/* Texels each way. A tile has only the 7 rows of cells within them, which makes it its own mirror
 * image on JPEG's grid of blocks: otherwise the blocks' corners would vote. */
#define NMTI_TILE_SIDE 8
#define NMTI_TILE_ROWS (NMTI_TILE_SIDE - 1)

typedef struct nmti_curl_tile {
    float weight;    /* how many of its cells change enough to count */
    float agreement; /* from -weight for dx to weight for gl */
    float visible_weight,
        visible_agreement; /* the same, with each cell counted by its squared size */
    bool safe;             /* see NMTI_SAFE_TILES */
    bool grey;             /* red and green move as one, as they do where JPEG has kept only luma */
} nmti_curl_tile;

/* Replaces X by p and Y by q. NaN marks a texel that is no vector. */
typedef void nmti_find_slopes_fn(nmti_vectors vectors);
NMTI_DECLARE_KERNEL(nmti_find_slopes);

/* Fills `count` cells from two rows of `count` + 1 slopes. A cell beside a NaN is zero. */
typedef void nmti_find_cells_fn(nmti_vectors upper, nmti_vectors lower, size_t count, float *cells,
                                size_t pitch);
NMTI_DECLARE_KERNEL(nmti_find_cells);

/* Fills `count` cells of the next scale, each from 3x3 of this one. Filtering derivatives keeps a
 * surface a surface, even where its detail aliases; filtering slopes would not. */
typedef void nmti_halve_cells_fn(const float *const rows[3], size_t pitch, size_t count, float *out,
                                 size_t out_pitch);
NMTI_DECLARE_KERNEL(nmti_halve_cells);

/* Reads NMTI_TILE_ROWS rows of cells. Changes below `noise` count for little. */
typedef void nmti_measure_tiles_fn(const float *cells, size_t pitch, float noise, size_t count,
                                   nmti_curl_tile *tiles);
NMTI_DECLARE_KERNEL(nmti_measure_tiles);

#endif
