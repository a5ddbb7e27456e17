/* What an output records about its vectors, as pairs of a key and a value. */
#ifndef NMTI_IMAGE_TAG_H
#define NMTI_IMAGE_TAG_H

#include "image/format.h"

#define NMTI_CONVENTION_TAG "NormalMapConvention"
#define NMTI_ENCODING_TAG "NormalMapEncoding"
#define NMTI_TAG_COUNT 2

/* Enough for every tag in any of the forms that are written. */
#define NMTI_TAG_ROOM 96

extern const char *const nmti_tag_keys[NMTI_TAG_COUNT];

/* The value to write under `nmti_tag_keys[number]`; NULL for none. */
const char *nmti_tag_value(const nmti_write_opts *opts, int number);

/* Takes note of a value that was found under that key. */
void nmti_tag_read(nmti_metadata *metadata, int number, nmti_bytes value);

/* The convention or the encoding that a tag's value names, if any. */
nmt_convention nmti_convention_of_tag(const void *value, size_t size);
nmt_encoding nmti_encoding_of_tag(const void *value, size_t size);

/* For formats that have room for free text alone. */
typedef struct nmti_tag_text {
    char text[NMTI_TAG_ROOM];
    size_t size; /* 0 where there is nothing to record */
} nmti_tag_text;

/* "NormalMapConvention=gl", or as XMP attributes in the namespace nmt. */
nmti_tag_text nmti_tag_text_of(const nmti_write_opts *opts);
nmti_tag_text nmti_tag_attributes_of(const nmti_write_opts *opts);

/* Finds tags of either form anywhere in `text`. */
void nmti_tags_read_text(nmti_metadata *metadata, nmti_bytes text);

#endif
