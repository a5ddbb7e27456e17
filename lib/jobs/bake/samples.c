#include "jobs/bake/samples.h"

#include "space/frame.h"

static void apply_normal_textures(const nmti_baker *b, nmti_bake_samples *s, nmti_lanes lanes)
{
    nmti_face_points on_high = {.lanes = lanes};
    NMTI_EACH_LANE (i, lanes) {
        const nmti_hit *hit = &s->hits[i];
        on_high.surfaces[i] = b->high.world.meshes[hit->mesh].surface;
        on_high.triangles[i] = hit->triangle;
        on_high.weights[0][i] = hit->weights.x, on_high.weights[1][i] = hit->weights.y;
        nmti_packet_set(s->normals, (int)i,
                        nmti_look_normal(&b->looks[hit->mesh], on_high.surfaces[i], hit));
    }
    b->turn(&on_high, NMT_FRAME_AUTO, NMTI_TANGENT_TO_WORLD, s->normals);
}

void nmti_bake_samples_trace(const nmti_baker *b, nmti_bake_samples *s)
{
    nmti_lanes textured = 0;
    s->found = nmti_project(&b->projector, s->probes, s->on_low.lanes, s->hits);
    NMTI_EACH_LANE (i, s->on_low.lanes & ~s->found) {
        const nmti_surface *surface = s->on_low.surfaces[i];
        nmti_triple normals =
            nmti_corners_of(surface->geometry.normals,
                            surface->geometry.indices + 3 * (size_t)s->on_low.triangles[i]);
        nmti_vec3 normal = nmti_mat3_apply(nmti_normals_to_world(surface),
                                           nmti_corners_mix(normals, s->probes[i].weights));
        s->hits[i] =
            (nmti_hit){.point = s->probes[i].point, .normal = nmti_unit_or(normal, NMTI_FLAT)};
    }
    NMTI_EACH_LANE (i, s->on_low.lanes) {
        nmti_packet_set(s->normals, (int)i, s->hits[i].normal);
        textured |= (nmti_lanes)(b->looks[s->hits[i].mesh].normals.image != NULL) << i;
    }
    if (textured & s->found)
        apply_normal_textures(b, s, textured & s->found);
}

void nmti_bake_samples_turn(const nmti_baker *b, const nmti_bake_samples *s, nmti_turn turn,
                            float vectors[3][NMTI_PACKET])
{
    memcpy(vectors, s->normals, sizeof s->normals);
    b->turn(&s->on_low, b->opts.basis.frame, turn, vectors);
}
