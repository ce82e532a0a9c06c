// Implicit variational viscosity, after Batty and Bridson 2008. The new velocity minimises its
// change, weighted by the liquid's mass, plus the dissipation: a sum of squared strain rates, of
// stretch in each cell and of shear on each edge. No rigid motion has any, so none is slowed.
#include "base/pool.h"
#include "effects/liquid/substep.h"
#include "volume/numbering.h"

enum { NEIGHBOURS = 14, ROWS_A_CHUNK = 1024, UNKNOWN = 1, GIVEN = 8 }; // flags, shifted by the axis
static const double TOLERANCE = 5e-3, FINEST_TOLERANCE = 1e-5;
static const double STILL = 1e-5; // cells a second
// Thresholds on viscosity times the substep, in cells squared.
static const float NEGLIGIBLE = 2e-3f, WANTS_MULTIGRID = 12;
static const float LIGHTEST = 0.05f;     // the least mass of a face
static const float NEAREST_WALL = 0.25f; // cells
static const float NEAR_EDGE = 2; // no cell farther from the free liquid has an edge that counts

typedef struct diffusing {
    ens_simulation *sim;
    const ens_boundary *boundary;
    float seconds;
    uint8_t *flags;
    float *shear[3]; // the weight of each cell's low edge along that axis
    ens_numbering faces[3];
    int axis; // whose faces are being worked on
    ens_matrix matrix;
    float *right_side, *change;
} diffusing;

bool ens_is_viscous(const ens_simulation *sim, float seconds) {
    return sim->rules->viscosity.most * seconds > NEGLIGIBLE;
}

// How much of the cell round a point is liquid.
ENS_INLINE float fill(float phi) { return ens_clampf(0.5f - phi, 0, 1); }

// 1 for a face that holds liquid or is in a wall, else 0.
ENS_INLINE float presence(float phi, float wall) {
    return wall <= ENS_ON_WALL ? 1 : phi < 0.5f ? 1 : 0;
}

// Where a wall passes between two faces, the shear is over less than a whole cell.
ENS_INLINE float gap_to_wall(float first, float second) {
    const float out = ens_maxf(first, second), in = ens_minf(first, second);
    const bool is_cut = (in <= ENS_ON_WALL) & (out > ENS_ON_WALL);
    return is_cut ? ens_clampf(out / ens_maxf(out - in, ENS_ON_WALL), NEAREST_WALL, 1) : 1;
}

ENS_INLINE float mean(const float *at, int first, int second) {
    return 0.5f * (at[first] + at[second]);
}

// An edge counts only if all four faces round it do. `a` and `b` are the strides across it.
ENS_INLINE float edge_weight(const float *phi, const float *wall, int a, int b) {
    const float wall_a0 = mean(wall, 0, -a), wall_a1 = mean(wall, -b, -a - b);
    const float wall_b0 = mean(wall, 0, -b), wall_b1 = mean(wall, -a, -a - b);
    const float phi_a0 = mean(phi, 0, -a), phi_a1 = mean(phi, -b, -a - b);
    const float whole = presence(phi_a0, wall_a0) * presence(phi_a1, wall_a1) *
                        presence(mean(phi, 0, -b), wall_b0) *
                        presence(mean(phi, -a, -a - b), wall_b1);
    const float gap = ens_minf(gap_to_wall(wall_a0, wall_a1), gap_to_wall(wall_b0, wall_b1));
    return whole * fill(0.5f * (phi_a0 + phi_a1)) / gap;
}

// A bit for each of the tile's rows that has a cell near liquid and not deep in a wall.
ENS_INLINE uint64_t find_live_rows(const ens_window *phi, const ens_window *wall) {
    uint64_t rows = 0;
    for (int row = 0; row < ENS_TILE * ENS_TILE; row++) {
        const int at = ens_window_cell(row * ENS_TILE);
        int any = 0;
        for (int x = 0; x < ENS_TILE; x++)
            any |= (phi->at[at + x] < NEAR_EDGE) & (wall->at[at + x] > -NEAR_EDGE);
        rows |= (uint64_t)any << row;
    }
    return rows;
}

ENS_INLINE void weigh_edges(const diffusing *job, uint32_t tile, uint64_t rows, int axis,
                            const ens_window *phi, const ens_window *wall) {
    const int a = ens_window_stride((axis + 1) % 3), b = ens_window_stride((axis + 2) % 3);
    float *shear = job->shear[axis] + (size_t)tile * ENS_TILE_CELLS;
    const float scale = job->seconds * (job->sim->viscosity ? 1 : job->sim->rules->viscosity.scale);
    for (; rows; rows &= rows - 1) {
        const int row = __builtin_ctzll(rows) * ENS_TILE, at = ens_window_cell(row);
        ENS_EACH_LANE
        for (int x = 0; x < ENS_TILE; x++)
            shear[row + x] = scale * edge_weight(phi->at + at + x, wall->at + at + x, a, b);
    }
    if (!job->sim->viscosity)
        return;
    ens_window viscosity;
    ens_window_read(&viscosity, &job->sim->grid, job->sim->viscosity, tile, 1);
    for (int i = 0; i < ENS_TILE_CELLS; i++) {
        const float *at = viscosity.at + ens_window_cell(i);
        shear[i] *= 0.5f * (mean(at, 0, -a) + mean(at, -b, -a - b));
    }
}

// Also gives the faces in walls the walls' velocity, for the liquid sticks to them.
ENS_INLINE void flag_faces(const diffusing *job, uint32_t tile, int axis, const ens_window *phi,
                           const ens_window *wall, int *flags) {
    const size_t first = (size_t)tile * ENS_TILE_CELLS;
    float *velocity = job->sim->velocity[axis] + first;
    const float *given = job->boundary->given[axis] + first;
    const int stride = ens_window_stride(axis), as_given = GIVEN << axis,
              as_unknown = UNKNOWN << axis;
    for (int row = 0; row < ENS_TILE_CELLS; row += ENS_TILE) {
        const int at = ens_window_cell(row);
        ENS_EACH_LANE
        for (int x = 0; x < ENS_TILE; x++) {
            const bool is_given = mean(wall->at + at + x, 0, -stride) <= ENS_ON_WALL;
            const int if_open = mean(phi->at + at + x, 0, -stride) < 0.5f ? as_unknown : 0;
            const float own = velocity[row + x], walls = given[row + x];
            flags[row + x] |= is_given ? as_given : if_open;
            velocity[row + x] = is_given ? walls : own;
        }
    }
}

ENS_VECTORIZED static void prepare_tile(void *user, uint32_t tile) {
    const diffusing *job = user;
    const ens_simulation *sim = job->sim;
    for (int axis = 0; axis < 3; axis++)
        ens_tile_fill(job->shear[axis], tile, 0);
    if (!ens_tile_dips_under(sim->phi, tile, 2.5f))
        return;
    ens_window phi, wall;
    ens_window_read(&phi, &sim->grid, sim->phi, tile, 1);
    ens_window_read(&wall, &sim->grid, job->boundary->wall, tile, 1);
    int flags[ENS_TILE_CELLS] = {0};
    const uint64_t rows = find_live_rows(&phi, &wall);
    for (int axis = 0; axis < 3; axis++) {
        weigh_edges(job, tile, rows, axis, &phi, &wall);
        flag_faces(job, tile, axis, &phi, &wall, flags);
    }
    uint8_t *out = job->flags + (size_t)tile * ENS_TILE_CELLS;
    uint8_t *wet = job->boundary->wet_face + (size_t)tile * ENS_TILE_CELLS;
    ENS_EACH_LANE
    for (int i = 0; i < ENS_TILE_CELLS; i++) {
        out[i] = (uint8_t)flags[i];
        wet[i] |= (uint8_t)(flags[i] & (GIVEN - 1));
    }
}

// One face's equation as it is gathered.
typedef struct equation {
    uint32_t row, entries;
    float velocity, diagonal, force;
} equation;

// Adds the entry for another face, and gives that face's velocity.
ENS_INLINE float couple(diffusing *job, equation *own, int axis, uint32_t cell, float weight) {
    const uint32_t column = job->faces[axis].number[cell];
    const bool is_unknown = column != ENS_NONE;
    ens_matrix_set(&job->matrix, own->row, own->entries++, is_unknown ? column : own->row,
                   is_unknown ? weight : 0);
    return job->sim->velocity[axis][cell];
}

// The stretch in `cell`, between this face and the one at `other`.
ENS_INLINE void add_stretch(diffusing *job, equation *own, uint32_t cell, uint32_t other) {
    const ens_simulation *sim = job->sim;
    const float viscosity = sim->viscosity ? sim->viscosity[cell] : sim->rules->viscosity.scale;
    const bool counts = job->flags[other] & (UNKNOWN | GIVEN) << job->axis;
    const float weight = counts ? 2 * job->seconds * viscosity * fill(sim->phi[cell]) : 0;
    own->diagonal += weight;
    own->force += weight * (couple(job, own, job->axis, other, -weight) - own->velocity);
}

// The shear on one edge: `side` is 1 for that between this face and `other` above it, or -1 below.
// `ahead` and `behind` are the cells whose low faces, on the axis `across`, meet the edge.
ENS_INLINE void add_edge(diffusing *job, equation *own, int across, float side, uint32_t other,
                         uint32_t ahead, uint32_t behind) {
    const float weight = job->shear[3 - job->axis - across][ahead];
    const float sliding = couple(job, own, job->axis, other, -weight) - own->velocity;
    const float lift_ahead = couple(job, own, across, ahead, -side * weight);
    const float lift_behind = couple(job, own, across, behind, side * weight);
    own->diagonal += weight;
    own->force += weight * (sliding + side * (lift_ahead - lift_behind));
}

ENS_INLINE void add_shear(diffusing *job, equation *own, uint32_t cell, uint32_t behind,
                          int across) {
    const ens_grid *grid = &job->sim->grid;
    const uint32_t over = ens_cell_beside(grid, cell, across, 1);
    add_edge(job, own, across, -1, ens_cell_beside(grid, cell, across, -1), cell, behind);
    add_edge(job, own, across, 1, over, over, ens_cell_beside(grid, behind, across, 1));
}

static ensue_status assemble_rows(void *user, size_t begin, size_t end) {
    diffusing job = *(const diffusing *)user;
    const ens_simulation *sim = job.sim;
    const ens_numbering *faces = &job.faces[job.axis];
    for (size_t i = begin; i < end; i++) {
        const uint32_t cell = faces->cells[i];
        const uint32_t behind = ens_cell_beside(&sim->grid, cell, job.axis, -1);
        equation own = {.row = faces->first + (uint32_t)i,
                        .velocity = sim->velocity[job.axis][cell]};
        add_stretch(&job, &own, cell, ens_cell_beside(&sim->grid, cell, job.axis, 1));
        add_stretch(&job, &own, behind, behind);
        add_shear(&job, &own, cell, behind, (job.axis + 1) % 3);
        add_shear(&job, &own, cell, behind, (job.axis + 2) % 3);

        const float mass = ens_maxf(fill(0.5f * (sim->phi[cell] + sim->phi[behind])), LIGHTEST);
        job.matrix.diagonal[own.row] = mass + own.diagonal;
        job.matrix.cells[own.row] = ens_cell_place(&sim->grid, cell);
        job.matrix.kinds[own.row] = (uint8_t)job.axis;
        job.right_side[own.row] = own.force;
    }
    return ENSUE_OK;
}

static ensue_status add_change(void *user, size_t begin, size_t end) {
    const diffusing *job = user;
    const ens_numbering *faces = &job->faces[job->axis];
    for (size_t i = begin; i < end; i++)
        job->sim->velocity[job->axis][faces->cells[i]] += job->change[faces->first + i];
    return ENSUE_OK;
}

static ensue_status for_faces(diffusing *job, ens_task task) {
    for (job->axis = 0; job->axis < 3; job->axis++)
        ENS_TRY(ens_parallel_for(job->sim->context, job->faces[job->axis].count, ROWS_A_CHUNK, task,
                                 job));
    return ENSUE_OK;
}

ensue_status ens_apply_viscosity(ens_simulation *sim, const ens_boundary *boundary, float seconds) {
    ENS_SCRATCH(scratch);
    diffusing job = {sim, boundary, seconds,
                     ENS_NEW(&scratch, uint8_t, ens_grid_cells(&sim->grid))};
    for (int axis = 0; axis < 3; axis++)
        job.shear[axis] = ens_field_raw(&scratch, &sim->grid, 0);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_for_tiles(sim->context, &sim->grid, prepare_tile, &job));
    uint32_t count = 0;
    for (int axis = 0; axis < 3; count += job.faces[axis++].count)
        ENS_TRY(ens_number_cells(sim->context, &scratch, &sim->grid, job.flags, UNKNOWN << axis,
                                 count, &job.faces[axis]));

    ENS_TRY(ens_matrix_create(&scratch, count, NEIGHBOURS, &job.matrix));
    job.right_side = ens_vector_create(&scratch, &job.matrix);
    job.change = ens_vector_create(&scratch, &job.matrix);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(for_faces(&job, assemble_rows));

    ens_solver *solver;
    ens_convergence convergence;
    // The stiffer the liquid, the more of the first residual is in motions that die at once.
    const float stiffness = sim->rules->viscosity.most * seconds;
    const ens_tolerance tolerance = {fmax(TOLERANCE / fmax(stiffness / 2, 1), FINEST_TOLERANCE),
                                     STILL};
    ENS_TRY(ens_solver_create(&scratch, &job.matrix, stiffness > WANTS_MULTIGRID, &solver));
    ENS_TRY(ens_solve(sim->context, solver, job.right_side, tolerance, job.change, &convergence));
    ENS_TRY(ens_check_convergence(sim, "viscosity", &convergence));
    sim->effort.viscosity_iterations += (uint64_t)convergence.iterations;
    return for_faces(&job, add_change);
}
