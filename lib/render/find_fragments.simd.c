#include "render/fragments.h"

/* One row of pixels. */
typedef struct finder {
    const nmti_framebuffer *framebuffer;
    const nmti_sampling *sampling;
    const int32_t *seen, *shadows; /* its first row of samples */
    size_t pitch;
    uint32_t first_pixel;
    float y;
    uint32_t count;
} finder;

NMTI_INLINE int32_t shadows_at(const finder *f, size_t sample)
{
    return f->shadows ? f->shadows[sample] : 0;
}

/* `sample` is any of the fragment's. */
NMTI_INLINE void add(finder *f, uint32_t x, size_t sample, nmti_vec2 offset, float share)
{
    uint32_t *latest = &f->framebuffer->latest[f->seen[sample]];
    f->framebuffer->fragments[++f->count] = (nmti_fragment){.x = (float)x + 0.5f + offset.x,
                                                            .y = f->y + offset.y,
                                                            .share = share,
                                                            .pixel = f->first_pixel + x,
                                                            .shadows = shadows_at(f, sample),
                                                            .earlier = *latest};
    *latest = f->count;
}

/* Shading at the mean of its samples keeps a fragment inside its triangle. */
NMTI_INLINE void split_pixel(finder *f, uint32_t x)
{
    int samples = f->sampling->count;
    uint64_t keys[NMT_MAX_SAMPLES], waiting = 0;
    for (int i = 0; i < samples; i++) {
        size_t at = (size_t)i * f->pitch + x;
        keys[i] = (uint64_t)shadows_at(f, at) << 32 | (uint32_t)f->seen[at];
        waiting |= (uint64_t)(f->seen[at] != 0) << i;
    }
    while (waiting) {
        int first = __builtin_ctzll(waiting);
        uint64_t alike = 0;
        nmti_vec2 sum = {0, 0};
        for (int i = 0; i < samples; i++) {
            bool same = keys[i] == keys[first];
            alike |= (uint64_t)same << i;
            sum.x += (float)same * f->sampling->offsets[i].x;
            sum.y += (float)same * f->sampling->offsets[i].y;
        }
        waiting &= ~alike;
        float count = (float)__builtin_popcountll(alike);
        add(f, x, (size_t)first * f->pitch + x, (nmti_vec2){sum.x / count, sum.y / count},
            count / (float)samples);
    }
}

NMTI_INLINE i32x8 differences(const finder *f, const int32_t *samples)
{
    i32x8 first = i32x8_load(samples), different = {0};
    for (int i = 1; i < f->sampling->count; i++)
        different |= first ^ i32x8_load(samples + (size_t)i * f->pitch);
    return different;
}

NMTI_INLINE void find_in_row(finder *f, uint32_t width)
{
    for (uint32_t x = 0; x < width; x += NMTI_LANES) {
        i32x8 different = differences(f, f->seen + x);
        if (f->shadows)
            different |= differences(f, f->shadows + x);
        uint32_t split = i32x8_bits(~NMTI_EQUAL(different, 0));
        uint32_t whole = i32x8_bits(~NMTI_EQUAL(i32x8_load(f->seen + x), 0)) & ~split;
        for (; whole; whole &= whole - 1) {
            uint32_t column = x + (uint32_t)__builtin_ctz(whole);
            add(f, column, column, (nmti_vec2){0, 0}, 1);
        }
        for (; split; split &= split - 1)
            split_pixel(f, x + (uint32_t)__builtin_ctz(split));
    }
}

void NMTI_KERNEL(nmti_find_fragments)(const nmti_framebuffer *framebuffer)
{
    const nmti_renderer *r = framebuffer->renderer;
    const nmti_strip *strip = &framebuffer->strip;
    finder f = {.framebuffer = framebuffer, .sampling = &r->sampling, .pitch = strip->pitch};
    uint32_t top = strip->number * NMTI_STRIP_ROWS;
    for (uint32_t row = 0; row < NMTI_STRIP_ROWS && top + row < r->view.height; row++) {
        size_t first_sample = (size_t)row * (size_t)r->sampling.count * f.pitch;
        f.seen = strip->seen + first_sample;
        f.shadows = framebuffer->shadows ? framebuffer->shadows + first_sample : NULL;
        f.first_pixel = row * NMTI_SUM_PLANES * (uint32_t)f.pitch;
        f.y = (float)(top + row) + 0.5f;
        find_in_row(&f, r->view.width);
    }
}
