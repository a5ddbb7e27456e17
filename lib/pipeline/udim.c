#include "pipeline/udim.h"

#include "base/path.h"

#include <stdlib.h>
#include <string.h>

#define UDIM_DIGITS 4

/* In a file's name this is a size far more often than a tile. */
#define COMMON_SIZE 1024

char *nmti_udim_path(nmti_task *task, const char *pattern, int tile)
{
    const char *token = strstr(pattern, NMTI_UDIM_TOKEN);
    char *path = nmti_format(task, "%.*s%d%s", (int)(token - pattern), pattern, tile,
                             token + strlen(NMTI_UDIM_TOKEN));
    return path && strstr(path, NMTI_UDIM_TOKEN) ? nmti_udim_path(task, path, tile) : path;
}

bool nmti_refuse_no_tiles(nmti_task *task)
{
    return nmti_fail(task, NMT_ERR_IO, "no file has this name with a tile number from %d to %d",
                     NMTI_FIRST_UDIM, NMTI_LAST_UDIM);
}

/* The last number from 1001 to 1999 that stands alone in the name, as in "hero.1002.png"; or 0. */
static int tile_in_name(const char *path)
{
    int tile = 0;
    const char *name = nmti_path_name(path);
    for (const char *at = name; *at; at++) {
        bool alone = (at == name || strchr("._-", at[-1])) && *at == '1' &&
                     strspn(at, "0123456789") == UDIM_DIGITS && strchr("._-", at[UDIM_DIGITS]);
        int number = alone ? (int)strtol(at, NULL, 10) : 0;
        if (number >= NMTI_FIRST_UDIM && number != COMMON_SIZE)
            tile = number;
    }
    return tile;
}

int nmti_udim_in_name(const char *path, nmti_surfaces surfaces)
{
    int tile = tile_in_name(path);
    bool used = tile && nmti_tile_is_used(surfaces.items, surfaces.count, nmti_tile_of_udim(tile));
    return used ? tile : 0;
}
