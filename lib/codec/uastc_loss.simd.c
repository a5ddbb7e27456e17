/* Most computers draw UASTC as BC7, whose endpoints have only seven bits of their own. Counting
 * what that loses steers blocks towards the modes that lose least. */
#include "codec/fit_lanes.h"

/* Half of the users see this loss, and the others see the block as ASTC. */
#define BC7_SHARE 0.5f

/* The channels of an endpoint that change by one. With two planes, the eighth bit repeats the
 * first. Otherwise it is the P-bit, on which the channels vote. */
NMTI_INLINE i32x8 count_changes(const fit_encoding *e, const f32x8 *endpoint,
                                const nmti_fit_shape *shape, int channels, i32x8 free)
{
    int alpha_votes = channels == 3 && shape->subsets == 1;
    i32x8 odd[4], votes = i32x8_splat(alpha_votes), changes = {0};
    for (int c = 0; c < channels; c++) {
        odd[c] = -(i32x8_from_floats(endpoint[c]) & 1);
        votes -= odd[c];
    }
    i32x8 p_bit = NMTI_GREATER(2 * votes, channels + alpha_votes);
    for (int c = 0; c < channels; c++) {
        i32x8 becomes_odd = shape->planes == 2 ? NMTI_GREATER(endpoint[c], FIT_MIDDLE) : p_bit;
        changes -= (odd[c] ^ becomes_odd) & ~NMTI_EQUAL(e->second_plane, c) & ~NMTI_EQUAL(free, c);
    }
    return changes;
}

void nmti_add_transcoding_loss(fit_encoding *e, const nmti_fit_shape *shape, int channels,
                               const i32x8 *free)
{
    i32x8 changes = {0};
    for (int subset = 0; subset < shape->subsets; subset++)
        for (int end = 0; end < 2; end++)
            changes += count_changes(e, e->endpoints[subset][end], shape, channels, *free);
    /* A change at one end has a third of its square, on average, along the line. */
    e->error += f32x8_from_ints(changes) * (BC7_SHARE * FIT_TEXELS / 3 / (float)shape->subsets);
}
