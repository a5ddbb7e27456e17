/* An FBX node's transform, with its pivots and its way of inheriting scale, as glTF poses. */
#ifndef NMTI_MESH_IMPORT_FBX_POSE_H
#define NMTI_MESH_IMPORT_FBX_POSE_H

#include "mesh/import/fbx/objects.h"
#include "mesh/import/transform.h"

typedef enum nmti_fbx_term {
    NMTI_FBX_TRANSLATION,
    NMTI_FBX_ROTATION,
    NMTI_FBX_SCALING,
    NMTI_FBX_PRE_ROTATION,
    NMTI_FBX_POST_ROTATION,
    NMTI_FBX_ROTATION_OFFSET,
    NMTI_FBX_ROTATION_PIVOT,
    NMTI_FBX_SCALING_OFFSET,
    NMTI_FBX_SCALING_PIVOT,
    NMTI_FBX_TERM_COUNT
} nmti_fbx_term;

/* The values are those of InheritType. */
typedef enum nmti_fbx_inherit {
    NMTI_FBX_SCALE_ALONG_OWN_AXES, /* "RrSs": the parent's scale causes no shear */
    NMTI_FBX_INHERIT_ALL,          /* "RSrs", as in glTF */
    NMTI_FBX_SKIP_PARENT_SCALE,    /* "Rrs": Maya's segment scale compensation */
} nmti_fbx_inherit;

typedef struct nmti_fbx_transform {
    nmti_vec3 terms[NMTI_FBX_TERM_COUNT]; /* angles are in degrees */
    bool rotation_active; /* else the order and the pre- and post-rotation are off */
    int rotation_order;
    nmti_fbx_inherit inherit;
    bool has_helper;      /* a node above it undoes a parent's scale that is not uniform */
    bool scale_is_undone; /* by a child, so it must not be zero */
} nmti_fbx_transform;

typedef struct nmti_fbx_placement {
    nmti_pose helper, own;
    nmti_vec3 scale; /* with what it inherits along its own axes */
} nmti_fbx_placement;

/* NMTI_FBX_TERM_COUNT if the property is not one. */
nmti_fbx_term nmti_fbx_term_of(nmti_bytes property);

nmti_fbx_transform nmti_fbx_read_transform(const nmti_fbx_object *model);

/* Both scales are those of placements: the parent's, and the nearest one that is not skipped. */
nmti_fbx_placement nmti_fbx_place(const nmti_fbx_transform *transform, nmti_vec3 parent_scale,
                                  nmti_vec3 inherited_scale);

/* What moves a node's mesh, but not its children. */
nmti_affine nmti_fbx_geometric_transform(const nmti_fbx_object *model);

/* From the file's axes and units to Y-up metres. */
nmti_affine nmti_fbx_axes_and_units(const nmti_fbx_file *file);

#endif
