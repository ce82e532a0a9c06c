// A front that marches over the posed skin, within regions, at a cost for each length that varies
// from point to point. Unlike a geodesic distance, a point's cost can be lowered again later.
#pragma once

#include "effects/contact/flesh.h"

// The cost of a unit length at a point. It is asked once, when the front first comes next to it.
typedef float (*ens_pace_fn)(void *user, uint32_t point);

typedef struct ens_march {
    const ens_flesh *skin;
    struct ens_march_point {
        float cost;     // INFINITY until it is reached
        float pace;     // negative until it is asked
        uint32_t place; // in the heap
        uint32_t round; // of the last spread that passed it
    } * at;
    uint32_t *seen, seen_count; // the points whose pace was asked
    struct ens_march_entry {
        float cost;
        uint32_t point;
    } * heap;
    uint32_t heap_count;
    uint32_t round; // counts the spreads
    float limit;
    float most_pace; // may be lowered between spreads
    ens_pace_fn pace;
    void *user;
} ens_march;

ensue_status ens_march_create(ens_arena *arena, const ens_flesh *skin, ens_march *front);
// Forgets the last march. No point will be reached at a cost of `limit` or more.
void ens_march_begin(ens_march *front, float limit, ens_pace_fn pace, void *user);
// Lowers a point's cost, if this is less. Gives whether it was.
bool ens_march_offer(ens_march *front, uint32_t point, float cost);
// Spreads what was offered.
void ens_march_spread(ens_march *front);

// A pace of 1, for plain distances.
float ens_march_even_pace(void *user, uint32_t point);
