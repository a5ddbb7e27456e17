/* Faces that lie on each other, and faces that lie beside the chosen ones. */
#include "space/atlas.h"

#include <string.h>

typedef struct overlap_count {
    nmti_mask any, of_materials; /* one band of each */
    int *materials; /* of each texel's first face; NULL if all faces have one material */
} overlap_count;

static void mark_run(overlap_count *c, nmti_run run, int material)
{
    nmti_interval columns = nmti_run_columns(run);
    if (run.kind == NMTI_RUN_OVERLAP)
        nmti_bits_set(nmti_mask_row(&c->any, run.row), columns);
    if (!c->materials)
        return;
    int *first_materials = c->materials + (size_t)run.row * c->any.width;
    for (int32_t x = columns.first; x < columns.end; x++) {
        if (run.kind < NMTI_RUN_OVERLAP)
            first_materials[x] = material;
        else if (run.kind == NMTI_RUN_OVERLAP && first_materials[x] != material)
            nmti_bits_set(nmti_mask_row(&c->of_materials, run.row), (nmti_interval){x, x + 1});
    }
}

static double count_and_clear(const nmti_mask *band)
{
    size_t words = band->stride * band->height;
    uint64_t count = nmti_bits_count(band->words, words);
    memset(band->words, 0, words * sizeof *band->words);
    return (double)count;
}

static bool has_several_materials(const nmti_pieces *pieces)
{
    for (size_t i = 1; i < pieces->surface_count; i++)
        if (pieces->surfaces[i].material != pieces->surfaces[0].material)
            return true;
    return false;
}

bool nmti_atlas_overlap(nmti_task *task, const nmti_atlas *atlas, nmti_overlap *overlap)
{
    *overlap = (nmti_overlap){0};
    int32_t width = atlas->covered.width;
    overlap_count c = {0};
    if (has_several_materials(&atlas->pieces) &&
        !(c.materials = nmti_zalloc(task, (size_t)width * NMTI_ATLAS_ROWS, sizeof *c.materials)))
        return false;
    if (!nmti_mask_alloc(task, width, NMTI_ATLAS_ROWS, &c.any) ||
        !nmti_mask_alloc(task, width, NMTI_ATLAS_ROWS, &c.of_materials))
        return false;
    for (const nmti_atlas_band *band = atlas->bands; band < atlas->bands + atlas->band_count;
         band++) {
        if (!band->overlap_texels)
            continue;
        for (size_t i = 0; i < band->count; i++)
            mark_run(&c, band->runs[i], nmti_atlas_surface(atlas, band->runs[i].piece)->material);
        overlap->any += count_and_clear(&c.any) / (double)atlas->covered_texels;
        overlap->of_materials += count_and_clear(&c.of_materials) / (double)atlas->covered_texels;
    }
    return true;
}

/* The faces of one material, or of one mesh without any. All of them share the map, or none. */
typedef struct group {
    uint64_t texels, on_atlas;
    bool has_atlas_material;
} group;

static size_t group_of(const nmti_surface *surface)
{
    return surface->material >= 0 ? 2 * (size_t)surface->material : 2 * surface->mesh + 1;
}

static bool shares_the_map(const group *g)
{
    return g->has_atlas_material ||
           (double)g->on_atlas <= NMTI_OVERLAP_TOLERANCE * (double)g->texels;
}

/* Without `mask`, measures the piece for its group. A group that is found to have its own map, by
 * covering as much as the atlas does, needs no more measuring. */
static void draw_neighbour(const nmti_atlas *atlas, const nmti_pieces *pieces, size_t piece,
                           group *g, const nmti_mask *mask)
{
    nmti_triangle t;
    if ((mask ? !shares_the_map(g) : g->on_atlas > atlas->covered_texels) ||
        !nmti_piece_setup(pieces, piece, (nmti_interval){0, pieces->height}, &t))
        return;
    for (int32_t y = t.rows.first; y < t.rows.end; y++) {
        nmti_interval span = nmti_triangle_span(&t, y);
        if (mask) {
            nmti_bits_set(nmti_mask_row(mask, y), span);
            continue;
        }
        g->texels += (uint32_t)(span.end - span.first);
        NMTI_EACH_STRETCH (shared, nmti_mask_row(&atlas->covered, y), span, true)
            g->on_atlas += (uint32_t)(shared.end - shared.first);
    }
}

static group *make_groups(nmti_task *task, const nmti_pieces *chosen, const nmti_pieces *others)
{
    size_t count = 0;
    for (size_t i = 0; i < others->surface_count; i++)
        count = NMTI_MAX(count, group_of(&others->surfaces[i]) + 1);
    group *groups = nmti_zalloc(task, count, sizeof *groups);
    for (size_t i = 0; groups && i < chosen->surface_count; i++)
        if (chosen->surfaces[i].material >= 0 && group_of(&chosen->surfaces[i]) < count)
            groups[group_of(&chosen->surfaces[i])].has_atlas_material = true;
    return groups;
}

bool nmti_atlas_neighbours(nmti_task *task, const nmti_atlas *atlas, const nmti_surface *others,
                           size_t count, int udim, nmti_mask *mask)
{
    *mask = (nmti_mask){0};
    if (count == 0)
        return true;
    const nmti_pieces *chosen = &atlas->pieces;
    nmti_pieces pieces = {.surfaces = others,
                          .surface_count = count,
                          .width = chosen->width,
                          .height = chosen->height,
                          .is_udim = udim};
    nmti_tile tile = udim ? nmti_tile_of_udim(udim) : nmti_home_tile(others, count);
    group *groups = make_groups(task, chosen, &pieces);
    if (!groups || !nmti_pieces_inside(task, &pieces, tile) ||
        !nmti_mask_alloc(task, pieces.width, pieces.height, mask))
        return false;
    for (int drawing = 0; drawing < 2; drawing++)
        for (size_t i = 0; i < pieces.count && nmti_running(task); i++)
            draw_neighbour(atlas, &pieces, i, &groups[group_of(&others[pieces.items[i].surface])],
                           drawing ? mask : NULL);
    return nmti_running(task);
}
