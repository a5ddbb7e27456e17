/* Triangles placed on a map. A triangle that crosses the tile's border, or lies outside it, comes
 * back in as one piece for each tile that it reaches. */
#ifndef NMTI_SPACE_PIECES_H
#define NMTI_SPACE_PIECES_H

#include "mesh/surface.h"
#include "space/raster.h"

typedef struct nmti_tile {
    int32_t u, v;
} nmti_tile;

typedef struct nmti_piece {
    uint32_t surface, triangle;
    nmti_tile tile; /* the square of UV space that is laid over the map */
} nmti_piece;

typedef struct nmti_pieces {
    const nmti_surface *surfaces; /* each with UVs */
    size_t surface_count;
    int32_t width, height; /* of the map */
    bool is_udim;          /* so the surfaces' wrap modes do not apply */

    nmti_piece *items;
    nmti_interval *rows, *columns; /* that each one's box touches */
    size_t count;
    bool any_outside; /* some triangle reaches out of the tile */
    bool any_far_out; /* and further than a slip in the unwrap would */
} nmti_pieces;

static inline nmti_tile nmti_tile_of_udim(int udim)
{
    return (nmti_tile){(udim - NMT_FIRST_UDIM) % 10, (udim - NMT_FIRST_UDIM) / 10};
}

/* True if a triangle with area reaches well into the tile. */
bool nmti_tile_is_used(const nmti_surface *surfaces, size_t count, nmti_tile tile);

/* Whether some UV island spans several tiles, as under a tiling texture. An island that was moved
 * whole to another tile, to keep it out of a bake, does not. */
bool nmti_islands_span_tiles(nmti_task *task, const nmti_surface *surfaces, size_t count,
                             bool *span);

/* The tile that a plain map stands for: 0..1, unless every face lies elsewhere. */
nmti_tile nmti_home_tile(const nmti_surface *surfaces, size_t count);

/* Places every triangle by `tile`, in the surfaces' order; those outside it touch no rows. Set the
 * first five fields. */
bool nmti_pieces_inside(nmti_task *task, nmti_pieces *pieces, nmti_tile tile);

/* Appends the pieces from other tiles, but not along a clamped axis. Of a triangle that reaches
 * over very many, only those about its centre are taken, so the time does not grow with the tiling.
 */
bool nmti_pieces_add_wrapped(nmti_task *task, nmti_pieces *pieces, nmti_tile home);

/* Mirrored repeat shows the map reversed in every other tile. */
NMTI_INLINE bool nmti_tile_is_mirrored(const nmti_pieces *pieces, nmti_wrap wrap, int32_t tile)
{
    return wrap == NMTI_WRAP_MIRROR && tile % 2 != 0 && !pieces->is_udim;
}

/* In texels. Snapping comes first, so that a wrapped edge is the same line in every tile. */
NMTI_INLINE void nmti_piece_corners(const nmti_pieces *pieces, nmti_piece piece,
                                    nmti_point corners[3])
{
    const nmti_surface *surface = &pieces->surfaces[piece.surface];
    double width = pieces->width, height = pieces->height;
    for (int i = 0; i < 3; i++) {
        nmti_vec2 uv =
            surface->geometry.uvs[surface->geometry.indices[3 * (size_t)piece.triangle + i]];
        corners[i] = (nmti_point){nmti_snap(uv.x * width) - piece.tile.u * width,
                                  (piece.tile.v + 1) * height - nmti_snap(uv.y * height)};
        if (nmti_tile_is_mirrored(pieces, surface->wrap_u, piece.tile.u))
            corners[i].x = width - corners[i].x;
        if (nmti_tile_is_mirrored(pieces, surface->wrap_v, piece.tile.v))
            corners[i].y = height - corners[i].y;
    }
}

/* False if the piece has no area. */
NMTI_INLINE bool nmti_piece_shape(const nmti_pieces *pieces, size_t number, nmti_triangle *triangle)
{
    nmti_point corners[3];
    nmti_piece_corners(pieces, pieces->items[number], corners);
    return nmti_triangle_shape(triangle, corners);
}

/* False if the piece covers no texel of these rows. */
NMTI_INLINE bool nmti_piece_setup(const nmti_pieces *pieces, size_t number, nmti_interval rows,
                                  nmti_triangle *triangle)
{
    nmti_point corners[3];
    nmti_piece_corners(pieces, pieces->items[number], corners);
    return nmti_triangle_setup(triangle, corners, (nmti_clip){{0, pieces->width}, rows});
}

#endif
