#include "normal/held_map.h"

#include "base/simd.h"
#include "normal/filter_kernels.h"
#include "normal/tiling.h"
#include "normal/vector_kernels.h"

/* The grid on which the colour of the background is looked for. It includes the map's edges. */
#define SEARCH_POINTS 33u

bool nmti_map_keep(nmti_map *map, nmt_sample precision, nmti_held_map *held)
{
    nmti_stream *stream = &map->stream;
    bool is_signed = map->encoding == NMT_ENCODING_SIGNED;
    bool as_stored = !stream->layout.planar && stream->layout.channels >= 3 &&
                     (is_signed || map->encoding == NMT_ENCODING_RGB);
    if (!as_stored && !nmti_map_decode(map))
        return false;
    *held = (nmti_held_map){.range = as_stored && !is_signed ? NMTI_CENTRED : NMTI_UNIT,
                            .pending = nmti_axes_then(map->pending, NMTI_AXES_IDENTITY),
                            .is_signed = is_signed,
                            .unpack = nmti_choose_unpack_row(),
                            .turn = NMTI_CHOOSE(nmti_turn_vectors)};
    if (!as_stored)
        return nmti_stream_keep(stream, NMTI_UNIT, stream->layout.channels,
                                precision == NMT_U8 ? NMT_F16 : NMT_F32, &held->image);
    held->borrowed = nmti_stream_borrow(stream, &held->image);
    return held->borrowed || (nmti_image_alloc(stream->task, stream->layout, &held->image) &&
                              nmti_stream_copy_into(stream, &held->image));
}

bool nmti_map_hold(nmti_map *map, nmti_held_map *held)
{
    nmti_stream *stream = &map->stream;
    return nmti_map_keep(map, map->precision, held) &&
           (held->borrowed || nmti_stream_run(stream)) &&
           nmti_stream_from_image(stream, stream->task, &held->image) &&
           nmti_stream_unpack(stream, held->range);
}

void nmti_held_map_read(const nmti_held_map *held, uint32_t x, nmti_vectors to)
{
    nmti_layout layout = held->image.layout;
    layout.width = to.width;
    held->unpack(layout, held->range,
                 nmti_image_row(&held->image, to.row) + x * nmti_texel_size(layout), to.x,
                 (size_t)(to.y - to.x));
    if (!nmti_axes_equal(held->pending, NMTI_AXES_IDENTITY))
        held->turn(&held->pending, to);
}

nmti_vec3 nmti_held_map_texel(const nmti_held_map *held, uint32_t x, uint32_t y)
{
    float planes[NMTI_HELD_MAP_PLANES * NMTI_LANES] = {0};
    nmti_vectors v = nmti_vectors_in((nmti_planar_row){planes, NMTI_LANES, 1, 3});
    v.row = y;
    nmti_held_map_read(held, x, v);
    return (nmti_vec3){*v.x, *v.y, *v.z};
}

/* Before the pending axes. Where none is found, it is black, or zero in the signed encoding. */
static nmti_vec3 find_background(nmti_held_map held)
{
    nmti_layout layout = held.image.layout;
    held.pending = NMTI_AXES_IDENTITY;
    for (uint32_t i = 0; i < SEARCH_POINTS * SEARCH_POINTS; i++) {
        nmti_vec3 v =
            nmti_held_map_texel(&held, i % SEARCH_POINTS * (layout.width - 1) / (SEARCH_POINTS - 1),
                                i / SEARCH_POINTS * (layout.height - 1) / (SEARCH_POINTS - 1));
        if (nmti_is_background(v.x, v.y, v.z))
            return (nmti_vec3){roundf(v.x), roundf(v.y), roundf(v.z)};
    }
    return held.is_signed ? (nmti_vec3){0, 0, 0} : (nmti_vec3){-1, -1, -1};
}

nmti_resampling nmti_held_map_resampling(const nmti_held_map *held)
{
    nmti_vec3 background = find_background(*held);
    return (nmti_resampling){.image = held->image,
                             .range = held->range,
                             .wrap = nmti_image_tiling(&held->image),
                             .premultiply = NMTI_CHOOSE(nmti_mask_background),
                             .unpremultiply = NMTI_CHOOSE(nmti_unmask_background),
                             .empty = {background.x, background.y, background.z}};
}
