#include "jobs/diff/inputs.h"

#include "image/format.h"
#include "image/samples.h"

static const char *const ordinals[] = {"first", "second"};

static bool blame(const nmti_diff_inputs *inputs, int number, const char *path)
{
    return number != NMTI_DIFF_FIRST && *path && nmti_blame(inputs->task, path);
}

/* A render with layers is usually compared with a plain file, so a layer named for both is used
 * wherever it is found. `missed` keeps the reason why it was not. */
static nmti_picture *open_image(const nmti_diff_inputs *inputs, int number, const char *path,
                                nmt_error *missed)
{
    nmti_task *task = inputs->task;
    const char *own = inputs->opts->layers[number], *shared = own ? NULL : inputs->opts->layer;
    nmti_input file;
    if (!nmti_input_open(task, path, &file))
        return NULL;
    nmti_picture *picture = nmti_picture_from_input(task, file, path, own ? own : shared);
    if (picture || !shared)
        return picture;
    *missed = task->error;
    return nmti_clear_error(task) ? nmti_picture_from_input(task, file, path, NULL) : NULL;
}

bool nmti_diff_open_files(nmti_diff_inputs *inputs, const char *second)
{
    nmti_task *task = inputs->task;
    const char *const paths[2] = {task->job.input, second};
    nmt_error missed[2] = {{0}, {0}};
    if (!second)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "no second file is named");
    for (int i = 0; i < 2; i++) {
        inputs->pictures[i] = open_image(inputs, i, paths[i], &missed[i]);
        if (!inputs->pictures[i])
            return blame(inputs, i, second);
    }
    if (missed[0].status && missed[1].status) {
        int layered =
            inputs->pictures[0]->format != &nmti_exr && inputs->pictures[1]->format == &nmti_exr;
        nmti_refuse(task, missed[layered].status, &missed[layered].remedy, "%s",
                    missed[layered].message);
        return blame(inputs, layered, second);
    }
    for (int i = 0; i < 2; i++)
        if (missed[i].status && inputs->pictures[i]->format == &nmti_exr)
            nmti_note(task, "%s has no layer %s, so its usual channels are read", paths[i],
                      inputs->opts->layer);
    return true;
}

static bool check_size(const nmti_diff_inputs *inputs, int number)
{
    const nmti_picture *picture = inputs->pictures[number];
    nmti_layout first = inputs->pictures[NMTI_DIFF_FIRST]->layout, other = picture->layout;
    if (first.width == other.width && first.height == other.height)
        return true;
    return nmti_refuse(inputs->task, NMT_ERR_INPUT,
                       number == NMTI_DIFF_MASK
                           ? NMTI_TRY(NMTI_CHANGE(MASK, NULL, "to a mask of the same size"))
                           : NMTI_USE_WITH(CONVERT, NMTI_ADD(RESIZE, NULL, "to make them equal")),
                       "its size is %ux%u, but that of %s is %ux%u", first.width, first.height,
                       *picture->path ? picture->path : "the second image", other.width,
                       other.height);
}

static bool is_unsettled(const nmti_diff_inputs *inputs, int number)
{
    return inputs->opts->metric == NMT_METRIC_ANGLE && !inputs->encodings[number];
}

static nmti_hints hints_of(const nmti_diff_inputs *inputs, int number)
{
    nmti_hints hints = nmti_hints_of_input(inputs->task, true);
    hints.role = number == NMTI_DIFF_FIRST ? hints.role : NULL;
    return hints;
}

static bool find_encoding(nmti_diff_inputs *inputs, int number)
{
    nmti_picture *picture = inputs->pictures[number];
    nmti_verdict verdict;
    if (!is_unsettled(inputs, number))
        return true;
    nmti_analysis_opts asked = {.hints = hints_of(inputs, number),
                                .more_passes = !picture->sample.is_complete};
    if (!nmti_analyze(picture, asked, &verdict))
        return blame(inputs, number, picture->path);
    inputs->encodings[number] = verdict.encoding;
    inputs->guessed_wrong |= verdict.encoding != NMT_ENCODING_RGB;
    if (verdict.encoding != NMT_ENCODING_RGB)
        nmti_note(inputs->task, "the %s map has the %s encoding", ordinals[number],
                  nmt_encoding_names[verdict.encoding]);
    return true;
}

bool nmti_diff_find_encodings(nmti_diff_inputs *inputs)
{
    inputs->guessed_wrong = false;
    return find_encoding(inputs, NMTI_DIFF_FIRST) && find_encoding(inputs, NMTI_DIFF_SECOND);
}

static bool prepare_image(nmti_diff_inputs *inputs, int number)
{
    const nmti_picture *picture = inputs->pictures[number];
    nmt_encoding stated = inputs->opts->encodings[number];
    inputs->encodings[number] = stated ? stated : picture->metadata.encoding;
    char why[64];
    if (inputs->opts->metric == NMT_METRIC_ANGLE &&
        nmti_is_ruled_out(picture, hints_of(inputs, number)))
        return nmti_refuse(
            inputs->task, NMT_ERR_KIND,
            NMTI_TRY(NMTI_ADD(METRIC, "distance"), NMTI_ADD(FORCE, NULL, "if it is one")),
            "the %s image is not a normal map: %s", ordinals[number],
            nmti_role_reason(nmt_role_of_name(picture->path), false, why));
    if (picture->metadata.unread)
        nmti_warn(inputs->task, "the %s file's %s are not compared", ordinals[number],
                  picture->metadata.unread);
    if (picture->layout.channels == 1 && inputs->opts->metric == NMT_METRIC_ANGLE)
        nmti_warn_with(inputs->task, NMTI_TRY(NMTI_ADD(METRIC, "distance")),
                       "the %s image is grey, so its angles mean nothing", ordinals[number]);
    /* Floats are signed as often as not. */
    return !nmti_sample_is_float(picture->layout.type) || find_encoding(inputs, number);
}

bool nmti_diff_prepare(nmti_diff_inputs *inputs)
{
    const char *mask = inputs->opts->mask;
    if (!check_size(inputs, NMTI_DIFF_SECOND))
        return false;
    if (mask) {
        inputs->pictures[NMTI_DIFF_MASK] = nmti_picture_open(inputs->task, mask, NULL);
        if (!inputs->pictures[NMTI_DIFF_MASK])
            return nmti_blame(inputs->task, mask);
        if (!check_size(inputs, NMTI_DIFF_MASK))
            return false;
    }
    return prepare_image(inputs, NMTI_DIFF_FIRST) && prepare_image(inputs, NMTI_DIFF_SECOND);
}

/* Colour if either has it; alpha if both have. */
static uint32_t channels_to_compare(const nmti_diff_inputs *inputs)
{
    nmti_layout a = inputs->pictures[0]->layout, b = inputs->pictures[1]->layout;
    return (a.channels > 2 || b.channels > 2 ? 3 : 1) + (nmti_has_alpha(a) && nmti_has_alpha(b));
}

static bool begin_vectors(nmti_diff_inputs *inputs, int number, nmti_map *map)
{
    nmt_encoding known = inputs->encodings[number];
    return nmti_map_from_picture(map, inputs->pictures[number], known ? known : NMT_ENCODING_RGB) &&

           nmti_map_decode(map);
}

static bool begin_planes(nmti_diff_inputs *inputs, int number, nmti_map *map)
{
    nmti_picture *picture = inputs->pictures[number];
    bool is_mask = number == NMTI_DIFF_MASK;
    if (!is_mask && inputs->opts->metric == NMT_METRIC_ANGLE)
        return begin_vectors(inputs, number, map);
    uint32_t channels = is_mask ? picture->layout.channels : channels_to_compare(inputs);
    return nmti_picture_stream(picture, &map->stream) &&
           nmti_stream_reformat(&map->stream, channels, picture->layout.type) &&
           nmti_stream_unpack(&map->stream, NMTI_UNIT);
}

bool nmti_diff_add_sides(nmti_diff_inputs *inputs, nmti_stream *stream, nmti_comparison *comparison)
{
    for (int i = 0; i < NMTI_DIFF_INPUTS && inputs->pictures[i]; i++) {
        nmti_map map;
        if (!begin_planes(inputs, i, &map))
            return blame(inputs, i, inputs->pictures[i]->path);
        bool is_last = i == (inputs->opts->mask ? NMTI_DIFF_MASK : NMTI_DIFF_SECOND);
        inputs->sides[i] = nmti_stream_add_side(stream, &map.stream, is_last);
        if (!inputs->sides[i])
            return false;
    }
    comparison->first = inputs->sides[NMTI_DIFF_FIRST];
    comparison->second = inputs->sides[NMTI_DIFF_SECOND];
    comparison->mask = inputs->sides[NMTI_DIFF_MASK];
    return true;
}

bool nmti_diff_blame_side(const nmti_diff_inputs *inputs)
{
    for (int i = 0; i < NMTI_DIFF_INPUTS && inputs->sides[i]; i++)
        if (atomic_load(&inputs->sides[i]->failed))
            return blame(inputs, i, inputs->pictures[i]->path);
    return false;
}
