#include "normal/compare.h"

#include "base/axes.h"
#include "normal/compare_kernels.h"

#include <stdlib.h>
#include <string.h>

typedef double product_sums[3][3];

typedef struct comparer {
    nmti_comparison *comparison;
    uint32_t width; /* of the stream */
    nmti_compare_row_fn *compare_row;
} comparer;

static bool compare_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    const comparer *c = self;
    nmti_layout sides = c->comparison->first->layout;
    out->handoff = memset(scratch, 0, sizeof(product_sums));
    for (uint32_t row = 0, y = in->y; row < in->rows; row++, y++) {
        float *differences = (float *)nmti_band_row(out, row);
        if (y < sides.height)
            c->compare_row(c->comparison, y, differences, scratch);
        for (size_t x = y < sides.height ? sides.width : 0; x < c->width; x++)
            differences[x] = NMTI_LEFT_OUT;
    }
    return true;
}

static bool add_products(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    product_sums *band = in->handoff;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            ((nmti_comparison *)self)->products[i][j] += (*band)[i][j];
    return true;
}

bool nmti_stream_compare(nmti_stream *stream, nmti_comparison *comparison)
{
    comparer *c = NMTI_NEW(stream->task, comparer);
    if (!c)
        return false;
    *c = (comparer){comparison, stream->layout.width, NMTI_CHOOSE(nmti_compare_row)};
    nmti_step comparing = {.run = compare_band, .self = c, .scratch_size = sizeof(product_sums)};
    nmti_step adding = {.run = add_products, .self = comparison, .ordered = true};
    return nmti_stream_add_yielding(stream, comparing, stream->layout) &&
           (!comparison->wants_products || nmti_stream_add(stream, adding));
}

/* The sum of cosines is linear in the axis map, so nine sums are enough for all 48. In a tie the
 * earlier map comes first, so the identity beats any other. */
void nmti_rank_axes(const nmti_comparison *comparison, uint64_t texels, nmt_axes_fit *ranking)
{
    double cosines[NMTI_AXES_COUNT];
    for (int n = 0; n < NMTI_AXES_COUNT; n++) {
        nmt_axes axes = nmti_axes_nth(n);
        double cosine = 0;
        for (int i = 0; i < 3; i++)
            cosine += (axes.from[i] < 0 ? -1 : 1) * comparison->products[i][abs(axes.from[i]) - 1] /
                      (double)texels;
        int at = n;
        for (; at > 0 && cosines[at - 1] < cosine; at--)
            cosines[at] = cosines[at - 1], ranking[at] = ranking[at - 1];
        cosines[at] = cosine;
        ranking[at] =
            (nmt_axes_fit){axes, acos(fmax(fmin(cosine, 1), -1)) * NMTI_DEGREES_PER_RADIAN};
    }
}
