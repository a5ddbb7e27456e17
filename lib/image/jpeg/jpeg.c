#include "image/jpeg/codec.h"

#include <string.h>

static bool recognise(nmti_bytes head)
{
    return head.size >= 3 && memcmp(head.data, "\xff\xd8\xff", 3) == 0;
}

const nmti_image_format nmti_jpeg = {
    .name = "JPEG",
    .extensions = {"jpg", "jpeg"},
    .recognise = recognise,
    .open = nmti_jpeg_open,
    .read = nmti_jpeg_read,
    .write = nmti_jpeg_write,
    .sample_types = NMTI_SAMPLE_BIT(NMT_U8),
    .holds_grey = true,
    .lossy = true,
};
