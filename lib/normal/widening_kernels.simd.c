#include "normal/widening.h"

#include "base/simd.h"

/* What rounding a smooth map to 8 bits leaves. It must not dull a mirror. */
#define VARIANCE_OF_ROUNDING 2e-5f
#define SHORTEST_MEAN 0.01f

void NMTI_KERNEL(nmti_shading_normals)(const void *settings, nmti_vectors row)
{
    float scale = *(const float *)settings;
    NMTI_INDEPENDENT
    for (size_t i = 0; i < row.width; i++) {
        nmti_vec3 stored = {row.x[i], row.y[i], row.z[i]};
        nmti_vec3 v = {stored.x * scale, stored.y * scale, stored.z};
        float length = nmti_length(v);
        bool usable = nmti_holds_normal(stored) & (length > 0);
        v = nmti_scale(v, 1 / length);
        row.x[i] = nmti_select_float(usable, v.x, 0);
        row.y[i] = nmti_select_float(usable, v.y, 0);
        row.z[i] = nmti_select_float(usable, v.z, 1);
    }
}

/* Unit vectors whose mean has length L have a variance of about (1 - L) / L along each axis
 * (Toksvig, "Mipmapping Normal Maps", 2005). Alpha squared is twice such a variance, so they add.
 */
void NMTI_KERNEL(nmti_widen_row)(nmti_roughness how, nmti_vectors means, float *row)
{
    const f32x8 zero = f32x8_splat(0), one = f32x8_splat(1);
    for (size_t i = 0; i < means.width; i += NMTI_LANES) {
        f32x8 x = f32x8_load(means.x + i), y = f32x8_load(means.y + i), z = f32x8_load(means.z + i);
        f32x8 length = f32x8_max(f32x8_sqrt(x * x + y * y + z * z), f32x8_splat(SHORTEST_MEAN));
        f32x8 variance = f32x8_max((1 - length) / length - VARIANCE_OF_ROUNDING, zero);
        f32x8 stored = f32x8_load(row + i);
        f32x8 roughness = (how.inverted ? 1 - stored : stored) * how.factor;
        f32x8 alpha = roughness * roughness;
        f32x8 wide = f32x8_sqrt(f32x8_sqrt(alpha * alpha + 2 * variance));
        wide = f32x8_min(wide / how.factor, one);
        f32x8_store(row + i, how.inverted ? 1 - wide : wide);
    }
}
