// A page is named by its first tick and labelled with the one after its last, so the pages form a
// chain from tick 0 to the checkpoint's.
#include "base/journal.h"

#include <inttypes.h>
#include <stdio.h>

enum { NAME_SIZE = 64, TICKS_PER_PAGE = 8 };
// The version goes up with every change to what any effect puts in a journal. Those that have been
// released must stay readable; see tests/released.
static const ens_blob_format FORMAT = {"ENSUEJNL", 1, "is not a saved simulation"};
static const char STALE[] = "is from other inputs or settings";

struct ens_journal {
    ensue_context *context;
    ens_journal_setup setup;
    ensue_status status;
    int64_t tick;
    uint64_t notes;      // their hash
    int64_t saved_ticks; // that earlier runs left to be replayed
    int64_t page_start, page_end;
    ens_blob page, checkpoint;
    ens_arena page_memory, checkpoint_memory;
};

static void close_journal(void *thing) {
    ens_journal *journal = thing;
    ens_arena_free(&journal->page_memory);
    ens_arena_free(&journal->checkpoint_memory);
}

// A record's name in the store, and the label that it must have, but for its tick.
typedef struct record {
    char name[NAME_SIZE];
    ens_blob_label label;
} record;

static record page_record(const ens_journal *journal, int64_t start) {
    const uint64_t place[] = {(uint64_t)start, journal->setup.solver};
    record page = {
        .label = {ENS_BLOB_FRAME, start, ens_hash_bytes(journal->setup.key, place, sizeof place)}};
    snprintf(page.name, NAME_SIZE, "%s.%04" PRId64 ".page", journal->setup.name, start);
    return page;
}

static record checkpoint_record(const ens_journal *journal) {
    record checkpoint = {.label = {ENS_BLOB_CHECKPOINT, 0, journal->setup.key}};
    snprintf(checkpoint.name, NAME_SIZE, "%s.checkpoint", journal->setup.name);
    return checkpoint;
}

// Leaves `blob` not reading unless the record is this simulation's, and ends after its label's
// tick and by `latest`.
static ensue_status open_record(ens_journal *journal, ens_arena *arena, record wanted,
                                int64_t latest, ens_blob *blob, int64_t *end) {
    const ens_store *store = journal->setup.store;
    ens_blob_label found;
    ENS_TRY(ens_store_open(store, journal->context, arena, &FORMAT, wanted.name, &found, blob));
    if (!blob->is_reading)
        return ENSUE_OK;
    if (found.kind == wanted.label.kind && found.key == wanted.label.key &&
        found.tick > wanted.label.tick && found.tick <= latest) {
        *end = found.tick;
        return ENSUE_OK;
    }
    ens_store_warn(store, journal->context, wanted.name, STALE);
    *blob = (ens_blob){0};
    return ENSUE_OK;
}

static ensue_status open_page(ens_journal *journal, int64_t start) {
    ens_arena_free(&journal->page_memory);
    journal->page_start = start;
    return open_record(journal, &journal->page_memory, page_record(journal, start),
                       journal->saved_ticks, &journal->page, &journal->page_end);
}

// Reading fails unless the word is the same.
static ensue_status pass_same(ens_blob *blob, uint64_t word) {
    uint64_t stored = word;
    ENS_TRY(ens_blob_words(blob, &stored, sizeof stored));
    return stored == word ? ENSUE_OK : ENSUE_BAD_INPUT;
}

// A replay cannot be taken back, so all the pages are checked first.
static ensue_status find_saved(ens_journal *journal) {
    ENS_TRY(open_record(journal, &journal->checkpoint_memory, checkpoint_record(journal), INT64_MAX,
                        &journal->checkpoint, &journal->saved_ticks));
    if (journal->saved_ticks &&
        pass_same(&journal->checkpoint, journal->setup.solver) != ENSUE_OK) {
        ens_store_warn(journal->setup.store, journal->context, checkpoint_record(journal).name,
                       "is from another version or build of the rigid-body solver");
        journal->saved_ticks = 0;
    }
    for (int64_t start = 0; start < journal->saved_ticks; start = journal->page_end) {
        const size_t warnings = ens_context_record(journal->context)->warning_calls;
        ENS_TRY(open_page(journal, start));
        if (journal->page.is_reading)
            continue;
        if (ens_context_record(journal->context)->warning_calls == warnings)
            ens_store_warn(journal->setup.store, journal->context, page_record(journal, start).name,
                           "is missing");
        journal->saved_ticks = 0;
    }
    return ENSUE_OK;
}

static ensue_status begin_page(ens_journal *journal) {
    if (ens_journal_is_replaying(journal)) {
        ENS_TRY(open_page(journal, journal->tick));
        return ens_journal_check(journal, journal->page.is_reading ? ENSUE_OK : ENSUE_BAD_INPUT);
    }
    close_journal(journal);
    journal->page_start = journal->tick;
    return ens_blob_begin(&journal->page_memory, &FORMAT, page_record(journal, journal->tick).label,
                          &journal->page);
}

ensue_status ens_journal_open(ensue_context *context, ens_arena *arena,
                              const ens_journal_setup *setup, ens_journal **opened) {
    ens_journal *journal = *opened =
        ens_copy(arena, &(ens_journal){context, *setup}, 1, sizeof *journal);
    ENS_TRY(journal ? ens_arena_defer(arena, close_journal, journal) : ENSUE_NO_MEMORY);
    if (!setup->starts_afresh)
        ENS_TRY(find_saved(journal));
    return begin_page(journal);
}

bool ens_journal_is_replaying(const ens_journal *journal) {
    return journal && journal->tick < journal->saved_ticks;
}

ens_blob *ens_journal_page(ens_journal *journal) { return &journal->page; }

ensue_status ens_journal_check(ens_journal *journal, ensue_status status) {
    if (journal->status == ENSUE_OK)
        journal->status = status;
    if (journal->status != ENSUE_BAD_INPUT)
        return journal->status;
    return ens_fail(journal->context, ENSUE_BAD_INPUT,
                    "%s/%s.checkpoint and its pages do not fit this simulation, or changed while "
                    "they were read; remove that file, and run again",
                    journal->setup.store->label, journal->setup.name);
}

void ens_journal_note(ens_journal *journal, const void *bytes, size_t size) {
    journal->notes = ens_hash_bytes(journal->notes, bytes, size);
}

ensue_status ens_journal_agree(ens_journal *journal) {
    return ens_journal_check(journal, pass_same(&journal->page, journal->notes));
}

bool ens_journal_gives_up(const ens_journal *journal) {
    const bool gives_up = journal && journal->status == ENSUE_BAD_INPUT && journal->saved_ticks;
    if (gives_up)
        ens_store_warn(journal->setup.store, journal->context, checkpoint_record(journal).name,
                       STALE);
    return gives_up;
}

static ensue_status pass_checkpoint(ens_journal *journal) {
    ENS_TRY(pass_same(&journal->checkpoint, journal->notes));
    return journal->setup.pass(journal->setup.state, &journal->checkpoint);
}

static ensue_status save_record(const ens_journal *journal, record saved, ens_blob *blob) {
    const ens_store *store = journal->setup.store;
    ens_blob_set_tick(blob, journal->tick);
    ENS_TRY(ens_blob_finish(blob));
    return store->save(store, journal->context, saved.name, &blob->written);
}

// The checkpoint comes last, so that a run that is killed in between leaves the old chain whole.
static ensue_status save_page(ens_journal *journal) {
    ENS_TRY(save_record(journal, page_record(journal, journal->page_start), &journal->page));
    ens_arena_free(&journal->page_memory);
    const record checkpoint = checkpoint_record(journal);
    ENS_TRY(ens_blob_begin(&journal->checkpoint_memory, &FORMAT, checkpoint.label,
                           &journal->checkpoint));
    ENS_TRY(pass_same(&journal->checkpoint, journal->setup.solver));
    ENS_TRY(pass_checkpoint(journal));
    return save_record(journal, checkpoint, &journal->checkpoint);
}

static ensue_status check_used_up(const ens_blob *blob) {
    return blob->next == blob->end ? ENSUE_OK : ENSUE_BAD_INPUT;
}

static ensue_status leave_page(ens_journal *journal) {
    ENS_TRY(check_used_up(&journal->page));
    if (ens_journal_is_replaying(journal))
        return ENSUE_OK;
    ENS_TRY(pass_checkpoint(journal));
    return check_used_up(&journal->checkpoint);
}

ensue_status ens_journal_next(ens_journal *journal, bool may_be_last) {
    ENS_TRY(ens_journal_check(journal, ENSUE_OK));
    const bool was_replaying = ens_journal_is_replaying(journal);
    journal->tick++;
    if (was_replaying ? journal->tick < journal->page_end
                      : journal->tick % TICKS_PER_PAGE && !may_be_last)
        return ENSUE_OK;
    const ensue_status status =
        was_replaying ? ens_journal_check(journal, leave_page(journal)) : save_page(journal);
    return journal->status = status == ENSUE_OK ? begin_page(journal) : status;
}
