// What careless modelling does to a mesh.
#pragma once

#include "support/random_shots.h"

enum {
    FLAW_EMPTY_FACES = 1,    // with a repeated point, or with their points on a line
    FLAW_REPEATED_FACES = 2, // some of them wound the other way
    FLAW_MIXED_WINDING = 4,
    FLAW_INSIDE_OUT = 8,
    FLAW_SEAMS = 16,        // some faces have points of their own
    FLAW_LOOSE_POINTS = 32, // that no face uses
    ALL_FLAWS = 63,
};

// The same surface with these flaws and no attributes. The mesh's own points come first.
ens_mesh with_flaws(ens_random *random, ens_mesh mesh, unsigned flaws);
