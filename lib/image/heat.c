#include "image/heat.h"

#include "image/label.h"
#include "image/samples.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SHADES 256

/* The legend, in the dots of its labels. */
#define NARROWEST_LEGEND 160
#define ROOM_FOR_QUARTERS 256
#define DOTS_ACROSS 320 /* each further such width makes the dots a texel larger */
#define LARGEST_DOT 16
#define MARGIN 4
#define BAR_HEIGHT 8
#define TICK_HEIGHT 2
#define LABEL_TOP (MARGIN + BAR_HEIGHT + TICK_HEIGHT + 1)
#define LEGEND_HEIGHT (LABEL_TOP + NMTI_LABEL_HEIGHT + 2)

static const nmti_rgb no_value = {72, 76, 76}, background = {236, 236, 236},
                      text_colour = {16, 16, 16};

typedef struct shading {
    uint32_t width;
    float gain;
    nmti_rgb colours[1 + SHADES]; /* the first is for no value */
    uint32_t legend_top;
    nmti_image legend;
} shading;

static bool scale_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    size_t width = ((const shading *)self)->width;
    float gain = ((const shading *)self)->gain;
    for (uint32_t row = 0; row < in->rows; row++) {
        float *values = (float *)nmti_band_row(in, row);
        for (size_t x = 0; x < width; x++)
            values[x] = NMTI_MAX(values[x], 0) * gain;
    }
    return true;
}

bool nmti_stream_as_grey(nmti_stream *stream, double white, nmt_sample type)
{
    shading *s = NMTI_NEW(stream->task, shading);
    if (!s)
        return false;
    *s = (shading){.width = stream->layout.width, .gain = (float)(1 / white)};
    return nmti_stream_add(stream, (nmti_step){.run = scale_band, .self = s}) &&
           nmti_stream_pack(stream, NMTI_UNIT, 1, type);
}

static int dot_size(uint32_t width)
{
    return (int)NMTI_MIN(1 + width / DOTS_ACROSS, LARGEST_DOT);
}

nmti_layout nmti_heat_canvas(uint32_t width, uint32_t height)
{
    width = NMTI_MAX(width, NARROWEST_LEGEND);
    return nmti_planar_layout(width, height + LEGEND_HEIGHT * dot_size(width), 1);
}

/* Each stop is lighter than the last, so the order survives colour blindness and grey print. */
static nmti_rgb colour_of_shade(int shade)
{
    static const int stops[][3] = {{0, 0, 0},     {40, 20, 120},  {150, 30, 130},
                                   {230, 70, 50}, {255, 170, 20}, {255, 255, 190}};
    int span = (SHADES - 1) / ((int)NMTI_COUNT(stops) - 1), past = shade % span;
    const int *from = stops[shade / span], *to = stops[shade / span + (past > 0)];
    uint8_t mixed[3];
    for (int c = 0; c < 3; c++)
        mixed[c] = (uint8_t)(from[c] + (to[c] - from[c]) * past / span);
    return (nmti_rgb){mixed[0], mixed[1], mixed[2]};
}

static void draw_legend(const nmti_image *legend, double maximum, const char *unit)
{
    int width = (int)legend->layout.width, dot = dot_size(legend->layout.width);
    int left = MARGIN * dot, length = width - 2 * left;
    nmti_draw_box(legend, 0, 0, width, (int)legend->layout.height, background);
    for (int x = 0; x < length; x++)
        nmti_draw_box(legend, left + x, MARGIN * dot, 1, BAR_HEIGHT * dot,
                      colour_of_shade(x * (SHADES - 1) / (length - 1)));

    int parts = width / dot >= ROOM_FOR_QUARTERS ? 4 : 2;
    for (int i = 0; i <= parts; i++) {
        char text[32];
        snprintf(text, sizeof text, "%.3g%s%s", maximum * i / parts, unit, i == parts ? "+" : "");
        char *comma = strchr(text, ','); /* the locale may use a decimal comma */
        if (comma)
            *comma = '.';
        int x = left + (length - dot) * i / parts, span = nmti_label_width(text) * dot;
        nmti_draw_box(legend, x, (MARGIN + BAR_HEIGHT) * dot, dot, TICK_HEIGHT * dot, text_colour);
        nmti_draw_label(legend, NMTI_MIN(NMTI_MAX(x - span / 2, left), left + length - span),
                        LABEL_TOP * dot, dot, text_colour, text);
    }
}

static void colour_row(const shading *s, const float *values, int32_t *restrict shades,
                       nmti_rgb *restrict colours)
{
    size_t width = s->width;
    for (size_t x = 0; x < width; x++) {
        float shade = NMTI_MIN(values[x] * s->gain + 1.5f, SHADES);
        shades[x] = (int32_t)(values[x] < 0 ? 0 : shade);
    }
    for (size_t x = 0; x < width; x++)
        colours[x] = s->colours[shades[x]];
}

static bool colour_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const shading *s = self;
    for (uint32_t row = 0, y = in->y; row < in->rows; row++, y++) {
        uint8_t *to = nmti_band_row(out, row);
        if (y < s->legend_top)
            colour_row(s, (const float *)nmti_band_row(in, row), scratch, (nmti_rgb *)to);
        else
            memcpy(to, nmti_image_row(&s->legend, y - s->legend_top), s->legend.stride);
    }
    return true;
}

bool nmti_stream_as_heat(nmti_stream *stream, double maximum, const char *unit)
{
    nmti_layout rgb = {stream->layout.width, stream->layout.height, 3, NMT_U8, false}, legend = rgb;
    legend.height = LEGEND_HEIGHT * dot_size(rgb.width);
    shading *s = NMTI_NEW(stream->task, shading);
    if (!s)
        return false;
    *s = (shading){.width = rgb.width,
                   .gain = (float)((SHADES - 1) / maximum),
                   .colours = {no_value},
                   .legend_top = rgb.height - legend.height};
    for (int shade = 0; shade < SHADES; shade++)
        s->colours[1 + shade] = colour_of_shade(shade);
    if (!nmti_image_alloc(stream->task, legend, &s->legend))
        return false;
    draw_legend(&s->legend, maximum, unit);
    nmti_step colouring = {
        .run = colour_band, .self = s, .scratch_size = rgb.width * sizeof(int32_t)};
    return nmti_stream_add_yielding(stream, colouring, rgb);
}

double nmti_round_limit(double value)
{
    double power = pow(10, floor(log10(value))), leading = value / power;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}
