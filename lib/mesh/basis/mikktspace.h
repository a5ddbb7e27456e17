/* MikkTSpace (Mikkelsen, "Simulation of Wrinkled Surfaces Revisited", 2008).
 *
 * Corners with the same position, normal and UV share a tangent if their triangles are joined by
 * edges and mirrored alike. It is the sum of the triangles' u directions, each flattened onto the
 * normal's plane, normalised, and weighted by the corner's angle in that plane.
 *
 * Departures from mikktspace.c: directions that are exactly opposite are summed like any others,
 * and no tangent is zero or tilted towards its normal. */
#ifndef NMTI_MESH_BASIS_MIKKTSPACE_H
#define NMTI_MESH_BASIS_MIKKTSPACE_H

#include "base/cpu.h"
#include "mesh/basis/adjacency.h"

typedef enum nmti_face_kind {
    NMTI_FACE_UPRIGHT,
    NMTI_FACE_MIRRORED,
    NMTI_FACE_UNMAPPED,         /* has no u direction, so adds nothing to a fan */
    NMTI_FACE_UNMAPPED_UPRIGHT, /* the same, once a fan has oriented it */
    NMTI_FACE_UNMAPPED_MIRRORED,
    NMTI_FACE_DEGENERATE,      /* two corners are at one point: joins no fan */
    NMTI_FACE_DEGENERATE_HALF, /* the same, in a quad whose other half is not */
} nmti_face_kind;

static inline uint32_t nmti_unmapped_like(uint32_t kind)
{
    return kind + NMTI_FACE_UNMAPPED_UPRIGHT;
}

typedef struct nmti_mikk_face {
    nmti_vec3 along_u; /* unit, or zero */
    uint32_t kind;
} nmti_mikk_face;

typedef struct nmti_mikk {
    nmti_geometry geometry; /* with each quad cut as MikkTSpace cuts it */
    nmti_mikk_face *faces;
    nmti_adjacency adjacency;
    nmti_ring *rings; /* for each thread */
    nmti_splitter *splitter;
    bool has_unmapped;
} nmti_mikk;

/* Gives each unmapped face the orientation of the first fan that reaches it. That depends on the
 * order of the triangles, so it runs on one thread, over the vertices of those faces alone. */
bool nmti_mikk_orient_unmapped(nmti_task *task, nmti_mikk *mikk);

/* Both take an nmti_mikk: one a range of triangles, the other a range of vertices. */
typedef nmti_range_fn nmti_mikk_faces_fn, nmti_mikk_vertices_fn;
NMTI_DECLARE_KERNEL(nmti_mikk_faces);
NMTI_DECLARE_KERNEL(nmti_mikk_vertices);

#endif
