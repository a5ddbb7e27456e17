/* The step of a stream that converts a map on its mesh, and pads it. */
#ifndef NMTI_SPACE_CONVERT_MAP_H
#define NMTI_SPACE_CONVERT_MAP_H

#include "normal/held_map.h"
#include "space/convert_band.h"

typedef struct nmti_conversion {
    nmti_pass passes[2]; /* the second, if it has an atlas, converts the output of the first */
    bool keep_uncovered; /* otherwise texels beyond the padding become `blank` */
    nmti_vec3 blank;
    int32_t padding;
    nmti_mask protected_texels; /* texels that padding must not enter; may have no words */
    nmti_held_map held;         /* of the map; opened here if it has no pixels and is needed */
} nmti_conversion;

/* Adds the step; `plan` is copied, and the first atlas's `covered` is narrowed to the texels that
 * get a value. The stream fails if faces conflict on too many texels. */
bool nmti_map_add_conversion(nmti_map *map, const nmti_conversion *plan);

#endif
