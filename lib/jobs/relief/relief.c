/* From a normal map, in a file or in memory, to heights, ambient occlusion or curvature. */
#include "pipeline/relief.h"

#include "base/call.h"
#include "image/format.h"
#include "image/samples.h"

#include <math.h>

const char *const nmt_relief_map_names[] = {"height", "ao", "curvature", NULL};

static bool is_length(float value)
{
    return isfinite(value) && value >= 0;
}

static bool check_opts(nmti_task *task, const nmt_relief_opts *opts)
{
    if (!is_length(opts->highpass) || !is_length(opts->ao_distance) || !is_length(opts->scale) ||
        (unsigned)opts->map > NMT_RELIEF_CURVATURE || (unsigned)opts->edge > NMT_EDGE_MIRROR ||
        (unsigned)opts->assume > NMT_DX || (unsigned)opts->from_encoding > NMT_ENCODING_RA ||
        opts->faces.uv_set < 0)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "an option's value is out of range");
    const nmt_remedy *unused =
        opts->ao_distance != 0 && opts->map != NMT_RELIEF_AO ? NMTI_TRY(NMTI_REMOVE(AO_DISTANCE))
        : opts->scale != 0 && opts->map == NMT_RELIEF_AO     ? NMTI_TRY(NMTI_REMOVE(SCALE))
        : opts->highpass != 0 && opts->map == NMT_RELIEF_CURVATURE ? NMTI_TRY(NMTI_REMOVE(HIGHPASS))
                                                                   : NULL;
    if (unused)
        return nmti_refuse(task, NMT_ERR_ARGUMENT, unused, "an option has no effect on the %s map",
                           nmt_relief_map_names[opts->map]);
    return opts->mesh ||
           (!opts->faces.material && !opts->faces.object && !opts->faces.has_uv_set) ||
           nmti_refuse(task, NMT_ERR_ARGUMENT, NMTI_TRY(NMTI_ADD(MESH)),
                       "a choice of faces needs a model");
}

/* Half floats have fewer steps near white than 16-bit integers, so EXR gets whole ones. */
static bool choose_type(nmti_task *task, int bits, unsigned held, nmt_sample *type)
{
    bool has_16 = held & NMTI_SAMPLE_BIT(NMT_U16), has_8 = held & NMTI_SAMPLE_BIT(NMT_U8);
    bits = bits ? bits : has_16 ? 16 : has_8 ? 8 : 32;
    *type = bits == 8 ? NMT_U8 : bits == 32 ? NMT_F32 : has_8 ? NMT_U16 : NMT_F16;
    return (size_t)bits == 8 * nmti_sample_size(*type) ||
           nmti_refuse(task, NMT_ERR_ARGUMENT, NMTI_TRY(NMTI_CHANGE(BITS)),
                       "a sample has 8, 16 or 32 bits");
}

static bool derive(nmti_stream *stream, nmti_picture *picture, const nmt_relief_opts *opts,
                   nmt_sample type, nmt_relief_result *result)
{
    return picture && nmti_stream_relief(stream, picture, NULL, opts, result) &&
           nmti_stream_pack(stream, NMTI_UNIT, 1, type);
}

static bool derive_file(nmti_task *task, const nmt_relief_opts *opts, nmt_relief_result *result)
{
    const nmti_image_format *format =
        task->job.keep_format ? &nmti_png : nmti_format_of_output(task);
    nmt_sample type;
    nmti_stream stream;
    if (!format || !check_opts(task, opts) ||
        !choose_type(task, opts->bits, format->sample_types, &type) ||
        !derive(&stream, nmti_picture_open(task, task->job.input, opts->layer), opts, type, result))
        return false;
    nmti_output *output = nmti_output_open(task, task->job.output);
    return output && nmti_stream_write(&stream, format, output,
                                       &(nmti_write_opts){.compress_best = opts->compress_best});
}

nmt_status nmt_normal_to_height(const nmt_job *job, const nmt_relief_opts *opts,
                                nmt_relief_result *result, nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    bool ok = derive_file(&task, opts ? opts : &(nmt_relief_opts){0},
                          result ? result : &(nmt_relief_result){0});
    return nmti_task_end(&task, ok, err);
}

nmt_image *nmt_normal_to_height_view(const nmt_job *job, const nmt_view *normals,
                                     const nmt_relief_opts *opts, nmt_relief_result *result,
                                     nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmt_relief_opts chosen = opts ? *opts : (nmt_relief_opts){0};
    nmt_sample type;
    nmti_stream stream;
    nmti_image image;
    bool ok = check_opts(&task, &chosen) && choose_type(&task, chosen.bits, ~0u, &type) &&
              derive(&stream, nmti_picture_from_view(&task, normals), &chosen, type,
                     result ? result : &(nmt_relief_result){0}) &&
              nmti_stream_collect(&stream, &image);
    return nmti_task_end_with_image(&task, ok ? &image : NULL, err);
}
