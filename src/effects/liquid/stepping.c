// Divides a step into substeps that are as long as the liquid and the bodies allow.
#include "effects/liquid/budget.h"
#include "effects/liquid/course.h"
#include "effects/liquid/substep.h"

enum { POSE_TRIES = 4 };
// A body may move this much more than the stride before a substep is shortened.
static const float LENIENCE = 1.1f;

typedef struct speeds {
    const ens_simulation *sim;
    float *of_tile;
} speeds;

ENS_VECTORIZED static void find_speed(void *user, uint32_t tile) {
    const speeds *job = user;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    float most[ENS_TILE] = {0};
    for (int axis = 0; axis < 3; axis++)
        for (size_t row = first; row < first + ENS_TILE_CELLS; row += ENS_TILE) {
            const float *phi = job->sim->phi + row, *velocity = job->sim->velocity[axis] + row;
            ENS_EACH_LANE
            for (int x = 0; x < ENS_TILE; x++) {
                const float speed = fabsf(velocity[x]);
                most[x] = ens_maxf(most[x], phi[x] < 0 ? speed : 0);
            }
        }
    for (int x = 0; x < ENS_TILE; x++)
        job->of_tile[tile] = ens_maxf(job->of_tile[tile], most[x]);
}

// The longest substep that the liquid itself allows.
static ensue_status liquid_step_limit(const ens_simulation *sim, double *seconds) {
    ENS_SCRATCH(scratch);
    speeds job = {sim, ENS_NEW(&scratch, float, sim->grid.tile_count)};
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, find_speed, &job));
    double speed = 0;
    for (uint32_t tile = 1; tile < sim->grid.tile_count; tile++)
        speed = fmax(speed, job.of_tile[tile]);

    // Solves (speed + gravity * t) * t = stride.
    const ens_liquid_rules *rules = sim->rules;
    const double gain = 4.0 * d3_length(to_d3(rules->gravity)) * rules->stride;
    const double moving = 2 * rules->stride / (speed + sqrt(speed * speed + gain));
    const double capillary = sqrt(1 / (2 * ENS_PI * rules->tension)); // Brackbill's limit
    *seconds = fmin(fmin(moving, capillary), rules->longest_step);
    return ENSUE_OK;
}

static float largest_part(ens_v3 v) {
    return ens_maxf(fabsf(v.x), ens_maxf(fabsf(v.y), fabsf(v.z)));
}

static float farthest_move(const ens_simulation *sim, const ens_liquid_pose *pose) {
    float most = 0;
    for (int body = 0; body < ENS_BODIES; body++)
        for (uint32_t p = 0; p < sim->stage->bodies[body].point_count; p++) {
            const float move = largest_part(v3_sub(pose->points[body][p], sim->points[body][p]));
            if (move > most && ens_point_matters(sim, body, sim->points[body][p]))
                most = move;
        }
    return most;
}

// A point that appears, vanishes or jumps has no velocity.
static void set_point_velocities(ens_simulation *sim, const ens_liquid_pose *pose, float seconds) {
    for (int body = 0; body < ENS_BODIES; body++)
        for (uint32_t p = 0; p < sim->stage->bodies[body].point_count; p++) {
            const ens_v3 move =
                pose ? v3_sub(pose->points[body][p], sim->points[body][p]) : v3(0, 0, 0);
            const bool is_steady = v3_finite(move) && largest_part(move) < ENS_BAND;
            sim->point_velocities[body][p] = is_steady ? v3_scale(move, 1 / seconds) : v3(0, 0, 0);
        }
}

typedef struct stepping {
    double seconds, done;
    const ens_course *course; // NULL while the bodies stay still
} stepping;

// Puts the bodies that jump at their ends. A skin takes its coat with it.
static ensue_status take_jumps(ens_simulation *sim, const ens_course *course) {
    if (course->ways[ENS_SKIN] != ENS_JUMPING && course->ways[ENS_COLLIDER] != ENS_JUMPING)
        return ENSUE_OK;
    ens_liquid_pose pose;
    for (int body = 0; body < ENS_BODIES; body++)
        pose.points[body] =
            (course->ways[body] == ENS_JUMPING ? course->to : course->from).points[body];
    if (course->ways[ENS_SKIN] == ENS_JUMPING) {
        ENS_TRY(ens_liquid_check_growth(sim->context, sim->stage, pose.points[ENS_SKIN]));
        ENS_TRY(ens_remove_coat(sim, pose.points[ENS_SKIN]));
        ENS_TRY(ens_markers_tend(sim, false));
    }
    return ens_simulation_carry(sim, 0, &pose);
}

// Takes an equal part of what is left of the step, as large as the liquid and the bodies allow.
static ensue_status substep(ens_simulation *sim, stepping *step) {
    ENS_SCRATCH(scratch);
    const double left = step->seconds - step->done;
    const double most_parts = fmax(1, round(sim->rules->max_substeps * left / step->seconds));
    double limit;
    ENS_TRY(liquid_step_limit(sim, &limit));
    double parts = ens_clamp(ceil(left / limit - 1e-6), 1, most_parts);

    ens_liquid_pose pose = {0};
    for (int attempt = 1; step->course; attempt++) {
        const double share = parts == 1 ? 1 : (step->done + left / parts) / step->seconds;
        ENS_TRY(ens_course_pose(step->course, sim->stage, share, &scratch, &pose));
        const double excess = farthest_move(sim, &pose) / sim->rules->stride;
        if (excess <= LENIENCE || parts == most_parts || attempt == POSE_TRIES)
            break;
        parts = fmin(ceil(parts * excess), most_parts);
    }
    const float seconds = (float)(left / parts);
    step->done = parts == 1 ? step->seconds : step->done + left / parts;
    sim->effort.substeps++;

    if (step->course)
        ENS_TRY(ens_liquid_check_growth(sim->context, sim->stage, pose.points[ENS_SKIN]));
    set_point_velocities(sim, step->course ? &pose : NULL, seconds);
    ENS_TRY(ens_solve_velocity(sim, seconds));
    return ens_simulation_carry(sim, seconds, step->course ? &pose : NULL);
}

ensue_status ens_simulation_step(ens_simulation *sim, double seconds, ens_liquid_pose_fn pose,
                                 void *user) {
    // New rules may ask for more of the skin's surroundings.
    if (sim->skin.distance[0] != ens_skin_reach(sim->rules))
        ENS_TRY(ens_simulation_derive(sim));
    ENS_SCRATCH(scratch);
    ens_course course;
    if (pose) {
        ENS_TRY(ens_course_plan(sim, seconds, pose, user, &scratch, &course));
        ENS_TRY(take_jumps(sim, &course));
    }
    for (stepping step = {seconds, 0, pose ? &course : NULL}; step.done < seconds;)
        ENS_TRY(substep(sim, &step));
    return ENSUE_OK;
}
