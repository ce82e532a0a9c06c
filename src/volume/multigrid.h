// The levels of the linear solver, and its kernels.
#pragma once

#include "volume/linear.h"

enum { ENS_ROWS_A_CHUNK = 4096 };

typedef struct ens_level {
    ens_matrix matrix;
    float *smoothing; // one Jacobi step is this times the residual
    // The rest is for multigrid alone.
    struct ens_level *coarser;
    uint32_t *parent; // each row's on the coarser level
    float *right_side, *solution, *spare;
} ens_level;

static inline size_t ens_padded_rows(const ens_matrix *matrix) {
    return ((size_t)matrix->count + ENS_LANES - 1) / ENS_LANES * ENS_LANES;
}

// product = matrix * vector, for rows from and up to multiples of the lanes.
void ens_matrix_multiply(const ens_matrix *matrix, const float *vector, size_t begin, size_t end,
                         float *product);

// Fills in a level that has only its matrix, and adds the coarser ones.
ensue_status ens_multigrid_create(ens_arena *arena, ens_level *finest);
// One V-cycle from zero: a symmetric, positive definite approximation of the inverse.
ensue_status ens_multigrid_cycle(ensue_context *context, const ens_level *level,
                                 const float *right_side, float *solution);
