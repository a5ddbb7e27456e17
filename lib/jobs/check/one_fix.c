/* Turns the remedies of a report's findings into one command. */
#include "jobs/check/command.h"
#include "jobs/check/report.h"

#include <string.h>

const char *const nmt_finding_codes[] = {"wrong-convention",
                                         "wrong-kind",
                                         "reversed-red",
                                         "swapped-xy",
                                         "baked-gamma",
                                         "missing-z",
                                         "nan",
                                         "backward",
                                         "mixed-conventions",
                                         "unknown-convention",
                                         "false-label",
                                         "constant-z",
                                         "z-01",
                                         "packed-ag",
                                         "data-in-blue",
                                         "length",
                                         "tilted-mean",
                                         "colour-chunks",
                                         "chroma-subsampled",
                                         "missing-tangents",
                                         "invalid-tangents",
                                         "reversed-bitangents",
                                         "unclear-bitangents",
                                         "overlapping-uvs",
                                         "missing-uvs",
                                         "missing-texture",
                                         "unreadable-texture",
                                         NULL};

static bool is_ignored(const nmt_finding *finding, const char *const *ignored)
{
    for (; ignored && *ignored; ignored++)
        if (strcmp(*ignored, finding->code) == 0)
            return true;
    return false;
}

/* A note is fixed along the way, unless its fix could do harm or is another tool's. */
static bool joins(const nmt_finding *finding)
{
    static const char *const left_alone[] = {"tilted-mean",      "data-in-blue",
                                             "colour-chunks",    "missing-tangents",
                                             "invalid-tangents", NULL};
    return finding->fixable &&
           (finding->severity != NMT_SEVERITY_NOTE || !is_ignored(finding, left_alone));
}

/* Adds to the command for the same tool and file, or else to a new one at the end of the chain. */
static nmt_remedy *join(nmti_task *task, const nmt_remedy **chain, const nmt_remedy *remedy)
{
    while (*chain &&
           ((*chain)->tool != remedy->tool || strcmp((*chain)->input, remedy->input) != 0))
        chain = &((nmt_remedy *)*chain)->then;
    nmt_remedy *joined = *chain ? nmti_command_merge((nmt_remedy *)*chain, remedy)
                                : nmti_command(task, remedy, remedy->input);
    *chain = joined;
    return joined;
}

bool nmti_report_finish(nmti_task *task, nmt_report *report, const char *const *ignored)
{
    nmt_finding *findings = report->findings;
    size_t kept = 0;
    bool needs_fix = false;
    for (size_t i = 0; i < report->finding_count; i++) {
        if (is_ignored(&findings[i], ignored))
            continue;
        needs_fix |= findings[i].fixable && findings[i].severity != NMT_SEVERITY_NOTE;
        findings[kept++] = findings[i];
    }
    report->finding_count = kept;
    if (!needs_fix)
        return true;
    for (size_t i = 0; i < kept; i++)
        for (const nmt_remedy *part = findings[i].remedy; part && joins(&findings[i]);
             part = part->then)
            if (!join(task, &report->remedy, part))
                return false;
    if (!(report->fix = nmti_command_text(task, report->remedy)))
        return false;
    /* Two commands for one image could undo each other. A model's are for different files. */
    for (size_t i = 0; i < kept && !report->is_model; i++) {
        if (joins(&findings[i])) {
            findings[i].remedy = report->remedy;
            findings[i].fix = report->fix;
        }
    }
    return true;
}
