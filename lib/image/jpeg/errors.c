/* Turns the errors and warnings of libjpeg into errors of the task. */
#include "image/jpeg/codec.h"

#include <string.h>

static void on_error(j_common_ptr codec)
{
    nmti_jpeg_errors *errors = (nmti_jpeg_errors *)codec->err;
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    const char *detail = strstr(message, ": ");
    if (codec->err->msg_code == JERR_OUT_OF_MEMORY)
        nmti_out_of_memory(errors->task);
    else if (!codec->is_decompressor)
        nmti_fail(errors->task, NMT_ERR_INTERNAL, "libjpeg could not write: %s", message);
    else if (codec->err->msg_code == JWRN_JPEG_EOF)
        nmti_fail(errors->task, NMT_ERR_INPUT, "corrupt JPEG: it is cut short");
    else if (strncmp(message, "Unsupported", strlen("Unsupported")) == 0)
        nmti_fail(errors->task, NMT_ERR_KIND,
                  "this kind of JPEG cannot be read (%s); convert it to PNG", message);
    else
        nmti_fail(errors->task, NMT_ERR_INPUT, "corrupt JPEG: %s", detail ? detail + 2 : message);
    longjmp(errors->escape, 1);
}

static bool is_harmless(j_common_ptr codec)
{
    switch (codec->err->msg_code) {
    case JWRN_EXTRANEOUS_DATA:
        return ((j_decompress_ptr)codec)->input_scan_number == 0 ||
               codec->err->msg_parm.i[0] <= NMTI_JPEG_MAX_PADDING;
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL:
        return true;
    default:
        return false;
    }
}

static void on_message(j_common_ptr codec, int level)
{
    if (level < 0 && !is_harmless(codec))
        on_error(codec);
}

struct jpeg_error_mgr *nmti_jpeg_errors_begin(nmti_jpeg_errors *errors, nmti_task *task)
{
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = on_error;
    errors->manager.emit_message = on_message;
    errors->task = task;
    return &errors->manager;
}
