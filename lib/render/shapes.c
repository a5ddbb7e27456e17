#include "render/shapes.h"

#define SPHERE_COLUMNS 96
#define SPHERE_ROWS 48
#define MOST_SPHERE_REPEATS 8

typedef struct vertex {
    nmti_vec3 position, normal, tangent;
    nmti_vec2 uv;
} vertex;

/* The vertex of one of a shape's grids, at `place`: 0..1 to the right and up. */
typedef vertex vertex_fn(int grid, nmti_vec2 place, float aspect);

typedef struct pattern {
    vertex_fn *vertex_at;
    int grids;
    uint32_t columns, rows;
} pattern;

static vertex on_plane(int grid, nmti_vec2 place, float aspect)
{
    (void)grid;
    return (vertex){{(2 * place.x - 1) * aspect, 2 * place.y - 1, 0}, {0, 0, 1}, {1, 0, 0}, place};
}

static vertex on_cube(int grid, nmti_vec2 place, float aspect)
{
    (void)aspect;
    static const struct {
        nmti_vec3 normal, tangent;
    } sides[] = {{{0, 0, 1}, {1, 0, 0}},  {{1, 0, 0}, {0, 0, -1}}, {{0, 0, -1}, {-1, 0, 0}},
                 {{-1, 0, 0}, {0, 0, 1}}, {{0, 1, 0}, {1, 0, 0}},  {{0, -1, 0}, {1, 0, 0}}};
    nmti_vec3 n = sides[grid].normal, t = sides[grid].tangent;
    nmti_mat3 side = {t, nmti_cross(n, t), n};
    return (vertex){nmti_mat3_apply(side, (nmti_vec3){2 * place.x - 1, 2 * place.y - 1, 1}), n, t,
                    place};
}

/* The map repeats so that its texels are about square at the equator, with its centre at +Z. The
 * seam and the poles are closed exactly, as shadow volumes want. */
static vertex on_sphere(int grid, nmti_vec2 place, float aspect)
{
    (void)grid;
    float repeats = fminf(fmaxf(roundf(2 / aspect), 1), MOST_SPHERE_REPEATS);
    double longitude = 2 * NMTI_PI * (fmod(place.x, 1) - 0.5), latitude = NMTI_PI * (place.y - 0.5);
    float ring = place.y > 0 && place.y < 1 ? (float)cos(latitude) : 0;
    float sine = (float)sin(longitude), cosine = (float)cos(longitude);
    nmti_vec3 p = {ring * sine, (float)sin(latitude), ring * cosine};
    return (vertex){p, p, {cosine, 0, -sine}, {(place.x - 0.5f) * repeats + 0.5f, place.y}};
}

static bool make_vertices(nmti_task *task, pattern p, float aspect, nmti_surface *surface)
{
    size_t count = surface->geometry.vertex_count =
        (size_t)p.grids * (p.columns + 1) * (p.rows + 1);
    nmti_vec3 *positions = nmti_alloc(task, count, sizeof *positions);
    nmti_vec3 *normals = nmti_alloc(task, count, sizeof *normals);
    nmti_vec4 *tangents = nmti_alloc(task, count, sizeof *tangents);
    nmti_vec2 *uvs = nmti_alloc(task, count, sizeof *uvs);
    if (!positions || !normals || !tangents || !uvs)
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t column = i % (p.columns + 1), line = i / (p.columns + 1), row = line % (p.rows + 1);
        nmti_vec2 place = {(float)column / (float)p.columns, (float)row / (float)p.rows};
        vertex v = p.vertex_at((int)(line / (p.rows + 1)), place, aspect);
        positions[i] = v.position;
        normals[i] = v.normal;
        tangents[i] = (nmti_vec4){v.tangent.x, v.tangent.y, v.tangent.z, 1};
        uvs[i] = v.uv;
    }
    surface->geometry.positions = positions;
    surface->geometry.normals = normals;
    surface->tangents = tangents;
    surface->geometry.uvs = uvs;
    return true;
}

static bool make_triangles(nmti_task *task, pattern p, nmti_surface *surface)
{
    uint32_t cells = (uint32_t)p.grids * p.columns * p.rows, above = p.columns + 1;
    const uint32_t steps[] = {0, 1, above + 1, 0, above + 1, above};
    uint32_t *indices = nmti_alloc(task, cells, sizeof steps);
    surface->geometry.indices = indices;
    surface->geometry.triangle_count = 2 * (size_t)cells;
    for (uint32_t cell = 0; indices && cell < cells; cell++) {
        uint32_t strip = cell / p.columns, line = strip + strip / p.rows;
        for (size_t i = 0; i < NMTI_COUNT(steps); i++)
            indices[cell * NMTI_COUNT(steps) + i] = line * above + cell % p.columns + steps[i];
    }
    return indices != NULL;
}

bool nmti_shape_surface(nmti_task *task, nmt_shape shape, float aspect, nmti_surface *surface)
{
    pattern p = shape == NMT_SHAPE_SPHERE ? (pattern){on_sphere, 1, SPHERE_COLUMNS, SPHERE_ROWS}
                : shape == NMT_SHAPE_CUBE ? (pattern){on_cube, 6, 1, 1}
                                          : (pattern){on_plane, 1, 1, 1};
    *surface = (nmti_surface){.geometry.v_up = true,
                              .source = NMT_TANGENTS_STORED,
                              .to_world.linear = NMTI_MAT3_IDENTITY,
                              .material = -1,
                              .object_name = "",
                              .material_name = ""};
    return make_vertices(task, p, aspect, surface) && make_triangles(task, p, surface);
}
