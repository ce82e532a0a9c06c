// Each station is a rigid link, jointed to the next. The solver is that of Müller, Macklin,
// Chentanez, Jeschke and Kim, "Detailed Rigid Body Simulation with Extended Position Based
// Dynamics", 2020: many small steps of one pass each. Every link has unit mass.
#include "effects/chop/deform/ribbon.h"

#include "effects/chop/deform/obstacles.h"
#include "effects/chop/deform/ramp.h"
#include "effects/chop/motion/set.h"
#include "scene/between.h"

// Lengths are in widths of the food, and times in sqrt(width / gravity), so that any apple peels
// alike.
#define STEP 0.004
#define STEPS_A_LOOK 10      // between searches for what is near
#define STIFF_LENGTH 1.0     // of ribbon that can just hold itself out
#define EDGEWAYS_SOFTNESS .1 // bending within its own plane, against any other way
#define DRAG 0.3
#define AIR_DRAG 0.5   // grows with the speed, and keeps a loose end from whipping
#define VISCOSITY 40.0 // between neighbouring links: a wet peel does not ring
#define SPIN_DRAG 2.0
#define CLEARANCE 0.008
#define LOOK_AHEAD 0.12
#define ESCAPE_SPEED 1.0 // the fastest that it is pushed out of anything
#define LIFT_LENGTH 0.2  // behind the edge, in which it rises clear of the skin
#define BEND_LENGTH 0.7  // behind the edge, in which the blade bends it

enum { FEELERS = 3 }; // a link touches things with its middle and its two borders

typedef struct link {
    ens_d3 position, last_position, velocity, spin;
    ens_quat turn, last_turn; // from rest space
    ens_d3 to_next, to_last;  // its joints, from its core, in rest space
    ens_quat joint;           // how it would be turned from the next
} link;

typedef struct contact {
    uint32_t link;
    ens_d3 arm; // in rest space
    double clearance;
    ens_touch touch;
} contact;

typedef struct crossing {
    uint32_t a, b;
    double distance;
} crossing;

typedef struct rod {
    const ens_ribbon_setup *setup;
    const ens_spine *spine;
    ens_arena *arena;
    link *links;
    uint32_t free_count; // the links from this one on are on the blade, or still part of the food
    ens_obstacles obstacles;
    ENS_LIST(contact) contacts;
    ENS_LIST(crossing) crossings;
    ens_d3 gravity, wind;
    double unit_time, step; // seconds of the shot
    double inertia, softness;
} rod;

static ens_quat turned_by(ens_quat turn, ens_d3 angle) {
    return quat_unit(quat_mul((ens_quat){angle.x / 2, angle.y / 2, angle.z / 2, 1}, turn));
}

// Small turns only.
static ens_d3 angle_between(ens_quat from, ens_quat to) {
    const ens_quat change = quat_mul(to, quat_inverse(from));
    return d3_scale(d3(change.x, change.y, change.z), copysign(2, change.w));
}

// How far a unit push moves the end of an arm.
static double yield(const rod *r, ens_d3 arm, ens_d3 way) {
    const ens_d3 lever = d3_cross(arm, way);
    return 1 + d3_dot(lever, lever) / r->inertia;
}

static void push(const rod *r, link *pushed, ens_d3 arm, ens_d3 by) {
    pushed->position = d3_add(pushed->position, by);
    pushed->turn = turned_by(pushed->turn, d3_scale(d3_cross(arm, by), 1 / r->inertia));
}

static void solve_joint(const rod *r, uint32_t k) {
    link *own = &r->links[k], *next = own + 1;
    const double next_moves = k + 1 < r->free_count;

    const ens_d3 error = angle_between(own->turn, quat_mul(next->turn, own->joint));
    const ens_d3 out = quat_rotate(own->turn, r->spine->stations[k].out);
    const double easy = 1 / (1 + next_moves + r->softness);
    const double hard = 1 / (1 + next_moves + r->softness * EDGEWAYS_SOFTNESS);
    const ens_d3 angle = d3_madd(d3_scale(error, easy), out, (hard - easy) * d3_dot(error, out));
    own->turn = turned_by(own->turn, angle);
    next->turn = turned_by(next->turn, d3_scale(angle, -next_moves));

    const ens_d3 arm = quat_rotate(own->turn, own->to_next);
    const ens_d3 next_arm = quat_rotate(next->turn, next->to_last);
    const ens_d3 gap = d3_sub(d3_add(next->position, next_arm), d3_add(own->position, arm));
    const ens_d3 way = d3_unit(gap);
    const double share = 1 / (yield(r, arm, way) + next_moves * yield(r, next_arm, way));
    push(r, own, arm, d3_scale(gap, share));
    push(r, next, next_arm, d3_scale(gap, -share * next_moves));
}

static double most_escape(const rod *r) {
    return ESCAPE_SPEED * r->setup->food_width * r->step / r->unit_time;
}

static void solve_contact(const rod *r, contact *c) {
    link *own = &r->links[c->link];
    ens_touch *touch = &c->touch;
    touch->point = d3_madd(touch->point, touch->velocity, r->step);
    const ens_d3 arm = quat_rotate(own->turn, c->arm), at = d3_add(own->position, arm);
    double depth = c->clearance - d3_dot(d3_sub(at, touch->point), touch->normal);
    if (depth <= 0)
        return;
    const ens_d3 was = d3_add(own->last_position, quat_rotate(own->last_turn, c->arm));
    const ens_d3 moved = d3_madd(d3_sub(at, was), touch->velocity, -r->step);
    const double sunk = -d3_dot(moved, touch->normal);
    depth = fmin(depth, fmax(sunk, 0) + most_escape(r));
    const ens_d3 slip = d3_madd(moved, touch->normal, sunk), way = d3_unit(slip);
    const double support = depth / yield(r, arm, touch->normal);
    const double grip = fmin(d3_length(slip) / yield(r, arm, way), touch->friction * support);
    push(r, own, arm, d3_madd(d3_scale(touch->normal, support), way, -grip));
}

static void solve_crossing(const rod *r, const crossing *c) {
    link *a = &r->links[c->a], *b = &r->links[c->b];
    const ens_d3 gap = d3_sub(a->position, b->position);
    const double depth = ens_clamp(c->distance - d3_length(gap), 0, most_escape(r));
    a->position = d3_madd(a->position, d3_unit(gap), depth / 2);
    b->position = d3_madd(b->position, d3_unit(gap), -depth / 2);
}

static void take_step(rod *r) {
    const double spin_slowing = 1 - SPIN_DRAG * r->step / r->unit_time;
    if (r->free_count < r->spine->count) {
        link *held = &r->links[r->free_count];
        held->position = d3_madd(held->position, held->velocity, r->step);
        held->turn = turned_by(held->turn, d3_scale(held->spin, r->step));
    }
    for (link *own = r->links; own < r->links + r->free_count; own++) {
        own->last_position = own->position;
        own->last_turn = own->turn;
        const double airspeed = d3_distance(own->velocity, r->wind) / r->setup->food_width;
        const double slowing = 1 / (1 + (DRAG / r->unit_time + AIR_DRAG * airspeed) * r->step);
        own->velocity = d3_madd(d3_lerp(r->wind, own->velocity, slowing), r->gravity, r->step);
        own->position = d3_madd(own->position, own->velocity, r->step);
        own->turn = turned_by(own->turn, d3_scale(own->spin, spin_slowing * r->step));
    }
    // Every other joint and then the rest, which favours neither end.
    for (uint32_t first = 0; first < 2; first++)
        for (uint32_t k = first; k < r->free_count && k + 1 < r->spine->count; k += 2)
            solve_joint(r, k);
    for (size_t k = 0; k < r->crossings.count; k++)
        solve_crossing(r, &r->crossings.at[k]);
    for (size_t k = 0; k < r->contacts.count; k++)
        solve_contact(r, &r->contacts.at[k]);
    for (link *own = r->links; own < r->links + r->free_count; own++) {
        own->velocity = d3_scale(d3_sub(own->position, own->last_position), 1 / r->step);
        own->spin = d3_scale(angle_between(own->last_turn, own->turn), 1 / r->step);
    }
    for (uint32_t k = 0; k + 1 < r->free_count; k++) {
        link *own = &r->links[k], *next = own + 1;
        const ens_d3 shared =
            d3_scale(d3_sub(next->velocity, own->velocity), VISCOSITY * r->step / r->unit_time);
        own->velocity = d3_add(own->velocity, shared);
        next->velocity = d3_sub(next->velocity, shared);
    }
}

// `behind` is the link's distance from the edge. It starts out under the skin.
static ensue_status find_contacts(rod *r, uint32_t k, double behind) {
    const ens_station *station = &r->spine->stations[k];
    const double width = r->setup->food_width, thickness = r->spine->thickness;
    const double clearance = ens_lerp(-thickness, thickness / 2 + CLEARANCE * width,
                                      ens_smoothstep(0, LIFT_LENGTH * width, behind));
    for (int feeler = 0; feeler < FEELERS; feeler++) {
        const ens_d3 arm = d3_scale(station->across, (feeler - 1) * station->half_width);
        const ens_d3 at = d3_add(r->links[k].position, quat_rotate(r->links[k].turn, arm));
        ens_touch touches[ENS_MOST_TOUCHES];
        const int count =
            ens_obstacles_near(&r->obstacles, at, thickness + LOOK_AHEAD * width, touches);
        for (int t = 0; t < count; t++)
            ENS_TRY(ENS_PUSH(r->arena, r->contacts, (contact){k, arm, clearance, touches[t]}));
    }
    return ENSUE_OK;
}

// Against itself the ribbon is a row of beads, never farther apart than they grew.
static ensue_status find_crossings(rod *r, uint32_t a) {
    const ens_spine *spine = r->spine;
    for (uint32_t b = a + 1; b < r->free_count; b++) {
        const double apart =
            fmax(spine->stations[a].half_width + spine->stations[b].half_width, spine->spacing);
        if ((b - a) * spine->spacing < 2 * apart ||
            d3_distance(r->links[a].position, r->links[b].position) > apart + spine->spacing)
            continue;
        const double grew = d3_distance(ens_station_core(spine, a), ens_station_core(spine, b));
        ENS_TRY(ENS_PUSH(r->arena, r->crossings, (crossing){a, b, 0.8 * fmin(apart, grew)}));
    }
    return ENSUE_OK;
}

static ensue_status find_ramp(const rod *r, double time, ens_ramp *ramp) {
    return ens_ramp_at(r->setup->food, r->setup->pass, r->spine, r->setup->food_width, time, ramp);
}

// Gives the links that are not free their places and velocities, as far as the edge.
static ensue_status drive_links(rod *r, const ens_ramp *ramp, double time, double interval) {
    const ens_obstacle *food = &r->obstacles.objects.at[0];
    ens_ramp next_ramp;
    ENS_TRY(find_ramp(r, time + interval, &next_ramp));
    for (uint32_t k = r->free_count;
         k < r->spine->count && (k <= ramp->place + 1 || time >= r->setup->drops); k++) {
        ens_affine now = ens_ramp_motion(ramp, r->spine, k);
        ens_affine next = ens_ramp_motion(&next_ramp, r->spine, k);
        now = affine_mul(&food->motion, &now);
        next = affine_mul(&food->next_motion, &next);
        link *own = &r->links[k];
        const ens_d3 core = ens_station_core(r->spine, k);
        own->position = affine_point(&now, core);
        own->turn = affine_to_trs(&now).rotation;
        own->velocity = d3_scale(d3_sub(affine_point(&next, core), own->position), 1 / interval);
        own->spin = d3_scale(angle_between(own->turn, affine_to_trs(&next).rotation), 1 / interval);
    }
    return ENSUE_OK;
}

// Frees the links that have left the blade, and readies all for the next steps.
static ensue_status look_around(rod *r, double time, double interval) {
    const ens_spine *spine = r->spine;
    ens_ramp ramp;
    ENS_TRY(ens_obstacles_pose(&r->obstacles, time, interval));
    ENS_TRY(find_ramp(r, time, &ramp));
    ENS_TRY(drive_links(r, &ramp, time, interval));
    const bool dropped = time >= r->setup->drops;
    const double past = ceil(ramp.place - ramp.length / spine->spacing);
    r->free_count = dropped ? spine->count : (uint32_t)fmax(past, r->free_count);

    const ens_amounts amounts = ens_amounts_at(r->setup->amounts, time);
    const double width = r->setup->food_width;
    const double gone = dropped ? (time - r->setup->drops) / r->unit_time * width : 0;
    r->contacts.count = r->crossings.count = 0;
    for (uint32_t k = 0; k < r->free_count; k++) {
        const double behind = (ramp.place - k) * spine->spacing + gone;
        const double set = ens_smoothstep(0, spine->spacing, behind - ramp.length);
        const double bend = amounts.bend * ens_smoothstep(BEND_LENGTH * width, 0, behind);
        r->links[k].joint =
            ens_spine_joint(spine, k, set * (amounts.curl + bend), set * amounts.twist);
        ENS_TRY(find_contacts(r, k, behind));
        ENS_TRY(find_crossings(r, k));
    }
    return ENSUE_OK;
}

static ensue_status record(const rod *r, double time, ens_affine *motions) {
    ens_affine food, to_rest;
    ENS_TRY(ens_mover_motion(&r->setup->food->mover, time, &food));
    affine_invert(&food, &to_rest);
    ens_ramp ramp;
    ENS_TRY(find_ramp(r, time, &ramp));
    for (uint32_t k = 0; k < r->spine->count; k++) {
        const link *own = &r->links[k];
        const ens_affine world =
            affine_rigid(own->turn, d3_sub(own->position,
                                           quat_rotate(own->turn, ens_station_core(r->spine, k))));
        motions[k] =
            k < r->free_count ? affine_mul(&to_rest, &world) : ens_ramp_motion(&ramp, r->spine, k);
    }
    return ENSUE_OK;
}

static ensue_status build_rod(const ens_chop *chop, rod *r) {
    const ens_spine *spine = r->spine;
    const double width = r->setup->food_width, pace = chop->shot->time_scale;
    r->gravity = d3_scale(ens_chop_gravity(chop), pace * pace);
    r->wind = d3_scale(chop->shot->wind, pace);
    // Without weight it is as stiff as a peel 10 cm across would be on Earth.
    r->unit_time = d3_length(r->gravity) > 0 ? sqrt(width / d3_length(r->gravity)) : 0.1;
    r->inertia = spine->spacing * spine->spacing / 2;
    r->links = ENS_NEW(r->arena, link, spine->count);
    if (!r->links)
        return ENSUE_NO_MEMORY;
    for (uint32_t k = 0; k + 1 < spine->count; k++) {
        const ens_d3 span = d3_sub(ens_station_core(spine, k + 1), ens_station_core(spine, k));
        r->links[k].to_next = d3_scale(span, 0.5);
        r->links[k + 1].to_last = d3_scale(span, -0.5);
    }
    return ens_obstacles_create(r->arena, chop, r->setup->food, r->setup->whole, &r->obstacles);
}

ensue_status ens_ribbon_simulate(const ens_chop *chop, const ens_ribbon_setup *setup,
                                 ens_ribbon *ribbon) {
    ENS_SCRATCH(scratch);
    const ens_spine *spine = setup->spine;
    const ens_shot *shot = chop->shot;
    rod r = {setup, spine, &scratch};
    ENS_TRY(build_rod(chop, &r));
    const double rate = 2 * shot->fps * shot->samples;
    const double first = floor(spine->stations[0].time * rate);
    const size_t count = (size_t)fmax(ens_frame_time(shot, shot->last) * rate - first + 1.5, 1);
    *ribbon = (ens_ribbon){first / rate, rate, count,
                           ENS_NEW_RAW(chop->arena, ens_affine, count * spine->count)};
    if (!ribbon->motions)
        return ENSUE_NO_MEMORY;
    const int looks = (int)ceil(1 / (rate * STEPS_A_LOOK * STEP * r.unit_time));
    r.step = 1 / (rate * looks * STEPS_A_LOOK);
    const double stiffness = pow(STIFF_LENGTH * setup->food_width, 3) * setup->food_width /
                             pow(r.unit_time * spine->spacing, 2);
    r.softness = r.inertia / (stiffness * r.step * r.step);

    for (size_t pose = 0; pose < count; pose++) {
        ENS_TRY(ens_progress(chop->context, "peeling", (double)pose / (double)count));
        const double time = (first + (double)pose) / rate;
        ENS_TRY(record(&r, time, ribbon->motions + pose * spine->count));
        for (int look = 0; look < looks; look++) {
            ENS_TRY(look_around(&r, time + look / (rate * looks), 1 / (rate * looks)));
            for (int step = 0; step < STEPS_A_LOOK; step++)
                take_step(&r);
        }
    }
    return ENSUE_OK;
}

void ens_ribbon_pose(const ens_ribbon *ribbon, const ens_spine *spine, double time,
                     ens_affine *motions) {
    const ens_interval at =
        ens_interval_at(fmax(time - ribbon->start, 0) * ribbon->rate, ribbon->pose_count);
    const ens_affine *before = ribbon->motions + at.sample * spine->count;
    for (uint32_t k = 0; k < spine->count; k++)
        motions[k] = at.share > 0 ? affine_blend(&before[k], &before[k + spine->count], at.share)
                                  : before[k];
}
