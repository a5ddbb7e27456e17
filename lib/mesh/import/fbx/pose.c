#include "mesh/import/fbx/pose.h"

#define METRES_PER_CENTIMETRE 0.01
#define SMALLEST_SCALE 1e-6f
#define ORDER_COUNT 6

static const char *const term_names[NMTI_FBX_TERM_COUNT] = {
    "Lcl Translation", "Lcl Rotation",  "Lcl Scaling",   "PreRotation", "PostRotation",
    "RotationOffset",  "RotationPivot", "ScalingOffset", "ScalingPivot"};

nmti_fbx_term nmti_fbx_term_of(nmti_bytes property)
{
    nmti_fbx_term term = 0;
    while (term < NMTI_FBX_TERM_COUNT && !nmti_fbx_equal(property, term_names[term]))
        term++;
    return term;
}

static nmti_vec3 vector_of(const nmti_fbx_object *model, const char *name, double fallback)
{
    const nmti_fbx_record *property = nmti_fbx_property(model, name);
    return (nmti_vec3){(float)nmti_fbx_number(property, NMTI_FBX_FIRST_VALUE, fallback),
                       (float)nmti_fbx_number(property, NMTI_FBX_FIRST_VALUE + 1, fallback),
                       (float)nmti_fbx_number(property, NMTI_FBX_FIRST_VALUE + 2, fallback)};
}

nmti_fbx_transform nmti_fbx_read_transform(const nmti_fbx_object *model)
{
    double order = nmti_fbx_scalar(model, "RotationOrder", 0);
    double inherit = nmti_fbx_scalar(model, "InheritType", NMTI_FBX_INHERIT_ALL);
    nmti_fbx_transform t = {
        .rotation_active = nmti_fbx_scalar(model, "RotationActive", 1) != 0 &&
                           nmti_fbx_scalar(model, "RotationSpaceForLimitOnly", 0) == 0,
        .rotation_order = order >= 0 && order < ORDER_COUNT ? (int)order : 0,
        .inherit = inherit == 0 || inherit == 2 ? (nmti_fbx_inherit)inherit : NMTI_FBX_INHERIT_ALL};
    for (nmti_fbx_term term = 0; term < NMTI_FBX_TERM_COUNT; term++)
        t.terms[term] = vector_of(model, term_names[term], term == NMTI_FBX_SCALING);
    return t;
}

static nmti_vec4 from_euler(nmti_vec3 degrees, int order)
{
    static const char axes[ORDER_COUNT][4] = {"xyz", "xzy", "yzx", "yxz", "zxy", "zyx"};
    const float angles[3] = {degrees.x, degrees.y, degrees.z};
    nmti_vec4 rotation = NMTI_NO_ROTATION;
    for (int step = 0; step < 3; step++) {
        int axis = axes[order][step] - 'x';
        if (angles[axis] == 0)
            continue;
        double half = angles[axis] / NMTI_DEGREES_PER_RADIAN / 2;
        float turn[3] = {0};
        turn[axis] = (float)sin(half);
        rotation =
            nmti_quaternion_mul((nmti_vec4){turn[0], turn[1], turn[2], (float)cos(half)}, rotation);
    }
    return rotation;
}

static nmti_vec3 times(nmti_vec3 a, nmti_vec3 b)
{
    return (nmti_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* The FBX SDK's T Roff Rp Rpre R Rpost^-1 Rp^-1 Soff Sp S Sp^-1, multiplied out. */
static nmti_pose local_pose(const nmti_fbx_transform *t)
{
    const nmti_vec3 *terms = t->terms, scale = terms[NMTI_FBX_SCALING];
    nmti_vec4 rotation =
        from_euler(terms[NMTI_FBX_ROTATION], t->rotation_active ? t->rotation_order : 0);
    if (t->rotation_active) {
        nmti_vec4 post = from_euler(terms[NMTI_FBX_POST_ROTATION], 0);
        rotation = nmti_quaternion_mul(rotation, (nmti_vec4){-post.x, -post.y, -post.z, post.w});
        rotation = nmti_quaternion_mul(from_euler(terms[NMTI_FBX_PRE_ROTATION], 0), rotation);
    }
    nmti_vec3 pivot = terms[NMTI_FBX_ROTATION_PIVOT], scaling_pivot = terms[NMTI_FBX_SCALING_PIVOT];
    nmti_vec3 inner = nmti_add(nmti_sub(terms[NMTI_FBX_SCALING_OFFSET], pivot),
                               nmti_sub(scaling_pivot, times(scale, scaling_pivot)));
    nmti_vec3 outer = nmti_add(nmti_add(terms[NMTI_FBX_ROTATION_OFFSET], pivot),
                               nmti_quaternion_apply(rotation, inner));
    return (nmti_pose){nmti_add(terms[NMTI_FBX_TRANSLATION], outer), scale, rotation};
}

static float not_zero(float scale)
{
    return fabsf(scale) < SMALLEST_SCALE ? SMALLEST_SCALE : scale;
}

nmti_fbx_placement nmti_fbx_place(const nmti_fbx_transform *transform, nmti_vec3 parent_scale,
                                  nmti_vec3 inherited_scale)
{
    nmti_pose own = local_pose(transform);
    bool ordinary = transform->inherit == NMTI_FBX_INHERIT_ALL;
    if (!ordinary)
        own.scale = times(own.scale, inherited_scale);
    if (transform->scale_is_undone)
        own.scale =
            (nmti_vec3){not_zero(own.scale.x), not_zero(own.scale.y), not_zero(own.scale.z)};
    nmti_fbx_placement placement = {
        {.scale = {1, 1, 1}, .rotation = NMTI_NO_ROTATION}, own, own.scale};
    if (ordinary)
        return placement;
    nmti_vec3 s = own.scale, p = parent_scale;
    if (transform->has_helper) {
        placement.helper.translation = own.translation;
        placement.helper.scale = (nmti_vec3){1 / p.x, 1 / p.y, 1 / p.z};
        placement.own.translation = (nmti_vec3){0};
    } else {
        placement.own.scale = (nmti_vec3){s.x / p.x, s.y / p.y, s.z / p.z};
    }
    return placement;
}

nmti_affine nmti_fbx_geometric_transform(const nmti_fbx_object *model)
{
    return nmti_pose_matrix((nmti_pose){vector_of(model, "GeometricTranslation", 0),
                                        vector_of(model, "GeometricScaling", 1),
                                        from_euler(vector_of(model, "GeometricRotation", 0), 0)});
}

nmti_affine nmti_fbx_axes_and_units(const nmti_fbx_file *file)
{
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    const nmti_fbx_object *root = file->objects;
    float metres = (float)(nmti_fbx_scalar(root, "UnitScaleFactor", 1) * METRES_PER_CENTIMETRE);
    if (!isnormal(metres) || metres < 0)
        metres = (float)METRES_PER_CENTIMETRE;
    float rows[9] = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            if (nmti_fbx_scalar(root, keys[row][0], row) == column)
                rows[3 * row + column] =
                    nmti_fbx_scalar(root, keys[row][1], 1) < 0 ? -metres : metres;
    nmti_mat3 linear = nmti_mat3_from_rows(rows);
    if (nmti_mat3_determinant(linear) == 0)
        linear = (nmti_mat3){{metres, 0, 0}, {0, metres, 0}, {0, 0, metres}};
    return (nmti_affine){.linear = linear};
}
