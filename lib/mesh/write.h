/* Writing a model as .glb or .gltf. */
#ifndef NMTI_MESH_WRITE_H
#define NMTI_MESH_WRITE_H

#include "mesh/model.h"

/* Refuses an output format other than those two, before any work. */
bool nmti_check_model_output(nmti_task *task);

/* Writes the job's output, in the format that the job names, or else the model's own. The buffers
 * become one. Images that are not embedded stay where they are, and are referred to from the
 * output's folder; those that were replaced are written beside the output. A .glb file that needs
 * no change is copied. The model cannot be used afterwards. */
bool nmti_model_write(nmti_model *model);

#endif
