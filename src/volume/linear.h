// Symmetric positive definite systems whose unknowns lie on a grid, solved by conjugate gradients.
// The preconditioner is multigrid by unsmoothed aggregation, as in Shao, Huang and Michels 2022,
// which needs no more of the boundaries than the matrix holds.
#pragma once

#include "volume/grid.h"

enum { ENS_LANES = 8 };

// Rows are stored eight at a time, entry by entry, so that vector instructions take them together.
typedef struct ens_matrix {
    uint32_t count; // of rows
    uint32_t width; // the most entries that a row has beside its diagonal
    float *diagonal;
    uint32_t *columns;
    float *values;
    // Each unknown's cell. Multigrid merges 2 x 2 x 2 cells, but never unknowns of different kinds.
    ens_place *cells;
    uint8_t *kinds; // 0 to 3
} ens_matrix;

// Every row must then be started with ens_matrix_start_row.
ensue_status ens_matrix_create(ens_arena *arena, uint32_t count, uint32_t width,
                               ens_matrix *matrix);

static inline size_t ens_matrix_entry(const ens_matrix *matrix, uint32_t row, uint32_t entry) {
    return ((size_t)(row / ENS_LANES) * matrix->width + entry) * ENS_LANES + row % ENS_LANES;
}

static inline void ens_matrix_set(ens_matrix *matrix, uint32_t row, uint32_t entry, uint32_t column,
                                  float value) {
    matrix->columns[ens_matrix_entry(matrix, row, entry)] = column;
    matrix->values[ens_matrix_entry(matrix, row, entry)] = value;
}

// Empties a row. Unused entries are zeros in the row's own column.
static inline void ens_matrix_start_row(ens_matrix *matrix, uint32_t row, ens_place cell,
                                        int kind) {
    matrix->diagonal[row] = 0;
    matrix->cells[row] = cell;
    matrix->kinds[row] = (uint8_t)kind;
    for (uint32_t entry = 0; entry < matrix->width; entry++)
        ens_matrix_set(matrix, row, entry, row, 0);
}

// Zeros, one for each row and more up to a whole number of lanes; NULL on failure.
float *ens_vector_create(ens_arena *arena, const ens_matrix *matrix);

typedef struct ens_solver ens_solver;

// Without `multigrid` the preconditioner is the diagonal, which is faster where that dominates.
ensue_status ens_solver_create(ens_arena *arena, const ens_matrix *matrix, bool multigrid,
                               ens_solver **solver);

// A solve ends when the residual's root mean square is under either limit.
typedef struct ens_tolerance {
    double relative, absolute;
} ens_tolerance;

typedef struct ens_convergence {
    bool converged;
    int iterations;
    double first, last; // the residual's root mean square
} ens_convergence;

// Solves from a start of zero. Both vectors come from ens_vector_create.
ensue_status ens_solve(ensue_context *context, ens_solver *solver, const float *right_side,
                       ens_tolerance tolerance, float *solution, ens_convergence *convergence);
