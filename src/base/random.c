#include "base/random.h"

// Stirs one coordinate of a lattice point into its random bits.
static uint64_t stir(uint64_t bits, double coordinate) {
    return ens_hash(bits + (uint64_t)(int64_t)ens_clamp(coordinate, -1e18, 1e18) + 1);
}

// The slope of a lattice point's random ramp, taken along `offset`.
static double ramp_at(uint64_t bits, ens_d3 offset) {
    ens_d3 slope = d3((uint16_t)bits, (uint16_t)(bits >> 16), (uint16_t)(bits >> 32));
    return d3_dot(d3_madd(d3(-1, -1, -1), slope, 2.0 / UINT16_MAX), offset);
}

static double ease(double t) { return t * t * t * (t * (t * 6 - 15) + 10); }

// Gradient noise, after Perlin, "Improving Noise" (2002).
double ens_noise(uint64_t seed, ens_d3 at) {
    ens_d3 cell = d3(floor(at.x), floor(at.y), floor(at.z)), inside = d3_sub(at, cell);
    ens_d3 far = d3(ease(inside.x), ease(inside.y), ease(inside.z));
    const uint64_t start = ens_hash(seed), lines[] = {stir(start, cell.x), stir(start, cell.x + 1)};
    const uint64_t columns[] = {stir(lines[0], cell.y), stir(lines[1], cell.y),
                                stir(lines[0], cell.y + 1), stir(lines[1], cell.y + 1)};
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        ens_d3 step = d3(corner & 1, (corner >> 1) & 1, (corner >> 2) & 1);
        double weight = (corner & 1 ? far.x : 1 - far.x) * (corner & 2 ? far.y : 1 - far.y) *
                        (corner & 4 ? far.z : 1 - far.z);
        sum += weight * ramp_at(stir(columns[corner & 3], cell.z + step.z), d3_sub(inside, step));
    }
    const double to_full_range = 1.5; // the sum rarely passes two thirds
    return ens_clamp(sum * to_full_range, -1, 1);
}
