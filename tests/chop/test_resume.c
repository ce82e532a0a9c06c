// A run that is stopped goes on from its store, to the same bytes. The food is a bar 6 cm long.
#include "support/check.h"
#include "support/kitchen.h"
#include "support/saving.h"
#include <string.h>

#define PLAIN "food", "Food", "knife", "Knife", "detail", "0", "inside", "plain"

extern const ens_effect ens_chop_effect;

enum { LAST = 27 };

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
    const test_outcome outcome = test_check_resumes(run, 10);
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

// A change is found out wherever it first has a say, and what had been replayed leaves no trace.
TEST(what_the_solver_would_do_otherwise_starts_it_again) {
    const ens_scene scene = kitchen(slicing), turning = kitchen(mincing);
    const test_run usual = chopping(&scene, FLAGS(PLAIN, "recut", "true"));
    test_run others[] = {
        chopping(&scene, FLAGS(PLAIN, "recut", "true", "bounce", "Food_piece2=0.9")),
        chopping(&scene, FLAGS(PLAIN, "recut", "true", "friction", "Board=0.1")),
        chopping(&scene, FLAGS(PLAIN, "recut", "true", "ground", "-1")),
        chopping(&turning, usual.flags),
        usual,
        usual};
    others[4].shot.gravity.y = -5;
    others[5].shot.samples = 2;
    for (test_run *other = others; other < others + ENS_COUNT(others); other++) {
        test_store *store = test_store_create();
        test_run saved = usual;
        saved.shot.last = other->shot.last = 19;
        CHECK_OK(test_run_with(&saved, store).status);
        const test_outcome again = test_run_with(other, store), fresh = test_run_with(other, NULL);
        CHECK(test_outcomes_agree(&again, &fresh) && strstr(again.warnings, "simulated again"));
        store->room = store->saves;
        CHECK(strcmp(test_run_with(other, store).warnings, fresh.warnings) == 0);
    }
}

TEST(another_look_keeps_the_fall) {
    const ens_scene scene = kitchen(slicing);
    test_run run = chopping(&scene, FLAGS(PLAIN));
    run.shot.last = 12;
    test_store *store = test_store_create();
    CHECK_OK(test_run_with(&run, store).status);
    store->room = store->saves;
    run.flags = FLAGS(PLAIN, "inside-color", "1,0,0", "subdivide-pieces", "1");
    const test_outcome kept = test_run_with(&run, store), fresh = test_run_with(&run, NULL);
    CHECK(test_outcomes_agree(&kept, &fresh) && strcmp(kept.warnings, fresh.warnings) == 0);
}

RUN_TESTS(CASE(falling_pieces_resume_between_frames_too),
          CASE(pieces_that_stick_and_are_cut_again_resume), CASE(guided_pieces_resume),
          CASE(pieces_on_a_deforming_collider_resume),
          CASE(what_the_solver_would_do_otherwise_starts_it_again),
          CASE(another_look_keeps_the_fall))
