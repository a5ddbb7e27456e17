/* Reports as one HTML page, the worst first. */
#include "base/call.h"
#include "base/output.h"
#include "image/image.h"
#include "jobs/check/page_style.h"

#include <string.h>

typedef enum group {
    ERRORS,
    WARNINGS,
    HEALTHY,
    OTHERS,
    GROUPS
} group;

static const char *const group_classes[] = {"error", "warning", "ok", "other"};
static const char *const group_labels[] = {"with errors", "with warnings", "healthy",
                                           "of other kinds"};

/* After a failure the task holds the error, and the rest is not written. */
typedef struct page {
    nmti_task *task;
    nmti_output *output;
    bool ok;
} page;

static void put_bytes(page *p, const char *markup, size_t size)
{
    p->ok = p->ok && nmti_write(p->output, markup, size);
}

static void put(page *p, const char *markup)
{
    p->ok = p->ok && markup;
    if (markup)
        put_bytes(p, markup, strlen(markup));
}

static void put_text(page *p, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    while (*text) {
        size_t plain = strcspn(text, special);
        put_bytes(p, text, plain);
        text += plain;
        if (*text)
            put(p, entities[strchr(special, *text++) - special]);
    }
}

static void put_between(page *p, const char *before, const char *text, const char *after)
{
    put(p, before);
    put_text(p, text);
    put(p, after);
}

static group group_of(const nmt_page_entry *entry)
{
    const nmt_report *report = entry->report;
    if (!report || nmt_report_has_errors(report))
        return ERRORS;
    if (report->finding_count > 0 && report->findings[0].severity == NMT_SEVERITY_WARNING)
        return WARNINGS;
    return report->is_model || report->kind == NMT_KIND_TANGENT || report->kind == NMT_KIND_OBJECT
               ? HEALTHY
               : OTHERS;
}

static const char *headline(const nmt_report *report)
{
    static const char *const of_kind[] = {[NMT_KIND_OTHER] = "Not a normal map",
                                          [NMT_KIND_OBJECT] = "Object space",
                                          [NMT_KIND_HEIGHT] = "Not a normal map"};
    static const char *const of_convention[] = {
        "Tangent space, convention unknown", [NMT_GL] = "Tangent space, OpenGL",
        [NMT_DX] = "Tangent space, DirectX"};
    if (report->kind != NMT_KIND_TANGENT)
        return of_kind[report->kind];
    return report->flat && !report->convention ? "Tangent space, either convention"
                                               : of_convention[report->convention];
}

static void put_verdict(page *p, const nmt_report *report)
{
    put_between(p, "<p><strong>", headline(report), "</strong>");
    put_between(p, ": ", report->evidence, "</p>\n");
    put(p, nmti_format(p->task, "<p class=\"dim facts\">%u &times; %u &middot; %zu-bit%s",
                       report->width, report->height, 8 * nmti_sample_size(report->sample),
                       nmti_sample_is_float(report->sample) ? " float" : ""));
    put_between(p, " ", report->format, "");
    if (report->kind == NMT_KIND_TANGENT || report->kind == NMT_KIND_OBJECT)
        put_between(p, " &middot; encoding ", nmt_encoding_names[report->encoding], "");
    if (report->convention)
        put(p, nmti_format(p->task, " &middot; confidence %.0f%%", 100 * report->confidence));
    put(p, "</p>\n");
}

static void put_findings(page *p, const nmt_report *report)
{
    put(p, "<ul>\n");
    for (size_t i = 0; i < report->finding_count; i++) {
        const nmt_finding *finding = &report->findings[i];
        if (finding->severity == NMT_SEVERITY_NOTE)
            break;
        put_between(p, "<li class=\"", nmt_severity_names[finding->severity], "\">");
        put_between(p, "<b>", nmt_severity_names[finding->severity], ": ");
        put_between(p, "", finding->code, "</b> ");
        put_text(p, finding->message);
        if (!finding->fixable)
            put_between(p, "<code>", finding->fix, "</code>");
        put(p, "</li>\n");
    }
    if (report->fix)
        put_between(p, "<li>To fix it:<code>", report->fix, "</code></li>\n");
    put(p, "</ul>\n");
}

static void put_thumbnail(page *p, const nmt_report *report)
{
    for (size_t i = 0; i < report->figure_count; i++)
        if (!report->figures[i].caption)
            put_between(p, "<img alt=\"\" src=\"", report->figures[i].uri, "\">\n");
}

static void put_model(page *p, const nmt_report *report)
{
    if (report->texture_count > 0)
        put_thumbnail(p, &report->textures[0]);
    put_between(p, "<div>\n<h2>", report->file, "</h2>\n");
    put_between(p, "<p><strong>Model</strong>: ", report->evidence, "</p>\n");
    put_findings(p, report);
    for (size_t i = 0; i < report->texture_count; i++) {
        put_between(p, "<h3>", report->textures[i].file, "</h3>\n");
        put_verdict(p, &report->textures[i]);
        if (i > 0)
            put_thumbnail(p, &report->textures[i]);
    }
}

static void put_report(page *p, const nmt_report *report)
{
    put_thumbnail(p, report);
    put_between(p, "<div>\n<h2>", report->file, "</h2>\n");
    put_verdict(p, report);
    put_findings(p, report);
    for (size_t i = 0; i < report->figure_count; i++) {
        if (report->figures[i].caption) {
            put_between(p, "<figure><img alt=\"\" src=\"", report->figures[i].uri, "\">");
            put_between(p, "<figcaption>", report->figures[i].caption, "</figcaption></figure>\n");
        }
    }
}

static void put_entry(page *p, const nmt_page_entry *entry)
{
    put_between(p, "<article class=\"", group_classes[group_of(entry)], "\">\n");
    if (entry->report && entry->report->is_model) {
        put_model(p, entry->report);
    } else if (entry->report) {
        put_report(p, entry->report);
    } else {
        put_between(p, "<div>\n<h2>", entry->file, "</h2>\n");
        put_between(p, "<p><strong>Not checked</strong>: ", entry->error, "</p>\n");
    }
    put(p, "</div>\n</article>\n");
}

static void put_filters(page *p, const nmt_page_entry *entries, size_t count)
{
    size_t sizes[GROUPS] = {0};
    for (size_t i = 0; i < count; i++)
        sizes[group_of(&entries[i])]++;
    put(p, count ? "<nav>\n" : "<nav>No images were found.\n");
    for (group g = 0; g < GROUPS; g++)
        if (sizes[g])
            put(p, nmti_format(p->task,
                               "<label class=\"%s\"><input type=\"checkbox\" id=\"%s\" checked>"
                               "%zu %s</label>\n",
                               group_classes[g], group_classes[g], sizes[g], group_labels[g]));
    put(p, "</nav>\n");
}

static bool write_page(nmti_task *task, const nmt_page_entry *entries, size_t count)
{
    const char *path = task->job.output;
    if (!path)
        return nmti_fail(task, NMT_ERR_ARGUMENT, "the page has no name");
    /* This happens when the page's name is forgotten, and a wildcard follows. */
    if (strcmp(path, "-") != 0 && nmt_image_format(path))
        return nmti_refuse(task, NMT_ERR_ARGUMENT,
                           NMTI_TRY(NMTI_CHANGE(HTML, NULL, "to a name of its own")),
                           "%s is an image, which the page would replace", path);
    page p = {task, nmti_output_open(task, path), true};
    if (!p.output)
        return false;
    put(&p, NMTI_PAGE_HEAD);
    put_filters(&p, entries, count);
    for (group g = 0; g < GROUPS; g++)
        for (size_t i = 0; i < count; i++)
            if (group_of(&entries[i]) == g)
                put_entry(&p, &entries[i]);
    put(&p, "</body>\n</html>\n");
    return p.ok;
}

nmt_status nmt_check_page(const nmt_job *job, const nmt_page_entry *entries, size_t count,
                          nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    return nmti_task_end(&task, write_page(&task, entries, count), err);
}
