/* EXR. OpenEXR's C library reads and writes headers and chunk tables. Plain and ZIP chunks are
 * coded here; its C++ library decodes the rest. */
#ifndef NMTI_IMAGE_EXR_CODEC_H
#define NMTI_IMAGE_EXR_CODEC_H

#include "image/format.h"

#include <openexr.h>

/* ZIP stores the even bytes of a chunk, then the odd, each as a difference plus this. */
#define NMTI_EXR_ZIP_BIAS 128

/* The channels that become a picture's. */
typedef struct nmti_exr_layer {
    const char *name;
    int part;
    uint32_t channel_count;
    const exr_attr_chlist_entry_t *channels[4]; /* NULL for the blue of a two-channel layer */
} nmti_exr_layer;

typedef struct nmti_exr_file {
    exr_context_t context;
    nmti_exr_layer layer;
    nmti_layout stored; /* of the data window */
    exr_attr_box2i_t window;
    uint32_t left, top; /* where the data window lies in the picture */
    exr_compression_t compression;
    uint32_t chunk_width, chunk_height;
} nmti_exr_file;

/* Options that print no errors. The caller adds the read or write function. */
exr_context_initializer_t nmti_exr_initializer(void *user);

/* Both fail the task unless `result` is success. The first reports a corrupt input. */
bool nmti_exr_check(nmti_task *task, exr_result_t result);
bool nmti_exr_check_write(nmti_task *task, exr_result_t result);

/* The chunk of the full-size level that holds the texel at `x`, `y` of the data window. */
exr_result_t nmti_exr_chunk_at(exr_const_context_t context, int part, uint32_t x, uint32_t y,
                               exr_chunk_info_t *chunk);

bool nmti_exr_choose_layer(nmti_picture *picture, exr_const_context_t context,
                           nmti_exr_layer *layer);

/* The first names what the second cannot copy into the only part of a new file. */
void nmti_exr_list_unkept(const nmti_exr_file *file, nmti_metadata *metadata);
exr_result_t nmti_exr_copy_attributes(nmti_task *task, const nmti_exr_file *file, exr_context_t to);

/* True if an attribute or a channel needs the flag for names that old readers cannot take. */
bool nmti_exr_has_long_names(const nmti_exr_file *file);

bool nmti_exr_open(nmti_picture *picture);
bool nmti_exr_read(nmti_picture *picture, nmti_stream *stream);
bool nmti_exr_write(nmti_stream *stream, nmti_output *output, const nmti_write_opts *opts);

#endif
