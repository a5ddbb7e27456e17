#include "pipeline/texture_plan.h"

#include "codec/encode.h"
#include "image/unkept.h"
#include "pipeline/sample_plan.h"

/* NULL unless the map was read from DDS or KTX2. */
static const nmti_texture *source_texture(const nmti_map *map)
{
    const nmti_picture *origin = map->origin;
    if (!origin || !origin->format || !origin->format->texture)
        return NULL;
    return &((const nmti_texture_file *)origin->decoder)->texture;
}

/* AUTO stands for the codec's own encoding. */
static bool codec_holds(nmt_codec codec, nmt_encoding encoding)
{
    if (codec == NMT_CODEC_RAW || !encoding)
        return true;
    return codec == NMT_CODEC_BC3 ? encoding == NMT_ENCODING_AG
                                  : encoding == NMT_ENCODING_RG || encoding == NMT_ENCODING_OCT;
}

/* AUTO if we cannot write it. Whether BC3 is DXT5nm may have been found from its texels. */
static nmt_codec source_codec(const nmti_map *map, const nmti_texture *source)
{
    nmt_codec codec =
        source->texels->storage == NMTI_BC3 ? NMT_CODEC_BC3 : map->origin->metadata.codec;
    return codec_holds(codec, map->encoding) ? codec : NMT_CODEC_AUTO;
}

/* As a changed JPEG becomes PNG. */
static bool replace_codec(nmti_task *task, const nmti_texture *source, nmt_codec *codec)
{
    *codec = NMT_CODEC_RAW;
    if (task->job.in_place)
        return nmti_refuse(
            task, NMT_ERR_LOSS,
            NMTI_TRY(NMTI_ADD(CODEC, "raw", "to lose nothing"), NMTI_ADD(CODEC, "bc5")),
            "these %s texels cannot be written again", source->texels->name);
    nmti_note(task, "these %s texels cannot be written again, so the output's are raw",
              source->texels->name);
    return true;
}

static bool settle_codec(const nmti_map *map, const nmti_image_format *format,
                         const nmt_output_opts *opts, nmt_codec *codec)
{
    *codec = opts->codec;
    if (*codec)
        return true;
    const nmti_texture *source = source_texture(map);
    nmt_codec kept = source ? source_codec(map, source) : NMT_CODEC_AUTO;
    bool unnamed = source && map->stream.task->job.keep_format && format == map->origin->format;
    bool only_turned =
        source && !map->edited && map->keep_encoding && format == map->origin->format;
    bool stays_bc5 = kept == NMT_CODEC_BC5_SIGNED && !map->edited;
    if (kept && (unnamed || only_turned || stays_bc5) && codec_holds(kept, opts->encoding))
        *codec = kept;
    else if (unnamed && !opts->encoding)
        return replace_codec(map->stream.task, source, codec);
    else
        *codec = codec_holds(NMT_CODEC_BC5, opts->encoding)   ? NMT_CODEC_BC5
                 : codec_holds(NMT_CODEC_BC3, opts->encoding) ? NMT_CODEC_BC3
                                                              : NMT_CODEC_RAW;
    return true;
}

static bool settle_blocks(const nmti_map *map, nmt_codec codec, const nmt_output_opts *opts,
                          nmti_texture_plan *plan)
{
    nmti_task *task = map->stream.task;
    const char *name = nmt_codec_names[codec];
    if (!codec_holds(codec, opts->encoding))
        return nmti_refuse(
            task, NMT_ERR_ARGUMENT, NMTI_TRY(NMTI_CHANGE(TO_ENCODING), NMTI_ADD(CODEC, "raw")),
            "%s cannot hold the %s encoding", name, nmt_encoding_names[opts->encoding]);
    if (opts->bits > 8)
        return nmti_refuse(task, NMT_ERR_ARGUMENT,
                           NMTI_TRY(NMTI_REMOVE(BITS), NMTI_ADD(CODEC, "raw")),
                           "%s has no %d-bit samples", name, opts->bits);
    const nmti_texture *source = source_texture(map);
    nmt_encoding own = codec == NMT_CODEC_BC3 ? NMT_ENCODING_AG : NMT_ENCODING_RG;
    bool keeps_encoding = source && source_codec(map, source) == codec;
    plan->encoding = opts->encoding ? opts->encoding : keeps_encoding ? map->encoding : own;
    plan->texture.texels = nmti_texels_of_codec(codec, NMT_U8);
    return map->space == NMT_SPACE_TANGENT || nmti_encoding_holds_z_sign(plan->encoding) ||
           nmti_refuse(task, NMT_ERR_LOSS,
                       NMTI_TRY(NMTI_ADD(CODEC, "raw"), NMTI_ADD(TO_ENCODING, "oct")),
                       "%s loses the sign of Z, which %s-space maps need", name,
                       nmt_space_names[map->space]);
}

static bool settle_raw(const nmti_map *map, const nmti_image_format *format,
                       const nmt_output_opts *opts, nmti_texture_plan *plan)
{
    nmt_sample type;
    if (!nmti_map_settle_samples(map, format, opts, &plan->encoding, &type))
        return false;
    plan->texture.texels = nmti_texels_of_codec(NMT_CODEC_RAW, type);
    return true;
}

static bool can_copy_levels(const nmti_map *map, const nmti_texture *source,
                            const nmt_output_opts *opts, const nmti_texture_plan *plan)
{
    return source->texels == plan->texture.texels && map->encoding == plan->encoding &&
           !map->edited && !map->stream.layout.planar &&
           !(opts->drop_alpha && nmti_map_has_alpha(map)) &&
           (nmti_axes_equal(map->pending, NMTI_AXES_IDENTITY) ||
            nmti_can_turn_blocks(source->texels, map->pending));
}

static bool settle_levels(const nmti_map *map, const nmti_image_format *format,
                          const nmt_output_opts *opts, nmti_texture_plan *plan)
{
    nmti_texture *texture = &plan->texture;
    const nmti_texture *source = source_texture(map);
    texture->levels = opts->no_mips ? 1 : nmti_full_mip_count(texture->width, texture->height);
    if (!source)
        return true;
    /* A file that is only being changed does not gain mips that it was saved without. */
    bool changed_as_it_is =
        format == map->origin->format && !opts->codec &&
        (map->stream.task->job.keep_format || (map->keep_encoding && !map->edited));
    if (changed_as_it_is && source->levels < nmti_full_mip_count(source->width, source->height))
        texture->levels = NMTI_MIN(texture->levels, source->levels);
    if (can_copy_levels(map, source, opts, plan)) {
        plan->copied_levels = NMTI_MIN(source->levels, texture->levels);
        return true;
    }
    if (source->levels == 1 || texture->levels == 1)
        return true;
    nmti_task *task = map->stream.task;
    bool replaces = task->job.in_place && format == map->origin->format;
    plan->keeps_mips = (changed_as_it_is || replaces) && !map->edited &&
                       !map->stream.layout.planar && texture->levels <= source->levels;
    if (plan->keeps_mips)
        return true;
    if (replaces && !opts->allow_loss)
        return nmti_refuse_replacing(task, "mips, which this change must make again");
    nmti_note(task, "the mips are made anew from the largest level");
    return true;
}

bool nmti_plan_texture(const nmti_map *map, const nmti_image_format *format,
                       const nmt_output_opts *opts, nmti_texture_plan *plan)
{
    *plan = (nmti_texture_plan){.texture = {.width = map->stream.layout.width,
                                            .height = map->stream.layout.height,
                                            .tag = map->convention}};
    nmt_codec codec;
    if (!settle_codec(map, format, opts, &codec) ||
        !(codec == NMT_CODEC_RAW ? settle_raw(map, format, opts, plan)
                                 : settle_blocks(map, codec, opts, plan)))
        return false;
    /* The file names its encoding where a reader would otherwise have to guess, or guess wrong. */
    if (plan->encoding !=
        (plan->texture.texels->storage == NMTI_BC5 ? NMT_ENCODING_RG : NMT_ENCODING_RGB))
        plan->texture.encoding = plan->encoding;
    return settle_levels(map, format, opts, plan);
}
