/* A texture and its mips, in 16 bits. Levels finer than the picture can show are never made. */
#ifndef NMTI_RENDER_MIPMAP_H
#define NMTI_RENDER_MIPMAP_H

#include "mesh/wrap.h"
#include "normal/held_map.h"

#define NMTI_MOST_LEVELS 17 /* of NMT_MAX_SIDE */

typedef struct nmti_mipmap {
    /* One of the two is set. It is decoded only while its mips are built, to save memory.
     */
    nmti_map *vectors;     /* not yet run; its pending axes are not applied */
    nmti_picture *colours; /* integer samples are taken as sRGB */
    const char *name;      /* for errors; NULL for the job's input */
    nmti_wrap wrap_u, wrap_v;

    double demand[NMTI_MOST_LEVELS]; /* about how many pixels will want each level */

    /* Set by nmti_mipmap_build(). RGB, the finest first. Vectors are centred and not normalised;
     * background has no length, so it tilts nothing that it is mixed with. */
    int level_count;
    nmti_image levels[NMTI_MOST_LEVELS];
} nmti_mipmap;

/* Records that some pixels each cover `uv_area` of the texture. */
void nmti_mipmap_expect(nmti_mipmap *mipmap, double pixels, double uv_area);

/* Does nothing the second time. */
bool nmti_mipmap_build(nmti_task *task, nmti_mipmap *mipmap);

#endif
