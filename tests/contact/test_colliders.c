// Each kind of collider, against a shape whose answer is known.
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "support/squash.h"

static const ens_d3 ORIGIN = {0, 0, 0}, UP = {0, 1, 0};

static squashed sphere(void) { return make_skin(quad_ball(24, all3(1), ORIGIN)); }
static double lowest(const squashed *skin) { return ens_mesh_box(&skin->result).low.y; }
static ensue_collider *floor_at(double height) {
    return shape_collider(ENSUE_SHAPE_PLANE, all3(1), d3(0, height, 0));
}

// The faces whose first corner is below a height.
static ens_mesh below(ens_mesh mesh, double height) {
    const uint32_t *corners = mesh.corner_point, count = mesh.face_count;
    mesh.corner_point = ENS_NEW(arena, uint32_t, mesh.corner_count);
    mesh.corner_count = 0;
    for (uint32_t c = 0; c < 4 * count; c++)
        if (mesh.points[corners[c / 4 * 4]].y < height)
            mesh.corner_point[mesh.corner_count++] = corners[c];
    mesh.face_count = mesh.corner_count / 4;
    return mesh;
}

static ens_d3 flat_at(const void *height, double u, double v) {
    return d3(6 * u - 3, *(const double *)height, 3 - 6 * v);
}
static ens_d3 hills_at(const void *user, double u, double v) {
    (void)user;
    const double x = 4 * u - 2, z = 2 - 4 * v;
    return d3(x, -0.75 + 0.06 * sin(5 * x) + 0.1 * z, z);
}

TEST(a_mesh_may_be_open_mixed_in_winding_or_scaled_unevenly) {
    const ens_mesh ball = quad_ball(20, all3(1), ORIGIN), flipped = turned_inside_out(ball);
    ens_mesh mixed = ball;
    mixed.corner_point = ens_copy(arena, ball.corner_point, ball.corner_count, sizeof(uint32_t));
    for (uint32_t c = 0; c < ball.corner_count; c++)
        mixed.corner_point[c] = (c / 4 % 3 ? ball : flipped).corner_point[c];
    const ens_mesh meshes[] = {ball,
                               flipped,
                               mixed,
                               below(ball, 0.9),
                               below(flipped, 0.9),
                               below(ball, 0),
                               below(flipped, 0),
                               merged(ball, quad_ball(8, all3(0.6), d3(0, -0.3, 0)))};
    const ens_d3 radii = {0.6, 0.35, 0.3}, centre = {0, 1.15, 0};
    squashed skin = sphere();
    squash(&skin, shape_collider(ENSUE_SHAPE_ELLIPSOID, radii, centre), NULL);
    const ens_mesh exact = skin.result;
    CHECK_BETWEEN(deepest_in(&exact, radii, centre), -0.001, 0.01);
    for (size_t i = 0; i < 2 * ENS_COUNT(meshes); i++) {
        ensue_collider *collider = mesh_collider(meshes[i / 2]);
        place_collider(collider, d3(i % 2 ? -radii.x : radii.x, radii.y, radii.z), centre);
        squash(&skin, collider, NULL);
        CHECK_BETWEEN(greatest_move(&exact, &skin.result), 0, 0.03);
        CHECK_BETWEEN(deepest_in(&skin.result, radii, centre), -0.001, 0.01);
    }
}

TEST(a_deforming_mesh_is_followed_and_a_vanished_one_ignored) {
    squashed skin = sphere();
    ensue_collider *collider = mesh_collider(quad_ball(16, all3(0.1), d3(5, 0, 0)));
    const ens_d3 radii = {0.3, 0.5, 0.5}, centre = {-1.1, 0, 0};
    squash(&skin, collider, NULL);
    CHECK(ensue_collider_depth(collider) == 0 && greatest_move(&skin.rest, &skin.result) == 0);
    CHECK_OK(ensue_collider_place(collider, NULL, &quad_ball(16, radii, centre).points->x));
    squash(&skin, collider, NULL);
    CHECK_BETWEEN(deepest_in(&skin.result, radii, centre), 0, 0.01);
    place_collider(collider, all3(0), UP);
    squash(&skin, collider, shape_collider(ENSUE_SHAPE_BOX, all3(0), UP));
    CHECK(greatest_move(&skin.rest, &skin.result) == 0);
}

TEST(a_sheet_a_thin_board_and_a_block_all_act_as_the_plane_does) {
    const double height = -0.7;
    ens_mesh sheet, cube;
    CHECK_OK(ens_shape_surface(arena, flat_at, &height, ENS_WRAP_SHEET, 1, 1, &sheet));
    CHECK_OK(ens_shape_box(arena, all3(2), &cube));
    ensue_collider *colliders[] = {
        mesh_collider(sheet),
        mesh_collider(turned_inside_out(sheet)),
        mesh_collider(cube),
        mesh_collider(cube),
        mesh_collider(cube),
        shape_collider(ENSUE_SHAPE_BOX, d3(3, 0.02, 3), d3(0, height - 0.02, 0))};
    const double halves[] = {0.002, 0.17, 2};
    for (int i = 0; i < 3; i++)
        place_collider(colliders[2 + i], d3(3, halves[i], 3), d3(0, height - halves[i], 0));
    const ens_mesh legs = merged(quad_ball(12, d3(0.2, 1, 0.2), d3(-0.5, 0, 0)),
                                 quad_ball(12, d3(0.2, 0.9, 0.2), d3(0.5, 0, 0)));
    squashed skins[] = {sphere(), make_skin(legs)};
    for (size_t s = 0; s < ENS_COUNT(skins); s++) {
        squash(&skins[s], floor_at(height), NULL);
        const ens_mesh exact = skins[s].result;
        CHECK_NEAR(lowest(&skins[s]), height, 1e-5);
        for (size_t i = 0; i < ENS_COUNT(colliders); i++) {
            squash(&skins[s], colliders[i], NULL);
            CHECK_NEAR(lowest(&skins[s]), height, 1e-4);
            CHECK_BETWEEN(greatest_move(&exact, &skins[s].result), 0, 0.02);
        }
    }
}

TEST(a_belt_squeezes_the_waist_and_leaves_both_ends) {
    ens_mesh ring = torus_mesh(1.02, 0.12, 24);
    ensue_collider *belt = mesh_collider(ring);
    place_collider(belt, all3(1), d3(0, 0.2, 0));
    squashed skin = sphere();
    squash(&skin, belt, NULL);
    for (uint32_t p = 0; p < skin.rest.point_count; p++) {
        const ens_v3 at = skin.result.points[p];
        CHECK(hypot(hypotf(at.x, at.z) - 1.02, at.y - 0.2) > 0.117);
        CHECK(fabs(at.y - 0.2) > 0.05 || hypotf(at.x, at.z) < 0.92);
        CHECK(fabsf(skin.rest.points[p].y) < 0.97f || v3_length(move_of(&skin, p)) == 0);
    }
}

TEST(boxes_and_cylinders_leave_their_own_print) {
    const ens_d3 radii = {0.35, 0.4, 0.25}, centre = {0, 1.2, 0};
    const double rounding = 0.4 * 0.25;
    squashed skin = make_skin(quad_ball(40, all3(1), ORIGIN));
    for (ensue_shape shape = ENSUE_SHAPE_BOX; shape <= ENSUE_SHAPE_CYLINDER; shape++) {
        squash(&skin, shape_collider(shape, radii, centre), NULL);
        double least = INFINITY;
        for (uint32_t p = 0; p < skin.rest.point_count; p++) {
            ens_d3 at = d3_sub(to_d3(skin.result.points[p]), centre);
            at = shape == ENSUE_SHAPE_BOX
                     ? d3_max(at, d3_neg(at))
                     : d3(0, fabs(at.y), hypot(at.x * radii.z / radii.x, at.z));
            least =
                fmin(least, d3_length(d3_max(d3_add(d3_sub(at, radii), all3(rounding)), ORIGIN)) -
                                rounding);
        }
        CHECK_NEAR(least, 0, 1e-4);
        CHECK_NEAR(skin.result.points[point_near(&skin.rest, d3(0.1, 1, 0.05))].y, 0.8, 0.002);
    }
}

TEST(a_ground_map_is_met_whether_given_or_rendered) {
    enum { SIDE = 161 };
    float *heights = ENS_NEW(arena, float, SIDE *SIDE);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            heights[row * SIDE + column] =
                (float)hills_at(NULL, column / (SIDE - 1.0), 1 - row / (SIDE - 1.0)).y;
    ens_mesh hills;
    CHECK_OK(ens_shape_surface(arena, hills_at, NULL, ENS_WRAP_SHEET, 160, 4, &hills));
    const ensue_mesh exported = ens_mesh_export(&hills);
    ensue_collider *grounds[2];
    CHECK_OK(ensue_collider_create_ground(context, heights, SIDE, SIDE, &grounds[0]));
    CHECK_OK(ensue_collider_render_ground(context, &exported, 0.02, &grounds[1]));
    place_collider(grounds[0], d3(2, 1, 2), ORIGIN);
    squashed skin = sphere();
    for (int i = 0; i < 2; i++) {
        squash(&skin, own_collider(grounds[i]), NULL);
        int touching = 0;
        for (uint32_t p = 0; p < skin.rest.point_count; p++) {
            const ens_v3 at = skin.result.points[p];
            const double above = at.y - hills_at(NULL, (at.x + 2) / 4, (2 - at.z) / 4).y;
            CHECK(above > -0.001);
            touching += above < 0.005;
        }
        CHECK(touching > 100);
    }
    place_collider(grounds[0], d3(2, 1, 2), d3(4, 0, 0));
    squash(&skin, grounds[0], NULL);
    CHECK(greatest_move(&skin.rest, &skin.result) == 0);
}

TEST(a_container_keeps_the_skin_inside) {
    const ens_mesh wall = quad_ball(24, all3(1.3), ORIGIN);
    const ens_mesh thick = merged(turned_inside_out(wall), quad_ball(24, all3(1.35), ORIGIN));
    ensue_collider *jars[] = {shape_collider(ENSUE_SHAPE_ELLIPSOID, all3(1.3), ORIGIN),
                              mesh_collider(wall),
                              mesh_collider(turned_inside_out(wall)),
                              mesh_collider(below(wall, 1.1)),
                              mesh_collider(turned_inside_out(below(wall, 1.1))),
                              mesh_collider(thick)};
    squashed skin = make_skin(quad_ball(20, all3(1), d3(0.5, 0, 0)));
    for (size_t i = 0; i < ENS_COUNT(jars); i++) {
        RESPOND(jars[i], s.inside = true);
        squash(&skin, jars[i], NULL);
        double farthest = 0;
        for (uint32_t p = 0; p < skin.rest.point_count; p++)
            farthest = fmax(farthest, v3_length(skin.result.points[p]));
        CHECK_BETWEEN(farthest, 1.29, 1.3);
        CHECK_BETWEEN(worst_stretch(&skin), 1, 2);
    }
}

TEST(a_head_may_stick_out_of_an_open_jar) {
    ensue_collider *jar = mesh_collider(below(quad_ball(24, all3(1.3), ORIGIN), 1));
    RESPOND(jar, s.inside = true);
    squashed skin = make_skin(quad_ball(12, d3(0.3, 1, 0.3), d3(0, 0.9, 0)));
    squash(&skin, jar, NULL);
    CHECK(greatest_move(&skin.rest, &skin.result) == 0);
}

static ensue_collider *part_of(const squashed *skin, uint32_t first, uint32_t end) {
    float *weights = ENS_NEW(arena, float, skin->rest.point_count);
    for (uint32_t p = first; p < end; p++)
        weights[p] = 1;
    ensue_collider *part;
    CHECK_OK(ensue_collider_create_part(skin->contact, weights, &part));
    return own_collider(part);
}

TEST(a_fitted_hand_follows_the_pose_and_presses_its_own_head) {
    const ens_d3 radii = {0.45, 0.25, 0.3};
    const ens_mesh head = quad_ball(24, all3(1), ORIGIN), hand = quad_ball(12, radii, d3(3, 0, 0));
    squashed skin = make_skin(merged(head, hand));
    ensue_collider *proxy = part_of(&skin, head.point_count, skin.rest.point_count);
    squash(&skin, proxy, NULL);
    CHECK(greatest_move(&skin.rest, &skin.result) == 0);

    ens_v3 *posed = ens_copy(arena, skin.rest.points, skin.rest.point_count, sizeof *posed);
    for (uint32_t p = head.point_count; p < skin.rest.point_count; p++) // a quarter turn about y
        posed[p] = v3(posed[p].z, posed[p].y + 1.05f, 3 - posed[p].x);
    CHECK_OK(ensue_contact_pose(skin.contact, &posed->x));
    double matrix[16];
    ensue_collider_transform(proxy, matrix);
    CHECK_NEAR(fabs(matrix[2]), radii.x, 0.005);
    CHECK_NEAR(matrix[13], 1.05, 0.005);
    squash(&skin, proxy, NULL);
    ens_mesh dented = head;
    dented.points = skin.result.points;
    CHECK_NEAR(deepest_in(&dented, d3(radii.z, radii.y, radii.x), d3(0, 1.05, 0)), 0, 0.02);
    for (uint32_t p = head.point_count; p < skin.rest.point_count; p++)
        CHECK(v3_equal(skin.result.points[p], posed[p]));

    // With the head fitted too, they share the overlap of 0.2.
    RESPOND(proxy, s.share = 0.25);
    squash(&skin, proxy, part_of(&skin, 0, head.point_count));
    CHECK_NEAR(skin.result.points[point_near(&head, UP)].y, 0.85, 0.01);
    CHECK_NEAR(skin.result.points[head.point_count + point_near(&hand, d3(3, -1, 0))].y, 0.85,
               0.01);
}

TEST(a_fitted_part_does_not_push_the_skin_that_it_grows_from) {
    squashed skin = make_skin(quad_ball(24, d3(0.3, 0.3, 1.5), ORIGIN));
    float *weights = ENS_NEW(arena, float, skin.rest.point_count);
    for (uint32_t p = 0; p < skin.rest.point_count; p++)
        weights[p] = (float)ens_smoothstep(0.4, 0.2, fabsf(skin.rest.points[p].z));
    ensue_collider *part;
    CHECK_OK(ensue_collider_create_part(skin.contact, weights, &part));
    squash(&skin, own_collider(part), NULL);
    CHECK(greatest_move(&skin.rest, &skin.result) == 0);
}

TEST(a_lattice_clears_the_ground_and_carries_other_points) {
    squashed skin = sphere();
    skin.settings.lattice = 8;
    const double step = 0.03;
    for (int frame = 0; frame <= 10; frame++) {
        const ens_mesh before = skin.result;
        squash(&skin, floor_at(-1 + frame * step), NULL);
        CHECK_NEAR(lowest(&skin), -1 + frame * step, 0.01);
        CHECK_BETWEEN(greatest_move(&before, &skin.result), 0, 2 * step);
    }
    ens_v3 carried[] = {
        skin.rest.points[7], {0, -0.9f, 0}, {0, -0.7f, 0}, {0, -0.5f, 0}, {0, 0.8f, 0}};
    ensue_contact_carry(skin.contact, &carried->x, ENS_COUNT(carried));
    CHECK(v3_equal(carried[0], skin.result.points[7]));
    CHECK(carried[1].y > -0.7f && carried[2].y > carried[1].y && carried[3].y > carried[2].y);
    CHECK_NEAR(carried[4].y, 0.8, 0.02);
}

// A sleeve whose folds dip into a cylinder of radius 0.5.
static ens_d3 sleeve_at(const void *user, double u, double v) {
    (void)user;
    const double radius =
        0.53 + 0.1 * sin(6 * ENS_PI * u) * sin(3 * ENS_PI * v) - 0.12 * ens_smoothstep(0.5, 1, v);
    return d3(radius * sin(2 * ENS_PI * u), 2 * v - 1, radius * cos(2 * ENS_PI * u));
}

static ens_d3 arm_at(const void *user, double u, double v) {
    (void)user;
    return d3(0.5 * sin(2 * ENS_PI * u), 6 * v - 3, 0.5 * cos(2 * ENS_PI * u));
}

TEST(a_clean_up_lifts_cloth_out_of_a_body) {
    ens_mesh sleeve, arm;
    CHECK_OK(ens_shape_surface(arena, sleeve_at, NULL, ENS_WRAP_TUBE, 64, 40, &sleeve));
    CHECK_OK(ens_shape_surface(arena, arm_at, NULL, ENS_WRAP_TUBE, 96, 6, &arm));
    ensue_collider *body = mesh_collider(arm);
    RESPOND(body, s.cleanup = true, s.gap = 0.01);
    squashed skin = make_skin(sleeve);
    squash(&skin, body, NULL);
    for (uint32_t p = 0; p < sleeve.point_count; p++) {
        const double before = hypotf(sleeve.points[p].x, sleeve.points[p].z);
        CHECK_BETWEEN(hypotf(skin.result.points[p].x, skin.result.points[p].z), 0.509,
                      fmax(before, 0.51) + 0.07);
        CHECK_NEAR(move_of(&skin, p).y, 0, 1e-3);
        CHECK(skin.bulges[p] == 0);
    }
}

RUN_TESTS(CASE(a_mesh_may_be_open_mixed_in_winding_or_scaled_unevenly),
          CASE(a_deforming_mesh_is_followed_and_a_vanished_one_ignored),
          CASE(a_sheet_a_thin_board_and_a_block_all_act_as_the_plane_does),
          CASE(a_belt_squeezes_the_waist_and_leaves_both_ends),
          CASE(boxes_and_cylinders_leave_their_own_print),
          CASE(a_ground_map_is_met_whether_given_or_rendered),
          CASE(a_container_keeps_the_skin_inside), CASE(a_head_may_stick_out_of_an_open_jar),
          CASE(a_fitted_hand_follows_the_pose_and_presses_its_own_head),
          CASE(a_fitted_part_does_not_push_the_skin_that_it_grows_from),
          CASE(a_lattice_clears_the_ground_and_carries_other_points),
          CASE(a_clean_up_lifts_cloth_out_of_a_body))
