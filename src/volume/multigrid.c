#include "volume/multigrid.h"

#include "base/pool.h"
#include "base/simd.h"
#include <string.h>

enum { COARSEST_ROWS = 24, COARSEST_SWEEPS = 12, MOST_LEVELS = 12 };
// Over a row's absolute sum, any weight under 2 makes Jacobi's method converge.
static const float JACOBI_WEIGHT = 1.7f;
// Piecewise constant aggregates make a coarse level nearly twice too stiff.
static const float OVER_CORRECTION = 1.6f;

static void add_to_entry(ens_matrix *matrix, uint32_t row, uint32_t column, float value) {
    if (column == row) {
        matrix->diagonal[row] += value;
        return;
    }
    // Merging cells keeps a stencil's shape, so there is always room.
    for (uint32_t entry = 0; entry < matrix->width; entry++) {
        const size_t at = ens_matrix_entry(matrix, row, entry);
        if (matrix->columns[at] == column || matrix->columns[at] == row) {
            matrix->columns[at] = column;
            matrix->values[at] += value;
            return;
        }
    }
}

// The Galerkin product: each coarse entry is the sum of the fine ones between two aggregates.
static ensue_status coarsen(ens_arena *arena, ens_level *level, ens_matrix *coarse) {
    ENS_SCRATCH(scratch);
    const ens_matrix *fine = &level->matrix;
    level->parent = ENS_NEW(arena, uint32_t, fine->count);
    if (!level->parent)
        return ENSUE_NO_MEMORY;
    ens_place_set aggregates = {0};
    for (uint32_t row = 0; row < fine->count; row++) {
        const int32_t *at = fine->cells[row].at;
        const ens_place key = {{(at[0] >> 1) * 4 + fine->kinds[row], at[1] >> 1, at[2] >> 1}};
        ENS_TRY(ens_place_add(&scratch, &aggregates, key, &level->parent[row]));
    }
    ENS_TRY(ens_matrix_create(arena, (uint32_t)aggregates.places.count, fine->width, coarse));
    for (uint32_t row = 0; row < coarse->count; row++) {
        const int32_t *key = aggregates.places.at[row].at;
        ens_matrix_start_row(coarse, row, (ens_place){{key[0] >> 2, key[1], key[2]}}, key[0] & 3);
    }
    for (uint32_t row = 0; row < fine->count; row++) {
        coarse->diagonal[level->parent[row]] += fine->diagonal[row];
        for (uint32_t entry = 0; entry < fine->width; entry++) {
            const size_t at = ens_matrix_entry(fine, row, entry);
            add_to_entry(coarse, level->parent[row], level->parent[fine->columns[at]],
                         fine->values[at]);
        }
    }
    return ENSUE_OK;
}

static ensue_status prepare_level(ens_arena *arena, ens_level *level) {
    const ens_matrix *matrix = &level->matrix;
    level->smoothing = ens_vector_create(arena, matrix);
    level->right_side = ens_vector_create(arena, matrix);
    level->solution = ens_vector_create(arena, matrix);
    level->spare = ens_vector_create(arena, matrix);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t row = 0; row < matrix->count; row++) {
        float sum = matrix->diagonal[row];
        for (uint32_t entry = 0; entry < matrix->width; entry++)
            sum += fabsf(matrix->values[ens_matrix_entry(matrix, row, entry)]);
        if (matrix->diagonal[row] > 0)
            level->smoothing[row] = ens_minf(JACOBI_WEIGHT / sum, 1 / matrix->diagonal[row]);
    }
    return ENSUE_OK;
}

ensue_status ens_multigrid_create(ens_arena *arena, ens_level *finest) {
    ens_level *level = finest;
    for (int depth = 1;; depth++, level = level->coarser) {
        ENS_TRY(prepare_level(arena, level));
        if (level->matrix.count <= COARSEST_ROWS || depth == MOST_LEVELS)
            return ENSUE_OK;
        level->coarser = ENS_NEW(arena, ens_level, 1);
        if (!level->coarser)
            return ENSUE_NO_MEMORY;
        ENS_TRY(coarsen(arena, level, &level->coarser->matrix));
    }
}

typedef struct sweep {
    const ens_level *level;
    const float *right_side, *from;
    float *to;
} sweep;

ENS_VECTORIZED static ensue_status smooth_from_zero(void *user, size_t begin, size_t end) {
    const sweep job = *(const sweep *)user;
    ENS_EACH_LANE
    for (size_t i = begin; i < end; i++)
        job.to[i] = job.level->smoothing[i] * job.right_side[i];
    return ENSUE_OK;
}

ENS_VECTORIZED static ensue_status smooth(void *user, size_t begin, size_t end) {
    const sweep job = *(const sweep *)user;
    ens_matrix_multiply(&job.level->matrix, job.from, begin, end, job.to);
    ENS_EACH_LANE
    for (size_t i = begin; i < end; i++)
        job.to[i] = job.from[i] + job.level->smoothing[i] * (job.right_side[i] - job.to[i]);
    return ENSUE_OK;
}

static ensue_status multiply(void *user, size_t begin, size_t end) {
    const sweep *job = user;
    ens_matrix_multiply(&job->level->matrix, job->from, begin, end, job->to);
    return ENSUE_OK;
}

static ensue_status run(ensue_context *context, ens_task task, sweep job) {
    return ens_parallel_for(context, ens_padded_rows(&job.level->matrix), ENS_ROWS_A_CHUNK, task,
                            &job);
}

// Adds the coarser level's correction to `estimate`, using `product` as room.
static ensue_status correct(ensue_context *context, const ens_level *level, const float *right_side,
                            float *estimate, float *product) {
    const ens_level *coarser = level->coarser;
    ENS_TRY(run(context, multiply, (sweep){level, right_side, estimate, product}));
    memset(coarser->right_side, 0, coarser->matrix.count * sizeof(float));
    for (uint32_t row = 0; row < level->matrix.count; row++)
        coarser->right_side[level->parent[row]] += right_side[row] - product[row];
    ENS_TRY(ens_multigrid_cycle(context, coarser, coarser->right_side, coarser->solution));
    for (uint32_t row = 0; row < level->matrix.count; row++)
        estimate[row] += OVER_CORRECTION * coarser->solution[level->parent[row]];
    return ENSUE_OK;
}

ensue_status ens_multigrid_cycle(ensue_context *context, const ens_level *level,
                                 const float *right_side, float *solution) {
    const sweep outwards = {level, right_side, level->spare, solution};
    const sweep back = {level, right_side, solution, level->spare};
    ENS_TRY(run(context, smooth_from_zero, back));
    if (level->coarser)
        ENS_TRY(correct(context, level, right_side, level->spare, solution));
    for (int done = 2; !level->coarser && done < COARSEST_SWEEPS; done += 2) {
        ENS_TRY(run(context, smooth, outwards));
        ENS_TRY(run(context, smooth, back));
    }
    return run(context, smooth, outwards);
}
