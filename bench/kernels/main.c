// Times parts of the library that the command line cannot reach alone, for
// bench/subjects/liquid.py.
//
//   ensue-kernels level-set MESH.raw    a ball about the origin, in voxels, as meshes.py writes it
//   ensue-kernels bandwidth RADIUS      the liquid's kernels, on a ball of this many voxels
#include "base/pool.h"
#include "effects/liquid/liquid.h"
#include "effects/liquid/substep.h"
#include "geometry/shapes.h"
#include "volume/multigrid.h"
#include "volume/numbering.h"
#include "volume/redistance.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REPEATS = 5, VALUES_A_CHUNK = 1 << 16, SIDES = 6, REDISTANCE_PASSES = 3 };
static const float HALF_WIDTH = 3;

static ensue_status read_soup(ensue_context *context, ens_arena *arena, const char *path,
                              ens_soup *soup) {
    FILE *file = fopen(path, "rb");
    uint32_t counts[2] = {0};
    bool is_whole = file && fread(counts, sizeof counts, 1, file) == 1;
    ens_v3 *points = ENS_NEW_RAW(arena, ens_v3, counts[0]);
    *soup = (ens_soup){points, ens_alloc_raw(arena, counts[1], sizeof *soup->triangles), counts[1]};
    is_whole = is_whole && !arena->failed &&
               fread(points, sizeof *points, counts[0], file) == counts[0] &&
               fread(soup->triangles, sizeof *soup->triangles, counts[1], file) == counts[1];
    if (file)
        fclose(file);
    return is_whole && counts[0] ? ENSUE_OK
                                 : ens_fail(context, ENSUE_BAD_INPUT, "cannot read %s", path);
}

static ensue_status time_level_set(ensue_context *context, const char *path) {
    ENS_SCRATCH(scratch);
    ens_soup soup;
    ENS_TRY(read_soup(context, &scratch, path, &soup));
    const double began = ens_now();
    ens_place_set tiles = {0};
    ens_grid grid;
    ens_distances near;
    ENS_TRY(ens_soup_add_tiles(&scratch, &soup, HALF_WIDTH, &tiles));
    ENS_TRY(ens_grid_create(&scratch, tiles.places.at, tiles.places.count, &grid));
    ENS_TRY(ens_mesh_distance(context, &scratch, &grid, &soup, HALF_WIDTH, &near));
    const double seconds = ens_now() - began;

    size_t band = 0;
    double error = 0;
    for (uint32_t cell = ENS_TILE_CELLS; cell < ens_grid_cells(&grid); cell++) {
        const float exact = v3_length(ens_cell_centre(&grid, cell)) - v3_length(soup.points[0]);
        error =
            fmax(error, fabsf(near.distance[cell] - ens_clampf(exact, -HALF_WIDTH, HALF_WIDTH)));
        band += fabsf(near.distance[cell]) < HALF_WIDTH;
    }
    printf("RESULT {\"seconds\": {\"convert\": %g}, \"band\": %zu, \"error\": %g}\n", seconds, band,
           error);
    return ENSUE_OK;
}

typedef struct rig {
    ensue_context *context;
    ens_simulation *sim;
    float *streams[3]; // for the triad
    size_t stream_length;
    ens_matrix matrix;
    ens_solver *solver;
    float *vector, *product;
} rig;

// Gives the bytes that it must move at least once.
typedef ensue_status (*kernel_fn)(rig *on, double *bytes);

ENS_VECTORIZED static ensue_status triad_chunk(void *user, size_t begin, size_t end) {
    const rig on = *(const rig *)user;
    ENS_EACH_LANE
    for (size_t i = begin; i < end; i++)
        on.streams[0][i] = on.streams[1][i] + 0.5f * on.streams[2][i];
    return ENSUE_OK;
}

static ensue_status triad(rig *on, double *bytes) {
    *bytes = 3.0 * sizeof(float) * (double)on->stream_length;
    return ens_parallel_for(on->context, on->stream_length, VALUES_A_CHUNK, triad_chunk, on);
}

static double field_bytes(const rig *on) {
    return sizeof(float) * (double)ens_grid_cells(&on->sim->grid);
}

static ensue_status redistance(rig *on, double *bytes) {
    *bytes = 2 * REDISTANCE_PASSES * field_bytes(on);
    return ens_redistance(on->context, &on->sim->memory, &on->sim->grid, REDISTANCE_PASSES,
                          &on->sim->phi);
}

static ensue_status advect_surface(rig *on, double *bytes) {
    *bytes = 5 * field_bytes(on);
    return ens_advect_surface(on->sim, 0.01f);
}

static ensue_status advect_momentum(rig *on, double *bytes) {
    *bytes = 7 * field_bytes(on);
    return ens_advect_momentum(on->sim, 0.01f);
}

static ensue_status multiply_chunk(void *user, size_t begin, size_t end) {
    const rig *on = user;
    ens_matrix_multiply(&on->matrix, on->vector, begin, end, on->product);
    return ENSUE_OK;
}

static ensue_status multiply(rig *on, double *bytes) {
    *bytes = sizeof(float) * (2.0 * SIDES + 3) * on->matrix.count;
    return ens_parallel_for(on->context, ens_padded_rows(&on->matrix), ENS_ROWS_A_CHUNK,
                            multiply_chunk, on);
}

// An iteration multiplies once, and twice more on each level, of which each has an eighth of the
// last one's rows. Its other passes go over 11 vectors, and 10 on each level.
static ensue_status solve(rig *on, double *bytes) {
    ens_convergence convergence;
    ENS_TRY(ens_solve(on->context, on->solver, on->vector, (ens_tolerance){1e-3}, on->product,
                      &convergence));
    const double product = 2.0 * SIDES + 3, words = product + 11 + (2 * product + 10) * 8 / 7;
    *bytes = sizeof(float) * words * on->matrix.count * convergence.iterations;
    return ens_check_convergence(on->sim, "pressure", &convergence);
}

// Poisson's equation over the liquid's cells, laid out as the pressure's is.
static ensue_status assemble(ens_arena *arena, rig *on) {
    const ens_grid *grid = &on->sim->grid;
    uint8_t *is_wet = ENS_NEW(arena, uint8_t, ens_grid_cells(grid));
    ENS_TRY(ens_arena_status(arena));
    for (size_t cell = 0; cell < ens_grid_cells(grid); cell++)
        is_wet[cell] = on->sim->phi[cell] < 0;
    ens_numbering rows;
    ENS_TRY(ens_number_cells(on->context, arena, grid, is_wet, 1, 0, &rows));
    ENS_TRY(ens_matrix_create(arena, rows.count, SIDES, &on->matrix));
    on->vector = ens_vector_create(arena, &on->matrix);
    on->product = ens_vector_create(arena, &on->matrix);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t row = 0; row < rows.count; row++) {
        ens_matrix_start_row(&on->matrix, row, ens_cell_place(grid, rows.cells[row]), 0);
        on->matrix.diagonal[row] = SIDES;
        on->vector[row] = 1;
        for (int side = 0; side < SIDES; side++) {
            const uint32_t cell =
                ens_cell_beside(grid, rows.cells[row], side / 2, side % 2 * 2 - 1);
            if (is_wet[cell])
                ens_matrix_set(&on->matrix, row, side, rows.number[cell], -1);
        }
    }
    return ens_solver_create(arena, &on->matrix, true, &on->solver);
}

static void destroy_liquid(void *liquid) { ensue_liquid_destroy(liquid); }

static ensue_status create_rig(ens_arena *arena, double radius, rig *on) {
    ensue_liquid_settings settings;
    ensue_liquid_settings_init(&settings, sizeof settings, "tar");
    settings.voxel = 1;
    ensue_liquid *liquid;
    ens_mesh ball;
    ENS_TRY(ensue_liquid_create(on->context, NULL, NULL, &settings, &liquid));
    ENS_TRY(ens_arena_defer(arena, destroy_liquid, liquid));
    ENS_TRY(ens_shape_sphere(arena, radius, 48, &ball));
    const ensue_mesh shape = ens_mesh_export(&ball);
    ENS_TRY(ensue_liquid_pour(liquid, &shape, (double[]){30, -50, 20}));
    on->sim = &liquid->sim;
    on->stream_length = 8 * ens_grid_cells(&on->sim->grid);
    for (int i = 0; i < 3; i++) {
        on->streams[i] = ENS_NEW_RAW(arena, float, on->stream_length);
        ENS_TRY(ens_arena_status(arena));
        memset(on->streams[i], 0x3f, on->stream_length * sizeof(float)); // so that its pages exist
    }
    return assemble(arena, on);
}

// Prints each kernel's best rate, in bytes a second. The triad before each empties the caches.
static ensue_status time_kernels(ensue_context *context, double radius) {
    static const struct {
        const char *name;
        kernel_fn run;
    } KERNELS[] = {{"Triad", triad},
                   {"Matrix times vector", multiply},
                   {"Pressure solve, with multigrid", solve},
                   {"Redistancing", redistance},
                   {"Advecting the level set", advect_surface},
                   {"Advecting the velocity", advect_momentum}};
    ENS_SCRATCH(scratch);
    rig on = {context};
    ENS_TRY(create_rig(&scratch, radius, &on));
    printf("RESULT {");
    for (size_t i = 0; i < ENS_COUNT(KERNELS); i++) {
        double best = 0, bytes;
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            ENS_TRY(triad(&on, &bytes));
            const double began = ens_now();
            ENS_TRY(KERNELS[i].run(&on, &bytes));
            best = fmax(best, bytes / (ens_now() - began));
        }
        printf("%s\"%s\": %g", i ? ", " : "", KERNELS[i].name, best);
    }
    puts("}");
    return ENSUE_OK;
}

int main(int count, char **words) {
    if (count != 3) {
        fputs("usage: ensue-kernels level-set MESH.raw | bandwidth RADIUS\n", stderr);
        return 2;
    }
    ensue_context *context = ensue_context_create(0);
    if (!context)
        return 1;
    const ensue_status status = strcmp(words[1], "level-set") == 0
                                    ? time_level_set(context, words[2])
                                    : time_kernels(context, strtod(words[2], NULL));
    if (status != ENSUE_OK)
        fprintf(stderr, "%s\n", ensue_context_message(context, status));
    ensue_context_destroy(context);
    return status != ENSUE_OK;
}
