// A front that marches over the posed skin, within regions, at a cost for each length that varies
// from point to point. Unlike a geodesic distance, a point's cost can be lowered again later.
#pragma once

#include "effects/contact/flesh.h"

// The cost of a unit length at a point. It is asked once, when the front first comes next to it.
// Threads ask at once, for different points.
typedef float (*ens_pace_fn)(const void *user, uint32_t point);

enum { ENS_MARCH_SECTORS = 4 };

// Points, with room for all of the skin's and one more.
typedef struct ens_march_list {
    uint32_t *at, count;
} ens_march_list;

// The whole front, or a sector of it that one thread works on.
typedef struct ens_march_part {
    ens_march_list seen; // the points whose pace was asked
    ens_march_list waiting, wave;
    ens_march_list border; // the passed points that have a neighbour in another sector
} ens_march_part;

typedef struct ens_march {
    const ens_flesh *skin;
    struct ens_march_point {
        float cost;     // INFINITY until it is reached
        float passed;   // the cost that it last spread from; while that is more, it is waiting
        float pace;     // negative until it is asked
        uint16_t round; // of the last spread that passed it
        bool on_border;
    } * at;
    ens_march_part whole, sectors[ENS_MARCH_SECTORS];
    uint16_t round; // counts the spreads
    float limit;
    float most_pace; // may be lowered between spreads
    ens_pace_fn pace;
    const void *user;
} ens_march;

ensue_status ens_march_create(ens_arena *arena, const ens_flesh *skin, ens_march *front);
// A front over the skin at rest, with no regard for regions.
ensue_status ens_march_create_at_rest(ens_arena *arena, const ens_flesh *skin, ens_march *front);

// Forgets the last march. No point will be reached at a cost of `limit`, which is finite, or more.
void ens_march_begin(ens_march *front, float limit, ens_pace_fn pace, const void *user);
// Lowers a point's cost, if this is less.
void ens_march_offer(ens_march *front, uint32_t point, float cost);
// The same for a point whose pace is known already.
void ens_march_offer_at_pace(ens_march *front, uint32_t point, float cost, float pace);
// Spreads what was offered.
ensue_status ens_march_spread(ens_march *front);

// A pace of 1, for plain distances.
float ens_march_even_pace(const void *user, uint32_t point);
