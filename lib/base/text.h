/* Searching and comparing text. Letter case is ASCII's, whatever the locale. */
#ifndef NMTI_BASE_TEXT_H
#define NMTI_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static inline int nmti_lower(int letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter;
}

/* Compares at most `length` letters. */
static inline bool nmti_equal_nocase_n(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length && (a[i] || b[i]); i++)
        if (nmti_lower(a[i]) != nmti_lower(b[i]))
            return false;
    return true;
}

static inline bool nmti_equal_nocase(const char *a, const char *b)
{
    return nmti_equal_nocase_n(a, b, (size_t)-1);
}

static inline bool nmti_starts_nocase(const char *text, const char *prefix)
{
    return nmti_equal_nocase_n(text, prefix, strlen(prefix));
}

static inline const char *nmti_find_nocase(const char *text, const char *part)
{
    for (; *text; text++)
        if (nmti_starts_nocase(text, part))
            return text;
    return NULL;
}

/* `part_size` is not 0. */
static inline const void *nmti_find_bytes(const void *data, size_t size, const void *part,
                                          size_t part_size)
{
    const char *at = data, *end = at + size;
    for (; (size_t)(end - at) >= part_size; at++) {
        at = memchr(at, *(const char *)part, (size_t)(end - at) - part_size + 1);
        if (!at || memcmp(at, part, part_size) == 0)
            return at;
    }
    return NULL;
}

/* The length of text that may fill its `size` bytes with no final zero. */
static inline size_t nmti_length_within(const char *text, size_t size)
{
    const char *end = memchr(text, '\0', size);
    return end ? (size_t)(end - text) : size;
}

/* As memcpy(), but returns the end of the copy. */
static inline void *nmti_append(void *to, const void *from, size_t size)
{
    return (char *)memcpy(to, from, size) + size;
}

#endif
