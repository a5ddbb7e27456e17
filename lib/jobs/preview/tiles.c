/* A set of UDIM tiles on a model: each triangle shows the tile that its centre lies in. */
#include "jobs/preview/preview.h"
#include "pipeline/udim.h"
#include "space/raster.h"

#include <string.h>

#define TILE_COUNT (NMT_LAST_UDIM - NMT_FIRST_UDIM + 1)
#define NO_TILE TILE_COUNT
#define TILES_ACROSS 10

static bool read_tile(nmti_preview *preview, const char *path, nmti_preview_faces faces,
                      nmti_look *look)
{
    nmti_picture *picture = nmti_picture_open(preview->task, path, preview->opts->layer);
    const char *subject = picture ? nmti_format(preview->task, "tile %d", faces.udim) : NULL;
    return (subject && nmti_preview_read_map(preview, picture, subject, faces, look)) ||
           nmti_blame(preview->task, path);
}

static bool read_tiles(nmti_preview *preview, const char *pattern, nmti_preview_faces faces,
                       nmti_look *looks)
{
    const nmt_preview_opts *opts = preview->opts;
    nmti_analysis_opts asked = {opts->from_encoding, .faces = {faces.surfaces, faces.count}};
    nmti_udim_set set = {0};
    if (!opts->from && !opts->compare &&
        !nmti_judge_tiles(preview->task, pattern, opts->layer, asked, &set))
        return false;
    faces.of_tiles = set.convention;
    bool found = false;
    for (int tile = 0; tile < TILE_COUNT; tile++) {
        faces.udim = NMT_FIRST_UDIM + tile;
        const char *path = nmti_udim_path(preview->task, pattern, faces.udim);
        if (!path || (nmti_inspect(preview->task, path, true).type &&
                      !read_tile(preview, path, faces, &looks[tile])))
            return false;
        found |= looks[tile].normal_map != NULL;
    }
    return found || nmti_refuse_no_tiles(preview->task);
}

static int32_t tile_of(const nmti_object *object, size_t triangle)
{
    if (!object->surface.geometry.uvs)
        return NO_TILE;
    nmti_corners c = nmti_normal_map_corners(object, triangle);
    nmti_vec3 centre = nmti_scale(nmti_add(c.at[0], nmti_add(c.at[1], c.at[2])), 1.0f / 3);
    float tile = floorf(centre.x) + TILES_ACROSS * floorf(centre.y);
    bool inside = centre.x >= 0 && centre.x < TILES_ACROSS && centre.y >= 0 && tile < TILE_COUNT;
    return inside ? (int32_t)tile : NO_TILE;
}

static const uint32_t *picked(nmti_task *task, const uint32_t *indices, const uint32_t *triangles,
                              size_t count)
{
    uint32_t *kept = nmti_alloc(task, count, 3 * sizeof *kept);
    for (size_t i = 0; kept && i < count; i++)
        memcpy(kept + 3 * i, indices + 3 * (size_t)triangles[i], 3 * sizeof *kept);
    return kept;
}

static bool add_part(nmti_preview *preview, nmti_object part, const nmti_look *tile,
                     const uint32_t *triangles, size_t count)
{
    nmti_task *task = preview->task;
    part.look.normal_map = tile->normal_map;
    part.look.space = tile->space;
    part.look.from_stored = tile->from_stored;
    part.surface.geometry.triangle_count = count;
    part.surface.geometry.indices = picked(task, part.surface.geometry.indices, triangles, count);
    if (part.look.colour_map)
        part.look.colour_indices = picked(task, part.look.colour_indices, triangles, count);
    return nmti_running(task) && nmti_scene_add(task, &preview->scene, &part);
}

static bool split(nmti_preview *preview, const nmti_object *object, const nmti_look *looks)
{
    size_t count = object->surface.geometry.triangle_count;
    nmti_interval *tiles = nmti_alloc(preview->task, count, sizeof *tiles);
    for (size_t i = 0; tiles && i < count; i++) {
        int32_t tile = tile_of(object, i);
        tiles[i] = (nmti_interval){tile, tile + 1};
    }
    nmti_bins bins;
    if (!tiles || !nmti_bins_build(preview->task, tiles, count, NO_TILE + 1, 1, &bins))
        return false;
    for (int tile = 0; tile <= NO_TILE; tile++) {
        size_t first = bins.starts[tile], end = bins.starts[tile + 1];
        if (end > first &&
            !add_part(preview, *object, &looks[tile], bins.items + first, end - first))
            return false;
    }
    nmti_bins_release(preview->task, &bins);
    nmti_free(preview->task, tiles);
    return true;
}

bool nmti_preview_add_tiles(nmti_preview *preview, const char *tiles, nmti_preview_faces faces)
{
    nmti_look *looks = nmti_zalloc(preview->task, NO_TILE + 1, sizeof *looks);
    if (!looks || !read_tiles(preview, tiles, faces, looks))
        return false;
    nmti_scene whole = preview->scene;
    preview->scene = (nmti_scene){.frame = whole.frame};
    for (size_t i = 0; i < whole.object_count; i++)
        if (!split(preview, &whole.objects[i], looks))
            return false;
    return true;
}
