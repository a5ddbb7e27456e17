#include "normal/detect/visible.h"

static double degrees_of(double squares, uint64_t vectors)
{
    return sqrt(fmax(squares, 0) / (double)NMTI_MAX(vectors, 1)) * NMTI_DEGREES_PER_RADIAN;
}

nmti_visible_detail nmti_visible_detail_of(const nmti_curl_votes *curl, uint64_t vectors)
{
    double gl = 0, dx = 0, most = 0, least = 0, weight = 0, agreement = 0;
    for (int scale = 0; scale < NMTI_SCALES; scale++) {
        double sum = 0, squares = 0, size = 0, texels_in_cell = 1 << 2 * scale;
        for (int region = 0; region < NMTI_REGIONS * NMTI_REGIONS; region++) {
            nmti_votes votes = curl->scales[scale].visible[region];
            sum += votes.sum, squares += (double)votes.sum * votes.sum, size += votes.size;
        }
        gl += (size + sum) / 2 * texels_in_cell;
        dx += (size - sum) / 2 * texels_in_cell;
        weight += curl->scales[scale].visible_weight * texels_in_cell;
        agreement += curl->scales[scale].visible_agreement * texels_in_cell;
        double significance = squares > 0 ? sum / sqrt(squares) : 0;
        most = fmax(most, significance), least = fmin(least, significance);
    }
    return (nmti_visible_detail){degrees_of(gl, vectors), degrees_of(dx, vectors),
                                 gl > dx ? most : -least,
                                 weight > 0 ? (gl > dx ? agreement : -agreement) / weight : 0,
                                 weight > 0 ? 2 * (gl + dx) / weight : 0};
}
