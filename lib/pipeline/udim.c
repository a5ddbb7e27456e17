#include "pipeline/udim.h"

#include <string.h>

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
