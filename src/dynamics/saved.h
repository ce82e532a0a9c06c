// Worlds that outlast a run: whole in a checkpoint, and as their answers in a journal.
#pragma once

#include "base/journal.h"
#include "dynamics/world.h"

// Of the solver and its build. It belongs in the key of any blob that holds a world.
uint64_t ens_world_version(void);

// Writes or reads all the bodies, with their shapes and contacts. Reading is for a world of the
// same setup, whose bodies so far were the first of the saved one's; it then goes on exactly as
// that would have. After a failure it is of no use.
ensue_status ens_world_pass(ens_world *world, ens_blob *blob);

// From now on, all that the world is asked goes on the journal's page with its answer. While the
// journal is replaying, the world simulates nothing and answers from there, so it must get the
// same calls as before. Its checkpoint is to be ens_world_pass.
void ens_world_keep_journal(ens_world *world, ens_journal *journal);

// For checking a number that was passed after the world: false unless it is that of a body of this
// kind, which has been neither removed nor claimed since.
bool ens_world_claim_body(ens_world *world, uint32_t body, ens_body_kind kind);
