// A piece's changing shape. It is given in the piece's rest space, so the piece's rigid motion,
// whether the food's or the simulation's, is layered over it.
#pragma once

#include "effects/chop/deform/dent.h"
#include "effects/chop/deform/ribbon.h"
#include "effects/chop/deform/tissue.h"

// What one food's pieces share.
typedef struct ens_softness {
    double width, size;
    double spring_time; // seconds in which a bend is gone
    ens_amount_track amounts;
    ENS_LIST(ens_dent) dents;
} ens_softness;

// The part of a piece that its cut lifted off the food.
typedef struct ens_flap {
    ens_spine spine;
    float *places;     // of the piece's points along it
    ens_ribbon ribbon; // if the spine is one's
    bool keeps_lean;   // once it is free; else it goes back to its rest shape, as its body has it
    bool keeps_curl;   // else all springs back, as in a slit or before another cut
} ens_flap;

typedef struct ens_flex {
    const ens_softness *soft;
    double opens, closes; // seconds; the piece is seen from the one until the other
    const ens_v3 *rest_points;
    bool is_dented;
    ens_flap *flap;             // or NULL
    const ens_binding *binding; // or NULL
    double parted;              // when an ancestor came free, or INFINITY
} ens_flex;

static inline bool ens_flex_deforms(const ens_flex *flex) {
    return flex && (flex->is_dented || flex->flap || flex->binding);
}

// When a piece left its food, once that has been simulated; else INFINITY. One that is held may
// have keys too, from a guide.
static inline double ens_piece_freed(const ens_piece *piece) {
    return piece->keys.count && !piece->held ? piece->keys.at[0].time : INFINITY;
}

// Before the cut: readies a food for deforming, if it will.
ensue_status ens_chop_soften(ens_chop *chop, ens_food *food);

// After the cut: gives a flex to the pieces that need one. Unless they have been simulated already,
// those that will come free take the points and centroid that they settle to.
ensue_status ens_chop_deform(ens_chop *chop);

// Under --recut, gives a piece of deforming food its own motion as it enters the simulation.
ensue_status ens_piece_enter_tissue(ens_arena *arena, const ens_food *food, ens_piece *piece);

// Reshapes a mesh that has the piece's topology and rest normals, and puts `pivot` at its origin.
// `freed` is when the piece leaves its food, or INFINITY.
ensue_status ens_flex_shape(ens_arena *arena, const ens_food *food, const ens_piece *piece,
                            double freed, double time, ens_d3 pivot, ens_mesh *mesh);

// Gives the piece a flap, if the wake bounds one. `parent` is what it was cut from.
ensue_status ens_flap_create(ens_chop *chop, const ens_food *food, const ens_wake *wake,
                             const ens_piece *parent, bool is_slit, ens_piece *piece);
