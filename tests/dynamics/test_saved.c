// A world in a journal.
#include "dynamics/saved.h"
#include "support/check.h"
#include "support/kitchen.h"
#include "support/saving.h"

static ensue_status pass_world(void *world, ens_blob *checkpoint) {
    return ens_world_pass(world, checkpoint);
}

// How far a cube has fallen after ticks of a hundredth of a second, in a world with this much room.
static ensue_status drop(test_store *store, uint32_t room, int ticks, double *fall) {
    ens_world *world;
    ens_journal *journal;
    const ens_world_setup setup = {.body_size = 1, .gravity = {0, -10, 0}, .max_bodies = room};
    CHECK_OK(ens_world_create(context, arena, &setup, &world));
    CHECK_OK(ens_world_add_ground(world, -100, (ens_finish){0}));
    const ens_journal_setup kept = {&store->store, "cube", .pass = pass_world, .state = world};
    CHECK_OK(ens_journal_open(context, arena, &kept, &journal));
    ens_world_keep_journal(world, journal);
    const ens_mesh cube = test_box(d3(1, 1, 1), d3(0, 0, 0));
    uint32_t body;
    ENS_TRY(ens_body_add(world, &(ens_body_setup){.mesh = &cube, .density = 1e4}, &body));
    for (int tick = 0; tick < ticks; tick++) {
        ENS_TRY(ens_world_step(world, 0.01));
        *fall = -ens_body_motion(world, body).origin.y;
        ENS_TRY(ens_journal_next(journal, false));
    }
    return ENSUE_OK;
}

// A solver that has no room for the cube cannot have been asked.
TEST(a_replay_leaves_the_solver_alone) {
    test_store *store = test_store_create();
    double fall;
    CHECK_FAILS(drop(store, 0, 1, &fall), ENSUE_FAILED, "has room for only");
    CHECK_OK(drop(store, 1, 20, &fall));
    CHECK_OK(drop(store, 0, 15, &fall));
    CHECK_NEAR(fall, 10 * 0.15 * 0.16 / 2, 1e-4); // by steps of Euler's
    CHECK_OK(drop(store, 1, 30, &fall));
    CHECK_NEAR(fall, 10 * 0.3 * 0.31 / 2, 1e-4);
    CHECK_FAILS(drop(store, 0, 30, &fall), ENSUE_BAD_INPUT, "do not fit");
}

RUN_TESTS(CASE(a_replay_leaves_the_solver_alone))
