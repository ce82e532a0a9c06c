#include "preview/tracer.h"

#include "geometry/measure.h"
#include "preview/rgb.h"
#include <string.h>

#if ENSUE_EMBREE_VERSION >= 4
#include <embree4/rtcore.h>
typedef struct RTCRayQueryContext embree_context;
#else
#include <embree3/rtcore.h>
typedef struct RTCIntersectContext embree_context;
#endif

// Rays are much faster in one tree than through instances, so small meshes are put in a new tree
// each frame. A rigid mesh of at least this many triangles keeps a tree of its own.
enum { OWN_TREE_TRIANGLES = 8000 };

// Some builds of Embree abort on a ray that is not a number, or is huge even within an instance.
// Such rays are taken to miss.
static const float FARTHEST = 1e8f;

static inline int is_tame(float x, float y, float z) {
    return fabsf(x) + fabsf(y) + fabsf(z) < FARTHEST;
}

static bool is_tame_transform(const ens_affine *m) {
    return d3_length(m->x) + d3_length(m->y) + d3_length(m->z) + d3_length(m->origin) < FARTHEST;
}

typedef struct own_tree {
    RTCScene scene;
    ens_d3 centre; // of the mesh; its points are stored relative to this
} own_tree;

struct ens_tracer {
    const ens_stage *stage;
    RTCDevice device;
    RTCScene scene;    // its geometries are numbered as the parts
    own_tree *trees;   // one a part
    size_t tree_count; // since the stage may be gone before the tracer is
    ens_box box;
};

// What the filters are given. They get a pointer to the first member.
typedef struct query {
    embree_context embree;
    const ens_stage *stage;
    float (*passed)[ENS_PACKET];
} query;

#if ENSUE_EMBREE_VERSION >= 4
static void start_query(query *asked) { rtcInitRayQueryContext(&asked->embree); }

static void intersect_one(RTCScene scene, query *asked, struct RTCRayHit *ray) {
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = &asked->embree;
    rtcIntersect1(scene, ray, &arguments);
}

static void intersect(const int *valid, RTCScene scene, query *asked, struct RTCRayHit16 *rays) {
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.context = &asked->embree;
    arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
    rtcIntersect16(valid, scene, rays, &arguments);
}

static void occlude(const int *valid, RTCScene scene, query *asked, struct RTCRay16 *rays) {
    struct RTCOccludedArguments arguments;
    rtcInitOccludedArguments(&arguments);
    arguments.context = &asked->embree;
    rtcOccluded16(valid, scene, rays, &arguments);
}
#else
static void start_query(query *asked) { rtcInitIntersectContext(&asked->embree); }

static void intersect_one(RTCScene scene, query *asked, struct RTCRayHit *ray) {
    rtcIntersect1(scene, &asked->embree, ray);
}

static void intersect(const int *valid, RTCScene scene, query *asked, struct RTCRayHit16 *rays) {
    asked->embree.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
    rtcIntersect16(valid, scene, &asked->embree, rays);
}

static void occlude(const int *valid, RTCScene scene, query *asked, struct RTCRay16 *rays) {
    rtcOccluded16(valid, scene, &asked->embree, rays);
}
#endif

static uint32_t part_of(unsigned instance, unsigned geometry) {
    if (geometry == RTC_INVALID_GEOMETRY_ID)
        return ENS_NONE;
    return instance != RTC_INVALID_GEOMETRY_ID ? instance : geometry;
}

// A packet of any width is laid out as one ray or hit would be, with each field repeated.
#define LANE_OF(packet, width, layout, field, type, lane)                                          \
    (((const type *)(packet))[offsetof(struct layout, field) / sizeof(type) * (width) + (lane)])

static ens_ray_hit filtered_hit(const struct RTCFilterFunctionNArguments *call, unsigned lane) {
    const unsigned geometry = LANE_OF(call->hit, call->N, RTCHit, geomID, unsigned, lane);
    return (ens_ray_hit){part_of(call->context->instID[0], geometry),
                         LANE_OF(call->hit, call->N, RTCHit, primID, unsigned, lane),
                         LANE_OF(call->hit, call->N, RTCHit, u, float, lane),
                         LANE_OF(call->hit, call->N, RTCHit, v, float, lane)};
}

static void skip_holes(const struct RTCFilterFunctionNArguments *call) {
    const query *asked = (const query *)call->context;
    for (unsigned lane = 0; lane < call->N; lane++) {
        if (!call->valid[lane])
            continue;
        const ens_ray_hit hit = filtered_hit(call, lane);
        if (ens_is_cut_out(asked->stage, &hit))
            call->valid[lane] = 0;
    }
}

// Keeps the darkest layer, since Embree may report layers in any order and more than once.
static void dim_light(const struct RTCFilterFunctionNArguments *call) {
    const query *asked = (const query *)call->context;
    for (unsigned lane = 0; lane < call->N; lane++) {
        if (!call->valid[lane])
            continue;
        const ens_ray_hit hit = filtered_hit(call, lane);
        const ens_v3 through = ens_light_through(asked->stage, &hit);
        if (rgb_peak(through) <= 0)
            continue;
        const unsigned ray = LANE_OF(call->ray, call->N, RTCRay, id, unsigned, lane);
        for (int c = 0; c < 3; c++)
            asked->passed[c][ray] = ens_minf(asked->passed[c][ray], v3_at(through, c));
        call->valid[lane] = 0;
    }
}

static ensue_status check_device(ensue_context *context, RTCDevice device) {
    const enum RTCError error = rtcGetDeviceError(device);
    if (error == RTC_ERROR_NONE)
        return ENSUE_OK;
    if (error == RTC_ERROR_OUT_OF_MEMORY)
        return ENSUE_NO_MEMORY;
    return ens_fail(context, ENSUE_FAILED,
                    "the preview's ray tracer, Embree, failed with error %d; write a scene file "
                    "and view that instead",
                    (int)error);
}

static void attach(RTCScene scene, RTCGeometry geometry, size_t number) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, (unsigned)number);
    rtcReleaseGeometry(geometry);
}

// Failures are left for check_device to find.
static void attach_triangles(RTCDevice device, RTCScene scene, const ens_part *part,
                             const ens_affine *placement, size_t number) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    if (!geometry)
        return;
    ens_v3 *points = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                             sizeof *points, part->mesh.point_count);
    for (uint32_t i = 0; points && i < part->mesh.point_count; i++)
        points[i] = to_v3(affine_point(placement, to_d3(part->mesh.points[i])));
    const size_t stride = sizeof *part->triangles.points;
    void *indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                            stride, part->triangles.count);
    if (indices)
        memcpy(indices, part->triangles.points, stride * part->triangles.count);
    if (part->lets_light_through) {
        rtcSetGeometryIntersectFilterFunction(geometry, skip_holes);
        rtcSetGeometryOccludedFilterFunction(geometry, dim_light);
    }
    attach(scene, geometry, number);
}

static void attach_instance(ens_tracer *tracer, size_t number) {
    const ens_part *part = &tracer->stage->parts[number];
    own_tree *tree = &tracer->trees[number];
    if (!tree->scene) {
        tree->scene = rtcNewScene(tracer->device);
        if (!tree->scene)
            return;
        tree->centre = to_d3(box_centre(ens_mesh_box(&part->mesh)));
        const ens_affine centring = affine_rigid(quat_identity(), d3_neg(tree->centre));
        attach_triangles(tracer->device, tree->scene, part, &centring, 0);
        rtcCommitScene(tree->scene);
    }
    RTCGeometry instance = rtcNewGeometry(tracer->device, RTC_GEOMETRY_TYPE_INSTANCE);
    if (!instance)
        return;
    const ens_affine *to_stage = &part->to_stage;
    const ens_v3 columns[4] = {to_v3(to_stage->x), to_v3(to_stage->y), to_v3(to_stage->z),
                               to_v3(affine_point(to_stage, tree->centre))};
    rtcSetGeometryInstancedScene(instance, tree->scene);
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
    attach(tracer->scene, instance, number);
}

static void destroy(void *thing) {
    ens_tracer *tracer = thing;
    if (tracer->scene)
        rtcReleaseScene(tracer->scene);
    for (size_t i = 0; i < tracer->tree_count; i++)
        if (tracer->trees[i].scene)
            rtcReleaseScene(tracer->trees[i].scene);
    rtcReleaseDevice(tracer->device);
}

ensue_status ens_tracer_create(ensue_context *context, ens_arena *arena, const ens_stage *stage,
                               ens_tracer **tracer) {
    ens_tracer *made = ENS_NEW(arena, ens_tracer, 1);
    own_tree *trees = ENS_NEW(arena, own_tree, stage->part_count);
    if (!made || !trees)
        return ENSUE_NO_MEMORY;
    // A tree built by one thread is always the same, and so is which of two coincident faces wins.
    *made = (ens_tracer){.stage = stage,
                         .device = rtcNewDevice("threads=1"),
                         .trees = trees,
                         .tree_count = stage->part_count};
    if (!made->device)
        return ens_fail(context, ENSUE_FAILED,
                        "the preview's ray tracer, Embree, does not start on this machine; write "
                        "a scene file and view that instead");
    *tracer = made;
    return ens_arena_defer(arena, destroy, made);
}

ensue_status ens_tracer_update(ensue_context *context, ens_tracer *tracer) {
    if (tracer->scene)
        rtcReleaseScene(tracer->scene);
    tracer->scene = rtcNewScene(tracer->device);
    ENS_TRY(check_device(context, tracer->device));
    for (size_t i = 0; i < tracer->stage->part_count; i++) {
        const ens_part *part = &tracer->stage->parts[i];
        ens_affine inverse;
        if (!part->visible)
            continue;
        if (ens_keeps_its_mesh(part->object) && part->triangles.count >= OWN_TREE_TRIANGLES &&
            affine_invert(&part->to_stage, &inverse) && is_tame_transform(&part->to_stage) &&
            is_tame_transform(&inverse))
            attach_instance(tracer, i);
        else
            attach_triangles(tracer->device, tracer->scene, part, &part->to_stage, i);
        ENS_TRY(check_device(context, tracer->device));
    }
    rtcCommitScene(tracer->scene);
    ENS_TRY(check_device(context, tracer->device));
    struct RTCBounds bounds;
    rtcGetSceneBounds(tracer->scene, &bounds);
    tracer->box = (ens_box){{bounds.lower_x, bounds.lower_y, bounds.lower_z},
                            {bounds.upper_x, bounds.upper_y, bounds.upper_z}};
    return ENSUE_OK;
}

ens_box ens_tracer_box(const ens_tracer *tracer) { return tracer->box; }

ens_ray_hit ens_trace(const ens_tracer *tracer, ens_ray ray) {
    if (!is_tame(ray.origin.x, ray.origin.y, ray.origin.z) ||
        !is_tame(ray.direction.x, ray.direction.y, ray.direction.z))
        return (ens_ray_hit){ENS_NONE};
    struct RTCRayHit one = {
        .ray = {.org_x = ray.origin.x,
                .org_y = ray.origin.y,
                .org_z = ray.origin.z,
                .dir_x = ray.direction.x,
                .dir_y = ray.direction.y,
                .dir_z = ray.direction.z,
                .tfar = INFINITY,
                .mask = UINT32_MAX},
        .hit = {.geomID = RTC_INVALID_GEOMETRY_ID, .instID = {RTC_INVALID_GEOMETRY_ID}}};
    query asked = {.stage = tracer->stage};
    start_query(&asked);
    intersect_one(tracer->scene, &asked, &one);
    return (ens_ray_hit){part_of(one.hit.instID[0], one.hit.geomID), one.hit.primID, one.hit.u,
                         one.hit.v, one.ray.tfar};
}

// Without AVX-512, Embree 3 ignores `valid`, and skips only the rays that end before they start.
static void load_rays(const ens_packet *packet, struct RTCRay16 *rays, int valid[ENS_PACKET]) {
    for (int lane = 0; lane < ENS_PACKET; lane++) {
        const int counts =
            (lane < packet->count) &
            is_tame(packet->origin[0][lane], packet->origin[1][lane], packet->origin[2][lane]) &
            is_tame(packet->direction[0][lane], packet->direction[1][lane],
                    packet->direction[2][lane]);
        valid[lane] = -counts;
        rays->org_x[lane] = packet->origin[0][lane];
        rays->org_y[lane] = packet->origin[1][lane];
        rays->org_z[lane] = packet->origin[2][lane];
        rays->dir_x[lane] = packet->direction[0][lane];
        rays->dir_y[lane] = packet->direction[1][lane];
        rays->dir_z[lane] = packet->direction[2][lane];
        rays->tnear[lane] = counts ? 0 : INFINITY;
        rays->tfar[lane] = counts ? packet->reach[lane] : FARTHEST;
        rays->time[lane] = 0;
        rays->mask[lane] = UINT32_MAX;
        rays->id[lane] = (unsigned)lane;
        rays->flags[lane] = 0;
    }
}

void ens_trace_packet(const ens_tracer *tracer, const ens_packet *packet,
                      ens_ray_hit hits[ENS_PACKET]) {
    _Alignas(64) int valid[ENS_PACKET];
    struct RTCRayHit16 rays;
    load_rays(packet, &rays.ray, valid);
    for (int lane = 0; lane < ENS_PACKET; lane++) {
        rays.hit.geomID[lane] = rays.hit.instID[0][lane] = RTC_INVALID_GEOMETRY_ID;
        rays.hit.primID[lane] = 0;
        rays.hit.u[lane] = rays.hit.v[lane] = 0;
    }
    query asked = {.stage = tracer->stage};
    start_query(&asked);
    intersect(valid, tracer->scene, &asked, &rays);
    for (int lane = 0; lane < packet->count; lane++)
        hits[lane] = (ens_ray_hit){part_of(rays.hit.instID[0][lane], rays.hit.geomID[lane]),
                                   rays.hit.primID[lane], rays.hit.u[lane], rays.hit.v[lane],
                                   rays.ray.tfar[lane]};
}

void ens_trace_light(const ens_tracer *tracer, const ens_packet *packet,
                     float passed[3][ENS_PACKET]) {
    _Alignas(64) int valid[ENS_PACKET];
    struct RTCRay16 rays;
    load_rays(packet, &rays, valid);
    for (int c = 0; c < 3; c++)
        for (int lane = 0; lane < ENS_PACKET; lane++)
            passed[c][lane] = 1;
    query asked = {.stage = tracer->stage, .passed = passed};
    start_query(&asked);
    occlude(valid, tracer->scene, &asked, &rays);
    for (int c = 0; c < 3; c++)
        for (int lane = 0; lane < ENS_PACKET; lane++)
            passed[c][lane] *= rays.tfar[lane] < 0 ? 0.0f : 1.0f;
}
