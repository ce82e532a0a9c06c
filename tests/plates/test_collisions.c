// Colliding, buckling and crumbling.
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "support/plates_trial.h"

static ens_d3 move_squeeze_and_spread(ens_d3 p, double amount) {
    return d3(p.x * (1 - amount), p.y * (1 + 1.2 * amount), p.z);
}

static ens_d3 move_shrink(ens_d3 p, double amount) { return d3_scale(p, 1 - amount); }

static const ens_v3 *keep_points(const trial *t) {
    return ens_copy(arena, t->mesh.points, t->mesh.point_count, sizeof(ens_v3));
}

static double overlap_after(ensue_plates_settings settings, skin_move move, double amount) {
    trial t = trial_begin(skin_sheet(10), settings);
    trial_run(&t, move, amount, 0.5, 24);
    trial_run(&t, move, amount, 0.5, 24);
    return trial_overlap(&t);
}

TEST(collisions_remove_the_overlap_where_there_is_room) {
    static const struct {
        skin_move move;
        double amount, rigidity;
        int count;
    } CASES[] = {{move_stretch, -0.1, 1, 40},
                 {move_stretch, -0.2, 1, 100},
                 {move_stretch, -0.2, 1, 400},
                 {move_stretch, -0.15, 0.85, 60},
                 {move_shrink, 0.1, 1, 100},
                 {move_squeeze_middle, 0.3, 1, 100},
                 {move_squeeze_middle, 0.3, 0.85, 100},
                 {move_squeeze_and_spread, 0.15, 1, 100}};
    for (size_t i = 0; i < ENS_COUNT(CASES); i++) {
        ensue_plates_settings settings = plain_plates(CASES[i].count, CASES[i].rigidity);
        settings.seed = i;
        const double with = overlap_after(settings, CASES[i].move, CASES[i].amount);
        settings.collide = false;
        const double without = overlap_after(settings, CASES[i].move, CASES[i].amount);
        CHECK(without > 0.05);
        CHECK_BETWEEN(with / without, 0, 0.2);
    }
}

// Two plates that hook into each other like combs, with gaps that open as the skin stretches.
TEST(plates_meet_on_their_true_outlines) {
    const ens_mesh skin = skin_sheet(12);
    int32_t *labels = ENS_NEW(arena, int32_t, skin.face_count);
    for (uint32_t f = 0; f < skin.face_count; f++) {
        const ens_v3 corner = skin.points[skin.corner_point[skin.face_start[f]]];
        labels[f] = corner.x > (fabsf(corner.y + 0.04f) < 0.17f ? -0.3f : 0.2f);
    }
    ensue_plates_settings settings = plain_plates(1, 1);
    settings.face_labels = labels;
    trial apart = trial_begin(skin, settings);
    CHECK(trial_piece_count(&apart) == 2);
    // Their hulls still overlap by far, yet nothing pushes them.
    trial_run(&apart, move_stretch, 0.2, 1, 24);
    settings.collide = false;
    trial unpushed = trial_begin(skin, settings);
    trial_run(&unpushed, move_stretch, 0.2, 1, 24);
    CHECK_BETWEEN(farthest_apart(apart.mesh.points, unpushed.mesh.points, apart.mesh.point_count),
                  0, 2e-3);

    trial_run(&apart, move_stretch, -0.2, 1, 24);
    trial_run(&unpushed, move_stretch, -0.2, 1, 24);
    CHECK_BETWEEN(trial_overlap(&apart), 0, 0.05 * trial_overlap(&unpushed));
}

// Folds the sheet along its middle until its halves lie back to back, a hair apart.
static ens_d3 folded(ens_d3 p) {
    const double radius = 0.01, past = fabs(p.y) - radius * ENS_PI / 2;
    return past < 0 ? d3(p.x, radius * (1 - cos(p.y / radius)), -radius * sin(p.y / radius))
                    : d3(p.x, radius + past, -copysign(radius, p.y));
}

static ens_d3 move_front_leg(ens_d3 p, double amount) {
    return d3(p.x * (1 - (p.z > 0 ? amount * ens_smoothstep(0.25, 0.4, p.y) : 0)), p.y, p.z);
}

TEST(the_far_leg_is_not_a_neighbour) {
    ens_mesh skin = skin_sheet(40);
    for (uint32_t p = 0; p < skin.point_count; p++)
        skin.points[p] = to_v3(folded(to_d3(skin.points[p])));
    ensue_plates_settings settings = plain_plates(200, 0.9);
    settings.buckle = 1;
    trial t = trial_begin(skin, settings);
    trial_run(&t, move_front_leg, 0.1, 1, 24);
    double near_leg = 0;
    for (uint32_t c = 0; t.sides[c / 3] == 0; c++) {
        const uint32_t p = t.mesh.corner_point[c];
        if (t.rest[p].z > 0)
            near_leg = fmax(near_leg, t.buckle[p]);
        else if (t.rest[p].y > 0.2f)
            CHECK(v3_distance(t.mesh.points[p], t.rest[p]) < 1e-6f && t.separation[p] == 0);
    }
    CHECK(near_leg > 0);
}

TEST(plates_come_to_rest_within_a_second) {
    for (int closed = 0; closed < 2; closed++) {
        ensue_plates_settings settings = plain_plates(100, closed ? 0.85 : 1);
        settings.bounce = settings.buckle = 1;
        trial t = trial_begin(closed ? skin_limb(16) : skin_sheet(10), settings);
        trial_run(&t, move_stretch, -0.3, 0.125, 24);
        const ens_v3 *stopped = keep_points(&t);
        trial_run(&t, move_stretch, -0.3, 1, 24);
        const ens_v3 *settled = keep_points(&t);
        trial_run(&t, move_stretch, -0.3, 0.5, 24);
        CHECK(farthest_apart(stopped, settled, t.mesh.point_count) > 1e-3);
        CHECK_BETWEEN(farthest_apart(settled, t.mesh.points, t.mesh.point_count), 0, 1e-6);
    }
}

// How far the sheet's end swings out past where it comes to rest, after a sudden squeeze.
static double overshoot(double bounce) {
    ensue_plates_settings settings = plain_plates(12, 1);
    settings.bounce = bounce;
    trial t = trial_begin(skin_sheet(6), settings);
    trial_run(&t, move_stretch, -0.2, 0.05, 60);
    double farthest = 0;
    for (int frame = 0; frame < 60; frame++) {
        trial_run(&t, move_stretch, -0.2, 1 / 60.0, 60);
        farthest = fmax(farthest, ens_mesh_box(&t.mesh).high.x);
    }
    return farthest - ens_mesh_box(&t.mesh).high.x;
}

TEST(plates_bounce) { CHECK_BETWEEN(overshoot(1), 1.5 * overshoot(0), 0.3); }

TEST(steps_of_any_length_give_the_same_motion) {
    ensue_plates_settings settings = plain_plates(100, 0.85);
    settings.buckle = 1;
    trial slow = trial_begin(skin_limb(16), settings), fast = trial_begin(skin_limb(16), settings);
    static const double BENDS[] = {1, 0.2, 0, 0};
    for (size_t i = 0; i < ENS_COUNT(BENDS); i++) {
        trial_run(&slow, move_bend, BENDS[i], 0.5, 24);
        trial_run(&fast, move_bend, BENDS[i], 0.5, 60);
        CHECK_NEAR(trial_mean(&slow, slow.separation), trial_mean(&fast, fast.separation), 0.06);
        double sum = 0;
        for (uint32_t p = 0; p < slow.mesh.point_count; p++)
            sum += v3_distance(slow.mesh.points[p], fast.mesh.points[p]);
        const double width = sqrt(ens_mesh_area(&slow.skin) / 100);
        CHECK_BETWEEN(sum / slow.mesh.point_count / width, 0, 0.03);
    }
}

// Three strips across a sheet that cannot slide, squeezed along x. The middle one is measured.
static trial buckled_strips(double squeeze, double buckle, double waves, double curl) {
    const ens_mesh skin = skin_sheet(60);
    int32_t *labels = ENS_NEW(arena, int32_t, skin.face_count);
    for (uint32_t f = 0; f < skin.face_count; f++)
        labels[f] =
            (int32_t)floorf(3 * (skin.points[skin.corner_point[skin.face_start[f]]].x + 0.501f));
    ensue_plates_settings settings = plain_plates(1, 1);
    settings.face_labels = labels;
    settings.slide = 0;
    settings.buckle = buckle;
    settings.waves = waves;
    settings.curl = curl;
    trial t = trial_begin(skin, settings);
    trial_run(&t, move_stretch, -squeeze, 0.25, 24);
    trial_run(&t, move_stretch, -squeeze, 0.5, 24);
    return t;
}

enum { STRIP_POINTS = 21 };

// The middle strip's heights along x. They must be the same all across it.
static void read_profile(const trial *t, float heights[STRIP_POINTS]) {
    bool seen[STRIP_POINTS] = {false};
    for (uint32_t f = 0; f < t->mesh.face_count; f++)
        for (uint32_t c = t->mesh.face_start[f]; t->pieces[f] == 1 && c < t->mesh.face_start[f + 1];
             c++) {
            const uint32_t p = t->mesh.corner_point[c];
            const long column = lroundf(t->rest[p].x * 60) + STRIP_POINTS / 2;
            if (fabsf(t->rest[p].x * 60 - roundf(t->rest[p].x * 60)) > 0.1f)
                continue; // added between the columns, for more waves
            CHECK(column >= 0 && column < STRIP_POINTS);
            if (seen[column])
                CHECK_NEAR(t->mesh.points[p].z, heights[column], 1e-4);
            heights[column] = t->mesh.points[p].z;
            seen[column] = true;
        }
}

TEST(waves_run_along_the_collision) {
    for (int waves = 1; waves <= 4; waves++) {
        const trial t = buckled_strips(0.1, 1, waves, 0);
        float heights[STRIP_POINTS] = {0};
        read_profile(&t, heights);
        int turns = 0;
        for (int i = 1; i + 1 < STRIP_POINTS; i++)
            turns += (heights[i] > heights[i - 1]) != (heights[i + 1] > heights[i]);
        CHECK(turns == 2 * waves - 1);
    }
}

static double mean_buckle(double squeeze, double buckle) {
    const trial t = buckled_strips(squeeze, buckle, 2, 0);
    return trial_mean(&t, t.buckle);
}

TEST(waves_deepen_with_the_pressure_and_the_setting) {
    const double usual = mean_buckle(0.1, 1);
    CHECK_BETWEEN(mean_buckle(0.01, 1), 0.1 * usual, 0.6 * usual);
    CHECK_NEAR(mean_buckle(0.1, 2), 2 * usual, 0.01 * usual);
    CHECK(mean_buckle(0.1, 0) == 0 && mean_buckle(-0.1, 1) == 0);
}

TEST(pressed_edges_curl_up_or_down) {
    for (int sign = -1; sign <= 1; sign += 2) {
        const trial t = buckled_strips(0.1, 1, 0, sign);
        float heights[STRIP_POINTS] = {0};
        read_profile(&t, heights);
        CHECK(sign * (heights[0] - heights[STRIP_POINTS / 2]) > 0.02f);
        CHECK_NEAR(heights[STRIP_POINTS - 1], heights[0], 1e-4);
    }
}

static trial clay_sheet(void) {
    ensue_plates_settings settings;
    CHECK(ensue_plates_settings_init(&settings, sizeof settings, "clay"));
    settings.count = 16;
    settings.ground = -0.75;
    return trial_begin(skin_sheet(6), settings);
}

TEST(pressed_clay_loses_chips_that_fall_and_stay_lost) {
    trial t = clay_sheet();
    trial_run(&t, move_stretch, 0.2, 0.25, 24);
    CHECK(trial_piece_count(&t) == 16);
    trial_run(&t, move_stretch, -0.3, 0.5, 24);
    trial_run(&t, move_stretch, 0, 0.25, 24);
    const uint32_t pieces = trial_piece_count(&t);
    CHECK(pieces > 30);
    trial_run(&t, move_stretch, 0, 2, 24);
    CHECK(trial_piece_count(&t) == pieces && trial_mean(&t, t.buckle) == 0);
    CHECK_BETWEEN(trial_edge_strain(&t), 0, 1e-3);
    for (uint32_t f = 0; f < t.mesh.face_count; f++)
        if (t.pieces[f] >= 16)
            CHECK_BETWEEN(t.mesh.points[t.mesh.corner_point[t.mesh.face_start[f]]].y, -0.79, -0.55);
}

TEST(chips_come_to_rest_on_the_statue_that_lost_them) {
    ens_mesh table;
    CHECK_OK(ens_shape_sphere(arena, 0.5, 12, &table));
    for (ens_v3 *p = table.points; p < table.points + table.point_count; p++)
        p->y *= 0.15f;
    ensue_plates_settings settings;
    CHECK(ensue_plates_settings_init(&settings, sizeof settings, "clay"));
    settings.count = 40;
    settings.ground = -0.5;
    trial t = trial_begin(table, settings);
    trial_run(&t, move_squeeze_middle, 0.3, 0.5, 24);
    trial_run(&t, move_squeeze_middle, 0.3, 1, 24);
    double from_top = 0, on_top = 0;
    for (uint32_t f = 0; f < t.mesh.face_count; f++) {
        const uint32_t point = t.mesh.corner_point[t.mesh.face_start[f]];
        if (t.pieces[f] < settings.count || t.rest[point].y < 0.05f)
            continue;
        from_top++;
        on_top += t.mesh.points[point].y > 0;
    }
    CHECK(from_top > 50);
    CHECK_BETWEEN(on_top / from_top, 0.9, 1);
}

static uint32_t pieces_on_any_threads(int count, double crumble) {
    trial runs[2];
    for (int i = 0; i < 2; i++) {
        use_threads(i ? 5 : 1);
        ensue_plates_settings settings;
        CHECK(ensue_plates_settings_init(&settings, sizeof settings, "bronze"));
        settings.count = count;
        settings.crumble = crumble;
        settings.curl = -1;
        runs[i] = trial_begin(skin_limb(16), settings);
        trial_run(&runs[i], move_bend, 1.5, 0.25, 24);
    }
    CHECK(runs[0].mesh.point_count == runs[1].mesh.point_count);
    CHECK(trial_mean(&runs[0], runs[0].buckle) > 0);
    CHECK(farthest_apart(runs[0].mesh.points, runs[1].mesh.points, runs[0].mesh.point_count) == 0);
    return trial_piece_count(&runs[0]);
}

TEST(any_number_of_threads_gives_the_same_bytes) {
    CHECK(pieces_on_any_threads(150, 0.2) > 150);
    CHECK(pieces_on_any_threads(900, 0) == 900); // enough to be solved in blocks
}

RUN_TESTS(CASE(collisions_remove_the_overlap_where_there_is_room),
          CASE(plates_meet_on_their_true_outlines), CASE(the_far_leg_is_not_a_neighbour),
          CASE(plates_come_to_rest_within_a_second), CASE(plates_bounce),
          CASE(steps_of_any_length_give_the_same_motion), CASE(waves_run_along_the_collision),
          CASE(waves_deepen_with_the_pressure_and_the_setting), CASE(pressed_edges_curl_up_or_down),
          CASE(pressed_clay_loses_chips_that_fall_and_stay_lost),
          CASE(chips_come_to_rest_on_the_statue_that_lost_them),
          CASE(any_number_of_threads_gives_the_same_bytes))
