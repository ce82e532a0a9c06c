// A run that is stopped goes on from its store, to the same bytes. The food is a bar 6 cm long.
#include "support/check.h"
#include "support/kitchen.h"
#include "support/saving.h"
#include <string.h>

#define PLAIN "food", "Food", "knife", "Knife", "detail", "0", "inside", "plain"

extern const ens_effect ens_chop_effect;

enum { LAST = 32 };

// A stroke in each quarter of a second. From stroke `turn` on they go along the bar.
static ens_affine strokes(double t, double turn) {
    const double beat = fmin(4 * t, 5), whole = floor(beat);
    const double steps = whole + ens_smoothstep(0.8, 1, beat - whole);
    const double turning = ens_smoothstep(turn - 0.2, turn + 0.1, beat);
    const ens_quat rotation = quat_about(d3(0, 1, 0), ENS_PI / 2 * turning);
    const ens_d3 place = {ens_lerp(0.024 - 0.007 * steps, 0.007 * (steps - 3.5), turning),
                          ens_lerp(-0.001, 0.05, (1 + cos(2 * ENS_PI * beat)) / 2), 0};
    return affine_rigid(rotation, quat_rotate(rotation, place));
}

static ens_affine slicing(double t) { return strokes(t, 9); }
static ens_affine mincing(double t) { return strokes(t, 3); }

static ens_scene kitchen(test_path knife) {
    ens_scene scene = {0};
    test_add(&scene, "Food", test_box(d3(0.06, 0.02, 0.02), d3(0, 0.01, 0)), NULL, 0);
    test_add(&scene, "Knife", test_box(d3(0.0004, 0.05, 0.2), d3(0, 0.025, 0)), knife, 2);
    test_add(&scene, "Board", test_box(d3(1, 0.02, 1), d3(0, -0.01, 0)), NULL, 0);
    return scene;
}

static test_run chopping(const ens_scene *scene, const char *const *flags) {
    return (test_run){&ens_chop_effect, scene, flags, ens_shot_default(0, LAST)};
}

static void check_resumes(test_run run) {
    const test_outcome outcome = test_check_resumes(run, 7);
    CHECK(test_event_count(&outcome, "cut") >= 3 && test_event_count(&outcome, "impact") > 0);
}

TEST(falling_pieces_resume_between_frames_too) {
    const ens_scene scene = kitchen(slicing);
    test_run run = chopping(&scene, FLAGS(PLAIN, "bend", "20"));
    run.shot.samples = 3;
    run.shot.wind = d3(1, 0, 0);
    check_resumes(run);
}

TEST(pieces_that_stick_and_are_cut_again_resume) {
    const ens_scene scene = kitchen(mincing);
    check_resumes(chopping(&scene, FLAGS(PLAIN, "recut", "true", "hold", "none", "stick", "0.7",
                                         "stick-size", "0.03", "stick-time", "0.2")));
}

static ens_affine tossing(double t) { return test_shift(0.05, 0.04, 0.05 * t); }

TEST(guided_pieces_resume) {
    ens_scene scene = kitchen(slicing);
    test_add(&scene, "Marker", test_box(d3(0.01, 0.01, 0.01), d3(0, 0, 0)), tossing, 2);
    check_resumes(chopping(&scene, FLAGS(PLAIN, "guide", "Food_piece1=Marker", "blend",
                                         "Food_piece1=6:0,12:1,18:1,18.5:0")));
}

// It heaves, stands still, and is gone for a while, so that its bodies come and go.
static ensue_status heave(ensue_context *unused, const ens_object *object, double time,
                          ens_arena *memory, ens_pose *pose) {
    (void)unused;
    const ens_mesh *rest = &object->mesh;
    pose->visible = time < 0.5 || time > 0.6;
    pose->mesh.points = ens_copy(memory, rest->points, rest->point_count, sizeof(ens_v3));
    for (uint32_t p = 0; pose->mesh.points && p < rest->point_count; p++)
        pose->mesh.points[p].y +=
            (float)(0.003 * sin(20 * ens_clamp(time, 0, 1.1) + 3 * rest->points[p].x));
    return ens_arena_status(memory);
}

TEST(pieces_on_a_deforming_collider_resume) {
    ens_scene scene = kitchen(slicing);
    test_add(&scene, "Cloth", test_box(d3(0.2, 0.002, 0.2), d3(0, -0.001, 0)), NULL, 0);
    ens_object *cloth = (ens_object *)scene.objects.at[3];
    cloth->motion = ENS_DEFORMING;
    cloth->pose = heave;
    check_resumes(chopping(&scene, FLAGS(PLAIN)));
}

// The store's key answers for the settings, so with that left alone, a change of bounce shows just
// which frames were simulated.
TEST(what_was_saved_is_not_simulated_again) {
    const ens_scene scene = kitchen(slicing);
    const test_run dead = chopping(&scene, FLAGS(PLAIN, "bounce", "0", "friction", "0.9"));
    const test_run lively = chopping(&scene, FLAGS(PLAIN, "bounce", "1", "friction", "0"));
    test_store *store = test_store_create();
    test_run begun = dead;
    begun.shot.last = 13;
    CHECK_OK(test_run_with(&begun, store).status);
    const test_outcome mixed = test_run_with(&lively, store);
    const test_outcome all_dead = test_run_with(&dead, NULL);
    const test_outcome all_lively = test_run_with(&lively, NULL);
    CHECK_OK(mixed.status);
    CHECK(mixed.samples.at[12] == all_dead.samples.at[12]);
    CHECK(mixed.samples.at[12] != all_lively.samples.at[12]);
    CHECK(mixed.samples.at[LAST] != all_dead.samples.at[LAST]);
}

TEST(frames_that_change_the_cuts_start_it_again) {
    ens_scene scene = kitchen(slicing);
    scene.end = 0.5;
    test_run run = chopping(&scene, FLAGS(PLAIN));
    test_store *store = test_store_create();
    run.shot.last = 12;
    CHECK_OK(test_run_with(&run, store).status);
    run.shot.last = 20;
    const test_outcome longer = test_run_with(&run, store), fresh = test_run_with(&run, NULL);
    CHECK(test_outcomes_agree(&longer, &fresh) && strstr(longer.warnings, "simulated again"));
}

RUN_TESTS(CASE(falling_pieces_resume_between_frames_too),
          CASE(pieces_that_stick_and_are_cut_again_resume), CASE(guided_pieces_resume),
          CASE(pieces_on_a_deforming_collider_resume), CASE(what_was_saved_is_not_simulated_again),
          CASE(frames_that_change_the_cuts_start_it_again))
