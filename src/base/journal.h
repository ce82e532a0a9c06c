// Lets a simulation that moves in ticks go on from where an earlier run stopped. In each tick it
// puts on the journal's page what the rest of its effect needs of that tick. Every few ticks the
// page is saved, and then a checkpoint. A later run reads the pages in place of simulating, and is
// given the checkpoint where they end.
#pragma once

#include "base/store.h"

typedef struct ens_journal ens_journal;

typedef struct ens_journal_setup {
    const ens_store *store;
    const char *name; // begins its names in the store
    uint64_t key;     // of whatever the ticks depend on beyond the store's own key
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

// Ends a tick and begins the next. One that `may_be_last` is saved without waiting for more.
ensue_status ens_journal_next(ens_journal *journal, bool may_be_last);
