// Runs of an effect that keep their simulation in a store, which is in memory.
#pragma once

#include "base/store.h"
#include "effects/effect.h"

typedef struct test_record {
    const char *name;
    ens_bytes bytes;
} test_record;

typedef struct test_store {
    ens_store store;
    ENS_LIST(test_record) records;
    size_t saves;
    size_t room; // the saves that it takes, before it fails as if the run had been killed
} test_store;

test_store *test_store_create(void);
// NULL if there is none.
ens_bytes *test_store_find(const test_store *store, const char *name);

typedef struct test_run {
    const ens_effect *effect;
    const ens_scene *scene;
    const char *const *flags; // pairs of name and value, and then NULL
    ens_shot shot;
    int threads;
} test_run;

// What came of a run, which has a context of its own.
typedef struct test_outcome {
    ensue_status status;
    ENS_LIST(uint64_t) samples; // a hash of all that each shows
    uint64_t events;            // likewise
    ENS_LIST(const char *) event_kinds;
    const char *warnings; // joined
} test_outcome;

// `store` may be NULL.
test_outcome test_run_with(const test_run *run, test_store *store);
bool test_outcomes_agree(const test_outcome *a, const test_outcome *b);
size_t test_event_count(const test_outcome *outcome, const char *kind);

// Gives the outcome with no store, having checked that it is also that of runs which are killed
// before each save in turn, and of ones which get `stride` frames further each.
test_outcome test_check_resumes(test_run run, int stride);
