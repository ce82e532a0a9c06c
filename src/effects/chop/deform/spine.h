// The line down the middle of a flap: what an edge lifts off the food. The flap bends as a chain of
// stations along it, each of which is set free as the edge goes by. All is in rest space.
#pragma once

#include "effects/chop/deform/amounts.h"
#include "effects/chop/deform/marks.h"

typedef struct ens_station {
    ens_d3 centre;             // on the wake
    ens_d3 along, across, out; // as the edge went, along the edge, and into the flap
    double half_width;
    double time; // at which the edge passed
} ens_station;

typedef struct ens_spine {
    uint32_t count;
    ens_station *stations;
    double spacing, thickness;
    bool is_ribbon; // a peel, which hangs by its weight
} ens_spine;

// Runs through the marks that are found, of which there must be some, on one side of the wake.
ensue_status ens_spine_create(ens_arena *arena, const ens_wake *wake, const ens_mark *marks,
                              size_t count, double side, double food_width, bool is_ribbon,
                              ens_spine *spine);

// Where the edge is, counted in stations and held to the ends.
double ens_spine_place(const ens_spine *spine, double time);

static inline double ens_spine_length(const ens_spine *spine) {
    return spine->spacing * (spine->count - 1);
}

// Halfway through the flap.
static inline ens_d3 ens_station_core(const ens_spine *spine, uint32_t station) {
    const ens_station *at = &spine->stations[station];
    return d3_madd(at->centre, at->out, spine->thickness / 2);
}

// How a station is turned from the next, by radians a metre away from the food and about itself.
ens_quat ens_spine_joint(const ens_spine *spine, uint32_t station, double curvature, double twist);

// One motion a station, with the edge at `place`. Those that it has not freed get the identity.
void ens_spine_bend(const ens_spine *spine, double place, double curvature, double twist,
                    ens_affine *motions);

// Moves a point that lies at `place` along the spine.
ens_d3 ens_spine_carry(const ens_spine *spine, const ens_affine *motions, double place,
                       ens_d3 point);
