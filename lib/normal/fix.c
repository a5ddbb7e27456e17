#include "normal/fix.h"

#include "image/format.h"
#include "image/samples.h"
#include "image/srgb.h"
#include "normal/effect.h"
#include "normal/fix_kernel.h"

#include <inttypes.h>

#define LEVEL_DEGREES 0.5    /* rounding leaves a levelled map this far from level */
#define CONSTANT_RANGE 0.01f /* one step of 8 bits */

static bool has_constant_z(const nmti_picture *picture, const nmti_census *census)
{
    bool constant = census->most[2] - census->least[2] < CONSTANT_RANGE;
    bool roughly_full = picture->metadata.lossy && census->steep * 1000 > census->vectors &&
                        census->steep_with_full_z * 10 > census->steep * 8;
    /* Where no vector is tilted, the fault is its length. */
    bool tilts = census->longest > census->shortest + 2 * NMTI_LENGTH_TOLERANCE;
    return census->wrong_length > 0 && tilts && (constant || roughly_full);
}

static nmti_z_fault z_fault(const nmti_picture *picture, const nmti_verdict *verdict)
{
    switch (verdict->encoding) {
    case NMT_ENCODING_RG:
        return verdict->data_in_blue ? NMTI_Z_OTHER_DATA : NMTI_Z_MISSING;
    case NMT_ENCODING_AG:
    case NMT_ENCODING_RA:
        return NMTI_Z_PACKED;
    case NMT_ENCODING_RGB_Z01:
        return NMTI_Z_UNSIGNED;
    default:
        return has_constant_z(picture, &verdict->census) ? NMTI_Z_CONSTANT : NMTI_Z_SOUND;
    }
}

nmti_faults nmti_faults_of(const nmti_picture *picture, const nmti_verdict *verdict,
                           nmt_space space)
{
    const nmti_census *census = &verdict->census;
    nmti_faults faults = {.gamma = verdict->gamma,
                          .swapped_xy = verdict->swapped_xy,
                          .not_finite = census->not_finite};
    /* A GPU texture has two channels on purpose, and its shader rebuilds a Z that fits. */
    bool two_channels = nmti_encoding_rebuilds_z(verdict->encoding);
    if (two_channels && !verdict->data_in_blue && picture->format && picture->format->texture)
        return faults;
    if (space == NMT_SPACE_TANGENT) {
        faults.z = z_fault(picture, verdict);
        faults.backward = census->backward;
    }
    faults.wrong_length = faults.z == NMTI_Z_CONSTANT ? 0 : census->wrong_length;
    return faults;
}

static void note_count(nmti_task *task, const char *done, uint64_t count, const char *which)
{
    if (count)
        nmti_note(task, "%s %" PRIu64 " texel%s %s", done, count, count == 1 ? "" : "s", which);
}

static void note_repairs(nmti_task *task, const nmti_faults *faults)
{
    static const char *const z_repairs[] = {
        [NMTI_Z_MISSING] = "rebuilt the missing Z from X and Y",
        [NMTI_Z_PACKED] = "moved the direction in alpha back to its channel, and rebuilt Z",
        [NMTI_Z_UNSIGNED] = "repacked Z, which blue held as 0..1",
        [NMTI_Z_CONSTANT] = "rebuilt Z from X and Y, as blue was constant",
        [NMTI_Z_OTHER_DATA] = "replaced the other data in blue with Z"};
    if (faults->gamma)
        nmti_note(task, "undid the gamma baked into the samples (%s)",
                  nmt_gamma_names[faults->gamma]);
    if (faults->swapped_xy)
        nmti_note(task, "put red and green back in their places");
    if (faults->z)
        nmti_note(task, "%s", z_repairs[faults->z]);
    note_count(task, "replaced", faults->not_finite, "of NaN or infinity");
    note_count(task, "reversed Z in", faults->backward, "that pointed into the surface");
    note_count(task, "normalised", faults->wrong_length, "of the wrong length");
}

typedef struct float_repair {
    nmti_repair how;
    nmti_layout layout;
} float_repair;

static bool repair_packed_floats(void *self, const nmti_band *in, nmti_band *out, void *scratch)
{
    (void)out;
    const float_repair *m = self;
    nmti_unpack_row_fn *unpack = nmti_choose_unpack_row();
    nmti_repair_vectors_fn *repair = NMTI_CHOOSE(nmti_repair_vectors);
    size_t pitch = nmti_plane_pitch(m->layout.width);
    const float *planes = scratch;
    for (uint32_t row = 0; row < in->rows; row++) {
        float *samples = (float *)nmti_band_row(in, row);
        unpack(m->layout, NMTI_CENTRED, samples, scratch, pitch);
        repair(&m->how, nmti_vectors_at(scratch, m->layout.width, in->y + row));
        for (size_t x = 0; x < m->layout.width; x++, samples += m->layout.channels)
            for (size_t c = 0; c < 3; c++)
                if (planes[c * pitch + x] != 2 * samples[c] - 1)
                    samples[c] = planes[c * pitch + x] * 0.5f + 0.5f;
    }
    return true;
}

/* Decoding rounds packed 32-bit floats, so they are repaired where they lie, and the rest stay. */
static bool add_repair(nmti_map *map, nmti_repair how)
{
    nmti_layout layout = map->stream.layout;
    if (layout.type != NMT_F32 || layout.channels < 3 || map->encoding != NMT_ENCODING_RGB)
        return nmti_map_edit(map, NMTI_CHOOSE(nmti_repair_vectors), &how, sizeof how);
    float_repair *self = NMTI_NEW(map->stream.task, float_repair);
    if (!self)
        return false;
    *self = (float_repair){how, layout};
    map->edited = true;
    size_t planes = nmti_row_size(nmti_planar_layout(layout.width, 1, layout.channels));
    return nmti_stream_add(&map->stream,
                           (nmti_step){repair_packed_floats, .self = self, .scratch_size = planes});
}

bool nmti_map_fix(nmti_map *map, nmti_picture *picture, const nmti_verdict *verdict)
{
    nmti_faults faults = nmti_faults_of(picture, verdict, map->space);
    note_repairs(picture->task, &faults);
    if (verdict->reversed_red) {
        nmti_note(picture->task, "flipped red, which pointed left");
        nmti_map_turn(map, (nmt_axes){{-1, 2, 3}});
    }
    if (faults.gamma)
        map->edited = true;
    if (!nmti_stream_undo_gamma(&map->stream, faults.gamma))
        return false;
    if (!faults.z && !faults.not_finite && !faults.wrong_length && !faults.backward)
        return true;
    nmti_repair how = {.tangent = map->space == NMT_SPACE_TANGENT,
                       .rebuild_z = faults.z == NMTI_Z_CONSTANT,
                       .background = map->encoding == NMT_ENCODING_SIGNED ? 0 : -1};
    return add_repair(map, how);
}

bool nmti_map_level(nmti_map *map, const nmti_verdict *verdict)
{
    nmti_task *task = map->stream.task;
    nmti_vec3 mean;
    double degrees = nmti_mean_tilt(&verdict->census, &mean);
    if (map->space != NMT_SPACE_TANGENT)
        return nmti_refuse(task, NMT_ERR_KIND, NMTI_TRY(NMTI_REMOVE(LEVEL)),
                           "only a tangent-space map can be levelled");
    if (degrees < LEVEL_DEGREES)
        return true;
    nmti_note(task, "removed a tilt of %.0f degrees", degrees);
    /* The shortest turn that takes the mean to +Z. */
    float k = 1 / (1 + mean.z), x = mean.x, y = mean.y;
    const float rows[9] = {1 - k * x * x, -k * x * y, -x, -k * x * y, 1 - k * y * y, -y, x, y,
                           mean.z};
    return nmti_map_transform(map, nmti_mat3_from_rows(rows));
}
