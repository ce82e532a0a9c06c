// What chop's stages hand to each other. Cutting fills a food's list of pieces, the simulation
// gives the free ones their paths, and the result makes an object of each.
#pragma once

#include "effects/chop/cutter.h"
#include "effects/chop/mover.h"
#include "effects/chop/pass.h"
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
    const ens_pass *pass;   // that made it, or NULL
    ens_d3 blow, blow_spin; // what shattering adds to its velocity, in the world, per shot second

    const ens_mover *carrier; // its own motion, if it has one: from a skin, or a stage's file

    struct ens_flex *flex; // how its shape changes, or NULL
    bool limp;             // a ribbon, which has no rigid body

    // It follows the food until its first key. Keys are dropped while it rests.
    ENS_LIST(ens_piece_key) keys;
    ens_affine release; // its motion as it comes free
} ens_piece;

typedef struct ens_food {
    const ens_object *object;
    ens_chop_settings settings; // with what was said for this object
    ens_mover mover;
    ens_materials materials; // the last is the inside's
    ens_cutter *cutter;
    ENS_LIST(ens_piece) pieces;              // numbered as the cutter's are
    ens_passes passes;                       // of every edge in every stroke, in order of time
    ENS_LIST(const ens_pass *) sheet_passes; // for each of the cutter's sheets; NULL if ready-made
    ens_wakes wakes;                         // of the passes that have been made
} ens_food;

// The objects that move as one and cut.
typedef struct ens_knife {
    ens_mover mover;
    ens_blades blades;
} ens_knife;

// One run of the effect.
typedef struct ens_chop {
    ensue_context *context;
    ens_arena *arena;
    const ens_settings *given;
    ens_chop_settings settings; // with what was said for all objects
    const ens_shot *shot;
    ens_span span;

    ENS_LIST(ens_food) foods;
    ens_objects knife_parts, colliders, surfaces, guides;
    ENS_LIST(ens_knife) knives;
    bool cuts_later; // ens_chop_cut plans the passes, but leaves them to the simulation
    int32_t next_number;
    // It replays nothing from the shot's store. A simulation that fails because what it was
    // replaying is not its own sets this, to have the whole run made again.
    bool starts_afresh;
} ens_chop;

// A piece that the knife will cut again waits for it in place.
static inline bool ens_piece_comes_free(const ens_piece *piece) {
    return !piece->held && piece->replaced == INFINITY;
}

// From rest space to the world, for a piece that is still in its food.
static inline ensue_status ens_piece_motion(const ens_food *food, const ens_piece *piece,
                                            double time, ens_affine *motion) {
    return ens_mover_motion(piece->carrier ? piece->carrier : &food->mover, time, motion);
}

// With what was said for `object`, which may be NULL.
ensue_status ens_chop_settings_for(const ens_chop *chop, const ens_object *object,
                                   ens_chop_settings *settings);

// Cuts one piece, or all with ENS_NONE, by a pass in its rest space, whose arrays must last as long
// as `chop`. `to_world` places the event; NULL means the food's motion.
ensue_status ens_chop_cut_piece(ens_chop *chop, ens_food *food, uint32_t piece,
                                const ens_pass *pass, double time, const ens_affine *to_world);
// One of the food's strokes again, but against a closed mesh that lies still in the world.
ensue_status ens_chop_resweep(const ens_chop *chop, ens_arena *arena, const ens_food *food,
                              const ens_pass *pass, const ens_mesh *heap, ens_pass *swept);

// The knife that made a piece, else the first; NULL if there is none.
static inline const ens_mover *ens_piece_knife(const ens_chop *chop, const ens_piece *piece) {
    return piece->pass && piece->pass->knife ? piece->pass->knife
           : chop->knives.count              ? &chop->knives.at[0].mover
                                             : NULL;
}

// Restores "internal", the inside's material label, the distances and the rest positions of pieces
// that have lost them or been reshaped, and then the creases. It needs no cutter.
ensue_status ens_chop_relabel(const ens_chop *chop, ens_food *food);
// Creases the pieces' rims, and the edges where cuts meet. Shading does this too.
ensue_status ens_chop_crease(const ens_chop *chop, ens_food *food);

// Gives a mesh of the piece its "piece" field.
ensue_status ens_piece_number_faces(ens_arena *arena, const ens_piece *piece, ens_mesh *mesh);

// The stages, in order.
ensue_status ens_chop_cut(ens_chop *chop);
ensue_status ens_chop_shade(ens_chop *chop);
ensue_status ens_chop_simulate(ens_chop *chop);
ensue_status ens_chop_add_objects(const ens_chop *chop, ens_scene *result);
