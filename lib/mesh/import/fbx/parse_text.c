/* A record is `Name: value, value { children }`, and an array is `*count { a: 1,2,3 }`. */
#include "mesh/import/fbx/parse.h"

#include "mesh/import/text.h"

typedef struct parser {
    nmti_fbx_tree *tree;
    const char *at, *end;
} parser;

static bool ends_token(char c)
{
    return nmti_ends_word(c) || c == ',' || c == ':' || c == '{' || c == '}' || c == ';';
}

static const char *find(const parser *p, const char *from, char c)
{
    return memchr(from, c, (size_t)(p->end - from));
}

static nmti_bytes between(const char *begin, const char *end)
{
    return (nmti_bytes){(const uint8_t *)begin, (size_t)(end - begin)};
}

/* Skips blanks, commas and comments. False at the end of the file. */
static bool find_token(parser *p)
{
    for (bool comment = false; p->at < p->end; p->at++) {
        comment = *p->at == ';' || (comment && *p->at != '\n' && *p->at != '\r');
        if (!comment && !nmti_ends_word(*p->at) && *p->at != ',')
            return true;
    }
    return false;
}

/* A character that ends the token follows it. NaN and infinity have many spellings. */
static double number_of(const char *token)
{
    double number;
    const char *end = nmti_scan_decimal(token, &number);
    return end && ends_token(*end) ? number : NAN;
}

static nmti_fbx_value value_of(const char *token, const char *end)
{
    bool negative = *token == '-';
    if (!negative && !nmti_is_digit(*token) && *token != '+' && *token != '.')
        return (nmti_fbx_value){NMTI_FBX_TEXT, .bytes = between(token, end)};
    uint64_t id = 0;
    for (const char *at = token + negative; nmti_is_digit(*at); at++)
        id = id * 10 + (uint64_t)(*at - '0');
    return (nmti_fbx_value){NMTI_FBX_NUMBER, .number = number_of(token), .id = negative ? -id : id};
}

/* A string, or an array, whose bytes end with its brace. */
static bool read_enclosed(parser *p)
{
    bool is_array = *p->at == '*';
    const char *open = is_array ? find(p, p->at, '{') : p->at;
    const char *close = open ? find(p, open + 1, is_array ? '}' : '"') : NULL;
    if (!close)
        return nmti_fbx_damaged(p->tree->task);
    p->at = close + 1;
    return nmti_fbx_add_value(p->tree,
                              (nmti_fbx_value){is_array ? NMTI_FBX_TEXT_ARRAY : NMTI_FBX_TEXT,
                                               .bytes = between(open + 1, close + is_array)});
}

/* A name, or a value without quotes. Only a record that is still `open` takes values. */
static bool read_word(parser *p, bool *open)
{
    const char *token = p->at;
    while (p->at < p->end && !ends_token(*p->at))
        p->at++;
    if (p->at == p->end || (*p->at != ':' && !*open))
        return nmti_fbx_damaged(p->tree->task);
    if (*p->at != ':')
        return nmti_fbx_add_value(p->tree, value_of(token, p->at));
    *open = true;
    return nmti_fbx_add_record(p->tree, between(token, p->at++));
}

bool nmti_fbx_parse_text(nmti_fbx_tree *tree, nmti_bytes file)
{
    parser p = {tree, (const char *)file.data, (const char *)file.data + file.size};
    size_t parents[NMTI_FBX_MAX_DEPTH], depth = 0;
    bool open = false, ok = true;
    while (ok && find_token(&p)) {
        if (*p.at == '{' && open && depth < NMTI_FBX_MAX_DEPTH) {
            parents[depth++] = tree->record_count - 1;
            open = false, p.at++;
        } else if (*p.at == '}' && depth > 0) {
            nmti_fbx_end_record(tree, parents[--depth]);
            open = false, p.at++;
        } else if (*p.at == '{' || *p.at == '}') {
            ok = nmti_fbx_damaged(tree->task);
        } else {
            ok = open && (*p.at == '"' || *p.at == '*') ? read_enclosed(&p) : read_word(&p, &open);
        }
    }
    return ok && (depth == 0 || nmti_fbx_damaged(tree->task));
}

nmti_fbx_numbers nmti_fbx_text_array(nmti_task *task, nmti_bytes array)
{
    parser p = {NULL, (const char *)array.data, (const char *)array.data + array.size - 1};
    nmti_fbx_numbers numbers = {0};
    for (size_t capacity = 0; find_token(&p);) {
        const char *token = p.at;
        while (!ends_token(*p.at))
            p.at++;
        if (*p.at == ':' || *p.at == '{') {
            p.at++;
            continue;
        }
        numbers.values =
            nmti_reserve(task, numbers.values, &capacity, numbers.count + 1, sizeof(double));
        if (!numbers.values)
            return (nmti_fbx_numbers){0};
        numbers.values[numbers.count++] = number_of(token);
    }
    return numbers;
}
