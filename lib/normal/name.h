/* What a file's name says about it. */
#ifndef NMTI_NORMAL_NAME_H
#define NMTI_NORMAL_NAME_H

#include "nmt.h"

typedef struct nmti_named_role {
    nmt_role role; /* NMT_ROLE_UNKNOWN if the name has no role word */
    /* The word is also used for normal maps ("bump"), or is one letter, which may mean "right" or
     * just "the fourth" instead. */
    bool is_doubtful;
    bool is_letter;
} nmti_named_role;

/* The last role word counts: metal_normal is a normal map, and Metal046B_Color is colour. */
nmti_named_role nmti_role_of_name(const char *path);

/* As in NormalGL, _nor_dx, OpenGL or -ogl. Unknown if the name says neither, or both. */
nmt_convention nmti_convention_of_name(const char *path);

/* For messages: "OpenGL" or "DirectX". */
const char *nmti_convention_word(nmt_convention convention);

#endif
