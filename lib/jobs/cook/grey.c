#include "jobs/cook/grey.h"

#include "normal/map.h"

#include <math.h>

/* JPEG, and the colour that bleeds into baked occlusion, stay below these. */
#define SLIGHT_TINT 0.03 /* the mean distance of red or blue from green */
#define SLIGHT_SPAN 0.05f

static bool is_grey(const nmti_sample *sample)
{
    double sum = 0;
    for (size_t i = 0; i < sample->count; i++) {
        float green = sample->channel[NMTI_GREEN][i];
        float tint = NMTI_MAX(fabsf(sample->channel[NMTI_RED][i] - green),
                              fabsf(sample->channel[NMTI_BLUE][i] - green));
        sum += isfinite(tint) ? tint : 0;
    }
    return sum <= SLIGHT_TINT * (double)sample->count;
}

static bool varies(const nmti_sample *sample, int channel)
{
    const float *values = sample->channel[channel];
    for (size_t i = 0; i < sample->count; i++)
        if (fabsf(values[i] - values[0]) > SLIGHT_SPAN)
            return true;
    return false;
}

int nmti_grey_channel(const nmti_picture *picture, nmt_role role)
{
    const nmti_sample *sample = &picture->sample;
    int channels = (int)picture->layout.channels, sole = NMTI_NO_CHANNEL, varying = 0;
    if (role == NMT_ROLE_OPACITY && nmti_has_alpha(picture->layout) &&
        (varies(sample, NMTI_ALPHA) || sample->channel[NMTI_ALPHA][0] < 1 - SLIGHT_SPAN))
        return channels - 1;
    for (int c = 0; channels > 2 && c < 3; c++) {
        bool is_used = varies(sample, c);
        sole = is_used ? c : sole;
        varying += is_used;
    }
    return channels <= 2 ? 0 : varying == 1 ? sole : is_grey(sample) ? NMTI_GREEN : NMTI_NO_CHANNEL;
}

int nmti_packed_channel(const nmti_picture *picture, int channel, bool packs_alpha)
{
    int channels = (int)picture->layout.channels;
    if (packs_alpha ? !nmti_has_alpha(picture->layout)
                    : is_grey(&picture->sample) && varies(&picture->sample, NMTI_GREEN))
        return NMTI_NO_CHANNEL;
    return channel == NMTI_ALPHA ? channels - 1 : channels > 2 ? channel : 0;
}
