#include "space/convert_map.h"

#include "base/threads.h"
#include "space/padding.h"

typedef struct converter {
    nmti_task *task;
    nmti_conversion plan;
    const nmti_mask *covered;
    nmti_padding padding;
    nmti_convert_band_fn *convert;
    size_t pitch;
    float *border_scratch[NMT_MAX_THREADS];
    uint64_t conflicting; /* texels, in the bands so far */
} converter;

static uint64_t run_passes(const converter *p, size_t band, const nmti_canvas *canvas)
{
    const nmti_pass *passes = p->plan.passes;
    uint64_t conflicting = p->convert(&passes[0], band, canvas);
    return conflicting + (passes[1].atlas ? p->convert(&passes[1], band, canvas) : 0);
}

static nmti_vectors row_of(const converter *p, const nmti_canvas *canvas, int32_t y)
{
    float *x = canvas->vectors + y % NMTI_ATLAS_ROWS * canvas->stride;
    return nmti_vectors_at((uint8_t *)x, (uint32_t)p->covered->width, (uint32_t)y);
}

/* Reads each group of eight texels that has some of the border. */
static void read_border(const converter *p, nmti_vectors row)
{
    const uint64_t *border = nmti_mask_row(&p->padding.border, (int32_t)row.row);
    nmti_interval all = {0, (int32_t)row.width};
    for (int32_t x = 0; (x = nmti_bits_find(border, x, all.end, true)) < all.end;) {
        int32_t first = x & -8, end = nmti_bits_find(border, x, all.end, false);
        x = NMTI_MIN((end + 7) & -8, all.end);
        nmti_held_map_read(&p->plan.held, (uint32_t)first,
                           (nmti_vectors){row.x + first, row.y + first, row.z + first,
                                          (uint32_t)(x - first), row.row});
    }
}

static void convert_borders(void *self, size_t begin, size_t end, int worker)
{
    converter *p = self;
    size_t stride = NMTI_HELD_MAP_PLANES * p->pitch, floats = NMTI_ATLAS_ROWS * stride;
    float **scratch = &p->border_scratch[worker];
    if (!*scratch)
        *scratch =
            nmti_zalloc(p->task, floats * sizeof(float) + nmti_canvas_scratch_size(p->pitch), 1);
    if (!*scratch)
        return;
    nmti_canvas canvas = {*scratch, p->pitch, stride, &p->padding.border, *scratch + floats};
    for (size_t band = begin; band < end; band++) {
        nmti_interval rows = nmti_band_rows(p->plan.passes[0].atlas, band);
        for (int32_t y = rows.first; y < rows.end; y++)
            read_border(p, row_of(p, &canvas, y));
        run_passes(p, band, &canvas);
        for (int32_t y = rows.first; y < rows.end; y++)
            nmti_padding_keep_border(&p->padding, row_of(p, &canvas, y));
    }
}

/* A baker's rasteriser misses a few texels on an island's border that ours covers. They are padded
 * over; otherwise the padding would dilated their background. */
static void drop_empty_borders(void *self, size_t begin, size_t end, int worker)
{
    (void)worker;
    converter *p = self;
    const nmti_mask *border = &p->padding.border;
    for (int32_t y = (int32_t)begin; y < (int32_t)end; y++)
        for (size_t word = 0; word < border->stride; word++)
            for (uint64_t bits = nmti_mask_row(border, y)[word]; bits; bits &= bits - 1) {
                uint32_t x = (uint32_t)nmti_lowest_column(word, bits);
                if (!nmti_holds_normal(nmti_held_map_texel(&p->plan.held, x, (uint32_t)y)))
                    nmti_mask_row(p->covered, y)[word] &= ~(bits & -bits);
            }
}

static bool prepare_padding(converter *p, nmti_map *map)
{
    nmti_task *task = p->task;
    const nmti_pass *first = &p->plan.passes[0];
    p->padding = (nmti_padding){
        .covered = p->covered,
        .protected_texels = p->plan.protected_texels.words ? &p->plan.protected_texels : NULL,
        .radius = p->plan.padding};
    if ((!p->plan.held.image.pixels && !nmti_map_hold(map, &p->plan.held)) ||
        !nmti_padding_find_border(task, &p->padding))
        return false;
    if (!first->from.surfaces && !(nmti_parallel_for(task, (size_t)p->covered->height,
                                                     NMTI_ROWS_AT_ONCE, drop_empty_borders, p) &&
                                   nmti_padding_find_border(task, &p->padding)))
        return false;
    bool ok =
        nmti_padding_plan(task, &p->padding) &&
        nmti_parallel_for(task, first->atlas->band_count, NMTI_BANDS_AT_ONCE, convert_borders, p);
    for (int worker = 0; worker < task->job.threads; worker++)
        nmti_free(task, p->border_scratch[worker]);
    return ok;
}

static void fill(float *plane, nmti_interval columns, float value)
{
    for (int32_t x = columns.first; x < columns.end; x++)
        plane[x] = value;
}

static void finish_row(const converter *p, nmti_vectors row, void *scratch)
{
    nmti_interval all = {0, (int32_t)row.width};
    if (!p->plan.keep_uncovered)
        NMTI_EACH_STRETCH (gap, nmti_mask_row(p->covered, (int32_t)row.row), all, false) {
            fill(row.x, gap, p->plan.blank.x);
            fill(row.y, gap, p->plan.blank.y);
            fill(row.z, gap, p->plan.blank.z);
        }
    if (p->padding.border_count)
        nmti_pad_row(&p->padding, row, scratch);
}

static bool convert_stream_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    converter *p = self;
    const nmti_pass *passes = p->plan.passes;
    uint64_t conflicting = 0;
    for (uint32_t row = 0; row < in->rows; row += NMTI_ATLAS_ROWS) {
        size_t band = (in->y + row) / NMTI_ATLAS_ROWS;
        nmti_canvas canvas = {(float *)nmti_band_row(in, row), p->pitch, in->stride / sizeof(float),
                              passes[1].atlas ? p->covered : NULL, scratch};
        conflicting += run_passes(p, band, &canvas);
        nmti_interval rows = nmti_band_rows(passes[0].atlas, band);
        for (int32_t y = rows.first; y < rows.end; y++)
            finish_row(p, row_of(p, &canvas, y), scratch);
    }
    out->handoff = memcpy(scratch, &conflicting, sizeof conflicting);
    return true;
}

/* Refuses as soon as the limit is passed. Bands come in order, so the figure does not depend on the
 * threads. */
static bool check_conflicts(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    converter *p = self;
    p->conflicting += *(const uint64_t *)in->handoff;
    bool is_last = in->y + in->rows == (uint32_t)p->covered->height;
    double share = (double)p->conflicting / (double)p->plan.passes[0].atlas->covered_texels;
    return share <= NMTI_OVERLAP_TOLERANCE ||
           nmti_refuse(
               p->task, NMT_ERR_UNDECIDED, NMTI_OVERLAP_REMEDY,
               "faces overlap in UV space%s and disagree on %.1f%%%s of the covered texels, so no "
               "one map fits them all",
               p->plan.passes[0].atlas->tiled ? ", as the map repeats," : "", 100 * share,
               is_last ? "" : " or more");
}

bool nmti_map_add_conversion(nmti_map *map, const nmti_conversion *plan)
{
    nmti_task *task = map->stream.task;
    const nmti_atlas *atlas = plan->passes[0].atlas, *second = plan->passes[1].atlas;
    nmti_layout layout = map->stream.layout;
    converter *p = NMTI_NEW(task, converter);
    if (!p)
        return false;
    p->task = task, p->plan = *plan, p->covered = &atlas->covered;
    p->convert = NMTI_CHOOSE(nmti_convert_band);
    p->pitch = nmti_plane_pitch(layout.width);
    for (size_t i = 0; second && i < p->covered->stride * layout.height; i++)
        p->covered->words[i] &= second->covered.words[i];

    bool has_gaps = second || atlas->covered_texels < (uint64_t)layout.width * layout.height;
    if ((plan->padding > 0 && has_gaps && !prepare_padding(p, map)) || !nmti_map_decode(map))
        return false;
    map->edited = true;
    nmti_stream_align(&map->stream, NMTI_ATLAS_ROWS);
    size_t scratch_size =
        NMTI_MAX(nmti_canvas_scratch_size(p->pitch), nmti_padding_scratch_size(layout.width));
    bool checked = atlas->overlap_texels && plan->passes[0].overlap_rule == NMTI_FIRST_WINS_CHECKED;
    nmti_step converting = {.run = convert_stream_band, .self = p, .scratch_size = scratch_size};
    nmti_step checking = {.run = check_conflicts, .self = p, .ordered = true};
    return nmti_stream_add(&map->stream, converting) &&
           (!checked || nmti_stream_add(&map->stream, checking));
}
