#include "image/srgb.h"

#include "image/half.h"

#include <math.h>

typedef struct curve {
    nmti_layout layout;
    nmt_gamma baked;
    uint16_t table[]; /* for every sample of 8 or 16 bits */
} curve;

static double linear_from_srgb(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double srgb_from_linear(double value)
{
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

double nmti_undo_gamma(nmt_gamma baked, double value)
{
    if (baked == NMT_GAMMA_NONE)
        return value;
    bool encoded = baked == NMT_GAMMA_SRGB_ENCODED;
    return copysign(encoded ? linear_from_srgb(fabs(value)) : srgb_from_linear(fabs(value)), value);
}

/* Rounds to an odd float first, which avoids the error of rounding twice. */
static uint16_t nearest_half(double value)
{
    float nearest = (float)value;
    uint32_t bits = nmti_float_bits(nearest);
    if (isfinite(nearest) && (double)nearest != value)
        bits = (bits - (fabs((double)nearest) > fabs(value))) | 1;
    return nmti_half_from_float(nmti_float_from_bits(bits));
}

static uint16_t table_entry(const curve *c, size_t sample, size_t largest)
{
    if (c->layout.type == NMT_F16)
        return nearest_half(nmti_undo_gamma(c->baked, nmti_float_from_half((uint16_t)sample)));
    double top = (double)largest;
    return (uint16_t)floor(nmti_undo_gamma(c->baked, (double)sample / top) * top + 0.5);
}

static void undo_channel(const curve *c, void *row, uint32_t channel)
{
    size_t step = c->layout.channels, end = step * c->layout.width;
    if (c->layout.type == NMT_U8) {
        uint8_t *samples = row;
        for (size_t i = channel; i < end; i += step)
            samples[i] = (uint8_t)c->table[samples[i]];
    } else if (c->layout.type == NMT_F32) {
        float *samples = row;
        for (size_t i = channel; i < end; i += step)
            samples[i] = (float)nmti_undo_gamma(c->baked, samples[i]);
    } else {
        uint16_t *samples = row;
        for (size_t i = channel; i < end; i += step)
            samples[i] = c->table[samples[i]];
    }
}

static bool undo_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    const curve *c = self;
    uint32_t colours = c->layout.channels - nmti_has_alpha(c->layout);
    for (uint32_t row = 0; row < in->rows; row++)
        for (uint32_t channel = 0; channel < colours; channel++)
            undo_channel(c, nmti_band_row(in, row), channel);
    return true;
}

bool nmti_stream_undo_gamma(nmti_stream *stream, nmt_gamma baked)
{
    if (baked == NMT_GAMMA_NONE)
        return true;
    nmt_sample type = stream->layout.type;
    size_t entries = type == NMT_F32 ? 0 : (size_t)1 << 8 * nmti_sample_size(type);
    curve *c = nmti_alloc(stream->task, sizeof *c + entries * sizeof c->table[0], 1);
    if (!c)
        return false;
    *c = (curve){stream->layout, baked};
    for (size_t sample = 0; sample < entries; sample++)
        c->table[sample] = table_entry(c, sample, entries - 1);
    return nmti_stream_add(stream, (nmti_step){.run = undo_band, .self = c});
}
