#include "image/jpeg/decoder.h"

#define LONGEST_SEGMENT 0xffff

/* Each scan passes over the whole image. Encoders write about ten. */
#define MAX_SCANS 256

static void watch_progress(j_common_ptr codec)
{
    nmti_jpeg_decoder *d = (nmti_jpeg_decoder *)codec;
    if (d->jpeg.input_scan_number > MAX_SCANS)
        nmti_fail(d->errors.task, NMT_ERR_INPUT, "corrupt JPEG: it has too many scans");
    if (!nmti_running(d->errors.task))
        longjmp(d->errors.escape, 1);
    nmti_input_evict_behind(&d->input, &d->evicted,
                            d->input.bytes.size - d->jpeg.src->bytes_in_buffer);
}

static void destroy(void *jpeg)
{
    jpeg_destroy_decompress(jpeg);
}

static bool read_header(nmti_jpeg_decoder *d, bool with_markers)
{
    if (setjmp(d->errors.escape))
        return false;
    jpeg_create_decompress(&d->jpeg);
    d->jpeg.progress = &d->progress;
    jpeg_save_markers(&d->jpeg, JPEG_COM, with_markers ? LONGEST_SEGMENT : 0);
    jpeg_save_markers(&d->jpeg, NMTI_JPEG_EXIF, with_markers ? LONGEST_SEGMENT : 0);
    jpeg_mem_src(&d->jpeg, d->input.bytes.data, d->input.bytes.size);
    jpeg_read_header(&d->jpeg, TRUE);
    return true;
}

nmti_jpeg_decoder *nmti_jpeg_begin_decoder(nmti_task *task, nmti_input input, bool with_markers)
{
    nmti_jpeg_decoder *d = NMTI_NEW(task, nmti_jpeg_decoder);
    if (!d || !nmti_defer(task, destroy, &d->jpeg))
        return NULL;
    d->input = input;
    d->progress.progress_monitor = watch_progress;
    d->jpeg.err = nmti_jpeg_errors_begin(&d->errors, task);
    return read_header(d, with_markers) ? d : NULL;
}
