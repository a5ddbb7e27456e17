/* The orientation tag of EXIF and TIFF. Like TGA's origin, it says in what order the texels are
 * stored: they move, and their values stay. */
#ifndef NMTI_IMAGE_ORIENTATION_H
#define NMTI_IMAGE_ORIENTATION_H

#include "image/picture.h"

/* 1 to 8, as the tag numbers them. Any other value counts as upright. */
typedef unsigned nmti_orientation;
#define NMTI_UPRIGHT 1u

/* `exif` may begin with "Exif\0\0". Upright if it is damaged, or has no such tag. */
nmti_orientation nmti_orientation_of_exif(nmti_bytes exif);

/* Makes the tag, if there is one, say upright. */
void nmti_exif_make_upright(uint8_t *exif, size_t size);

/* Sets the picture's layout from that of the stored texels, with a note if they must move. Returns
 * the orientation to read them with, which is NMTI_UPRIGHT if they stay. */
nmti_orientation nmti_picture_orient(nmti_picture *picture, nmti_layout stored,
                                     nmti_orientation orientation);

/* Reorders a stream of stored texels so that it is upright. If any must move, this runs it. */
bool nmti_stream_orient(nmti_stream *stream, nmti_orientation orientation);

#endif
