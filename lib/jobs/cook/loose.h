/* Cooks each kind of loose file. */
#ifndef NMTI_JOBS_COOK_LOOSE_H
#define NMTI_JOBS_COOK_LOOSE_H

#include "jobs/cook/run.h"
#include "normal/widening.h"

/* In loose_maps.c. */
bool nmti_cook_color(nmti_cook_run *run);
bool nmti_cook_packed(nmti_cook_run *run);
bool nmti_cook_height(nmti_cook_run *run);
bool nmti_cook_emissive(nmti_cook_run *run);

/* In loose_normals.c. */
bool nmti_cook_normal(nmti_cook_run *run);
bool nmti_cook_other(nmti_cook_run *run);

/* Makes a grey image from the set's normal map, whose file `*source` gets. That stays NULL if none
 * of the set's files is a tangent-space map. */
bool nmti_derive_from_set(nmti_cook_run *run, nmt_relief_map map, nmt_sample type,
                          nmti_image *image, const nmti_asset **source);

/* Of the set's normal map, whose file `*source` gets. Both stay NULL if it has none. */
bool nmti_widening_of_set(nmti_cook_run *run, nmti_roughness roughness, nmti_widening **widening,
                          const nmti_asset **source);

#endif
