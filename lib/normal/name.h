/* What a file's name says about it. */
#ifndef NMTI_NORMAL_NAME_H
#define NMTI_NORMAL_NAME_H

#include "base/memory.h"

typedef struct nmti_named_role {
    nmt_role role; /* NMT_ROLE_UNKNOWN if the name has no role word */
    /* The word is also used for normal maps ("bump"), or is one letter, which may mean "right" or
     * just "the fourth" instead. */
    bool is_doubtful;
    bool is_letter;
} nmti_named_role;

/* The last role word counts: metal_normal is a normal map, and Metal046B_Color is colour. */
nmti_named_role nmti_role_of_name(const char *path);

/* What a name says about a texture as one of a material's set. */
typedef struct nmti_set_member {
    nmti_named_role claim;
    /* The name without its role, and without a convention, size or tile after that. It may be "".
     */
    const char *set;
    const char *longer_set; /* "lamp_base" for lamp_base_color, whose set is "lamp"; else "" */
    char size[8];           /* "2k", or "" */
    int tile;               /* 0 unless a UDIM number follows the role */
    nmt_role channels[4];   /* of a packed texture */
    bool is_weak;           /* alone, it may be no such map: "robot_arm", "color_chart" */
} nmti_set_member;

/* False if the name gives no role that a set has a place for, or if the task fails. */
bool nmti_set_member_of(nmti_task *task, const char *path, nmti_set_member *member);

/* As in NormalGL, _nor_dx, OpenGL or -ogl. Unknown if the name says neither, or both. */
nmt_convention nmti_convention_of_name(const char *path);

/* For messages: "OpenGL" or "DirectX". */
const char *nmti_convention_word(nmt_convention convention);

#endif
