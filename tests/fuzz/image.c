/* One image format, named by FUZZED. */
#include "base/call.h"
#include "fuzz/support.h"
#include "image/format.h"
#include "image/png/chunks.h"

#include <string.h>

/* Larger images are valid, and only slow the search. */
#define MOST_TEXELS (1 << 16)

/* Otherwise nearly every mutation would stop at a checksum. */
static void fix_png_checksums(nmti_task *task, uint8_t *file, size_t size)
{
    nmti_png_chunk chunk = {.end = NMTI_PNG_SIGNATURE_SIZE};
    while (nmti_png_chunk_at(task, (nmti_bytes){file, size}, chunk.end, &chunk))
        nmti_png_chunk_seal(file + chunk.offset, chunk.type, chunk.data.size);
    nmti_clear_error(task);
}

/* Paths that work on the file's own structure, not on decoded texels. */
static void rewrite(const nmti_image_format *format, nmti_bytes file)
{
    nmt_storage storage = {.input = {file.data, file.size}, .write = discard_output};
    nmt_job job = {"image", "out", .keep_format = true, .storage = &storage, .threads = 1};
    nmt_error error;
    if (format == &nmti_png)
        expect_clear_outcome(nmt_png_gamma_fix(&job, &(nmt_gamma_opts){.all = true}, NULL, &error),
                             &error);
    else if (format->texture)
        expect_clear_outcome(nmt_convert(&job, &(nmt_convert_opts){.flip[1] = true}, NULL, &error),
                             &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const nmti_image_format *format = nmti_format_of_extension(FUZZED);
    if (nmti_format_of_content((nmti_bytes){data, size}) != format)
        return 0;
    nmti_task task;
    nmti_task_begin(&task, &(nmt_job){.threads = 1});
    /* In memory of its exact size, where the sanitizer sees a read past the end. */
    nmti_bytes file = {memcpy(nmti_alloc(&task, size, 1), data, size), size};
    if (format == &nmti_png)
        fix_png_checksums(&task, (uint8_t *)file.data, size);

    nmti_picture *picture = nmti_picture_from_input(&task, (nmti_input){file, false}, "", NULL);
    bool ok = picture != NULL;
    if (ok && (uint64_t)picture->layout.width * picture->layout.height <= MOST_TEXELS) {
        ok = nmti_picture_hold(picture);
        rewrite(format, file);
    }
    nmt_error error;
    expect_clear_outcome(nmti_task_end(&task, ok, &error), &error);
    return 0;
}
