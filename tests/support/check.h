// What every C test shares: cmocka, a context and arena, and checks on meshes.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "geometry/bvh.h"
#include "geometry/mesh.h"

// Made anew for each TEST, and freed after it.
extern ensue_context *context;
extern ens_arena *arena;

int test_begin(void **state);
int test_end(void **state);

// TEST(name) { ... } defines a test, and RUN_TESTS(CASE(a), CASE(b)) the program's main.
#define TEST(name) static void name(void **state __attribute__((unused)))
#define CASE(name) cmocka_unit_test_setup_teardown(name, test_begin, test_end)
#define RUN_TESTS(...)                                                                             \
    int main(void) {                                                                               \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        return cmocka_run_group_tests(tests, NULL, NULL);                                          \
    }

// Unlike cmocka's own, this is known not to return, which the static analyser needs.
_Noreturn void test_fail(const char *file, int line, const char *format, ...) ENS_PRINTF(3);
#define CHECK(condition) ((condition) ? (void)0 : test_fail(__FILE__, __LINE__, "%s", #condition))

#define CHECK_OK(call)                                                                             \
    do {                                                                                           \
        const ensue_status got_ = (call);                                                          \
        if (got_ != ENSUE_OK)                                                                      \
            test_fail(__FILE__, __LINE__, "%s: %s", #call, ensue_context_message(context, got_));  \
    } while (0)

// The call fails with this status, and its message holds these words.
#define CHECK_FAILS(call, status, words) check_fails(call, status, words, __FILE__, __LINE__)
// Inclusive; NaN fails.
#define CHECK_BETWEEN(value, low, high) check_between(value, low, high, #value, __FILE__, __LINE__)
#define CHECK_NEAR(value, expected, tolerance)                                                     \
    CHECK_BETWEEN(value, (expected) - (tolerance), (expected) + (tolerance))

void check_fails(ensue_status got, ensue_status status, const char *words, const char *file,
                 int line);
void check_between(double value, double low, double high, const char *what, const char *file,
                   int line);

// Whether some warning so far holds these words.
bool warned_of(const char *words);
// Every edge has exactly one face on each side, and they agree on the winding.
bool mesh_is_closed(const ens_mesh *mesh);
ens_bvh tree_of(const ens_mesh *mesh);
// A ring about the y axis, with twice as many columns as rows.
ens_mesh torus_mesh(double ring_radius, double tube_radius, uint32_t rows);
// Replaces `context` with one that has this many threads. The old one lasts until the test ends.
void use_threads(int threads);

// A file under ENSUE_TEST_DATA, such as "shots/carrot.glb". Skips the test if the folder is
// missing.
const char *test_data(const char *relative);
// A path in a temporary folder that is removed after the test.
const char *scratch_path(const char *name);
