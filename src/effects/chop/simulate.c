// The simulation stage. It runs once, to the last frame, and leaves each free piece its keys.
#include "dynamics/saved.h"
#include "effects/chop/motion/cores.h"
#include "effects/chop/motion/recut.h"

// Gives bodies to the pieces that exist at `time`, and takes them from those that no longer do.
static ensue_status update_cast(ens_simulation *sim, double time) {
    for (ens_actor *actor = sim->actors.at; actor < sim->actors.at + sim->actors.count; actor++) {
        const ens_piece *piece = ens_actor_piece(actor);
        const bool exists = piece->born <= time && time < piece->replaced && !piece->limp;
        if (exists && actor->state == ENS_ACTOR_UNBORN)
            ENS_TRY(ens_actor_enter(sim, actor, NULL, true, time));
        if (!exists && ens_actor_exists(actor))
            ENS_TRY(ens_actor_leave(sim, actor, time));
    }
    return ENSUE_OK;
}

static ensue_status begin_colliders(const ens_simulation *sim, int frame) {
    const ens_shot *shot = sim->chop->shot;
    const double from = ens_frame_time(shot, frame), to = ens_frame_time(shot, frame + 1);
    for (size_t c = 0; c < sim->set.knives.count; c++)
        ENS_TRY(ens_collider_begin(sim->set.knives.at[c], from, to));
    for (size_t c = 0; c < sim->set.obstacles.count; c++)
        ENS_TRY(ens_collider_begin(sim->set.obstacles.at[c], from, to));
    return ENSUE_OK;
}

static ensue_status drive_all(ens_simulation *sim, double time) {
    for (size_t c = 0; c < sim->set.knives.count; c++)
        ENS_TRY(ens_collider_drive(sim->set.knives.at[c], time));
    for (size_t c = 0; c < sim->set.obstacles.count; c++)
        ENS_TRY(ens_collider_drive(sim->set.obstacles.at[c], time));
    for (size_t k = 0; k < sim->actors.count; k++)
        if (ens_actor_exists(&sim->actors.at[k]))
            ENS_TRY(ens_actor_drive(sim, &sim->actors.at[k], time));
    return ENSUE_OK;
}

static ensue_status record_step(ens_simulation *sim, double time, bool keyed) {
    size_t count;
    const ens_impact *impacts = ens_world_impacts(sim->set.world, &count);
    for (size_t k = 0; k < count; k++)
        ENS_TRY(ens_record_event(
            sim->chop->context, (ens_event){"impact", time, impacts[k].place, impacts[k].impulse}));
    for (size_t k = 0; k < sim->actors.count && keyed; k++)
        if (ens_actor_exists(&sim->actors.at[k]))
            ENS_TRY(ens_actor_record(sim, &sim->actors.at[k], time));
    return ENSUE_OK;
}

// Whether a step ends at or beside one of the shot's samples, or halfway between two.
static bool is_keyed(const ens_simulation *sim, int step) {
    const double keys_per_step = 2.0 * sim->chop->shot->samples / sim->set.steps_per_frame;
    return fabs(remainder(step * keys_per_step, 1)) < 0.999 * keys_per_step;
}

// What happens at an instant: cuts, and pieces coming and going.
static ensue_status change_cast(ens_simulation *sim, ens_recut *recut, double time) {
    if (time < sim->chop->shot->start - 1e-3 * sim->step / sim->chop->shot->time_scale)
        return ENSUE_OK;
    ENS_TRY(update_cast(sim, time));
    ENS_TRY(ens_recut_update(recut, time));
    return ens_cores_update(sim);
}

static ensue_status run_frame(ens_simulation *sim, ens_recut *recut, int frame) {
    const ens_shot *shot = sim->chop->shot;
    for (int step = 1; step <= sim->set.steps_per_frame; step++) {
        const double time = ens_frame_time(shot, frame + (double)step / sim->set.steps_per_frame);
        ens_recut_bare_knives(recut, time);
        ENS_TRY(drive_all(sim, time));
        ENS_TRY(ens_world_step(sim->set.world, sim->step));
        ENS_TRY(record_step(sim, time, is_keyed(sim, step)));
        ENS_TRY(change_cast(sim, recut, time));
    }
    return begin_colliders(sim, frame + 1);
}

static ensue_status run_frames(ens_simulation *sim, ens_recut *recut, ens_journal *journal) {
    const ens_shot *shot = sim->chop->shot;
    const int first = (int)floor(sim->set.start * shot->fps);
    ENS_TRY(begin_colliders(sim, first));
    ENS_TRY(change_cast(sim, recut, ens_frame_time(shot, first)));
    for (int frame = first; frame < shot->last; frame++) {
        const char *stage = ens_journal_is_replaying(journal) ? "resuming" : "simulating";
        ENS_TRY(ens_progress(sim->chop->context, stage,
                             (double)(frame - first) / (shot->last - first)));
        ENS_TRY(run_frame(sim, recut, frame));
        if (journal)
            ENS_TRY(ens_journal_next(journal, frame + 1 == shot->last));
    }
    return journal ? ens_journal_check(journal, ENSUE_OK) : ENSUE_OK;
}

static ensue_status pass_world(void *world, ens_blob *checkpoint) {
    return ens_world_pass(world, checkpoint);
}

// Nearly all of the time is the solver's, and nearly all of the state is chop's own. So a resumed
// run goes through every frame again, while the world answers from a journal with a tick for each.
// That needs no key, since it holds for as long as the world is asked the same.
static ensue_status open_journal(const ens_simulation *sim, ens_journal **journal) {
    const ens_journal_setup setup = {.store = sim->chop->shot->store,
                                     .name = "chop",
                                     .solver = ens_world_version(),
                                     .starts_afresh = sim->chop->starts_afresh,
                                     .pass = pass_world,
                                     .state = sim->set.world};
    ENS_TRY(ens_journal_open(sim->chop->context, sim->arena, &setup, journal));
    ens_world_keep_journal(sim->set.world, *journal);
    return ENSUE_OK;
}

ensue_status ens_chop_simulate(ens_chop *chop) {
    ENS_SCRATCH(scratch);
    const ens_shot *shot = chop->shot;
    ens_simulation sim = {chop, &scratch, .faces = {chop, &scratch}};
    ENS_TRY(ens_chop_world_create(chop, &scratch, &sim.set));
    if (!sim.set.world)
        return ENSUE_OK;
    sim.step = shot->time_scale / shot->fps / sim.set.steps_per_frame;
    for (ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++)
        for (uint32_t k = 0; k < food->pieces.count; k++)
            ENS_TRY(ENS_PUSH(&scratch, sim.actors, (ens_actor){food, k}));
    ens_recut recut;
    ENS_TRY(ens_recut_begin(&sim, &recut));

    ens_journal *journal = NULL;
    if (shot->store)
        ENS_TRY(open_journal(&sim, &journal));
    const ensue_status status = run_frames(&sim, &recut, journal);
    chop->starts_afresh = ens_journal_gives_up(journal);
    return status;
}
