#include "remedy.h"

#include <stdio.h>
#include <string.h>

static void append(cli_message *message, const char *before, const char *text)
{
    size_t used = strlen(message->text);
    if (text)
        snprintf(message->text + used, sizeof message->text - used, "%s%s", before, text);
}

cli_message cli_with_remedy(const char *message, const nmt_remedy *remedy)
{
    static const char *const verbs[] = {[NMT_ACTION_ADD] = "add",
                                        [NMT_ACTION_REMOVE] = "leave out",
                                        [NMT_ACTION_CHANGE] = "change"};
    cli_message whole = {""};
    append(&whole, "", message);
    if (remedy->tool)
        append(&whole, "; use ", nmt_tool_names[remedy->tool]);
    for (int i = 0; i < NMT_MAX_SETTINGS && remedy->settings[i].option; i++) {
        const nmt_setting *setting = &remedy->settings[i];
        /* Another way out gets its own verb if it has its own purpose. */
        bool continues = i > 0 && setting[-1].action == setting->action && !setting[-1].purpose &&
                         (setting->with_previous || !setting->purpose);
        if (i > 0 && !remedy->tool)
            append(&whole, continues ? " " : ", ", setting->with_previous ? "and" : "or");
        if (!continues && !remedy->tool)
            append(&whole, i == 0 ? "; " : " ", verbs[setting->action]);
        if (setting->option == NMT_OPTION_OUTPUT)
            append(&whole, " ", "-o");
        else
            append(&whole, " --", nmt_option_names[setting->option]);
        append(&whole, " ", setting->value);
        append(&whole, " ", setting->purpose);
    }
    return whole;
}
