#include "jobs/bake/frames.h"

#include "space/frame.h"

NMTI_INLINE vec3x8 turned(const nmti_face *face, const nmti_mat3 *matrix, nmti_turn turn, f32x8 w1,
                          f32x8 w2, vec3x8 v)
{
    if (turn == NMTI_WORLD_TO_OBJECT)
        return vec3x8_transform(matrix, v);
    nmti_frames frames = nmti_frames_at(face, w1, w2);
    return turn == NMTI_WORLD_TO_TANGENT ? nmti_frames_solve(&frames, vec3x8_transform(matrix, v))
                                         : vec3x8_transform(matrix, nmti_frames_apply(&frames, v));
}

void NMTI_KERNEL(nmti_turn_at_points)(const nmti_face_points *points, nmt_frame frame,
                                      nmti_turn turn, float vectors[3][NMTI_PACKET])
{
    const nmti_surface *surface = NULL;
    nmti_mat3 matrix = NMTI_MAT3_IDENTITY;
    for (nmti_lanes rest = points->lanes; rest;) {
        int first = __builtin_ctz(rest);
        if (surface != points->surfaces[first])
            matrix = turn == NMTI_TANGENT_TO_WORLD
                         ? nmti_normals_to_world(points->surfaces[first])
                         : nmti_normals_from_world(points->surfaces[first]);
        surface = points->surfaces[first];
        nmti_lanes same = 0;
        for (int i = 0; i < NMTI_PACKET; i++)
            same |= (nmti_lanes)((points->surfaces[i] == surface) &
                                 (points->triangles[i] == points->triangles[first]))
                    << i;
        same &= rest;
        rest &= ~same;
        nmti_face face = nmti_face_of(surface, points->triangles[first], frame);
        for (int at = 0; at < NMTI_PACKET; at += NMTI_LANES) {
            if (!(same >> at & 0xff))
                continue;
            i32x8 mask = -(i32x8_splat((int32_t)(same >> at)) >> NMTI_LANE_NUMBERS & 1);
            vec3x8 v = vec3x8_load(&vectors[0][at], NMTI_PACKET);
            vec3x8 result = turned(&face, &matrix, turn, f32x8_load(&points->weights[0][at]),
                                   f32x8_load(&points->weights[1][at]), v);
            vec3x8_store(&vectors[0][at], NMTI_PACKET,
                         vec3x8_select(mask, nmti_unit_or_flat(result), v));
        }
    }
}
