// The solver against answers known from theory and experiment. Each test prints its figure, and
// ENSUE_FULL_SIZE=1 runs them at the sizes that the manual reports.
#include "effects/liquid/substep.h"
#include "geometry/measure.h"
#include "support/liquids.h"

static const double G = 9.81;
static const ens_d3 AT_REST = {0};

static ensue_liquid_settings weightless(const char *preset, double voxel) {
    ensue_liquid_settings settings = plain_settings(preset, voxel);
    settings.gravity[1] = settings.surface_tension = 0;
    return settings;
}

// Moves the liquid with a given flow, taken at the middle of each step.
static void carry(ensue_liquid *liquid, flow_fn flow, double seconds, int steps) {
    for (int step = 0; step < steps; step++) {
        set_flow(liquid, flow, (step + 0.5) * seconds / steps);
        CHECK_OK(ens_simulation_carry(&liquid->sim, (float)(seconds / steps), NULL));
    }
}

// Radius 15 at (50, 75), with a slot 5 wide and 25 long, drawn out along z.
static ens_mesh slotted_disk(double half_length) {
    enum { ARC = 120, RIM = ARC + 3 };
    ens_mesh mesh;
    CHECK_OK(ens_mesh_create(arena, 2 * RIM, RIM + 2, 6 * RIM, &mesh));
    const double gap = asin(2.5 / 15);
    for (uint32_t i = 0; i < RIM; i++) {
        const double angle = ens_lerp(gap, 2 * ENS_PI - gap, (double)i / ARC);
        const ens_d2 at =
            i <= ARC ? d2(15 * sin(angle), -15 * cos(angle)) : d2(i == ARC + 1 ? -2.5 : 2.5, 10);
        mesh.points[i] = to_v3(d3(50 + at.x, 75 + at.y, -half_length));
        mesh.points[RIM + i] = to_v3(d3(50 + at.x, 75 + at.y, half_length));
        const uint32_t side[4] = {i, (i + 1) % RIM, RIM + (i + 1) % RIM, RIM + i};
        for (uint32_t k = 0; k < 4; k++)
            mesh.corner_point[4 * i + k] = side[k];
        mesh.corner_point[4 * RIM + i] = RIM - 1 - i;
        mesh.corner_point[5 * RIM + i] = RIM + i;
    }
    for (uint32_t face = 0; face <= RIM + 2; face++)
        mesh.face_start[face] = face <= RIM ? 4 * face : (4 + face - RIM) * RIM;
    return mesh;
}

static double turning(ens_d3 place, int axis, double time) {
    (void)time;
    return 2 * ENS_PI * (axis == 0 ? 50 - place.y : axis == 1 ? place.x - 50 : 0);
}

static double section_area(const ensue_liquid *liquid) {
    double area = 0;
    for (int i = 0; i < 400; i++)
        for (int j = 0; j < 400; j++)
            area += 0.01 * (level_at(liquid, d3(30.05 + 0.1 * i, 55.05 + 0.1 * j, 0)) < 0);
    return area;
}

TEST(zalesaks_disk_keeps_its_area_and_slot) {
    const ensue_liquid_settings settings = weightless("water", 1);
    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    pour(liquid, slotted_disk(is_full_size() ? 16 : 6), AT_REST);
    const double before = section_area(liquid);
    CHECK_NEAR(before, 582.2, 3);
    carry(liquid, turning, 1, 120);
    const double change = section_area(liquid) / before - 1;
    print_message("Zalesak's disk, 100^2: area %+.2f%%\n", 100 * change);
    CHECK_NEAR(change, 0, 0.01);
    CHECK(level_at(liquid, d3(50, 82, 0)) > 1 && level_at(liquid, d3(50, 87.5, 0)) < -1);
}

// LeVeque's flow, which stops and unwinds. `phase` goes from 0 to 1.
static double swirling(ens_d3 place, int axis, double phase) {
    const float x = (float)(ENS_PI * place.x), y = (float)(ENS_PI * place.y);
    const float z = (float)(ENS_PI * place.z);
    const float own = sinf(axis == 0 ? x : axis == 1 ? y : z);
    const float others = sinf(2 * (axis == 0 ? y : x)) * sinf(2 * (axis == 2 ? y : z));
    return (axis == 0 ? 2 : -1) * own * own * others * cosf((float)(ENS_PI * phase));
}

static double swirling_for_three(ens_d3 place, int axis, double time) {
    return swirling(place, axis, time / 3);
}

static double swirling_for_one(ens_d3 place, int axis, double time) {
    return swirling(place, axis, time);
}

TEST(enrights_deformation_keeps_its_volume) {
    const int cells = is_full_size() ? 100 : 50, period = is_full_size() ? 3 : 1;
    ensue_liquid_settings settings = weightless("water", 1.0 / cells);

    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    pour(liquid, ball_at(d3(0.35, 0.35, 0.35), 0.15), AT_REST);
    const double before = liquid_volume(liquid);
    carry(liquid, is_full_size() ? swirling_for_three : swirling_for_one, period,
          (int)ceil(2 * cells * period / settings.stride));
    const double change = liquid_volume(liquid) / before - 1;
    print_message("Enright's deformation, %d^3, period %d: volume %+.2f%%\n", cells, period,
                  100 * change);
    CHECK_NEAR(change, 0, 0.03);
    CHECK_NEAR(level_at(liquid, d3(0.35, 0.35, 0.35 + 0.15)), 0, 1.0 / cells);
}

// The film's mean speed along x on the line from `wall` that goes `thickness` along y.
static double mean_speed(const ensue_liquid *liquid, ens_d3 wall, double thickness) {
    const int layers = (int)lround(thickness / liquid->stage.voxel);
    double sum = 0;
    for (int i = 0; i < layers; i++)
        sum += velocity_at(liquid, d3_add(wall, d3(0, (i + 0.5) * thickness / layers, 0)), 0);
    return sum / layers;
}

TEST(a_falling_film_has_nusselts_speed) {
    const double thickness = 0.01, nu = 0.01, cells = is_full_size() ? 10 : 5;
    ensue_liquid_settings settings = weightless("tar", thickness / cells);
    settings.viscosity = nu * settings.density;
    settings.gravity[0] = G; // the ground is the wall
    settings.ground = 0;
    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    const double half = 6 * thickness;
    pour(liquid, box_between(d3(-half, -thickness, -half), d3(half, thickness, half)), AT_REST);
    run_for(liquid, 3 * thickness * thickness / nu, is_full_size() ? 30 : 10);
    const double ratio =
        mean_speed(liquid, AT_REST, thickness) / (G * thickness * thickness / (3 * nu));
    print_message("Nusselt's film, %g voxels thick: mean speed %+.2f%%\n", cells,
                  100 * (ratio - 1));
    CHECK_NEAR(ratio, 1, 0.05);
}

// Walls round x from 0 to `length` and z from 0 to `width`, standing on the ground.
static ens_mesh tank(double length, double width, double height) {
    const double wall = height / 2;
    const ens_mesh walls[] = {
        box_between(d3(-wall, -wall, -wall), d3(0, height, width + wall)),
        box_between(d3(length, -wall, -wall), d3(length + wall, height, width + wall)),
        box_between(d3(-wall, -wall, -wall), d3(length + wall, height, 0)),
        box_between(d3(-wall, -wall, width), d3(length + wall, height, width + wall))};
    return meshes_merged(walls, ENS_COUNT(walls));
}

TEST(a_pool_at_rest_stays_at_rest) {
    const char *presets[] = {"water", "tar"};
    const double depth = 0.1037, voxel = is_full_size() ? 0.005 : 0.0125, side = 0.207;
    for (size_t i = 0; i < ENS_COUNT(presets); i++) {
        ensue_liquid_settings settings = plain_settings(presets[i], voxel);
        settings.ground = 0;
        const ens_mesh walls = tank(side, side, 0.2);
        ensue_liquid *liquid = liquid_on(NULL, &walls, &settings);
        pour(liquid, box_between(d3(-0.05, -0.05, -0.05), d3(side + 0.05, depth, side + 0.05)),
             AT_REST);
        run_for(liquid, is_full_size() ? 4 : 1, is_full_size() ? 96 : 24);
        const double drift = level_at(liquid, d3(0.1, depth, 0.1));
        print_message("Pool of %s: fastest %.2g m/s, level %+.2g voxels\n", presets[i],
                      fastest_speed(liquid), -drift / voxel);
        CHECK_BETWEEN(fastest_speed(liquid), 0, 1e-3 * sqrt(G * depth));
        CHECK_NEAR(drift, 0, 0.02 * voxel);
    }
}

static double spinning(ens_d3 place, int axis, double time) {
    (void)time;
    return d3_at(d3_cross(d3_unit(d3(1, 2, 3)), place), axis);
}

// Radians a second: the rigid spin that fits the liquid best.
static double spin_rate(const ensue_liquid *liquid) {
    double along = 0, whole = 0;
    const ens_simulation *sim = &liquid->sim;
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&sim->grid); cell++) {
        const ens_d3 place =
            to_d3(ens_stage_to_world(&liquid->stage, ens_cell_centre(&sim->grid, cell)));
        for (int axis = 0; axis < 3 && sim->phi[cell] < 0; axis++) {
            along += velocity_at(liquid, place, axis) * spinning(place, axis, 0);
            whole += pow(spinning(place, axis, 0), 2);
        }
    }
    return along / whole;
}

static ensue_liquid *spinning_ball(double viscosity) {
    ensue_liquid_settings settings = weightless("tar", is_full_size() ? 0.005 : 0.0125);
    settings.viscosity = viscosity;
    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    pour(liquid, ball_at(AT_REST, 0.1), AT_REST);
    set_flow(liquid, spinning, 0);
    return liquid;
}

TEST(viscosity_does_not_slow_a_rigid_spin) {
    ensue_liquid *liquid = spinning_ball(1000);
    ens_boundary boundary;
    CHECK_OK(ens_boundary_create(&liquid->sim, arena, &boundary));
    CHECK_OK(ens_apply_viscosity(&liquid->sim, &boundary, 1));
    CHECK_NEAR(spin_rate(liquid), 1, 1e-4);

    // Over whole steps advection wears the spin down a little, but no more in a thicker liquid.
    ensue_liquid *thinner = spinning_ball(10);
    run_for(liquid, 0.5, 1);
    run_for(thinner, 0.5, 1);
    print_message("Spinning ball after half a radian: rate %+.2f%% at 1000 Pa s, %+.2f%% at 10\n",
                  100 * (spin_rate(liquid) - 1), 100 * (spin_rate(thinner) - 1));
    CHECK_BETWEEN(spin_rate(liquid), spin_rate(thinner) - 0.002, 1);
    CHECK_BETWEEN(spin_rate(liquid), 0.95, 1);
}

// How far the middle of the jet has strayed from the nozzle's axis at one height.
static double stray_at(const ensue_liquid *liquid, double height) {
    ens_d3 sum = {0};
    double weight = 0;
    for (int i = -20; i <= 20; i++)
        for (int k = -20; k <= 20; k++) {
            const ens_d3 across = d3_scale(d3(i, 0, k), liquid->stage.voxel);
            const double wet = level_at(liquid, d3(across.x, height, across.z)) < 0;
            sum = d3_madd(sum, across, wet);
            weight += wet;
        }
    return weight > 0 ? d3_length(sum) / weight : 0;
}

// The farthest that a falling jet strays, in its own radii. The nozzle leans by one degree.
static double jet_stray(double viscosity) {
    const double radius = 0.01, height = 0.24, speed = 0.6;
    ensue_liquid_settings settings = plain_settings("honey", radius / (is_full_size() ? 4 : 2.5));
    settings.viscosity = viscosity;
    settings.surface_tension = settings.ground = 0;
    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    const ens_mesh nozzle =
        box_between(d3(-radius, height, -radius), d3(radius, height + 4 * radius, radius));
    double most = 0;
    for (int step = 0; step < (is_full_size() ? 100 : 80); step++) {
        pour(liquid, nozzle, d3(speed / 57, -speed, 0));
        run_for(liquid, radius / speed / 2, 1);
        most = fmax(most, stray_at(liquid, 4 * radius) / radius);
    }
    return most;
}

TEST(a_thick_jet_buckles_and_a_thin_one_does_not) {
    const double thick = jet_stray(100), thin = jet_stray(1);
    print_message("Jet: strays %.2f radii at 100 Pa s, and %.2f at 1 Pa s\n", thick, thin);
    CHECK_BETWEEN(thick, 1, 10);
    CHECK_BETWEEN(thin, 0, 0.5);
}

// The farthest that the liquid reaches at any height, as a camera beside the tank would see it.
static double front_of(const ensue_liquid *liquid, double length, double z) {
    const double voxel = liquid->stage.voxel, step = voxel / 10;
    for (int steps = (int)(length / step); steps > 0; steps--)
        for (int layer = 0; layer < 8; layer++)
            if (level_at(liquid, d3(steps * step, (layer + 0.5) * voxel, z)) < 0)
                return steps * step;
    return 0;
}

TEST(a_dam_breaks_as_martin_and_moyce_measured) {
    const double times[] = {0, 1.19, 1.98, 2.65, 3.33}, fronts[] = {1, 1.44, 2.33, 3.22, 4.11};
    const double a = 0.05715, cells = is_full_size() ? 32 : 12, width = 8 * a / cells;
    ensue_liquid_settings settings = plain_settings("water", a / cells);
    settings.ground = 0;
    const ens_mesh walls = tank(6 * a, width, 3 * a);
    ensue_liquid *liquid = liquid_on(NULL, &walls, &settings);
    pour(liquid, box_between(d3(-a / 2, -a / 2, -a / 2), d3(a, 2 * a, width + a / 2)), AT_REST);
    double worst = 0;
    for (size_t i = 1; i < ENS_COUNT(times); i++) {
        run_for(liquid, (times[i] - times[i - 1]) / sqrt(2 * G / a), 1);
        const double front = front_of(liquid, 5.5 * a, width / 2) / a;
        print_message("Dam, %g voxels wide, at %.2f: x/a = %.2f, %+.1f%%\n", cells, times[i], front,
                      100 * (front / fronts[i] - 1));
        worst = fmax(worst, fabs(front / fronts[i] - 1));
    }
    CHECK_BETWEEN(worst, 0, 0.15);
}

TEST(surface_tension_rounds_a_drop) {
    ensue_liquid_settings settings = weightless("honey", 0.001);
    settings.viscosity = 0.3;
    settings.surface_tension = 0.07;
    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    pour(liquid, box_between(d3(-0.008, -0.004, -0.004), d3(0.008, 0.004, 0.004)), AT_REST);
    const double volume = liquid_volume(liquid), radius = cbrt(volume * 3 / (4 * ENS_PI));
    run_for(liquid, 0.25, 1);
    CHECK_NEAR(liquid_volume(liquid) / volume, 1, 0.05);
    CHECK_NEAR(level_at(liquid, d3(radius, 0, 0)), 0, 0.05 * radius);
    CHECK_NEAR(level_at(liquid, d3(0, radius, 0)), 0, 0.05 * radius);
}

TEST(a_drop_falls_freely_and_keeps_its_volume) {
    ensue_liquid_settings settings = plain_settings("tar", 0.01);
    settings.fall = 10;
    ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
    pour(liquid, ball_at(AT_REST, 0.03), d3(1, 0, 0));
    const double volume = liquid_volume(liquid);
    run_for(liquid, 0.5, 12);
    const ens_mesh surface = surface_of(liquid);
    const ens_d3 centre = ens_mesh_solid(&surface).centroid;
    print_message("Drop: volume %+.1f%%\n", 100 * (liquid_volume(liquid) / volume - 1));
    CHECK_NEAR(centre.x, 0.5, 0.005);
    CHECK_NEAR(centre.y / (-G * 0.5 * 0.5 / 2), 1, 0.03);
    CHECK_NEAR(liquid_volume(liquid) / volume, 1, 0.1);
}

// Left to spread, it would be a tenth of a voxel deep.
TEST(spilt_water_stays_as_a_puddle) {
    ensue_liquid_settings settings = plain_settings("water", 0.02);
    settings.ground = 0;
    for (int height = 7; height <= 40; height += 33) {
        ensue_liquid *liquid = liquid_on(NULL, NULL, &settings);
        pour(liquid, ball_at(d3(0, height * settings.voxel, 0), 6 * settings.voxel), AT_REST);
        const double volume = liquid_volume(liquid);
        run_for(liquid, 2, 48);
        const ens_mesh surface = surface_of(liquid);
        const double kept = ens_mesh_solid(&surface).volume / volume;
        print_message("Water dropped %d voxels: volume after 2 s %+.0f%%\n", height,
                      100 * (kept - 1));
        CHECK_NEAR(kept, 1, 0.25);
        CHECK_BETWEEN(ens_mesh_box(&surface).high.y / settings.voxel, 1, 3);
    }
}

RUN_TESTS(CASE(zalesaks_disk_keeps_its_area_and_slot), CASE(enrights_deformation_keeps_its_volume),
          CASE(a_falling_film_has_nusselts_speed), CASE(a_pool_at_rest_stays_at_rest),
          CASE(viscosity_does_not_slow_a_rigid_spin),
          CASE(a_thick_jet_buckles_and_a_thin_one_does_not),
          CASE(a_dam_breaks_as_martin_and_moyce_measured), CASE(surface_tension_rounds_a_drop),
          CASE(a_drop_falls_freely_and_keeps_its_volume), CASE(spilt_water_stays_as_a_puddle))
