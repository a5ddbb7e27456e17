#include "image/unkept.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define AND_MORE " and more"

void nmti_cannot_keep(nmti_metadata *metadata, const char *format, ...)
{
    char what[80], *list = metadata->unkept;
    va_list values;
    va_start(values, format);
    vsnprintf(what, sizeof what, format, values);
    va_end(values);
    /* Names come from the file. */
    for (char *c = what; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = '?';
    if (strstr(list, what) || strstr(list, AND_MORE))
        return;
    size_t used = strlen(list), room = sizeof metadata->unkept - used;
    if (strlen(", ") + strlen(what) + sizeof AND_MORE > room)
        snprintf(list + used, room, AND_MORE);
    else
        snprintf(list + used, room, "%s%s", used ? ", " : "", what);
}

bool nmti_refuse_replacing(nmti_task *task, const char *what)
{
    return nmti_refuse(task, NMT_ERR_LOSS,
                       NMTI_TRY(NMTI_ADD(OUTPUT, NULL, "to write a new file"),
                                NMTI_ADD(ALLOW_LOSS, NULL, "to replace it anyway")),
                       "replacing this file would lose its %s", what);
}

bool nmti_may_leave_out(const nmti_write_opts *opts, const char *what)
{
    return !opts->replaces_origin || opts->allow_loss ||
           nmti_refuse_replacing(opts->origin->task, what);
}
