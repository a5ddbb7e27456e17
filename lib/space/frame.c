#include "space/frame.h"

/* Scales two vectors alike, to about 1, so that a model's units do not matter. */
static void rescale(nmti_vec3 *a, nmti_vec3 *b)
{
    float size =
        NMTI_MAX(fabsf(a->x) + fabsf(a->y) + fabsf(a->z), fabsf(b->x) + fabsf(b->y) + fabsf(b->z));
    bool valid = size > 1e-37f && size < INFINITY;
    *a = valid ? nmti_scale(*a, 1 / size) : (nmti_vec3){0, 0, 0};
    *b = valid ? nmti_scale(*b, 1 / size) : (nmti_vec3){0, 0, 0};
}

void nmti_face_set_derivatives(nmti_face *face, const nmti_surface *surface, size_t triangle)
{
    face->tangent = face->bitangent = (nmti_varying){0};
    if (!surface->geometry.uvs)
        return;
    const uint32_t *corner = surface->geometry.indices + 3 * triangle;
    const nmti_vec3 *p = surface->geometry.positions;
    nmti_vec3 edge1 = nmti_sub(p[corner[1]], p[corner[0]]);
    nmti_vec3 edge2 = nmti_sub(p[corner[2]], p[corner[0]]);
    rescale(&edge1, &edge2);

    /* A face is seen from the side that its normals point to, whichever way it is wound. */
    nmti_vec3 normal =
        nmti_add(nmti_scale(face->normal.base, 3), nmti_add(face->normal.to1, face->normal.to2));
    float side = nmti_dot(nmti_cross(edge1, edge2), normal) < 0 ? -1.0f : 1.0f;

    nmti_vec2 a = surface->geometry.uvs[corner[0]], b = surface->geometry.uvs[corner[1]],
              c = surface->geometry.uvs[corner[2]];
    face->tangent.base =
        nmti_sub(nmti_scale(edge2, side * (b.x - a.x)), nmti_scale(edge1, side * (c.x - a.x)));
    face->bitangent.base =
        nmti_sub(nmti_scale(edge2, side * (b.y - a.y)), nmti_scale(edge1, side * (c.y - a.y)));
    rescale(&face->tangent.base, &face->bitangent.base);
}

static float largest_in(nmti_vec3 v)
{
    return fmaxf(fabsf(v.x), fmaxf(fabsf(v.y), fabsf(v.z)));
}

static nmti_mat3 scaled_to_one(nmti_mat3 m)
{
    float size = fmaxf(largest_in(m.x), fmaxf(largest_in(m.y), largest_in(m.z)));
    if (!(size > 1e-37f))
        return NMTI_MAT3_IDENTITY;
    return (nmti_mat3){nmti_scale(m.x, 1 / size), nmti_scale(m.y, 1 / size),
                       nmti_scale(m.z, 1 / size)};
}

nmti_mat3 nmti_normals_to_world(const nmti_surface *surface)
{
    return scaled_to_one(nmti_mat3_for_normals(scaled_to_one(surface->to_world.linear)));
}

nmti_mat3 nmti_normals_from_world(const nmti_surface *surface)
{
    return nmti_mat3_transpose(scaled_to_one(surface->to_world.linear));
}
