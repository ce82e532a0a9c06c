// What one stage tells the next about a piece. Editors drop a file's extras and custom attributes,
// but keep its hierarchy, so each note is the name of a group above the piece: "born(1.25)".
#pragma once

#include "effects/chop/food.h"

typedef struct ens_piece_notes {
    bool present;
    bool simulated;
    int32_t piece_count; // of its food
    double born;
    bool held, limp;
    ens_d3 away, blow, blow_spin;
    ens_d3 shred; // the way that a grater's tooth went, if one made it
    // The files' keys are a frame apart, and miss how moving food goes at the moment of the cut.
    ens_d3 speed;  // of the object's origin then
    ens_d3 lead;   // where that is then, from where it is at the next frame
    ens_d3 origin; // of the object, in rest space
} ens_piece_notes;

bool ens_is_note(const char *group);
ens_piece_notes ens_notes_read(const ens_object *object);
// Replaces any that the object has.
ensue_status ens_notes_write(ens_arena *arena, const ens_piece_notes *notes, ens_object *object);

// Whether a name is FOOD_pieceN or FOOD_pieceN_wasK.
typedef struct ens_piece_name {
    size_t food_length;
    int32_t number;
    bool is_earlier_shape;
} ens_piece_name;

bool ens_piece_name_read(const char *name, ens_piece_name *parts);

// Gives notes to the objects from `first` on, which ens_chop_add_objects has just made.
ensue_status ens_notes_add_to_result(const ens_chop *chop, size_t first, ens_scene *result);
