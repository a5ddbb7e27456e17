#include "normal/detect/reading.h"

#include "image/srgb.h"

void nmti_reader_begin(nmti_reader *reader, const nmti_sample *sample, nmti_reading reading)
{
    reader->sample = sample;
    reader->reading = reading;
    for (size_t i = 0; reading.gamma && i < NMTI_COUNT(reader->curve); i++)
        reader->curve[i] = (float)nmti_undo_gamma(reading.gamma, (double)i / NMTI_CURVE_STEPS);
}
