#include "effects/chop/motion/actor.h"

#include "effects/chop/deform/flex.h"
#include "effects/chop/motion/names.h"
#include "effects/chop/motion/path.h"
#include "geometry/combine.h"

// The velocity that takes a piece from one motion to another.
static ens_velocity velocity_between(const ens_piece *piece, const ens_affine *before,
                                     const ens_affine *after, double seconds) {
    const ens_d3 move =
        d3_sub(affine_point(after, piece->centroid), affine_point(before, piece->centroid));
    return (ens_velocity){
        d3_scale(move, 1 / seconds),
        ens_spin_between(affine_to_trs(before).rotation, affine_to_trs(after).rotation, seconds)};
}

static ensue_status velocity_in_food(const ens_shot *shot, const ens_actor *actor, double time,
                                     ens_velocity *velocity) {
    // At the start there is no past to look back on.
    const double interval = ENS_LOOK_BACK / shot->fps, from = fmax(time - interval, shot->start);
    const ens_piece *piece = ens_actor_piece(actor);
    ens_affine before, after;
    ENS_TRY(ens_piece_motion(actor->food, piece, from, &before));
    ENS_TRY(ens_piece_motion(actor->food, piece, from + interval, &after));
    *velocity = velocity_between(piece, &before, &after, interval * shot->time_scale);
    return ENSUE_OK;
}

static ens_velocity velocity_in_parent(const ens_simulation *sim, const ens_actor *actor,
                                       const ens_actor *parent) {
    ens_velocity velocity = ens_body_velocity(sim->set.world, parent->body);
    const ens_d3 arm = d3_sub(ens_actor_piece(actor)->centroid, ens_actor_piece(parent)->centroid);
    velocity.linear =
        d3_add(velocity.linear, d3_cross(velocity.angular, affine_vector(&actor->driven, arm)));
    return velocity;
}

ens_affine ens_actor_motion(const ens_simulation *sim, const ens_actor *actor) {
    if (actor->state == ENS_ACTOR_ENCLOSED && ens_actor_exists(&sim->actors.at[actor->host]))
        actor = &sim->actors.at[actor->host];
    if (actor->state != ENS_ACTOR_FREE)
        return actor->driven;
    const ens_affine flight = ens_body_motion(sim->set.world, actor->body);
    return affine_mul(&flight, &actor->made);
}

ensue_status ens_actor_become(ens_simulation *sim, ens_actor *actor, ens_actor_state state) {
    ENS_SCRATCH(scratch);
    if (ens_actor_exists(actor))
        ens_body_remove(sim->set.world, actor->body);
    actor->state = state;
    actor->made = actor->driven;
    affine_invert(&actor->made, &actor->from_made);
    ens_mesh mesh = ens_actor_piece(actor)->mesh;
    mesh.attribute_count = 0;
    ENS_TRY(ens_mesh_transform(&scratch, &mesh, &actor->made, &mesh));
    const ens_body_setup setup = {.kind = state == ENS_ACTOR_FREE ? ENS_BODY_FREE : ENS_BODY_GENTLE,
                                  .mesh = &mesh,
                                  .solid = true,
                                  .finish = actor->finish,
                                  .density = actor->density,
                                  .velocity = actor->driven_velocity};
    return ens_body_add(sim->set.world, &setup, &actor->body);
}

static ensue_status keep_key(const ens_simulation *sim, const ens_actor *actor,
                             const ens_affine *shown, double time) {
    ens_piece *piece = ens_actor_piece(actor);
    ens_affine undo;
    affine_invert(&piece->release, &undo);
    const ens_affine flight = affine_mul(shown, &undo);
    const ens_piece_key key = {time, affine_point(shown, piece->centroid),
                               affine_to_trs(&flight).rotation};
    // A rest of any length takes two keys.
    const ens_piece_key *keys = piece->keys.at;
    const size_t count = piece->keys.count;
    if ((count && keys[count - 1].time == time) ||
        (count >= 2 && ens_piece_keys_agree(&keys[count - 1], &key) &&
         ens_piece_keys_agree(&keys[count - 2], &key)))
        piece->keys.count--;
    return ENS_PUSH(sim->chop->arena, piece->keys, key);
}

ensue_status ens_actor_record(ens_simulation *sim, ens_actor *actor, double time) {
    if (!actor->has_keys)
        return ENSUE_OK;
    const ens_piece *piece = ens_actor_piece(actor);
    ens_affine shown = ens_actor_motion(sim, actor);
    if (actor->state == ENS_ACTOR_CARRIED)
        ENS_TRY(ens_piece_motion(actor->food, piece, time, &shown));
    const double weight = ens_guide_weight(&actor->guide, time * sim->chop->shot->fps);
    ENS_TRY(ens_guide_blend(&actor->guide, actor->food, piece, time, weight, &shown));
    ENS_TRY(keep_key(sim, actor, &shown, time));

    if (actor->state == ENS_ACTOR_CARRIED || (weight >= 1) == (actor->state == ENS_ACTOR_KEYED))
        return ENSUE_OK;
    actor->driven = shown;
    actor->launch = (ens_launch){0};
    return ens_actor_become(sim, actor, weight >= 1 ? ENS_ACTOR_KEYED : ENS_ACTOR_FREE);
}

// Chooses between sticking to the blade and leaving it.
static ensue_status come_free(ens_simulation *sim, ens_actor *actor,
                              const ens_chop_settings *settings, bool parted, double time) {
    const ens_piece *piece = ens_actor_piece(actor);
    if (!parted)
        return ens_actor_become(sim, actor, ENS_ACTOR_FREE);
    ENS_TRY(ens_grip_try(&sim->faces, &sim->set, settings, piece, time, &actor->grip));
    if (actor->grip.face)
        return ens_actor_become(sim, actor, ENS_ACTOR_STUCK);
    actor->launch.inherited = actor->driven_velocity;
    ENS_TRY(ens_launch_begin(sim->chop, settings, piece, time, sim->set.gravity, &actor->launch));
    actor->driven_velocity = ens_launch_velocity(&actor->launch);
    return ens_actor_become(sim, actor, ENS_ACTOR_FREE);
}

ensue_status ens_actor_enter(ens_simulation *sim, ens_actor *actor, const ens_actor *parent,
                             bool parted, double time) {
    ENS_SCRATCH(scratch);
    const ens_chop *chop = sim->chop;
    ens_piece *piece = ens_actor_piece(actor);
    ens_names names;
    ens_chop_settings settings;
    ENS_TRY(ens_piece_names(&scratch, actor->food, piece, &names));
    ENS_TRY(ens_settings_resolve(chop->given, chop->shot->first, &names, &scratch, &settings));
    actor->finish = ens_chop_finish(&settings, ENS_FOOD_FRICTION);
    actor->density = settings.density;
    ENS_TRY(ens_guide_find(chop, sim->arena, &names, &settings, &actor->guide));

    if (parent) {
        actor->driven = ens_actor_motion(sim, parent);
        actor->driven_velocity = velocity_in_parent(sim, actor, parent);
    } else {
        ENS_TRY(ens_piece_enter_tissue(chop->arena, actor->food, piece));
        ENS_TRY(ens_piece_motion(actor->food, piece, time, &actor->driven));
        ENS_TRY(velocity_in_food(chop->shot, actor, time, &actor->driven_velocity));
    }
    const bool pinned = ens_names_match(&settings.pins, &names);
    if (pinned && parent)
        ens_warn(chop->context, "%s is cut from a fallen piece, so it cannot be pinned",
                 names.at[0]);
    const bool free = parent || (ens_piece_comes_free(piece) && !pinned);
    actor->has_keys = free || actor->guide.object;
    if (actor->has_keys)
        piece->release = actor->driven;
    ENS_TRY(free ? come_free(sim, actor, &settings, parted, time)
                 : ens_actor_become(sim, actor, ENS_ACTOR_CARRIED));
    return ens_actor_record(sim, actor, time);
}

ensue_status ens_actor_leave(ens_simulation *sim, ens_actor *actor, double time) {
    ENS_TRY(ens_actor_record(sim, actor, time));
    ens_body_remove(sim->set.world, actor->body);
    actor->state = ENS_ACTOR_GONE;
    return ENSUE_OK;
}

ensue_status ens_actor_drive(ens_simulation *sim, ens_actor *actor, double time) {
    const ens_piece *piece = ens_actor_piece(actor);
    if (actor->state == ENS_ACTOR_FREE) {
        ens_launch_follow_through(&actor->launch, sim->set.world, actor->body, sim->step);
        return ENSUE_OK;
    }
    ens_affine motion;
    if (actor->state == ENS_ACTOR_STUCK) {
        ENS_TRY(ens_grip_carry(&actor->grip, &sim->set, piece, time, &motion));
        if (!actor->grip.face) {
            actor->driven_velocity = actor->grip.velocity;
            return ens_actor_become(sim, actor, ENS_ACTOR_FREE);
        }
    } else if (actor->state == ENS_ACTOR_ENCLOSED) {
        motion = ens_actor_motion(sim, actor);
    } else {
        const double weight = actor->state == ENS_ACTOR_KEYED
                                  ? 1
                                  : ens_guide_weight(&actor->guide, time * sim->chop->shot->fps);
        ENS_TRY(ens_piece_motion(actor->food, piece, time, &motion));
        ENS_TRY(ens_guide_blend(&actor->guide, actor->food, piece, time, weight, &motion));
    }
    actor->driven_velocity = velocity_between(piece, &actor->driven, &motion, sim->step);
    actor->driven = motion;
    motion = affine_mul(&motion, &actor->from_made);
    ens_body_drive(sim->set.world, actor->body, &motion);
    return ENSUE_OK;
}
