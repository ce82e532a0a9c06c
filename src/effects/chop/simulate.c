// The simulation stage. It runs once, to the last frame, and leaves each free piece its keys.
#include "effects/chop/launch.h"
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "scene/colliders.h"
#include <stdlib.h>

#define DEFAULT_FRICTION 0.5
#define KNIFE_FRICTION 0.02 // 0.1 against the food

// Food outside these lengths, in metres, was modelled in some other unit.
#define LEAST_LIFE_SIZE 0.01
#define MOST_LIFE_SIZE 4.0
#define USUAL_LIFE_SIZE 0.2

#define SMALLEST_BODY 0.03    // of the food's length: finer crumbs do not shorten the step further
#define LEAST_STEP_RATE 480.0 // a second of the shot, to keep up with the animation

// A piece's part in the simulation.
typedef struct actor {
    const ens_food *food;
    ens_piece *piece;
    uint32_t body;        // ENS_NONE while the piece does not exist
    ens_affine from_made; // of a piece that follows the food: undoes the motion that it was made at
    ens_d3 centre;        // of a free one, where it came free
    ens_launch launch;
} actor;

typedef struct simulation {
    ens_chop *chop;
    ens_arena *arena;
    ens_world *world;
    ens_d3 gravity;
    double start;
    int steps_per_frame;
    ENS_LIST(actor) actors; // food by food
    ENS_LIST(ens_collider *) colliders;
} simulation;

static ens_finish finish_of(const ens_chop_settings *settings, double usual_friction) {
    return (ens_finish){isnan(settings->friction) ? usual_friction : settings->friction,
                        settings->bounce};
}

static double length_of(const ens_mesh *mesh) {
    const ens_box box = ens_mesh_box(mesh);
    const ens_v3 size = v3_sub(box.high, box.low);
    return fmaxf(size.x, fmaxf(size.y, size.z));
}

// ---- Setting up

static double food_length(const ens_chop *chop) {
    double length = 0;
    for (size_t f = 0; f < chop->foods.count; f++)
        length = fmax(length, length_of(&chop->foods.at[f].mover.rest));
    return length;
}

static ens_d3 choose_gravity(const ens_chop *chop) {
    const double length = food_length(chop);
    double life_size = chop->settings.life_size;
    if (isnan(life_size) && length >= LEAST_LIFE_SIZE && length <= MOST_LIFE_SIZE)
        return chop->shot->gravity;
    if (isnan(life_size)) {
        life_size = USUAL_LIFE_SIZE;
        ens_warn(chop->context,
                 "the food is %.3g m long, so its pieces fall as if it were %g m; set --life-size "
                 "or --unit to change that",
                 length, life_size);
    }
    return d3_scale(chop->shot->gravity, length / life_size);
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Lists the actors, and finds when the first comes free and where, and the median size of those
// that do.
static ensue_status cast_actors(simulation *sim, ens_world_setup *setup) {
    ens_numbers sizes = {0};
    sim->start = INFINITY;
    for (size_t f = 0; f < sim->chop->foods.count; f++) {
        const ens_food *food = &sim->chop->foods.at[f];
        for (ens_piece *piece = food->pieces.at; piece < food->pieces.at + food->pieces.count;
             piece++) {
            ENS_TRY(ENS_PUSH(sim->arena, sim->actors, (actor){food, piece, ENS_NONE}));
            if (!ens_piece_comes_free(piece))
                continue;
            ENS_TRY(ENS_PUSH(sim->arena, sizes, length_of(&piece->mesh)));
            if (fmax(piece->born, sim->chop->shot->start) >= sim->start)
                continue;
            sim->start = fmax(piece->born, sim->chop->shot->start);
            ens_affine motion;
            ENS_TRY(ens_mover_motion(&food->mover, sim->start, &motion));
            setup->centre = affine_point(&motion, piece->centroid);
        }
    }
    if (sizes.count) {
        qsort(sizes.at, sizes.count, sizeof *sizes.at, compare_numbers);
        setup->body_size = fmax(sizes.at[sizes.count / 2], SMALLEST_BODY * food_length(sim->chop));
    }
    return ENSUE_OK;
}

static ensue_status lower_to(const ens_chop *chop, const ens_object *object, double *height) {
    const ens_span span = chop->span;
    const int frames = object->motion == ENS_STILL ? 0 : (int)((span.end - span.start) * span.fps);
    for (int frame = 0; frame <= frames; frame++) {
        ENS_SCRATCH(scratch);
        ens_pose pose;
        ENS_TRY(
            ens_object_pose(chop->context, object, span.start + frame / span.fps, &scratch, &pose));
        for (uint32_t p = 0; p < pose.mesh.point_count && pose.visible; p++)
            *height = fmin(*height, affine_point(&pose.to_world, to_d3(pose.mesh.points[p])).y);
    }
    return ENSUE_OK;
}

static ensue_status add_floor(simulation *sim) {
    const ens_chop *chop = sim->chop;
    double height = chop->settings.ground;
    if (isnan(height)) {
        height = INFINITY;
        for (size_t f = 0; f < chop->foods.count; f++)
            ENS_TRY(lower_to(chop, chop->foods.at[f].mover.object, &height));
        for (size_t c = 0; c < chop->colliders.count; c++)
            ENS_TRY(lower_to(chop, chop->colliders.at[c], &height));
    }
    if (!isfinite(height))
        return ENSUE_OK;
    return ens_world_add_ground(sim->world, height, finish_of(&chop->settings, DEFAULT_FRICTION));
}

static ensue_status add_colliders(simulation *sim, const ens_objects *objects, ens_body_kind kind,
                                  double usual_friction) {
    for (size_t k = 0; k < objects->count; k++) {
        ens_chop_settings settings;
        ens_collider *collider;
        ENS_TRY(ens_chop_settings_for(sim->chop, objects->at[k], &settings));
        ENS_TRY(ens_collider_create(sim->chop->context, sim->arena, sim->world, objects->at[k],
                                    kind, finish_of(&settings, usual_friction), &collider));
        ENS_TRY(ENS_PUSH(sim->arena, sim->colliders, collider));
    }
    return ENSUE_OK;
}

static ensue_status build_world(simulation *sim, ens_world_setup *setup) {
    const ens_chop *chop = sim->chop;
    setup->gravity = sim->gravity = choose_gravity(chop);
    setup->wind = chop->shot->wind;
    setup->max_bodies =
        sim->actors.count + ENS_COLLIDER_BODIES * (chop->colliders.count + chop->knife_parts.count);
    ENS_TRY(ens_world_create(chop->context, sim->arena, setup, &sim->world));
    const double rate =
        fmax(chop->shot->time_scale / ens_world_longest_step(sim->world), LEAST_STEP_RATE);
    sim->steps_per_frame = (int)ceil(rate / chop->shot->fps);
    if (chop->settings.floor)
        ENS_TRY(add_floor(sim));
    if (chop->settings.knife_action != ENS_KNIFE_PUSHES)
        ENS_TRY(add_colliders(sim, &chop->knife_parts, ENS_BODY_GENTLE, KNIFE_FRICTION));
    return add_colliders(sim, &chop->colliders, ENS_BODY_DRIVEN, DEFAULT_FRICTION);
}

// ---- Stepping

static ensue_status keep_key(const simulation *sim, const actor *free_actor, double time) {
    ens_piece *piece = free_actor->piece;
    const ens_affine motion = ens_body_motion(sim->world, free_actor->body);
    const ens_piece_key key = {time, affine_point(&motion, free_actor->centre),
                               affine_to_trs(&motion).rotation};
    // A rest of any length takes two keys.
    const ens_piece_key *keys = piece->keys.at;
    const size_t count = piece->keys.count;
    if (count >= 2 && ens_body_is_resting(sim->world, free_actor->body) &&
        d3_equal(keys[count - 1].position, key.position) &&
        d3_equal(keys[count - 2].position, key.position))
        piece->keys.count--;
    return ENS_PUSH(sim->chop->arena, piece->keys, key);
}

static ensue_status enter(simulation *sim, actor *entering, double time) {
    ENS_SCRATCH(scratch);
    const ens_food *food = entering->food;
    ens_piece *piece = entering->piece;
    ens_affine motion;
    ENS_TRY(ens_mover_motion(&food->mover, time, &motion));
    ens_mesh mesh = piece->mesh;
    mesh.attribute_count = 0;
    ENS_TRY(ens_mesh_transform(&scratch, &mesh, &motion, &mesh));
    ens_body_setup setup = {.kind = ENS_BODY_GENTLE,
                            .mesh = &mesh,
                            .solid = true,
                            .finish = finish_of(&food->settings, DEFAULT_FRICTION),
                            .density = food->settings.density};
    if (!ens_piece_comes_free(piece)) {
        affine_invert(&motion, &entering->from_made);
        return ens_body_add(sim->world, &setup, &entering->body);
    }
    setup.kind = ENS_BODY_FREE;
    piece->release = motion;
    entering->centre = affine_point(&motion, piece->centroid);
    ENS_TRY(ens_launch_begin(sim->chop, food, piece, time, sim->gravity, &entering->launch));
    setup.velocity = ens_launch_velocity(&entering->launch);
    ENS_TRY(ens_body_add(sim->world, &setup, &entering->body));
    return keep_key(sim, entering, time);
}

// Gives bodies to the pieces that exist at `time`, and takes them from those that no longer do.
static ensue_status update_cast(simulation *sim, double time) {
    for (actor *next = sim->actors.at; next < sim->actors.at + sim->actors.count; next++) {
        const bool exists = next->piece->born <= time && time < next->piece->replaced;
        if (exists && next->body == ENS_NONE)
            ENS_TRY(enter(sim, next, time));
        if (!exists && next->body != ENS_NONE) {
            ens_body_remove(sim->world, next->body);
            next->body = ENS_NONE;
        }
    }
    return ENSUE_OK;
}

static ensue_status drive_animated(simulation *sim, double time) {
    for (size_t c = 0; c < sim->colliders.count; c++)
        ENS_TRY(ens_collider_drive(sim->colliders.at[c], time));
    const ens_food *posed = NULL;
    ens_affine food_motion;
    for (actor *next = sim->actors.at; next < sim->actors.at + sim->actors.count; next++) {
        if (next->body == ENS_NONE || ens_piece_comes_free(next->piece))
            continue;
        if (next->food != posed)
            ENS_TRY(ens_mover_motion(&next->food->mover, time, &food_motion));
        posed = next->food;
        const ens_affine motion = affine_mul(&food_motion, &next->from_made);
        ens_body_drive(sim->world, next->body, &motion);
    }
    return ENSUE_OK;
}

static ensue_status record_step(const simulation *sim, double time, bool keyed) {
    size_t count;
    const ens_impact *impacts = ens_world_impacts(sim->world, &count);
    for (size_t k = 0; k < count; k++)
        ENS_TRY(ens_record_event(
            sim->chop->context, (ens_event){"impact", time, impacts[k].place, impacts[k].impulse}));
    for (size_t k = 0; k < sim->actors.count && keyed; k++) {
        const actor *next = &sim->actors.at[k];
        if (next->body != ENS_NONE && ens_piece_comes_free(next->piece))
            ENS_TRY(keep_key(sim, next, time));
    }
    return ENSUE_OK;
}

// Whether a step ends at or beside one of the shot's samples, or halfway between two.
static bool is_keyed(const simulation *sim, int step) {
    const double keys_per_step = 2.0 * sim->chop->shot->samples / sim->steps_per_frame;
    return fabs(remainder(step * keys_per_step, 1)) < 0.999 * keys_per_step;
}

static ensue_status run_frame(simulation *sim, int frame) {
    const ens_shot *shot = sim->chop->shot;
    for (size_t c = 0; c < sim->colliders.count; c++)
        ENS_TRY(ens_collider_begin(sim->colliders.at[c], ens_frame_time(shot, frame),
                                   ens_frame_time(shot, frame + 1)));
    const double steps = sim->steps_per_frame, seconds = shot->time_scale / shot->fps / steps;
    for (int step = 0; step < sim->steps_per_frame; step++) {
        const double from = ens_frame_time(shot, frame + step / steps);
        const double to = ens_frame_time(shot, frame + (step + 1) / steps);
        if (from >= shot->start - 1e-3 * (to - from))
            ENS_TRY(update_cast(sim, from));
        ENS_TRY(drive_animated(sim, to));
        for (actor *next = sim->actors.at; next < sim->actors.at + sim->actors.count; next++)
            ens_launch_follow_through(&next->launch, sim->world, next->body, seconds);
        ENS_TRY(ens_world_step(sim->world, seconds));
        ENS_TRY(record_step(sim, to, is_keyed(sim, step + 1)));
    }
    return ENSUE_OK;
}

ensue_status ens_chop_simulate(ens_chop *chop) {
    ENS_SCRATCH(scratch);
    const ens_shot *shot = chop->shot;
    simulation sim = {.chop = chop, .arena = &scratch};
    ens_world_setup setup = {0};
    ENS_TRY(cast_actors(&sim, &setup));
    if (sim.start >= ens_frame_time(shot, shot->last) || shot->time_scale <= 0)
        return ENSUE_OK;
    ENS_TRY(build_world(&sim, &setup));
    const int first = (int)floor(sim.start * shot->fps);
    for (int frame = first; frame < shot->last; frame++) {
        ENS_TRY(ens_progress(chop->context, "simulating",
                             (double)(frame - first) / (shot->last - first)));
        ENS_TRY(run_frame(&sim, frame));
    }
    return ENSUE_OK;
}
