#include "image/tiff/directory.h"

#include "base/endian.h"

#include <stdlib.h>
#include <tiff.h>

#define ENTRY_SIZE 12
#define INLINE_SIZE 4

/* libtiff allows no more. */
#define MAX_FIELDS 4096

/* The first directory points to EXIF, which points to its interoperability fields. */
#define MAX_DEPTH 2

/* 0 for a type that a classic TIFF cannot hold. */
static size_t size_of_type(uint16_t type)
{
    static const uint8_t sizes[] = {
        [TIFF_BYTE] = 1,     [TIFF_ASCII] = 1,     [TIFF_SHORT] = 2,     [TIFF_LONG] = 4,
        [TIFF_RATIONAL] = 8, [TIFF_SBYTE] = 1,     [TIFF_UNDEFINED] = 1, [TIFF_SSHORT] = 2,
        [TIFF_SLONG] = 4,    [TIFF_SRATIONAL] = 8, [TIFF_FLOAT] = 4,     [TIFF_DOUBLE] = 8};
    return type < NMTI_COUNT(sizes) ? sizes[type] : 0;
}

static bool points_to_directory(uint16_t tag)
{
    return tag == TIFFTAG_EXIFIFD || tag == TIFFTAG_GPSIFD || tag == TIFFTAG_INTEROPERABILITYIFD;
}

const nmti_tiff_field *nmti_tiff_directory_find(const nmti_tiff_directory *directory, uint16_t tag)
{
    for (size_t i = 0; i < directory->count; i++)
        if (directory->fields[i].tag == tag)
            return &directory->fields[i];
    return NULL;
}

bool nmti_tiff_directory_add(nmti_task *task, nmti_tiff_directory *directory, nmti_tiff_field field)
{
    nmti_tiff_field *fields = nmti_reserve(task, directory->fields, &directory->capacity,
                                           directory->count + 1, sizeof field);
    if (!fields)
        return false;
    fields[directory->count++] = field;
    directory->fields = fields;
    return true;
}

typedef struct parser {
    nmti_task *task;
    nmti_bytes file;
    bool big_endian;
    size_t word;   /* the size of an offset: 4, or 8 in BigTIFF */
    uint64_t room; /* fields that share their values must not make an output larger than the file */
} parser;

/* 0 past the end of the file. */
static uint64_t number_at(const parser *p, uint64_t at, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; at < p->file.size && size <= p->file.size - at && i < size; i++)
        number = number << 8 | p->file.data[at + (p->big_endian ? i : size - 1 - i)];
    return number;
}

static nmti_tiff_field field_at(parser *p, uint64_t at)
{
    uint64_t count = number_at(p, at + 4, p->word), values_at = at + 4 + p->word;
    nmti_tiff_field field = {.tag = (uint16_t)number_at(p, at, 2),
                             .type = (uint16_t)number_at(p, at + 2, 2),
                             .count = (uint32_t)count,
                             .big_endian = p->big_endian};
    uint64_t size = (uint64_t)field.count * size_of_type(field.type);
    if (size > p->word)
        values_at = number_at(p, values_at, p->word);
    if (count == field.count && size_of_type(field.type) && values_at <= p->file.size &&
        size <= p->file.size - values_at && size <= p->room) {
        field.values = p->file.data + values_at;
        p->room -= size;
    }
    return field;
}

// NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it
static bool read_directory(parser *p, uint64_t at, int depth, nmti_tiff_directory *directory)
{
    size_t count_size = p->word == INLINE_SIZE ? 2 : p->word, entry_size = 4 + 2 * p->word;
    uint64_t count = at ? NMTI_MIN(number_at(p, at, count_size), MAX_FIELDS) : 0;
    for (at += count_size; count-- > 0 && at + entry_size <= p->file.size; at += entry_size) {
        nmti_tiff_field field = field_at(p, at);
        if (nmti_tiff_directory_find(directory, field.tag))
            continue;
        if (points_to_directory(field.tag)) {
            size_t size = field.type == TIFF_LONG || field.type == TIFF_IFD ? 4 : p->word;
            if (depth < MAX_DEPTH &&
                !read_directory(p, number_at(p, at + 4 + p->word, size), depth + 1, &field.inner))
                return false;
            if (field.inner.count == 0)
                continue;
            field.values = p->file.data + at;
        }
        /* What is damaged further in is of no use to any reader. */
        if ((field.values || depth == 0) && !nmti_tiff_directory_add(p->task, directory, field))
            return false;
    }
    return true;
}

bool nmti_tiff_directory_read(nmti_task *task, nmti_bytes file, nmti_tiff_directory *directory)
{
    parser p = {task, file, file.data[0] == 'M', INLINE_SIZE, file.size};
    if (number_at(&p, 2, 2) == TIFF_VERSION_BIG)
        p.word = sizeof(uint64_t);
    return read_directory(&p, number_at(&p, p.word, p.word), 0, directory);
}

bool nmti_tiff_check_room(nmti_task *task, uint64_t size)
{
    return size < UINT32_MAX ||
           nmti_fail(task, NMT_ERR_LIMIT, "TIFF holds at most 4 GB; write PNG or EXR");
}

/* Everything that an offset points to begins at an even one. */
static bool append(nmti_task *task, nmti_output *output, nmti_bytes bytes, uint32_t *offset)
{
    if (nmti_output_size(output) % 2 && !nmti_write(output, "", 1))
        return false;
    *offset = (uint32_t)nmti_output_size(output);
    return nmti_tiff_check_room(task, nmti_output_size(output) + bytes.size) &&
           nmti_write(output, bytes.data, bytes.size);
}

static nmti_bytes little_endian_values(nmti_task *task, const nmti_tiff_field *field)
{
    bool is_pair = field->type == TIFF_RATIONAL || field->type == TIFF_SRATIONAL;
    size_t item = size_of_type(field->type) / (1 + is_pair);
    nmti_bytes values = {field->values, field->count * size_of_type(field->type)};
    if (!field->big_endian || item == 1)
        return values;
    uint8_t *swapped = nmti_alloc(task, values.size + 1, 1);
    for (size_t i = 0; swapped && i < values.size; i++)
        swapped[i] = values.data[i ^ (item - 1)];
    return (nmti_bytes){swapped, values.size};
}

/* Appends what does not fit in the entry. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the directory that was read
static bool write_field(nmti_task *task, nmti_tiff_field *field, nmti_output *output,
                        uint8_t *entry)
{
    uint32_t offset = 0;
    nmti_put_le16(entry, field->tag);
    nmti_put_le16(entry + 2, field->inner.count ? TIFF_LONG : field->type);
    nmti_put_le32(entry + 4, field->inner.count ? 1 : field->count);
    if (field->inner.count) {
        if (!nmti_tiff_directory_write(task, &field->inner, output, &offset))
            return false;
    } else {
        nmti_bytes values = little_endian_values(task, field);
        if (!values.data || (values.size > INLINE_SIZE && !append(task, output, values, &offset)))
            return false;
        if (values.size <= INLINE_SIZE)
            memcpy(&offset, values.data, values.size);
    }
    nmti_put_le32(entry + ENTRY_SIZE - INLINE_SIZE, offset);
    return true;
}

static int by_tag(const void *a, const void *b)
{
    return ((const nmti_tiff_field *)a)->tag - ((const nmti_tiff_field *)b)->tag;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the directory that was read
bool nmti_tiff_directory_write(nmti_task *task, nmti_tiff_directory *directory, nmti_output *output,
                               uint32_t *offset)
{
    /* The count, the entries, and 0 for no next directory. */
    size_t size = sizeof(uint16_t) + directory->count * ENTRY_SIZE + sizeof(uint32_t);
    uint8_t *bytes = nmti_zalloc(task, size, 1);
    if (!bytes)
        return false;
    qsort(directory->fields, directory->count, sizeof *directory->fields, by_tag);
    nmti_put_le16(bytes, (uint16_t)directory->count);
    for (size_t i = 0; i < directory->count; i++)
        if (!write_field(task, &directory->fields[i], output,
                         bytes + sizeof(uint16_t) + i * ENTRY_SIZE))
            return false;
    return append(task, output, (nmti_bytes){bytes, size}, offset);
}
