/* The start of every job that reads a normal map: kind, encoding, repairs, convention. */
#ifndef NMTI_PIPELINE_READ_MAP_H
#define NMTI_PIPELINE_READ_MAP_H

#include "jobs/convert/space.h"

/* What to do about a tangent-space map whose convention is not stated. */
typedef enum nmti_unstated {
    NMTI_LEAVE_CONVENTION, /* nothing depends on it */
    NMTI_FIND_CONVENTION,  /* no answer is a refusal */
    NMTI_EXPECT_GL,        /* a map that is plainly dx is a refusal */
} nmti_unstated;

typedef struct nmti_read_opts {
    nmt_space space;
    nmt_encoding encoding;
    bool any_encoding; /* the job does the same to every encoding, so none need be found */
    bool any_space;    /* likewise to an object-space map that is not said to be one */
    bool check_kind;   /* refuse what is not a normal map, even if no step needs to know */
    bool fix;
    nmt_convention from; /* as stated */
    nmti_unstated unstated;
    nmt_convention assume;         /* serves where no convention is found */
    nmt_convention if_flat;        /* what a flat map is taken for; unknown selects gl */
    const char *subject;           /* in notes, for a map other than the input: "the detail map" */
    const nmti_space_change *mesh; /* may be NULL; its seams help to find the convention */
} nmti_read_opts;

/* Begins `map`, and notes each decision. If a convention is stated or found, `*from` is set to it
 * and the map is turned to `gl`. Otherwise `*from` is unknown and the map is as stored. */
bool nmti_map_read(nmti_map *map, nmti_picture *picture, const nmti_read_opts *opts,
                   nmt_convention *from);

#endif
