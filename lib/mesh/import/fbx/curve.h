/* FBX animation curves: one number over time, in seconds. */
#ifndef NMTI_MESH_IMPORT_FBX_CURVE_H
#define NMTI_MESH_IMPORT_FBX_CURVE_H

#include "mesh/import/fbx/objects.h"

/* With the span up to the next key. A weight is a tangent's length, as a share of that span. */
typedef struct nmti_fbx_key {
    double time;
    float value;
    float slope_out, slope_in, weight_out, weight_in;
    uint32_t flags;
} nmti_fbx_key;

typedef struct nmti_fbx_extrapolation {
    int mode;
    double repeats;
} nmti_fbx_extrapolation;

typedef struct nmti_fbx_curve {
    nmti_fbx_key *keys;
    size_t count;
    nmti_fbx_extrapolation before, after;
    bool varies;
    bool approximate; /* its tangents have settings that are not read */
} nmti_fbx_curve;

/* A curve may have no keys. */
bool nmti_fbx_read_curve(const nmti_fbx_file *file, const nmti_fbx_object *object,
                         nmti_fbx_curve *curve);

/* The curve has keys. */
double nmti_fbx_curve_at(const nmti_fbx_curve *curve, double time);

/* Whether the value jumps just before this key (-1) or just after it (1). */
bool nmti_fbx_curve_jumps(const nmti_fbx_curve *curve, size_t key, int side);

#endif
