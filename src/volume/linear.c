#include "volume/linear.h"

#include "base/pool.h"
#include "base/simd.h"
#include "volume/multigrid.h"
#include <string.h>

enum { MOST_ITERATIONS = 1000 };

struct ens_solver {
    ens_level level;
    bool multigrid;
    float *residual, *preconditioned, *direction, *product;
    float *solution;
    float step, turn; // alpha and beta in most texts
};

ensue_status ens_matrix_create(ens_arena *arena, uint32_t count, uint32_t width,
                               ens_matrix *matrix) {
    *matrix = (ens_matrix){.count = count, .width = width};
    const size_t rows = ens_padded_rows(matrix);
    matrix->diagonal = ENS_NEW_RAW(arena, float, rows);
    matrix->columns = ENS_NEW_RAW(arena, uint32_t, rows * width);
    matrix->values = ENS_NEW_RAW(arena, float, rows *width);
    matrix->cells = ENS_NEW_RAW(arena, ens_place, rows);
    matrix->kinds = ENS_NEW_RAW(arena, uint8_t, rows);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t row = count; row < rows; row++)
        ens_matrix_start_row(matrix, row, (ens_place){{0}}, 0);
    return ENSUE_OK;
}

float *ens_vector_create(ens_arena *arena, const ens_matrix *matrix) {
    return ENS_NEW(arena, float, ens_padded_rows(matrix));
}

typedef float lanes __attribute__((vector_size(4 * ENS_LANES), aligned(4), may_alias));

ENS_VECTORIZED void ens_matrix_multiply(const ens_matrix *matrix, const float *vector, size_t begin,
                                        size_t end, float *product) {
    const uint32_t width = matrix->width, *at = matrix->columns + begin * width;
    const lanes *values = (const lanes *)(matrix->values + begin * width);
    for (size_t row = begin; row < end; row += ENS_LANES) {
        lanes sum = *(const lanes *)(matrix->diagonal + row) * *(const lanes *)(vector + row);
        for (uint32_t entry = 0; entry < width; entry++, at += ENS_LANES)
            sum += *values++ * (lanes){vector[at[0]], vector[at[1]], vector[at[2]], vector[at[3]],
                                       vector[at[4]], vector[at[5]], vector[at[6]], vector[at[7]]};
        *(lanes *)(product + row) = sum;
    }
}

ENS_INLINE double dot(const float *a, const float *b, size_t begin, size_t end) {
    lanes sums = {0};
    for (size_t row = begin; row < end; row += ENS_LANES)
        sums += *(const lanes *)(a + row) * *(const lanes *)(b + row);
    double total = 0;
    for (int lane = 0; lane < ENS_LANES; lane++)
        total += sums[lane];
    return total;
}

ensue_status ens_solver_create(ens_arena *arena, const ens_matrix *matrix, bool multigrid,
                               ens_solver **solver) {
    ens_solver *made = *solver = ENS_NEW(arena, ens_solver, 1);
    if (!made)
        return ENSUE_NO_MEMORY;
    *made = (ens_solver){.level.matrix = *matrix,
                         .multigrid = multigrid,
                         .residual = ens_vector_create(arena, matrix),
                         .preconditioned = ens_vector_create(arena, matrix),
                         .direction = ens_vector_create(arena, matrix),
                         .product = ens_vector_create(arena, matrix)};
    if (multigrid)
        return ens_multigrid_create(arena, &made->level);
    made->level.smoothing = ens_vector_create(arena, matrix);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t row = 0; row < matrix->count; row++)
        made->level.smoothing[row] = matrix->diagonal[row] > 0 ? 1 / matrix->diagonal[row] : 0;
    return ENSUE_OK;
}

ENS_VECTORIZED static double residual_squared(void *user, size_t begin, size_t end) {
    const ens_solver *solver = user;
    return dot(solver->residual, solver->residual, begin, end);
}

// Applies the diagonal preconditioner, unless multigrid has been, and gives the new alignment.
ENS_VECTORIZED static double align(void *user, size_t begin, size_t end) {
    const ens_solver *solver = user;
    if (!solver->multigrid) {
        ENS_EACH_LANE
        for (size_t i = begin; i < end; i++)
            solver->preconditioned[i] = solver->level.smoothing[i] * solver->residual[i];
    }
    return dot(solver->residual, solver->preconditioned, begin, end);
}

ENS_VECTORIZED static ensue_status turn_direction(void *user, size_t begin, size_t end) {
    const ens_solver *solver = user;
    const float turn = solver->turn;
    ENS_EACH_LANE
    for (size_t i = begin; i < end; i++)
        solver->direction[i] = solver->preconditioned[i] + turn * solver->direction[i];
    return ENSUE_OK;
}

ENS_VECTORIZED static double curvature(void *user, size_t begin, size_t end) {
    const ens_solver *solver = user;
    ens_matrix_multiply(&solver->level.matrix, solver->direction, begin, end, solver->product);
    return dot(solver->direction, solver->product, begin, end);
}

// Gives the new residual's square.
ENS_VECTORIZED static double take_step(void *user, size_t begin, size_t end) {
    const ens_solver *solver = user;
    const float step = solver->step;
    ENS_EACH_LANE
    for (size_t i = begin; i < end; i++) {
        solver->solution[i] += step * solver->direction[i];
        solver->residual[i] -= step * solver->product[i];
    }
    return dot(solver->residual, solver->residual, begin, end);
}

static ensue_status sum_rows(ensue_context *context, ens_solver *solver, ens_term term,
                             double *sum) {
    return ens_parallel_sum(context, ens_padded_rows(&solver->level.matrix), ENS_ROWS_A_CHUNK, term,
                            solver, sum);
}

// `alignment` is the last iteration's, or 0 at the first.
static ensue_status iterate(ensue_context *context, ens_solver *solver, double *alignment,
                            double *squared) {
    const double previous = *alignment;
    if (solver->multigrid)
        ENS_TRY(
            ens_multigrid_cycle(context, &solver->level, solver->residual, solver->preconditioned));
    ENS_TRY(sum_rows(context, solver, align, alignment));
    solver->turn = previous > 0 ? (float)(*alignment / previous) : 0;
    ENS_TRY(ens_parallel_for(context, ens_padded_rows(&solver->level.matrix), ENS_ROWS_A_CHUNK,
                             turn_direction, solver));
    double stiffness;
    ENS_TRY(sum_rows(context, solver, curvature, &stiffness));
    solver->step = (float)(*alignment / stiffness);
    return sum_rows(context, solver, take_step, squared);
}

ensue_status ens_solve(ensue_context *context, ens_solver *solver, const float *right_side,
                       ens_tolerance tolerance, float *solution, ens_convergence *convergence) {
    const size_t rows = ens_padded_rows(&solver->level.matrix);
    *convergence = (ens_convergence){.converged = true};
    if (!rows)
        return ENSUE_OK;
    solver->solution = memset(solution, 0, rows * sizeof(float));
    memcpy(solver->residual, right_side, rows * sizeof(float));

    double squared, alignment = 0;
    ENS_TRY(sum_rows(context, solver, residual_squared, &squared));
    convergence->first = convergence->last = sqrt(squared / solver->level.matrix.count);
    const double goal = fmax(tolerance.relative * convergence->first, tolerance.absolute);
    while (convergence->last > goal && isfinite(squared) &&
           convergence->iterations < MOST_ITERATIONS) {
        ENS_TRY(iterate(context, solver, &alignment, &squared));
        convergence->last = sqrt(squared / solver->level.matrix.count);
        convergence->iterations++;
    }
    convergence->converged = isfinite(squared) && convergence->last <= goal;
    return ENSUE_OK;
}
