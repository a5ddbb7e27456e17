/* "outputs: files read", in the syntax that Make and Ninja share. */
#include "command.h"

#include <stdlib.h>
#include <string.h>

/* Make would act on these and has no escape for them, but finds the file through a wildcard.
 * Ninja then finds no such file, and errs on the side of rebuilding. */
#define UNSPELLABLE ";=|\n\r\t"

typedef enum role {
    TARGET,
    PREREQUISITE,
    EMPTY_RULE, /* so that deleting the file does not stop the build */
} role;

static void print_path(FILE *to, const char *path, role as)
{
    for (size_t backslashes = 0; *path; path++) {
        /* Backslashes before an escaped character are themselves escaped. */
        if (strchr(" #:", *path) || (*path == '%' && as == TARGET))
            for (size_t i = 0; i <= backslashes; i++)
                fputc('\\', to);
        if (*path == '$')
            fputc('$', to);
        bool unspellable = strchr(UNSPELLABLE, *path) || (strchr("\\)", *path) && !path[1]);
        fputc(unspellable ? '?' : *path, to);
        backslashes = *path == '\\' ? backslashes + 1 : 0;
    }
}

static void print_item(FILE *to, const cli_item *item, role as)
{
    for (size_t i = 0; i < item->log->event_count; i++) {
        const cli_event *event = &item->log->events[i];
        if (event->kind != (as == TARGET ? NMT_EVENT_WROTE : NMT_EVENT_READ) ||
            (as == EMPTY_RULE && strpbrk(event->text, UNSPELLABLE "%")))
            continue;
        fputs(as == PREREQUISITE ? " \\\n  " : as == EMPTY_RULE ? "\n" : ftell(to) ? " " : "", to);
        print_path(to, event->text, as);
        fputs(as == EMPTY_RULE ? ":\n" : "", to);
        /* Ninja refuses a target that the build does not declare, such as a model's buffer. */
        if (as == TARGET && !(item->job.output && strstr(item->job.output, "<UDIM>")))
            return;
    }
}

static void print_items(FILE *to, const cli_command *command, const cli_item *last, role as)
{
    for (size_t i = 0; i < command->item_count; i++)
        print_item(to, &command->items[i], as);
    print_item(to, last, as);
}

bool cli_write_depfile(const cli_command *command, const cli_item *last)
{
    char *text = NULL;
    size_t size = 0;
    FILE *rules = open_memstream(&text, &size);
    if (!rules)
        return cli_complain(command, "out of memory");
    print_items(rules, command, last, TARGET);
    /* A check writes nothing else, so its depfile is the target. */
    if (ftell(rules) == 0)
        print_path(rules, command->common.depfile, TARGET);
    fputc(':', rules);
    print_items(rules, command, last, PREREQUISITE);
    fputc('\n', rules);
    print_items(rules, command, last, EMPTY_RULE);

    bool complete = !ferror(rules);
    nmt_error error = {.status = NMT_ERR_MEMORY, "out of memory"};
    nmt_job job = {
        .output = command->common.depfile, .dry_run = last->job.dry_run, .stop = last->job.stop};
    bool ok = fclose(rules) == 0 && complete && text &&
              nmt_write_file(&job, text, size, &error) == NMT_OK;
    free(text);
    return ok || cli_complain(command, "%s", cli_error_text(&error).text);
}
