// The simulation here is a sum of squares: each page holds the squares, and the checkpoint the sum.
#include "base/journal.h"
#include "support/check.h"
#include "support/saving.h"
#include <string.h>

static uint64_t solver;

static ensue_status pass_sum(void *sum, ens_blob *checkpoint) {
    return ens_blob_words(checkpoint, sum, sizeof(uint32_t));
}

// Gives how many of the ticks were simulated.
static uint32_t add_squares(test_store *store, uint32_t ticks) {
    uint32_t sum = 0, simulated = 0;
    ens_journal *journal;
    const ens_journal_setup setup = {&store->store, "sum", store->store.key, solver, false,
                                     pass_sum,      &sum};
    CHECK_OK(ens_journal_open(context, arena, &setup, &journal));
    for (uint32_t tick = 0; tick < ticks; tick++) {
        uint32_t square = 0;
        if (!ens_journal_is_replaying(journal)) {
            sum += square = tick * tick;
            simulated++;
        }
        CHECK_OK(ens_blob_words(ens_journal_page(journal), &square, sizeof square));
        CHECK(square == tick * tick);
        CHECK_OK(ens_journal_next(journal, tick + 1 == ticks));
    }
    CHECK(ens_journal_is_replaying(journal) || sum == (ticks - 1) * ticks * (2 * ticks - 1) / 6);
    return simulated;
}

TEST(each_tick_is_simulated_once) {
    test_store *store = test_store_create();
    CHECK(add_squares(store, 11) == 11 && add_squares(store, 30) == 19);
    store->room = store->saves;
    CHECK(add_squares(store, 5) == 0 && add_squares(store, 30) == 0);
    CHECK(!ensue_context_warning(context, 0));
}

static test_store *saved_store(void) {
    test_store *store = test_store_create();
    add_squares(store, 20);
    return store;
}

static void check_starts_again(test_store *store, const char *name, const char *fault) {
    const size_t before = ens_context_record(context)->warning_calls;
    CHECK(add_squares(store, 20) == 20);
    CHECK(add_squares(store, 20) == 0);
    CHECK(ens_context_record(context)->warning_calls == before + 1);
    CHECK(warned_of(ens_format(arena, "store/%s %s", name, fault)));
}

TEST(any_changed_or_missing_byte_is_noticed) {
    enum { MAGIC_END = 8, VERSION_END = 12 };
    const char *const names[] = {"sum.checkpoint", "sum.0000.page", "sum.0016.page"};
    for (size_t n = 0; n < ENS_COUNT(names); n++) {
        test_store *store = saved_store();
        ens_bytes *bytes = test_store_find(store, names[n]);
        for (size_t at = 0; at < bytes->count; at++) {
            bytes->at[at] ^= 4;
            check_starts_again(store, names[n],
                               at < MAGIC_END     ? "is not a saved simulation"
                               : at < VERSION_END ? "is from another version"
                                                  : "is damaged");
        }
        bytes->count--;
        check_starts_again(store, names[n], "is damaged");
    }
    test_store *store = saved_store();
    test_store_find(store, "sum.0008.page")->count = 0;
    check_starts_again(store, "sum.0008.page", "is missing");
}

TEST(records_of_another_simulation_or_place_are_not_used) {
    test_store *store = saved_store(), *other = saved_store();
    store->store.key++;
    check_starts_again(store, "sum.checkpoint", "is from other inputs");
    *test_store_find(store, "sum.0008.page") = *test_store_find(other, "sum.0008.page");
    check_starts_again(store, "sum.0008.page", "is from other inputs");
    ens_bytes *first = test_store_find(store, "sum.0000.page");
    const ens_bytes *second = test_store_find(store, "sum.0008.page");
    first->count = 0;
    CHECK_OK(ens_bytes_append(arena, first, second->at, second->count));
    check_starts_again(store, "sum.0000.page", "is from other inputs");
    solver++;
    check_starts_again(store, "sum.checkpoint", "is from another version or build of the rigid");
}

TEST(a_page_that_is_not_read_to_its_end_is_an_error) {
    uint32_t sum = 0;
    ens_journal *journal;
    const ens_journal_setup setup = {
        &saved_store()->store, "sum", 0, solver, false, pass_sum, &sum};
    CHECK_OK(ens_journal_open(context, arena, &setup, &journal));
    for (int tick = 0; tick < 7; tick++)
        CHECK_OK(ens_journal_next(journal, false));
    CHECK_FAILS(ens_journal_next(journal, false), ENSUE_BAD_INPUT, "store/sum.checkpoint");
}

RUN_TESTS(CASE(each_tick_is_simulated_once), CASE(any_changed_or_missing_byte_is_noticed),
          CASE(records_of_another_simulation_or_place_are_not_used),
          CASE(a_page_that_is_not_read_to_its_end_is_an_error))
