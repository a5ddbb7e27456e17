/* The conversion of the vectors on one band of an atlas. */
#ifndef NMTI_SPACE_CONVERT_BAND_H
#define NMTI_SPACE_CONVERT_BAND_H

#include "space/atlas.h"

/* The tangent space that vectors leave or enter. The surfaces match the atlas's, triangle for
 * triangle; they are NULL if the vectors are not in tangent space. */
typedef struct nmti_tangent_side {
    const nmti_surface *surfaces;
    nmt_frame frame;
} nmti_tangent_side;

/* The matrices for one surface. A side that is in tangent space stands for the mesh's space here.
 */
typedef struct nmti_pass_matrices {
    nmti_mat3 to_output; /* from the input to the output */
    nmti_mat3 to_mesh;   /* from the input to the mesh's space */
    bool is_identity;    /* `to_output` is the identity */
} nmti_pass_matrices;

typedef enum nmti_overlap_rule {
    NMTI_FIRST_WINS,
    NMTI_FIRST_WINS_CHECKED, /* and texels where a later face disagrees are counted */
    NMTI_BEST_WINS,          /* the face whose normal agrees best with the input */
} nmti_overlap_rule;

typedef struct nmti_pass {
    const nmti_atlas *atlas;
    nmti_tangent_side from, to;
    const nmti_pass_matrices *matrices; /* for each surface */
    nmti_vec3 blank; /* for a texel whose input is background, unless in tangent space */
    nmti_overlap_rule overlap_rule;
    float same_cosine;        /* vectors closer than this do not conflict */
    const float *island_bias; /* added to each piece's agreement; NULL unless the best wins */
} nmti_pass;

/* The rows of one band, as planes of floats. */
typedef struct nmti_canvas {
    float *vectors;        /* changed in place */
    size_t pitch, stride;  /* floats to the next plane, and to the next row */
    const nmti_mask *only; /* texels whose bit is clear are left as they are; may be NULL */
    float *scratch;        /* nmti_canvas_scratch_size() bytes */
} nmti_canvas;

/* For each row, a copy of the input, and each texel's best agreement or whether faces conflict
 * there. */
#define NMTI_CANVAS_SCRATCH_PLANES 4

static inline size_t nmti_canvas_scratch_size(size_t pitch)
{
    return sizeof(float) * pitch * NMTI_CANVAS_SCRATCH_PLANES * NMTI_ATLAS_ROWS;
}

/* Returns the number of texels on which faces conflict. */
typedef uint64_t nmti_convert_band_fn(const nmti_pass *pass, size_t band,
                                      const nmti_canvas *canvas);
NMTI_DECLARE_KERNEL(nmti_convert_band);

#endif
