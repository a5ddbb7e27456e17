#include "normal/detect/reading.h"

#include <string.h>

static void read_channel(const nmti_reader *reader, int channel, size_t first, size_t count,
                         float *out)
{
    memcpy(out, reader->sample->channel[channel] + first, count * sizeof *out);
    for (size_t i = count; i < NMTI_PATCH_TEXELS; i++)
        out[i] = NAN;
    if (!reader->reading.gamma || channel == NMTI_ALPHA)
        return;
    NMTI_INDEPENDENT
    for (size_t i = 0; i < NMTI_PATCH_TEXELS; i++) {
        float place = out[i] * NMTI_CURVE_STEPS, inside = place > 0 ? place : 0;
        int step = (int)(inside < NMTI_CURVE_STEPS ? inside : NMTI_CURVE_STEPS);
        float low = reader->curve[step], high = reader->curve[step + 1];
        out[i] = low + (high - low) * (place - (float)step);
    }
}

void NMTI_KERNEL(nmti_read_run)(const nmti_reader *reader, size_t first, size_t end,
                                nmti_vector_run *run)
{
    nmt_encoding encoding = reader->reading.encoding;
    size_t count = NMTI_MIN(end - first, NMTI_PATCH_TEXELS);
    read_channel(reader, nmti_channel_of_x(encoding), first, count, run->x);
    read_channel(reader, nmti_channel_of_y(encoding), first, count, run->y);
    read_channel(reader, NMTI_BLUE, first, count, run->z);

    float scale = encoding == NMT_ENCODING_SIGNED ? 1 : 2, offset = 1 - scale;
    float z_scale = encoding == NMT_ENCODING_RGB_Z01 ? 0.5f : 1;
    float rebuild_below = nmti_encoding_rebuilds_z(encoding) ? INFINITY : 0;
    for (size_t i = 0; i < NMTI_PATCH_TEXELS; i++) {
        float x = run->x[i] * scale + offset, y = run->y[i] * scale + offset;
        float z = run->z[i] * scale + offset, tilt = x * x + y * y;
        bool rebuild = tilt < rebuild_below;
        bool present = nmti_holds_normal((nmti_vec3){x, y, rebuild ? -1 : z});
        z = rebuild ? sqrtf(tilt < 1 ? 1 - tilt : 0) : z * z_scale + (1 - z_scale);
        run->x[i] = present ? x : NAN;
        run->y[i] = present ? y : NAN;
        run->z[i] = present ? z : NAN;
    }
}
