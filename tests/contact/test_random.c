// Seeded shots of any prop pressed into a lumpy body. See support/random_shots.h for a long run.
#include "geometry/measure.h"
#include "geometry/winding.h"
#include "support/flaws.h"
#include "support/squash.h"

typedef struct pressing {
    ens_mesh body, prop; // the body is about 2 across
    ens_d3 side;         // of the body that is pressed
    double depth;
} pressing;

static void farthest_along(const ens_mesh *mesh, ens_d3 way, ens_d3 *place) {
    *place = to_d3(mesh->points[0]);
    for (uint32_t p = 1; p < mesh->point_count; p++)
        if (d3_dot(to_d3(mesh->points[p]), way) > d3_dot(*place, way))
            *place = to_d3(mesh->points[p]);
}

static ens_mesh lumpy_body(ens_random *random) {
    const ens_d3 radii = d3_madd(all3(1), random_vector(random), 0.25);
    const ens_d3 waves = d3_scale(random_vector(random), 4);
    ens_mesh body = quad_ball(8 + random_below(random, 24), radii, d3(0, 0, 0));
    for (ens_v3 *p = body.points; p < body.points + body.point_count; p++)
        *p = v3_scale(*p, (float)(1 + 0.05 * sin(d3_dot(waves, to_d3(*p)))));
    return body;
}

// Shallow for its thickness, so that the contact has no reason to let go.
static pressing random_pressing(ens_random *random, ens_mesh shape) {
    pressing shot = {lumpy_body(random)};
    shot.side = d3_unit(random_vector(random));
    shot.depth = ens_random_range(random, 0.02, 0.08);
    const ens_d3 scale = d3_madd(all3(0.7), random_vector(random), 0.2);
    shot.prop =
        moved_mesh(shape, (ens_trs){.rotation = quat_about(random_vector(random), 2), scale});
    ens_d3 top, tip;
    farthest_along(&shot.body, shot.side, &top);
    farthest_along(&shot.prop, d3_neg(shot.side), &tip);
    const ens_d3 shift = d3_madd(d3_sub(top, tip), shot.side, -shot.depth);
    shot.prop = moved_mesh(shot.prop, (ens_trs){shift, quat_identity(), all3(1)});
    return shot;
}

static ens_mesh pressed(ens_mesh body, ens_mesh prop) {
    squashed skin = make_skin(body);
    squash(&skin, mesh_collider(prop), NULL);
    return skin.result;
}

static double deepest_point(const ens_mesh *skin, uint32_t point_count, const ens_mesh *prop) {
    const ens_bvh tree = tree_of(prop);
    ens_winding winding;
    CHECK_OK(ens_winding_build(arena, &tree, &winding));
    double deepest = 0;
    for (uint32_t p = 0; p < point_count; p++) {
        ens_hit hit;
        if (ens_winding_at(&winding, skin->points[p]) > 0.5f &&
            ens_bvh_closest(&tree, skin->points[p], INFINITY, &hit))
            deepest = fmax(deepest, hit.distance);
    }
    return deepest;
}

static void check_result(const pressing *shot, const ens_mesh *result) {
    CHECK_BETWEEN(deepest_point(result, shot->body.point_count, &shot->prop), 0,
                  0.05 * shot->depth);
    CHECK_BETWEEN(greatest_move(&shot->body, result), 0, 2 * shot->depth);
    for (uint32_t p = 0; p < shot->body.point_count; p++)
        if (d3_dot(d3_unit(to_d3(shot->body.points[p])), shot->side) < -0.7)
            CHECK_NEAR(v3_distance(result->points[p], shot->body.points[p]), 0, 0.01 * shot->depth);
}

static void press_anywhere(ens_random *random, ens_mesh shape) {
    const pressing shot = random_pressing(random, shape);
    const ens_trs place = random_placement(random, &shot.body);
    const ens_affine there = affine_from_trs(place);
    ens_affine back;
    CHECK(affine_invert(&there, &back));
    ens_mesh result = pressed(moved_mesh(shot.body, place), moved_mesh(shot.prop, place));
    for (ens_v3 *p = result.points; p < result.points + result.point_count; p++)
        *p = to_v3(affine_point(&back, to_d3(*p)));
    check_result(&shot, &result);
}

TEST(the_skin_is_cleared_and_moves_only_nearby_at_any_scale_and_place) {
    run_generated_shots(press_anywhere, 60);
}

static void press_with_flaws(ens_random *random, ens_mesh shape) {
    const pressing shot = random_pressing(random, shape);
    ens_mesh clean = pressed(shot.body, shot.prop);
    const unsigned flaws = random_below(random, ALL_FLAWS + 1);
    const ens_mesh body = with_flaws(random, shot.body, flaws);
    const ens_mesh prop = with_flaws(random, shot.prop, random_below(random, ALL_FLAWS + 1));
    const ens_mesh result = pressed(body, prop);
    check_result(&shot, &result);
    // An empty face's middle is one more place to keep out of the prop, and may be at its very tip.
    const double share = flaws & FLAW_EMPTY_FACES ? 1 : 0.2;
    CHECK_BETWEEN(greatest_move(&clean, &result), 0, share * shot.depth);
}

TEST(flawed_meshes_give_the_clean_ones_result) {
    run_generated_shot(press_with_flaws, 74);  // a face's nearest way out is buried in the prop
    run_generated_shot(press_with_flaws, 846); // a patch lets go beside one that holds
    run_generated_shots(press_with_flaws, 40);
}

static ens_mesh with_core(ens_random *random, ens_mesh mesh, ens_d3 centre, double radius) {
    const ens_mesh core = quad_ball(3, all3(radius), centre);
    return merged(mesh, random_below(random, 2) ? core : turned_inside_out(core));
}

static ens_d3 middle_of_first_face(const ens_mesh *mesh) {
    ens_d3 sum = {0};
    for (uint32_t c = 0; c < mesh->face_start[1]; c++)
        sum = d3_add(sum, to_d3(mesh->points[mesh->corner_point[c]]));
    return d3_scale(sum, 1.0 / mesh->face_start[1]);
}

static void press_with_cores(ens_random *random, ens_mesh shape) {
    pressing shot = random_pressing(random, shape);
    const ens_mesh clean = pressed(shot.body, shot.prop);
    // Just under the prop's first face, where it may well be pressed into the skin.
    const ens_d3 under = d3_madd(middle_of_first_face(&shot.prop),
                                 d3_unit(ens_face_area_vector(&shot.prop, 0)), -0.1);
    const ens_mesh body = with_core(random, shot.body, d3(0, 0, 0), 0.3);
    const ens_mesh result = pressed(body, with_core(random, shot.prop, under, 0.02));
    check_result(&shot, &result);
    CHECK_BETWEEN(greatest_move(&clean, &result), 0, 0.1 * shot.depth);
}

TEST(a_mesh_inside_a_mesh_changes_nothing) { run_generated_shots(press_with_cores, 20); }

static ens_mesh pressed_at(squashed *skin, ensue_collider *prop, ens_d3 scale, ens_d3 shift) {
    ens_v3 *posed = ENS_NEW(arena, ens_v3, skin->rest.point_count);
    for (uint32_t p = 0; p < skin->rest.point_count; p++)
        posed[p] = to_v3(d3_add(d3_mul(to_d3(skin->rest.points[p]), scale), shift));
    CHECK_OK(ensue_contact_pose(skin->contact, &posed->x));
    place_collider(prop, scale, shift);
    squash(skin, prop, NULL);
    return skin->result;
}

static void press_through_odd_poses(ens_random *random, ens_mesh shape) {
    const pressing shot = random_pressing(random, shape);
    const ens_d3 home = {0, 0, 0}, away = d3_scale(random_vector(random), 30);
    squashed skin = make_skin(with_flaws(random, shot.body, FLAW_SEAMS * random_below(random, 2)));
    ensue_collider *prop = mesh_collider(shot.prop);
    const ens_mesh first = pressed_at(&skin, prop, all3(1), home);

    const ens_d3 mirrors[] = {{1, 1, 1}, {-1, 1, 1}, {-1, -1, -1}};
    for (size_t i = 0; i < ENS_COUNT(mirrors); i++) {
        const ens_mesh there = pressed_at(&skin, prop, mirrors[i], away);
        for (ens_v3 *p = there.points; p < there.points + there.point_count; p++)
            *p = to_v3(d3_mul(d3_sub(to_d3(*p), away), mirrors[i]));
        CHECK_BETWEEN(greatest_move(&first, &there), 0, 0.25 * shot.depth);
    }
    const ens_d3 squeezes[] = {{0, 0, 0}, {1, 0, 1}, {0, 0, 1}, {3, 0.1, 1}, {1e-20, 1e-20, 1e-20}};
    for (size_t i = 0; i < ENS_COUNT(squeezes); i++) {
        const ens_mesh there = pressed_at(&skin, prop, squeezes[i], home);
        CHECK_BETWEEN(box_diagonal(ens_mesh_box(&there)), 0, 3 * d3_length(squeezes[i]) + 1e-3);
    }
    const ens_mesh last = pressed_at(&skin, prop, all3(1), home);
    CHECK(greatest_move(&first, &last) == 0);
}

TEST(teleports_mirrors_and_zero_scales_leave_no_trace) {
    run_generated_shot(press_through_odd_poses, 112); // a dent too faint to square
    run_generated_shots(press_through_odd_poses, 20);
}

RUN_TESTS(SHOTS_CASE(the_skin_is_cleared_and_moves_only_nearby_at_any_scale_and_place),
          SHOTS_CASE(flawed_meshes_give_the_clean_ones_result),
          SHOTS_CASE(a_mesh_inside_a_mesh_changes_nothing),
          SHOTS_CASE(teleports_mirrors_and_zero_scales_leave_no_trace))
