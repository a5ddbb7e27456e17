#include "jobs/check/command.h"

#include "base/input.h"
#include "base/path.h"
#include "base/text.h"

#include <stdio.h>

#define PLAIN_IN_SHELL "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+./,:@%"

nmt_remedy *nmti_command(nmti_task *task, const nmt_remedy *start, const char *input)
{
    nmt_remedy *command = input ? NMTI_NEW(task, nmt_remedy) : NULL;
    if (command)
        *command = (nmt_remedy){start->tool, .input = input};
    return nmti_command_merge(command, start);
}

static bool says_where(nmt_option option)
{
    return option == NMT_OPTION_OUTPUT || option == NMT_OPTION_IN_PLACE;
}

/* Where the output goes stays last. */
nmt_remedy *nmti_command_set(nmt_remedy *command, nmt_option option, const char *value)
{
    if (!command)
        return NULL;
    nmt_setting *settings = command->settings;
    int at = 0;
    while (at < NMT_MAX_SETTINGS - 1 && settings[at].option && settings[at].option != option)
        at++;
    for (bool is_new = !settings[at].option;
         is_new && at > 0 && !says_where(option) && says_where(settings[at - 1].option); at--) {
        settings[at] = settings[at - 1];
        settings[at].with_previous = true;
    }
    settings[at] = (nmt_setting){NMT_ACTION_ADD, option, value, NULL, at > 0};
    return command;
}

nmt_remedy *nmti_command_merge(nmt_remedy *command, const nmt_remedy *more)
{
    for (int i = 0; i < NMT_MAX_SETTINGS && more->settings[i].option; i++)
        nmti_command_set(command, more->settings[i].option, more->settings[i].value);
    return command;
}

nmt_remedy *nmti_command_for_model(nmti_task *task, const nmt_remedy *start,
                                   const nmt_remedy *settings)
{
    nmt_remedy *command = nmti_command(task, start, start->input);
    if (command && start->then)
        return (command->then = nmti_command_for_model(task, start->then, settings)) ? command
                                                                                     : NULL;
    for (const nmt_setting *s = settings->settings; s->option; s++)
        if (s->option == NMT_OPTION_TO || s->option == NMT_OPTION_FIX ||
            s->option == NMT_OPTION_ALLOW_LOSS)
            nmti_command_set(command, s->option, s->option == NMT_OPTION_TO ? "gltf" : NULL);
    return command;
}

const char *nmti_shell_word(nmti_task *task, const char *word)
{
    static const char quoted_quote[] = "'\\''";
    if (*word && !word[strspn(word, PLAIN_IN_SHELL)])
        return word;
    char *quoted = nmti_alloc(task, strlen(word) + 1, sizeof quoted_quote), *to = quoted;
    if (!quoted)
        return NULL;
    *to++ = '\'';
    for (; *word; word++)
        to = *word == '\'' ? nmti_append(to, quoted_quote, strlen(quoted_quote))
                           : nmti_append(to, word, 1);
    memcpy(to, "'", sizeof "'");
    return quoted;
}

static const char *with_word(nmti_task *task, const char *text, const char *word, bool is_path)
{
    /* A path must not look like an option. */
    if (text && word && is_path && word[0] == '-' && word[1])
        word = nmti_format(task, "./%s", word);
    const char *quoted = text && word ? nmti_shell_word(task, word) : NULL;
    return quoted ? nmti_format(task, "%s %s", text, quoted) : NULL;
}

static const char *text_of_one(nmti_task *task, const nmt_remedy *command)
{
    const char *text = with_word(task, nmt_tool_names[command->tool], command->input, true);
    for (int i = 0; text && i < NMT_MAX_SETTINGS && command->settings[i].option; i++) {
        nmt_setting s = command->settings[i];
        bool is_output = s.option == NMT_OPTION_OUTPUT;
        text = nmti_format(task, "%s -%s%s", text, is_output ? "o" : "-",
                           is_output ? "" : nmt_option_names[s.option]);
        if (s.value)
            text = with_word(task, text, s.value,
                             is_output || s.option == NMT_OPTION_ROOT ||
                                 s.option == NMT_OPTION_MESH || s.option == NMT_OPTION_HEIGHT);
    }
    return text;
}

const char *nmti_command_text(nmti_task *task, const nmt_remedy *command)
{
    static const char joiner[] = " && ";
    char *all = NULL;
    size_t used = 0, capacity = 0;
    for (; command; command = command->then) {
        const char *one = text_of_one(task, command);
        if (!one ||
            !(all = nmti_reserve(task, all, &capacity, used + strlen(one) + sizeof joiner, 1)))
            return NULL;
        used +=
            (size_t)snprintf(all + used, capacity - used, "%s%s", one, command->then ? joiner : "");
    }
    return all;
}

const char *nmti_free_name(nmti_task *task, const char *path, const char *extension)
{
    const char *plain = nmti_path_with_extension(task, path, extension), *name = plain;
    for (int copy = 1; name && nmti_inspect(task, name, false).type; copy++)
        name = nmti_format(task, "%.*s-fixed%.0d.%s", (int)(strlen(plain) - strlen(extension) - 1),
                           plain, copy > 1 ? copy : 0, extension);
    return name;
}
