// The plain-array API: colliders, repeatability, checkpoints and refusals.
#include "effects/liquid/blob.h"
#include "geometry/measure.h"
#include "support/liquids.h"
#include <stdlib.h>
#include <string.h>

static const ens_d3 ORIGIN = {0};

static ens_bytes saved(ensue_liquid *liquid) {
    const void *bytes;
    size_t size;
    CHECK_OK(ensue_liquid_save(liquid, &bytes, &size));
    uint8_t *copy = ens_copy(arena, bytes, size, 1);
    CHECK(copy);
    return (ens_bytes){copy, size, size};
}

static bool same_bytes(ens_bytes a, ens_bytes b) {
    return a.count == b.count && memcmp(a.at, b.at, a.count) == 0;
}

// A ball with every feature on, beside a post and over the ground.
static ensue_liquid *busy_liquid(void) {
    const ens_mesh ball = ball_at(d3(0, 0.6, 0), 0.5);
    const ens_mesh post = box_between(d3(0.6, -0.2, -0.2), d3(0.8, 1, 0.2));
    float *map = ENS_NEW(arena, float, ball.point_count);
    CHECK(map);
    for (uint32_t p = 0; p < ball.point_count; p++)
        map[p] = fmaxf(2 * ball.points[p].z, 0);
    ensue_liquid_settings settings;
    CHECK(ensue_liquid_settings_init(&settings, sizeof settings, "slime"));
    settings.voxel = 0.04;
    settings.ground = 0;
    settings.cross_fade = 0.2;
    settings.wind[2] = 5;
    settings.point_morph = settings.point_viscosity = map;
    return liquid_on(&ball, &post, &settings);
}

static void play(ensue_liquid *liquid, int first, int last) {
    for (int frame = first; frame <= last; frame++) {
        const ens_mesh ball = ball_at(d3(0.02 * frame * frame, 0.6, 0), 0.5);
        CHECK_OK(ensue_liquid_step(liquid, (const float *)ball.points, NULL, 1.0 / 24));
    }
}

TEST(threads_and_checkpoints_do_not_change_the_bytes) {
    use_threads(1);
    ensue_liquid *alone = busy_liquid();
    play(alone, 1, 2);
    const ens_bytes halfway = saved(alone);
    play(alone, 3, 5);
    const ens_mesh first = surface_of(alone);

    use_threads(3);
    ensue_liquid *resumed = busy_liquid();
    play(resumed, 1, 2);
    CHECK(same_bytes(saved(resumed), halfway));
    resumed = busy_liquid();
    CHECK_OK(ensue_liquid_load(resumed, halfway.at, halfway.count));
    play(resumed, 3, 5);
    CHECK(same_bytes(saved(resumed), saved(alone)));
    const ens_mesh second = surface_of(resumed);
    CHECK(first.point_count == second.point_count);
    for (uint32_t p = 0; p < first.point_count; p++)
        CHECK(v3_equal(first.points[p], second.points[p]));
}

TEST(a_bad_checkpoint_is_refused_and_changes_nothing) {
    const ens_mesh ball = ball_at(ORIGIN, 0.5);
    ensue_liquid_settings settings = plain_settings("tar", 0.2);
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    const ens_bytes good = saved(liquid), bad = saved(liquid);
    CHECK_FAILS(ensue_liquid_load(liquid, "liquid", 6), ENSUE_BAD_INPUT, "is not a saved liquid");
    CHECK_FAILS(ensue_liquid_load(liquid, good.at, good.count - 1), ENSUE_BAD_INPUT, "is damaged");
    bad.at[bad.count / 2] ^= 1;
    CHECK_FAILS(ensue_liquid_load(liquid, bad.at, bad.count), ENSUE_BAD_INPUT, "is damaged");
    bad.at[8] ^= 0x40;
    CHECK_FAILS(ensue_liquid_load(liquid, bad.at, bad.count), ENSUE_BAD_INPUT, "another version");

    // Cut short, but with a checksum to match.
    for (size_t size = 32; size + 8 < good.count; size += size / 12 * 4) {
        memcpy(bad.at, good.at, size);
        const uint64_t checksum = ens_hash_bytes(0, bad.at, size);
        memcpy(bad.at + size, &checksum, sizeof checksum);
        CHECK_FAILS(ensue_liquid_load(liquid, bad.at, size + 8), ENSUE_BAD_INPUT, "is damaged");
    }
    CHECK(same_bytes(saved(liquid), good));
    settings.voxel = 0.15;
    CHECK_FAILS(ensue_liquid_load(liquid_on(&ball, NULL, &settings), good.at, good.count),
                ENSUE_BAD_INPUT, "other meshes or settings");
}

TEST(a_moving_collider_carries_the_liquid_on_it) {
    ensue_liquid_settings settings = plain_settings("tar", 0.02);
    settings.viscosity = 300;
    const ens_mesh tray = box_between(d3(-0.4, -0.1, -0.4), d3(0.4, 0, 0.4));
    ensue_liquid *liquid = liquid_on(NULL, &tray, &settings);
    pour(liquid, box_between(d3(-0.1, -0.02, -0.1), d3(0.1, 0.08, 0.1)), ORIGIN);
    const double volume = liquid_volume(liquid);
    for (int frame = 1; frame <= 10; frame++) {
        const double shift = 0.002 * frame * frame;
        const ens_mesh moved =
            box_between(d3(shift - 0.4, shift - 0.1, -0.4), d3(shift + 0.4, shift, 0.4));
        CHECK_OK(ensue_liquid_step(liquid, NULL, (const float *)moved.points, 1.0 / 24));
    }
    const ens_mesh surface = surface_of(liquid);
    CHECK_NEAR(ens_mesh_solid(&surface).centroid.x, 0.2, 0.02);
    CHECK_NEAR(ens_mesh_box(&surface).low.y, 0.2, settings.voxel);
    CHECK_NEAR(liquid_volume(liquid) / volume, 1, 0.1);
}

TEST(a_single_sheet_holds_liquid_up) {
    ensue_liquid_settings settings = plain_settings("honey", 0.02);
    ens_mesh sheet;
    const float corners[] = {-1, 0, -1, -1, 0, 1, 1, 0, 1, 1, 0, -1};
    const ensue_mesh quad = {4, corners, 1, (uint32_t[]){0, 4}, (uint32_t[]){0, 1, 2, 3}};
    CHECK_OK(ens_mesh_import(context, arena, &quad, "the sheet", &sheet));
    ensue_liquid *liquid = liquid_on(NULL, &sheet, &settings);
    pour(liquid, ball_at(d3(0, 0.3, 0), 0.14), ORIGIN);
    const double volume = liquid_volume(liquid);
    run_for(liquid, 0.5, 12);
    const ens_mesh surface = surface_of(liquid);
    CHECK_BETWEEN(ens_mesh_box(&surface).low.y, -settings.voxel, settings.voxel);
    CHECK_NEAR(liquid_volume(liquid) / volume, 1, 0.15);
}

TEST(liquid_that_falls_far_is_dropped_with_its_tiles) {
    ensue_liquid_settings settings = plain_settings("tar", 0.02);
    settings.fall = 0.5;
    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    pour(liquid, ball_at(ORIGIN, 0.08), ORIGIN);
    run_for(liquid, 0.25, 6);
    CHECK(surface_of(liquid).face_count > 0);
    run_for(liquid, 0.25, 6);
    CHECK(surface_of(liquid).face_count == 0 && liquid->sim.grid.tile_count == 1);
}

TEST(wind_blows_a_drop_along_and_time_scale_slows_its_fall) {
    ensue_liquid_settings settings = plain_settings("water", 0.01);
    settings.wind[0] = 10;
    settings.time_scale = 0.5;
    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    pour(liquid, ball_at(ORIGIN, 0.04), ORIGIN);
    run_for(liquid, 0.3, 6);
    const ens_mesh surface = surface_of(liquid);
    const ens_d3 centre = ens_mesh_solid(&surface).centroid;
    CHECK_NEAR(centre.y / (-9.81 * 0.15 * 0.15 / 2), 1, 0.1);
    const double drag = 0.5 * 1.2 * 10 * 10 * ENS_PI * 0.04 * 0.04; // with a coefficient of 1
    const double mass = 1000 * 4 * ENS_PI / 3 * pow(0.04, 3);
    CHECK_NEAR(centre.x / (drag / mass * 0.15 * 0.15 / 2), 1, 0.4);
}

static ensue_status try_create(const ens_mesh *character, const ensue_liquid_settings *settings) {
    const ensue_mesh mesh = character ? ens_mesh_export(character) : (ensue_mesh){0};
    ensue_liquid *liquid;
    const ensue_status status =
        ensue_liquid_create(context, character ? &mesh : NULL, NULL, settings, &liquid);
    CHECK((liquid != NULL) == (status == ENSUE_OK));
    ensue_liquid_destroy(liquid);
    return status;
}

TEST(a_voxel_that_cannot_fit_is_refused_with_one_that_can) {
    const ens_mesh ball = ball_at(ORIGIN, 0.5);
    ensue_liquid_settings settings = plain_settings("tar", 1e-5);
    CHECK_FAILS(try_create(&ball, &settings), ENSUE_BAD_SETTING, "GB of memory");
    settings.memory = 0.02;
    CHECK_FAILS(try_create(&ball, &settings), ENSUE_BAD_SETTING, "would fit");
    settings.voxel =
        strtod(strstr(ensue_context_message(context, ENSUE_BAD_SETTING), "; --voxel") + 9, NULL);
    CHECK_OK(try_create(&ball, &settings));
    settings.voxel *= 0.9;
    CHECK_FAILS(try_create(&ball, &settings), ENSUE_BAD_SETTING, "would fit");
}

TEST(a_character_that_outgrows_memory_stops_the_step) {
    const ens_mesh ball = ball_at(ORIGIN, 0.5), giant = ball_at(ORIGIN, 500);
    ensue_liquid_settings settings = plain_settings("tar", 0.1);
    settings.memory = 1;
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    settings.max_substeps = 1;
    CHECK_OK(ensue_liquid_set(liquid, &settings));
    CHECK_FAILS(ensue_liquid_step(liquid, (const float *)giant.points, NULL, 0.1), ENSUE_FAILED,
                "has grown");
}

TEST(a_vast_floor_holds_liquid_and_one_beyond_the_grid_is_reported) {
    const ensue_liquid_settings settings = plain_settings("honey", 0.02);
    const ens_mesh floor = box_between(d3(-1e4, -1, -1e4), d3(1e4, 0, 1e4));
    ensue_liquid *liquid = liquid_on(NULL, &floor, &settings);
    pour(liquid, ball_at(d3(0, 0.15, 0), 0.1), ORIGIN);
    run_for(liquid, 0.3, 6);
    const ens_mesh surface = surface_of(liquid);
    CHECK_NEAR(ens_mesh_box(&surface).low.y, 0, settings.voxel);
    CHECK(!warned_of("ignores faces"));
    const ens_mesh beyond = box_between(d3(-1e6, -1, -1e6), d3(1e6, 0, 1e6));
    liquid_on(NULL, &beyond, &settings);
    CHECK(warned_of("ignores faces"));
}

TEST(bad_settings_are_named) {
    const ens_mesh ball = ball_at(ORIGIN, 0.5), point = ball_at(ORIGIN, 0);
    ensue_liquid_settings settings = {0};
    CHECK_FAILS(try_create(&ball, &settings), ENSUE_BAD_SETTING, "ensue_liquid_settings_init");
    CHECK(!ensue_liquid_settings_init(&settings, sizeof settings, "custard"));
    settings = plain_settings(NULL, NAN);
    CHECK_FAILS(try_create(NULL, &settings), ENSUE_BAD_SETTING, "set the voxel size");
    CHECK_FAILS(try_create(&point, &settings), ENSUE_BAD_INPUT, "no size");
    settings.voxel = 3;
    CHECK_FAILS(try_create(&ball, &settings), ENSUE_BAD_SETTING, "over half the character's size");
    settings.voxel = 0.1;
    settings.coat = 10;
    CHECK_FAILS(try_create(&ball, &settings), ENSUE_BAD_SETTING, "voxels deep");
    settings.coat = NAN;
    settings.half_life = 0;
    CHECK_FAILS(try_create(&ball, &settings), ENSUE_BAD_SETTING, "half-life");
}

static bool cancel_at_zero(void *countdown, const char *stage, double done) {
    (void)stage, (void)done;
    return --*(int *)countdown > 0;
}

TEST(a_diverged_or_cancelled_step_stops_until_a_checkpoint_is_loaded) {
    const ens_mesh ball = ball_at(ORIGIN, 0.5);
    ensue_liquid_settings settings = plain_settings("tar", 0.1);
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    const ens_bytes start = saved(liquid);
    int countdown = 2;
    ensue_context_on_progress(context, cancel_at_zero, &countdown);
    CHECK(ensue_liquid_step(liquid, NULL, NULL, 0.1) == ENSUE_CANCELLED);
    ensue_context_on_progress(context, NULL, NULL);
    CHECK_FAILS(ensue_liquid_step(liquid, NULL, NULL, 0.1), ENSUE_FAILED, "load a checkpoint");
    CHECK_OK(ensue_liquid_load(liquid, start.at, start.count));
    CHECK_FAILS(ensue_liquid_step(liquid, NULL, NULL, 0), ENSUE_BAD_SETTING, "above 0");
    run_for(liquid, 0.05, 1);

    settings.viscosity = 1e300;
    CHECK_OK(ensue_liquid_set(liquid, &settings));
    CHECK_FAILS(ensue_liquid_step(liquid, NULL, NULL, 0.1), ENSUE_FAILED, "diverged");
}

RUN_TESTS(CASE(threads_and_checkpoints_do_not_change_the_bytes),
          CASE(a_bad_checkpoint_is_refused_and_changes_nothing),
          CASE(a_moving_collider_carries_the_liquid_on_it), CASE(a_single_sheet_holds_liquid_up),
          CASE(liquid_that_falls_far_is_dropped_with_its_tiles),
          CASE(wind_blows_a_drop_along_and_time_scale_slows_its_fall),
          CASE(a_voxel_that_cannot_fit_is_refused_with_one_that_can), CASE(bad_settings_are_named),
          CASE(a_character_that_outgrows_memory_stops_the_step),
          CASE(a_vast_floor_holds_liquid_and_one_beyond_the_grid_is_reported),
          CASE(a_diverged_or_cancelled_step_stops_until_a_checkpoint_is_loaded))
