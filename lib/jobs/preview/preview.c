/* The preview of a file, a model, or texels in memory. */
#include "jobs/preview/preview.h"

#include "base/call.h"
#include "base/path.h"
#include "image/format.h"
#include "jobs/preview/options.h"
#include "pipeline/udim.h"
#include "render/compare.h"
#include "render/shapes.h"

#include <string.h>

#define DEFAULT_SIDE 768u
#define DEFAULT_GREY 0.7f

nmti_vec3 nmti_preview_diffuse(const nmt_preview_opts *opts)
{
    return opts->lighting.has_diffuse ? nmti_vec3_from(opts->lighting.diffuse)
                                      : (nmti_vec3){DEFAULT_GREY, DEFAULT_GREY, DEFAULT_GREY};
}

static bool add_shape(nmti_preview *p, nmti_look look)
{
    nmt_shape shape = p->opts->shape;
    nmti_object object = {.look = look};
    float aspect = 1;
    if (look.normal_map) {
        nmti_layout layout = look.normal_map->vectors->stream.layout;
        aspect = (float)layout.width / (float)layout.height;
        look.normal_map->wrap_u = shape == NMT_SHAPE_SPHERE ? NMTI_WRAP_REPEAT : NMTI_WRAP_CLAMP;
        look.normal_map->wrap_v = NMTI_WRAP_CLAMP;
    }
    object.look.colour = nmti_preview_diffuse(p->opts);
    if (!nmti_shape_surface(p->task, shape, aspect, &object.surface))
        return false;
    if (p->opts->basis.tangents == NMT_TANGENTS_DERIVATIVE)
        object.surface.tangents = NULL;
    return nmti_scene_add(p->task, &p->scene, &object);
}

static nmti_model_opts model_opts(const nmti_preview *p)
{
    return (nmti_model_opts){.root = p->opts->root, .allow_loss = true};
}

/* At most one of `map` and `tiles` is given. */
static bool add_subject(nmti_preview *p, nmti_picture *map, const char *tiles)
{
    const char *path = p->opts->mesh;
    if (path) {
        nmti_model_opts opts = model_opts(p);
        nmti_model *model = nmti_model_open(p->task, path, &opts);
        return model ? nmti_preview_add_model(p, model, path, map, tiles)
                     : nmti_blame(p->task, path);
    }
    if (tiles || p->opts->material || p->opts->object || p->opts->has_uv_set)
        return nmti_fail(p->task, NMT_ERR_ARGUMENT, "%s a model; give --mesh",
                         tiles ? "a set of tiles needs" : "--material, --object and --uv-set need");
    nmti_look look = {0};
    return (!map || nmti_preview_read_map(p, map, p->subject, (nmti_preview_faces){0}, &look)) &&
           add_shape(p, look);
}

static bool add_input_model(nmti_preview *p, nmti_input file, const char *path)
{
    if (p->opts->mesh || p->opts->shape)
        return nmti_fail(p->task, p->task->job.check_kind ? NMT_ERR_KIND : NMT_ERR_ARGUMENT,
                         "this is a model, not a map; leave out --mesh and --shape to show it");
    nmti_model_opts opts = model_opts(p);
    nmti_model *model = nmti_model_from_input(p->task, file, path, &opts);
    return model && nmti_preview_add_model(p, model, NULL, NULL, NULL);
}

static bool add_file(nmti_preview *p, const char *path)
{
    if (!path && !p->opts->mesh && !p->opts->shape)
        return nmti_fail(p->task, NMT_ERR_ARGUMENT,
                         "nothing to show; name a normal map or a model");
    if (!path || strstr(path, NMTI_UDIM_TOKEN))
        return add_subject(p, NULL, path);
    nmti_input file;
    if (!nmti_input_open(p->task, path, &file))
        return false;
    if (nmti_is_gltf(file.bytes) ||
        (nmt_is_model_name(path) && !nmti_format_of_content(file.bytes)))
        return add_input_model(p, file, path);
    nmti_picture *map = nmti_picture_from_input(p->task, file, path, p->opts->layer);
    return map && add_subject(p, map, NULL);
}

static nmti_preview begin(nmti_task *task, const nmt_preview_opts *opts)
{
    nmt_frame frame = opts->basis.frame || !opts->from ? opts->basis.frame : opts->from->frame;
    bool sized = opts->size[0] || opts->size[1];
    return (nmti_preview){.task = task,
                          .opts = opts,
                          .subject = "the map",
                          .scene.frame = frame,
                          .result.width = sized ? opts->size[0]
                                                : (nmti_has_halves(opts) ? 2 : 1) * DEFAULT_SIDE,
                          .result.height = sized ? opts->size[1] : DEFAULT_SIDE};
}

/* The plane is best seen as a picture is, unless it stands on the ground. */
static nmti_framing framing_of(const nmti_preview *p)
{
    bool plane = !p->has_model && p->opts->shape <= NMT_SHAPE_PLANE;
    return plane && !p->opts->lighting.shadow ? NMTI_FRAME_FACE_ON : NMTI_FRAME_AT_AN_ANGLE;
}

static const nmti_renderer *prepare(nmti_preview *p, nmti_layout layout)
{
    const nmti_renderer *renderer =
        nmti_renderer_prepare(p->task, &p->scene, p->opts, framing_of(p), layout);
    if (!renderer)
        return NULL;
    p->result.triangles = p->scene.model_triangles;
    p->result.camera = renderer->camera;
    if (renderer->drawing.count == 0 ||
        (size_t)renderer->drawing.triangles[0].tag >= p->scene.model_triangles)
        nmti_warn(p->task, "the model is out of view; check --eye and --target");
    return renderer;
}

/* The maps have been read as gl. */
static bool draw_both_conventions(nmti_preview *p, const nmti_image *image)
{
    const nmti_renderer *renderer = prepare(p, nmti_comparison_half(image));
    if (!renderer || !nmti_comparison_draw(image, false, renderer, "as gl", "OpenGL, Y+"))
        return false;
    for (size_t i = 0; i < p->scene.object_count; i++) {
        nmti_mat3 *from_stored = &p->scene.objects[i].look.from_stored;
        from_stored->y = nmti_scale(from_stored->y, -1);
    }
    return nmti_comparison_draw(image, true, renderer, "as dx", "DirectX, Y-");
}

static bool draw_half(nmti_preview *p, const nmti_image *image, bool right, const char *path)
{
    const nmti_renderer *renderer = prepare(p, nmti_comparison_half(image));
    const char *detail = !p->result.from            ? ""
                         : p->result.from == NMT_GL ? "read as gl"
                                                    : "read as dx";
    return renderer &&
           nmti_comparison_draw(image, right, renderer, path ? nmti_path_name(path) : "", detail);
}

static bool draw_both_files(nmti_preview *p, const nmti_image *image)
{
    const char *path = p->opts->beside;
    nmti_preview second = begin(p->task, p->opts);
    second.subject = "the second map";
    return draw_half(p, image, false, p->task->job.input) &&
           ((add_file(&second, path) && draw_half(&second, image, true, path)) ||
            nmti_blame(p->task, path));
}

static bool draw_halves(nmti_preview *p, nmti_image *image)
{
    return nmti_comparison_begin(p->task, p->result.width, p->result.height, image) &&
           (p->opts->beside ? draw_both_files : draw_both_conventions)(p, image);
}

static bool render(nmti_preview *p, nmt_sample type, nmti_stream *stream)
{
    nmti_image image;
    if (nmti_has_halves(p->opts))
        return draw_halves(p, &image) && nmti_stream_from_image(stream, p->task, &image);
    const nmti_renderer *renderer =
        prepare(p, (nmti_layout){p->result.width, p->result.height, 3, type, false});
    return renderer && nmti_renderer_stream(renderer, stream) &&
           (p->opts->show != NMT_PASS_DEPTH ||
            nmti_stream_swizzle(stream, (nmti_swizzle){.channels = 1}));
}

static bool preview_file(nmti_preview *p)
{
    nmti_task *task = p->task;
    const nmti_image_format *format = nmti_format_of_output(task);
    nmt_sample type;
    nmti_stream stream;
    if (!format || !nmti_check_preview_opts(task, p->opts) ||
        !nmti_preview_type(task, p->opts, format, &type) || !add_file(p, task->job.input))
        return false;
    if (task->job.output && strstr(task->job.output, NMTI_UDIM_TOKEN))
        return nmti_fail(task, NMT_ERR_ARGUMENT, "all the tiles make one picture; give -o FILE");
    nmti_output *output = nmti_output_open(task, task->job.output);
    return output && render(p, type, &stream) &&
           nmti_stream_write(&stream, format, output,
                             &(nmti_write_opts){.compress_best = p->opts->compress_best});
}

nmt_status nmt_preview(const nmt_job *job, const nmt_preview_opts *opts, nmt_preview_result *result,
                       nmt_error *err)
{
    nmti_task task;
    nmti_task_begin(&task, job);
    nmt_preview_opts defaults = {0};
    nmti_preview preview = begin(&task, opts ? opts : &defaults);
    bool ok = preview_file(&preview);
    if (result)
        *result = preview.result;
    return nmti_task_end(&task, ok, err);
}

nmt_image *nmt_preview_view(const nmt_job *job, const nmt_view *map, const nmt_preview_opts *opts,
                            nmt_error *err)
{
    static const nmti_image_format memory = {.name = "memory",
                                             .sample_types = NMTI_SAMPLE_BIT(NMT_U8) |
                                                             NMTI_SAMPLE_BIT(NMT_U16) |
                                                             NMTI_SAMPLE_BIT(NMT_F32)};
    nmti_task task;
    nmti_task_begin(&task, job);
    nmt_preview_opts defaults = {0};
    nmti_preview p = begin(&task, opts ? opts : &defaults);
    nmt_sample type;
    nmti_stream stream;
    nmti_image image;
    nmti_picture *picture = nmti_picture_from_view(&task, map);
    bool ok = picture && nmti_check_preview_opts(&task, p.opts) &&
              nmti_preview_type(&task, p.opts, &memory, &type) && add_subject(&p, picture, NULL) &&
              render(&p, type, &stream) && nmti_stream_collect(&stream, &image);
    return nmti_task_end_with_image(&task, ok ? &image : NULL, err);
}

bool nmti_preview_comparison(nmti_picture *picture, nmt_encoding encoding, uint32_t width,
                             uint32_t height, nmti_image *image)
{
    nmt_preview_opts opts = {.compare = true, .size = {width, height}};
    nmti_preview p = begin(picture->task, &opts);
    nmti_look look = {0};
    return nmti_check_preview_opts(p.task, &opts) &&
           nmti_look_set_map(&look, picture, encoding, NMTI_AXES_IDENTITY) && add_shape(&p, look) &&
           draw_halves(&p, image);
}
