/* Findings about the kind and the convention. */
#include "jobs/check/check.h"

#include <string.h>

static bool add(nmti_check *c, nmt_finding finding)
{
    return nmti_report_add_finding(c->task, c->report, finding);
}

static const char *conversion(nmti_check *c, nmt_convention from, const char *to)
{
    return nmti_check_convert_command(
        c, nmti_format(c->task, "--from %s --to %s", nmt_convention_names[from], to));
}

static const char *comparison(nmti_check *c)
{
    return nmti_format(c->task, "normalmap-preview %s --compare -o gl-or-dx.png", c->file);
}

/* In a folder, other kinds of image are to be expected. */
static bool check_kind(nmti_check *c)
{
    const nmt_engine *expect = c->opts->expect;
    if (!expect || c->task->job.check_kind)
        return true;
    nmt_finding finding = {.code = "wrong-kind", .severity = NMT_SEVERITY_ERROR};
    if (c->verdict.kind == NMT_KIND_OBJECT) {
        finding.message = "it is in object space, not tangent space; converting needs its model";
        finding.fix = nmti_check_convert_command(
            c, nmti_format(c->task, "--mesh model.glb --from-space object --to %s", expect->name));
    } else {
        finding.message = "it is not a normal map; one can be made from its brightness";
        finding.fix =
            nmti_format(c->task, "height-to-normal %s%s --to %s -o normal.png", c->file,
                        c->verdict.kind == NMT_KIND_OTHER ? " --channel luma" : "", expect->name);
    }
    return add(c, finding);
}

static bool add_wrong_convention(nmti_check *c, nmt_convention found)
{
    const nmt_engine *expect = c->opts->expect;
    const char *wanted = nmt_convention_names[expect->convention];
    const char *message = strcmp(expect->name, wanted) == 0
                              ? nmti_format(c->task, "it is %s, but %s is expected",
                                            nmt_convention_names[found], wanted)
                              : nmti_format(c->task, "it is %s, but %s expects %s",
                                            nmt_convention_names[found], expect->name, wanted);
    return add(c, (nmt_finding){"wrong-convention", NMT_SEVERITY_ERROR, message,
                                conversion(c, found, expect->name)});
}

/* Naming the output has it written anew, and so tagged, though no texel changes. */
static const char *retagging(nmti_check *c, nmt_convention convention)
{
    const char *name = nmt_convention_names[convention];
    bool in_place = strcmp(c->writing, "--in-place") == 0;
    return nmti_check_convert_command(c,
                                      nmti_format(c->task, "--from %s --to %s%s%s", name, name,
                                                  in_place ? " -o " : "", in_place ? c->file : ""));
}

/* The command brings the pixels into line with the label, unless they are what is expected. */
static bool add_conflict(nmti_check *c)
{
    const nmt_engine *expect = c->opts->expect;
    nmt_convention pixels = c->verdict.pixels.convention;
    const char *fix =
        expect && expect->convention == pixels
            ? retagging(c, pixels)
            : conversion(c, pixels, nmt_convention_names[pixels == NMT_GL ? NMT_DX : NMT_GL]);
    return add(c, (nmt_finding){"false-label", NMT_SEVERITY_WARNING, c->report->evidence, fix});
}

bool nmti_check_convention(nmti_check *c)
{
    const nmti_verdict *verdict = &c->verdict;
    const nmt_engine *expect = c->opts->expect;
    if (verdict->kind != NMT_KIND_TANGENT)
        return check_kind(c);
    if (verdict->mixed)
        return add(c, (nmt_finding){"mixed-conventions",
                                    expect ? NMT_SEVERITY_ERROR : NMT_SEVERITY_WARNING,
                                    nmti_format(c->task,
                                                "%s; no flip mends that, so compare the "
                                                "two, and flip one part in its source",
                                                verdict->pixels.text),
                                    comparison(c)});
    if (verdict->conflict && !add_conflict(c))
        return false;
    nmt_convention found = verdict->conflict ? verdict->pixels.convention : verdict->convention;
    if (!expect || found == expect->convention || (verdict->flat && !verdict->pixels.convention))
        return true;
    if (found)
        return add_wrong_convention(c, found);
    return add(c, (nmt_finding){"unknown-convention", NMT_SEVERITY_WARNING,
                                "nothing shows whether it is gl or dx; compare the two by eye",
                                comparison(c)});
}
