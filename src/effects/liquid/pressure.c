// The pressure projection, with ghost-fluid values at the free surface (Gibou and others 2002) and
// partly open faces at the walls (Batty, Bertails and Bridson 2007). The unknown is the pressure
// times the substep over the density, whose differences are changes of velocity.
#include "base/pool.h"
#include "effects/liquid/substep.h"
#include "geometry/topology.h"
#include "volume/numbering.h"

enum { SIDES = 6, ROWS_A_CHUNK = 1024 }; // a cell's sides are -x, +x, -y, +y, -z, +z
// The divergence that may be left, as a share of the most that the substep had, and the least
// share of a residual that floats can reach.
static const double TOLERANCE = 2e-3, FINEST_TOLERANCE = 1e-6;
static const float UNEVEN_TENSION = 0.01f; // most of its pressure is even, and moves nothing
static const double STILL = 1e-5;          // cells a second
static const float NEAREST_SURFACE = 0.01f;
static const float FRINGE = 1.25f; // the level under which a cell may have a face that holds liquid
// Liquid that walls enclose on every side has to give way when they squeeze it.
static const float SEALED_GIVE = 0.05f;

typedef struct side {
    uint32_t cell; // beyond it
    float opening;
    float nearness; // 1 over the distance to the surface, if that lies this way; else 0
    float outside;  // the pressure over the density at that surface
} side;

struct ens_pressure {
    ens_simulation *sim;
    const ens_boundary *boundary;
    uint8_t *is_unknown;
    ens_numbering rows;
    side (*sides)[SIDES];
    ens_matrix matrix;
    ens_solver *solver;
    float *right_side, *solution;
    float *change[3]; // of the velocity, if that is wanted
    float seconds;    // for which the surface's pressure acts
    double goal;
};

ENS_VECTORIZED static void mark_unknowns(void *user, uint32_t tile) {
    const ens_pressure *pressure = user;
    const ens_simulation *sim = pressure->sim;
    if (!ens_tile_dips_under(sim->phi, tile, 0))
        return;
    ens_window wall;
    ens_window_read(&wall, &sim->grid, pressure->boundary->wall, tile, 1);
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    const int y = ens_window_stride(1), z = ens_window_stride(2);
    float farthest[ENS_TILE_CELLS]; // from the walls, of a cell and its neighbours
    for (int row = 0; row < ENS_TILE_CELLS; row += ENS_TILE) {
        const float *at = wall.at + ens_window_cell(row);
        ENS_EACH_LANE
        for (int x = 0; x < ENS_TILE; x++)
            farthest[row + x] =
                ens_maxf(ens_maxf(ens_maxf(at[x - 1], at[x + 1]), ens_maxf(at[x - y], at[x + y])),
                         ens_maxf(ens_maxf(at[x - z], at[x + z]), at[x]));
    }
    const float *phi = sim->phi + first, *own = pressure->boundary->wall + first;
    uint8_t *is_unknown = pressure->is_unknown + first;
    // A face is open only if the mean of its two cells is outside, or a little way in.
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++)
        is_unknown[i] = (phi[i] < 0) & (farthest[i] > 0) & (farthest[i] + own[i] > -1);
}

// The sum of the two principal curvatures of the surface beside a cell.
static float curvature_at(const ens_simulation *sim, uint32_t cell) {
    const float *phi = sim->phi;
    uint32_t beside[3][2];
    float slope[3], length = 0, sum = 0;
    for (int a = 0; a < 3; a++) {
        beside[a][0] = ens_cell_beside(&sim->grid, cell, a, -1);
        beside[a][1] = ens_cell_beside(&sim->grid, cell, a, 1);
        slope[a] = 0.5f * (phi[beside[a][1]] - phi[beside[a][0]]);
        length += slope[a] * slope[a];
    }
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3;
        float twist = 0;
        for (int i = 0; i < 2; i++)
            twist += (i ? 0.25f : -0.25f) * (phi[ens_cell_beside(&sim->grid, beside[a][i], b, 1)] -
                                             phi[ens_cell_beside(&sim->grid, beside[a][i], b, -1)]);
        const float bend = phi[beside[a][0]] - 2 * phi[cell] + phi[beside[a][1]];
        sum += bend * (length - slope[a] * slope[a]) - 2 * slope[a] * slope[b] * twist;
    }
    length = ens_maxf(length, 0.1f);
    // A grid resolves no sphere smaller than a cell. The cell lies under the surface by -phi.
    const float here = ens_clampf(sum / (length * sqrtf(length)), -1, 2);
    return here / (1 - 0.5f * here * ens_maxf(phi[cell], -1));
}

// The part of gravity that presses a cell on the solid beside it.
static float weight_on_solid(const ens_simulation *sim, uint32_t cell) {
    float pressing = 0;
    for (int axis = 0; axis < 3; axis++)
        pressing += 0.5f * v3_at(sim->rules->gravity, axis) *
                    (sim->solid[ens_cell_beside(&sim->grid, cell, axis, -1)] -
                     sim->solid[ens_cell_beside(&sim->grid, cell, axis, 1)]);
    return ens_maxf(pressing, 0);
}

// Surface tension, and the rim that holds a puddle in. A real rim stops water spreading at a depth
// of millimetres. Here it has to at a depth that the grid can hold, so it bears all the weight of
// the liquid under that height.
static void press_on_surface(const ens_simulation *sim, uint32_t cell, side sides[SIDES]) {
    const float tension =
        sim->rules->tension > 0 ? sim->rules->tension * curvature_at(sim, cell) : 0;
    const float height = sim->solid[cell];
    const float weight = height < ENS_PUDDLE_DEPTH + 1 ? weight_on_solid(sim, cell) : 0;
    for (int s = 0; s < SIDES; s++)
        if (sides[s].nearness > 0) {
            const float at = height + (sim->solid[sides[s].cell] - height) / sides[s].nearness;
            sides[s].outside = tension + weight * ens_maxf(ENS_PUDDLE_DEPTH - at, 0);
        }
}

static ensue_status assemble_rows(void *user, size_t begin, size_t end) {
    ens_pressure *pressure = user;
    const ens_simulation *sim = pressure->sim;
    const float *wall = pressure->boundary->wall;
    for (uint32_t row = (uint32_t)begin; row < end; row++) {
        const uint32_t cell = pressure->rows.cells[row];
        ens_matrix_start_row(&pressure->matrix, row, ens_cell_place(&sim->grid, cell), 0);
        float diagonal = 0, exposure = 0;
        for (int s = 0; s < SIDES; s++) {
            const uint32_t other = ens_cell_beside(&sim->grid, cell, s / 2, s % 2 ? 1 : -1);
            side found = {other, ens_face_opening(wall[cell], wall[other])};
            if (found.opening > 0 && sim->phi[other] < 0) {
                ens_matrix_set(&pressure->matrix, row, s, pressure->rows.number[other],
                               -found.opening);
                diagonal += found.opening;
            } else if (found.opening > 0) {
                const float part = sim->phi[cell] / (sim->phi[cell] - sim->phi[other]);
                found.nearness = 1 / ens_maxf(part, NEAREST_SURFACE);
                exposure += found.opening * found.nearness;
            }
            pressure->sides[row][s] = found;
        }
        pressure->matrix.diagonal[row] = diagonal + exposure;
        if (exposure > 0)
            press_on_surface(sim, cell, pressure->sides[row]);
    }
    return ENSUE_OK;
}

// Finds the rows that no chain of open faces joins to the air, and softens them.
static ensue_status soften_sealed(ens_pressure *pressure) {
    ENS_SCRATCH(scratch);
    const uint32_t count = pressure->rows.count, air = 0;
    uint32_t *sets = ens_sets_create(&scratch, count + 1);
    if (!sets)
        return ENSUE_NO_MEMORY;
    for (uint32_t row = 0; row < count; row++)
        for (int s = 0; s < SIDES; s++) {
            const side *through = &pressure->sides[row][s];
            if (through->nearness > 0)
                ens_sets_join(sets, air, row + 1);
            else if (s % 2 == 0 && through->opening > 0)
                ens_sets_join(sets, pressure->rows.number[through->cell] + 1, row + 1);
        }
    for (uint32_t row = 0; row < count; row++)
        if (ens_sets_root(sets, row + 1) != air)
            pressure->matrix.diagonal[row] += SEALED_GIVE;
    return ENSUE_OK;
}

ensue_status ens_pressure_create(ens_simulation *sim, ens_arena *arena,
                                 const ens_boundary *boundary, ens_pressure **pressure) {
    ens_pressure *made = *pressure = ENS_NEW(arena, ens_pressure, 1);
    uint8_t *is_unknown = ENS_NEW(arena, uint8_t, ens_grid_cells(&sim->grid));
    if (!made || !is_unknown)
        return ENSUE_NO_MEMORY;
    *made = (ens_pressure){sim, boundary, is_unknown};
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, mark_unknowns, made));
    ENS_TRY(ens_number_cells(sim->context, arena, &sim->grid, is_unknown, 1, 0, &made->rows));

    const uint32_t count = made->rows.count;
    sim->effort.cells += count;
    ENS_TRY(ens_matrix_create(arena, count, SIDES, &made->matrix));
    made->sides = ens_alloc_raw(arena, count, sizeof *made->sides);
    made->right_side = ens_vector_create(arena, &made->matrix);
    made->solution = ens_vector_create(arena, &made->matrix);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_parallel_for(sim->context, count, ROWS_A_CHUNK, assemble_rows, made));
    ENS_TRY(soften_sealed(made));
    return ens_solver_create(arena, &made->matrix, true, &made->solver);
}

// Fills the right side, and gives the sum of the squares of what drives the flow. The right side
// itself would overstate that wherever the surface passes close to a cell's centre.
static double measure_inflow(void *user, size_t begin, size_t end) {
    const ens_pressure *pressure = user;
    double drive = 0;
    for (size_t row = begin; row < end; row++) {
        const uint32_t cell = pressure->rows.cells[row];
        float inflow = pressure->boundary->source[cell], pushed = 0, outside = 0;
        for (int s = 0; s < SIDES; s++) {
            const side *through = &pressure->sides[row][s];
            const uint32_t face = s % 2 ? through->cell : cell;
            const float flux = through->opening * pressure->sim->velocity[s / 2][face] +
                               (1 - through->opening) * pressure->boundary->given[s / 2][face];
            inflow += s % 2 ? -flux : flux;
            pushed += through->opening * through->nearness * through->outside;
            outside = ens_maxf(outside, fabsf(through->outside) * pressure->seconds);
        }
        pressure->right_side[row] = inflow + pushed * pressure->seconds;
        drive += inflow * inflow + UNEVEN_TENSION * outside * outside;
    }
    return drive;
}

// A face between two rows is the later one's to change.
static ensue_status subtract_gradient(void *user, size_t begin, size_t end) {
    const ens_pressure *pressure = user;
    for (size_t row = begin; row < end; row++) {
        const uint32_t cell = pressure->rows.cells[row];
        const float here = pressure->solution[row];
        for (int s = 0; s < SIDES; s++) {
            const side *through = &pressure->sides[row][s];
            const uint32_t face = s % 2 ? through->cell : cell;
            float fall; // of the pressure, outwards
            if (through->nearness > 0 && face >= ENS_TILE_CELLS)
                fall = (here - through->outside * pressure->seconds) * through->nearness;
            else if (s % 2 == 0 && through->opening > 0)
                fall = here - pressure->solution[pressure->rows.number[through->cell]];
            else
                continue;
            pressure->sim->velocity[s / 2][face] += s % 2 ? fall : -fall;
            if (pressure->change[0])
                pressure->change[s / 2][face] = s % 2 ? fall : -fall;
        }
    }
    return ENSUE_OK;
}

ensue_status ens_project(ens_pressure *pressure, float seconds) {
    ens_simulation *sim = pressure->sim;
    const uint32_t count = pressure->rows.count;
    pressure->seconds = seconds;
    double drive;
    ENS_TRY(ens_parallel_sum(sim->context, count, ROWS_A_CHUNK, measure_inflow, pressure, &drive));
    pressure->goal = fmax(pressure->goal, fmax(TOLERANCE * sqrt(drive / fmax(count, 1)), STILL));
    ens_convergence convergence;
    const ens_tolerance tolerance = {FINEST_TOLERANCE, pressure->goal};
    ENS_TRY(ens_solve(sim->context, pressure->solver, pressure->right_side, tolerance,
                      pressure->solution, &convergence));
    ENS_TRY(ens_check_convergence(sim, "pressure", &convergence));

    sim->effort.pressure_iterations += (uint64_t)convergence.iterations;
    return ens_parallel_for(sim->context, count, ROWS_A_CHUNK, subtract_gradient, pressure);
}

ENS_VECTORIZED static void change_fringe(void *user, uint32_t tile) {
    const ens_pressure *pressure = user;
    if (!ens_tile_dips_under(pressure->sim->phi, tile, FRINGE))
        return;
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    const uint8_t *wet = pressure->boundary->wet_face + first;
    for (int axis = 0; axis < 3; axis++) {
        float *velocity = pressure->sim->velocity[axis] + first;
        const float *change = pressure->change[axis] + first;
        ENS_EACH_LANE
        for (int i = 0; i < ENS_TILE_CELLS; i++)
            velocity[i] += change[i] * (float)(~wet[i] >> axis & 1);
    }
}

ensue_status ens_project_with_fringe(ens_pressure *pressure, float seconds) {
    ENS_SCRATCH(scratch);
    const ens_simulation *sim = pressure->sim;
    for (int axis = 0; axis < 3; axis++)
        pressure->change[axis] = ENS_NEW(&scratch, float, ens_grid_cells(&sim->grid));
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_project(pressure, seconds));
    ENS_TRY(ens_extend(sim->context, &sim->into_air, 0, FRINGE,
                       (ens_extended){pressure->change, 3, pressure->boundary->wet_face}));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, change_fringe, pressure));
    pressure->change[0] = NULL;
    return ENSUE_OK;
}
