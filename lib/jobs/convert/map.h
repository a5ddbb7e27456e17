/* The steps of a conversion, on one picture. */
#ifndef NMTI_JOBS_CONVERT_MAP_H
#define NMTI_JOBS_CONVERT_MAP_H

#include "image/format.h"
#include "jobs/convert/space.h"

typedef struct nmti_conversion {
    const nmt_convert_opts *opts;
    nmti_space_change *space_change; /* NULL without a mesh */
    int udim;                        /* the tile's number, or 0 */
    const nmti_image_format *format; /* of the output; NULL if it is the picture's */

    nmti_map map;           /* ready to be written... */
    nmt_output_opts output; /* ...with these options */
    nmt_convert_result result;
} nmti_conversion;

/* Refuses options that are wrong in themselves or contradict each other. */
bool nmti_check_convert_opts(nmti_task *task, const nmt_convert_opts *opts);

/* Fills the second half of `conversion`. */
bool nmti_convert_picture(nmti_conversion *conversion, nmti_picture *picture);

#endif
