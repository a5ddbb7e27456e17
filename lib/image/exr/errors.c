/* Turns the results of OpenEXR into errors of the task. */
#include "image/exr/codec.h"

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

bool nmti_exr_check_write(nmti_task *task, exr_result_t result)
{
    if (result == EXR_ERR_SUCCESS || result == EXR_ERR_OUT_OF_MEMORY)
        return nmti_exr_check(task, result);
    return nmti_fail(task, NMT_ERR_INTERNAL, "OpenEXR could not write: %s",
                     exr_get_default_error_message(result));
}
