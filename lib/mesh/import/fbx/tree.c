#include "mesh/import/fbx/parse.h"

#include "base/endian.h"
#include "mesh/files.h"
#include "mesh/import/text.h"

#define BINARY_MAGIC "Kaydara FBX Binary  "
#define TEXT_MAGIC "; FBX "
#define HEAD_SIZE 4096
#define OLDEST_VERSION 7100

static const char *find_in_head(nmti_bytes file, const char *text)
{
    return nmti_find_bytes(file.data, NMTI_MIN(file.size, HEAD_SIZE), text, strlen(text));
}

bool nmti_is_fbx(nmti_bytes file)
{
    return nmti_bytes_start_with(file, BINARY_MAGIC) || nmti_bytes_start_with(file, TEXT_MAGIC) ||
           find_in_head(file, "FBXHeaderExtension:");
}

/* The oldest files have it only in their first line, as "; FBX 5.0.0 project file". */
static unsigned text_version(nmti_bytes file)
{
    const char *stated = find_in_head(file, "FBXVersion:");
    const char *at = stated ? stated : (const char *)file.data;
    unsigned version = 0;
    for (; at < (const char *)file.data + file.size && *at != '\n' && version < 1000; at++)
        if (nmti_is_digit(*at))
            version = 10 * version + (unsigned)(*at - '0');
    return stated ? version : 10 * version;
}

static bool read_version(nmti_fbx_tree *tree, nmti_bytes file)
{
    if (!tree->is_text && file.size < NMTI_FBX_VERSION_AT + sizeof(uint32_t))
        return nmti_fbx_damaged(tree->task);
    if (!tree->is_text && file.data[NMTI_FBX_VERSION_AT - 1] != 0)
        return nmti_fail(tree->task, NMT_ERR_INPUT,
                         "is big-endian FBX, which cannot be read; export it again as ASCII FBX");
    tree->version =
        tree->is_text ? text_version(file) : nmti_get_le32(file.data + NMTI_FBX_VERSION_AT);
    if (tree->version < 1000)
        return nmti_fbx_damaged(tree->task);
    return tree->version >= OLDEST_VERSION ||
           nmti_fail(tree->task, NMT_ERR_INPUT,
                     "is FBX %u.%u, and only FBX 7.1 (2011) and later can be read; export it again "
                     "in a later version, or convert it with Autodesk's FBX Converter",
                     tree->version / 1000, tree->version / 100 % 10);
}

bool nmti_fbx_read_tree(nmti_task *task, nmti_bytes file, nmti_fbx_tree *tree)
{
    *tree = (nmti_fbx_tree){.task = task, .is_text = !nmti_bytes_start_with(file, BINARY_MAGIC)};
    if (!read_version(tree, file) || !nmti_fbx_add_record(tree, (nmti_bytes){0}) ||
        !(tree->is_text ? nmti_fbx_parse_text : nmti_fbx_parse_binary)(tree, file))
        return false;
    nmti_fbx_end_record(tree, 0);
    for (size_t i = 0, first = 0; first < tree->value_count; i++) {
        tree->records[i].values = tree->values + first;
        first += tree->records[i].value_count;
    }
    return true;
}

const nmti_fbx_record *nmti_fbx_next(const nmti_fbx_record *parent, const nmti_fbx_record *previous,
                                     const char *name)
{
    if (!parent)
        return NULL;
    const nmti_fbx_record *at = previous ? previous + previous->descendant_count + 1 : parent + 1;
    for (; at <= parent + parent->descendant_count; at += at->descendant_count + 1)
        if (!name || nmti_fbx_equal(at->name, name))
            return at;
    return NULL;
}

static bool has_value(const nmti_fbx_record *record, size_t index, nmti_fbx_type type)
{
    return record && index < record->value_count && record->values[index].type == type;
}

double nmti_fbx_number(const nmti_fbx_record *record, size_t index, double fallback)
{
    return has_value(record, index, NMTI_FBX_NUMBER) ? record->values[index].number : fallback;
}

nmti_bytes nmti_fbx_text(const nmti_fbx_record *record, size_t index)
{
    return has_value(record, index, NMTI_FBX_TEXT) ? record->values[index].bytes
                                                   : (nmti_bytes){(const uint8_t *)"", 0};
}

bool nmti_fbx_equal(nmti_bytes text, const char *word)
{
    return text.size == strlen(word) && (text.size == 0 || memcmp(text.data, word, text.size) == 0);
}

char *nmti_fbx_string(nmti_task *task, nmti_bytes text)
{
    char *string = nmti_zalloc(task, (uint64_t)text.size + 1, 1);
    return string && text.size ? memcpy(string, text.data, text.size) : string;
}

nmti_fbx_numbers nmti_fbx_array(nmti_task *task, const nmti_fbx_record *parent, const char *name)
{
    const nmti_fbx_record *record = nmti_fbx_child(parent, name);
    if (has_value(record, 0, NMTI_FBX_BINARY_ARRAY))
        return nmti_fbx_binary_array(task, record->values[0].bytes);
    if (has_value(record, 0, NMTI_FBX_TEXT_ARRAY))
        return nmti_fbx_text_array(task, record->values[0].bytes);
    return (nmti_fbx_numbers){0};
}
