#include "geometry/fit.h"

#include <string.h>

enum { MAX_SIZE = 4, JACOBI_SWEEPS = 12 };

typedef struct eigen_system {
    int size;
    double matrix[MAX_SIZE][MAX_SIZE];  // ends up diagonal, holding the eigenvalues
    double vectors[MAX_SIZE][MAX_SIZE]; // one a row
} eigen_system;

static void turn_pair(double *a, double *b, double cosine, double sine) {
    const double turned = cosine * *a - sine * *b;
    *b = sine * *a + cosine * *b;
    *a = turned;
}

// The Jacobi rotation that clears entry (p, q).
static void clear_entry(eigen_system *system, int p, int q) {
    double(*m)[MAX_SIZE] = system->matrix;
    if (fabs(m[p][q]) <= 1e-17 * (fabs(m[p][p]) + fabs(m[q][q])))
        return;
    const double ratio = (m[q][q] - m[p][p]) / (2 * m[p][q]);
    const double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
    const double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
    for (int k = 0; k < system->size; k++)
        turn_pair(&m[k][p], &m[k][q], cosine, sine);
    for (int k = 0; k < system->size; k++) {
        turn_pair(&m[p][k], &m[q][k], cosine, sine);
        turn_pair(&system->vectors[p][k], &system->vectors[q][k], cosine, sine);
    }
}

// Gives the rows of `vectors` in order of falling eigenvalue.
static void solve(eigen_system *system, int order[MAX_SIZE]) {
    for (int k = 0; k < system->size; k++)
        system->vectors[k][k] = 1;
    for (int sweep = 0; sweep < JACOBI_SWEEPS; sweep++)
        for (int p = 0; p < system->size; p++)
            for (int q = p + 1; q < system->size; q++)
                clear_entry(system, p, q);
    for (int k = 0; k < system->size; k++) {
        int at = k;
        for (; at > 0 && system->matrix[order[at - 1]][order[at - 1]] < system->matrix[k][k]; at--)
            order[at] = order[at - 1];
        order[at] = k;
    }
}

static void add_outer_product(double sum[3][3], ens_d3 a, ens_d3 b) {
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            sum[row][column] += d3_at(a, row) * d3_at(b, column);
}

void ens_spread_add(ens_spread *spread, ens_d3 vector, double weight) {
    add_outer_product(spread->sum, d3_scale(vector, weight), vector);
}

void ens_spread_axes(const ens_spread *spread, ens_d3 axes[3]) {
    eigen_system system = {.size = 3};
    for (int row = 0; row < 3; row++)
        memcpy(system.matrix[row], spread->sum[row], sizeof spread->sum[row]);
    int order[MAX_SIZE] = {0};
    solve(&system, order);
    for (int k = 0; k < 3; k++) {
        const double *vector = system.vectors[order[k]];
        axes[k] = d3(vector[0], vector[1], vector[2]);
    }
}

ens_d3 ens_points_mean(const ens_v3 *points, size_t count) {
    ens_d3 sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = d3_add(sum, to_d3(points[i]));
    return count ? d3_scale(sum, 1.0 / (double)count) : sum;
}

void ens_points_axes(const ens_v3 *points, size_t count, ens_d3 axes[3]) {
    const ens_d3 mean = ens_points_mean(points, count);
    ens_spread spread = {0};
    for (size_t i = 0; i < count; i++)
        ens_spread_add(&spread, d3_sub(to_d3(points[i]), mean), 1);
    ens_spread_axes(&spread, axes);
}

// After Horn, "Closed-form solution of absolute orientation using unit quaternions", 1987.
ens_affine ens_fit_rigid(const ens_v3 *from, const ens_v3 *to, size_t count) {
    if (count == 0 || memcmp(from, to, count * sizeof *from) == 0)
        return affine_identity();
    const ens_d3 from_mean = ens_points_mean(from, count), to_mean = ens_points_mean(to, count);
    double s[3][3] = {{0}};
    for (size_t i = 0; i < count; i++)
        add_outer_product(s, d3_sub(to_d3(from[i]), from_mean), d3_sub(to_d3(to[i]), to_mean));

    const double wx = s[1][2] - s[2][1], wy = s[2][0] - s[0][2], wz = s[0][1] - s[1][0];
    const double xy = s[0][1] + s[1][0], xz = s[2][0] + s[0][2], yz = s[1][2] + s[2][1];
    eigen_system system = {.size = 4,
                           .matrix = {{s[0][0] + s[1][1] + s[2][2], wx, wy, wz},
                                      {wx, s[0][0] - s[1][1] - s[2][2], xy, xz},
                                      {wy, xy, s[1][1] - s[0][0] - s[2][2], yz},
                                      {wz, xz, yz, s[2][2] - s[0][0] - s[1][1]}}};
    int order[MAX_SIZE] = {0};
    solve(&system, order);
    const double *best = system.vectors[order[0]];
    const ens_quat rotation = quat_unit((ens_quat){best[1], best[2], best[3], best[0]});
    return affine_rigid(rotation, d3_sub(to_mean, quat_rotate(rotation, from_mean)));
}
