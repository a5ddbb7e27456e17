#include "image/exr/codec.h"

#include <string.h>

static void ignore_error(exr_const_context_t context, exr_result_t result, const char *message)
{
    (void)context, (void)result, (void)message;
}

exr_context_initializer_t nmti_exr_initializer(void *user)
{
    exr_context_initializer_t initializer = EXR_DEFAULT_CONTEXT_INITIALIZER;
    initializer.error_handler_fn = ignore_error;
    initializer.user_data = user;
    return initializer;
}

bool nmti_exr_check(nmti_task *task, exr_result_t result)
{
    if (result == EXR_ERR_OUT_OF_MEMORY)
        return nmti_out_of_memory(task);
    return result == EXR_ERR_SUCCESS ||
           nmti_fail(task, NMT_ERR_INPUT, "corrupt EXR: it is cut short or damaged (%s)",
                     exr_get_default_error_message(result));
}

static bool recognise(nmti_bytes head)
{
    return head.size >= 4 && memcmp(head.data, "\x76\x2f\x31\x01", 4) == 0;
}

const nmti_image_format nmti_exr = {
    .name = "EXR",
    .extensions = {"exr"},
    .recognise = recognise,
    .open = nmti_exr_open,
    .read = nmti_exr_read,
    .write = nmti_exr_write,
    .sample_types = NMTI_SAMPLE_BIT(NMT_F16) | NMTI_SAMPLE_BIT(NMT_F32),
    .holds_alpha = true,
    .holds_grey = true,
};
