/* What a picture is for, and the guard that keeps vector work away from other textures. */
#ifndef NMTI_PIPELINE_ROLE_H
#define NMTI_PIPELINE_ROLE_H

#include "normal/detect.h"

/* What is known of a picture apart from its file. */
typedef struct nmti_hints {
    nmt_context context;
    bool stated;    /* the user said how to read it, so its pixels need not show a normal map */
    bool forced;    /* nor need its name or use */
    nmt_role *role; /* may be NULL; gets the role */
} nmti_hints;

/* For the job's input. Among several inputs, no option vouches for a file. */
nmti_hints nmti_hints_of_input(const nmti_task *task, bool stated);

/* For a file that a model or an option names as a normal map. */
#define NMTI_HINTS_OF_NORMAL_MAP ((nmti_hints){.context.role = NMT_ROLE_NORMAL})

/* Sets the role of a verdict that has only what the pixels say. The kind then follows the role. */
void nmti_settle_role(const nmti_picture *picture, nmti_hints hints, nmti_verdict *verdict);

static inline bool nmti_is_normal_map(const nmti_verdict *verdict)
{
    return verdict->role == NMT_ROLE_NORMAL;
}

/* Whether its name or use is enough to say that it is no normal map. */
bool nmti_is_ruled_out(const nmti_picture *picture, nmti_hints hints);

/* Both fail with NMT_ERR_KIND. The first needs no decoding, and refuses only what the name or the
 * use rules out. */
bool nmti_guard_by_name(const nmti_picture *picture, nmti_hints hints);
bool nmti_guard(const nmti_picture *picture, nmti_hints hints, const nmti_verdict *verdict);

/* For messages: "its name says that it is a roughness map". */
const char *nmti_role_reason(nmt_role role, bool by_use, char text[64]);

#endif
