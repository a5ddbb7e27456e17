#include "normal/fix_kernel.h"

#include "normal/detect/texel.h"

void NMTI_KERNEL(nmti_repair_vectors)(const void *settings, nmti_vectors row)
{
    const nmti_repair *how = settings;
    float blank_xy = how->tangent ? 0 : how->background;
    float blank_z = how->tangent ? 1 : how->background;
    float least_z = how->tangent ? NMTI_BACKWARD_Z : -INFINITY;
    float least_changed_z = how->tangent ? 0 : -INFINITY;
    float rebuild_below = how->rebuild_z ? INFINITY : 0;
    NMTI_INDEPENDENT
    for (size_t i = 0; i < row.width; i++) {
        float x = row.x[i], y = row.y[i], z = row.z[i], tilt = x * x + y * y;
        bool finite = tilt + z * z < INFINITY, empty = nmti_is_background(x, y, z);
        float rebuilt = sqrtf(tilt < 1 ? 1 - tilt : 0);
        z = (!empty & (tilt < rebuild_below)) ? rebuilt : z;

        float length_squared = tilt + z * z, inverse = 1 / sqrtf(length_squared);
        float scale = (!empty & nmti_is_wrong_length(length_squared)) ? inverse : 1;
        /* A changed vector must not be left where rounding could make it backward. */
        bool turn = !empty & (z < (scale == 1 ? least_z : least_changed_z));
        row.x[i] = finite ? x * scale : blank_xy;
        row.y[i] = finite ? y * scale : blank_xy;
        row.z[i] = finite ? (turn ? -z : z) * scale : blank_z;
    }
}
