#include "support/check.h"

#include "base/random.h"
#include "base/sort.h"
#include "base/text.h"
#include <stdio.h>
#include <stdlib.h>

static void append_digit(void *number) { **(int **)number = **(int **)number * 10 + 1; }
static void double_it(void *number) { **(int **)number *= 2; }

TEST(an_arena_destroys_its_things_latest_first) {
    int number = 1;
    ens_arena own = {0}, other = {0};
    int **held = ENS_NEW(&own, int *, 1);
    *held = &number;
    CHECK_OK(ens_arena_defer(&own, append_digit, held));
    CHECK_OK(ens_arena_defer(&other, double_it, held));
    ens_arena_adopt(&own, &other);
    CHECK(!ENS_NEW(&own, double, SIZE_MAX / 4) && ens_arena_status(&own) == ENSUE_NO_MEMORY);
    ens_arena_free(&own);
    CHECK(number == 21 && !own.failed && !other.blocks);
}

TEST(numbers_read_as_the_c_library_reads_them) {
    ens_random random = ens_random_stream(1, 0);
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value = ens_random_range(&random, -1, 1) * pow(10, i % 13 - 6), read;
        snprintf(text, sizeof text, i % 2 ? "%.*f" : "%.*g", i % 19, value);
        CHECK(*ens_read_number(text, &read) == '\0' && read == strtod(text, NULL));
    }
    double read;
    CHECK(!ens_read_number(" 1", &read) && !ens_read_number("-", &read) &&
          !ens_read_number("", &read));
}

TEST(sorting_orders_and_keeps_the_values) {
    enum { COUNT = 5000 };
    uint64_t *values = ENS_NEW(arena, uint64_t, COUNT);
    for (uint64_t kinds = 1; kinds < 100000; kinds *= 17) {
        uint64_t sum = 0;
        for (uint64_t i = 0; i < COUNT; i++)
            sum += ens_hash(values[i] = UINT64_MAX - ens_hash(i) % kinds);
        ens_sort(values, COUNT);
        for (size_t i = 0; i < COUNT; i++) {
            CHECK(i == 0 || values[i - 1] <= values[i]);
            sum -= ens_hash(values[i]);
        }
        CHECK(sum == 0);
    }
}

static double difference(const ens_affine *a, const ens_affine *b) {
    return d3_distance(a->x, b->x) + d3_distance(a->y, b->y) + d3_distance(a->z, b->z) +
           d3_distance(a->origin, b->origin);
}

TEST(transforms_come_apart_and_invert) {
    const ens_d3 scales[] = {{1, 2, 3}, {-1, 2, 0.5}, {1, -1, -1}, {0, 2, 1}, {0, 0, 3}};
    for (size_t i = 0; i < 8 * ENS_COUNT(scales); i++) {
        ens_affine m = affine_from_trs((ens_trs){
            {1, 2, 3}, quat_about(d3(1, (double)i - 9, 2), 0.3 * (double)i), scales[i % 5]});
        ens_affine again = affine_from_trs(affine_to_trs(&m)), inverse,
                   identity = affine_identity();
        CHECK_NEAR(difference(&m, &again), 0, 1e-12);
        CHECK(affine_invert(&m, &inverse) == (i % 5 < 3));
        again = affine_mul(&inverse, &m);
        CHECK(i % 5 >= 3 || difference(&again, &identity) < 1e-12);
    }
}

TEST(a_blend_of_transforms_turns_without_shrinking) {
    ens_d3 axis = {1, 2, 3};
    ens_affine from = affine_identity(), to = affine_rigid(quat_about(axis, 2), d3(4, 0, 0));
    ens_affine blend = affine_blend(&from, &to, 0.25),
               expected = affine_rigid(quat_about(axis, 0.5), d3(1, 0, 0));
    CHECK_NEAR(difference(&blend, &expected), 0, 1e-12);
}

RUN_TESTS(CASE(an_arena_destroys_its_things_latest_first),
          CASE(numbers_read_as_the_c_library_reads_them), CASE(sorting_orders_and_keeps_the_values),
          CASE(transforms_come_apart_and_invert),
          CASE(a_blend_of_transforms_turns_without_shrinking))
