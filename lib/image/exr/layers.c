/* Which channels of an EXR file are the picture. */
#include "base/text.h"
#include "image/exr/codec.h"
#include "image/unkept.h"

#include <string.h>

/* Renderers write a few hundred. Grouping them takes quadratic time. */
#define MAX_CHANNELS 4096
#define MAX_LISTED 12

typedef const exr_attr_chlist_entry_t channel;

typedef struct part {
    int index;
    const char *name; /* "" unless the file has several */
    const exr_attr_chlist_t *list;
} part;

typedef struct layer_list {
    nmti_task *task;
    part *parts;
    int part_count;
    nmti_exr_layer *layers;
    size_t layer_count, capacity;
} layer_list;

static const char *last_word(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* The channel called `word` in the same layer as `sibling`. */
static channel *find_sibling(const part *p, channel *sibling, const char *word)
{
    size_t prefix = (size_t)(last_word(sibling->name.str) - sibling->name.str);
    for (channel *c = p->list->entries; c < p->list->entries + p->list->num_channels; c++)
        if (strncmp(c->name.str, sibling->name.str, prefix) == 0 &&
            nmti_equal_nocase(c->name.str + prefix, word))
            return c;
    return NULL;
}

static bool holds(const nmti_exr_layer *layer, channel *c)
{
    for (uint32_t i = 0; i < layer->channel_count; i++)
        if (layer->channels[i] == c)
            return true;
    return false;
}

static bool is_taken(const layer_list *s, channel *c)
{
    for (size_t i = 0; i < s->layer_count; i++)
        if (holds(&s->layers[i], c))
            return true;
    return false;
}

/* A single channel keeps its name. Channels outside any layer are named as a list: "R,G,B". */
static const char *name_layer(nmti_task *task, const part *p, const nmti_exr_layer *layer)
{
    const char *first = layer->channels[0]->name.str, *name = first;
    int prefix = (int)(last_word(first) - first);
    if (layer->channel_count > 2 && prefix > 0)
        name = nmti_format(task, "%.*s", prefix - 1, first);
    else if (prefix == 0 && *p->name)
        return layer->channel_count > 2 || p->list->num_channels == (int)layer->channel_count
                   ? p->name
                   : nmti_format(task, "%s.%s", p->name, first);
    else if (layer->channel_count > 2)
        for (uint32_t c = 1; name && c < layer->channel_count; c++)
            if (layer->channels[c])
                name = nmti_format(task, "%s,%s", name, layer->channels[c]->name.str);
    return !name || !*p->name || strstr(name, p->name) ? name
                                                       : nmti_format(task, "%s.%s", p->name, name);
}

static bool add_layer(layer_list *s, const part *p, nmti_exr_layer layer)
{
    channel *alpha = find_sibling(p, layer.channels[0], "A");
    alpha = alpha ? alpha : find_sibling(p, layer.channels[0], "alpha");
    if (alpha && alpha != layer.channels[0] && !is_taken(s, alpha))
        layer.channels[layer.channel_count++] = alpha;
    layer.part = p->index;
    layer.name = name_layer(s->task, p, &layer);
    nmti_exr_layer *layers =
        nmti_reserve(s->task, s->layers, &s->capacity, s->layer_count + 1, sizeof layer);
    if (!layer.name || !layers)
        return false;
    s->layers = layers;
    layers[s->layer_count++] = layer;
    return true;
}

static bool add_vector_layers(layer_list *s, const part *p, const char *const words[3])
{
    for (channel *c = p->list->entries; c < p->list->entries + p->list->num_channels; c++) {
        if (!nmti_equal_nocase(last_word(c->name.str), words[0]))
            continue;
        nmti_exr_layer layer = {
            .channel_count = 3,
            .channels = {c, find_sibling(p, c, words[1]), find_sibling(p, c, words[2])}};
        if (layer.channels[1] && !add_layer(s, p, layer))
            return false;
    }
    return true;
}

static bool list_part_layers(layer_list *s, const part *p)
{
    static const char *const vectors[][3] = {
        {"R", "G", "B"}, {"red", "green", "blue"}, {"X", "Y", "Z"}, {"Nx", "Ny", "Nz"}};
    for (size_t i = 0; i < NMTI_COUNT(vectors); i++)
        if (!add_vector_layers(s, p, vectors[i]))
            return false;
    /* From the end, so that A joins the layer of Y instead of becoming its own. */
    for (int i = p->list->num_channels; i-- > 0;) {
        nmti_exr_layer lone = {.channel_count = 1, .channels = {&p->list->entries[i]}};
        if (!is_taken(s, lone.channels[0]) && !add_layer(s, p, lone))
            return false;
    }
    return true;
}

static bool list_layers(layer_list *s, exr_const_context_t context)
{
    int count = 0, channels = 0;
    if (!nmti_exr_check(s->task, exr_get_count(context, &count)) ||
        !(s->parts = nmti_alloc(s->task, (size_t)count, sizeof *s->parts)))
        return false;
    for (int index = 0; index < count; index++) {
        part *p = &s->parts[s->part_count];
        exr_storage_t storage;
        p->index = index;
        if (!nmti_exr_check(s->task, exr_get_storage(context, index, &storage)) ||
            !nmti_exr_check(s->task, exr_get_channels(context, index, &p->list)))
            return false;
        if (count == 1 || exr_get_name(context, index, &p->name) != EXR_ERR_SUCCESS)
            p->name = "";
        if ((channels += p->list->num_channels) > MAX_CHANNELS)
            return nmti_fail(s->task, NMT_ERR_LIMIT, "the EXR has more than %d channels",
                             MAX_CHANNELS);
        bool flat = storage == EXR_STORAGE_SCANLINE || storage == EXR_STORAGE_TILED;
        s->part_count += flat;
        if (flat && !list_part_layers(s, p))
            return false;
    }
    return s->layer_count > 0 ||
           nmti_fail(s->task, NMT_ERR_KIND, "the EXR holds only deep data; flatten it first");
}

typedef bool layer_test(const nmti_exr_layer *layer, const char *wanted);

static bool is_any(const nmti_exr_layer *layer, const char *wanted)
{
    (void)layer, (void)wanted;
    return true;
}

static bool is_named(const nmti_exr_layer *layer, const char *wanted)
{
    return strcmp(layer->name, wanted) == 0;
}

/* Whole words between dots, in any case: "normal" finds "ViewLayer.Normal". */
static bool has_words(const nmti_exr_layer *layer, const char *wanted)
{
    size_t size = strlen(wanted);
    for (const char *at = layer->name; at; at = strchr(at, '.') ? strchr(at, '.') + 1 : NULL)
        if (nmti_equal_nocase_n(at, wanted, size) && (at[size] == '.' || at[size] == '\0'))
            return true;
    return false;
}

static bool is_normal(const nmti_exr_layer *layer, const char *wanted)
{
    (void)wanted;
    static const char *const words[] = {"N", "nor", "nrm", "norm", "X,Y,Z", "Nx,Ny,Nz"};
    bool named = nmti_find_nocase(last_word(layer->name), "normal");
    for (size_t i = 0; i < NMTI_COUNT(words); i++)
        named = named || has_words(layer, words[i]);
    return named && layer->channel_count > 2;
}

static bool is_vector(const nmti_exr_layer *layer, const char *wanted)
{
    (void)wanted;
    return layer->channel_count > 2;
}

/* What other programs show: the channels outside any layer. */
static bool is_main(const nmti_exr_layer *layer, const char *wanted)
{
    const char *first = layer->channels[0]->name.str;
    return is_vector(layer, wanted) ? !strchr(first, '.') : strcmp(first, "Y") == 0;
}

static size_t count_matches(const layer_list *s, layer_test *test, const char *wanted,
                            nmti_exr_layer *match)
{
    size_t count = 0;
    for (size_t i = 0; i < s->layer_count; i++)
        if (test(&s->layers[i], wanted) && count++ == 0)
            *match = s->layers[i];
    return count;
}

static bool refuse_listing(const layer_list *s, nmt_status status, const char *cause,
                           layer_test *test, const char *wanted)
{
    const char *list = "";
    for (size_t i = 0, listed = 0; list && i < s->layer_count && listed <= MAX_LISTED; i++)
        if (test(&s->layers[i], wanted))
            list = listed++ < MAX_LISTED ? nmti_format(s->task, "%s '%s'", list, s->layers[i].name)
                                         : nmti_format(s->task, "%s ...", list);
    return cause && list &&
           nmti_refuse(s->task, status, NMTI_TRY(NMTI_ADD(LAYER, NULL, "with one of those")),
                       "%s; the layers are:%s", cause, list);
}

/* `wanted` names one to four channels of the part, with commas between them. */
static bool pick_channels(const part *p, const char *wanted, nmti_exr_layer *layer)
{
    *layer = (nmti_exr_layer){.name = wanted, .part = p->index};
    for (const char *at = wanted; layer->channel_count < NMTI_COUNT(layer->channels); at++) {
        size_t size = strcspn(at, ",");
        channel *c = p->list->entries, *end = c + p->list->num_channels;
        while (c < end && (strncmp(c->name.str, at, size) != 0 || c->name.str[size]))
            c++;
        if (c == end || holds(layer, c))
            return false;
        layer->channels[layer->channel_count++] = c;
        if (!*(at += size)) {
            layer->channel_count += layer->channel_count == 2;
            return true;
        }
    }
    return false;
}

static bool choose_wanted(const layer_list *s, const char *wanted, nmti_exr_layer *layer)
{
    if (count_matches(s, is_named, wanted, layer) == 1)
        return true;
    for (int i = 0; i < s->part_count; i++)
        if (pick_channels(&s->parts[i], wanted, layer))
            return true;
    size_t count = count_matches(s, has_words, wanted, layer);
    return count == 1 || refuse_listing(s, NMT_ERR_ARGUMENT,
                                        nmti_format(s->task, "it has %s called '%s'",
                                                    count ? "several layers" : "no layer", wanted),
                                        count ? has_words : is_any, wanted);
}

static bool choose_default(const layer_list *s, nmti_exr_layer *layer)
{
    static layer_test *const preferences[] = {is_normal, is_main, is_vector, is_any};
    layer_test *const *test = preferences;
    size_t count;
    while ((count = count_matches(s, *test, NULL, layer)) == 0)
        test++;
    if (count > 1)
        return refuse_listing(s, NMT_ERR_UNDECIDED,
                              *test == is_normal ? "it has several normal layers"
                                                 : "it has several layers",
                              *test == is_normal ? is_normal : is_any, NULL);
    if (s->layer_count > 1)
        nmti_note(s->task, "reading the layer '%s', one of %zu", layer->name, s->layer_count);
    return true;
}

static bool check_readable(const layer_list *s, exr_const_context_t context,
                           const nmti_exr_layer *layer, bool asked)
{
    part p = {0};
    if (!nmti_exr_check(s->task, exr_get_channels(context, layer->part, &p.list)))
        return false;
    if (!asked && layer->channel_count < 3 && find_sibling(&p, layer->channels[0], "RY"))
        return nmti_fail(s->task, NMT_ERR_KIND,
                         "the EXR holds luminance and chroma; save it as RGB");
    for (uint32_t i = 0; i < layer->channel_count; i++) {
        channel *c = layer->channels[i];
        if (c && (c->pixel_type == EXR_PIXEL_UINT || c->x_sampling != 1 || c->y_sampling != 1))
            return nmti_fail(s->task, NMT_ERR_KIND,
                             "the channel '%s' is subsampled or holds integers; save it as half or "
                             "float at full size",
                             c->name.str);
    }
    return true;
}

bool nmti_exr_choose_layer(nmti_picture *picture, exr_const_context_t context,
                           nmti_exr_layer *layer)
{
    layer_list s = {.task = picture->task};
    if (!list_layers(&s, context) ||
        !(picture->layer ? choose_wanted(&s, picture->layer, layer) : choose_default(&s, layer)))
        return false;
    int parts = 1;
    exr_get_count(context, &parts);
    if (s.layer_count > 1 || layer->channel_count < s.layers[0].channel_count)
        nmti_cannot_keep(&picture->metadata, "other channels");
    if (parts > 1)
        nmti_cannot_keep(&picture->metadata, "other parts");
    return check_readable(&s, context, layer, picture->layer != NULL);
}
