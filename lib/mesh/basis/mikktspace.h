/* MikkTSpace (Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008).
 *
 * Corners with the same position, normal and UV share a tangent if their triangles are joined by
 * edges and mirrored alike. It is the sum of the triangles' u directions, each flattened onto the
 * normal's plane, normalised, and weighted by the corner's angle in that plane.
 *
 * Departures from mikktspace.c: directions that are exactly opposite are summed like any others,
 * and no tangent is zero or leans towards its normal. */
#ifndef NMTI_MESH_BASIS_MIKKTSPACE_H
#define NMTI_MESH_BASIS_MIKKTSPACE_H

#include "base/cpu.h"
#include "mesh/basis/stars.h"

typedef enum nmti_face_kind {
    NMTI_FACE_UPRIGHT,
    NMTI_FACE_MIRRORED,
    NMTI_FACE_UNMAPPED,         /* has no u direction, so adds nothing to a fan */
    NMTI_FACE_UPRIGHT_FOLLOWER, /* the same, and mirrored as the first fan to reach it is */
    NMTI_FACE_MIRRORED_FOLLOWER,
    NMTI_FACE_COLLAPSED,      /* two corners are at one point: joins no fan */
    NMTI_FACE_COLLAPSED_HALF, /* the same, in a quad whose other half is not */
} nmti_face_kind;

static inline uint32_t nmti_follower_of(uint32_t kind)
{
    return kind + NMTI_FACE_UPRIGHT_FOLLOWER;
}

typedef struct nmti_mikk_face {
    nmti_vec3 along_u; /* unit, or zero */
    uint32_t kind;
} nmti_mikk_face;

typedef struct nmti_mikk {
    nmti_geometry shape; /* with each quad cut as MikkTSpace cuts it */
    nmti_mikk_face *faces;
    nmti_stars stars;
    nmti_ring *rings; /* for each thread */
    nmti_claims *claims;
    bool has_unmapped;
} nmti_mikk;

/* Makes followers of the unmapped faces that a fan reaches. It is the one step whose result depends
 * on the order of the triangles, so it runs on one thread, over the stars of those faces alone. */
bool nmti_mikk_find_followers(nmti_task *task, nmti_mikk *mikk);

/* Both take an nmti_mikk: one a range of triangles, the other a range of stars. */
typedef nmti_range_fn nmti_mikk_faces_fn, nmti_mikk_stars_fn;
NMTI_DECLARE_KERNEL(nmti_mikk_faces);
NMTI_DECLARE_KERNEL(nmti_mikk_stars);

#endif
