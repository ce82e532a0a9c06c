// A world in a journal, and in a checkpoint.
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

static const ens_world_setup SMALL = {.body_size = 0.04, .gravity = {0, -10, 0}, .max_bodies = 3};

static ens_world *copy_of(ens_world *world, ens_arena *memory) {
    static const ens_blob_format FORMAT = {"WORLD"};
    ens_blob written, read;
    ens_blob_label label = {ENS_BLOB_CHECKPOINT};
    CHECK_OK(ens_blob_begin(memory, &FORMAT, label, &written));
    CHECK_OK(ens_world_pass(world, &written));
    CHECK_OK(ens_blob_finish(&written));
    CHECK(!ens_blob_open(&FORMAT, written.written.at, written.written.count, &label, &read));
    CHECK_OK(ens_world_create(context, memory, &SMALL, &world));
    CHECK_OK(ens_world_pass(world, &read));
    return world;
}

// A knife sinks into a cube from above and then sweeps aside, while the table is reshaped.
static ens_affine press_cube(bool is_copied) {
    enum { CUBE, KNIFE, TABLE };
    ENS_SCRATCH(memory);
    ens_world *world;
    CHECK_OK(ens_world_create(context, &memory, &SMALL, &world));
    const ens_mesh meshes[] = {test_box(d3(0.04, 0.04, 0.04), d3(0, 0.02, 0)),
                               test_box(d3(0.002, 0.04, 0.1), d3(0.01, 0.06, 0)),
                               test_box(d3(1, 0.1, 1), d3(0, -0.05, 0))};
    const ens_body_kind kinds[] = {ENS_BODY_FREE, ENS_BODY_GENTLE, ENS_BODY_DRIVEN};
    for (uint32_t body = CUBE, number; body <= TABLE; body++)
        CHECK_OK(ens_body_add(
            world, &(ens_body_setup){kinds[body], &meshes[body], .finish = {0.5}, .density = 900},
            &number));
    for (int step = 1; step <= 60; step++) {
        const ens_affine stroke = test_shift(1e-3 * fmax(step - 30, 0), -1e-3 * fmin(step, 30), 0);
        ens_body_drive(world, KNIFE, &stroke);
        if (step % 14 == 0)
            CHECK_OK(ens_body_reshape(world, TABLE, &meshes[TABLE]));
        if (is_copied && step % 7 == 0)
            world = copy_of(world, &memory);
        CHECK_OK(ens_world_step(world, 1e-3));
    }
    return ens_body_motion(world, CUBE);
}

TEST(a_copy_goes_on_as_the_world_would_have) {
    const ens_affine unbroken = press_cube(false), copied = press_cube(true);
    CHECK(d3_length(unbroken.origin) > 0 && affine_equal(&unbroken, &copied));
}

RUN_TESTS(CASE(a_replay_leaves_the_solver_alone), CASE(a_copy_goes_on_as_the_world_would_have))
