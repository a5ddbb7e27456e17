/* The build defines NMTI_EMBREE as the major version of the headers that it found, if any. */
#include "trace/embree.h"

#ifdef NMTI_EMBREE

#include "platform/system.h"

#include <stdio.h>
#include <string.h>

#if NMTI_EMBREE == 3
#include <embree3/rtcore.h>
#define LIBRARY "libembree3.so.3"
#else
#include <embree4/rtcore.h>
#define LIBRARY "libembree4.so.4"
#endif

/* Above this, the tree refers to vertices instead of copying them, and takes half the memory. */
#define COMPACT_TRIANGLES 6000000

_Static_assert(offsetof(nmti_packet, group) == offsetof(struct RTCRayHit16, ray.id) &&
                   offsetof(nmti_packet, mesh) == offsetof(struct RTCRayHit16, hit.geomID) &&
                   sizeof(nmti_packet) >= sizeof(struct RTCRayHit16),
               "a packet is laid out as Embree's");

// clang-format off
#define FUNCTIONS(X) \
    X(NewDevice) X(ReleaseDevice) X(GetDeviceError) X(GetDeviceProperty) X(NewScene) \
    X(ReleaseScene) X(SetSceneFlags) X(SetSceneBuildQuality) X(CommitScene) X(NewGeometry) \
    X(ReleaseGeometry) X(SetSharedGeometryBuffer) X(SetGeometryUserData) \
    X(SetGeometryIntersectFilterFunction) X(CommitGeometry) X(AttachGeometryByID) \
    X(SetGeometryBuildQuality) X(Intersect4) X(Intersect8) X(Intersect16) X(Occluded4) \
    X(Occluded8) X(Occluded16) X(PointQuery)
// clang-format on

struct nmti_embree {
#define POINTER(name) __typeof__(rtc##name) *(name);
    FUNCTIONS(POINTER)
    RTCDevice device;
    RTCScene scene;
    uint32_t width; /* of the widest packet that this CPU traces at once */
};

bool nmti_embree_load(nmti_task *task)
{
    const char *fault = nmti_os_load_library(LIBRARY);
    return !fault || nmti_fail(task, NMT_ERR_IO, "baking needs Embree: %s; install it", fault);
}

static bool find_function(nmti_task *task, const char *name, void *pointer)
{
    void *found = nmti_os_find_function(LIBRARY, name);
    memcpy(pointer, &found, sizeof found);
    return found || nmti_fail(task, NMT_ERR_IO, LIBRARY " lacks %s; install Embree again", name);
}

static bool check_device(nmti_task *task, const nmti_embree *e)
{
    enum RTCError error = e->GetDeviceError(e->device);
    if (error == RTC_ERROR_OUT_OF_MEMORY)
        return nmti_out_of_memory(task);
    return (e->device && error == RTC_ERROR_NONE) ||
           nmti_fail(task, NMT_ERR_INTERNAL, "Embree failed with error %d", (int)error);
}

static void release(void *self)
{
    nmti_embree *e = self;
    if (e->scene)
        e->ReleaseScene(e->scene);
    e->ReleaseDevice(e->device);
}

static void skip_other_groups(const struct RTCFilterFunctionNArguments *args)
{
    const nmti_world_mesh *mesh = args->geometryUserPtr;
    const size_t row = offsetof(nmti_packet, group) / sizeof(float[NMTI_PACKET]);
    const uint32_t *groups = (const uint32_t *)args->ray + row * args->N;
    for (unsigned i = 0; i < args->N; i++)
        if (args->valid[i] && !nmti_group_sees(groups[i], mesh->group))
            args->valid[i] = 0;
}

static void attach(const nmti_embree *e, const nmti_world_mesh *mesh, unsigned number,
                   enum RTCBuildQuality quality)
{
    const nmti_geometry *source = &mesh->surface->geometry;
    RTCGeometry geometry = e->NewGeometry(e->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    if (!geometry)
        return;
    e->SetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                               mesh->positions, 0, sizeof(nmti_vec3), source->vertex_count);
    e->SetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               source->indices, 0, 3 * sizeof(uint32_t), source->triangle_count);
    if (mesh->group != NMTI_ALL_GROUPS) {
        e->SetGeometryUserData(geometry, (void *)mesh);
        e->SetGeometryIntersectFilterFunction(geometry, skip_other_groups);
    }
    e->SetGeometryBuildQuality(geometry, quality);
    e->CommitGeometry(geometry);
    e->AttachGeometryByID(e->scene, geometry, number);
    e->ReleaseGeometry(geometry);
}

static bool open_device(nmti_task *task, nmti_embree *e)
{
#define FIND(name) find_function(task, "rtc" #name, &e->name) &&
    if (!nmti_embree_load(task) || !(FUNCTIONS(FIND) true))
        return false;
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%d", task->job.threads);
    e->device = e->NewDevice(settings);
    if ((e->device && !nmti_defer(task, release, e)) || !check_device(task, e))
        return false;
    e->width = e->GetDeviceProperty(e->device, RTC_DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED)  ? 16
               : e->GetDeviceProperty(e->device, RTC_DEVICE_PROPERTY_NATIVE_RAY8_SUPPORTED) ? 8
                                                                                            : 4;
    return true;
}

nmti_embree *nmti_embree_build(nmti_task *task, const nmti_world_mesh *meshes, size_t count,
                               bool many_rays)
{
    nmti_embree *e = NMTI_NEW(task, nmti_embree);
    if (!e || !open_device(task, e))
        return NULL;
    enum RTCBuildQuality quality = many_rays ? RTC_BUILD_QUALITY_MEDIUM : RTC_BUILD_QUALITY_LOW;
    uint64_t triangles = 0;
    e->scene = e->NewScene(e->device);
    for (size_t i = 0; e->scene && i < count; i++) {
        triangles += meshes[i].surface->geometry.triangle_count;
        attach(e, &meshes[i], (unsigned)i, quality);
    }
    if (!check_device(task, e))
        return NULL;
    /* Robust: no ray slips between two triangles. */
    e->SetSceneFlags(e->scene, RTC_SCENE_FLAG_ROBUST |
                                   (triangles > COMPACT_TRIANGLES ? RTC_SCENE_FLAG_COMPACT : 0));
    e->SetSceneBuildQuality(e->scene, quality);
    e->CommitScene(e->scene);
    return check_device(task, e) ? e : NULL;
}

/* Embree's faster path for coherent rays can slip through an edge that lies in a plane of the axes,
 * if a direction is almost in that plane too. */
static bool may_be_coherent(const float *directions, size_t count)
{
    bool slips = false;
    for (size_t i = 0; i < count; i++)
        slips |= directions[i] != 0 && fabsf(directions[i]) < 1e-6f;
    return !slips;
}

/* `rays` is a packet of the device's width. */
static void cast_native(const nmti_embree *e, const int *valid, void *rays, bool any_hit)
{
    const size_t row = offsetof(nmti_packet, direction) / sizeof(float[NMTI_PACKET]);
    bool coherent =
        !any_hit && may_be_coherent((float *)rays + row * e->width, 3 * (size_t)e->width);
#if NMTI_EMBREE == 3
    struct RTCIntersectContext closest, any;
    rtcInitIntersectContext(&closest);
    rtcInitIntersectContext(&any);
    if (coherent)
        closest.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
#define CALL(name, how) e->name(valid, e->scene, &(how), rays)
#else
    struct RTCIntersectArguments closest;
    struct RTCOccludedArguments any;
    rtcInitIntersectArguments(&closest);
    rtcInitOccludedArguments(&any);
    if (coherent)
        closest.flags = RTC_RAY_QUERY_FLAG_COHERENT;
#define CALL(name, how) e->name(valid, e->scene, rays, &(how))
#endif
    if (e->width == 16)
        any_hit ? CALL(Occluded16, any) : CALL(Intersect16, closest);
    else if (e->width == 8)
        any_hit ? CALL(Occluded8, any) : CALL(Intersect8, closest);
    else
        any_hit ? CALL(Occluded4, any) : CALL(Intersect4, closest);
}

/* Embree would trace the rays of a packet that is too wide for the CPU one at a time. */
static void cast_in_parts(const nmti_embree *e, const int *valid, nmti_packet *rays, bool any_hit)
{
    const size_t row = NMTI_PACKET * sizeof(float), part_row = e->width * sizeof(float);
    const size_t rows = (any_hit ? sizeof(struct RTCRay16) : sizeof(struct RTCRayHit16)) / row;
    for (size_t first = 0; first < NMTI_PACKET; first += e->width) {
        _Alignas(64) uint8_t part[sizeof *rays];
        uint8_t *whole = (uint8_t *)rays + first * sizeof(float);
        for (size_t i = 0; i < rows; i++)
            for (size_t at = 0; at < part_row; at += 16)
                memcpy(part + i * part_row + at, whole + i * row + at, 16);
        cast_native(e, valid + first, part, any_hit);
        for (size_t i = offsetof(nmti_packet, end) / row; i < rows; i++)
            for (size_t at = 0; at < part_row; at += 16)
                memcpy(whole + i * row + at, part + i * part_row + at, 16);
    }
}

static nmti_lanes cast(const nmti_embree *e, nmti_packet *rays, nmti_lanes lanes, bool any_hit)
{
    _Alignas(64) int valid[NMTI_PACKET];
    for (int i = 0; i < NMTI_PACKET; i++) {
        valid[i] = -(int)(lanes >> i & 1);
        rays->time[i] = 0, rays->flags[i] = 0;
        rays->mask[i] = UINT32_MAX, rays->mesh[i] = NMTI_MISS;
    }
    if (e->width == NMTI_PACKET)
        cast_native(e, valid, rays, any_hit);
    else
        cast_in_parts(e, valid, rays, any_hit);
    nmti_lanes hit = 0;
    for (int i = 0; i < NMTI_PACKET; i++)
        hit |= (nmti_lanes)(any_hit ? rays->end[i] < 0 : rays->mesh[i] != NMTI_MISS) << i;
    return hit & lanes;
}

nmti_lanes nmti_embree_intersect(const nmti_embree *scene, nmti_packet *rays, nmti_lanes lanes)
{
    return cast(scene, rays, lanes, false);
}

nmti_lanes nmti_embree_occluded(const nmti_embree *scene, nmti_packet *rays, nmti_lanes lanes)
{
    return cast(scene, rays, lanes, true);
}

typedef struct visitor {
    nmti_triangle_fn *visit;
    void *self;
} visitor;

static bool visit_triangle(struct RTCPointQueryFunctionArguments *args)
{
    const visitor *v = args->userPtr;
    v->visit(v->self, args->geomID, args->primID);
    return false;
}

void nmti_embree_nearby(const nmti_embree *scene, nmti_vec3 centre, float radius,
                        nmti_triangle_fn *visit, void *self)
{
    struct RTCPointQuery query = {centre.x, centre.y, centre.z, 0, radius};
    struct RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    scene->PointQuery(scene->scene, &query, &context, visit_triangle, &(visitor){visit, self});
}

#else

bool nmti_embree_load(nmti_task *task)
{
    return nmti_fail(task, NMT_ERR_IO,
                     "this build cannot bake, as it was made without Embree; install "
                     "libembree-dev and build again");
}

nmti_embree *nmti_embree_build(nmti_task *task, const nmti_world_mesh *meshes, size_t count,
                               bool many_rays)
{
    (void)meshes, (void)count, (void)many_rays;
    nmti_embree_load(task);
    return NULL;
}

/* No scene can be built, so these three are never reached. */

nmti_lanes nmti_embree_intersect(const nmti_embree *scene, nmti_packet *rays, nmti_lanes lanes)
{
    (void)scene, (void)rays, (void)lanes;
    return 0;
}

nmti_lanes nmti_embree_occluded(const nmti_embree *scene, nmti_packet *rays, nmti_lanes lanes)
{
    return nmti_embree_intersect(scene, rays, lanes);
}

void nmti_embree_nearby(const nmti_embree *scene, nmti_vec3 centre, float radius,
                        nmti_triangle_fn *visit, void *self)
{
    (void)scene, (void)centre, (void)radius, (void)visit, (void)self;
}

#endif
