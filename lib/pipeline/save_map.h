/* Which file a map goes to, and in which format: the rules for names and for working in place. */
#ifndef NMTI_PIPELINE_SAVE_MAP_H
#define NMTI_PIPELINE_SAVE_MAP_H

#include "normal/map.h"

/* Writes to `path` in the format that the job names. If it names none, an unchanged map is copied,
 * and one from a lossy format, or a generated one, becomes PNG. Warns if the file's name
 * contradicts `actual`, the output's convention. */
bool nmti_map_save(nmti_map *map, const char *path, const nmt_output_opts *opts,
                   nmt_convention actual);

#endif
