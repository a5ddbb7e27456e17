/* The shape of the vectors that a sample gives when it is read in one way. */
#ifndef NMTI_NORMAL_DETECT_CLOUD_H
#define NMTI_NORMAL_DETECT_CLOUD_H

#include "base/vector.h"
#include "image/sample_grid.h"

typedef struct nmti_reading {
    nmt_encoding encoding;
    nmt_gamma gamma;
} nmti_reading;

/* Background and NaN are left out. Where the encoding stores no Z, it is rebuilt. */
typedef struct nmti_cloud {
    size_t count;
    float off_centre;     /* how far the middle of X or of Y is from 0, whichever is further */
    float middle_z;       /* the median */
    nmti_vec3 deviation;  /* the standard deviation of each component */
    float xy_correlation; /* near 1 where the channels rise and fall together, as in a photograph */
    float z_correlation;  /* of Z with X + Y: likewise */

    /* Shares of `count`. */
    float unit, nearly_unit;  /* within the length tolerance; within what JPEG or filtering does */
    float backward, sideways; /* clearly below the surface; within 30 degrees of it */
    float in_disc;            /* X and Y leave room for a Z */
} nmti_cloud;

/* False for background and NaN. */
bool nmti_sample_vector(const nmti_sample *sample, size_t index, nmti_reading reading,
                        nmti_vec3 *vector);

nmti_cloud nmti_cloud_of(const nmti_sample *sample, nmti_reading reading);

#endif
