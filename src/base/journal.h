// Lets a simulation that moves in ticks go on from where an earlier run stopped. In each tick it
// puts on the journal's page what the rest of its effect needs of that tick. Every few ticks the
// page is saved, and then a checkpoint. A later run reads the pages in place of simulating, and is
// given the checkpoint where they end.
#pragma once

#include "base/store.h"

typedef struct ens_journal ens_journal;

typedef struct ens_journal_setup {
    const ens_store *store;
    const char *name;   // begins its names in the store
    uint64_t key;       // of all that the ticks depend on and that ens_journal_note is not given
    uint64_t solver;    // the version of a library whose own state is in the checkpoint
    bool starts_afresh; // whatever the store holds
    // Writes or reads the checkpoint: all else that the next tick needs.
    ensue_status (*pass)(void *state, ens_blob *checkpoint);
    void *state;
} ens_journal_setup;

// Begins the first tick. What the store holds is used only if all of it is whole and has this key;
// else there is a warning, and it is replaced. The journal lives in `arena`.
ensue_status ens_journal_open(ensue_context *context, ens_arena *arena,
                              const ens_journal_setup *setup, ens_journal **opened);

// False with no journal.
bool ens_journal_is_replaying(const ens_journal *journal);
// To read this tick from while it is replaying, and else to write it to.
ens_blob *ens_journal_page(ens_journal *journal);
// Takes the status of a use of the page. It gives the first failure so far, with its message.
ensue_status ens_journal_check(ens_journal *journal, ensue_status status);

// For a simulation whose input comes as it runs: adds some to a hash of all so far.
void ens_journal_note(ens_journal *journal, const void *bytes, size_t size);
// Writes that hash on the page, or checks it against the page, as is also done at the checkpoint.
ensue_status ens_journal_agree(ens_journal *journal);
// Whether it has failed because what it was replaying proved not to be this simulation's. If so it
// warns that it is simulated again, which is for the caller to do.
bool ens_journal_gives_up(const ens_journal *journal);

// Ends a tick and begins the next. One that `may_be_last` is saved without waiting for more.
ensue_status ens_journal_next(ens_journal *journal, bool may_be_last);
