/* What a sample is, and how it is to be read. Each question has a file of its own. */
#ifndef NMTI_NORMAL_DETECT_KIND_H
#define NMTI_NORMAL_DETECT_KIND_H

#include "normal/detect.h"
#include "normal/detect/cloud.h"
#include "normal/detect/fit.h"

/* A reading, and the vectors that it gives. */
typedef struct nmti_guess {
    nmti_reading reading;
    nmti_cloud cloud;
    bool data_in_blue;
} nmti_guess;

static inline nmti_guess nmti_guess_of(const nmti_sample *sample, nmt_encoding encoding,
                                       nmt_gamma gamma)
{
    nmti_reading reading = {encoding, gamma};
    return (nmti_guess){.reading = reading, .cloud = nmti_cloud_of(sample, reading)};
}

/* Tangent, object or other. */
nmt_kind nmti_kind_of_cloud(const nmti_cloud *cloud);

/* Whether a cloud is so clearly in tangent space that an unusual reading may be believed. */
bool nmti_cloud_is_clear(const nmti_cloud *cloud);

/* Likewise for an object-space map: unit vectors that point many ways. */
bool nmti_cloud_is_whole_object(const nmti_cloud *cloud);

/* Whether a cloud of the kind "object" is a tangent-space map whose steepest edges overhang. */
bool nmti_cloud_overhangs(const nmti_cloud *cloud, const nmti_fit *fit);

/* Whether a cloud of the kind "other" could still be a damaged or unusual tangent-space map. */
bool nmti_cloud_may_be_tangent(const nmti_cloud *cloud);

bool nmti_sample_is_grey(const nmti_sample *sample);

/* NMT_ENCODING_RGB unless there is clear evidence for another. */
nmti_guess nmti_guess_encoding(const nmti_sample *sample, nmt_gamma gamma);

/* A quick first test for the next, from the texels read as rgb. */
bool nmti_may_have_data_in_blue(const nmti_cloud *rgb);

/* Whether red and green hold slopes, and blue something else than their Z. */
bool nmti_has_data_in_blue(const nmti_sample *sample, const nmti_guess *rgb, const nmti_guess *rg);

/* The curve, and with it the encoding if that is AUTO. */
nmti_guess nmti_guess_reading(const nmti_sample *sample, nmt_encoding stated);

/* Whether nothing but a normal map of this kind gives these texels. */
bool nmti_is_beyond_doubt(const nmti_guess *guess, const nmti_fit *fit, nmt_kind kind, bool stated);

#endif
