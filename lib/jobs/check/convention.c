/* Findings about the kind and the convention. */
#include "jobs/check/image.h"

#include <string.h>

static const nmt_remedy *conversion(nmti_check *c, nmt_convention from, const char *to)
{
    return nmti_check_convert(
        c, NMTI_TRY(NMTI_ADD(FROM, nmt_convention_names[from]), NMTI_ADD(TO, to)));
}

static const nmt_remedy *comparison(nmti_check *c)
{
    return nmti_command(c->task,
                        NMTI_USE_WITH(PREVIEW, NMTI_ADD(COMPARE), NMTI_ADD(OUTPUT, "gl-or-dx.png")),
                        c->picture->path);
}

/* In a folder, other kinds of image are to be expected. */
static bool check_kind(nmti_check *c)
{
    const nmt_engine *expect = c->opts->expect;
    if (!expect || c->task->job.check_kind)
        return true;
    if (c->verdict.kind == NMT_KIND_OBJECT)
        return nmti_check_add(
            c, "wrong-kind", NMT_SEVERITY_ERROR,
            "it is in object space, not tangent space; converting needs its model",
            nmti_check_convert(c,
                               NMTI_TRY(NMTI_ADD(MESH, "model.glb"), NMTI_ADD(FROM_SPACE, "object"),
                                        NMTI_ADD(TO, expect->name))));
    nmt_remedy *command = nmti_command(c->task, NMTI_USE(HEIGHT), c->picture->path);
    if (c->verdict.kind == NMT_KIND_OTHER)
        nmti_command_set(command, NMT_OPTION_CHANNEL, "luma");
    return nmti_check_add(c, "wrong-kind", NMT_SEVERITY_ERROR,
                          "it is not a normal map; one can be made from its brightness",
                          nmti_command_merge(command, NMTI_TRY(NMTI_ADD(TO, expect->name),
                                                               NMTI_ADD(OUTPUT, "normal.png"))));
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
    return nmti_check_add(c, "wrong-convention", NMT_SEVERITY_ERROR, message,
                          conversion(c, found, expect->name));
}

/* Naming the output has it written anew, and so tagged, though no texel changes. */
static const nmt_remedy *retagging(nmti_check *c, nmt_convention convention)
{
    const char *name = nmt_convention_names[convention];
    return nmti_check_convert(
        c, NMTI_TRY(NMTI_ADD(FROM, name), NMTI_ADD(TO, name), NMTI_ADD(OUTPUT, c->picture->path)));
}

/* The command brings the pixels into line with the label, unless they are what is expected. */
static bool add_conflict(nmti_check *c)
{
    const nmt_engine *expect = c->opts->expect;
    nmt_convention pixels = c->verdict.pixels.convention;
    const nmt_remedy *fix =
        expect && expect->convention == pixels
            ? retagging(c, pixels)
            : conversion(c, pixels, nmt_convention_names[pixels == NMT_GL ? NMT_DX : NMT_GL]);
    return nmti_check_add(c, "false-label", NMT_SEVERITY_WARNING, c->report->evidence, fix);
}

bool nmti_check_convention(nmti_check *c)
{
    const nmti_verdict *verdict = &c->verdict;
    const nmt_engine *expect = c->opts->expect;
    if (verdict->kind != NMT_KIND_TANGENT)
        return check_kind(c);
    if (verdict->mixed)
        return nmti_check_add(c, "mixed-conventions",
                              expect ? NMT_SEVERITY_ERROR : NMT_SEVERITY_WARNING,
                              nmti_format(c->task,
                                          "%s; no flip fixes that, so compare the "
                                          "two, and flip one part in its source",
                                          verdict->pixels.text),
                              comparison(c));
    if (verdict->conflict && !add_conflict(c))
        return false;
    nmt_convention found = verdict->conflict ? verdict->pixels.convention : verdict->convention;
    if (!expect || found == expect->convention || (verdict->flat && !verdict->pixels.convention))
        return true;
    if (found)
        return add_wrong_convention(c, found);
    return nmti_check_add(c, "unknown-convention", NMT_SEVERITY_WARNING,
                          "nothing shows whether it is gl or dx; compare the two by eye",
                          comparison(c));
}
