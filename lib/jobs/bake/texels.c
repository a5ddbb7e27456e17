/* Fills a sheet's layers, in tiles of 8 by 8 texels. A tile is four packets, and each packet takes
 * every second column and row, as those texels share their directions for occlusion. */
#include "base/threads.h"
#include "jobs/bake/samples.h"
#include "space/frame.h"

#define TILE NMTI_ATLAS_ROWS
#define NO_PIECE UINT32_MAX
#define KEPT_WEIGHTS 64

typedef struct sheet_job {
    nmti_baker *baker;
    nmti_sheet *sheet;
    uint32_t *owners[NMT_MAX_THREADS];
    atomic_size_t bands_done;
    double progress_from, progress_to;
} sheet_job;

typedef struct band {
    const nmti_baker *baker;
    nmti_sheet *sheet;
    int32_t top;
    /* The piece on each texel, with a margin of one texel all round. */
    uint32_t *owners;
    size_t stride;
    uint32_t kept_pieces[KEPT_WEIGHTS];
    nmti_weights kept_weights[KEPT_WEIGHTS];
    nmti_bake_samples samples;
} band;

/* Over the samples of a packet's texels. */
typedef struct totals {
    float maps[NMT_MAP_COUNT][3][NMTI_PACKET];
    float found[NMTI_PACKET], above[NMTI_PACKET],
        below[NMTI_PACKET]; /* what the maps are shares of */
} totals;

/* A rank-1 lattice: no two samples share a row or a column, and their mean is the centre. */
void nmti_bake_place_samples(nmti_baker *b)
{
    int count = b->opts.samples, best_step = 1, widest = 0;
    for (int step = 1; step < count; step++) {
        int nearest = count * count;
        for (int i = 1; i < count; i++) {
            int x = NMTI_MIN(i, count - i),
                y = NMTI_MIN(i * step % count, count - i * step % count);
            nearest = NMTI_MIN(nearest, y ? x * x + y * y : 0);
        }
        if (nearest > widest)
            widest = nearest, best_step = step;
    }
    static const int rotated_grid[4] = {1, 3, 0, 2};
    for (int i = 0; i < count; i++) {
        int row = count == 4 ? rotated_grid[i] : i * best_step % count;
        b->offsets[i] = (nmti_vec2){((float)i + 0.5f) / (float)count - 0.5f,
                                    ((float)row + 0.5f) / (float)count - 0.5f};
    }
}

static uint32_t *owner_at(const band *d, int32_t x, int32_t y)
{
    return d->owners + (size_t)(y - d->top + 1) * d->stride + (x + 1);
}

static void find_owners(const band *d, size_t number)
{
    const nmti_atlas *atlas = &d->sheet->atlas;
    memset(d->owners, 0xff, (TILE + 2) * d->stride * sizeof *d->owners);
    for (size_t n = number - (number > 0); n <= number + 1 && n < atlas->band_count; n++)
        for (size_t i = 0; i < atlas->bands[n].count; i++) {
            nmti_run run = atlas->bands[n].runs[i];
            int32_t y = (int32_t)n * TILE + run.row;
            if (run.kind > NMTI_RUN_CONSERVATIVE || y < d->top - 1 || y > d->top + TILE)
                continue;
            uint32_t *owners = owner_at(d, run.first, y);
            for (uint32_t x = 0; x < run.length; x++)
                owners[x] = run.piece;
        }
}

NMTI_INLINE nmti_vec2 weights_at(band *d, uint32_t piece, int32_t x, int32_t y, nmti_vec2 offset)
{
    nmti_weights *w = &d->kept_weights[piece % KEPT_WEIGHTS];
    if (d->kept_pieces[piece % KEPT_WEIGHTS] != piece) {
        nmti_triangle triangle;
        nmti_piece_shape(&d->sheet->atlas.pieces, piece, &triangle);
        *w = nmti_triangle_weights(&triangle);
        d->kept_pieces[piece % KEPT_WEIGHTS] = piece;
    }
    nmti_vec2 centre = nmti_weights_at(w, x, y);
    return (nmti_vec2){centre.x + (float)(offset.x * w->per_x.x + offset.y * w->per_y.x),
                       centre.y + (float)(offset.x * w->per_x.y + offset.y * w->per_y.y)};
}

NMTI_INLINE bool is_inside(nmti_vec2 w)
{
    return w.x >= 0 && w.y >= 0 && w.x + w.y <= 1;
}

/* A sample that is off its texel's face takes a neighbour's face, or else stays on the border. */
NMTI_INLINE void place_sample(band *d, int lane, int32_t x, int32_t y, nmti_vec2 offset)
{
    uint32_t own = *owner_at(d, x, y), piece = own;
    nmti_vec2 weights = weights_at(d, own, x, y, offset);
    bool may_move = !is_inside(weights) && d->baker->opts.samples > 1;
    for (int n = 0; may_move && n < 9 && piece == own; n++) {
        uint32_t other = *owner_at(d, x + n % 3 - 1, y + n / 3 - 1);
        if (other != own && other != NO_PIECE && is_inside(weights_at(d, other, x, y, offset)))
            piece = other, weights = weights_at(d, other, x, y, offset);
    }
    nmti_bake_samples_set(&d->samples, d->sheet, lane, piece, nmti_weights_within(weights));
}

NMTI_INLINE void add_vector(float sums[3][NMTI_PACKET], uint32_t lane, nmti_vec3 v)
{
    sums[0][lane] += v.x, sums[1][lane] += v.y, sums[2][lane] += v.z;
}

static void add_planes(float sums[3][NMTI_PACKET], float vectors[3][NMTI_PACKET])
{
    for (int plane = 0; plane < 3; plane++)
        for (int i = 0; i < NMTI_PACKET; i++)
            sums[plane][i] += vectors[plane][i];
}

static void add_surface(band *d, totals *t)
{
    const nmti_baker *b = d->baker;
    const bool *wanted = b->opts.maps;
    nmti_bake_samples *s = &d->samples;
    float vectors[3][NMTI_PACKET];
    for (nmt_baked_map map = NMT_MAP_NORMAL; map <= NMT_MAP_OBJECT; map++)
        if (wanted[map]) {
            nmti_bake_samples_turn(
                b, s, map == NMT_MAP_NORMAL ? NMTI_WORLD_TO_TANGENT : NMTI_WORLD_TO_OBJECT,
                vectors);
            add_planes(t->maps[map], vectors);
        }
    NMTI_EACH_LANE (i, s->found) {
        const nmti_hit *hit = &s->hits[i];
        t->maps[NMT_MAP_HEIGHT][0][i] += hit->distance;
        if (d->sheet->layers[NMT_MAP_POSITION].pixels) {
            add_vector(t->maps[NMT_MAP_POSITION], i, hit->point);
            add_vector(t->maps[NMT_MAP_CURVATURE], i, nmti_packet_get(s->normals, i));
        }
        if (wanted[NMT_MAP_COLOR])
            add_vector(t->maps[NMT_MAP_COLOR], i, nmti_look_colour(&b->looks[hit->mesh], hit));
        /* A mix of two ids would be a third. */
        if (t->found[i]++ == 0 && wanted[NMT_MAP_ID])
            add_vector(t->maps[NMT_MAP_ID], i, b->looks[hit->mesh].id);
    }
}

/* The open directions are the whole hemisphere less the blocked ones. The first is known exactly,
 * so a point that sees everything keeps its normal. */
static void add_bent(band *d, nmti_view_sums *sums, totals *t)
{
    nmti_bake_samples *s = &d->samples;
    float vectors[3][NMTI_PACKET] = {{0}}, lengths[NMTI_PACKET];
    NMTI_EACH_LANE (i, s->on_low.lanes) {
        nmti_vec3 normal = nmti_packet_get(s->normals, i);
        nmti_vec3 open =
            nmti_sub(nmti_scale(normal, sums->all[i] * 2 / 3), nmti_packet_get(sums->blocked, i));
        bool sees = sums->value[i] > 0 && nmti_dot(open, normal) > 0;
        lengths[i] = sees ? nmti_length(open) : 1e-6f;
        nmti_packet_set(vectors, (int)i, sees ? nmti_scale(open, 1 / lengths[i]) : normal);
    }
    d->baker->turn(&s->on_low, d->baker->opts.basis.frame, NMTI_WORLD_TO_TANGENT, vectors);
    NMTI_EACH_LANE (i, s->on_low.lanes)
        add_vector(t->maps[NMT_MAP_BENT], i, nmti_scale(nmti_packet_get(vectors, i), lengths[i]));
}

/* The samples of a texel share its rays between them. */
static void add_views(band *d, size_t set, int sample, totals *t)
{
    const nmti_baker *b = d->baker;
    nmti_viewpoints points = {.lanes = d->samples.found,
                              .set = set,
                              .first = (size_t)sample,
                              .step = (size_t)b->opts.samples};
    NMTI_EACH_LANE (i, points.lanes) {
        points.hits[i] = &d->samples.hits[i];
        points.normals[i] = nmti_packet_get(d->samples.normals, i);
    }
    nmti_view_sums sums;
    if (b->opts.maps[NMT_MAP_AO] || b->opts.maps[NMT_MAP_BENT]) {
        float distance = b->opts.ao_distance > 0 ? b->opts.ao_distance : INFINITY;
        nmti_gather_occlusion(&b->hemisphere, &points, distance, &sums);
        for (int i = 0; i < NMTI_PACKET; i++)
            t->above[i] += sums.all[i], t->maps[NMT_MAP_AO][0][i] += sums.value[i];
        if (b->opts.maps[NMT_MAP_BENT])
            add_bent(d, &sums, t);
    }
    if (b->opts.maps[NMT_MAP_THICKNESS]) {
        nmti_gather_thickness(&b->hemisphere, &points, b->result.thickness_scale, &sums);
        for (int i = 0; i < NMTI_PACKET; i++)
            t->below[i] += sums.all[i], t->maps[NMT_MAP_THICKNESS][0][i] += sums.value[i];
    }
}

static nmti_vec3 mean_of(const band *d, totals *t, nmt_baked_map map, uint32_t lane)
{
    nmti_vec3 sum = nmti_packet_get(t->maps[map], lane);
    float samples = (float)d->baker->opts.samples, found = t->found[lane];
    switch (map) {
    case NMT_MAP_NORMAL:
    case NMT_MAP_OBJECT:
    case NMT_MAP_BENT:
    case NMT_MAP_CURVATURE:
        return nmti_unit_or(sum, NMTI_FLAT);
    case NMT_MAP_HEIGHT:
        return nmti_scale(sum, 1 / samples);
    case NMT_MAP_AO:
        return (nmti_vec3){.x = t->above[lane] > 0 ? sum.x / t->above[lane] : 1};
    case NMT_MAP_THICKNESS:
        return (nmti_vec3){.x = t->below[lane] > 0 ? sum.x / t->below[lane] : 0};
    case NMT_MAP_MASK:
        return (nmti_vec3){.x = found > 0 ? 1 : 0};
    case NMT_MAP_ID:
        return sum;
    default:
        return nmti_scale(sum, 1 / NMTI_MAX(found, 1));
    }
}

static void store(const band *d, totals *t, nmti_lanes lanes, const int32_t *xs, const int32_t *ys)
{
    for (nmt_baked_map map = 0; map < NMT_MAP_COUNT; map++) {
        const nmti_image *layer = &d->sheet->layers[map];
        NMTI_EACH_LANE (i, layer->pixels ? lanes : 0) {
            nmti_vec3 mean = mean_of(d, t, map, i);
            *nmti_layer_at(layer, 0, xs[i], ys[i]) = mean.x;
            if (layer->layout.channels == 3) {
                *nmti_layer_at(layer, 1, xs[i], ys[i]) = mean.y;
                *nmti_layer_at(layer, 2, xs[i], ys[i]) = mean.z;
            }
        }
    }
    NMTI_EACH_LANE (i, lanes)
        nmti_mask_row(&d->sheet->found, ys[i])[xs[i] / NMTI_WORD_BITS] |=
            (uint64_t)(t->found[i] > 0) << xs[i] % NMTI_WORD_BITS;
}

static void bake_packet(band *d, int32_t left, int quarter)
{
    const nmti_baker *b = d->baker;
    /* Without occlusion, a packet is a square of 4 by 4, which is traced faster. */
    int32_t spacing = b->hemisphere.count ? 2 : 1, shift = b->hemisphere.count ? 1 : 4;
    int32_t xs[NMTI_PACKET], ys[NMTI_PACKET];
    nmti_lanes lanes = 0;
    for (int i = 0; i < NMTI_PACKET; i++) {
        xs[i] = left + quarter % 2 * shift + i % 4 * spacing;
        ys[i] = d->top + quarter / 2 * shift + i / 4 * spacing;
        lanes |= (nmti_lanes)(*owner_at(d, xs[i], ys[i]) != NO_PIECE) << i;
    }
    if (!lanes)
        return;
    totals t = {0};
    for (int sample = 0; sample < b->opts.samples; sample++) {
        d->samples.on_low.lanes = 0;
        NMTI_EACH_LANE (i, lanes)
            place_sample(d, (int)i, xs[i], ys[i], b->offsets[sample]);
        nmti_bake_samples_trace(b, &d->samples);
        add_surface(d, &t);
        if (b->hemisphere.count)
            add_views(d, (size_t)quarter, sample, &t);
    }
    store(d, &t, lanes, xs, ys);
}

static void bake_band(void *self, size_t number, size_t end, int worker)
{
    (void)end;
    sheet_job *job = self;
    nmti_task *task = job->baker->task;
    int32_t width = job->sheet->found.width;
    band d = {job->baker, job->sheet, (int32_t)number * TILE, .stride = (size_t)width + TILE + 2};
    if (!job->owners[worker])
        job->owners[worker] = nmti_alloc(task, (TILE + 2) * d.stride, sizeof *d.owners);
    if (!(d.owners = job->owners[worker]))
        return;
    memset(d.kept_pieces, 0xff, sizeof d.kept_pieces);
    find_owners(&d, number);
    for (int32_t left = 0; left < width && nmti_running(task); left += TILE)
        for (int quarter = 0; quarter < NMTI_DIRECTION_SETS; quarter++)
            bake_packet(&d, left, quarter);
    double done =
        (double)(atomic_fetch_add(&job->bands_done, 1) + 1) / (double)job->sheet->atlas.band_count;
    nmti_progress(task, job->progress_from + done * (job->progress_to - job->progress_from));
}

bool nmti_bake_texels(nmti_baker *b, nmti_sheet *sheet, double progress_from, double progress_to)
{
    nmti_task *task = b->task;
    uint32_t width = b->opts.size[0], height = b->opts.size[1];
    bool curvature = b->opts.maps[NMT_MAP_CURVATURE];
    /* Curvature is found later, from the positions and from world normals kept in its layer. */
    for (nmt_baked_map map = 0; map < NMT_MAP_COUNT; map++) {
        uint32_t channels = map == NMT_MAP_CURVATURE ? 3 : nmti_baked_map_channels(map);
        if ((b->opts.maps[map] || (curvature && map == NMT_MAP_POSITION)) &&
            !nmti_image_alloc(task, nmti_planar_layout(width, height, channels),
                              &sheet->layers[map]))
            return false;
    }
    sheet_job job = {b, sheet, .progress_from = progress_from, .progress_to = progress_to};
    bool ok = nmti_mask_alloc(task, (int32_t)width, (int32_t)height, &sheet->found) &&
              nmti_parallel_for(task, sheet->atlas.band_count, 1, bake_band, &job);
    for (int worker = 0; worker < task->job.threads; worker++)
        nmti_free(task, job.owners[worker]);
    return ok;
}
