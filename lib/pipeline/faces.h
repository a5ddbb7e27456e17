/* Choosing the faces that a map belongs to. */
#ifndef NMTI_PIPELINE_FACES_H
#define NMTI_PIPELINE_FACES_H

#include "space/change.h"

/* There may be none. Without `instances`, one instance of each stands for all. */
bool nmti_surfaces_with_uvs(nmti_model *model, const nmti_surface_query *query, bool instances,
                            nmti_surfaces *found);

/* The same, but refuses a choice that has no UVs. */
bool nmti_choose_faces(nmti_model *model, const nmti_surface_query *query, bool instances,
                       nmti_surfaces *found);

#endif
