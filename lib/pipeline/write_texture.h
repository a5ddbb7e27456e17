/* A normal map as a GPU texture: codec and mips, in any of their formats. */
#ifndef NMTI_PIPELINE_WRITE_TEXTURE_H
#define NMTI_PIPELINE_WRITE_TEXTURE_H

#include "image/format.h"
#include "normal/map.h"

/* The map is already in its final convention. Settles the codec, encoding, depth and alpha. */
bool nmti_map_write_texture(nmti_map *map, const nmti_image_format *format, nmti_output *output,
                            const nmt_output_opts *opts);

#endif
