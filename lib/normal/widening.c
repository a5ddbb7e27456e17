#include "normal/widening.h"

#include "image/resample.h"

bool nmti_widening_begin(nmti_widening *widening, nmti_map *map, float scale,
                         nmti_roughness roughness)
{
    bool ok = nmti_map_edit(map, NMTI_CHOOSE(nmti_shading_normals), &scale, sizeof scale);
    *widening = (nmti_widening){roughness, .vectors = map->stream};
    return ok;
}

static bool widen_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    const nmti_widening *s = self;
    nmti_widen_row_fn *widen = NMTI_CHOOSE(nmti_widen_row);
    uint32_t width = s->means.layout.width;
    for (uint32_t row = 0; row < in->rows; row++)
        widen(s->roughness, nmti_vectors_at(nmti_image_row(&s->means, in->y + row), width, 0),
              (float *)nmti_band_row(in, row) + s->roughness.channel * nmti_plane_pitch(width));
    return true;
}

bool nmti_widen_level(nmti_widening *widening, nmti_stream *level)
{
    nmti_layout from = widening->vectors.layout, to = level->layout;
    if (to.width > from.width || to.height > from.height)
        return true;
    nmti_image larger = widening->means;
    if (!nmti_stream_shrink(&widening->vectors, to.width, to.height, &widening->means))
        return false;
    if (larger.pixels)
        nmti_image_release(level->task, &larger);
    return nmti_stream_from_image(&widening->vectors, level->task, &widening->means) &&
           nmti_stream_add(level, (nmti_step){.run = widen_band, .self = widening});
}
