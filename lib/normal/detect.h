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

typedef struct nmti_verdict {
    nmt_kind kind;
    nmt_encoding encoding; /* never AUTO */
    nmt_gamma gamma;
    bool unit_and_outward; /* so it could be a tangent-space map, whatever `kind` is */

    bool counted;       /* `census` is filled */
    nmti_census census; /* with the gamma undone */

    nmti_evidence pixels;
    nmt_convention convention;
    double confidence;  /* 0..1 */
    bool flat;          /* green says nothing, so either convention is right */
    bool mixed;         /* parts of it are plainly gl, and parts plainly dx */
    bool conflict;      /* the pixels contradict the tag or the name */
    bool from_pixels;   /* the pixels decided, not the tag or the name */
    bool reversed_red;  /* the mesh's seams show that red points left */
    char evidence[512]; /* one line: why, or why not */
} nmti_verdict;

/* Fills `kind`, `encoding` and `gamma`. A `stated` encoding other than AUTO is not overruled. */
void nmti_judge_sample(const nmti_sample *sample, nmt_encoding stated, nmti_verdict *verdict);

/* Weighs `pixels` against the tag and the name, and sets the fields that follow it. */
void nmti_settle_convention(const nmti_picture *picture, nmti_verdict *verdict);

/* Begins a stream of the vectors as the verdict reads them, with any gamma undone. */
bool nmti_map_as_detected(nmti_map *map, nmti_picture *picture, const nmti_verdict *verdict);

#endif
