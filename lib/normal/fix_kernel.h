#ifndef NMTI_NORMAL_FIX_KERNEL_H
#define NMTI_NORMAL_FIX_KERNEL_H

#include "base/cpu.h"
#include "normal/map.h"

typedef struct nmti_repair {
    bool tangent; /* backward vectors are turned, and NaN becomes flat instead of background */
    bool rebuild_z;
    float background; /* each component of it */
} nmti_repair;

/* The settings are an nmti_repair. */
typedef nmti_edit_fn nmti_repair_vectors_fn;
NMTI_DECLARE_KERNEL(nmti_repair_vectors);

#endif
