#include "effects/liquid/course.h"

// A point has popped if it is still this many cells off a straight line when the step has been
// halved this often. Halving a smooth move quarters that, and halving a pop leaves it as it was.
static const float POP = 0.25f;
enum { HALVINGS = 10 };
// In sizes of the character a second, over the whole step: a faster pop is a jump.
static const double FASTEST_POP = 1.5;
// A cache blends across a cut, which shows only as a rush: a mean speed of more than this, in the
// same unit, that is also so many times what it just was. A snappy sword stroke reaches 2.5.
static const double RUSH = 4, SUDDEN = 5;
static const double LONGEST_RUSH = 0.04; // seconds; what goes on for over a frame is a real move
// A skin that goes farther than its own size in a step, and faster than this, has been teleported.
static const double FASTEST_CHARACTER = 25; // m/s

const ens_v3 *ens_points_between(ens_arena *arena, const ens_v3 *from, const ens_v3 *to,
                                 uint32_t count, double share) {
    ens_v3 *points = ENS_NEW_RAW(arena, ens_v3, count);
    for (uint32_t p = 0; points && p < count; p++)
        points[p] = share < 1 ? v3_lerp(from[p], to[p], (float)share) : to[p];
    return points;
}

typedef struct waypoint {
    double share;
    ens_liquid_pose pose;
} waypoint;

// Whether some point is not midway between where it is at two other times.
static bool swerves(const ens_simulation *sim, int body, const waypoint *a, const waypoint *middle,
                    const waypoint *b) {
    const ens_v3 *from = a->pose.points[body], *to = b->pose.points[body];
    for (uint32_t p = 0; p < sim->stage->bodies[body].point_count; p++)
        if (v3_distance(middle->pose.points[body][p], v3_lerp(from[p], to[p], 0.5f)) > POP &&
            (ens_point_matters(sim, body, from[p]) || ens_point_matters(sim, body, to[p])))
            return true;
    return false;
}

// Straightens the way of each body that pops between two waypoints.
static ensue_status find_pops(const ens_simulation *sim, const waypoint *a, const waypoint *b,
                              int halvings, ens_course *course) {
    ENS_SCRATCH(scratch);
    waypoint middle = {(a->share + b->share) / 2};
    ENS_TRY(course->pose(course->user, middle.share, &scratch, &middle.pose));
    bool is_in_doubt = false;
    for (int body = 0; body < ENS_BODIES; body++) {
        if (course->ways[body] != ENS_AS_POSED || !swerves(sim, body, a, &middle, b))
            continue;
        if (halvings == HALVINGS)
            course->ways[body] = ENS_STRAIGHT;
        else
            is_in_doubt = true;
    }
    if (!is_in_doubt)
        return ENSUE_OK;
    ENS_TRY(find_pops(sim, a, &middle, halvings + 1, course));
    return find_pops(sim, &middle, b, halvings + 1, course);
}

// How far a body's points move in the step. Absent ones add nothing.
typedef struct travel {
    double least, mean, most;
} travel;

static travel travel_of(const ens_simulation *sim, const ens_course *course, int body) {
    travel found = {INFINITY, 0, 0};
    const uint32_t count = sim->stage->bodies[body].point_count;
    for (uint32_t p = 0; p < count; p++) {
        const double move = v3_distance(course->to.points[body][p], course->from.points[body][p]);
        if (!isnan(move))
            found = (travel){fmin(found.least, move), found.mean + move / count,
                             fmax(found.most, move)};
    }
    return found;
}

static bool is_teleport(const ens_liquid_stage *stage, travel skin, double seconds) {
    return skin.least < INFINITY && skin.least > stage->size &&
           skin.least / seconds * stage->voxel > FASTEST_CHARACTER;
}

// A long step leaves time to gather speed, so it counts as if it lasted one frame.
static bool is_rush(const ens_simulation *sim, travel skin, double seconds) {
    const uint32_t count = sim->stage->bodies[ENS_SKIN].point_count;
    double before = 0;
    for (uint32_t p = 0; p < count; p++)
        before += (double)v3_length(sim->point_velocities[ENS_SKIN][p]) / count;
    const double speed = skin.mean / seconds;
    return speed > SUDDEN * before && speed > RUSH * sim->stage->size * fmax(24 * seconds, 1);
}

ensue_status ens_course_plan(ens_simulation *sim, double seconds, ens_liquid_pose_fn pose,
                             void *user, ens_arena *arena, ens_course *course) {
    const ens_liquid_stage *stage = sim->stage;
    *course = (ens_course){pose, user};
    for (int body = 0; body < ENS_BODIES; body++)
        course->from.points[body] =
            ens_copy(arena, sim->points[body], stage->bodies[body].point_count, sizeof(ens_v3));
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(pose(user, 1, arena, &course->to));
    ENS_TRY(find_pops(sim, &(waypoint){0, course->from}, &(waypoint){1, course->to}, 0, course));
    for (int body = 0; body < ENS_BODIES; body++)
        if (course->ways[body] == ENS_STRAIGHT &&
            travel_of(sim, course, body).most / seconds > FASTEST_POP * stage->size)
            course->ways[body] = ENS_JUMPING;

    const travel skin = travel_of(sim, course, ENS_SKIN);
    const bool rushes = is_rush(sim, skin, seconds);
    if (is_teleport(stage, skin, seconds) || (rushes && sim->rush < LONGEST_RUSH))
        course->ways[ENS_SKIN] = ENS_JUMPING;
    sim->rush = rushes ? sim->rush + (float)seconds : 0;
    return ENSUE_OK;
}

ensue_status ens_course_pose(const ens_course *course, const ens_liquid_stage *stage, double share,
                             ens_arena *arena, ens_liquid_pose *pose) {
    *pose = course->to;
    if (share == 1)
        return ENSUE_OK;
    ENS_TRY(course->pose(course->user, share, arena, pose));
    for (int body = 0; body < ENS_BODIES; body++)
        if (course->ways[body] == ENS_JUMPING)
            pose->points[body] = course->to.points[body];
        else if (course->ways[body] == ENS_STRAIGHT)
            pose->points[body] =
                ens_points_between(arena, course->from.points[body], course->to.points[body],
                                   stage->bodies[body].point_count, share);
    return ens_arena_status(arena);
}
