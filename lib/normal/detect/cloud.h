/* Statistics of the point cloud that a sample's vectors form when it is read in one way. */
#ifndef NMTI_NORMAL_DETECT_CLOUD_H
#define NMTI_NORMAL_DETECT_CLOUD_H

#include "base/vector.h"
#include "normal/detect/reading.h"

/* Background and NaN are left out. */
typedef struct nmti_cloud {
    size_t count;
    float off_centre;     /* how far the middle of X or of Y is from 0, whichever is further */
    float middle_z;       /* the median */
    nmti_vec3 deviation;  /* the standard deviation of each component */
    float xy_correlation; /* near 1 where the channels rise and fall together, as in a photograph */
    float z_correlation;  /* of Z with X + Y: likewise */
    float z_follows;      /* the correlation of Z with the Z that X and Y call for */
    int levels[2];        /* how many values X and Y take, in steps of 8 bits: the fewer first */

    /* Shares of `count`. */
    float unit, nearly_unit;  /* within the length tolerance; within what JPEG or filtering does */
    float flat;               /* within two steps of (128, 128, 255) */
    float too_short;          /* far shorter than JPEG makes a vector */
    float backward, sideways; /* clearly below the surface; within 30 degrees of it */
    float in_disc;            /* X and Y leave room for a Z */

    /* Only tilted vectors show whether Z follows from X and Y. */
    size_t tilted;
    float z_fits, z01_fits; /* shares of `tilted`: as Z is read; if blue held it as 0..1 */
    float z_too_high;       /* likewise: Z is about 1 all the same */
} nmti_cloud;

nmti_cloud nmti_cloud_of(const nmti_sample *sample, nmti_reading reading);

#endif
