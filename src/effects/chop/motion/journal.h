// Resuming. Nearly all of the simulation's time is the solver's, and nearly all of its state is
// chop's own. So a resumed run goes through every frame again, while the world answers from a
// journal that has a tick for each.
#pragma once

#include "base/journal.h"
#include "dynamics/world.h"
#include "effects/chop/food.h"

// For a shot that has a store, before the world has any body but the ground.
ensue_status ens_chop_journal_open(const ens_chop *chop, ens_arena *arena, ens_world *world,
                                   ens_journal **journal);
