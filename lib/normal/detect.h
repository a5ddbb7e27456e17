/* What the texels say that a picture is. The passes that gather them are in pipeline/analysis.h. */
#ifndef NMTI_NORMAL_DETECT_H
#define NMTI_NORMAL_DETECT_H

#include "image/sample_grid.h"
#include "normal/detect/census.h"

/* What one kind of evidence says about the convention. */
typedef struct nmti_evidence {
    nmt_convention convention;
    double confidence;
    char text[160]; /* why, or why not */
} nmti_evidence;

/* How far the pixels alone show a normal map. */
typedef enum nmti_grade {
    NMTI_NOT_NORMAL,
    NMTI_MAYBE_NORMAL, /* to be believed only if a name, a model, a tag or an option says so */
    NMTI_SURELY_NORMAL,
} nmti_grade;

typedef struct nmti_verdict {
    nmti_grade grade; /* from NMTI_MAYBE_NORMAL up, `kind` is tangent or object */
    nmt_kind kind;
    nmt_encoding encoding; /* never AUTO */
    nmt_gamma gamma;
    bool swapped_xy;   /* X and Y are exchanged. All that follows is with them put back. */
    bool data_in_blue; /* such as occlusion or height. The encoding is then rg. */

    /* From pipeline/role.h, which makes the fields above agree with it, but for `grade`. */
    nmt_role role;
    bool has_other_role; /* by its name or a model's use */

    bool counted;       /* `census` is filled */
    nmti_census census; /* with the gamma undone */

    nmti_evidence pixels;
    nmt_convention convention;
    double confidence;  /* 0..1 */
    bool flat;          /* green says nothing, so either convention is right */
    bool mixed;         /* parts of it are plainly gl, and parts plainly dx */
    bool conflict;      /* the pixels contradict the tag or the name */
    bool reversed_red;  /* a mesh or a height map shows that red points left */
    char evidence[512]; /* one line: why, or why not */
} nmti_verdict;

/* Fills the fields up to `data_in_blue`. A `stated` encoding other than AUTO is not overruled. */
void nmti_judge_sample(const nmti_sample *sample, nmt_encoding stated, nmti_verdict *verdict);

/* The verdict on an image that is no normal map: for NMTI_MAYBE_NORMAL that nothing supports. */
void nmti_judge_as_picture(const nmti_sample *sample, nmt_encoding stated, nmti_verdict *verdict);

/* Begins with the stored samples in the verdict's encoding, and with X and Y in the right order. */
bool nmti_map_begin_as(nmti_map *map, nmti_picture *picture, const nmti_verdict *verdict);

/* Begins a stream of the vectors as the verdict reads them, with any gamma undone. */
bool nmti_map_as_detected(nmti_map *map, nmti_picture *picture, const nmti_verdict *verdict);

#endif
