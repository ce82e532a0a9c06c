// The rigid motion of one piece of deforming food, for the simulation to start from or push with.
#pragma once

#include "effects/chop/deform/tissue.h"

// A mover whose motion best fits the bound mesh. It borrows the mesh's points.
ensue_status ens_carriage_create(ens_arena *arena, ens_tissue *tissue, const ens_mesh *mesh,
                                 const ens_binding *binding, const ens_mover **carriage);
