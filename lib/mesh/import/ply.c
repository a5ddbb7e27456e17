#include "mesh/import/ply.h"

#include "base/text.h"
#include "mesh/import/text.h"

#include <stdlib.h>

#define HEADER_END "\nend_header"

typedef struct property {
    size_t count_size; /* 0 unless it is a list */
    size_t size;
    bool is_float, is_signed;
    nmti_ply_floats *kept; /* NULL if its values are skipped */
} property;

typedef struct walker {
    nmti_task *task;
    const uint8_t *at, *end;
    bool is_text, big_endian;
    property *properties; /* of the current element */
    size_t property_count, capacity;
    uint64_t rows;
    const char *first_element; /* its line of the header */
    bool in_faces;
    nmti_ply_textures *textures;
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

static bool keep(walker *w, nmti_ply_floats *list, double value)
{
    list->values =
        nmti_reserve(w->task, list->values, &list->capacity, list->count + 1, sizeof *list->values);
    if (list->values)
        list->values[list->count++] = (float)value;
    return list->values;
}

static uint64_t integer_at(const walker *w, const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[w->big_endian ? i : size - 1 - i];
    return value;
}

static double binary_number(const walker *w, const uint8_t *bytes, property p)
{
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } value = {integer_at(w, bytes, p.size)};
    if (p.is_float)
        return p.size == sizeof(float) ? value.narrow : value.wide;
    double range = ldexp(1, 8 * (int)p.size), number = (double)value.bits;
    return p.is_signed && number >= range / 2 ? number - range : number;
}

/* Nothing need follow the file's last word, so it is copied. */
static double text_number(const uint8_t *begin, const uint8_t *end)
{
    char word[64] = "";
    while (nmti_ends_word((char)*begin))
        begin++;
    memcpy(word, begin, NMTI_MIN((size_t)(end - begin), sizeof word - 1));
    double number;
    return nmti_scan_decimal(word, &number) ? number : NAN;
}

static bool read_value(walker *w, property p)
{
    const uint8_t *first = w->at;
    uint64_t unused;
    if (!(w->is_text ? skip_word(w, &unused) : skip_bytes(w, 1, p.size)))
        return false;
    return !p.kept ||
           keep(w, p.kept, w->is_text ? text_number(first, w->at) : binary_number(w, first, p));
}

static bool skip_property(walker *w, property p)
{
    const uint8_t *first = w->at;
    uint64_t count = 1, done = 0;
    if (p.count_size && !(w->is_text ? skip_word(w, &count) : skip_bytes(w, 1, p.count_size)))
        count = UINT64_MAX;
    else if (p.count_size && !w->is_text)
        count = integer_at(w, first, p.count_size);
    if (!w->is_text && !p.kept)
        return skip_bytes(w, count, p.size);
    while (done < count && read_value(w, p))
        done++;
    bool listed = p.kept != &w->textures->uvs || keep(w, &w->textures->lengths, (double)done);
    return listed && done == count;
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
    p.is_float = nmti_starts_nocase(type, "float") || nmti_word_is(type, "double");
    p.is_signed = nmti_lower(*type) != 'u';
    if (w->in_faces && p.count_size && nmti_word_is(nmti_next_word(type), "texcoord"))
        p.kept = &w->textures->uvs;
    if (w->in_faces && !p.count_size && nmti_word_is(nmti_next_word(type), "texnumber"))
        p.kept = &w->textures->numbers;
    w->properties =
        nmti_reserve(w->task, w->properties, &w->capacity, w->property_count + 1, sizeof p);
    if (w->properties)
        w->properties[w->property_count++] = p;
    return w->properties;
}

static bool add_texture_file(walker *w, const char *name)
{
    nmti_ply_textures *t = w->textures;
    t->files = nmti_reserve(w->task, t->files, &t->file_capacity, t->file_count + 1, sizeof name);
    return t->files && (t->files[t->file_count++] = nmti_text_rest(w->task, name));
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
        } else if (nmti_word_is(word, "comment") && nmti_word_is(argument, "TextureFile")) {
            if (!add_texture_file(w, nmti_next_word(argument)))
                return false;
        } else if (nmti_word_is(word, "element")) {
            if (!skip_element(w))
                return false;
            w->first_element = w->first_element ? w->first_element : line;
            w->in_faces = nmti_word_is(argument, "face");
            const char *rows = nmti_next_word(argument);
            w->rows = nmti_is_digit(*rows) ? strtoull(rows, NULL, 10) : 0;
        }
    }
    return skip_element(w);
}

bool nmti_is_ply(nmti_bytes file)
{
    return file.size >= sizeof "ply" && nmti_word_is((const char *)file.data, "ply");
}

bool nmti_ply_prepare(nmti_task *task, nmti_bytes *file, nmti_ply_textures *textures)
{
    const char *begin = (const char *)file->data, *end = begin + file->size;
    const char *last = nmti_find_bytes(begin, file->size, HEADER_END, strlen(HEADER_END));
    const char *line_end = last ? memchr(last + 1, '\n', (size_t)(end - last - 1)) : NULL;
    if (!line_end)
        return nmti_fail(task, NMT_ERR_INPUT, "is cut short in its header; export the model again");
    size_t header_size = (size_t)(line_end + 1 - begin);
    walker w = {.task = task,
                .at = file->data + header_size,
                .end = file->data + file->size,
                .textures = textures};
    if (!walk(&w, (nmti_text){begin, line_end + 1}))
        return false;
    const char *data = line_end + 1;
    if (w.is_text || !w.first_element || data == end || (*data != '\n' && *data != '\r'))
        return true;

    /* Each version of Assimp has its own way to take that byte for part of the header's last line
     * end. So an element of one harmless byte is put first, of a kind that Assimp reads and
     * ignores. */
    static const char padding[] = "element edge 1\nproperty uchar byte\n";
    char *copy = nmti_alloc(task, (uint64_t)file->size + sizeof padding, 1);
    if (!copy)
        return false;
    char *at = nmti_append(copy, begin, (size_t)(w.first_element - begin));
    at = nmti_append(at, padding, strlen(padding));
    at = nmti_append(at, w.first_element, (size_t)(data - w.first_element));
    *at++ = 'x';
    memcpy(at, data, (size_t)(end - data));
    *file = (nmti_bytes){(const uint8_t *)copy, file->size + sizeof padding};
    return true;
}
