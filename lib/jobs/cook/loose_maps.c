/* A set's colour, packed, height and emissive maps. */
#include "jobs/cook/loose.h"

#include "image/merge.h"
#include "jobs/cook/grey.h"
#include "jobs/cook/levels.h"
#include "jobs/cook/normals.h"
#include "normal/channels.h"
#include "pipeline/analysis.h"

/* A source file, and its texels as integers. */
typedef struct layer {
    const nmti_asset *source;
    nmti_picture *picture; /* NULL if there is none, or if it has been set aside */
    nmti_image image;
} layer;

static layer open_layer(nmti_cook_run *run, const nmti_asset *source)
{
    return (layer){source, .picture = nmti_run_open(run, source, true)};
}

static bool examine(nmti_cook_run *run, const layer *l)
{
    return nmti_running(run->task) &&
           (!l->picture || (nmti_picture_hold(l->picture) && nmti_picture_sample(l->picture)) ||
            nmti_run_blame(run, l->source));
}

static bool load(nmti_cook_run *run, layer *l, bool is_colour)
{
    nmti_stream stream;
    return !l->picture || l->image.pixels ||
           (nmti_picture_hold(l->picture) &&
            nmti_stream_for_cooking(&stream, l->picture, is_colour, run->opts) &&
            (nmti_stream_borrow(&stream, &l->image) || nmti_stream_collect(&stream, &l->image))) ||
           nmti_run_blame(run, l->source);
}

static bool set_aside(nmti_cook_run *run, layer *l)
{
    l->picture = NULL;
    return nmti_run_copy(run, l->source, NMT_COOK_UNCLEAR, NMT_ROLE_OTHER);
}

static int channel_of(const layer *l, nmt_role role)
{
    const nmti_set_member *member = &l->source->member;
    for (int c = 0; c < 4; c++)
        if (member->channels[c] == role)
            return nmti_packed_channel(l->picture, c, member->channels[NMTI_ALPHA]);
    return nmti_grey_channel(l->picture, role);
}

/* `*from` stays as it is if the layer has no such channel. */
static bool find_channel(nmti_cook_run *run, layer *l, nmt_role role, nmti_merged_channel *from)
{
    if (!examine(run, l) || !l->picture)
        return nmti_running(run->task);
    int channel = channel_of(l, role);
    if (channel == NMTI_NO_CHANNEL)
        return set_aside(run, l);
    *from = (nmti_merged_channel){&l->image, (uint8_t)channel, false};
    return true;
}

static nmti_output *open_output(nmti_cook_run *run, const nmti_target *target, nmt_role role,
                                const layer *layers, size_t count)
{
    nmti_output *output = nmti_run_output(run, target, role);
    for (const layer *l = layers; output && l < layers + count; l++)
        if (l->picture && !nmti_run_credit(run, l->source))
            return NULL;
    return output;
}

static bool cook_alone(nmti_cook_run *run, layer l, nmt_role role, nmti_filtering how)
{
    if (!l.picture)
        return nmti_running(run->task);
    nmti_target target =
        nmti_target_for(run->task, run->opts, NMTI_CONTENT_COLOUR, l.picture->layout);
    if (nmti_target_takes_file(&target, l.picture))
        return nmti_run_keep(run, l.source, l.picture, role);
    nmti_stream stream;
    nmti_output *output = open_output(run, &target, role, &l, 1);
    return output && nmti_stream_for_cooking(&stream, l.picture, true, run->opts) &&
           nmti_write_levels(&stream, how, &target, output);
}

bool nmti_cook_emissive(nmti_cook_run *run)
{
    return cook_alone(run, open_layer(run, run->recipe->sources[0]), NMT_ROLE_EMISSIVE,
                      (nmti_filtering){.is_colour = true});
}

bool nmti_cook_color(nmti_cook_run *run)
{
    const nmti_texture_set *set = run->recipe->set;
    nmti_filtering how = {.is_colour = true,
                          .alpha = NMTI_ALPHA_IS_OPACITY,
                          .cutoff = run->opts->alpha_cutoff,
                          .finds_cutoff = !run->opts->has_alpha_cutoff};
    layer layers[2], *colour = &layers[0], *opacity = &layers[1];
    nmti_merged_channel channels[4] = {0};
    *colour = open_layer(run, set->maps[NMT_ROLE_COLOR]);
    *opacity = open_layer(run, set->maps[NMT_ROLE_OPACITY]);
    if (!find_channel(run, opacity, NMT_ROLE_OPACITY, &channels[NMTI_ALPHA]))
        return false;
    if (!opacity->picture)
        return cook_alone(run, *colour, NMT_ROLE_COLOR, how);
    for (uint8_t c = 0; c < 3; c++)
        channels[c] =
            colour->picture
                ? (nmti_merged_channel){&colour->image,
                                        colour->picture->layout.channels > 2 ? c : 0, false}
                : (nmti_merged_channel){.inverted = true};
    nmti_stream stream;
    if (!load(run, colour, true) || !load(run, opacity, false) ||
        !nmti_stream_merged(&stream, run->task, channels, 4))
        return false;
    nmti_target target = nmti_target_for(run->task, run->opts, NMTI_CONTENT_COLOUR, stream.layout);
    nmti_output *output = open_output(run, &target, NMT_ROLE_COLOR, layers, 2);
    return output && nmti_write_levels(&stream, how, &target, output);
}

typedef struct packing {
    const nmt_role *roles; /* of the output's channels */
    uint32_t count;
    layer layers[4]; /* a packed source is only in the first channel that it fills */
    nmti_merged_channel channels[4];
    nmti_roughness roughness;
} packing;

/* The role under which the set has this channel's data. */
static nmt_role role_in_set(const nmti_texture_set *set, nmt_role role)
{
    if (role != NMT_ROLE_ROUGHNESS && role != NMT_ROLE_GLOSS)
        return role;
    return set->maps[NMT_ROLE_GLOSS] ? NMT_ROLE_GLOSS : NMT_ROLE_ROUGHNESS;
}

static bool find_channels(nmti_cook_run *run, packing *p)
{
    const nmti_texture_set *set = run->recipe->set;
    layer *layer_of[4];
    for (uint32_t c = 0; c < p->count; c++) {
        const nmti_asset *source = set->maps[role_in_set(set, p->roles[c])];
        for (layer_of[c] = p->layers; layer_of[c] < p->layers + c && layer_of[c]->source != source;)
            layer_of[c]++;
        if (layer_of[c] == p->layers + c)
            p->layers[c] = open_layer(run, source);
    }
    for (uint32_t c = 0; c < p->count; c++) {
        nmt_role role = p->roles[c], stored = role_in_set(set, role);
        nmti_merged_channel *channel = &p->channels[c];
        if (!find_channel(run, layer_of[c], stored, channel))
            return false;
        /* What is missing is open, rough and not metal. */
        channel->inverted = channel->image
                                ? stored != role
                                : role == NMT_ROLE_OCCLUSION || role == NMT_ROLE_ROUGHNESS;
        if (role == NMT_ROLE_ROUGHNESS || role == NMT_ROLE_GLOSS)
            p->roughness = (nmti_roughness){c, role == NMT_ROLE_GLOSS, 1};
    }
    return true;
}

/* True if one file has every channel in its place already. */
static bool is_packed_already(const packing *p)
{
    for (uint32_t c = 0; c < p->count; c++) {
        nmti_merged_channel from = p->channels[c];
        if (p->roles[c] &&
            (from.image != &p->layers[0].image || from.channel != c || from.inverted))
            return false;
    }
    return true;
}

bool nmti_cook_packed(nmti_cook_run *run)
{
    static const nmt_role orm[] = {NMT_ROLE_OCCLUSION, NMT_ROLE_ROUGHNESS, NMT_ROLE_METAL};
    static const nmt_role mask[] = {NMT_ROLE_METAL, NMT_ROLE_OCCLUSION, NMT_ROLE_UNKNOWN,
                                    NMT_ROLE_GLOSS};
    bool is_mask = nmti_cook_wants_mask(run->opts), has_source = false;
    packing p = {is_mask ? mask : orm, .count = is_mask ? 4 : 3};
    if (!find_channels(run, &p))
        return false;
    nmti_image occlusion;
    const nmti_asset *derived_from = NULL;
    if (nmti_set_derives(run->recipe->set, run->opts, NMT_ROLE_OCCLUSION) &&
        !nmti_derive_from_set(run, NMT_RELIEF_AO, NMT_U8, &occlusion, &derived_from))
        return false;
    for (uint32_t c = 0; c < p.count; c++) {
        if (derived_from && p.roles[c] == NMT_ROLE_OCCLUSION)
            p.channels[c] = (nmti_merged_channel){.image = &occlusion};
        if (!load(run, &p.layers[c], false))
            return false;
        has_source |= p.channels[c].image != NULL;
    }
    nmti_stream stream;
    if (!has_source || !nmti_stream_merged(&stream, run->task, p.channels, p.count))
        return nmti_running(run->task);
    nmti_target target = nmti_target_for(run->task, run->opts, NMTI_CONTENT_DATA, stream.layout);
    if (is_packed_already(&p) && nmti_target_takes_file(&target, p.layers[0].picture))
        return nmti_run_keep(run, p.layers[0].source, p.layers[0].picture, NMT_ROLE_PACKED);

    nmti_filtering how = {0};
    const nmti_asset *normals = NULL;
    if (target.texels && !run->opts->no_mips && p.channels[p.roughness.channel].image &&
        !nmti_widening_of_set(run, p.roughness, &how.widening, &normals))
        return false;
    nmti_output *output = open_output(run, &target, NMT_ROLE_PACKED, p.layers, p.count);
    return output && nmti_run_credit(run, normals) && nmti_run_credit(run, derived_from) &&
           nmti_write_levels(&stream, how, &target, output);
}

typedef struct stretching {
    nmti_extent extent;
    uint32_t width;
} stretching;

static bool stretch_band(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out, (void)scratch;
    const stretching *s = self;
    float span = s->extent.high - s->extent.low;
    for (uint32_t row = 0; row < in->rows; row++) {
        float *heights = (float *)nmti_band_row(in, row);
        for (size_t x = 0; x < s->width; x++)
            heights[x] = (heights[x] - s->extent.low) / span;
    }
    return true;
}

/* Floats may be in any unit, and cutting them off at 0 and 1 would flatten them. */
static bool stream_heights(nmti_cook_run *run, layer *l, uint8_t channel, stretching *s,
                           nmti_stream *stream)
{
    nmti_channel_survey survey;
    if (!nmti_sample_is_float(l->picture->layout.type))
        return nmti_stream_for_cooking(stream, l->picture, false, run->opts) &&
               nmti_stream_swizzle(stream, (nmti_swizzle){1, .from = {channel}});
    if (!nmti_take_channel(l->picture, channel, &survey, &l->image))
        return false;
    *s = (stretching){survey.channels[channel], l->image.layout.width};
    bool stretches = s->extent.low < s->extent.high && (s->extent.low < 0 || s->extent.high > 1);
    if (stretches)
        nmti_warn(run->task, "its heights run from %g to %g, which become black and white",
                  s->extent.low, s->extent.high);
    return nmti_stream_from_image(stream, run->task, &l->image) &&
           nmti_stream_unpack(stream, NMTI_UNIT) &&
           (!stretches || nmti_stream_add(stream, (nmti_step){.run = stretch_band, .self = s})) &&
           nmti_stream_pack(stream, NMTI_UNIT, 1, NMT_U16);
}

static bool cook_derived_height(nmti_cook_run *run)
{
    nmti_image heights;
    const nmti_asset *source = NULL;
    if (!nmti_derive_from_set(run, NMT_RELIEF_HEIGHT, NMT_U16, &heights, &source) || !source)
        return nmti_running(run->task);
    nmti_stream stream;
    nmti_target target = nmti_target_for(run->task, run->opts, NMTI_CONTENT_GREY, heights.layout);
    nmti_output *output = nmti_run_output(run, &target, NMT_ROLE_HEIGHT);
    return output && nmti_run_credit(run, source) &&
           nmti_stream_from_image(&stream, run->task, &heights) &&
           nmti_write_levels(&stream, (nmti_filtering){0}, &target, output);
}

bool nmti_cook_height(nmti_cook_run *run)
{
    if (nmti_set_derives(run->recipe->set, run->opts, NMT_ROLE_HEIGHT))
        return cook_derived_height(run);
    layer l = open_layer(run, run->recipe->sources[0]);
    nmti_verdict verdict = {0};
    nmti_merged_channel from = {0};
    /* A bump map may turn out to be the set's normal map. */
    if (!examine(run, &l) || (l.picture && l.source == run->recipe->set->normals[0] &&
                              !nmti_analyze(l.picture, (nmti_analysis_opts){0}, &verdict)))
        return false;
    if (nmti_is_tangent_map(&verdict) || !find_channel(run, &l, NMT_ROLE_HEIGHT, &from) ||
        !l.picture)
        return nmti_running(run->task);
    nmti_target target =
        nmti_target_for(run->task, run->opts, NMTI_CONTENT_GREY, l.picture->layout);
    if (nmti_target_takes_file(&target, l.picture))
        return nmti_run_keep(run, l.source, l.picture, NMT_ROLE_HEIGHT);
    nmti_stream stream;
    stretching s;
    nmti_output *output = open_output(run, &target, NMT_ROLE_HEIGHT, &l, 1);
    return output && stream_heights(run, &l, from.channel, &s, &stream) &&
           nmti_write_levels(&stream, (nmti_filtering){0}, &target, output);
}
