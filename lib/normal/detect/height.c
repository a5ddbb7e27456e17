#include "normal/detect/height.h"

#include "image/resample.h"

#include <stdio.h>

#define LARGEST_SIDE 1024u
#define BLOCKS 16 /* each way; neighbouring texels are not independent, but blocks nearly are */
#define SIGNIFICANT 4.5 /* standard deviations */
#define LEAST_CORRELATION 0.1
#define ENOUGH_CORRELATION 0.8 /* needs no test of chance, which one small feature would fail */
#define FEWEST_TEXELS 100

typedef struct sums {
    double products[BLOCKS * BLOCKS], vectors, slopes;
} sums;

static const float *plane_row(const nmti_image *image, int plane, uint32_t y)
{
    return (const float *)nmti_image_row(image, y) + plane * nmti_plane_pitch(image->layout.width);
}

static double mean_of_plane(const nmti_image *image, int plane)
{
    double sum = 0;
    for (uint32_t y = 0; y < image->layout.height; y++)
        for (uint32_t x = 0; x < image->layout.width; x++)
            sum += plane_row(image, plane, y)[x];
    return sum / image->layout.width / image->layout.height;
}

static void add(sums *s, size_t block, double component, double slope)
{
    s->products[block] += component * slope;
    s->vectors += component * component;
    s->slopes += slope * slope;
}

static void add_images(const nmti_image *map, const nmti_image *height, sums axes[2])
{
    uint32_t columns = map->layout.width, rows = map->layout.height;
    double tilt[2] = {mean_of_plane(map, 0), mean_of_plane(map, 1)};
    for (uint32_t y = 1; y + 1 < rows; y++) {
        const float *above = plane_row(height, 0, y - 1), *below = plane_row(height, 0, y + 1);
        const float *here = plane_row(height, 0, y);
        const float *xs = plane_row(map, 0, y), *ys = plane_row(map, 1, y);
        for (uint32_t x = 1; x + 1 < columns; x++) {
            size_t block = y * BLOCKS / rows * BLOCKS + x * BLOCKS / columns;
            add(&axes[0], block, xs[x] - tilt[0], here[x - 1] - here[x + 1]);
            add(&axes[1], block, ys[x] - tilt[1], below[x] - above[x]);
        }
    }
}

/* Returns whether it is beyond chance. */
static bool correlate(const sums *s, double *correlation)
{
    double total = 0, squares = 0;
    for (int i = 0; i < BLOCKS * BLOCKS; i++)
        total += s->products[i], squares += s->products[i] * s->products[i];
    *correlation = squares > 0 ? total / sqrt(s->vectors * s->slopes) : 0;
    return fabs(*correlation) >= ENOUGH_CORRELATION ||
           (fabs(*correlation) >= LEAST_CORRELATION && fabs(total) >= SIGNIFICANT * sqrt(squares));
}

/* Background would outweigh the vectors. */
static void clear_background(const void *settings, nmti_vectors row)
{
    (void)settings;
    for (uint32_t i = 0; i < row.width; i++)
        if (nmti_is_background(row.x[i], row.y[i], row.z[i]))
            row.x[i] = row.y[i] = 0;
}

bool nmti_match_height(nmti_picture *map, const nmti_verdict *verdict, nmti_picture *height,
                       nmti_height_match *match)
{
    uint32_t columns = NMTI_MIN(NMTI_MIN(map->layout.width, height->layout.width), LARGEST_SIDE);
    uint32_t rows = NMTI_MIN(NMTI_MIN(map->layout.height, height->layout.height), LARGEST_SIDE);
    nmti_map vectors;
    nmti_stream heights;
    nmti_image small_map, small_height;
    if (!nmti_map_as_detected(&vectors, map, verdict) ||
        !nmti_map_edit(&vectors, clear_background, NULL, 0) ||
        !nmti_stream_shrink(&vectors.stream, columns, rows, &small_map))
        return false;
    if (!nmti_picture_stream(height, &heights) ||
        !nmti_stream_swizzle(&heights, (nmti_swizzle){.channels = 1}) ||
        !nmti_stream_unpack(&heights, NMTI_UNIT) ||
        !nmti_stream_shrink(&heights, columns, rows, &small_height))
        return nmti_blame(map->task, height->path);
    sums axes[2] = {0};
    add_images(&small_map, &small_height, axes);
    bool red = correlate(&axes[0], &match->red), green = correlate(&axes[1], &match->green);
    match->related = red && green && columns * rows >= FEWEST_TEXELS;
    nmti_image_release(map->task, &small_map);
    nmti_image_release(map->task, &small_height);
    return true;
}

void nmti_weigh_height(const nmti_height_match *match, nmti_verdict *verdict)
{
    if (!match->related || verdict->mixed)
        return;
    /* Curl sees only whether red and green agree with each other. */
    nmti_evidence *evidence = &verdict->pixels;
    nmt_convention as_curl = (match->red > 0) == (match->green > 0) ? NMT_GL : NMT_DX;
    if (evidence->convention && evidence->convention != as_curl) {
        verdict->mixed = true;
        *evidence = (nmti_evidence){
            .text = "its pixels and the height map disagree about which way green points"};
        return;
    }
    evidence->convention = match->green > 0 ? NMT_GL : NMT_DX;
    evidence->confidence = fmax(evidence->confidence, 0.9 + 0.09 * fabs(match->green));
    snprintf(evidence->text, sizeof evidence->text, "found by comparing it with the height map");
}
