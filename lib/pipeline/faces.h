/* Choosing the faces that a map belongs to, their basis, and the padding round them. */
#ifndef NMTI_PIPELINE_FACES_H
#define NMTI_PIPELINE_FACES_H

#include "space/change.h"

/* There may be none. Without `instances`, one instance of each stands for all. */
bool nmti_surfaces_with_uvs(nmti_model *model, const nmti_surface_query *query, bool instances,
                            nmti_surfaces *found);

/* The same, but refuses a choice that has no UVs. */
bool nmti_choose_faces(nmti_model *model, const nmti_surface_query *query, bool instances,
                       nmti_surfaces *found);

/* An engine with no confirmed frame gets the default; "gl" and "dx" leave the frame unsaid. */
nmt_basis nmti_basis_for_engine(const nmt_engine *engine, nmt_basis basis);
bool nmti_basis_valid(nmt_basis basis);

/* The radius that an option stands for, which may be 0 or NMT_PADDING_*. */
int32_t nmti_padding_texels(int padding);

#endif
