#include "pipeline/write_map.h"

#include "base/path.h"
#include "image/samples.h"
#include "pipeline/write_texture.h"

#include <string.h>

bool nmti_check_output_opts(nmti_task *task, const nmt_output_opts *opts)
{
    if (opts->bits != 0 && opts->bits != 8 && opts->bits != 16 && opts->bits != 32)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "--bits must be 8, 16 or 32");
    if (!nmti_axes_valid(opts->axes) || (unsigned)opts->encoding > NMT_ENCODING_OCT ||
        (unsigned)opts->codec > NMT_CODEC_RAW)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "the output's axes, encoding or codec is invalid");
    return true;
}

static bool holds(const nmti_image_format *format, nmt_sample type)
{
    return format->sample_types & NMTI_SAMPLE_BIT(type);
}

static bool settle_named_type(nmti_task *task, const nmti_image_format *format,
                              const nmt_output_opts *opts, nmt_sample *type)
{
    bool half = !holds(format, NMT_U16) || opts->encoding == NMT_ENCODING_SIGNED;
    *type = opts->bits == 8 ? NMT_U8 : opts->bits == 32 ? NMT_F32 : half ? NMT_F16 : NMT_U16;
    return holds(format, *type) ||
           nmti_fail(task, NMT_ERR_ARGUMENT,
                     "%s has no %s%d-bit samples; change --bits or the format", format->name,
                     opts->encoding == NMT_ENCODING_SIGNED ? "signed " : "", opts->bits);
}

static bool settle_type(const nmti_map *map, const nmti_image_format *format,
                        const nmt_output_opts *opts, nmt_sample *type)
{
    /* For each type of source, the smallest that holds it first. Floats may end in 16 bits. */
    static const nmt_sample choices[4][3] = {[NMT_U8] = {NMT_U8, NMT_F16, NMT_F32},
                                             [NMT_U16] = {NMT_U16, NMT_F32, NMT_F32},
                                             [NMT_F16] = {NMT_F16, NMT_F32, NMT_U16},
                                             [NMT_F32] = {NMT_F32, NMT_U16, NMT_U16}};
    nmti_task *task = map->stream.task;
    bool needs_float = opts->encoding == NMT_ENCODING_SIGNED;
    if (needs_float && (!holds(format, NMT_F32) || opts->bits == 8))
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "the signed encoding needs float samples; write EXR or 32-bit TIFF");
    if (opts->bits)
        return settle_named_type(task, format, opts, type);
    for (int i = 0; i < 3; i++) {
        *type = choices[map->precision][i];
        if (holds(format, *type) && (!needs_float || nmti_sample_is_float(*type)))
            return true;
    }
    *type = NMT_U8;
    return format->lossy ||
           nmti_fail(task, NMT_ERR_LOSS,
                     "%s holds 8 bits, and the map has %zu; give --bits 8 to accept the loss",
                     format->name, 8 * nmti_sample_size(map->precision));
}

static nmt_encoding settle_encoding(const nmti_map *map, bool same_format, nmt_sample type,
                                    const nmt_output_opts *opts)
{
    if (opts->encoding)
        return opts->encoding;
    if (map->encoding == NMT_ENCODING_SIGNED)
        return nmti_sample_is_float(type) ? NMT_ENCODING_SIGNED : NMT_ENCODING_RGB;
    bool fits = nmti_encoding_holds_z_sign(map->encoding) || nmti_axes_keep_z(map->pending);
    return map->keep_encoding && !map->edited && same_format && fits ? map->encoding
                                                                     : NMT_ENCODING_RGB;
}

bool nmti_map_settle_samples(const nmti_map *map, const nmti_image_format *format,
                             const nmt_output_opts *opts, nmt_encoding *encoding, nmt_sample *type)
{
    if (!settle_type(map, format, opts, type))
        return false;
    const nmti_image_format *source = map->origin ? map->origin->format : NULL;
    *encoding = settle_encoding(map, !source || source == format, *type, opts);
    return map->space == NMT_SPACE_TANGENT || nmti_encoding_holds_z_sign(*encoding) ||
           nmti_fail(map->stream.task, NMT_ERR_LOSS,
                     "the %s encoding loses the sign of Z, which %s-space maps need; use rgb",
                     nmt_encoding_names[*encoding], nmt_space_names[map->space]);
}

/* Makes the stream yield interleaved samples: settles their type, encoding and alpha. */
static bool encode_for(nmti_map *map, const nmti_image_format *format, const nmt_output_opts *opts)
{
    nmt_encoding encoding;
    nmt_sample type;
    if (!nmti_map_settle_samples(map, format, opts, &encoding, &type))
        return false;
    bool displaces_alpha = encoding == NMT_ENCODING_AG && nmti_map_has_alpha(map);
    if (displaces_alpha && !opts->drop_alpha &&
        !nmti_stream_require_opaque(&map->stream, "the ag encoding"))
        return false;
    return nmti_map_encode(map, encoding, type, !opts->drop_alpha);
}

static void apply_convention(nmti_map *map, const nmt_output_opts *opts)
{
    if (map->space != NMT_SPACE_TANGENT)
        map->convention = NMT_CONVENTION_UNKNOWN;
    else if (opts->to && opts->to->convention == NMT_DX)
        nmti_map_turn(map, NMTI_AXES_FLIP_Y);
}

nmt_convention nmti_map_final_convention(const nmti_map *map, const nmt_output_opts *opts)
{
    nmti_map finished = *map;
    apply_convention(&finished, opts);
    return finished.convention;
}

bool nmti_map_write_to(nmti_map *map, const nmti_image_format *format, nmti_output *output,
                       const nmt_output_opts *opts)
{
    apply_convention(map, opts);
    nmti_task *task = map->stream.task;
    const nmti_metadata *carried = map->origin ? &map->origin->metadata : NULL;
    if (carried && carried->unread && !opts->allow_loss)
        return nmti_fail(task, NMT_ERR_LOSS,
                         "its %s would be lost; give --allow-loss to keep the first image alone",
                         carried->unread);
    if (format->texture)
        return nmti_map_write_texture(map, format, output, opts);
    if (opts->codec)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "--codec is for DDS and KTX2, not %s",
                         format->name);
    if (!encode_for(map, format, opts))
        return false;
    if (map->encoding == NMT_ENCODING_AG && !format->holds_alpha)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "the ag encoding needs alpha, which %s lacks",
                         format->name);
    nmti_write_opts writing = {map->convention, map->encoding, opts->compress_best, carried};
    return nmti_stream_write(&map->stream, format, output, &writing);
}

bool nmti_map_needs_writing(const nmti_map *map, const nmt_output_opts *opts)
{
    nmti_map finished = *map;
    apply_convention(&finished, opts);
    const nmti_picture *origin = map->origin;
    if (!origin || map->edited || map->stream.layout.planar ||
        !nmti_axes_equal(finished.pending, NMTI_AXES_IDENTITY))
        return true;
    /* A codec brings its own encoding. */
    bool texture = origin->format && origin->format->texture;
    bool same_encoding =
        (texture && !opts->encoding) ||
        settle_encoding(&finished, true, origin->layout.type, opts) == map->encoding;
    return !same_encoding || opts->compress_best ||
           (opts->bits && (size_t)opts->bits != 8 * nmti_sample_size(origin->layout.type)) ||
           (opts->drop_alpha && nmti_map_has_alpha(map)) ||
           (opts->codec && opts->codec != origin->metadata.codec) ||
           (opts->no_mips && origin->metadata.mip_levels > 1);
}

/* A copy must not pass on a tag that the user has just called wrong. */
static bool can_copy_original(const nmti_map *map, const nmt_output_opts *opts)
{
    if (nmti_map_needs_writing(map, opts))
        return false;
    nmt_convention tag = map->origin->metadata.tag, actual = nmti_map_final_convention(map, opts);
    return !tag || !actual || tag == actual;
}

/* The texels are decoded all the same, so that a corrupt file is not passed on. */
static bool copy_original(nmti_map *map, const char *path)
{
    nmti_task *task = map->stream.task;
    const nmti_picture *origin = map->origin;
    if (!origin->held.pixels && !nmti_stream_run(&map->stream))
        return false;
    if (task->job.in_place && strcmp(path, origin->path) == 0 && strcmp(path, "-") != 0) {
        nmti_note(task, "needs no change");
        return true;
    }
    nmti_output *output = nmti_output_open(task, path);
    return output && nmti_write_from(output, &origin->file, 0, origin->file.bytes.size);
}

/* Writing the lossy format again would lose more. */
static const char *path_for_png(nmti_task *task, const nmti_picture *origin, const char *path)
{
    if (task->job.in_place && strcmp(path, origin->path) == 0) {
        nmti_fail(task, NMT_ERR_LOSS,
                  "a %s cannot be changed in place without loss; give -o with a .png name",
                  origin->format->name);
        return NULL;
    }
    bool named_as_image = nmti_format_of_extension(nmti_path_extension(path));
    return named_as_image ? nmti_path_with_extension(task, path, "png") : path;
}

bool nmti_map_write(nmti_map *map, const char *path, const nmt_output_opts *opts)
{
    nmti_task *task = map->stream.task;
    const nmti_image_format *source = map->origin ? map->origin->format : NULL;
    bool unnamed = task->job.keep_format;
    const nmti_image_format *format = !unnamed ? nmti_format_of_output(task)
                                      : source ? source
                                               : &nmti_png;
    if (!format)
        return false;
    if (!path)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "no output is named; give -o");
    bool rewriting_loses = format == source && format->lossy && !format->texture;
    if ((unnamed || rewriting_loses) && can_copy_original(map, opts))
        return copy_original(map, path);
    if (unnamed && rewriting_loses) {
        format = &nmti_png;
        path = path_for_png(task, map->origin, path);
    }
    nmti_output *output = path ? nmti_output_open(task, path) : NULL;
    return output && nmti_map_write_to(map, format, output, opts);
}

bool nmti_map_collect(nmti_map *map, const nmt_output_opts *opts, nmti_image *image)
{
    static const nmti_image_format memory = {.name = "memory", .sample_types = ~0u};
    apply_convention(map, opts);
    return encode_for(map, &memory, opts) && nmti_stream_collect(&map->stream, image);
}
