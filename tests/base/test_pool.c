#include "support/check.h"

#include "base/pool.h"
#include <stdatomic.h>

enum { COUNT = 1000 };

static ensue_status count_visits(void *user, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        atomic_fetch_add(&((atomic_int *)user)[i], 1);
    return ENSUE_OK;
}

static ensue_status run_inner_loops(void *user, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        ENS_TRY(ens_parallel_for(context, COUNT, 7, count_visits, user));
    return ENSUE_OK;
}

TEST(nested_loops_visit_every_item_once) {
    const int counts[] = {1, 4, 7, 40}; // the last has more threads than a loop has shares
    for (int run = 0; run < 4; run++) {
        const int threads = counts[run];
        use_threads(threads);
        assert_int_equal(ens_thread_count(context), threads);
        atomic_int *visits = ENS_NEW(arena, atomic_int, COUNT);
        CHECK_OK(ens_parallel_for(context, 200, 3, run_inner_loops, visits));
        for (int i = 0; i < COUNT; i++)
            CHECK(visits[i] == 200);
    }
}

static ensue_status fail_from_the_middle(void *user, size_t begin, size_t end) {
    (void)user, (void)end;
    return begin < COUNT / 2 ? ENSUE_OK : begin == COUNT / 2 ? ENSUE_FAILED : ENSUE_BAD_INPUT;
}

TEST(the_earliest_failure_is_the_one_returned) {
    use_threads(5);
    for (int run = 0; run < 100; run++)
        CHECK(ens_parallel_for(context, COUNT, 1, fail_from_the_middle, NULL) == ENSUE_FAILED);
}

static double inverse_squares(void *user, size_t begin, size_t end) {
    (void)user;
    double sum = 0;
    for (size_t i = begin + 1; i <= end; i++)
        sum += 1 / ((double)i * (double)i);
    return sum;
}

TEST(sums_do_not_depend_on_the_threads) {
    double sums[2];
    for (int run = 0; run < 2; run++) {
        use_threads(run ? 7 : 1);
        CHECK_OK(ens_parallel_sum(context, 1000000, 999, inverse_squares, NULL, &sums[run]));
    }
    CHECK(sums[0] == sums[1]);
    CHECK_NEAR(sums[0], ENS_PI * ENS_PI / 6 - 1e-6, 1e-11);
}

RUN_TESTS(CASE(nested_loops_visit_every_item_once), CASE(the_earliest_failure_is_the_one_returned),
          CASE(sums_do_not_depend_on_the_threads))
