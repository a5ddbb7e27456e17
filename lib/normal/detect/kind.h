/* What a sample is, and how it is to be read. Each question has a file of its own. */
#ifndef NMTI_NORMAL_DETECT_KIND_H
#define NMTI_NORMAL_DETECT_KIND_H

#include "normal/detect/cloud.h"

/* Tangent, object or other. */
nmt_kind nmti_kind_of_cloud(const nmti_cloud *cloud);

/* Whether a cloud is so clearly a normal map that an unusual reading may be believed. */
bool nmti_cloud_is_plain(const nmti_cloud *cloud);

/* Likewise for an object-space map: unit vectors that point many ways. */
bool nmti_cloud_is_whole_object(const nmti_cloud *cloud);

bool nmti_sample_is_grey(const nmti_sample *sample);

/* NMT_ENCODING_RGB unless another is plain. */
nmt_encoding nmti_encoding_of_sample(const nmti_sample *sample, nmt_gamma gamma);

/* The curve, and with it the encoding if that is AUTO. */
nmti_reading nmti_reading_of_sample(const nmti_sample *sample, nmt_encoding stated);

#endif
