/* Gives every mesh of a model the normals and tangents that it lacks, or new ones. */
#ifndef NMTI_PIPELINE_MODEL_TANGENTS_H
#define NMTI_PIPELINE_MODEL_TANGENTS_H

#include "mesh/part.h"

/* True if the options replace valid stored tangents too. */
bool nmti_recomputes_tangents(const nmt_bake_opts *opts);

/* Does the steps from `normals` to `uv_set`, and `optimize`. The options must be valid.
 * `*kept_reversed` is set if stored tangents were kept whose bitangents are reversed. */
bool nmti_model_make_tangents(nmti_model *model, const nmt_bake_opts *opts, nmt_bake_result *result,
                              bool *kept_reversed);

#endif
