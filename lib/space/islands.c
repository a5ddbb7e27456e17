#include "space/islands.h"

#include "base/disjoint_sets.h"
#include "mesh/basis/weld.h"

/* Sets of pieces. */
static uint32_t *join_at_corners(nmti_task *task, const nmti_pieces *pieces)
{
    size_t corners = 3 * pieces->count;
    nmti_vec3 *positions = nmti_alloc(task, corners, sizeof *positions);
    nmti_vec2 *uvs = nmti_alloc(task, corners, sizeof *uvs);
    uint32_t *sets = nmti_sets_make(task, pieces->count);
    if (!positions || !uvs || !sets)
        return NULL;
    for (size_t corner = 0; corner < corners; corner++) {
        nmti_piece piece = pieces->items[corner / 3];
        const nmti_geometry *g = &pieces->surfaces[piece.surface].geometry;
        uint32_t vertex = g->indices[3 * (size_t)piece.triangle + corner % 3];
        positions[corner] = g->positions[vertex];
        uvs[corner] = g->uvs[vertex];
    }
    uint32_t *welded = nmti_weld(
        task, &(nmti_geometry){.vertex_count = corners, .positions = positions, .uvs = uvs});
    if (!welded)
        return NULL;
    for (size_t corner = 0; corner < corners; corner++)
        nmti_sets_join(sets, (uint32_t)(corner / 3), welded[corner] / 3);
    nmti_free(task, welded);
    nmti_free(task, uvs);
    nmti_free(task, positions);
    return sets;
}

uint32_t *nmti_atlas_islands(nmti_task *task, const nmti_atlas *atlas)
{
    size_t width = (size_t)atlas->covered.width, texels = width * (size_t)atlas->covered.height;
    uint32_t *sets = join_at_corners(task, &atlas->pieces);
    uint32_t *islands = sets ? nmti_zalloc(task, texels, sizeof *islands) : NULL;
    if (!islands)
        return NULL;
    for (size_t band = 0; band < atlas->band_count; band++)
        for (size_t i = 0; i < atlas->bands[band].count; i++) {
            nmti_run run = atlas->bands[band].runs[i];
            uint32_t *first = islands + (band * NMTI_ATLAS_ROWS + run.row) * width + run.first;
            for (uint32_t *texel = first; texel < first + run.length; texel++) {
                if (*texel)
                    nmti_sets_join(sets, *texel - 1, run.piece);
                *texel = run.piece + 1;
            }
        }
    for (size_t i = 0; i < texels; i++)
        islands[i] = islands[i] ? nmti_set_of(sets, islands[i] - 1) + 1 : 0;
    nmti_free(task, sets);
    return islands;
}
