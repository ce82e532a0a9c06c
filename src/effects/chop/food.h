// What chop's stages hand to each other. Cutting fills a food's list of pieces, the simulation
// gives the free ones their paths, and the result makes an object of each.
#pragma once

#include "effects/chop/cutter.h"
#include "effects/chop/mover.h"
#include "effects/chop/settings.h"
#include "scene/shot.h"

// Where a free piece's centroid is, and how the piece has turned since it came free.
typedef struct ens_piece_key {
    double time;
    ens_d3 position;
    ens_quat rotation;
} ens_piece_key;

// One shape that a piece has had. Cutting it again replaces it with its successors.
typedef struct ens_piece {
    ens_mesh mesh; // in the food's rest space
    double volume;
    ens_d3 centroid;
    int32_t number;
    double born, replaced; // seconds; it exists from the one until the other
    bool held;
    ens_d3 away; // from the blade that made it, in rest space; zero when there was no blade

    // It follows the food until its first key. Keys are dropped while it rests.
    ENS_LIST(ens_piece_key) keys;
    ens_affine release; // the food's motion at the first key
} ens_piece;

typedef struct ens_food {
    const ens_object *object;
    ens_chop_settings settings; // with what was said for this object
    ens_mover mover;
    ens_materials materials; // the last is the inside's
    ens_cutter *cutter;
    ENS_LIST(ens_piece) pieces; // numbered as the cutter's are
} ens_food;

// One run of the effect.
typedef struct ens_chop {
    ensue_context *context;
    ens_arena *arena;
    const ens_settings *given;
    ens_chop_settings settings; // with what was said for all objects
    const ens_shot *shot;
    ens_span span;

    ENS_LIST(ens_food) foods;
    ens_objects knife_parts, colliders, surfaces;
    ens_mover knife; // it has no object when there is no knife
    int32_t next_number;
} ens_chop;

// A piece that the knife will cut again waits for it in place.
static inline bool ens_piece_comes_free(const ens_piece *piece) {
    return !piece->held && piece->replaced == INFINITY;
}

// With what was said for `object`, which may be NULL.
ensue_status ens_chop_settings_for(const ens_chop *chop, const ens_object *object,
                                   ens_chop_settings *settings);

// The stages, in order.
ensue_status ens_chop_cut(ens_chop *chop);
ensue_status ens_chop_shade(ens_chop *chop);
ensue_status ens_chop_simulate(ens_chop *chop);
ensue_status ens_chop_add_objects(const ens_chop *chop, ens_scene *result);
