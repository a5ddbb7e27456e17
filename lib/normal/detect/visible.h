/* How much detail one can see of each convention. A count of tiles alone would let faint grain,
 * which is everywhere, outvote a few bold grooves. */
#ifndef NMTI_NORMAL_DETECT_VISIBLE_H
#define NMTI_NORMAL_DETECT_VISIBLE_H

#include "normal/detect/curl.h"

typedef struct nmti_visible_detail {
    /* About the root mean square tilt that this detail gives, over the whole map. */
    double gl_degrees, dx_degrees;
    double significance; /* of the larger, at its best scale, in standard deviations */
    double purity;       /* 1 if all that one sees is a surface in that convention; 0 for noise */
    double clarity;      /* the same, in either convention. Streaks of padding have little. */
} nmti_visible_detail;

/* `vectors` is the number of texels that are not background. */
nmti_visible_detail nmti_visible_detail_of(const nmti_curl_votes *curl, uint64_t vectors);

static inline nmt_convention nmti_most_visible(nmti_visible_detail detail)
{
    return detail.gl_degrees > detail.dx_degrees ? NMT_GL : NMT_DX;
}

static inline double nmti_visible_degrees(nmti_visible_detail detail, nmt_convention convention)
{
    return convention == NMT_GL ? detail.gl_degrees : detail.dx_degrees;
}

#endif
