/* The options of a conversion as a list of steps, each of which says what it needs. */
#ifndef NMTI_JOBS_CONVERT_STEPS_H
#define NMTI_JOBS_CONVERT_STEPS_H

#include "jobs/convert/space.h"

enum {
    NMTI_NEEDS_AXES = 1 << 0,       /* it moves and negates components, which is exact */
    NMTI_NEEDS_VECTORS = 1 << 1,    /* it does more than that */
    NMTI_NEEDS_SPACE = 1 << 2,      /* it treats tangent and object-space maps differently */
    NMTI_NEEDS_SLOPES = 1 << 3,     /* it has a meaning only in tangent space */
    NMTI_NEEDS_CONVENTION = 1 << 4, /* it must know which way green points */
    NMTI_NEEDS_MESH = 1 << 5,
    NMTI_NEEDS_BLUE = 1 << 6, /* it works out Z again, or moves it */
    /* It would part a model's texture from its UVs, or make a texture that glTF forbids. */
    NMTI_NEEDS_OWN_FILE = 1 << 7,
};

/* One map on its way through the steps. */
typedef struct nmti_convert_job {
    const nmt_convert_opts *opts;
    nmti_space_change *space_change; /* NULL without a mesh */
    int udim;                        /* the tile's number, or 0 */
    nmti_map *map;
    nmt_convert_result result;
} nmti_convert_job;

/* What the steps that `opts` asks for need, together. */
unsigned nmti_steps_needs(const nmt_convert_opts *opts);

/* If one of those steps needs any of `needs`, gives the setting that removes the first. */
bool nmti_steps_find(const nmt_convert_opts *opts, unsigned needs, nmt_setting *removal);

/* Adds the steps to the map, in their order. */
bool nmti_steps_apply(nmti_convert_job *conversion);

#endif
