#include "common/tool.h"

#include <stdlib.h>
#include <string.h>

typedef struct options {
    nmt_check_opts check;
    const char *html;
} options;

#define FIELD(name) offsetof(options, name)

static const cli_option check_options[] = {
    {"expect", .type = &cli_engine, .offset = FIELD(check.expect), .value = "gl|dx|ENGINE",
     .help = "make the other convention an error"},
    {"height", .type = &cli_path, .offset = FIELD(check.height), .value = "FILE",
     .help = "the map's height map, as further evidence"},
    {"from-encoding", .type = &cli_choice, .offset = FIELD(check.encoding),
     .choices = nmt_encoding_names, .help = "how vectors are stored (default: from the texels)"},
    {"layer", .type = &cli_text, .offset = FIELD(check.layer), .value = "NAME",
     .help = "the EXR channels to read"},
    {"html", .type = &cli_path, .offset = FIELD(html), .value = "FILE",
     .help = "write one page with thumbnails, verdicts and fixes"},
    {"length-map", .type = &cli_path, .offset = FIELD(check.length_map), .value = "FILE",
     .help = "draw each vector's error in length: black is none, white 0.25"},
    {0},
};

static const cli_option mesh_options[] = {
    {"mesh", .type = &cli_path, .offset = FIELD(check.mesh.path), .value = "FILE",
     .help = "the map's model, whose UV seams are further evidence"},
    {"root", .type = &cli_path, .offset = FIELD(check.mesh.root), .value = "DIR",
     .help = "also read a model's buffers from under this folder"},
    {0},
};

static json_t *findings_as_json(const nmt_report *report)
{
    json_t *list = json_array();
    for (size_t i = 0; i < report->finding_count; i++) {
        const nmt_finding *f = &report->findings[i];
        json_t *fields = json_pack("{s:s, s:s, s:o, s:o}", "code", f->code, "severity",
                                   nmt_severity_names[f->severity], "message",
                                   cli_json_text(f->message), "fix", cli_json_text(f->fix));
        if (json_array_append_new(list, fields) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *report_as_json(const nmt_report *r)
{
    return json_pack("{s:s, s:s, s:f, s:o, s:s, s:s, s:b, s:i, s:i, s:o}", "kind",
                     r->is_model ? "model" : nmt_kind_names[r->kind], "convention",
                     nmt_convention_names[r->convention], "confidence", r->confidence, "evidence",
                     cli_json_text(r->evidence), "encoding", nmt_encoding_names[r->encoding],
                     "gamma", nmt_gamma_names[r->gamma], "flat", r->flat, "width", (int)r->width,
                     "height", (int)r->height, "findings", findings_as_json(r));
}

static json_t *textures_as_json(const nmt_report *model)
{
    json_t *list = json_array();
    for (size_t i = 0; i < model->texture_count; i++) {
        json_t *fields = report_as_json(&model->textures[i]);
        bool named =
            json_object_set_new(fields, "file", cli_json_text(model->textures[i].file)) == 0;
        if (json_array_append_new(list, fields) != 0 || !named) {
            json_decref(list);
            return NULL;
        }
    }
    return json_pack("{s:o}", "textures", list);
}

static void print_verdict(cli_item *item, const nmt_report *r)
{
    if (r->is_model)
        cli_print(item, "%s: model: %s\n", r->file, r->evidence);
    else if (r->kind == NMT_KIND_TANGENT)
        cli_print(item, "%s: tangent-space normal map, %s: %s\n", r->file,
                  r->convention ? nmt_convention_names[r->convention]
                  : r->flat     ? "either convention"
                                : "convention unknown",
                  r->evidence);
    else
        cli_print(item, "%s: %s: %s\n", r->file,
                  r->kind == NMT_KIND_OBJECT ? "object-space normal map" : "not a normal map",
                  r->evidence);
}

static void print_report(cli_item *item, const nmt_report *r)
{
    print_verdict(item, r);
    for (size_t i = 0; i < r->texture_count; i++) {
        cli_print(item, "  ");
        print_verdict(item, &r->textures[i]);
    }
    for (size_t i = 0; i < r->finding_count; i++) {
        const nmt_finding *f = &r->findings[i];
        cli_print(item, "  %s: %s: %s\n", nmt_severity_names[f->severity], f->code, f->message);
        if (i + 1 == r->finding_count || strcmp(f[1].fix, f->fix) != 0)
            cli_print(item, "    $ %s\n", f->fix);
    }
}

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static nmt_status check(cli_item *item, const void *given)
{
    const options *o = given;
    nmt_check_opts opts = o->check;
    opts.figures = o->html != NULL;
    if (opts.length_map && (item->from_folder || item->operands[1])) {
        item->error =
            (nmt_error){.status = NMT_ERR_ARGUMENT, "--length-map draws one map; give one file"};
        return item->error.status;
    }
    nmt_report *report = nmt_check(&item->job, &opts, &item->error);
    if (!report)
        return item->error.status;
    item->kept = report;
    item->check_failed = nmt_report_has_errors(report);
    if (!is_standard_output(o->html) && !is_standard_output(opts.length_map))
        print_report(item, report);
    nmt_status status = cli_add_fields(item, report_as_json(report));
    return status == NMT_OK && report->is_model ? cli_add_fields(item, textures_as_json(report))
                                                : status;
}

static nmt_status write_page(cli_item *last, const cli_item *items, size_t count, const char *path)
{
    nmt_page_entry *entries = calloc(count + 1, sizeof *entries);
    if (!entries)
        return cli_add_fields(last, NULL);
    size_t used = 0;
    for (const cli_item *item = items; item < items + count; item++)
        if (item->kept || item->error.status != NMT_ERR_KIND)
            entries[used++] = (nmt_page_entry){item->kept, item->job.input, item->error.message};
    last->job.output = path;
    nmt_status status = nmt_check_page(&last->job, entries, used, &last->error);
    free(entries);
    return status;
}

static nmt_status finish(cli_item *last, cli_item *items, size_t count, const void *given)
{
    const options *o = given;
    nmt_status status = o->html ? write_page(last, items, count, o->html) : NMT_OK;
    size_t maps = 0, failed = 0, warned = 0;
    for (size_t i = 0; i < count; i++) {
        nmt_report *report = items[i].kept;
        maps += report && (report->kind == NMT_KIND_TANGENT || report->kind == NMT_KIND_OBJECT);
        maps += report ? report->texture_count : 0;
        failed += items[i].check_failed;
        warned += report && report->finding_count > 0 && !items[i].check_failed;
        nmt_report_free(report);
    }
    if (count > 1 && !is_standard_output(o->html))
        cli_print(last, "%zu files, %zu normal map%s: %zu with errors, %zu with warnings\n", count,
                  maps, maps == 1 ? "" : "s", failed, warned);
    return status;
}

static bool is_image_or_model(const char *path)
{
    return nmt_image_format(path) || nmt_is_model_name(path);
}

static const cli_tool tool = {
    .name = "normalmap-check",
    .summary = "say what a normal map is, what is wrong with it, and how to mend it",
    .examples = "normalmap-check rock_normal.png\n"
                "normalmap-check textures/ --expect unreal --html report.html\n"
                "normalmap-check rock_normal.png --height rock_height.png --json\n"
                "normalmap-check hero_normal.png --mesh hero.fbx\n"
                "normalmap-check hero.glb\n",
    .notes = "Exits 1 if there is an error. Warnings, which most published maps have, exit 0.",
    .groups = (const cli_group[]){{"Checks", check_options, 0},
                                  {"Models", mesh_options, 0},
                                  {"Models", cli_face_options, FIELD(check.mesh.faces)},
                                  {0}},
    .output = CLI_OUTPUT_NONE,
    .takes = is_image_or_model,
    .judges_images = true,
    .run = check,
    .finish = finish,
};

int main(int argc, char **argv)
{
    return cli_main(&tool, &(options){0}, argc, argv);
}
