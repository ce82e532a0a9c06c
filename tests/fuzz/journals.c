// The journals of chop and plates, as the effects themselves read them. An input is the size of one
// page, that page and the checkpoint, each without its checksum, which is added here so that the
// fuzzer gets past it. Jolt's bytes keep their own, since Jolt trusts them.
#include "fuzz/fuzz.h"

#include "base/store.h"
#include "effects/effect.h"
#include "geometry/shapes.h"
#include <string.h>

extern const ens_effect ens_chop_effect, ens_plates_effect;

enum { PAGE, CHECKPOINT, RECORDS };
enum { SAVED_FRAMES = 2 };
enum { GO_ON_EVERY = 8 }; // simulating is far slower than reading, so few inputs are taken further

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

// The knife comes down within the first frame, and the skin is squeezed all along.
static ensue_status move(ensue_context *context, const ens_object *object, double time,
                         ens_arena *arena, ens_pose *pose) {
    (void)context, (void)arena;
    time = fmax(time, 0);
    if (strcmp(object->name, "Knife") == 0)
        pose->to_world.origin.y = fmax(1.1 - 40 * time, 0);
    else
        pose->to_world.x.x = 1 / (1 + 10 * time);
    return ENSUE_OK;
}

static void add_box(ens_arena *arena, ens_scene *scene, const char *name, ens_d3 size, bool moves) {
    ens_mesh box;
    FUZZ_CHECK(ens_shape_box(arena, size, &box) == ENSUE_OK);
    ens_object *object = ens_object_create(arena, name, &box);
    FUZZ_CHECK(object && ENS_PUSH(arena, scene->objects, object) == ENSUE_OK);
    object->motion = moves ? ENS_RIGID : ENS_STILL;
    object->pose = moves ? move : NULL;
}

static ensue_status run_shot(ensue_context *context, const ens_effect *effect, shelf *saved,
                             int last) {
    static const char *const CHOP[] = {"food",  "Box",    "knife", "Knife", "inside",
                                       "plain", "detail", "0",     NULL};
    static const char *const PLATES[] = {"skin",     "Box",   "count",  "2", "crumble", "1",
                                         "collider", "Knife", "buckle", "0", NULL};
    ENS_SCRATCH(scratch);
    const bool is_chop = effect == &ens_chop_effect;
    ens_scene scene = {0}, result = {0};
    add_box(&scratch, &scene, "Box", d3(1, 1, 1), !is_chop);
    add_box(&scratch, &scene, "Knife", d3(0.01, 1.1, 2), true);
    ens_scene_span(&scene, 0, 0.2);
    ens_settings settings = {.table = effect->parameters, .arena = &scratch};
    for (const char *const *flag = is_chop ? CHOP : PLATES; *flag; flag += 2)
        FUZZ_CHECK(ens_settings_set(context, &settings, flag[0], flag[1]) == ENSUE_OK);
    ens_shot shot = ens_shot_default(0, last);
    shot.store = &(ens_store){"fuzz", load, save, saved};
    ENS_TRY(effect->apply(context, &scratch, &scene, &settings, &shot, &result));
    ens_pose *poses;
    return ens_scene_pose(context, &result, ens_frame_time(&shot, last), &scratch, &poses);
}

static void prepare(ensue_context *context, const ens_effect *effect, const char *seeds) {
    ENS_SCRATCH(scratch);
    shelf saved = {&scratch};
    FUZZ_CHECK(run_shot(context, effect, &saved, SAVED_FRAMES) == ENSUE_OK);
    const ens_record *record = ens_context_record(context);
    bool has_bodies = effect == &ens_chop_effect;
    for (size_t i = 0; i < record->events.count; i++)
        has_bodies |= strcmp(record->events.at[i].kind, "chip") == 0;
    FUZZ_CHECK(has_bodies && saved.records[CHECKPOINT].count);
    const uint32_t page_size = (uint32_t)saved.records[PAGE].count;
    ens_bytes seed = {0};
    FUZZ_CHECK(ens_bytes_append(&scratch, &seed, &page_size, sizeof page_size) == ENSUE_OK);
    for (const ens_bytes *part = saved.records; part < saved.records + RECORDS; part++)
        FUZZ_CHECK(ens_bytes_append(&scratch, &seed, part->at, part->count) == ENSUE_OK);
    if (seeds)
        fuzz_put(ens_format(&scratch, "%s/box", seeds), seed.at, seed.count);
}

static void run(ensue_context *context, const ens_effect *effect, const uint8_t *data,
                size_t size) {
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
    const bool goes_on = ens_hash_bytes(0, data, size) % GO_ON_EVERY == 0;
    const ensue_status status = run_shot(context, effect, &saved, SAVED_FRAMES + goes_on);
    FUZZ_CHECK(status == ENSUE_OK || status == ENSUE_BAD_INPUT || status == ENSUE_FAILED);
}

static void prepare_chop(ensue_context *context, const char *seeds) {
    prepare(context, &ens_chop_effect, seeds);
}

static void prepare_plates(ensue_context *context, const char *seeds) {
    prepare(context, &ens_plates_effect, seeds);
}

static void run_chop(ensue_context *context, const uint8_t *data, size_t size) {
    run(context, &ens_chop_effect, data, size);
}

static void run_plates(ensue_context *context, const uint8_t *data, size_t size) {
    run(context, &ens_plates_effect, data, size);
}

const fuzz_target fuzz_chop = {"chop", run_chop, fuzz_mutate_word, prepare_chop};
const fuzz_target fuzz_plates = {"plates", run_plates, fuzz_mutate_word, prepare_plates};
