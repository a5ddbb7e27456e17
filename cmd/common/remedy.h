/* Spells the library's remedies as flags. */
#ifndef CMD_COMMON_REMEDY_H
#define CMD_COMMON_REMEDY_H

#include "nmt.h"

typedef struct cli_message {
    char text[2048];
} cli_message;

/* "`message`; add --this to do that, or leave out --other". */
cli_message cli_with_remedy(const char *message, const nmt_remedy *remedy);

static inline cli_message cli_error_text(const nmt_error *error)
{
    return cli_with_remedy(error->message, &error->remedy);
}

#endif
