// Runs the simulation or the shading alone, on the pieces in an earlier stage's files.
#pragma once

#include "effects/chop/stages/shapes.h"

// Fills chop->foods with the shapes' pieces. `replaced` receives their objects, and the uncut food
// if the scene holds that too.
ensue_status ens_stage_read(ens_chop *chop, const ens_scene *input, ens_objects *replaced);

// Whether the stage is to simulate pieces that a knife cut.
bool ens_stage_needs_knife(const ens_chop *chop);

// Moves the births of pieces that have no notes back to the moments of their cuts, or warns.
ensue_status ens_stage_retime(ens_chop *chop, const ens_scene *input);

// Merges the pieces that are seen first, and so make up the whole food, into its rest mesh.
ensue_status ens_stage_assemble(ens_arena *arena, ens_food *food);

// Readies the foods for ens_chop_shade.
ensue_status ens_stage_prepare_shading(ens_chop *chop);

// Adds the pieces as objects that keep their names, materials and deformation.
ensue_status ens_stage_add_objects(const ens_chop *chop, ens_scene *result);

// The shape that a piece was read from.
static inline const ens_shape *ens_piece_shape(const ens_piece *piece) {
    return piece->carrier->object->state;
}
