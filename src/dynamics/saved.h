// Worlds that outlast a run: whole in a checkpoint, and as their answers in a journal.
#pragma once

#include "base/journal.h"
#include "dynamics/world.h"

// Of the solver and its build. A world is read only by the one that wrote it.
uint64_t ens_world_version(void);

// Writes or reads all the bodies, with their shapes and contacts. Reading is for a world of the
// same setup, whose bodies so far were the first of the saved one's; it then goes on exactly as
// that would have. After a failure it is of no use.
ensue_status ens_world_pass(ens_world *world, ens_blob *blob);

// From now on, the world's answers go on the journal's page, with a hash of the calls so far. While
// the journal is replaying, the world simulates nothing and answers from there, until a call
// differs and the journal fails. Its checkpoint is to be ens_world_pass. The world must have no
// body yet but the ground.
void ens_world_keep_journal(ens_world *world, ens_journal *journal);

// For checking a number that was passed after the world: false unless it is that of a body of this
// kind, which has been neither removed nor claimed since.
bool ens_world_claim_body(ens_world *world, uint32_t body, ens_body_kind kind);
