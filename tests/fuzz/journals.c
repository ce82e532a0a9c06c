// The journals: chop's, which is a rigid-body world's, and the plates'. An input is the size of one
// page, that page and the checkpoint, each without its checksum, which is added here so that the
// fuzzer gets past it. Jolt's bytes keep their own, since Jolt trusts them.
#include "fuzz/fuzz.h"

#include "base/text.h"
#include "dynamics/saved.h"
#include "effects/plates/saved.h"
#include "geometry/shapes.h"
#include <string.h>

enum { PAGE, CHECKPOINT, RECORDS };
enum { SAVED_TICKS = 3 };
enum { GO_ON_EVERY = 16 }; // simulating is far slower than reading, so few inputs are taken further

typedef struct shelf {
    ens_arena *arena;
    ens_bytes records[RECORDS];
} shelf;

static int record_of(const char *name) { return strstr(name, ".page") ? PAGE : CHECKPOINT; }

static ensue_status load(const ens_store *store, ensue_context *context, ens_arena *arena,
                         const char *name, ens_bytes *bytes) {
    (void)context;
    const ens_bytes *record = &((const shelf *)store->state)->records[record_of(name)];
    ens_blob blob = {.arena = arena};
    if (record->count) {
        ENS_TRY(ens_bytes_append(arena, &blob.written, record->at, record->count));
        ENS_TRY(ens_blob_finish(&blob));
    }
    *bytes = blob.written;
    return ENSUE_OK;
}

static ensue_status save(const ens_store *store, ensue_context *context, const char *name,
                         const ens_bytes *bytes) {
    (void)context;
    shelf *own = store->state;
    ens_bytes *record = &own->records[record_of(name)];
    *record = (ens_bytes){0};
    return ens_bytes_append(own->arena, record, bytes->at, bytes->count - sizeof(uint64_t));
}

// Runs some ticks with a journal in the store. Without `simulates`, only those that it can replay.
typedef ensue_status (*shot_fn)(ensue_context *context, const ens_store *store, int ticks,
                                bool simulates);

static void prepare(ensue_context *context, shot_fn shot, const char *seeds) {
    ENS_SCRATCH(scratch);
    shelf saved = {&scratch};
    FUZZ_CHECK(shot(context, &(ens_store){"fuzz", load, save, &saved}, SAVED_TICKS, true) ==
               ENSUE_OK);
    const uint32_t page_size = (uint32_t)saved.records[PAGE].count;
    ens_bytes seed = {0};
    FUZZ_CHECK(page_size &&
               ens_bytes_append(&scratch, &seed, &page_size, sizeof page_size) == ENSUE_OK);
    for (const ens_bytes *part = saved.records; part < saved.records + RECORDS; part++)
        FUZZ_CHECK(ens_bytes_append(&scratch, &seed, part->at, part->count) == ENSUE_OK);
    if (seeds)
        fuzz_put(ens_format(&scratch, "%s/box", seeds), seed.at, seed.count);
}

static void run(ensue_context *context, shot_fn shot, const uint8_t *data, size_t size) {
    ENS_SCRATCH(scratch);
    uint32_t page_size;
    if (size < sizeof page_size)
        return;
    memcpy(&page_size, data, sizeof page_size);
    if (page_size > size - sizeof page_size)
        return;
    uint8_t *page = (uint8_t *)data + sizeof page_size;
    shelf saved = {&scratch,
                   {{page, page_size}, {page + page_size, size - sizeof page_size - page_size}}};
    const ensue_status status =
        shot(context, &(ens_store){"fuzz", load, save, &saved}, SAVED_TICKS + 1,
             ens_hash_bytes(0, data, size) % GO_ON_EVERY == 0);
    FUZZ_CHECK(status == ENSUE_OK || status == ENSUE_BAD_INPUT || status == ENSUE_FAILED);
}

// ---- Chop

static ensue_status pass_world(void *world, ens_blob *checkpoint) {
    return ens_world_pass(world, checkpoint);
}

// A box of each kind is added in each tick, and the driven one removed again.
static ensue_status shake_boxes(ens_world *world, const ens_mesh *box) {
    uint32_t bodies[ENS_BODY_GENTLE + 1];
    for (ens_body_kind kind = ENS_BODY_FREE; kind <= ENS_BODY_GENTLE; kind++) {
        const ens_body_setup setup = {kind, box, .density = 1, .velocity.linear = {0, -9, 0}};
        ENS_TRY(ens_body_add(world, &setup, &bodies[kind]));
    }
    ens_body_remove(world, bodies[ENS_BODY_DRIVEN]);
    ENS_TRY(ens_world_step(world, 0.001));
    const uint32_t oldest = 1; // after the ground
    const ens_affine motion = ens_body_motion(world, oldest);
    ens_body_drive(world, bodies[ENS_BODY_GENTLE], &motion);
    FUZZ_CHECK(isfinite(ens_body_velocity(world, oldest).linear.y + motion.origin.y));
    FUZZ_CHECK(isfinite(ens_world_clearance(world, d3(0, 1, 0), d3(0, -1, 0), 2)));
    return ENSUE_OK;
}

static ensue_status drop_boxes(ensue_context *context, const ens_store *store, int ticks,
                               bool simulates) {
    ENS_SCRATCH(scratch);
    ens_mesh box;
    ens_world *world;
    ens_journal *journal;
    ENS_TRY(ens_shape_box(&scratch, d3(1, 1, 1), &box));
    ENS_TRY(ens_world_create(context, &scratch, &(ens_world_setup){1, .max_bodies = 12}, &world));
    ENS_TRY(ens_world_add_ground(world, -0.5, (ens_finish){0.5, 0}));
    const ens_journal_setup setup = {store, "chop", .pass = pass_world, .state = world};
    ENS_TRY(ens_journal_open(context, &scratch, &setup, &journal));
    ens_world_keep_journal(world, journal);
    for (int tick = 0; tick < ticks && (simulates || ens_journal_is_replaying(journal)); tick++) {
        ENS_TRY(shake_boxes(world, &box));
        ENS_TRY(ens_journal_next(journal, tick + 1 == ticks));
    }
    return ENSUE_OK;
}

static void prepare_chop(ensue_context *context, const char *seeds) {
    prepare(context, drop_boxes, seeds);
}

static void run_chop(ensue_context *context, const uint8_t *data, size_t size) {
    run(context, drop_boxes, data, size);
}

// ---- Plates

static ens_arena lasting;
static ens_mesh skin;
static ensue_plates_settings settings;
static const ens_plates *statue; // which takes too long to make for each input

// A copy in which nothing has been lost. What the copies do share, each record overwrites.
static ens_plates *whole_statue(ensue_context *context, ens_arena *arena) {
    ens_plates *plates = ens_copy(arena, statue, 1, sizeof *statue);
    FUZZ_CHECK(plates);
    ens_chips *chips = &plates->chips;
    ens_outlines *outlines = &plates->outlines;
    plates->context = chips->context = context;
    chips->arena = arena;
    plates->crowd.contacts.outlines = chips->outlines = outlines;
    chips->all = ens_copy(arena, chips->all, chips->statue->shard_count, sizeof *chips->all);
    chips->shard_of_node = ens_copy(arena, chips->shard_of_node, outlines->count, sizeof(uint32_t));
    outlines->points = ens_copy(arena, outlines->points, outlines->count, sizeof *outlines->points);
    FUZZ_CHECK(ens_arena_status(arena) == ENSUE_OK);
    return plates;
}

static ensue_status pass_plates(void *plates, ens_blob *checkpoint) {
    return ens_plates_pass_checkpoint(plates, checkpoint);
}

static ensue_status squeeze(ens_plates *plates, int tick) {
    ens_v3 corners[8];
    for (size_t p = 0; p < ENS_COUNT(corners); p++) {
        corners[p] = skin.points[p];
        corners[p].x /= 1 + 0.4f * (float)tick;
    }
    return ens_plates_step(plates, corners, &settings, tick ? 0.04 : 0, 0.04 * tick);
}

static ensue_status crumble_box(ensue_context *context, const ens_store *store, int ticks,
                                bool simulates) {
    ENS_SCRATCH(scratch);
    ens_plates *plates = whole_statue(context, &scratch);
    ens_journal *journal;
    const ens_journal_setup setup = {store, "plates", .pass = pass_plates, .state = plates};
    ENS_TRY(ens_journal_open(context, &scratch, &setup, &journal));
    simulates &= ticks == SAVED_TICKS || ens_journal_is_replaying(journal); // not from leftovers
    for (int tick = 0; tick < ticks && (simulates || ens_journal_is_replaying(journal)); tick++) {
        const size_t events = ens_context_record(context)->events.count;
        if (!ens_journal_is_replaying(journal))
            ENS_TRY(squeeze(plates, tick));
        ENS_TRY(ens_journal_check(journal,
                                  ens_plates_pass_step(plates, events, ens_journal_page(journal))));
        ENS_TRY(ens_journal_next(journal, tick + 1 == ticks));
    }
    FUZZ_CHECK(ticks > SAVED_TICKS || plates->chips.world); // the seed has chips
    return ENSUE_OK;
}

static void prepare_plates(ensue_context *context, const char *seeds) {
    FUZZ_CHECK(ens_shape_box(&lasting, d3(1, 1, 1), &skin) == ENSUE_OK);
    FUZZ_CHECK(ensue_plates_settings_init(&settings, sizeof settings, NULL));
    settings.count = 2;
    settings.crumble = 1;
    ens_plates *made;
    const ens_pattern_setup setup = {.name = "box", .skin = &skin, .settings = &settings};
    FUZZ_CHECK(ens_plates_create(context, &lasting, &setup, &made) == ENSUE_OK);
    statue = made;
    prepare(context, crumble_box, seeds);
}

static void run_plates(ensue_context *context, const uint8_t *data, size_t size) {
    run(context, crumble_box, data, size);
}

const fuzz_target fuzz_chop = {"chop", run_chop, fuzz_mutate_word, prepare_chop};
const fuzz_target fuzz_plates = {"plates", run_plates, fuzz_mutate_word, prepare_plates};
