#include "jobs/cook/levels.h"

#include "image/cutout.h"
#include "image/linear_light.h"
#include "image/mips.h"
#include "image/srgb.h"
#include "image/texture/writer.h"
#include "pipeline/engine_textures.h"

#define USUAL_CUTOFF 0.5f
#define BRIGHTEST_WHITE 1.01f

typedef struct leveller {
    nmti_task *task;
    nmti_filtering how;
    bool is_weighted;
    double covered;     /* the share of the source that passes the cutoff */
    nmti_layout layout; /* of the level being made */
    nmti_texture_writer writer;
} leveller;

static bool warn_if_clipped(nmti_picture *picture)
{
    const nmti_sample *sample = nmti_picture_sample(picture);
    float most = 0;
    for (int c = 0; sample && c < 3; c++)
        for (size_t i = 0; i < sample->count; i++)
            most = sample->channel[c][i] > most ? sample->channel[c][i] : most;
    if (most > BRIGHTEST_WHITE)
        nmti_warn(picture->task, "%s has values up to %.3g, and those above 1 become 1",
                  picture->path, most);
    return sample;
}

bool nmti_stream_for_cooking(nmti_stream *stream, nmti_picture *picture, bool is_colour,
                             const nmt_cook_opts *opts)
{
    if (picture->metadata.unread && !opts->allow_loss)
        return nmti_refuse(picture->task, NMT_ERR_LOSS,
                           NMTI_TRY(NMTI_ADD(ALLOW_LOSS, NULL, "to use the first image alone")),
                           "its %s would be lost", picture->metadata.unread);
    if (!nmti_sample_is_float(picture->layout.type))
        return nmti_picture_stream(picture, stream);
    return nmti_picture_hold(picture) && warn_if_clipped(picture) &&
           nmti_picture_stream(picture, stream) &&
           nmti_stream_undo_gamma(stream, is_colour ? NMT_GAMMA_SRGB_DECODED : NMT_GAMMA_NONE) &&
           nmti_stream_reformat(stream, picture->layout.channels, NMT_U16);
}

/* Smoke and glass are mostly in between; leaves and fences are so only at their edges. */
static bool settle_alpha(leveller *l, const nmti_image *image)
{
    nmti_filtering *how = &l->how;
    l->is_weighted = how->alpha == NMTI_ALPHA_IS_OPACITY && nmti_has_alpha(image->layout);
    how->cutoff = !l->is_weighted ? 0 : how->finds_cutoff ? USUAL_CUTOFF : how->cutoff;
    nmti_alpha_shares shares;
    if (!(how->cutoff > 0 && how->cutoff <= 1)) {
        how->cutoff = 0;
        return true;
    }
    if (!nmti_measure_alpha(l->task, image, how->cutoff, &shares))
        return false;
    l->covered = shares.covered;
    double between = 1 - shares.clear - shares.solid;
    if (how->finds_cutoff && between >= 2 * NMTI_MIN(shares.clear, shares.solid))
        how->cutoff = 0;
    else if (how->finds_cutoff)
        nmti_note_with(l->task, NMTI_TRY(NMTI_ADD(ALPHA_CUTOFF, "0", "if it is blended")),
                       "its alpha looks like a cut-out, so smaller sizes keep its area at 0.5");
    return true;
}

/* The mean of an area: sharper filters have negative weights, which ring, and spoil weighting. */
static nmti_resampling resampling_of(const leveller *l, nmti_image image)
{
    return (nmti_resampling){.image = image,
                             .range = NMTI_UNIT,
                             .shape = NMTI_FILTER_BOX,
                             .premultiply = !l->how.is_colour ? NULL
                                            : l->is_weighted  ? NMTI_CHOOSE(nmti_to_weighted_linear)
                                                              : NMTI_CHOOSE(nmti_to_linear)};
}

static bool band_to_srgb(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    const leveller *l = self;
    nmti_from_linear_fn *from_linear = NMTI_CHOOSE(nmti_from_linear);
    nmti_planar_row row = {NULL, nmti_plane_pitch(l->layout.width), l->layout.width,
                           l->layout.channels};
    for (uint32_t y = 0; y < in->rows; y++) {
        row.first = (float *)nmti_band_row(in, y);
        from_linear(row, l->is_weighted);
    }
    return true;
}

/* Makes a filtered stream yield what is to be stored. `*whole` gets any image that this takes. */
static bool finish_filtering(leveller *l, nmti_stream *level, nmti_image *whole)
{
    l->layout = level->layout;
    if (l->how.is_colour && !nmti_stream_add(level, (nmti_step){.run = band_to_srgb, .self = l}))
        return false;
    return l->how.cutoff == 0 || (nmti_stream_collect(level, whole) &&
                                  nmti_keep_coverage(l->task, whole, l->how.cutoff, l->covered) &&
                                  nmti_stream_from_image(level, l->task, whole));
}

static bool write_mip(void *self, nmti_stream *level)
{
    leveller *l = self;
    nmti_image whole = {0};
    bool ok = finish_filtering(l, level, &whole) &&
              (!l->how.widening || nmti_widen_level(l->how.widening, level)) &&
              nmti_texture_encode_level(&l->writer, level);
    if (whole.pixels)
        nmti_image_release(l->task, &whole);
    return ok;
}

static bool resize(leveller *l, const nmti_target *target, nmti_image *image)
{
    nmti_resampling how = resampling_of(l, *image);
    nmti_stream stream;
    return nmti_stream_resampled(&stream, l->task, &how, target->width, target->height) &&
           finish_filtering(l, &stream, &(nmti_image){0}) &&
           nmti_stream_pack(&stream, NMTI_UNIT, image->layout.channels, image->layout.type) &&
           nmti_stream_collect(&stream, image);
}

static bool write_texture(leveller *l, nmti_image image, const nmti_target *target,
                          nmti_output *output)
{
    const nmt_cook_opts *opts = target->opts;
    uint32_t levels = opts->no_mips ? 1 : nmti_full_mip_count(target->width, target->height);
    l->writer = (nmti_texture_writer){.task = l->task,
                                      .output = output,
                                      .format = target->format,
                                      .texture = {target->texels, target->width, target->height,
                                                  levels, .srgb = l->how.is_colour},
                                      .range = NMTI_UNIT,
                                      .drop_alpha = l->how.alpha == NMTI_ALPHA_IS_UNUSED,
                                      .compress_best = opts->compress_best};
    nmti_mip_chain mips = {.source = resampling_of(l, image),
                           .first = 1,
                           .end = levels,
                           .later_shape = NMTI_FILTER_BOX,
                           .range = NMTI_UNIT,
                           .channels = image.layout.channels,
                           .type = NMT_F32,
                           .use = write_mip,
                           .self = l};
    nmti_stream top;
    return nmti_engine_require(l->task, opts->to, target->format, &l->writer.texture,
                               NMT_ENCODING_AUTO) &&
           nmti_texture_begin(&l->writer) && nmti_stream_from_image(&top, l->task, &image) &&
           nmti_texture_encode_level(&l->writer, &top) && nmti_build_mips(l->task, &mips) &&
           nmti_texture_finish(&l->writer);
}

bool nmti_write_levels(nmti_stream *stream, nmti_filtering how, const nmti_target *target,
                       nmti_output *output)
{
    leveller l = {stream->task, .how = how};
    nmti_write_opts writing = {.compress_best = target->opts->compress_best};
    bool resizes = stream->layout.width != target->width || stream->layout.height != target->height;
    if (!resizes && !target->texels)
        return nmti_stream_write(stream, target->format, output, &writing);
    nmti_image image;
    if (!(nmti_stream_borrow(stream, &image) || nmti_stream_collect(stream, &image)) ||
        ((resizes || !target->opts->no_mips) && !settle_alpha(&l, &image)) ||
        (resizes && !resize(&l, target, &image)))
        return false;
    return target->texels ? write_texture(&l, image, target, output)
                          : nmti_stream_from_image(stream, l.task, &image) &&
                                nmti_stream_write(stream, target->format, output, &writing);
}
