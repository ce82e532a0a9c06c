#include "support/saving.h"

#include "support/check.h"
#include <string.h>

ens_bytes *test_store_find(const test_store *store, const char *name) {
    for (size_t i = 0; i < store->records.count; i++)
        if (strcmp(store->records.at[i].name, name) == 0)
            return &store->records.at[i].bytes;
    return NULL;
}

static ensue_status load(const ens_store *store, ensue_context *unused, ens_arena *memory,
                         const char *name, ens_bytes *bytes) {
    (void)unused;
    const ens_bytes *found = test_store_find(store->state, name);
    *bytes = (ens_bytes){0};
    return found && found->count ? ens_bytes_append(memory, bytes, found->at, found->count)
                                 : ENSUE_OK;
}

static ensue_status save(const ens_store *store, ensue_context *unused, const char *name,
                         const ens_bytes *bytes) {
    (void)unused;
    test_store *own = store->state;
    if (own->saves == own->room)
        return ENSUE_CANCELLED;
    own->saves++;
    if (!test_store_find(own, name))
        CHECK_OK(ENS_PUSH(arena, own->records, (test_record){ens_format(arena, "%s", name)}));
    ens_bytes *kept = test_store_find(own, name);
    kept->count = 0;
    return ens_bytes_append(arena, kept, bytes->at, bytes->count);
}

test_store *test_store_create(void) {
    test_store *made = ENS_NEW(arena, test_store, 1);
    CHECK(made);
    *made = (test_store){{"store", load, save, made}, .room = SIZE_MAX};
    return made;
}

static uint64_t hash_pose(uint64_t hash, const ens_pose *pose) {
    if (!pose->visible)
        return hash + 1;
    const ens_mesh *mesh = &pose->mesh;
    hash = ens_hash_bytes(hash, &pose->to_world, sizeof pose->to_world);
    hash = ens_hash_bytes(hash, mesh->points, mesh->point_count * sizeof *mesh->points);
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        const ens_attribute *field = &mesh->attributes[i];
        const size_t count = (size_t)ens_domain_size(mesh, field->domain) * field->width;
        hash = ens_hash_bytes(hash, field->values, count * sizeof(float));
    }
    return hash;
}

static ensue_status play(ensue_context *own, const test_run *run, const ens_shot *shot,
                         test_outcome *outcome) {
    ENS_SCRATCH(scratch);
    ens_settings settings = {.table = run->effect->parameters, .arena = &scratch};
    for (const char *const *flag = run->flags; *flag; flag += 2)
        CHECK_OK(ens_settings_set(context, &settings, flag[0], flag[1]));
    ens_scene result = {0};
    ENS_TRY(run->effect->apply(own, &scratch, run->scene, &settings, shot, &result));
    for (size_t sample = 0; sample < ens_shot_sample_count(shot); sample++) {
        ENS_SCRATCH(posed);
        ens_pose *poses;
        ENS_TRY(ens_scene_pose(own, &result, ens_sample_time(shot, sample), &posed, &poses));
        uint64_t hash = 0;
        for (size_t i = 0; i < result.objects.count; i++)
            hash = hash_pose(hash, &poses[i]);
        CHECK_OK(ENS_PUSH(arena, outcome->samples, hash));
    }
    return ENSUE_OK;
}

test_outcome test_run_with(const test_run *run, test_store *store) {
    ensue_context *own = ensue_context_create(run->threads ? run->threads : 1);
    CHECK(own);
    ens_shot shot = run->shot;
    shot.store = store ? &store->store : NULL;
    test_outcome outcome = {.warnings = ""};
    outcome.status = play(own, run, &shot, &outcome);
    const ens_record *record = ens_context_record(own);
    for (size_t i = 0; i < record->events.count; i++) {
        const ens_event *event = &record->events.at[i];
        const double facts[] = {event->time, event->place.x, event->place.y, event->place.z,
                                event->strength};
        outcome.events = ens_hash_bytes(outcome.events, facts, sizeof facts);
        outcome.events = ens_hash_bytes(outcome.events, event->kind, strlen(event->kind));
        CHECK_OK(ENS_PUSH(arena, outcome.event_kinds, event->kind));
    }
    for (size_t i = 0; ensue_context_warning(own, i); i++)
        outcome.warnings =
            ens_format(arena, "%s%s\n", outcome.warnings, ensue_context_warning(own, i));
    ensue_context_destroy(own);
    return outcome;
}

bool test_outcomes_agree(const test_outcome *a, const test_outcome *b) {
    return a->status == ENSUE_OK && b->status == ENSUE_OK && a->events == b->events &&
           a->samples.count == b->samples.count &&
           memcmp(a->samples.at, b->samples.at, a->samples.count * sizeof *a->samples.at) == 0;
}

size_t test_event_count(const test_outcome *outcome, const char *kind) {
    size_t count = 0;
    for (size_t i = 0; i < outcome->event_kinds.count; i++)
        count += strcmp(outcome->event_kinds.at[i], kind) == 0;
    return count;
}

// A page and its checkpoint are two saves, so with three each attempt ends between the next two.
static void check_kills(const test_run *run, const test_outcome *unbroken) {
    test_store *store = test_store_create();
    test_outcome outcome = {ENSUE_CANCELLED};
    int attempts = 0;
    for (; outcome.status == ENSUE_CANCELLED; attempts++) {
        CHECK(attempts <= run->shot.last);
        store->room = store->saves + 2 + attempts % 2;
        outcome = test_run_with(run, store);
    }
    CHECK(attempts > 2);
    CHECK(test_outcomes_agree(&outcome, unbroken));
    CHECK(strcmp(outcome.warnings, unbroken->warnings) == 0);
    store->room = store->saves;
    outcome = test_run_with(run, store);
    CHECK(test_outcomes_agree(&outcome, unbroken));
}

test_outcome test_check_resumes(test_run run, int stride) {
    const test_outcome unbroken = test_run_with(&run, NULL);
    CHECK_OK(unbroken.status);
    check_kills(&run, &unbroken);
    test_store *store = test_store_create();
    test_run part = run;
    for (int last = run.shot.first + stride; last < run.shot.last; last += stride) {
        part.shot.first = part.shot.last = last;
        part.threads = 1 + last % 2;
        const test_outcome outcome = test_run_with(&part, store);
        CHECK(outcome.status == ENSUE_OK && !strstr(outcome.warnings, "simulated again"));
    }
    const test_outcome resumed = test_run_with(&run, store);
    CHECK(test_outcomes_agree(&resumed, &unbroken));
    CHECK(strcmp(resumed.warnings, unbroken.warnings) == 0);
    return unbroken;
}
