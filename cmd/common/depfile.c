/* "outputs: files read", as Make, Ninja or CMake reads it. They differ only over unusual names. */
#include "command.h"

#include <stdlib.h>
#include <string.h>

typedef struct dialect {
    const char *reader;
    const char *escaped;     /* by a backslash */
    const char *unspellable; /* has no escape */
} dialect;

/* Make finds a file with an unspellable name through the wildcard "?". The others cannot. Ninja's
 * list is that of version 1.11, which ends a name at any of these. */
static const dialect dialects[] = {
    [CLI_DEPFILE_MAKE] = {"Make", " #:*?[", ";=|\n\r\t"},
    [CLI_DEPFILE_NINJA] = {"Ninja", " #:", ";|\n\r\t\"&'*<>?^`"},
    [CLI_DEPFILE_CMAKE] = {"CMake", " #", ";|\n\r\t:*?"},
};

typedef struct depfile {
    FILE *to;
    const dialect *dialect;
    bool for_make;
    const char *unspelt; /* a path that the reader would not find; NULL if there is none */
} depfile;

typedef enum role {
    TARGET,
    PREREQUISITE,
    EMPTY_RULE, /* so that deleting the file does not stop the build */
} role;

static void print_path(depfile *d, const char *path, role as)
{
    size_t backslashes = 0;
    for (const char *c = path; *c; c++) {
        /* Backslashes before an escaped character are themselves escaped. */
        if (strchr(d->dialect->escaped, *c) || (*c == '%' && as == TARGET && d->for_make))
            for (size_t i = 0; i <= backslashes; i++)
                fputc('\\', d->to);
        if (*c == '$')
            fputc('$', d->to);
        bool unspellable = strchr(d->dialect->unspellable, *c) ||
                           (!c[1] && (*c == '\\' || (*c == ')' && d->for_make)));
        if (unspellable && !d->for_make)
            d->unspelt = path;
        fputc(unspellable ? '?' : *c, d->to);
        backslashes = *c == '\\' ? backslashes + 1 : 0;
    }
}

static void print_item(depfile *d, const cli_item *item, role as)
{
    FILE *to = d->to;
    for (size_t i = 0; i < item->log->event_count; i++) {
        const cli_event *event = &item->log->events[i];
        if (event->kind != (as == TARGET ? NMT_EVENT_WROTE : NMT_EVENT_READ) ||
            (as == EMPTY_RULE &&
             (strpbrk(event->text, d->dialect->unspellable) || strchr(event->text, '%'))))
            continue;
        fputs(as == PREREQUISITE ? " \\\n  " : as == EMPTY_RULE ? "\n" : ftell(to) ? " " : "", to);
        print_path(d, event->text, as);
        /* An empty recipe keeps Make from making the output again by a pattern rule. */
        fputs(as != EMPTY_RULE ? "" : event->is_output && d->for_make ? ": ;\n" : ":\n", to);
        /* Ninja refuses a target that the build does not declare, such as a model's buffer. */
        if (as == TARGET && !(item->job.output && strstr(item->job.output, "<UDIM>")))
            return;
    }
}

static void print_items(depfile *d, const cli_command *command, const cli_item *last, role as)
{
    for (size_t i = 0; i < command->item_count; i++)
        print_item(d, &command->items[i], as);
    print_item(d, last, as);
    if (command->folders)
        print_item(d, &(cli_item){.log = command->folders}, as);
}

/* Make sets MAKELEVEL for every recipe. Ninja sets nothing. */
static cli_depfile_syntax syntax_of(const cli_command *command)
{
    if (command->common.depfile_syntax)
        return command->common.depfile_syntax;
    return getenv("MAKELEVEL") ? CLI_DEPFILE_MAKE : CLI_DEPFILE_NINJA;
}

static bool refuse_name(const cli_command *command, const depfile *d)
{
    return cli_complain(command,
                        "%s cannot follow changes to %s, because of a special character in its "
                        "path; rename the file or its folder%s",
                        d->dialect->reader, d->unspelt,
                        command->common.depfile_syntax
                            ? ""
                            : ", or add --depfile-syntax make if the list is for Make");
}

bool cli_write_depfile(const cli_command *command, const cli_item *last)
{
    char *text = NULL;
    size_t size = 0;
    FILE *rules = open_memstream(&text, &size);
    if (!rules)
        return cli_complain(command, "out of memory");
    cli_depfile_syntax syntax = syntax_of(command);
    depfile d = {rules, &dialects[syntax], syntax == CLI_DEPFILE_MAKE, NULL};
    if (!command->folders)
        print_items(&d, command, last, TARGET);
    /* A check writes nothing else, and the outputs of steps are not known to the build, so the
     * depfile is then the target. */
    if (ftell(rules) == 0)
        print_path(&d, command->common.depfile, TARGET);
    fputc(':', rules);
    print_items(&d, command, last, PREREQUISITE);
    fputc('\n', rules);
    print_items(&d, command, last, EMPTY_RULE);

    bool complete = !ferror(rules);
    nmt_error error = {.status = NMT_ERR_MEMORY, "out of memory"};
    nmt_job job = {
        .output = command->common.depfile, .dry_run = last->job.dry_run, .stop = last->job.stop};
    bool ok = fclose(rules) == 0 && complete && text && !d.unspelt &&
              nmt_write_file(&job, text, size, &error) == NMT_OK;
    free(text);
    if (d.unspelt)
        return refuse_name(command, &d);
    return ok || cli_complain(command, "%s", cli_error_text(&error).text);
}
