#include "render/compare.h"

#include "image/label.h"

#include <string.h>

#define PIXELS_PER_DOT 200 /* of a panel's shorter side, for each pixel of a label's dot */
#define CAPTION_MARGIN 3   /* dots above and below the text */
#define MARK_SIZE 11       /* dots; odd */
#define CAPTION_BACKGROUND ((nmti_rgb){31, 34, 40}) /* NMTI_BACKDROP in sRGB */
#define TEXT_COLOUR ((nmti_rgb){235, 235, 235})
#define FAINT_TEXT_COLOUR ((nmti_rgb){165, 170, 180})
#define LIGHT_COLOUR ((nmti_rgb){255, 205, 70})

typedef struct panel {
    const nmti_image *image;
    int left, width, dot;
} panel;

static int dot_size(const nmti_image *image)
{
    nmti_layout layout = image->layout;
    return (int)NMTI_MAX(NMTI_MIN(layout.width / 2, layout.height) / PIXELS_PER_DOT, 1);
}

static int caption_height(int dot)
{
    return dot * (MARK_SIZE + 2 * CAPTION_MARGIN);
}

bool nmti_comparison_begin(nmti_task *task, uint32_t width, uint32_t height, nmti_image *image)
{
    if (!nmti_image_alloc(task, (nmti_layout){width, height, 3, NMT_U8, false}, image))
        return false;
    nmti_draw_box(image, 0, 0, (int)width, caption_height(dot_size(image)), CAPTION_BACKGROUND);
    nmti_draw_box(image, (int)width / 2, 0, 1, (int)height,
                  CAPTION_BACKGROUND); /* if the width is odd */
    return true;
}

nmti_layout nmti_comparison_half(const nmti_image *image)
{
    nmti_layout half = image->layout;
    half.width /= 2;
    half.height -= (uint32_t)caption_height(dot_size(image));
    return half;
}

static bool paste_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    const panel *p = self;
    size_t texel = nmti_texel_size(p->image->layout);
    for (uint32_t row = 0; row < in->rows; row++)
        memcpy(nmti_image_row(p->image, in->y + row + (uint32_t)caption_height(p->dot)) +
                   (size_t)p->left * texel,
               nmti_band_row(in, row), (size_t)p->width * texel);
    return true;
}

static void draw_stroke(const panel *p, nmti_vec2 from, nmti_vec2 along, float length)
{
    for (int step = 0; step <= (int)length; step++)
        nmti_draw_box(p->image, (int)lroundf(from.x + (float)step * along.x) - p->dot / 2,
                      (int)lroundf(from.y + (float)step * along.y) - p->dot / 2, p->dot, p->dot,
                      LIGHT_COLOUR);
}

/* An arrow the way that the first light shines across the picture. */
static void draw_arrow(const panel *p, const nmti_renderer *r, nmti_vec2 centre)
{
    nmti_vec3 light = nmti_view_parts(&r->view, r->lights[0].position);
    nmti_vec3 way = nmti_unit_or((nmti_vec3){-light.x, light.y, 0}, (nmti_vec3){0, 0, 0});
    float length = (float)(MARK_SIZE * p->dot), k = sqrtf(0.5f);
    nmti_vec2 tip = {centre.x + way.x * length / 2, centre.y + way.y * length / 2};
    draw_stroke(p, tip, (nmti_vec2){-way.x, -way.y}, length);
    draw_stroke(p, tip, (nmti_vec2){-k * (way.x + way.y), k * (way.x - way.y)}, length / 2);
    draw_stroke(p, tip, (nmti_vec2){k * (way.y - way.x), -k * (way.x + way.y)}, length / 2);
}

static void draw_caption(const panel *p, const nmti_renderer *r, const char *name,
                         const char *detail)
{
    static const char light[] = "light";
    int margin = 2 * CAPTION_MARGIN, mark = nmti_label_width(light) + MARK_SIZE + margin;
    int room = p->width / p->dot - 2 * margin - nmti_label_width(name);
    int height = caption_height(p->dot), top = (height - (NMTI_LABEL_HEIGHT - 1) * p->dot) / 2;
    int left = p->left + margin * p->dot, right = p->left + p->width;
    nmti_draw_label(p->image, left, top, p->dot, TEXT_COLOUR, name);
    nmti_draw_box(p->image, right, 0, p->width, height,
                  CAPTION_BACKGROUND); /* cuts a long name short */
    if (nmti_label_width(detail) + margin + mark <= room)
        nmti_draw_label(p->image, left + (nmti_label_width(name) + margin) * p->dot, top, p->dot,
                        FAINT_TEXT_COLOUR, detail);
    if (r->pass > NMT_PASS_LAMBERT || mark > room)
        return;
    nmti_draw_label(p->image, right - (mark + CAPTION_MARGIN) * p->dot, top, p->dot, LIGHT_COLOUR,
                    light);
    draw_arrow(p, r,
               (nmti_vec2){(float)right - (0.5f * MARK_SIZE + (float)margin) * (float)p->dot,
                           0.5f * (float)height});
}

bool nmti_comparison_draw(const nmti_image *image, bool right, const nmti_renderer *renderer,
                          const char *name, const char *detail)
{
    int width = (int)renderer->view.width;
    panel p = {image, right ? (int)image->layout.width - width : 0, width, dot_size(image)};
    draw_caption(&p, renderer, name, detail);
    nmti_stream stream;
    return nmti_renderer_stream(renderer, &stream) &&
           nmti_stream_add(&stream, (nmti_step){.run = paste_band, .self = &p}) &&
           nmti_stream_run(&stream);
}
