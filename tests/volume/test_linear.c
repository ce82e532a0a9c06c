// The linear solver on Poisson's equation in a cube, whose answer is chosen beforehand.
#include "support/check.h"
#include "volume/multigrid.h"
#include <string.h>

// Open at the top and walled elsewhere, like a pool.
static ens_matrix pool_matrix(int side) {
    ens_matrix matrix;
    CHECK_OK(ens_matrix_create(arena, side * side * side, 6, &matrix));
    const int strides[3] = {1, side, side * side};
    for (uint32_t row = 0; row < matrix.count; row++) {
        const int at[3] = {(int)row % side, (int)row / side % side, (int)row / side / side};
        ens_matrix_start_row(&matrix, row, (ens_place){{at[0] - 5, at[1] - 5, at[2] - 5}}, 0);
        matrix.diagonal[row] = at[1] == side - 1 ? 2 : 0;
        for (int s = 0; s < 6; s++) {
            const int step = s % 2 ? 1 : -1, next = at[s / 2] + step;
            if (next < 0 || next >= side)
                continue;
            ens_matrix_set(&matrix, row, s, row + step * strides[s / 2], -1);
            matrix.diagonal[row]++;
        }
    }
    return matrix;
}

typedef struct outcome {
    float *solution;
    int iterations;
} outcome;

static outcome solve_pool(int side, bool multigrid) {
    const ens_matrix matrix = pool_matrix(side);
    float *wanted = ens_vector_create(arena, &matrix), *right = ens_vector_create(arena, &matrix);
    float *solution = ens_vector_create(arena, &matrix);
    CHECK(wanted && right && solution);
    for (uint32_t row = 0; row < matrix.count; row++) {
        const int32_t *at = matrix.cells[row].at;
        wanted[row] =
            (float)(sin(5.0 * at[0] / side) * cos(3.0 * at[2] / side) + (double)at[1] / side);
    }
    ens_matrix_multiply(&matrix, wanted, 0, ens_padded_rows(&matrix), right);
    ens_solver *solver;
    ens_convergence convergence;
    CHECK_OK(ens_solver_create(arena, &matrix, multigrid, &solver));
    CHECK_OK(ens_solve(context, solver, right, (ens_tolerance){1e-6, 0}, solution, &convergence));
    CHECK(convergence.converged);
    for (uint32_t row = 0; row < matrix.count; row++)
        CHECK_NEAR(solution[row], wanted[row], 2e-3);
    return (outcome){solution, convergence.iterations};
}

TEST(multigrid_needs_few_more_iterations_at_four_times_the_resolution) {
    const int coarse = solve_pool(15, true).iterations, fine = solve_pool(60, true).iterations;
    print_message("Iterations: %d at 15^3, %d at 60^3\n", coarse, fine);
    CHECK_BETWEEN(fine, 1, 2 * coarse);
    CHECK_BETWEEN(solve_pool(15, false).iterations, 3 * coarse, 1000);
}

TEST(threads_do_not_change_the_bytes) {
    use_threads(1);
    const outcome alone = solve_pool(27, true);
    use_threads(3);
    CHECK(memcmp((void *)alone.solution, (void *)solve_pool(27, true).solution,
                 sizeof(float[27][27][27])) == 0);
}

TEST(a_right_side_that_is_not_finite_does_not_converge) {
    const ens_matrix matrix = pool_matrix(4);
    float *right = ens_vector_create(arena, &matrix), *solution = ens_vector_create(arena, &matrix);
    CHECK(right && solution);
    right[7] = NAN;
    ens_solver *solver;
    ens_convergence convergence;
    CHECK_OK(ens_solver_create(arena, &matrix, true, &solver));
    CHECK_OK(ens_solve(context, solver, right, (ens_tolerance){1e-6, 0}, solution, &convergence));
    CHECK(!convergence.converged);
}

RUN_TESTS(CASE(multigrid_needs_few_more_iterations_at_four_times_the_resolution),
          CASE(threads_do_not_change_the_bytes),
          CASE(a_right_side_that_is_not_finite_does_not_converge))
