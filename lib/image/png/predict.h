/* PNG's predictors on 32 bytes at once. As in the specification, `a` is the byte to the left, `b`
 * the one above, and `c` the one above `a`. */
#ifndef NMTI_IMAGE_PNG_PREDICT_H
#define NMTI_IMAGE_PNG_PREDICT_H

#include "base/simd.h"

NMTI_INLINE u8x32 nmti_predict_average(u8x32 a, u8x32 b)
{
    return ~u8x32_mean(~a, ~b);
}

/* Paeth, arranged so that `a`, which is on the decoder's critical path, is used last. With d = b -
 * c >= 0, the predictor is `c` for c - 2d < a < c - d/2, `b` from there to a < b, and otherwise
 * `a`. Complementing all three covers d < 0. */
NMTI_INLINE u8x32 nmti_predict_paeth(u8x32 a, u8x32 b, u8x32 c)
{
    u8x32 rising = (u8x32)u8x32_equal(u8x32_max(b, c), b);
    u8x32 high = b ^ ~rising, low = c ^ ~rising, d = high - low;
    u8x32 first_c =
        u8x32_sub_saturated(u8x32_sub_saturated(low, d), u8x32_sub_saturated(d, u8x32_splat(1)));
    u8x32 first_b = u8x32_sub_saturated(low, d - u8x32_mean(d, u8x32_splat(0)));

    /* Only signed bytes can be compared in one instruction. */
    u8x32 sign = u8x32_splat(0x80);
    i8x32 left = (i8x32)(a ^ (~rising ^ sign));
    i8x32 replaced =
        i8x32_less(left, (i8x32)(high ^ sign)) & ~i8x32_less(left, (i8x32)(first_c ^ sign));
    return u8x32_select(replaced, u8x32_select(i8x32_less(left, (i8x32)(first_b ^ sign)), c, b), a);
}

#endif
