/* Pictures of a quantity, such as an error: in grey, or in colour with a legend. Both stages take
 * one plane of floats, where a negative value means that there is none. */
#ifndef NMTI_IMAGE_HEAT_H
#define NMTI_IMAGE_HEAT_H

#include "image/stream.h"

/* Values from `white` up are white, but floats are not clamped. Missing values are black. */
bool nmti_stream_as_grey(nmti_stream *stream, double white, nmt_sample type);

/* The planar layout that has room for values of this size at its top left, and the legend below. */
nmti_layout nmti_heat_canvas(uint32_t width, uint32_t height);

/* 8-bit RGB from black through red to pale yellow at `maximum`. Missing values are grey. The stream
 * has the layout of a canvas. `unit` follows the numbers. */
bool nmti_stream_as_heat(nmti_stream *stream, double maximum, const char *unit);

/* The least of 1, 2 or 5 times a power of ten that is at least `value`, which must be positive. */
double nmti_round_limit(double value);

#endif
