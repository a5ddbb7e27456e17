/* Compares a map with its mesh on a grid of texels, to make decisions before converting.
 */
#ifndef NMTI_SPACE_SURVEY_H
#define NMTI_SPACE_SURVEY_H

#include "base/axes.h"
#include "normal/held_map.h"
#include "space/atlas.h"

/* One face on one texel. */
typedef struct nmti_probe {
    uint32_t texel; /* y * width + x */
    uint32_t piece;
    nmti_vec3 normal; /* the face's, unit */
    nmti_vec3 vector; /* the map's, unit */
} nmti_probe;

typedef struct nmti_survey {
    const nmti_atlas *atlas;
    nmti_probe *probes; /* by texel, and then in the faces' order */
    size_t count;
    double empty; /* the share of probes that were dropped, as the map has nothing there */
} nmti_survey;

/* A spacing that gives enough probes, and no more. */
uint32_t nmti_survey_spacing(const nmti_atlas *atlas);

typedef struct nmti_survey_opts {
    uint32_t spacing;
    bool in_world; /* rather than in the mesh's own space */
    bool facets;   /* the normals of flat shading, rather than the mesh's */
} nmti_survey_opts;

/* Takes the normals. */
bool nmti_survey_mesh(nmti_task *task, const nmti_atlas *atlas, nmti_survey_opts opts,
                      nmti_survey *survey);

/* Takes the vectors: a map's, or the normals of another survey with the same spacing. */
void nmti_survey_map(nmti_survey *survey, const nmti_held_map *map);
void nmti_survey_other_mesh(nmti_survey *survey, const nmti_survey *other);

/* The mean angle from each texel's vector, turned by `axes`, to the nearest of its normals. */
double nmti_survey_degrees(const nmti_survey *survey, nmt_axes axes);

typedef struct nmti_axes_fit {
    nmt_axes best, runner_up;
    double degrees, runner_up_degrees; /* as nmti_survey_degrees() */
    bool clear;                        /* the best is better than chance would make it */
} nmti_axes_fit;

/* Ranks the 48 axis maps. There must be probes. */
nmti_axes_fit nmti_survey_axes(const nmti_survey *survey);

/* For each piece, a bonus for the share of overlapping texels on which its UV island agrees best.
 * Near a mirror plane, detail tilts many single texels towards the half that was not baked. */
float *nmti_survey_island_bias(nmti_task *task, const nmti_survey *survey, nmt_axes axes);

#endif
