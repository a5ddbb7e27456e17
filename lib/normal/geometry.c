#include "normal/geometry.h"

#include "image/orientation.h"
#include "normal/filter_kernels.h"
#include "normal/held_map.h"

/* The same move of the image, as texels and as `gl` vectors make it. */
typedef struct move {
    nmti_orientation texels;
    nmt_axes vectors;
} move;

static bool make_move(nmti_map *map, move how)
{
    nmti_stream *stream = &map->stream;
    map->edited = true;
    if (map->space == NMT_SPACE_TANGENT)
        map->pending = nmti_axes_then(map->pending, how.vectors);
    if (!stream->layout.planar)
        return nmti_stream_orient(stream, how.texels);
    return nmti_stream_pack(stream, NMTI_UNIT, stream->layout.channels, NMT_F32) &&
           nmti_stream_orient(stream, how.texels) && nmti_stream_unpack(stream, NMTI_UNIT);
}

bool nmti_map_rotate(nmti_map *map, int degrees_clockwise)
{
    static const move quarter_turns[] = {
        {NMTI_UPRIGHT, {{1, 2, 3}}}, {6, {{2, -1, 3}}}, {3, {{-1, -2, 3}}}, {8, {{-2, 1, 3}}}};
    return make_move(map, quarter_turns[degrees_clockwise / 90]);
}

bool nmti_map_mirror(nmti_map *map, nmt_mirror mirror)
{
    static const move mirrors[] = {[NMT_MIRROR_NONE] = {NMTI_UPRIGHT, {{1, 2, 3}}},
                                   [NMT_MIRROR_HORIZONTAL] = {2, {{-1, 2, 3}}},
                                   [NMT_MIRROR_VERTICAL] = {4, {{1, -2, 3}}}};
    return make_move(map, mirrors[mirror]);
}

bool nmti_map_resize(nmti_map *map, uint32_t width, uint32_t height)
{
    if (width == map->stream.layout.width && height == map->stream.layout.height)
        return true;
    nmti_held_map held;
    if (!nmti_map_hold(map, &held))
        return false;
    nmti_resampling how = nmti_held_map_resampling(&held);
    return nmti_stream_resampled(&map->stream, map->stream.task, &how, width, height) &&
           nmti_map_normalize(map);
}

static bool blend_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out;
    const nmti_held_map *held = self;
    uint32_t width = held->image.layout.width;
    nmti_blend_detail_fn *blend = NMTI_CHOOSE(nmti_blend_detail);
    for (uint32_t row = 0; row < in->rows; row++) {
        nmti_vectors detail = nmti_vectors_at(scratch, width, in->y + row);
        nmti_held_map_read(held, 0, detail);
        blend(nmti_vectors_at(nmti_band_row(in, row), width, detail.row), detail);
    }
    return true;
}

bool nmti_map_add_detail(nmti_map *map, nmti_map *detail)
{
    nmti_task *task = map->stream.task;
    nmti_layout layout = map->stream.layout;
    nmti_held_map *held = NMTI_NEW(task, nmti_held_map);
    if (!held)
        return false;
    if (!nmti_map_resize(detail, layout.width, layout.height) || !nmti_map_hold(detail, held))
        return detail->origin && nmti_blame(task, detail->origin->path);

    map->edited = true;
    size_t scratch_size = nmti_row_size(nmti_planar_layout(layout.width, 1, NMTI_HELD_MAP_PLANES));
    return nmti_map_decode(map) &&
           nmti_stream_add(
               &map->stream,
               (nmti_step){.run = blend_band, .self = held, .scratch_size = scratch_size});
}
