// The dent, the bulge and their controls, mostly on a unit sphere under a ball of radius 0.4.
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "geometry/topology.h"
#include "support/squash.h"
#include <string.h>

static const double RADIUS = 0.4;
static const ens_d3 ORIGIN = {0, 0, 0}, UP = {0, 1, 0};

static squashed sphere(uint32_t cells) { return make_skin(quad_ball(cells, all3(1), ORIGIN)); }
// A little off the axis, so that nothing hangs on symmetry.
static ens_d3 centre_at(double depth) { return d3(0.003, 1 + RADIUS - depth, 0.002); }
static ensue_collider *ball_at(double depth) {
    return shape_collider(ENSUE_SHAPE_ELLIPSOID, all3(RADIUS), centre_at(depth));
}
static double highest_bulge(const squashed *skin) {
    return greatest_towards(skin, skin->bulges, ORIGIN);
}
static double angle_from_top(const squashed *skin, uint32_t point) {
    return acos(ens_clamp(skin->rest.points[point].y, -1, 1));
}
static double top_move(const squashed *skin) {
    return move_of(skin, point_near(&skin->rest, UP)).y;
}

static double widest_move(const squashed *skin) {
    double widest = 0;
    for (uint32_t p = 0; p < skin->rest.point_count; p++)
        if (!v3_equal(skin->result.points[p], skin->rest.points[p]))
            widest = fmax(widest, angle_from_top(skin, p));
    return widest;
}

static double bulge_at(const squashed *skin, double angle) {
    return skin->bulges[point_near(&skin->rest, d3(sin(angle), cos(angle), 0))];
}

static float *map_of(const squashed *skin, float where_x_is_positive, float elsewhere) {
    float *values = ENS_NEW(arena, float, skin->rest.point_count);
    for (uint32_t p = 0; p < skin->rest.point_count; p++)
        values[p] = skin->rest.points[p].x > 0 ? where_x_is_positive : elsewhere;
    return values;
}

static void press_past_the_radius(squashed skin, ensue_collider *ball) {
    const double step = 0.525 / 24;
    for (int frame = 0; frame <= 24; frame++) {
        const ens_mesh before = skin.result;
        place_collider(ball, all3(RADIUS), centre_at(frame * step));
        squash(&skin, ball, NULL);
        CHECK_BETWEEN(deepest_in(&skin.result, all3(RADIUS), centre_at(frame * step)), -0.02, 0.01);
        CHECK_BETWEEN(greatest_move(&before, &skin.result), 0, 3 * step);
        CHECK_BETWEEN(worst_stretch(&skin), 1, 4);
    }
    CHECK_BETWEEN(top_move(&skin), -0.545, -0.52); // coarse faces keep their corners off the ball
    CHECK_BETWEEN(widest_move(&skin), 0.6, ENS_PI / 2);
    for (uint32_t p = 0; p < skin.rest.point_count; p++) { // nothing closes over the ball
        const ens_v3 at = skin.result.points[p];
        CHECK(hypotf(at.x, at.z) > 0.98 * RADIUS || at.y < centre_at(0.525).y);
    }
}

TEST(a_ball_pressed_past_its_radius_makes_an_open_crater) {
    const ens_mesh ball = quad_ball(20, all3(1), ORIGIN);
    ens_mesh with_poles;
    CHECK_OK(ens_shape_sphere(arena, 1, 48, &with_poles));
    press_past_the_radius(sphere(48), mesh_collider(ball));
    press_past_the_radius(sphere(12), mesh_collider(ball));
    press_past_the_radius(make_skin(with_poles), ball_at(0));
    press_past_the_radius(make_skin(turned_inside_out(quad_ball(24, all3(1), ORIGIN))),
                          mesh_collider(turned_inside_out(ball)));
}

TEST(a_ball_that_slides_moves_no_point_abruptly) {
    squashed skin = sphere(32);
    ensue_collider *ball = mesh_collider(quad_ball(16, all3(1), ORIGIN));
    for (int frame = 0; frame < 30; frame++) {
        const ens_mesh before = skin.result;
        const ens_d3 centre = d3_scale(d3_unit(d3(sin(frame * 0.01), cos(frame * 0.01), 0.2)), 1.1);
        place_collider(ball, all3(RADIUS), centre);
        squash(&skin, ball, NULL);
        CHECK_BETWEEN(deepest_in(&skin.result, all3(RADIUS), centre), -0.02, 0.01);
        CHECK_BETWEEN(frame ? greatest_move(&before, &skin.result) : 0, 0, 3 * 0.011);
    }
}

TEST(a_thin_part_is_pushed_aside_whole) {
    squashed skin = make_skin(quad_ball(24, d3(1, 0.05, 1), ORIGIN));
    for (int step = 1; step <= 6; step++) {
        const ens_d3 centre = centre_at(0.95 + step * 0.05);
        squash(&skin, shape_collider(ENSUE_SHAPE_ELLIPSOID, all3(RADIUS), centre), NULL);
        CHECK_BETWEEN(deepest_in(&skin.result, all3(RADIUS), centre), -0.02, 0.01);
        for (int out = 0; out < 9; out++) {
            const uint32_t top = point_near(&skin.rest, d3(out * 0.1, 1, 0));
            const ens_v3 at = skin.rest.points[top];
            const uint32_t bottom = point_near(&skin.rest, d3(at.x, -at.y, at.z));
            CHECK_BETWEEN((skin.result.points[top].y - skin.result.points[bottom].y) / (2 * at.y),
                          0.7, 1.4);
        }
    }
}

TEST(a_ball_that_passes_right_through_lets_go_gradually) {
    squashed skin = sphere(24);
    const double step = 0.005;
    for (int frame = 100; frame <= 170; frame++) {
        const ens_mesh before = skin.result;
        squash(&skin, ball_at(frame * step), NULL);
        CHECK_BETWEEN(frame > 100 ? greatest_move(&before, &skin.result) : 0, 0, 5 * step);
    }
    CHECK(greatest_move(&skin.rest, &skin.result) == 0);
}

TEST(the_dent_stops_at_the_greatest_depth_and_is_gone_at_twice_that) {
    squashed skin = sphere(48);
    const double expected[][2] = {{0.1, 0.1}, {0.15, 0.05}, {0.21, 0}};
    for (size_t i = 0; i < ENS_COUNT(expected); i++) {
        ensue_collider *ball = ball_at(expected[i][0]);
        RESPOND(ball, s.max_depth = 0.1);
        squash(&skin, ball, NULL);
        CHECK_NEAR(top_move(&skin), -expected[i][1], 0.003);
        CHECK_NEAR(ensue_collider_depth(ball), expected[i][0], 0.003);
    }
    CHECK_OK(ensue_contact_set_map(skin.contact, ENSUE_MAP_MAX_DEPTH, map_of(&skin, 0.05f, 0.05f)));
    squash(&skin, ball_at(0.2), NULL);
    CHECK(greatest_move(&skin.rest, &skin.result) == 0);
}

TEST(deeper_contact_bulges_higher_and_farther) {
    squashed skin = sphere(32);
    double height = 0, width = 0;
    for (int step = 1; step <= 4; step++) {
        squash(&skin, ball_at(0.1 * step), NULL);
        CHECK_NEAR(greatest_towards(&skin, skin.depths, ORIGIN), 0.1 * step, 0.003);
        CHECK(highest_bulge(&skin) > height && widest_move(&skin) > width);
        height = highest_bulge(&skin);
        width = widest_move(&skin);
    }
}

TEST(each_patch_of_one_collider_has_its_own_depth) {
    const ens_mesh deep = quad_ball(12, all3(RADIUS), d3(0, 1.1, 0)),
                   shallow = quad_ball(12, all3(RADIUS), d3(0, -1.35, 0));
    squashed skin = sphere(32);
    squash(&skin, mesh_collider(shallow), NULL);
    const double alone = highest_bulge(&skin);
    squash(&skin, mesh_collider(merged(deep, shallow)), NULL);
    CHECK_NEAR(greatest_towards(&skin, skin.bulges, d3_neg(UP)), alone, 1e-4);
    CHECK(alone > 0.005 && greatest_towards(&skin, skin.bulges, UP) > 4 * alone);
}

TEST(two_patches_run_together_without_a_jump) {
    squashed skin = sphere(40);
    const ens_mesh pair = merged(quad_ball(12, all3(0.3), d3(-0.2, 0, 0)),
                                 quad_ball(12, all3(0.3), d3(0.28, 0.04, 0)));
    ensue_collider *collider = mesh_collider(pair);
    for (int frame = 0; frame < 30; frame++) {
        const ens_mesh before = skin.result;
        place_collider(collider, all3(1), d3(0, 1.28 - frame * 0.008, 0));
        squash(&skin, collider, NULL);
        CHECK_BETWEEN(greatest_move(&before, &skin.result), 0, 3 * 0.008);
    }
}

// One tube bent into a hairpin, whose two fingers nearly touch.
static ens_d3 hairpin_at(const void *user, double u, double v) {
    (void)user;
    const double bend = 0.21, along = (v - 0.5) * 5,
                 angle = ens_clamp(along / bend, -ENS_PI / 2, ENS_PI / 2);
    const double radius = 0.2 * sqrt(fmin(1, (2.5 - fabs(along)) / 0.2)),
                 out = bend + radius * cos(2 * ENS_PI * u);
    return d3(out * sin(angle), radius * sin(2 * ENS_PI * u),
              fabs(along - bend * angle) - out * cos(angle));
}

TEST(a_bulge_does_not_jump_to_the_next_finger) {
    ens_mesh hairpin;
    CHECK_OK(ens_shape_surface(arena, hairpin_at, NULL, ENS_WRAP_SPHERE, 24, 100, &hairpin));
    const ens_d3 radii = d3(0.2, 0.2, 1);
    const ens_mesh shapes[] = {hairpin, merged(quad_ball(16, radii, d3(0.21, 0, 1.7)),
                                               quad_ball(16, radii, d3(-0.21, 0, 1.7)))};
    for (size_t i = 0; i < ENS_COUNT(shapes); i++) {
        squashed skin = make_skin(shapes[i]);
        squash(&skin, shape_collider(ENSUE_SHAPE_ELLIPSOID, all3(0.15), d3(0.21, 0.28, 1.7)), NULL);
        CHECK(skin.bulges[point_near(&skin.rest, d3(0.01, 0, 1.7))] +
                  skin.bulges[point_near(&skin.rest, d3(0.41, 0, 1.7))] >
              0.001);
        for (uint32_t p = 0; p < skin.rest.point_count; p++)
            CHECK(skin.rest.points[p].x > 0 || v3_length(move_of(&skin, p)) == 0);
    }
}

TEST(the_bulge_enters_no_collider) {
    squashed skin = sphere(32);
    const ens_d3 beside = d3_scale(d3(sin(0.62), cos(0.62), 0), 1.21);
    ensue_collider *ball = ball_at(0.3);
    RESPOND(ball, s.bulge = 3);
    squash(&skin, ball, NULL);
    CHECK(deepest_in(&skin.result, all3(0.2), beside) > 0.2);
    squash(&skin, ball, mesh_collider(quad_ball(16, all3(0.2), beside)));
    CHECK_BETWEEN(deepest_in(&skin.result, all3(0.2), beside), -0.01, 0.01);
    CHECK_BETWEEN(deepest_in(&skin.result, all3(RADIUS), centre_at(0.3)), -0.01, 0.01);
}

TEST(the_controls_shape_the_bell) {
    squashed skin = sphere(48);
    ensue_collider *ball = ball_at(0.2);
    squash(&skin, ball, NULL);
    const squashed usual = skin;
    RESPOND(ball, s.bulge = 2);
    squash(&skin, ball, NULL);
    CHECK_NEAR(highest_bulge(&skin) / highest_bulge(&usual), 2, 0.1);
    RESPOND(ball, s.bulge = 0);
    squash(&skin, ball, NULL);
    CHECK(highest_bulge(&skin) == 0);
    RESPOND(ball, s.reach = 1.5);
    squash(&skin, ball, NULL);
    CHECK(widest_move(&skin) > widest_move(&usual) + 0.2);
    RESPOND(ball, s.slope_out = 3);
    squash(&skin, ball, NULL);
    CHECK(bulge_at(&skin, 0.7) > 1.5 * bulge_at(&usual, 0.7) && bulge_at(&usual, 0.7) > 0);
    RESPOND(ball, s.peak = 0.7);
    squash(&skin, ball, NULL);
    CHECK(bulge_at(&skin, 0.65) > bulge_at(&usual, 0.65) &&
          bulge_at(&skin, 0.42) < bulge_at(&usual, 0.42));
    const double late_peak = bulge_at(&skin, 0.42);
    RESPOND(ball, s.peak = 0.7, s.slope_in = 5);
    squash(&skin, ball, NULL);
    CHECK(bulge_at(&skin, 0.42) > 1.2 * late_peak);

    RESPOND(ball, s.bulge = 1);
    CHECK_OK(ensue_collider_set_profile(ball, (const float[]){0, 1, 0, 0, 0}, 5));
    squash(&skin, ball, NULL);
    CHECK(highest_bulge(&skin) > 0 && bulge_at(&skin, 0.65) == 0);
}

TEST(the_controls_shape_the_dent) {
    squashed skin = sphere(32);
    ensue_collider *ball = ball_at(0.3);
    const uint32_t rim = point_near(&skin.rest, d3(sin(0.45), cos(0.45), 0));
    RESPOND(ball, s.strength = 0.5);
    squash(&skin, ball, NULL);
    CHECK_NEAR(top_move(&skin), -0.15, 0.002);
    RESPOND(ball, s.gap = 0.05);
    squash(&skin, ball, NULL);
    CHECK_NEAR(deepest_in(&skin.result, all3(RADIUS + 0.05), centre_at(0.3)), 0, 0.01);
    RESPOND(ball, s.bulge = 0, s.softness = 0, s.steepness = 10);
    squash(&skin, ball, NULL);
    CHECK(move_of(&skin, rim).y == 0);
    RESPOND(ball, s.bulge = 0, s.softness = 0, s.steepness = 0.5);
    squash(&skin, ball, NULL);
    CHECK_BETWEEN(move_of(&skin, rim).y, -0.13, -0.09); // the cone of that slope round the ball
    RESPOND(ball, s.bulge = 0, s.softness = 1);
    squash(&skin, ball, NULL);
    CHECK(move_of(&skin, rim).y < -0.002);
    RESPOND(ball, s.direction[0] = 1, s.direction[1] = -2);
    squash(&skin, ball, NULL);
    CHECK_NEAR(move_of(&skin, point_near(&skin.rest, UP)).x / top_move(&skin), -0.5, 0.01);
    CHECK(deepest_in(&skin.result, all3(RADIUS), centre_at(0.3)) < 0.01);
}

TEST(the_maps_apply_point_by_point) {
    squashed skin = sphere(32);
    ensue_collider *ball = ball_at(0.2);
    CHECK_OK(ensue_contact_set_map(skin.contact, ENSUE_MAP_BULGE, map_of(&skin, 0, 1)));
    squash(&skin, ball, NULL);
    CHECK(bulge_at(&skin, 0.5) == 0 && bulge_at(&skin, -0.5) > 0.03);
    CHECK_OK(ensue_contact_set_map(skin.contact, ENSUE_MAP_DENT, map_of(&skin, 0, 1)));
    squash(&skin, ball, NULL);
    for (uint32_t p = 0; p < skin.rest.point_count; p++)
        CHECK(skin.rest.points[p].x <= 0 || v3_length(move_of(&skin, p)) == 0);
    CHECK_NEAR(move_of(&skin, point_near(&skin.rest, d3(-0.05, 1, 0))).y, -0.195, 0.01);

    skin = sphere(32);
    ball = shape_collider(ENSUE_SHAPE_ELLIPSOID, all3(0.3), d3(-0.35, 1.1, 0));
    squash(&skin, ball, NULL);
    CHECK(bulge_at(&skin, 0.1) > 0.01);
    CHECK_OK(ensue_contact_set_map(skin.contact, ENSUE_MAP_REGION, map_of(&skin, 1, 2)));
    squash(&skin, ball, NULL);
    for (uint32_t p = 0; p < skin.rest.point_count; p++)
        CHECK(skin.rest.points[p].x <= 0 || v3_length(move_of(&skin, p)) == 0);
    CHECK(bulge_at(&skin, -0.75) > 0.01);
}

TEST(painted_directions_turn_with_the_skin) {
    squashed skin = sphere(24);
    ens_v3 *directions = ENS_NEW(arena, ens_v3, skin.rest.point_count),
           *posed = ENS_NEW(arena, ens_v3, skin.rest.point_count);
    for (uint32_t p = 0; p < skin.rest.point_count; p++) { // a quarter turn takes +x to -z
        directions[p] = v3(0.6f, -0.8f, 0);
        posed[p] = v3(skin.rest.points[p].z, skin.rest.points[p].y, -skin.rest.points[p].x);
    }
    CHECK_OK(ensue_contact_set_map(skin.contact, ENSUE_MAP_DIRECTION, &directions->x));
    CHECK_OK(ensue_contact_pose(skin.contact, &posed->x));
    squash(&skin, ball_at(0.1), NULL);
    CHECK(v3_dot(v3_unit(move_of(&skin, point_near(&skin.rest, UP))), v3(0, -0.8f, -0.6f)) >
          0.999f);
}

// The mean distance of the moved points from the middle of their neighbours' moves.
static double roughness_of_moves(const squashed *skin) {
    const ens_mesh *rest = &skin->rest;
    double sum = 0;
    for (uint32_t c = 0; c < rest->corner_count; c += 4) {
        const uint32_t *quad = rest->corner_point + c;
        const ens_v3 twist = v3_sub(v3_add(move_of(skin, quad[0]), move_of(skin, quad[2])),
                                    v3_add(move_of(skin, quad[1]), move_of(skin, quad[3])));
        sum += v3_dot(twist, twist);
    }
    return sum;
}

TEST(relaxing_smooths_the_response_and_keeps_a_pimple) {
    ens_mesh mesh = quad_ball(48, all3(1), ORIGIN);
    const uint32_t pimple = point_near(&mesh, d3(sin(0.6), cos(0.6), 0));
    squashed plain = make_skin(quad_ball(48, all3(1), ORIGIN));
    mesh.points[pimple] = v3_scale(mesh.points[pimple], 1.02f);
    squashed skin = make_skin(mesh);
    ensue_collider *box = shape_collider(ENSUE_SHAPE_BOX, all3(0.3), d3(0, 1.1, 0));
    squash(&skin, box, NULL);
    const double before = roughness_of_moves(&skin);
    RESPOND(box, s.relax = 1);
    squash(&skin, box, NULL);
    squash(&plain, box, NULL);
    CHECK(roughness_of_moves(&skin) < 0.7 * before);
    CHECK_NEAR(top_move(&skin), -0.2, 0.002);
    CHECK_NEAR(v3_distance(skin.result.points[pimple], plain.result.points[pimple]), 0.02, 0.002);
}

TEST(the_bulge_can_restore_the_volume) {
    ensue_collider *colliders[] = {ball_at(0.15), ball_at(0.525),
                                   shape_collider(ENSUE_SHAPE_PLANE, all3(1), d3(0, -0.7, 0)),
                                   shape_collider(ENSUE_SHAPE_PLANE, all3(1), d3(0, -0.3, 0))};
    squashed skin = sphere(24);
    const double volume = ens_mesh_solid(&skin.rest).volume;
    for (size_t i = 0; i < ENS_COUNT(colliders); i++) {
        skin.settings.keep_volume = false;
        RESPOND(colliders[i], s.bulge = 0);
        squash(&skin, colliders[i], NULL);
        const double lost = volume - ens_mesh_solid(&skin.result).volume;
        skin.settings.keep_volume = true;
        RESPOND(colliders[i], s.bulge = 1);
        squash(&skin, colliders[i], NULL);
        CHECK_NEAR(ens_mesh_solid(&skin.result).volume, volume, 0.03 * lost);
        CHECK_NEAR(ens_mesh_solid(&skin.result).volume, volume, 0.001 * volume);
    }
}

static ens_mesh split_at_every_edge(ens_mesh mesh) {
    ens_mesh split = mesh;
    split.point_count = mesh.corner_count;
    split.points = ENS_NEW(arena, ens_v3, mesh.corner_count);
    split.corner_point = ENS_NEW(arena, uint32_t, mesh.corner_count);
    for (uint32_t c = 0; c < mesh.corner_count; c++)
        split.points[split.corner_point[c] = c] = mesh.points[mesh.corner_point[c]];
    return split;
}

TEST(seams_do_not_tear_and_lips_do_not_fuse) {
    squashed whole = sphere(16), split = make_skin(split_at_every_edge(whole.rest));
    ensue_collider *ball = ball_at(0.3);
    squash(&whole, ball, NULL);
    squash(&split, ball, NULL);
    const ens_mesh closed = split.result;
    const uint32_t *first = ens_coincident_points(arena, split.rest.points, split.rest.point_count);
    for (uint32_t c = 0; c < whole.rest.corner_count; c++) {
        CHECK(v3_equal(split.result.points[c], split.result.points[first[c]]));
        CHECK_NEAR(
            v3_distance(split.result.points[c], whole.result.points[whole.rest.corner_point[c]]), 0,
            0.003);
    }

    // The half at +x opens like a jaw, far out of the ball's reach.
    ens_v3 *open = ens_copy(arena, split.rest.points, split.rest.point_count, sizeof *open);
    for (uint32_t c = 0; c < split.rest.corner_count; c++)
        open[c].x +=
            split.rest.points[c / 4 * 4].x + split.rest.points[c / 4 * 4 + 2].x > 0 ? 3 : 0;
    CHECK_OK(ensue_contact_pose(split.contact, &open->x));
    squash(&split, ball, NULL);
    for (uint32_t c = 0; c < split.rest.corner_count; c++)
        CHECK(open[c].x < 2 || v3_equal(split.result.points[c], open[c]));
    CHECK_OK(ensue_contact_pose(split.contact, &split.rest.points->x));
    squash(&split, ball, NULL);
    CHECK(greatest_move(&closed, &split.result) == 0);
}

TEST(a_button_rides_on_the_dent_and_the_bulge) {
    const ens_d3 on_bulge = d3(sin(0.55), cos(0.55), 0);
    const ens_mesh body = quad_ball(32, all3(1), ORIGIN);
    squashed skin = make_skin(merged(body, quad_ball(4, all3(0.04), on_bulge)));
    ensue_collider *ball = ball_at(0.3);
    for (int gentle = 0; gentle < 2; gentle++) {
        squash(&skin, ball, NULL);
        const ens_v3 under = move_of(&skin, point_near(&body, on_bulge));
        CHECK(v3_length(under) > 0.04f);
        for (uint32_t p = body.point_count; p < skin.rest.point_count; p++)
            CHECK_NEAR(v3_distance(move_of(&skin, p), under), 0, 0.03);
        RESPOND(ball, s.steepness = 0.3, s.bulge = 0);
    }
}

TEST(results_scale_with_the_scene_and_do_not_mind_where_it_is) {
    squashed unit = sphere(16);
    squash(&unit, mesh_collider(quad_ball(12, all3(RADIUS), centre_at(0.3))), NULL);
    const double cases[][2] = {{0.001, 0}, {1000, 0}, {1, 300}};
    for (size_t i = 0; i < ENS_COUNT(cases); i++) {
        const double scale = cases[i][0];
        const ens_d3 shift = all3(cases[i][1]);
        squashed skin = make_skin(quad_ball(16, all3(scale), shift));
        squash(&skin,
               mesh_collider(
                   quad_ball(12, all3(RADIUS * scale), d3_madd(shift, centre_at(0.3), scale))),
               NULL);
        for (uint32_t p = 0; p < skin.rest.point_count; p++)
            CHECK_NEAR(
                v3_distance(v3_scale(move_of(&skin, p), (float)(1 / scale)), move_of(&unit, p)), 0,
                0.005);
    }
}

TEST(a_frame_is_the_same_alone_in_a_sequence_and_on_any_threads) {
    ens_mesh results[3];
    const int threads[] = {1, 2, 7};
    for (int run = 0; run < 3; run++) {
        use_threads(threads[run]);
        squashed skin = sphere(40);
        skin.settings.keep_volume = true;
        ensue_collider *ball = mesh_collider(quad_ball(12, all3(1), ORIGIN));
        ensue_collider *floor = shape_collider(ENSUE_SHAPE_PLANE, all3(1), d3(0, -0.8, 0));
        RESPOND(floor, s.relax = 0.2);
        for (int frame = run; frame >= 0; frame--) {
            place_collider(ball, all3(RADIUS), centre_at(0.3 + 0.1 * frame));
            squash(&skin, ball, floor);
        }
        results[run] = skin.result;
        CHECK(memcmp(results[0].points, results[run].points,
                     skin.rest.point_count * sizeof(ens_v3)) == 0);
    }
}

TEST(bad_input_is_named_and_harms_nothing) {
    squashed skin = sphere(8);
    ensue_collider *ball = ball_at(0.2), *none = NULL;
    squash(&skin, ball, NULL);
    const ens_mesh before = skin.result;
    CHECK_FAILS(ensue_contact_set_map(skin.contact, ENSUE_MAP_BULGE, map_of(&skin, -1, 1)),
                ENSUE_BAD_INPUT, "the bulge map is -1");
    CHECK_FAILS(ensue_contact_set_map(skin.contact, ENSUE_MAP_REGION, map_of(&skin, NAN, 1)),
                ENSUE_BAD_INPUT, "region map");
    ens_v3 *broken = ens_copy(arena, skin.rest.points, skin.rest.point_count, sizeof *broken);
    broken[5].y = INFINITY;
    CHECK_FAILS(ensue_contact_pose(skin.contact, &broken->x), ENSUE_BAD_INPUT, "point 5");
    ensue_collider_settings settings = {0};
    CHECK_FAILS(ensue_collider_set(ball, &settings), ENSUE_BAD_SETTING, "settings_init");
    settings = default_response();
    settings.peak = 2;
    CHECK_FAILS(ensue_collider_set(ball, &settings), ENSUE_BAD_SETTING, "peak");
    CHECK_FAILS(ensue_collider_set_profile(ball, (const float[]){1}, 1), ENSUE_BAD_SETTING,
                "two or more");
    CHECK_FAILS(ensue_collider_place(ball, (const double[16]){NAN}, NULL), ENSUE_BAD_INPUT,
                "transform");
    CHECK_FAILS(ensue_collider_place(ball, NULL, &broken->x), ENSUE_BAD_INPUT, "only a mesh");
    CHECK_FAILS(ensue_collider_create_part(skin.contact, map_of(&skin, 0, 0), &none),
                ENSUE_BAD_INPUT, "three points");
    CHECK(none == NULL);
    squash(&skin, ball, NULL);
    CHECK(greatest_move(&before, &skin.result) == 0);
}

TEST(a_host_with_an_older_shorter_struct_gets_defaults_for_the_rest) {
    squashed skin = sphere(8);
    ensue_collider *ball = ball_at(0.2);
    ensue_collider_settings settings;
    memset(&settings, 0xff, sizeof settings);
    ensue_collider_settings_init(&settings, offsetof(ensue_collider_settings, softness));
    CHECK(isnan(settings.softness));
    settings.strength = 0.5;
    CHECK_OK(ensue_collider_set(ball, &settings));
    squash(&skin, ball, NULL);
    CHECK_NEAR(top_move(&skin), -0.1, 0.002);
}

RUN_TESTS(CASE(a_ball_pressed_past_its_radius_makes_an_open_crater),
          CASE(a_ball_that_slides_moves_no_point_abruptly), CASE(a_thin_part_is_pushed_aside_whole),
          CASE(a_ball_that_passes_right_through_lets_go_gradually),
          CASE(the_dent_stops_at_the_greatest_depth_and_is_gone_at_twice_that),
          CASE(deeper_contact_bulges_higher_and_farther),
          CASE(each_patch_of_one_collider_has_its_own_depth),
          CASE(two_patches_run_together_without_a_jump),
          CASE(a_bulge_does_not_jump_to_the_next_finger), CASE(the_bulge_enters_no_collider),
          CASE(the_controls_shape_the_bell), CASE(the_controls_shape_the_dent),
          CASE(the_maps_apply_point_by_point), CASE(painted_directions_turn_with_the_skin),
          CASE(relaxing_smooths_the_response_and_keeps_a_pimple),
          CASE(the_bulge_can_restore_the_volume), CASE(seams_do_not_tear_and_lips_do_not_fuse),
          CASE(a_button_rides_on_the_dent_and_the_bulge),
          CASE(results_scale_with_the_scene_and_do_not_mind_where_it_is),
          CASE(a_frame_is_the_same_alone_in_a_sequence_and_on_any_threads),
          CASE(bad_input_is_named_and_harms_nothing),
          CASE(a_host_with_an_older_shorter_struct_gets_defaults_for_the_rest))
