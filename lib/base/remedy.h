/* Short ways to write an nmt_remedy. A message names the cause, and leaves options to its remedy:
 *     nmti_refuse(task, NMT_ERR_LOSS, NMTI_TRY(NMTI_ADD(CODEC, "raw"), NMTI_REMOVE(BITS)), "...")
 * The commands print that as "...; add the option codec raw, or leave out the option bits", with
 * each option spelt as a flag. */
#ifndef NMTI_BASE_REMEDY_H
#define NMTI_BASE_REMEDY_H

#include "nmt.h"

/* Each takes an option without its prefix, then perhaps a value, then perhaps a purpose. */
#define NMTI_ADD(...)                                                \
    {                                                                \
        .action = NMT_ACTION_ADD, .option = NMT_OPTION_##__VA_ARGS__ \
    }
#define NMTI_REMOVE(...)                                                \
    {                                                                   \
        .action = NMT_ACTION_REMOVE, .option = NMT_OPTION_##__VA_ARGS__ \
    }
#define NMTI_CHANGE(...)                                                \
    {                                                                   \
        .action = NMT_ACTION_CHANGE, .option = NMT_OPTION_##__VA_ARGS__ \
    }

/* Adds an option together with the one before it. */
#define NMTI_AND(...)                                             \
    {                                                             \
        .with_previous = true, .option = NMT_OPTION_##__VA_ARGS__ \
    }

/* These settings; another tool; another tool with these settings. */
#define NMTI_TRY(...) (&(const nmt_remedy){.settings = {__VA_ARGS__}})
#define NMTI_USE(name) (&(const nmt_remedy){.tool = NMT_TOOL_##name})
#define NMTI_USE_WITH(name, ...) (&(const nmt_remedy){NMT_TOOL_##name, .settings = {__VA_ARGS__}})

#endif
