/* The start of height-to-normal: which file, and which of its channels, holds the heights. */
#ifndef NMTI_JOBS_HEIGHT_READ_H
#define NMTI_JOBS_HEIGHT_READ_H

#include "normal/heights.h"

/* Opens the job's input: an image, or headerless terrain. */
nmti_picture *nmti_heights_open(nmti_task *task, const nmt_height_opts *opts);

/* Decodes the heights, settles their edges, and notes each decision. NMT_ERR_KIND for a picture
 * that holds none. `*channel` is the one taken. */
bool nmti_heights_read(nmti_heights *heights, nmti_picture *picture, const nmt_height_opts *opts,
                       nmt_channel *channel);

#endif
