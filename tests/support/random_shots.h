// Seeded shots for property tests. ENSUE_SHOTS=10000 makes a long run, and ENSUE_FIRST_SHOT
// picks up one.
#pragma once

#include "base/random.h"
#include "support/cutting.h"

uint32_t random_below(ens_random *random, uint32_t count);
ens_d3 random_vector(ens_random *random); // each component from -1 to 1

// A box, a ball, a ring, or one of the first two with a ring through it.
ens_mesh random_shape(ens_random *random);
// At any scale from 0.001 to 1,000, and sometimes turned or far from the origin.
ens_trs random_placement(ens_random *random, const ens_mesh *mesh);

typedef void (*shot_test)(ens_random *random, ens_mesh food);

// Each shot has an arena of its own, which goes when it ends.
void run_generated_shot(shot_test test, uint64_t shot);
void run_generated_shots(shot_test test, uint64_t usual_count);
// The same with the props of the test data as food.
void run_prop_shots(shot_test test, uint64_t usual_count);

// A CASE that says which shot it ended on.
#define SHOTS_CASE(name) cmocka_unit_test_setup_teardown(name, test_begin, name_last_shot)
int name_last_shot(void **state);
