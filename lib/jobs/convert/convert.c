/* The conversion of a file, a set of UDIM tiles, or texels in memory. */
#include "base/call.h"
#include "base/path.h"
#include "jobs/convert/map.h"
#include "jobs/convert/model.h"
#include "normal/name.h"
#include "pipeline/model_maps.h"
#include "pipeline/udim.h"
#include "pipeline/write_map.h"

#include <string.h>

static bool prepare(nmti_task *task, const nmt_convert_opts *opts, nmti_conversion *conversion)
{
    *conversion = (nmti_conversion){.opts = opts};
    if (opts->mesh.path)
        conversion->space_change = nmti_space_change_prepare(task, opts);
    return !opts->mesh.path || conversion->space_change;
}

static bool prepare_for_files(nmti_task *task, const nmt_convert_opts *opts,
                              nmti_conversion *conversion)
{
    const nmti_image_format *format = task->job.keep_format ? NULL : nmti_format_of_output(task);
    if ((!format && !task->job.keep_format) || !prepare(task, opts, conversion))
        return false;
    conversion->format = format;
    return true;
}

static void warn_of_false_name(const nmti_conversion *c, const char *input, const char *output)
{
    nmt_convention claimed = nmti_convention_of_name(output), actual = c->result.to;
    /* Even where the convention was never found, a flip makes the input's name false. */
    if (!actual && c->map.space == NMT_SPACE_TANGENT && claimed == nmti_convention_of_name(input) &&
        c->opts->flip[1] && !c->opts->flip[0] && !nmti_axes_stated(c->opts->output.axes))
        actual = claimed == NMT_GL ? NMT_DX : NMT_GL;
    if (claimed && actual && claimed != actual)
        nmti_warn(c->map.stream.task, "the name %s says %s, but the map is now %s; rename it",
                  nmti_path_name(output), nmt_convention_names[claimed],
                  nmt_convention_names[actual]);
}

static bool convert_file(nmti_task *task, nmti_conversion *c, nmti_input file, const char *input,
                         const char *output)
{
    nmti_picture *picture = nmti_picture_from_input(task, file, input, c->opts->layer);
    if (!picture || !nmti_convert_picture(c, picture) ||
        !nmti_map_write(&c->map, output, &c->output))
        return false;
    warn_of_false_name(c, input, output);
    return true;
}

static bool convert_tile(nmti_task *task, nmti_conversion *c, bool *found)
{
    const char *input = nmti_udim_path(task, task->job.input, c->udim);
    const char *output = nmti_udim_path(task, task->job.output, c->udim);
    if (!input || !output)
        return false;
    if (!nmti_inspect(task, input, true).type)
        return true;
    *found = true;
    nmti_input file;
    return (nmti_input_open(task, input, &file) && convert_file(task, c, file, input, output)) ||
           nmti_blame(task, input);
}

static bool convert_tiles(nmti_task *task, nmti_conversion *c)
{
    if (!task->job.output || !strstr(task->job.output, NMTI_UDIM_TOKEN))
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "the input is a set of tiles; put " NMTI_UDIM_TOKEN
                         " in the output's name too");
    bool found = false;
    for (c->udim = NMTI_FIRST_UDIM; c->udim <= NMTI_LAST_UDIM; c->udim++) {
        uint64_t mark = nmti_mark(task);
        if (!convert_tile(task, c, &found))
            return false;
        nmti_release(task, mark);
    }
    return found || nmti_refuse_no_tiles(task);
}

static bool convert(nmti_task *task, const nmt_convert_opts *opts, nmti_conversion *c)
{
    const char *input = task->job.input;
    if (!nmti_check_convert_opts(task, opts))
        return false;
    if (input && strstr(input, NMTI_UDIM_TOKEN))
        return prepare_for_files(task, opts, c) && convert_tiles(task, c);
    if (task->job.output && strstr(task->job.output, NMTI_UDIM_TOKEN))
        return nmti_fail(task, NMT_ERR_ARGUMENT,
                         "the output is a set of tiles; put " NMTI_UDIM_TOKEN
                         " in the input's name too");
    nmti_input file;
    if (!nmti_input_open(task, input, &file))
        return false;
    if (nmti_is_model(file.bytes, input))
        return nmti_convert_model(task, file, opts, &c->result);
    return prepare_for_files(task, opts, c) && convert_file(task, c, file, input, task->job.output);
}

nmt_status nmt_convert(const nmt_job *job, const nmt_convert_opts *opts, nmt_convert_result *result,
                       nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmt_convert_opts defaults = {0};
    nmti_conversion conversion = {0};
    bool ok = convert(&task, opts ? opts : &defaults, &conversion);
    if (result)
        *result = conversion.result;
    return nmti_task_end(&task, ok, err);
}

nmt_image *nmt_convert_view(const nmt_job *job, const nmt_view *map, const nmt_convert_opts *opts,
                            nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmt_convert_opts chosen = opts ? *opts : (nmt_convert_opts){0};
    nmti_conversion c;
    nmti_image image;
    nmti_picture *picture = nmti_picture_from_view(&task, map);
    bool ok = picture && nmti_check_convert_opts(&task, &chosen) && prepare(&task, &chosen, &c) &&
              nmti_convert_picture(&c, picture) && nmti_map_collect(&c.map, &c.output, &image);
    return nmti_task_end_with_image(&task, ok ? &image : NULL, err);
}
