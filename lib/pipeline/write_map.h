/* The end of every job that makes a normal map: convention, encoding, depth, format. */
#ifndef NMTI_PIPELINE_WRITE_MAP_H
#define NMTI_PIPELINE_WRITE_MAP_H

#include "image/format.h"
#include "normal/map.h"

/* Refuses options that are wrong in themselves, before any work. */
bool nmti_check_output_opts(nmti_task *task, const nmt_output_opts *opts);

/* Flips green if `opts->to` is `dx` and the map is in tangent space, so it must be `gl` by now if
 * `to` is given. Then runs it into `output`. The caller has applied `opts->axes`. */
bool nmti_map_write_to(nmti_map *map, const nmti_image_format *format, nmti_output *output,
                       const nmt_output_opts *opts);

/* The same for a generated map that takes the place of a picture, and keeps its metadata. */
bool nmti_map_write_over(nmti_map *map, const nmti_picture *replaced, nmti_output *output,
                         const nmt_output_opts *opts);

/* The convention that the output will have, if it is known. */
nmt_convention nmti_map_final_convention(const nmti_map *map, const nmt_output_opts *opts);

/* False if writing the map in its origin's format would store the origin's samples again. */
bool nmti_map_needs_writing(const nmti_map *map, const nmt_output_opts *opts);

/* As nmti_map_write_to(), into memory. */
bool nmti_map_collect(nmti_map *map, const nmt_output_opts *opts, nmti_image *image);

#endif
