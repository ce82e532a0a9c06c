// Tiles, windows, redistancing and extrapolation, against fields that are known exactly.
#include "support/check.h"
#include "volume/extension.h"
#include "volume/redistance.h"
#include "volume/window.h"

typedef float (*field_fn)(ens_v3 at);

static ens_grid cube_of_tiles(float half) {
    ens_place_set tiles = {0};
    ens_grid grid;
    CHECK_OK(ens_place_add_box(arena, &tiles, box_padded((ens_box){0}, half)));
    CHECK_OK(ens_grid_create(arena, tiles.places.at, tiles.places.count, &grid));
    return grid;
}

static float *field_of(const ens_grid *grid, field_fn value, float background) {
    float *field = ens_field_raw(arena, grid, background);
    CHECK(field);
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(grid); cell++)
        field[cell] = value(ens_cell_centre(grid, cell));
    return field;
}

static float plane(ens_v3 at) { return 2 * at.x - 3 * at.y + 0.5f * at.z + 1; }
static float cubic(ens_v3 at) { return 0.01f * (at.x * at.x * at.x - at.x * at.y * at.y * at.z); }
static float ball(ens_v3 at) { return v3_distance(at, v3(0.3f, -0.2f, 0.1f)) - 9; }
static float banded_ball(ens_v3 at) { return ens_clampf(ball(at), -5, 5); }
static float steep_ball(ens_v3 at) { return ens_clampf(2.5f * ball(at), -5, 5); }

TEST(neighbours_are_found_across_tiles_and_missing_ones_are_tile_zero) {
    const ens_grid grid = cube_of_tiles(7);
    CHECK(grid.tile_count == 9);
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&grid); cell++)
        for (int side = 0; side < 6; side++) {
            const int axis = side / 2, step = side % 2 ? 1 : -1;
            const uint32_t other = ens_cell_beside(&grid, cell, axis, step);
            const float wanted = v3_at(ens_cell_centre(&grid, cell), axis) + (float)step;
            if (wanted < -8 || wanted > 7)
                CHECK(other < ENS_TILE_CELLS);
            else
                CHECK(v3_at(ens_cell_centre(&grid, other), axis) == wanted &&
                      v3_distance(ens_cell_centre(&grid, other), ens_cell_centre(&grid, cell)) ==
                          1);
        }
}

TEST(fields_keep_their_values_on_another_grid) {
    const ens_grid small = cube_of_tiles(7), large = cube_of_tiles(15);
    float *field = field_of(&small, plane, 99);
    CHECK_OK(ens_field_move(context, arena, &small, &large, &field));
    const ens_v3 within = v3(-0.25f, 3.5f, -7.75f);
    const ens_stencil old = ens_stencil_at(&large, within),
                      new = ens_stencil_at(&large, v3(12, 0, 0));
    CHECK_NEAR(ens_stencil_read(&old, field), plane(within), 1e-5);
    CHECK(ens_stencil_read(&new, field) == 99);
}

TEST(windows_interpolate_planes_and_cubics_exactly) {
    const ens_grid grid = cube_of_tiles(15);
    const uint32_t tile = ens_grid_find(&grid, (ens_place){{0, 0, 0}});
    ens_probes probes = {0};
    for (int i = 0; i < 100; i++)
        ens_probes_add(&probes, v3(-2.9f + 0.128f * (float)i, 9.9f - 0.12f * (float)i,
                                   0.37f * (float)(i % 20)));
    ens_window planes, cubics;
    float linear[ENS_TILE_CELLS], on_faces[ENS_TILE_CELLS], curved[ENS_TILE_CELLS];
    ens_window_read(&planes, &grid, field_of(&grid, plane, 0), tile, ENS_HALO);
    ens_window_read(&cubics, &grid, field_of(&grid, cubic, 0), tile, ENS_HALO);
    ens_sample_linear(&planes, ENS_CENTRED, &probes, linear);
    ens_sample_linear(&planes, 1, &probes, on_faces);
    ens_sample_cubic(&cubics, &probes, curved);
    for (int i = 0; i < probes.count; i++) {
        const ens_v3 at = v3(probes.at[0][i], probes.at[1][i], probes.at[2][i]);
        CHECK_NEAR(linear[i], plane(at), 1e-4);
        CHECK_NEAR(on_faces[i], plane(v3_add(at, v3(0, 0.5f, 0))), 1e-4);
        CHECK_NEAR(curved[i], cubic(at), 1e-4);
    }
}

TEST(redistancing_mends_a_steep_field_and_leaves_a_true_one) {
    const ens_grid grid = cube_of_tiles(15);
    float *steep = field_of(&grid, steep_ball, 5), *right = field_of(&grid, banded_ball, 5);
    for (int round = 0; round < 4; round++) {
        CHECK_OK(ens_redistance(context, arena, &grid, 4, &steep));
        CHECK_OK(ens_redistance(context, arena, &grid, 4, &right));
    }
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&grid); cell++) {
        const float exact = banded_ball(ens_cell_centre(&grid, cell));
        CHECK((steep[cell] < 0) == (exact < 0) && right[cell] == exact);
        // Each diagonal layer, 0.58 cells deep, may add the tolerance of 0.12.
        CHECK_NEAR(steep[cell], exact, 0.3 + 0.12 / 0.58 * fabsf(exact));
    }
}

static float latitude(ens_v3 at) { return (at.y + 0.2f) / (ball(at) + 9); }
static float latitude_inside(ens_v3 at) { return ball(at) < 0 ? latitude(at) : 1000; }

TEST(extrapolated_values_are_constant_along_normals) {
    const ens_grid grid = cube_of_tiles(15);
    float *values = field_of(&grid, latitude_inside, 1000);
    ens_extension outwards;
    CHECK_OK(ens_extension_create(context, arena, &grid, field_of(&grid, banded_ball, 5), 1, 0, 4,
                                  &outwards));
    CHECK_OK(ens_extend(context, &outwards, 0, 4, (ens_extended){&values, 1}));
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&grid); cell++) {
        const ens_v3 at = ens_cell_centre(&grid, cell);
        // The method is of first order: it may stray by up to a cell on the surface.
        CHECK_NEAR(values[cell], ball(at) < 4 ? latitude(at) : 1000, 1.0 / 9);
    }
}

RUN_TESTS(CASE(neighbours_are_found_across_tiles_and_missing_ones_are_tile_zero),
          CASE(fields_keep_their_values_on_another_grid),
          CASE(windows_interpolate_planes_and_cubics_exactly),
          CASE(redistancing_mends_a_steep_field_and_leaves_a_true_one),
          CASE(extrapolated_values_are_constant_along_normals))
