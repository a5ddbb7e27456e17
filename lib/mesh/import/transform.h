/* Matrices as glTF's nodes can hold them. */
#ifndef NMTI_MESH_IMPORT_TRANSFORM_H
#define NMTI_MESH_IMPORT_TRANSFORM_H

#include "base/vector.h"

#define NMTI_AFFINE_IDENTITY ((nmti_affine){NMTI_MAT3_IDENTITY, {0, 0, 0}})
#define NMTI_NO_ROTATION ((nmti_vec4){0, 0, 0, 1})

typedef struct nmti_pose {
    nmti_vec3 translation, scale;
    nmti_vec4 rotation;
} nmti_pose;

/* Gives 1, or for a matrix with shear 2: a parent and its child, whose product it is. */
int nmti_split_into_poses(nmti_affine matrix, nmti_pose poses[2]);

nmti_affine nmti_pose_matrix(nmti_pose pose);

/* Whether each column differs by at most `tolerance` times its length plus one. */
bool nmti_affine_near(nmti_affine a, nmti_affine b, float tolerance);

nmti_vec3 nmti_quaternion_apply(nmti_vec4 q, nmti_vec3 v);

/* `q` or its negative, whichever the short way leads to from `previous`. */
nmti_vec4 nmti_quaternion_nearer(nmti_vec4 q, nmti_vec4 previous);

/* `m` is a rotation. */
nmti_vec4 nmti_quaternion_of(nmti_mat3 m);

/* Applies `b`, then `a`. The result is of unit length. */
nmti_vec4 nmti_quaternion_mul(nmti_vec4 a, nmti_vec4 b);

/* The identity if there is no inverse. */
nmti_affine nmti_affine_inverse(nmti_affine matrix);

#endif
