#include "normal/name.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Words part at anything but a letter, and where the case rises. */
static bool parts_words(const char *name, const char *at)
{
    if (at == name)
        return true;
    bool within_letters =
        (is_lower(at[-1]) || is_upper(at[-1])) && (is_lower(*at) || is_upper(*at));
    return !within_letters || (is_upper(*at) && (is_lower(at[-1]) || is_lower(at[1])));
}

bool nmti_name_has_word(const char *path, const char *const *words)
{
    const char *name = nmti_path_name(path);
    for (; *words; words++)
        for (const char *at = name; (at = nmti_find_nocase(at, *words)); at++)
            if (parts_words(name, at) && parts_words(name, at + strlen(*words)))
                return true;
    return false;
}

nmt_convention nmti_convention_of_name(const char *path)
{
    static const char *const gl_words[] = {"gl",    "ogl",   "opengl", "normalgl",
                                           "norgl", "nrmgl", NULL};
    static const char *const dx_words[] = {"dx", "directx", "normaldx", "nordx", "nrmdx", NULL};
    bool gl = nmti_name_has_word(path, gl_words), dx = nmti_name_has_word(path, dx_words);
    return gl == dx ? NMT_CONVENTION_UNKNOWN : gl ? NMT_GL : NMT_DX;
}
