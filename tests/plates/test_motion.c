// Riding, parting, healing and the front.
#include "geometry/measure.h"
#include "support/plates_trial.h"
#include <string.h>

static ens_d3 move_tumble(ens_d3 p, double amount) {
    return d3_madd(quat_rotate(quat_about(d3(1, 2, 3), 7 * amount), p), d3(40, 5, -20), amount);
}

TEST(at_rest_the_statue_is_the_skin) {
    static const char *const PRESETS[] = {NULL, "bronze", "stone", "clay", "ice"};
    for (size_t i = 0; i < ENS_COUNT(PRESETS); i++) {
        ensue_plates_settings settings;
        CHECK(ensue_plates_settings_init(&settings, sizeof settings, PRESETS[i]));
        settings.count = 60;
        trial t = trial_begin(skin_limb(12), settings);
        trial_run(&t, move_stretch, 0, 0.25, 24);
        double area = 0;
        for (uint32_t f = 0; f < t.mesh.face_count; f++)
            area += t.sides[f] == 0 ? d3_length(ens_face_area_vector(&t.mesh, f)) : 0;
        CHECK_NEAR(area / ens_mesh_area(&t.skin), 1, 1e-5);
        CHECK(trial_piece_count(&t) == 60 && trial_mean(&t, t.separation) == 0);
        CHECK_BETWEEN(trial_distance_from_skin(&t, move_stretch), 0, 1e-6);
        CHECK(mesh_is_closed(&t.mesh) && trial_poking(&t) == 0);
    }
}

TEST(moving_and_turning_the_whole_skin_parts_nothing) {
    for (int rigid = 0; rigid < 2; rigid++) {
        ensue_plates_settings settings = plain_plates(80, rigid ? 1 : 0.95);
        settings.buckle = 1;
        settings.heal = false;
        trial t = trial_begin(rigid ? skin_limb(16) : skin_sheet(8), settings);
        trial_run(&t, move_tumble, 1, 1, 24);
        CHECK(trial_mean(&t, t.separation) == 0 && trial_mean(&t, t.buckle) == 0);
        CHECK_BETWEEN(trial_distance_from_skin(&t, move_tumble), 0, 5e-5);
    }
}

TEST(rigid_plates_keep_their_edges) {
    trial t = trial_begin(skin_limb(24), plain_plates(120, 1));
    for (int step = 1; step <= 6; step++) {
        trial_run(&t, move_bend, 0.002 * pow(3, step), 0.125, 24);
        CHECK_BETWEEN(trial_edge_strain(&t), 0, 1e-3);
    }
    CHECK(trial_mean(&t, t.separation) > 0.99);
}

TEST(rigidity_runs_from_elastic_to_rigid) {
    double last_strain = INFINITY;
    for (int quarter = 0; quarter <= 4; quarter++) {
        trial t = trial_begin(skin_sheet(6), plain_plates(30, quarter / 4.0));
        trial_run(&t, move_stretch, 0.6, 0.5, 24);
        if (quarter == 0)
            CHECK(trial_distance_from_skin(&t, move_stretch) < 1e-6 &&
                  trial_mean(&t, t.separation) == 0);
        CHECK_BETWEEN(trial_edge_strain(&t), 0, last_strain - 0.05);
        last_strain = trial_edge_strain(&t);
    }
}

TEST(plates_part_when_the_area_passes_the_threshold) {
    ensue_plates_settings settings = plain_plates(30, 0.5);
    settings.threshold = 0.1;
    for (int sign = -1; sign <= 1; sign += 2) {
        trial t = trial_begin(skin_sheet(6), settings);
        trial_run(&t, move_stretch, sign * 0.098, 0.5, 24);
        CHECK(trial_mean(&t, t.separation) == 0);
        CHECK_BETWEEN(trial_distance_from_skin(&t, move_stretch), 0, 1e-6);
        trial_run(&t, move_stretch, sign * 0.106, 0.5, 24);
        CHECK(trial_mean(&t, t.separation) == 1);
    }
}

TEST(a_rigidity_map_keeps_one_side_whole) {
    const ens_mesh skin = skin_sheet(10);
    float *map = ENS_NEW(arena, float, skin.point_count);
    for (uint32_t p = 0; p < skin.point_count; p++)
        map[p] = skin.points[p].y > 0;
    ensue_plates_settings settings = plain_plates(100, 1);
    settings.point_rigidity = map;
    trial t = trial_begin(skin, settings);
    trial_run(&t, move_stretch, 0.2, 0.5, 24);
    for (uint32_t p = 0; p < t.mesh.point_count; p++)
        if (t.rest[p].z == 0 && fabsf(t.rest[p].y) > 0.25f)
            CHECK(t.separation[p] == (t.rest[p].y > 0));
}

TEST(plates_heal_over_the_heal_time_or_never) {
    for (int heals = 0; heals < 2; heals++) {
        ensue_plates_settings settings = plain_plates(30, 0.9);
        settings.collide = false; // a push from a neighbour is a strain too
        settings.heal = heals;
        settings.heal_time = 2;
        trial t = trial_begin(skin_sheet(6), settings);
        trial_run(&t, move_stretch, 0.3, 0.5, 24);
        trial_run(&t, move_stretch, 0, 1 / 24.0, 24);
        trial_run(&t, move_stretch, 0, 23 / 24.0, 24);
        CHECK_NEAR(trial_mean(&t, t.separation), heals ? 0.5 : 1, 1e-3);
        trial_run(&t, move_stretch, 0, 1, 24);
        CHECK(trial_mean(&t, t.separation) == !heals);
        CHECK_BETWEEN(trial_distance_from_skin(&t, move_stretch), 0, 1e-4);
    }
}

TEST(a_plate_rides_its_centre_and_never_flips) {
    ensue_plates_settings settings = plain_plates(1, 1);
    trial t = trial_begin(skin_sheet(4), settings);
    static const double STRETCHES[] = {2, -0.5, -0.999, 0.3};
    for (size_t i = 0; i < ENS_COUNT(STRETCHES); i++) {
        trial_run(&t, move_stretch, STRETCHES[i], 0.125, 24);
        for (uint32_t p = 0; p < t.mesh.point_count; p++)
            if (t.rest[p].z == 0)
                CHECK_BETWEEN(v3_distance(t.mesh.points[p], t.rest[p]), 0, 1e-4);
    }
}

TEST(the_skin_beneath_never_pokes_through) {
    static const char *const PRESETS[] = {"bronze", "stone", "ice"};
    for (size_t i = 0; i < 2 * ENS_COUNT(PRESETS); i++) {
        ensue_plates_settings settings;
        CHECK(ensue_plates_settings_init(&settings, sizeof settings, PRESETS[i / 2]));
        settings.count = 70;
        settings.curl = -1;
        settings.thickness = i % 2 ? 0 : NAN;
        trial t = trial_begin(skin_limb(12), settings);
        for (int step = 1; step <= 3; step++) {
            trial_run(&t, move_bend, 0.6 * step, 0.25, 24);
            CHECK_BETWEEN(trial_poking(&t), 0, 0);
        }
    }
}

// The farthest that the points of one end of the limb are from `others`.
static double end_moved(const trial *t, const ens_v3 *others, float side) {
    double farthest = 0;
    for (uint32_t p = 0; p < t->mesh.point_count; p++)
        if (t->rest[p].x * side > 0.7f)
            farthest = fmax(farthest, v3_distance(t->mesh.points[p], others[p]));
    return farthest;
}

static ensue_plates_settings with_front(double alive) {
    ensue_plates_settings settings = plain_plates(80, 0.9);
    settings.alive = alive;
    settings.front_width = 0.1;
    memcpy(settings.front_from, (double[]){1, 0, 0}, sizeof settings.front_from);
    return settings;
}

TEST(a_front_wakes_the_statue_from_its_start) {
    trial t = trial_begin(skin_limb(16), with_front(0));
    trial_run(&t, move_bend, 0.8, 0.5, 24);
    CHECK(farthest_apart(t.mesh.points, t.rest, t.mesh.point_count) == 0);
    t.settings.alive = 0.45;
    trial_run(&t, move_bend, 1, 0.5, 24);
    CHECK(end_moved(&t, t.rest, -1) == 0 && end_moved(&t, t.rest, 1) > 0.1);
    t.settings.alive = 1;
    t.settings.rigidity = 0;
    trial_run(&t, move_bend, 1, 1, 24);
    CHECK_BETWEEN(trial_distance_from_skin(&t, move_bend), 0, 0.02);
}

TEST(a_front_freezes_a_creature_in_its_pose) {
    trial t = trial_begin(skin_limb(16), with_front(1));
    trial_run(&t, move_bend, 1, 0.5, 24);
    t.settings.alive = 0.55;
    trial_run(&t, move_bend, 0.5, 0.25, 24);
    const ens_v3 *caught = ens_copy(arena, t.mesh.points, t.mesh.point_count, sizeof *caught);
    trial_run(&t, move_bend, -0.5, 0.25, 24);
    CHECK(end_moved(&t, caught, 1) < 1e-6 && end_moved(&t, caught, -1) > 0.1);
    t.settings.alive = 0;
    trial_run(&t, move_tumble, 1, 0.25, 24);
    t.amount = 1;
    CHECK_BETWEEN(trial_distance_from_skin(&t, move_bend), 0, 0.02);
    CHECK(trial_mean(&t, t.separation) == 0);
}

TEST(a_shell_grows_outside_the_creature_only_where_it_freezes) {
    ensue_plates_settings settings = with_front(1);
    settings.encase = true;
    settings.thickness = 0.02;
    trial t = trial_begin(skin_limb(16), settings);
    // The collapsed shell adds nothing to the creature.
    CHECK_NEAR(ens_mesh_solid(&t.mesh).volume / ens_mesh_solid(&t.skin).volume, 1, 1e-3);
    t.settings.alive = 0;
    trial_run(&t, move_bend, 1, 0.25, 24);
    const double shell = ens_mesh_solid(&t.mesh).volume - ens_mesh_solid(&t.skin).volume;
    CHECK_BETWEEN(shell / (0.02 * ens_mesh_area(&t.skin)), 1, 1.25);
    CHECK(trial_poking(&t) == 0);
}

RUN_TESTS(CASE(at_rest_the_statue_is_the_skin),
          CASE(moving_and_turning_the_whole_skin_parts_nothing),
          CASE(rigid_plates_keep_their_edges), CASE(rigidity_runs_from_elastic_to_rigid),
          CASE(plates_part_when_the_area_passes_the_threshold),
          CASE(a_rigidity_map_keeps_one_side_whole), CASE(plates_heal_over_the_heal_time_or_never),
          CASE(a_plate_rides_its_centre_and_never_flips),
          CASE(the_skin_beneath_never_pokes_through), CASE(a_front_wakes_the_statue_from_its_start),
          CASE(a_front_freezes_a_creature_in_its_pose),
          CASE(a_shell_grows_outside_the_creature_only_where_it_freezes))
