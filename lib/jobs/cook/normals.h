/* Normal maps, loose or in a model: what they are, and what they must become. */
#ifndef NMTI_JOBS_COOK_NORMALS_H
#define NMTI_JOBS_COOK_NORMALS_H

#include "jobs/cook/target.h"
#include "normal/widening.h"
#include "pipeline/analysis.h"

typedef struct nmti_normals {
    nmti_picture *picture;
    nmti_verdict verdict;
    nmt_convention from; /* unknown if nothing tells, or if it does not matter */
    bool needs_fix;
} nmti_normals;

static inline bool nmti_is_tangent_map(const nmti_verdict *verdict)
{
    return nmti_is_normal_map(verdict) && verdict->kind == NMT_KIND_TANGENT;
}

/* Fills the rest from the picture and a full analysis of it. */
void nmti_settle_normals(nmti_normals *normals, const nmt_cook_opts *opts);

/* True if any texel changes. `to` may be unknown. A flip is noted, unless a loose file's name
 * foretells it. */
bool nmti_normals_change(const nmti_normals *normals, const char *name, nmt_convention to,
                         bool in_model);

/* Green stays as it is unless both conventions are known. */
bool nmti_write_normals(const nmti_normals *normals, nmt_convention to, const nmti_target *target,
                        nmti_output *output);

/* `*widening` stays NULL if the picture is no tangent-space map. */
bool nmti_widening_of(nmti_picture *picture, nmti_hints hints, float scale,
                      nmti_roughness roughness, nmti_widening **widening);

#endif
