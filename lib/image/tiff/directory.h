/* The fields of a TIFF directory, as raw bytes. libtiff cannot copy a field that it does not know.
 */
#ifndef NMTI_IMAGE_TIFF_DIRECTORY_H
#define NMTI_IMAGE_TIFF_DIRECTORY_H

#include "base/output.h"

typedef struct nmti_tiff_directory {
    struct nmti_tiff_field *fields;
    size_t count, capacity;
} nmti_tiff_directory;

typedef struct nmti_tiff_field {
    uint16_t tag, type;
    uint32_t count;
    const void *values;        /* NULL if they are damaged, or of a type that only BigTIFF has */
    bool big_endian;           /* of the values */
    nmti_tiff_directory inner; /* what the EXIF and GPS fields point to */
} nmti_tiff_field;

/* Reads the first directory of a file whose header is whole. The values stay in the file. */
bool nmti_tiff_directory_read(nmti_task *task, nmti_bytes file, nmti_tiff_directory *directory);

const nmti_tiff_field *nmti_tiff_directory_find(const nmti_tiff_directory *directory, uint16_t tag);
bool nmti_tiff_directory_add(nmti_task *task, nmti_tiff_directory *directory,
                             nmti_tiff_field field);

/* Sorts the directory and appends it to a little-endian file, where it begins at `*offset`. */
bool nmti_tiff_directory_write(nmti_task *task, nmti_tiff_directory *directory, nmti_output *output,
                               uint32_t *offset);

/* Refuses a file of this size if its offsets would not fit in 32 bits. */
bool nmti_tiff_check_room(nmti_task *task, uint64_t size);

#endif
