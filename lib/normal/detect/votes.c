/* A scale counts when its votes differ from even by more than chance allows, and by a useful
 * margin. Neighbouring tiles often see the same feature, so chance is estimated from whole regions.
 */
#include "normal/detect/votes.h"

#include "normal/detect/visible.h"

#include <stdio.h>

#define SIGNIFICANT 3.6            /* chance reaches this about once in 3,000 tries */
#define SIGNIFICANT_IF_DAMAGED 4.5 /* JPEG's errors are not all chance */
#define SIGNIFICANT_IF_UNSAFE 4.0  /* nor are straight edges independent */
#define SUPPORTING 2.0             /* significance that is enough to back another count */
#define LEAST_MARGIN 0.28
#define CLEAR_MARGIN 0.8
#define BROAD_SIDE 4        /* regions */
#define BROAD_ALLOWANCE 1.5 /* fewer squares cannot reach the same significance */
#define OPPOSITE_PATCH 2.5
#define MOST_AREAS 0.6 /* share of the votes */
#define UNANIMOUS 0.9
#define FAINTEST 0.1      /* votes that come to less than this are never significant */
#define DAMAGED_SHARE 0.2 /* of weight that is grey */
#define FLAT_GREEN 0.02f
#define AREA_SIDE 8 /* regions; mixed conventions are looked for in areas of this size */

/* Visible detail, in degrees. */
#define VISIBLE_DEGREES 0.7 /* less is a step or two of 8 bits, which no preview shows */
#define CLEAR_DEGREES 1.5
#define BOLD_DEGREES 4.0 /* more than the padding round a bake's islands gives */
#define LEAST_CLARITY 0.45
#define RIVAL_RATIO 0.6
#define DOMINANT_RATIO 4.0

/* Smooth vectors that are no surface reach a purity of 0.5 by chance. */
#define PURE 0.55
#define VERY_PURE 0.75
#define SIGNIFICANT_IF_PURE 3.0
#define SIGNIFICANT_IF_VERY_PURE 2.2 /* five regions that agree */

typedef struct count {
    double significance; /* in standard deviations; positive for gl */
    double margin;       /* from 0 if the votes cancel, to 1 if all agree */
    double size;
} count;

typedef struct counter {
    double sum, squares, size;
} counter;

static void add_region(counter *c, nmti_votes votes)
{
    c->sum += votes.sum;
    c->squares += (double)votes.sum * votes.sum;
    c->size += votes.size;
}

static count result(counter c)
{
    return (count){c.sum / sqrt(c.squares + FAINTEST * FAINTEST),
                   c.size > 0 ? fabs(c.sum) / c.size : 0, c.size};
}

/* Takes squares of `side` regions to be independent. */
static count count_in_squares(const nmti_scale_votes *scale, nmti_tile_set tiles, int side)
{
    int across = NMTI_REGIONS / side;
    counter c = {0};
    for (int square = 0; square < across * across; square++) {
        int corner = (square / across * NMTI_REGIONS + square % across) * side;
        nmti_votes total = {0};
        for (int i = 0; i < side * side; i++) {
            int region = corner + i / side * NMTI_REGIONS + i % side;
            nmti_votes votes = scale->regions[tiles][region];
            /* Where most tiles are unsafe, the few others lie at their edges, and are no better. */
            float left_out = scale->regions[NMTI_ALL_TILES][region].size - votes.size;
            total = (nmti_votes){total.sum + votes.sum, total.size + votes.size + left_out / 4};
        }
        add_region(&c, total);
    }
    return result(c);
}

/* One smooth bump can fill many regions, so divided votes must also hold over larger squares. */
static count count_scale(const nmti_scale_votes *scale, nmti_tile_set tiles)
{
    count c = count_in_squares(scale, tiles, 1);
    double broad = fabs(count_in_squares(scale, tiles, BROAD_SIDE).significance);
    if (c.margin < CLEAR_MARGIN)
        c.significance =
            copysign(fmin(fabs(c.significance), BROAD_ALLOWANCE * broad), c.significance);
    return c;
}

/* All scales at once, in a square of regions. Coarse tiles are fewer, so each counts for more. */
static count count_square(const nmti_curl_votes *curl, nmti_tile_set tiles, int left, int top,
                          int side)
{
    counter c = {0};
    for (int i = 0; i < side * side; i++) {
        int region = (top + i / side) * NMTI_REGIONS + left + i % side;
        nmti_votes votes = {0};
        for (int scale = 0; scale < NMTI_SCALES; scale++) {
            votes.sum += curl->scales[scale].regions[tiles][region].sum * (float)(1 + scale);
            votes.size += curl->scales[scale].regions[tiles][region].size * (float)(1 + scale);
        }
        add_region(&c, votes);
    }
    return result(c);
}

static bool is_significant(count c, double significant)
{
    return fabs(c.significance) >= significant && c.margin >= LEAST_MARGIN;
}

static bool supports(count c, count other)
{
    return c.significance * copysign(1, other.significance) >= SUPPORTING;
}

static bool is_damaged(const nmti_curl_votes *curl)
{
    return curl->scales[0].grey_weight > DAMAGED_SHARE * curl->scales[0].weight;
}

/* The most significant count for each side. */
typedef struct sides {
    count gl, dx;
} sides;

static void keep_best(sides *best, count c)
{
    count *side = c.significance > 0 ? &best->gl : &best->dx;
    if (fabs(c.significance) > fabs(side->significance))
        *side = c;
}

static bool both_reach(sides s, double significance)
{
    return s.gl.significance >= significance && -s.dx.significance >= significance;
}

static sides significant_scales(const nmti_curl_votes *curl)
{
    bool damaged = is_damaged(curl);
    sides best = {0};
    for (int scale = 0; scale < NMTI_SCALES; scale++) {
        count safe = count_scale(&curl->scales[scale], NMTI_SAFE_TILES);
        count all = count_scale(&curl->scales[scale], NMTI_ALL_TILES);
        if (is_significant(safe, SIGNIFICANT))
            keep_best(&best, safe);
        if (!damaged && is_significant(all, SIGNIFICANT_IF_UNSAFE) && supports(safe, all))
            keep_best(&best, all);
    }
    return best;
}

static bool is_unanimous(count square, int side)
{
    return square.margin >= UNANIMOUS && square.size > side;
}

/* Most areas must be nearly unanimous. Otherwise the map is no surface at all. */
static bool areas_disagree(const nmti_curl_votes *curl)
{
    sides best = {0};
    double size = 0, unanimous_size = 0;
    for (int top = 0; top < NMTI_REGIONS; top += AREA_SIDE) {
        for (int left = 0; left < NMTI_REGIONS; left += AREA_SIDE) {
            count area = count_square(curl, NMTI_SAFE_TILES, left, top, AREA_SIDE);
            size += area.size;
            if (is_unanimous(area, AREA_SIDE)) {
                unanimous_size += area.size;
                keep_best(&best, area);
            }
        }
    }
    return both_reach(best, SIGNIFICANT) && unanimous_size >= MOST_AREAS * size;
}

/* Noise divides votes tile by tile. A whole patch that disagrees is not noise. */
static bool has_opposite_patch(const nmti_curl_votes *curl, count best)
{
    for (int top = 0; top + BROAD_SIDE <= NMTI_REGIONS; top += BROAD_SIDE / 2) {
        for (int left = 0; left + BROAD_SIDE <= NMTI_REGIONS; left += BROAD_SIDE / 2) {
            count patch = count_square(curl, NMTI_SAFE_TILES, left, top, BROAD_SIDE);
            if (is_unanimous(patch, BROAD_SIDE) &&
                -patch.significance * copysign(1, best.significance) >= OPPOSITE_PATCH)
                return true;
        }
    }
    return false;
}

/* A small map, one feature or a pure twill has too few safe regions for any test of chance. It is
 * believed if it is very nearly a perfect surface, and its lengths show no sign of JPEG. */
static bool is_perfect(const nmti_curl_votes *curl, const nmti_census *census, count all)
{
    const nmti_scale_votes *finest = &curl->scales[0];
    return census->wrong_length * 100 <= census->vectors && all.margin >= UNANIMOUS &&
           count_scale(finest, NMTI_ALL_TILES).size >= 2 &&
           finest->agreement * copysign(1, all.significance) >= 0.8 * finest->weight;
}

static nmt_convention convention_of(count c)
{
    return c.significance > 0 ? NMT_GL : NMT_DX;
}

static nmt_convention opposite(nmt_convention convention)
{
    return convention == NMT_GL ? NMT_DX : NMT_GL;
}

/* All that the decision rests on. */
typedef struct summary {
    sides scales;
    count best;      /* the more significant of `scales` */
    count safe, all; /* over every scale */
    bool damaged;
    nmti_visible_detail visible;
    double larger, smaller; /* of the two conventions' visible detail, in degrees */
} summary;

static summary summarize(const nmti_curl_votes *curl, const nmti_census *census)
{
    summary s = {.scales = significant_scales(curl),
                 .safe = count_square(curl, NMTI_SAFE_TILES, 0, 0, NMTI_REGIONS),
                 .all = count_square(curl, NMTI_ALL_TILES, 0, 0, NMTI_REGIONS),
                 .damaged = is_damaged(curl),
                 .visible = nmti_visible_detail_of(curl, census->vectors)};
    s.best = s.scales.gl.significance > -s.scales.dx.significance ? s.scales.gl : s.scales.dx;
    s.larger = fmax(s.visible.gl_degrees, s.visible.dx_degrees);
    s.smaller = fmin(s.visible.gl_degrees, s.visible.dx_degrees);
    return s;
}

/* Whether the detail that one sees contradicts the convention that most tiles have. */
static bool is_outweighed(const summary *s)
{
    if (s->best.significance == 0)
        return false;
    double own = nmti_visible_degrees(s->visible, convention_of(s->best));
    double other = nmti_visible_degrees(s->visible, opposite(convention_of(s->best)));
    return (other >= CLEAR_DEGREES && other >= 2 * own) ||
           (other >= BOLD_DEGREES && other >= RIVAL_RATIO * own &&
            s->visible.clarity >= LEAST_CLARITY);
}

/* NULL unless both conventions are present, and can be seen. */
static const char *how_mixed(const nmti_curl_votes *curl, const summary *s)
{
    if (s->smaller < VISIBLE_DEGREES)
        return NULL;
    if (areas_disagree(curl))
        return "some areas are OpenGL (green up), and others are DirectX (green down)";
    bool scales_disagree = both_reach(s->scales, SIGNIFICANT) && !s->damaged &&
                           s->larger < DOMINANT_RATIO * s->smaller;
    if (s->visible.clarity < LEAST_CLARITY || !(is_outweighed(s) || scales_disagree))
        return NULL;
    return nmti_most_visible(s->visible) == NMT_GL
               ? "its bold detail is OpenGL (green up), but its faint detail is DirectX"
               : "its bold detail is DirectX (green down), but its faint detail is OpenGL";
}

static bool tiles_decide(const nmti_curl_votes *curl, const summary *s)
{
    return is_significant(s->best, s->damaged ? SIGNIFICANT_IF_DAMAGED : SIGNIFICANT) &&
           !both_reach(s->scales, SIGNIFICANT) && !is_outweighed(s) && !areas_disagree(curl) &&
           (supports(s->safe, s->best) || supports(s->all, s->best)) &&
           (s->best.margin >= CLEAR_MARGIN || !has_opposite_patch(curl, s->best));
}

/* Nearly all that one can see is of one convention. Streaks of padding can look like that too, so
 * a map with few features is believed only if its tiles agree as well. */
static bool visible_detail_decides(const summary *s)
{
    if (s->damaged || s->larger < CLEAR_DEGREES || s->larger < DOMINANT_RATIO * s->smaller)
        return false;
    bool tiles_agree =
        s->all.margin >= VERY_PURE && convention_of(s->all) == nmti_most_visible(s->visible);
    return (s->visible.purity >= PURE && s->visible.significance >= SIGNIFICANT_IF_PURE) ||
           (s->visible.purity >= VERY_PURE && tiles_agree &&
            s->visible.significance >= SIGNIFICANT_IF_VERY_PURE);
}

static void decide(nmti_evidence *evidence, nmt_convention convention, double doubt)
{
    evidence->convention = convention;
    evidence->confidence = 0.99 - 0.3 * fmin(doubt, 1);
    snprintf(evidence->text, sizeof evidence->text, "found from its pixels");
}

static void decide_by_count(nmti_evidence *evidence, count c)
{
    decide(evidence, convention_of(c), (1 - c.margin) * SIGNIFICANT / fabs(c.significance));
}

static const char *why_undecided(const summary *s, bool flat)
{
    if (flat)
        return "its green channel is flat";
    if (s->all.size < NMTI_REGIONS)
        return "it has too few bumps or corners to show which way green points";
    return s->damaged ? "compression has blurred the detail that shows which way green points"
                      : "its bumps do not show which way green points";
}

void nmti_count_votes(const nmti_curl_votes *curl, nmti_verdict *verdict)
{
    const nmti_census *census = &verdict->census;
    nmti_evidence *evidence = &verdict->pixels;
    *evidence = (nmti_evidence){0};
    summary s = summarize(curl, census);
    const char *mixed = how_mixed(curl, &s);
    verdict->flat = census->least[1] > -FLAT_GREEN && census->most[1] < FLAT_GREEN;
    verdict->mixed = mixed;

    if (mixed)
        snprintf(evidence->text, sizeof evidence->text, "%s", mixed);
    else if (tiles_decide(curl, &s))
        decide_by_count(evidence, s.best);
    else if (visible_detail_decides(&s))
        decide(evidence, nmti_most_visible(s.visible), SIGNIFICANT / s.visible.significance);
    else if (is_perfect(curl, census, s.all) && !is_outweighed(&s))
        decide_by_count(evidence, s.all);
    else
        snprintf(evidence->text, sizeof evidence->text, "%s", why_undecided(&s, verdict->flat));
}
