// Seeded random numbers, the same on every machine.
#pragma once

#include "base/vec.h"
#include <stdint.h>

// Scrambles a number: the output function of SplitMix64 (Steele, Lea and Flood 2014).
static inline uint64_t ens_hash(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9u;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebu;
    return x ^ (x >> 31);
}

typedef struct ens_random {
    uint64_t state;
} ens_random;

// One of many independent sequences for a seed. Giving each piece, pixel or tile its own `stream`
// keeps results independent of the order of work.
static inline ens_random ens_random_stream(uint64_t seed, uint64_t stream) {
    return (ens_random){ens_hash(ens_hash(seed + 1) + stream)};
}

static inline uint64_t ens_random_bits(ens_random *random) {
    random->state += 0x9e3779b97f4a7c15u;
    return ens_hash(random->state);
}

// From 0 up to, but never, 1.
static inline double ens_random_unit(ens_random *random) {
    return (double)(ens_random_bits(random) >> 11) * 0x1p-53;
}

static inline double ens_random_range(ens_random *random, double low, double high) {
    return ens_lerp(low, high, ens_random_unit(random));
}

// Smooth noise between -1 and 1 whose features are about one unit wide.
double ens_noise(uint64_t seed, ens_d3 at);
