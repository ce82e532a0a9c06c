// The liquid skin, its texture and the morph, on a ball one metre across.
#include "effects/liquid/fine.h"
#include "effects/liquid/substep.h"
#include "geometry/measure.h"
#include "geometry/shapes.h"
#include "geometry/topology.h"
#include "support/liquids.h"

static const double RADIUS = 0.5, VOXEL = 0.04, COAT = 0.08;
static const ens_d3 ORIGIN = {0};

static ensue_liquid_settings coated(void) {
    ensue_liquid_settings settings = plain_settings("tar", VOXEL);
    settings.coat = COAT;
    return settings;
}

static ensue_liquid_settings weightless(void) {
    ensue_liquid_settings settings = coated();
    settings.gravity[1] = settings.surface_tension = 0;
    return settings;
}

// `above` over the half of a mesh where x is positive, and `below` over the rest.
static const float *halves(const ens_mesh *mesh, float below, float above) {
    float *values = ENS_NEW(arena, float, mesh->point_count);
    CHECK(values);
    for (uint32_t p = 0; p < mesh->point_count; p++)
        values[p] = mesh->points[p].x > 0 ? above : below;
    return values;
}

static void move_to(ensue_liquid *liquid, ens_d3 centre, double seconds) {
    const ens_mesh moved = ball_at(centre, RADIUS);
    CHECK_OK(ensue_liquid_step(liquid, (const float *)moved.points, NULL, seconds));
}

// The point of the surface that is farthest along a direction.
static uint32_t outermost(const ens_mesh *surface, ens_v3 direction) {
    uint32_t best = 0;
    for (uint32_t p = 0; p < surface->point_count; p++)
        best = v3_dot(surface->points[p], direction) > v3_dot(surface->points[best], direction)
                   ? p
                   : best;
    return best;
}

static double reach_along(const ens_mesh *surface, ens_v3 direction) {
    return v3_dot(surface->points[outermost(surface, direction)], direction);
}

static const ens_v3 *vectors(const ensue_liquid *liquid, ensue_liquid_field field) {
    const ens_v3 *values = (const ens_v3 *)ensue_liquid_values(liquid, field);
    CHECK(values);
    return values;
}

TEST(half_the_difference_is_left_after_the_half_life_in_any_number_of_steps) {
    ensue_liquid_settings settings = weightless();
    settings.half_life = 0.3;
    settings.blend_inside = VOXEL;
    settings.blend_outside = 3 * VOXEL;
    settings.coat = 4 * VOXEL;
    const ens_mesh box = box_between(d3(-0.5, -0.5, -0.5), d3(0.5, 0.5, 0.5));
    for (int steps = 1; steps < 100; steps = 3 * steps + 1) {
        ensue_liquid *liquid = liquid_on(&box, NULL, &settings);
        for (uint32_t p = 0; p < box.point_count; p++)
            liquid->sim.point_velocities[ENS_SKIN][p] = v3(0, 0, (float)(1 / VOXEL));
        ens_boundary boundary;
        CHECK_OK(ens_boundary_create(&liquid->sim, arena, &boundary));
        for (int step = 0; step < steps; step++)
            CHECK_OK(
                ens_apply_forces(&liquid->sim, &boundary, (float)(settings.half_life / steps)));
        // The box's side lies between two layers of cells, at gamma 3/8 and 5/8.
        CHECK_NEAR(velocity_at(liquid, d3(0.5 + VOXEL / 2, 0, 0), 2), 1 - pow(0.5, 5.0 / 3), 1e-4);
        CHECK_NEAR(velocity_at(liquid, d3(0.5 - 1.5 * VOXEL, 0, 0), 2), 1, 1e-6);
        CHECK_NEAR(velocity_at(liquid, d3(0.5 + 3.5 * VOXEL, 0, 0), 2), 0, 1e-6);
        double left = 1;
        for (int step = 0; step < steps; step++)
            left *= 1 - ens_liquid_blend(0.5f, 0.3f / (float)steps, 0.3f);
        CHECK_NEAR(left, 0.5, 1e-5);
    }
}

TEST(the_coat_has_its_thickness_and_follows_its_map) {
    const ens_mesh ball = ball_at(ORIGIN, RADIUS);
    ensue_liquid_settings settings = weightless();
    settings.point_coat = halves(&ball, 0, 2);
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    const ens_mesh surface = surface_of(liquid);
    const uint32_t thick = outermost(&surface, v3(1, 0, 0));
    CHECK_NEAR(surface.points[thick].x, RADIUS + 2 * COAT, 0.15 * VOXEL);
    CHECK_NEAR(ensue_liquid_values(liquid, ENSUE_LIQUID_THICKNESS)[thick], 2 * COAT, 0.15 * VOXEL);
    CHECK_BETWEEN(reach_along(&surface, v3(-1, 0, 0)), RADIUS, RADIUS + 0.5 * VOXEL);
}

TEST(emission_adds_its_rate_times_the_area_where_its_map_says) {
    const ens_mesh ball = ball_at(ORIGIN, RADIUS);
    ensue_liquid_settings settings = weightless();
    for (int lumps = 0; lumps < 2; lumps++) {
        settings.lumps = lumps;
        settings.point_emission = lumps ? NULL : halves(&ball, 0, 2);
        settings.emission = lumps ? 0.02 : 0.05;
        ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
        const double before = liquid_volume(liquid);
        run_for(liquid, 0.9, 4);
        const double due = settings.emission * 0.9 * 4 * ENS_PI * RADIUS * RADIUS;
        CHECK_NEAR((liquid_volume(liquid) - before) / due, 1, 0.25);
        if (!lumps)
            CHECK_NEAR(level_at(liquid, d3(-RADIUS - COAT, 0, 0)), 0, 0.1 * VOXEL);
    }
}

TEST(a_viscosity_map_slows_its_side) {
    const ens_mesh ball = ball_at(ORIGIN, RADIUS);
    ensue_liquid_settings settings = coated();
    settings.half_life = 100;
    settings.viscosity = 400;
    settings.point_viscosity = halves(&ball, 1, 10);
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    run_for(liquid, 0.15, 2);
    const double out = RADIUS + COAT - VOXEL / 2;
    CHECK_BETWEEN(velocity_at(liquid, d3(-out, 0, 0), 1) / velocity_at(liquid, d3(out, 0, 0), 1), 7,
                  13);
}

TEST(liquid_and_texture_keep_up_with_a_fast_character) {
    const ens_mesh ball = ball_at(ORIGIN, RADIUS);
    const ensue_liquid_settings settings = weightless();
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    const ens_d3 velocity = d3(10, 4, -3); // over ten voxels a frame
    pour(liquid, ball_at(ORIGIN, RADIUS + COAT), velocity);
    for (int frame = 1; frame <= 8; frame++)
        move_to(liquid, d3_scale(velocity, frame / 24.0), 1.0 / 24);
    const ens_mesh surface = surface_of(liquid);
    for (uint32_t p = 0; p < surface.point_count; p++) {
        const ens_d3 own = d3_madd(to_d3(surface.points[p]), velocity, -8 / 24.0);
        CHECK_NEAR(d3_length(own), RADIUS + COAT, 0.5 * VOXEL);
        CHECK_NEAR(d3_distance(to_d3(vectors(liquid, ENSUE_LIQUID_REST)[p]), own), 0, VOXEL);
        CHECK_NEAR(d3_distance(to_d3(vectors(liquid, ENSUE_LIQUID_VELOCITY)[p]), velocity), 0, 0.2);
    }
}

TEST(texture_slides_down_at_the_surfaces_speed_and_is_constant_along_the_normal) {
    const ens_mesh ball = ball_at(ORIGIN, RADIUS);
    ensue_liquid_settings settings = coated();
    settings.half_life = 0.05;
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    double fallen = 0;
    for (int step = 0; step < 12; step++) {
        run_for(liquid, 1.0 / 48, 1);
        fallen -= velocity_at(liquid, d3(RADIUS + COAT, 0, 0), 1) / 48;
    }
    const ens_mesh surface = surface_of(liquid);
    const uint32_t side = outermost(&surface, v3(1, 0, 0));
    CHECK(fallen > VOXEL);
    CHECK_NEAR((vectors(liquid, ENSUE_LIQUID_REST)[side].y - surface.points[side].y) / fallen, 1,
               0.15);

    const ens_v3 at = ens_stage_to_grid(&liquid->stage, surface.points[side]);
    const ens_stencil under = ens_stencil_at(&liquid->sim.grid, v3_madd(at, v3(1, 0, 0), -1.5f));
    const ens_stencil over = ens_stencil_at(&liquid->sim.grid, v3_madd(at, v3(1, 0, 0), 1.5f));
    for (int axis = 0; axis < 3; axis++)
        CHECK_NEAR(ens_stencil_read(&under, liquid->sim.rest[axis]),
                   ens_stencil_read(&over, liquid->sim.rest[axis]), 0.25);
}

TEST(a_cross_fade_resets_each_set_while_it_has_no_weight) {
    const ens_mesh ball = ball_at(ORIGIN, RADIUS);
    ensue_liquid_settings settings = coated();
    settings.cross_fade = 0.4;
    settings.half_life = 0.05;
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    const ensue_liquid_field sets[] = {ENSUE_LIQUID_REST, ENSUE_LIQUID_REST2};
    run_for(liquid, 0.001, 1);
    for (int reset = 0; reset < 2; reset++) {
        run_for(liquid, 0.2, 4);
        const ens_mesh surface = surface_of(liquid);
        const uint32_t side = outermost(&surface, v3(1, 0, 0));
        CHECK_NEAR(ensue_liquid_values(liquid, ENSUE_LIQUID_REST_BLEND)[side], 1 - reset, 0.01);
        CHECK_BETWEEN(v3_distance(vectors(liquid, sets[reset])[side], surface.points[side]), 0,
                      0.2 * VOXEL);
        CHECK_BETWEEN(v3_distance(vectors(liquid, sets[!reset])[side], surface.points[side]),
                      0.7 * VOXEL, 1);
    }
}

TEST(the_morph_follows_the_papers_formula_and_goes_on_inside) {
    CHECK_NEAR(ens_liquid_morph(1, 2, 0.25f), 0.75 * (3 * 0.0625 - 2 * 0.015625), 1e-7);
    CHECK_NEAR(ens_liquid_morph(-5, 2, 0.25f), 3 * 0.0625 - 2 * 0.015625, 1e-7);
    CHECK(ens_liquid_morph(2, 2, 1) == 0 && ens_liquid_morph(3, 2, 1) == 0);
}

TEST(the_simulation_converges_on_the_morph_at_its_rate) {
    const ens_mesh ball = ball_at(ORIGIN, RADIUS);
    ensue_liquid_settings settings = weightless();
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    settings.point_morph = halves(&ball, 1, 1);
    settings.morph_rate = 8;
    settings.morph_reach = 8 * COAT;
    CHECK_OK(ensue_liquid_set(liquid, &settings));
    run_for(liquid, 1 / settings.morph_rate, 2);
    CHECK_NEAR(level_at(liquid, d3(RADIUS + COAT / 2, 0, 0)), 0, 0.05 * COAT);
}

// Ridges a voxel and a half apart, which the simulation cannot see.
static double ridged(ens_d3 direction) { return RADIUS + 0.012 * sin(50 * asin(direction.y)); }

static ens_d3 ridged_ball(const void *user, double u, double v) {
    (void)user;
    const double turn = 2 * ENS_PI * u, rise = ENS_PI * (v - 0.5);
    const ens_d3 direction = d3(cos(rise) * sin(turn), sin(rise), cos(rise) * cos(turn));
    return d3_scale(direction, ridged(direction));
}

TEST(the_fine_pass_shows_what_is_smaller_than_a_voxel_with_its_own_texture) {
    ens_mesh face;
    CHECK_OK(ens_shape_surface(arena, ridged_ball, NULL, ENS_WRAP_SPHERE, 64, 200, &face));
    ensue_liquid_settings settings = coated();
    settings.point_morph = halves(&face, 0, 1);
    settings.detail = 5;
    ensue_liquid *liquid = liquid_on(&face, NULL, &settings);
    run_for(liquid, 0.2, 2);
    const ens_mesh surface = surface_of(liquid);
    const double sample = VOXEL / settings.detail;
    int matched = 0;
    for (uint32_t p = 0; p < surface.point_count; p++) {
        const ens_d3 at = to_d3(surface.points[p]);
        const double height = d3_length(at) - ridged(d3_unit(at));
        const float morph = ensue_liquid_values(liquid, ENSUE_LIQUID_MORPH)[p];
        CHECK(height > 0);
        if (at.x > 0.25) {
            matched++;
            const double slope = 0.012 * 50 / RADIUS * cos(50 * asin(d3_unit(at).y));
            CHECK_NEAR(height / sqrt(1 + slope * slope), ENS_FILM * sample, 0.4 * sample);
            CHECK_NEAR(v3_distance(vectors(liquid, ENSUE_LIQUID_REST)[p], surface.points[p]), 0,
                       0.2 * sample);
        }
        CHECK(at.x > 0.25 ? morph > 0.99f : at.x > -0.25 || morph == 0);
    }
    CHECK(matched > 1000);
}

static uint32_t shell_count(const ens_mesh *mesh) {
    uint32_t count = 0;
    CHECK(ens_point_shells(arena, mesh, &count));
    return count;
}

TEST(the_fine_pass_leaves_no_blob_hanging_but_keeps_free_drops) {
    const ens_mesh ball = ball_at(ORIGIN, RADIUS);
    ensue_liquid_settings settings = weightless();
    settings.point_morph = halves(&ball, 0, 1);
    settings.morph_reach = 0.3;
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    // A horn of liquid from the face to beyond the reach, and a drop far from both.
    pour(liquid, box_between(d3(0.4, -0.08, -0.08), d3(1, 0.08, 0.08)), ORIGIN);
    pour(liquid, ball_at(d3(0, 1.2, 0), 0.1), ORIGIN);
    const ens_mesh surface = surface_of(liquid);
    CHECK(shell_count(&surface) == 2);
    CHECK_BETWEEN(reach_along(&surface, v3(1, 0, 0)), RADIUS, RADIUS + COAT);
    CHECK_NEAR(reach_along(&surface, v3(0, 1, 0)), 1.3, 0.5 * VOXEL);
}

// A wedge of liquid, askew to the grid, that thins to nothing over 40 voxels.
TEST(a_tapering_sheet_ends_in_a_straight_rim) {
    const ensue_liquid_settings settings = weightless();
    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    const ens_quat turn = quat_about(d3(1, 0.5, 0.2), 0.4);
    ens_mesh wedge = box_between(d3(0, -VOXEL, -16 * VOXEL), d3(40 * VOXEL, VOXEL, 16 * VOXEL));
    for (uint32_t p = 0; p < wedge.point_count; p++) {
        wedge.points[p].y *= wedge.points[p].x > VOXEL ? 0.01f : 1;
        wedge.points[p] = to_v3(quat_rotate(turn, to_d3(wedge.points[p])));
    }
    pour(liquid, wedge, ORIGIN);
    const ens_mesh surface = surface_of(liquid);
    double ends[24] = {0}, least = INFINITY, most = 0;
    for (uint32_t p = 0; p < surface.point_count; p++) {
        const ens_d3 at = quat_rotate(quat_inverse(turn), to_d3(surface.points[p]));
        const double strip = at.z / VOXEL + 12;
        if (strip >= 0 && strip < 24)
            ends[(int)strip] = fmax(ends[(int)strip], at.x / VOXEL);
    }
    for (size_t i = 0; i < ENS_COUNT(ends); i++) {
        least = fmin(least, ends[i]);
        most = fmax(most, ends[i]);
    }
    print_message("The rim lies between %.1f and %.1f voxels\n", least, most);
    CHECK(shell_count(&surface) == 1 && least > 20);
    CHECK_BETWEEN(most - least, 0, 2);
}

TEST(a_character_that_teleports_is_still_covered) {
    const ens_mesh ball = ball_at(ORIGIN, RADIUS);
    ensue_liquid_settings settings = weightless();
    settings.max_substeps = 1;
    ensue_liquid *liquid = liquid_on(&ball, NULL, &settings);
    move_to(liquid, d3(500, 0, 0), 1.0 / 24);
    const ens_mesh surface = surface_of(liquid);
    CHECK_NEAR(ens_mesh_solid(&surface).volume / (4 * ENS_PI / 3 * pow(RADIUS + COAT, 3)), 1, 0.03);
    CHECK_NEAR(ens_mesh_solid(&surface).centroid.x, 500, 0.01);
    CHECK_NEAR(vectors(liquid, ENSUE_LIQUID_REST)[outermost(&surface, v3(1, 0, 0))].x,
               RADIUS + COAT, VOXEL);
}

RUN_TESTS(CASE(half_the_difference_is_left_after_the_half_life_in_any_number_of_steps),
          CASE(the_coat_has_its_thickness_and_follows_its_map),
          CASE(emission_adds_its_rate_times_the_area_where_its_map_says),
          CASE(a_viscosity_map_slows_its_side),
          CASE(liquid_and_texture_keep_up_with_a_fast_character),
          CASE(texture_slides_down_at_the_surfaces_speed_and_is_constant_along_the_normal),
          CASE(a_cross_fade_resets_each_set_while_it_has_no_weight),
          CASE(the_morph_follows_the_papers_formula_and_goes_on_inside),
          CASE(the_simulation_converges_on_the_morph_at_its_rate),
          CASE(the_fine_pass_shows_what_is_smaller_than_a_voxel_with_its_own_texture),
          CASE(the_fine_pass_leaves_no_blob_hanging_but_keeps_free_drops),
          CASE(a_tapering_sheet_ends_in_a_straight_rim),
          CASE(a_character_that_teleports_is_still_covered))
