#include "mesh/import/ply.h"

#include "base/text.h"
#include "mesh/import/text.h"

#include <stdlib.h>

#define HEADER_END "\nend_header"

typedef struct property {
    size_t count_size; /* 0 unless it is a list */
    size_t size;
} property;

typedef struct walker {
    nmti_task *task;
    const uint8_t *at, *end;
    bool is_text, big_endian;
    property *properties; /* of the current element */
    size_t property_count, capacity;
    uint64_t rows;
} walker;

static size_t type_size(const char *word)
{
    static const char *const names[][6] = {{"char", "uchar", "int8", "uint8"},
                                           {"short", "ushort", "int16", "uint16"},
                                           {"int", "uint", "int32", "uint32", "float", "float32"},
                                           {"double", "float64", "int64", "uint64"}};
    for (size_t power = 0; power < NMTI_COUNT(names); power++)
        for (size_t i = 0; i < NMTI_COUNT(names[0]) && names[power][i]; i++)
            if (nmti_word_is(word, names[power][i]))
                return (size_t)1 << power;
    return 0;
}

/* The functions that skip data return false if the file ends first. */
static bool skip_word(walker *w, uint64_t *number)
{
    while (w->at < w->end && nmti_ends_word((char)*w->at) && *w->at != '\n')
        w->at++;
    const uint8_t *first = w->at;
    for (*number = 0; w->at < w->end && !nmti_ends_word((char)*w->at); w->at++)
        *number = *number * 10 + (uint64_t)(*w->at - '0');
    return w->at > first;
}

static bool skip_bytes(walker *w, uint64_t count, size_t size)
{
    if (count > UINT32_MAX || count * size > (size_t)(w->end - w->at))
        return false;
    w->at += count * size;
    return true;
}

static bool skip_property(walker *w, property p)
{
    uint64_t count = 1, unused;
    if (w->is_text) {
        bool ok = !p.count_size || skip_word(w, &count);
        for (; ok && count > 0; count--)
            ok = skip_word(w, &unused);
        return ok;
    }
    const uint8_t *bytes = w->at;
    if (!skip_bytes(w, 1, p.count_size))
        return false;
    count = !p.count_size;
    for (size_t i = 0; i < p.count_size; i++)
        count = count << 8 | bytes[w->big_endian ? i : p.count_size - 1 - i];
    return skip_bytes(w, count, p.size);
}

/* A row of text is a line, which may leave out its last values unless the file ends there. */
static bool skip_row(walker *w)
{
    while (w->is_text && w->at < w->end && nmti_ends_word((char)*w->at))
        w->at++;
    bool whole = true;
    for (size_t i = 0; whole && i < w->property_count; i++)
        whole = skip_property(w, w->properties[i]);
    while (w->is_text && w->at < w->end && *w->at != '\n')
        w->at++;
    return whole || (w->is_text && w->at < w->end);
}

static bool skip_element(walker *w)
{
    for (uint64_t row = 0; w->property_count > 0 && row < w->rows; row++)
        if (!skip_row(w))
            return nmti_fail(w->task, NMT_ERR_INPUT,
                             "holds less than its header lists, so it is cut or corrupt; "
                             "export the model again");
    w->property_count = 0;
    return true;
}

static bool add_property(walker *w, const char *type)
{
    property p = {0};
    if (nmti_word_is(type, "list")) {
        p.count_size = type_size(type = nmti_next_word(type));
        type = nmti_next_word(type);
    }
    if (!(p.size = type_size(type)))
        return nmti_fail(w->task, NMT_ERR_INPUT,
                         "a property has an unknown type; export the model again");
    w->properties =
        nmti_reserve(w->task, w->properties, &w->capacity, w->property_count + 1, sizeof p);
    if (w->properties)
        w->properties[w->property_count++] = p;
    return w->properties;
}

static bool walk(walker *w, nmti_text header)
{
    for (const char *line = header.begin; line < header.end; line = nmti_next_line(line)) {
        const char *word = nmti_skip_blanks(line), *argument = nmti_next_word(word);
        if (nmti_word_is(word, "format")) {
            w->is_text = nmti_word_is(argument, "ascii");
            w->big_endian = nmti_word_is(argument, "binary_big_endian");
        } else if (nmti_word_is(word, "property") && !add_property(w, argument)) {
            return false;
        } else if (nmti_word_is(word, "element")) {
            if (!skip_element(w))
                return false;
            const char *rows = nmti_next_word(argument);
            w->rows = nmti_is_digit(*rows) ? strtoull(rows, NULL, 10) : 0;
        }
    }
    return skip_element(w);
}

bool nmti_ply_prepare(nmti_task *task, nmti_bytes *file)
{
    const char *begin = (const char *)file->data, *end = begin + file->size;
    if (file->size < sizeof "ply" || !nmti_word_is(begin, "ply"))
        return true;
    const char *last = nmti_find_bytes(begin, file->size, HEADER_END, strlen(HEADER_END));
    const char *line_end = last ? memchr(last + 1, '\n', (size_t)(end - last - 1)) : NULL;
    if (!line_end)
        return nmti_fail(task, NMT_ERR_INPUT, "is cut short in its header; export the model again");
    size_t header_size = (size_t)(line_end + 1 - begin);
    walker w = {.task = task, .at = file->data + header_size, .end = file->data + file->size};
    if (!walk(&w, (nmti_text){begin, line_end + 1}))
        return false;
    if (w.is_text || line_end[-1] == '\r' || line_end + 1 == end || line_end[1] != '\n')
        return true;

    /* Assimp takes that byte for the second half of the header's last line end: give it one. */
    uint8_t *copy = nmti_alloc(task, file->size + 1, 1);
    if (!copy)
        return false;
    memcpy(copy, begin, header_size);
    memcpy(copy + header_size, line_end, (size_t)(end - line_end));
    *file = (nmti_bytes){copy, file->size + 1};
    return true;
}
