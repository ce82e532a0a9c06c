#include "formats/extent.h"

#include <string.h>

static const double FARTHEST = 1e15; // metres

typedef struct limited {
    const char *path;
    ens_pose_fn pose;
    void *state;
    const ens_v3 *points; // the object's own
    float largest;        // of their coordinates
} limited;

// The bits of floats without their signs sort as the floats do, with NaN last.
static float largest_coordinate(const ens_mesh *mesh) {
    const float *values = (const float *)mesh->points;
    int32_t most = 0;
    for (size_t i = 0; i < (size_t)mesh->point_count * 3; i++) {
        int32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        bits &= INT32_MAX;
        most = bits > most ? bits : most;
    }
    float largest;
    memcpy(&largest, &most, sizeof largest);
    return largest;
}

static bool is_near(float largest, const ens_affine *to_world) {
    bool near = largest <= FARTHEST;
    for (int axis = 0; axis < 3; axis++) {
        const double stretch = fabs(d3_at(to_world->x, axis)) + fabs(d3_at(to_world->y, axis)) +
                               fabs(d3_at(to_world->z, axis));
        near &= stretch <= FARTHEST &&
                stretch * largest + fabs(d3_at(to_world->origin, axis)) <= FARTHEST;
    }
    return near;
}

static ensue_status fail_too_far(ensue_context *context, const char *path, const char *name) {
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "%s: %s reaches over %g m from the origin; check its points, scale and keys",
                    path, name, FARTHEST);
}

static ensue_status pose_limited(ensue_context *context, const ens_object *object, double time,
                                 ens_arena *arena, ens_pose *pose) {
    const limited *own = object->state;
    ens_object inner = *object;
    inner.pose = own->pose;
    inner.state = own->state;
    ENS_TRY(inner.pose(context, &inner, time, arena, pose));
    const float largest =
        pose->mesh.points == own->points ? own->largest : largest_coordinate(&pose->mesh);
    return is_near(largest, &pose->to_world) ? ENSUE_OK
                                             : fail_too_far(context, own->path, object->name);
}

ensue_status ens_limit_extent(ensue_context *context, ens_arena *arena, const char *path,
                              ens_object *object) {
    const float largest = largest_coordinate(&object->mesh);
    if (!is_near(largest, &object->to_world))
        return fail_too_far(context, path, object->name);
    if (!object->pose)
        return ENSUE_OK;
    limited *own = ENS_NEW(arena, limited, 1);
    path = ens_text_copy(arena, path, strlen(path));
    if (!own || !path)
        return ENSUE_NO_MEMORY;
    *own = (limited){path, object->pose, object->state, object->mesh.points, largest};
    object->pose = pose_limited;
    object->state = own;
    return ENSUE_OK;
}
