/* The sums behind nmti_cloud. */
#ifndef NMTI_NORMAL_DETECT_CLOUD_KERNEL_H
#define NMTI_NORMAL_DETECT_CLOUD_KERNEL_H

#include "normal/detect/reading.h"

#define NMTI_CLOUD_BINS 511 /* across -1..1 */
#define NMTI_CLOUD_LANES 16 /* each has its own sums, which lets the loop vectorise */

enum {
    NMTI_CLOUD_COUNT,
    NMTI_CLOUD_UNIT,
    NMTI_CLOUD_NEARLY_UNIT,
    NMTI_CLOUD_FLAT,
    NMTI_CLOUD_SHORT,
    NMTI_CLOUD_BACKWARD,
    NMTI_CLOUD_SIDEWAYS,
    NMTI_CLOUD_IN_DISC,
    NMTI_CLOUD_TILTED,
    NMTI_CLOUD_Z_FITS,
    NMTI_CLOUD_Z01_FITS,
    NMTI_CLOUD_Z_TOO_HIGH,
    NMTI_CLOUD_COUNTS
};

typedef struct nmti_cloud_sums {
    int32_t counts[NMTI_CLOUD_COUNTS][NMTI_CLOUD_LANES];
    double sums[4][NMTI_CLOUD_LANES];        /* X, Y, Z, and the Z that X and Y call for */
    double products[4][4][NMTI_CLOUD_LANES]; /* [i][j] for j <= i, where needed */
    uint32_t bins[3][NMTI_CLOUD_BINS + 1];   /* the last takes what is no vector */
} nmti_cloud_sums;

typedef void nmti_add_to_cloud_fn(const nmti_vector_run *run, nmti_cloud_sums *sums);
NMTI_DECLARE_KERNEL(nmti_add_to_cloud);

#endif
