#include "image/image.h"

#include "base/call.h"

#include <inttypes.h>

/* An image's block holds its public description, slack, the texels, and slack. */
#define TEXELS_OFFSET (64 + NMTI_SLACK)
_Static_assert(sizeof(nmt_image) <= 64, "nmt_image must fit before the slack");

bool nmti_check_size(nmti_task *task, uint64_t width, uint64_t height)
{
    if (width == 0 || height == 0)
        return nmti_fail(task, NMT_ERR_INPUT, "the image is empty: %" PRIu64 "x%" PRIu64, width,
                         height);
    if (width > NMT_MAX_SIDE || height > NMT_MAX_SIDE || width * height > NMT_MAX_TEXELS)
        return nmti_fail(task, NMT_ERR_LIMIT,
                         "%" PRIu64 "x%" PRIu64 " is too large: the limit is %u texels a side and "
                         "%u in all",
                         width, height, NMT_MAX_SIDE, NMT_MAX_TEXELS);
    return true;
}

bool nmti_image_alloc(nmti_task *task, nmti_layout layout, nmti_image *image)
{
    if (!nmti_check_size(task, layout.width, layout.height))
        return false;
    size_t stride = nmti_row_size(layout);
    uint8_t *block =
        nmti_alloc(task, TEXELS_OFFSET + (uint64_t)stride * layout.height + NMTI_SLACK, 1);
    if (!block)
        return false;
    *image = (nmti_image){layout, block + TEXELS_OFFSET, stride};
    return true;
}

void nmti_image_release(nmti_task *task, nmti_image *image)
{
    if (image->pixels)
        nmti_free(task, image->pixels - TEXELS_OFFSET);
    image->pixels = NULL;
}

static nmt_image *export_image(nmti_task *task, nmti_image *image)
{
    nmti_layout layout = image->layout;
    nmt_image *exported = (nmt_image *)(image->pixels - TEXELS_OFFSET);
    exported->view = (nmt_view){
        layout.width, layout.height, layout.channels, layout.type, (ptrdiff_t)image->stride,
        image->pixels};
    nmti_detach(task, exported);
    image->pixels = NULL;
    return exported;
}

void nmt_image_free(nmt_image *image)
{
    nmti_free_detached(image);
}

nmt_image *nmti_task_end_with_image(nmti_task *task, nmti_image *image, nmt_error *err)
{
    nmt_image *exported = image ? export_image(task, image) : NULL;
    if (nmti_task_end(task, exported != NULL, err) == NMT_OK)
        return exported;
    nmt_image_free(exported);
    return NULL;
}
