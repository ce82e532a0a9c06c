// Adhesion: a small piece is constrained to the knife for a random time. After Coleman and
// Froemling, "Chop It Up!", section 2.
#pragma once

#include "effects/chop/motion/set.h"
#include "geometry/bvh.h"

// A part of a knife, as something to stick to.
typedef struct ens_blade_face {
    ens_mover mover;
    ens_bvh tree; // of its rest pose
    double time;  // at which `motion` was last found; many pieces ask
    ens_affine motion;
} ens_blade_face;

// Made when the first piece needs them. Start with the first two fields set.
typedef struct ens_blade_faces {
    const ens_chop *chop;
    ens_arena *arena;
    ens_blade_face *at; // one for each of chop->knife_parts
} ens_blade_faces;

// Places and directions are in the rest pose of the knife.
typedef struct ens_grip {
    ens_blade_face *face; // NULL when the piece is not stuck
    const ens_shot *shot;
    double since, until;
    ens_affine caught; // from the piece's rest space, at `since`
    double radius;     // of the piece

    // A flake folds against the blade: it turns by `fold` and its centroid goes to `seat`.
    ens_quat fold;
    ens_d3 seat;
    ens_d3 up;        // the blade, away from its edge
    double slid;      // that way so far
    double most_slip; // that it makes by itself, as the blade comes down
    double room;      // before it is pushed off the spine

    double time;           // of the latest step
    ens_affine knife;      // the knife's motion then
    ens_velocity velocity; // and the blade's under the piece
} ens_grip;

// Decides whether a piece that has just been cut, and is at its `release`, sticks.
ensue_status ens_grip_try(ens_blade_faces *faces, const ens_chop_world *set,
                          const ens_chop_settings *settings, const ens_piece *piece, double time,
                          ens_grip *grip);

// Gives the piece's motion at the next step's end, or lets it go by clearing `face`.
ensue_status ens_grip_carry(ens_grip *grip, const ens_chop_world *set, const ens_piece *piece,
                            double time, ens_affine *motion);
