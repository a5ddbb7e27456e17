/* Checking the tangents that a file stores. */
#include "mesh/gltf/primitive.h"
#include "mesh/part.h"

/* What the Khronos validator allows a length to be out by, and more for quantised values. */
#define FLOAT_TOLERANCE 0.005f
#define QUANTISED_TOLERANCE 0.02f

/* Cosines between tangent and normal. */
#define PARALLEL 0.999f
#define PERPENDICULAR 1e-3f

/* Bitangents are reversed if this many triangles oppose the UVs for each one that agrees. A mesh
 * whose mirrored half has the wrong sign is about even. */
#define REVERSED_MAJORITY 3
#define TRIANGLES_SAMPLED 20000
#define SAME_MATCH 1e-4

/* All zero if it cannot be used. */
static nmti_vec4 usable(nmti_vec4 stored, nmti_vec3 normal)
{
    nmti_vec3 unit = nmti_unit_or(nmti_xyz(stored), (nmti_vec3){0});
    float cosine = fabsf(nmti_dot(unit, normal));
    /* mikktspace.c writes this where it has no answer, whatever the normal. */
    bool placeholder = nmti_same(unit, (nmti_vec3){1, 0, 0}) && stored.w == -1;
    if (nmti_dot(unit, unit) == 0 || !(fabsf(stored.w) > 0) ||
        cosine > (placeholder ? PERPENDICULAR : PARALLEL))
        return (nmti_vec4){0};
    return nmti_with_w(unit, copysignf(1, stored.w));
}

/* How well stored tangents match the UVs of a mesh. */
typedef struct match {
    double along_u; /* the mean cosine between the tangents and the u direction */
    bool reversed;
} match;

static match match_tangents(const nmti_geometry *geometry, const nmti_vec4 *tangents)
{
    size_t with = 0, against = 0, count = 0,
           step = geometry->triangle_count / TRIANGLES_SAMPLED | 1;
    double along_u = 0;
    for (size_t t = 0; t < geometry->triangle_count; t += step, count++) {
        uint32_t v = geometry->indices[3 * t];
        nmti_gradient g = nmti_gradient_of(geometry, geometry->indices + 3 * t);
        nmti_vec3 bitangent = nmti_cross(geometry->normals[v], nmti_xyz(tangents[v]));
        double agreement = (double)nmti_dot(bitangent, g.along_v) * g.uv_area * tangents[v].w;
        with += agreement > 0;
        against += agreement < 0;
        along_u += nmti_dot(nmti_xyz(tangents[v]), nmti_unit_or(g.along_u, (nmti_vec3){0})) *
                   (float)((g.uv_area > 0) - (g.uv_area < 0));
    }
    return (match){along_u / (double)count, against > REVERSED_MAJORITY * with};
}

/* Most exporters make tangents from the UVs before the texture transform. Where it mirrors only v,
 * the tangents are the same either way, and the bitangents decide. */
static bool find_stored_frame(nmti_task *task, nmti_part *part)
{
    nmti_geometry transformed;
    match plain = match_tangents(&part->geometry, part->tangents);
    part->reversed = plain.reversed;
    if (!nmti_part_tangent_geometry(task, part, &transformed))
        return false;
    if (transformed.uvs == part->geometry.uvs)
        return true;
    match turned = match_tangents(&transformed, part->tangents);
    nmti_free(task, (void *)transformed.uvs);
    double lead = plain.along_u - turned.along_u;
    if (fabs(lead) > SAME_MATCH ? lead > 0 : turned.reversed && !plain.reversed)
        part->tangent_transform = NMTI_UV_IDENTITY;
    else
        part->reversed = turned.reversed;
    return true;
}

bool nmti_part_read_tangents(nmti_model *model, nmti_part *part)
{
    size_t accessor = nmti_gltf_attribute(part->json, "TANGENT"),
           count = part->geometry.vertex_count;
    nmti_accessor info = nmti_accessor_info(model, accessor);
    /* glTF ignores tangents that come without normals. */
    if (accessor == NMTI_NONE || !part->geometry.normals || !part->geometry.uvs)
        return true;
    const float *stored = nmti_accessor_floats(model, accessor, part->origin, count);
    nmti_vec4 *tangents = nmti_alloc(model->task, count, sizeof *tangents);
    if (!stored || !tangents)
        return false;
    float tolerance = info.component == NMTI_F32 ? FLOAT_TOLERANCE : QUANTISED_TOLERANCE;
    for (size_t v = 0; v < count; v++, stored += info.width) {
        nmti_vec4 given = {stored[0], stored[1], stored[2], info.width == 4 ? stored[3] : 0};
        tangents[v] = usable(given, part->geometry.normals[v]);
        part->bad_tangents += tangents[v].w == 0 || tangents[v].w != given.w ||
                              fabsf(nmti_length(nmti_xyz(given)) - 1) > tolerance;
    }
    part->tangents = tangents;
    part->has_stored_tangents = true;
    return find_stored_frame(model->task, part);
}

bool nmti_part_match_stored_tangents(nmti_model *model, nmti_part *part)
{
    nmti_part stored = *part;
    if (nmti_uv_transform_equal(part->tangent_transform, NMTI_UV_IDENTITY))
        return true;
    bool ok = nmti_part_read_tangents(model, &stored);
    part->tangent_transform = stored.tangent_transform;
    return ok;
}

nmti_tangent_health *nmti_model_tangent_health(nmti_model *model, size_t *count)
{
    size_t most = 0, mesh_count = nmti_model_mesh_count(model);
    for (size_t m = 0; m < mesh_count; m++)
        most += nmti_mesh_primitive_count(model, m);
    nmti_tangent_health *found = nmti_alloc(model->task, most, sizeof *found);
    *count = 0;
    for (size_t m = 0; found && m < mesh_count; m++) {
        nmti_parts parts;
        if (!nmti_mesh_parts(model, m, NMTI_TEXTURE_UV_SET, &parts))
            return NULL;
        for (nmti_part *part = parts.items; part < parts.items + parts.count; part++) {
            if (!nmti_part_read_tangents(model, part))
                return NULL;
            for (size_t p = part->first_primitive;
                 p - part->first_primitive < part->primitive_count; p++)
                found[(*count)++] = (nmti_tangent_health){
                    .mesh = m,
                    .primitive = p,
                    .material = nmti_primitive_material(nmti_gltf_primitive(model, m, p)),
                    .has_uvs = part->geometry.uvs,
                    .missing = !part->has_stored_tangents,
                    .invalid = part->bad_tangents,
                    .vertex_count = part->geometry.vertex_count,
                    .reversed = part->reversed,
                    .follows_transform =
                        !nmti_uv_transform_equal(part->tangent_transform, NMTI_UV_IDENTITY)};
        }
    }
    return found;
}
