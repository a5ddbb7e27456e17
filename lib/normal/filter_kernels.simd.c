#include "normal/filter_kernels.h"

#include "base/simd.h"

/* Below half, so that islands grow a little instead of wearing away. */
#define LEAST_COVERAGE 0.2f

NMTI_INLINE nmti_vec3 vector_at(nmti_vectors row, size_t i)
{
    return (nmti_vec3){row.x[i], row.y[i], row.z[i]};
}

NMTI_INLINE void set_either(nmti_vectors row, size_t i, bool first, nmti_vec3 a, nmti_vec3 b)
{
    row.x[i] = nmti_select_float(first, a.x, b.x);
    row.y[i] = nmti_select_float(first, a.y, b.y);
    row.z[i] = nmti_select_float(first, a.z, b.z);
}

void NMTI_KERNEL(nmti_mask_background)(nmti_planar_row planes)
{
    nmti_vectors row = nmti_vectors_in(planes);
    float *coverage = nmti_weight_plane(planes);
    NMTI_INDEPENDENT
    for (size_t i = 0; i < row.width; i++) {
        nmti_vec3 v = vector_at(row, i);
        bool covered = nmti_holds_normal(v);
        set_either(row, i, covered, v, (nmti_vec3){0, 0, 0});
        coverage[i] = covered ? 1.0f : 0.0f;
    }
}

void NMTI_KERNEL(nmti_unmask_background)(nmti_planar_row sums, const float empty[3],
                                         nmti_planar_row out)
{
    nmti_vectors from = nmti_vectors_in(sums), to = nmti_vectors_in(out);
    nmti_vec3 background = {empty[0], empty[1], empty[2]};
    const float *coverage = nmti_weight_plane(sums);
    NMTI_INDEPENDENT
    for (size_t i = 0; i < to.width; i++) {
        nmti_vec3 mean = nmti_scale(vector_at(from, i), 1 / coverage[i]);
        /* Vectors that cancel or overshoot must not pass for background, as no vector outside the
         * colour cube does. */
        mean.z = nmti_is_background(mean.x, mean.y, mean.z) ? 2 : mean.z;
        set_either(to, i, coverage[i] >= LEAST_COVERAGE, mean, background);
    }
    for (size_t i = 0; out.channels > 3 && i < to.width; i++) {
        float alpha = NMTI_MAX(sums.first[3 * sums.pitch + i], 0);
        out.first[3 * out.pitch + i] = NMTI_MIN(alpha, 1);
    }
}

/* Barre-Brisebois and Hill, "Blending in Detail" (2012), scaled by t.z to spare a division. */
void NMTI_KERNEL(nmti_blend_detail)(nmti_vectors base, nmti_vectors detail)
{
    NMTI_INDEPENDENT
    for (size_t i = 0; i < base.width; i++) {
        nmti_vec3 d = vector_at(detail, i);
        nmti_vec3 v = vector_at(base, i), t = nmti_scale(v, 1 / nmti_length(v));
        nmti_vec3 u = {-d.x, -d.y, d.z};
        t.z += 1;
        nmti_vec3 blend = nmti_sub(nmti_scale(t, nmti_dot(t, u)), nmti_scale(u, t.z));
        float length = nmti_length(blend);
        bool has_base = nmti_holds_normal(v), has_detail = nmti_holds_normal(d);
        set_either(base, i, (length > 0) & has_base & has_detail, nmti_scale(blend, 1 / length), v);
    }
}
