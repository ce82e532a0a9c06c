// A run that is stopped goes on from its store, to the same bytes.
#include "support/kitchen.h"
#include "support/plates_trial.h"
#include "support/saving.h"

#define SKIN "skin", "Limb", "count", "16"
#define CLAY SKIN, "preset", "clay", "look", "skin", "crumble", "0.5"

extern const ens_effect ens_plates_effect;

enum { LAST = 30 };

typedef struct limb {
    bool flickers; // it is hidden for a while, and later mirrored
    bool rests;    // from half a second on
    size_t poses;  // that it has been asked for
} limb;

static ensue_status flex(ensue_context *unused, const ens_object *object, double time,
                         ens_arena *memory, ens_pose *pose) {
    (void)unused;
    limb *own = object->state;
    own->poses++;
    const ens_mesh *rest = &object->mesh;
    const double amount = 1.2 * sin(5 * ens_clamp(time, 0, own->rests ? 0.5 : INFINITY));
    pose->visible = !own->flickers || time < 0.56 || time > 0.65;
    pose->to_world.z.z = own->flickers && time > 0.9 ? -1 : 1;
    pose->mesh.points = ENS_NEW_RAW(memory, ens_v3, rest->point_count);
    for (uint32_t p = 0; pose->mesh.points && p < rest->point_count; p++)
        pose->mesh.points[p] = to_v3(move_bend(to_d3(rest->points[p]), amount));
    return ens_arena_status(memory);
}

static ens_affine sweeping(double t) { return test_shift(0, -0.5, 0.5 - t); }

static test_run cracking(limb *own, const char *const *flags) {
    ens_scene *scene = ENS_NEW(arena, ens_scene, 1);
    CHECK(scene);
    test_add(scene, "Limb", skin_limb(8), NULL, 0);
    test_add(scene, "Broom", test_box(d3(3, 0.2, 0.5), d3(0, 0, 0)), sweeping, 3);
    ens_object *skin = (ens_object *)scene->objects.at[0];
    skin->motion = ENS_DEFORMING;
    skin->pose = flex;
    skin->state = own;
    return (test_run){&ens_plates_effect, scene, flags, ens_shot_default(0, LAST)};
}

TEST(plates_that_buckle_heal_and_settle_resume) {
    test_run run =
        cracking(&(limb){.rests = true}, FLAGS(SKIN, "bounce", "0.8", "rigidity", "0:0.9,9:0.7"));
    run.shot.last = 44;
    const test_outcome outcome = test_check_resumes(run, 5);
    CHECK(test_event_count(&outcome, "crack") > 10);
}

TEST(chips_resume_between_frames_too) {
    test_run run = cracking(&(limb){0}, FLAGS(CLAY, "collider", "Broom", "ground", "-0.6"));
    run.shot.samples = 2;
    run.shot.last = 20;
    const test_outcome outcome = test_check_resumes(run, 7);
    CHECK(test_event_count(&outcome, "chip") > 10);
}

TEST(a_creature_that_freezes_wakes_and_flickers_resumes) {
    test_run run = cracking(&(limb){.flickers = true},
                            FLAGS(SKIN, "alive", "5:1,12:0,18:0,28:1", "rate", "31"));
    run.shot.start = run.shot.rest = -2 / 24.0;
    const test_outcome outcome = test_check_resumes(run, 3);
    CHECK(test_event_count(&outcome, "crack") > 0);
}

// A resumed run skips the frames that it has, so they must have no say in the later ones.
TEST(a_frame_does_not_depend_on_the_samples_before_it) {
    test_run run = cracking(&(limb){0}, FLAGS(CLAY));
    run.shot.last = 8;
    const test_outcome frames = test_run_with(&run, NULL);
    run.shot.samples = 2;
    const test_outcome halves = test_run_with(&run, NULL);
    CHECK(test_event_count(&frames, "chip") > 0 && halves.samples.count == 17);
    for (size_t frame = 0; frame < frames.samples.count; frame++)
        CHECK(frames.samples.at[frame] == halves.samples.at[2 * frame]);
}

TEST(saved_steps_do_not_even_pose_the_skin) {
    limb own = {0};
    test_run run = cracking(&own, FLAGS(SKIN));
    test_store *store = test_store_create();
    run.shot.first = run.shot.last = 20;
    CHECK_OK(test_run_with(&run, store).status);
    run.shot.first = run.shot.last = LAST;
    own.poses = 0;
    const test_outcome fresh = test_run_with(&run, NULL);
    const size_t all = own.poses;
    own.poses = 0;
    const test_outcome resumed = test_run_with(&run, store);
    CHECK(test_outcomes_agree(&fresh, &resumed));
    CHECK(own.poses == all - 20); // of steps 0 to 20, the front needs the last
}

RUN_TESTS(CASE(plates_that_buckle_heal_and_settle_resume), CASE(chips_resume_between_frames_too),
          CASE(a_creature_that_freezes_wakes_and_flickers_resumes),
          CASE(a_frame_does_not_depend_on_the_samples_before_it),
          CASE(saved_steps_do_not_even_pose_the_skin))
