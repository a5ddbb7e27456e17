#include "pipeline/udim.h"

#include "base/path.h"

#include <stdlib.h>
#include <string.h>

#define UDIM_DIGITS 4

/* In a file's name this is a size far more often than a tile. */
#define COMMON_SIZE 1024

char *nmti_udim_path(nmti_task *task, const char *pattern, int tile)
{
    const char *token = strstr(pattern, NMT_UDIM_TOKEN);
    char *path = nmti_format(task, "%.*s%d%s", (int)(token - pattern), pattern, tile,
                             token + strlen(NMT_UDIM_TOKEN));
    return path && strstr(path, NMT_UDIM_TOKEN) ? nmti_udim_path(task, path, tile) : path;
}

bool nmti_refuse_no_tiles(nmti_task *task)
{
    return nmti_fail(task, NMT_ERR_IO, "no file has this name with a tile number from %d to %d",
                     NMT_FIRST_UDIM, NMT_LAST_UDIM);
}

/* The last number from 1001 to 1999 that stands alone in the name. */
const char *nmt_udim_number(const char *path)
{
    const char *name = nmti_path_name(path), *found = NULL;
    for (const char *at = name; *at; at++) {
        bool alone = (at == name || strchr("._-", at[-1])) && *at == '1' &&
                     strspn(at, "0123456789") == UDIM_DIGITS && strchr("._-", at[UDIM_DIGITS]);
        long number = alone ? strtol(at, NULL, 10) : 0;
        if (number >= NMT_FIRST_UDIM && number != COMMON_SIZE)
            found = at;
    }
    return found;
}

int nmti_udim_in_name(const char *path, nmti_surfaces surfaces)
{
    const char *number = nmt_udim_number(path);
    int tile = number ? (int)strtol(number, NULL, 10) : 0;
    return tile && nmti_tile_is_used(surfaces.items, surfaces.count, nmti_tile_of_udim(tile)) ? tile
                                                                                              : 0;
}

bool nmti_judge_tiles(nmti_task *task, const char *pattern, const char *layer,
                      nmti_analysis_opts opts, nmti_udim_set *set)
{
    bool seen[NMT_DX + 1] = {false};
    int first = 0;
    opts.in_full = true;
    for (opts.udim = NMT_FIRST_UDIM; opts.udim <= NMT_LAST_UDIM; opts.udim++) {
        uint64_t mark = nmti_mark(task);
        const char *path = nmti_udim_path(task, pattern, opts.udim);
        if (!path)
            return false;
        if (nmti_inspect(task, path, true).type) {
            nmti_picture *picture = nmti_picture_open(task, path, layer);
            nmti_verdict verdict;
            if (!picture || !nmti_analyze(picture, opts, &verdict))
                return nmti_blame(task, path);
            seen[verdict.convention] = true;
            first = first ? first : opts.udim;
        }
        nmti_release(task, mark);
    }
    set->convention = seen[NMT_GL] == seen[NMT_DX] ? NMT_CONVENTION_UNKNOWN
                      : seen[NMT_GL]               ? NMT_GL
                                                   : NMT_DX;
    return first ? (set->first = nmti_udim_path(task, pattern, first)) != NULL
                 : nmti_refuse_no_tiles(task);
}
