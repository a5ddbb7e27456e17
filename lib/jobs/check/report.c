#include "jobs/check/report.h"

#include "image/format.h"
#include "jobs/check/command.h"
#include "mesh/files.h"

#include <string.h>

const char *const nmt_severity_names[] = {"warning", "error", "note", NULL};

static int rank(nmt_severity severity)
{
    return severity == NMT_SEVERITY_NOTE ? -1 : (int)severity;
}

bool nmti_report_add_finding(nmti_task *task, nmt_report *report, nmt_finding finding)
{
    if (finding.remedy && !finding.fix)
        finding.fix = nmti_command_text(task, finding.remedy);
    if (!finding.message || !finding.remedy || !finding.fix)
        return false;
    size_t at = report->finding_count;
    nmt_finding *findings = nmti_resize(task, report->findings, at + 1, sizeof *findings);
    if (!findings)
        return false;
    for (; at > 0 && rank(findings[at - 1].severity) < rank(finding.severity); at--)
        findings[at] = findings[at - 1];
    findings[at] = finding;
    report->findings = findings;
    report->finding_count++;
    return true;
}

bool nmti_report_add_figure(nmt_report *report, const char *caption, nmti_stream *stream)
{
    nmti_task *task = stream->task;
    nmti_output *output = nmti_output_in_memory(task);
    nmti_bytes jpeg;
    if (!output || !nmti_stream_write(stream, &nmti_jpeg, output, &(nmti_write_opts){0}) ||
        !nmti_output_bytes(output, &jpeg))
        return false;
    const char *uri = nmti_data_uri_encode(task, "image/jpeg", jpeg);
    nmt_figure *figures =
        uri ? nmti_resize(task, report->figures, report->figure_count + 1, sizeof *figures) : NULL;
    if (!figures)
        return false;
    figures[report->figure_count++] = (nmt_figure){caption, uri};
    report->figures = figures;
    return true;
}

/* With no block, only measures. */
typedef struct packer {
    char *block;
    size_t used;
} packer;

static void *pack(packer *p, const void *data, size_t size)
{
    void *copy = p->block && size ? memcpy(p->block + p->used, data, size) : NULL;
    p->used += (size + sizeof(max_align_t) - 1) / sizeof(max_align_t) * sizeof(max_align_t);
    return copy;
}

static const char *pack_text(packer *p, const char *text)
{
    return pack(p, text, strlen(text) + 1);
}

static const nmt_remedy *pack_remedy(packer *p, const nmt_remedy *from)
{
    nmt_remedy remedy = *from;
    remedy.input = pack_text(p, from->input);
    for (int i = 0; i < NMT_MAX_SETTINGS; i++)
        if (from->settings[i].value)
            remedy.settings[i].value = pack_text(p, from->settings[i].value);
    remedy.then = from->then ? pack_remedy(p, from->then) : NULL;
    return pack(p, &remedy, sizeof remedy);
}

static nmt_report pack_parts(packer *p, const nmt_report *from)
{
    nmt_report report = *from;
    report.file = pack_text(p, from->file);
    report.evidence = pack_text(p, from->evidence);
    report.fix = from->fix ? pack_text(p, from->fix) : NULL;
    report.remedy = from->remedy ? pack_remedy(p, from->remedy) : NULL;
    report.findings = pack(p, from->findings, from->finding_count * sizeof *from->findings);
    for (size_t i = 0; i < from->finding_count; i++) {
        nmt_finding finding = from->findings[i];
        finding.message = pack_text(p, finding.message);
        finding.fix = pack_text(p, finding.fix);
        finding.remedy = pack_remedy(p, finding.remedy);
        if (report.findings)
            report.findings[i] = finding;
    }
    report.figures = pack(p, from->figures, from->figure_count * sizeof *from->figures);
    for (size_t i = 0; i < from->figure_count; i++) {
        const char *uri = pack_text(p, from->figures[i].uri);
        if (report.figures)
            report.figures[i].uri = uri;
    }
    report.textures = pack(p, from->textures, from->texture_count * sizeof *from);
    for (size_t i = 0; i < from->texture_count; i++) {
        nmt_report texture = pack_parts(p, &from->textures[i]);
        if (report.textures)
            report.textures[i] = texture;
    }
    return report;
}

static nmt_report *pack_report(packer *p, const nmt_report *from)
{
    nmt_report *copy = pack(p, from, sizeof *from), report = pack_parts(p, from);
    if (copy)
        *copy = report;
    return copy;
}

nmt_report *nmti_report_detach(nmti_task *task, const nmt_report *report)
{
    packer measure = {0};
    pack_report(&measure, report);
    packer p = {.block = nmti_alloc(task, measure.used, 1)};
    if (!p.block)
        return NULL;
    nmti_detach(task, p.block);
    return pack_report(&p, report);
}

void nmt_report_free(nmt_report *report)
{
    if (report)
        nmti_free_detached(report);
}

bool nmt_report_has_errors(const nmt_report *report)
{
    return report->finding_count > 0 && report->findings[0].severity == NMT_SEVERITY_ERROR;
}
