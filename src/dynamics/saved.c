#include "dynamics/saved.h"

#include "dynamics/members.h"

uint64_t ens_world_version(void) { return ens_jolt_version(); }

bool ens_world_claim_body(ens_world *world, uint32_t body, ens_body_kind kind) {
    ens_member *claimed = body < world->bodies.count ? &world->bodies.at[body] : NULL;
    if (!claimed || claimed->id == ENS_NONE || claimed->kind != kind || claimed->is_claimed)
        return false;
    return claimed->is_claimed = true;
}

// ---- Answers

void ens_world_keep_journal(ens_world *world, ens_journal *journal) {
    world->journal = journal;
    ens_journal_note(journal, &world->setup, offsetof(ens_world_setup, max_bodies));
    for (size_t b = 0; b < world->bodies.count; b++) {
        ens_journal_note(journal, &world->bodies.at[b].centre, sizeof(ens_d3));
        ens_journal_note(journal, &world->bodies.at[b].finish, sizeof(ens_finish));
    }
}

void ens_world_note_call(const ens_world *world, ens_call call, uint32_t body,
                         const void *arguments, size_t size) {
    if (!world->journal)
        return;
    const uint32_t what[] = {call, body};
    ens_journal_note(world->journal, what, sizeof what);
    ens_journal_note(world->journal, arguments, size);
}

void ens_world_note_mesh(const ens_world *world, const ens_mesh *mesh) {
    if (!world->journal)
        return;
    ens_journal_note(world->journal, mesh->points, mesh->point_count * sizeof *mesh->points);
    ens_journal_note(world->journal, mesh->face_start, mesh->face_count * sizeof(uint32_t));
    ens_journal_note(world->journal, mesh->corner_point, mesh->corner_count * sizeof(uint32_t));
}

// The journal keeps a failure, for the next step to return.
void ens_world_pass_answer(const ens_world *world, void *doubles, size_t size) {
    ens_journal *journal = world->journal;
    if (!journal || ens_journal_agree(journal) != ENSUE_OK)
        return;
    double answer[sizeof(ens_affine) / sizeof(double)]; // the largest
    memcpy(answer, doubles, size);
    if (ens_journal_check(journal, ens_blob_doubles(ens_journal_page(journal), answer, size)) ==
        ENSUE_OK)
        memcpy(doubles, answer, size);
    ens_journal_note(journal, doubles, size); // which ties each page to those before
}

static ensue_status pass_impacts(ens_world *world, ens_blob *page) {
    ENS_TRY(ens_journal_agree(world->journal));
    uint32_t count = (uint32_t)world->impacts.count;
    ENS_TRY(ens_blob_index(page, &count, world->bodies.count + 1));
    ENS_TRY(ENS_RESERVE(world->arena, world->impacts, count));
    for (uint32_t i = 0; i < count; i++) {
        ens_impact *impact = &world->impacts.at[i];
        if (page->is_reading)
            *impact = (ens_impact){0};
        ENS_TRY(ens_blob_index(page, &impact->body, world->bodies.count));
        ENS_TRY(ens_blob_doubles(page, &impact->place, sizeof impact->place));
        ENS_TRY(ens_blob_doubles(page, &impact->impulse, sizeof impact->impulse));
    }
    world->impacts.count = count;
    return ENSUE_OK;
}

ensue_status ens_world_pass_impacts(ens_world *world) {
    ens_journal *journal = world->journal;
    return journal ? ens_journal_check(journal, pass_impacts(world, ens_journal_page(journal)))
                   : ENSUE_OK;
}

// ---- Checkpoints

static ensue_status pass_state(ens_blob *blob, ens_jolt_state *state) {
    ENS_TRY(ens_blob_doubles(blob, state, offsetof(ens_jolt_state, awake)));
    return ENS_BLOB_FLAGS(blob, &state->awake);
}

static ensue_status pass_member(ens_blob *blob, ens_member *body) {
    uint32_t kind = body->kind;
    ENS_TRY(ens_blob_words(blob, &body->id, sizeof body->id));
    ENS_TRY(ens_blob_index(blob, &kind, ENS_BODY_GENTLE + 1));
    body->kind = kind;
    body->is_claimed = false;
    if (body->id == ENS_NONE)
        return ENSUE_OK;
    bool touching = body->touching;
    uint64_t pierced[] = {body->pierced, body->was_pierced};
    ENS_TRY(ENS_BLOB_FLAGS(blob, &body->ghostly, &body->was_driven, &body->convex, &touching,
                           &body->is_pinched));
    ENS_TRY(ens_blob_words(blob, pierced, sizeof pierced));
    body->touching = touching;
    body->pierced = pierced[0];
    body->was_pierced = pierced[1];
    double *const numbers[] = {&body->finish.friction, &body->finish.bounce, &body->mass,
                               &body->radius,          &body->drag,          &body->quiet_until};
    for (size_t i = 0; i < ENS_COUNT(numbers); i++) {
        ENS_TRY(ens_blob_doubles(blob, numbers[i], sizeof(double)));
        if (blob->is_reading && *numbers[i] < 0)
            return ENSUE_BAD_INPUT;
    }
    ENS_TRY(ens_blob_doubles(blob, &body->centre, sizeof body->centre));
    ENS_TRY(pass_state(blob, &body->target));
    return pass_state(blob, &body->placed);
}

static ensue_status read_member(ens_world *world, ens_blob *blob, size_t number) {
    ens_member read = {0};
    ENS_TRY(pass_member(blob, &read));
    if (number == world->bodies.count)
        return ENS_PUSH(world->arena, world->bodies, read);
    ens_member *known = &world->bodies.at[number];
    if (read.kind != known->kind || (read.id == ENS_NONE) != (known->id == ENS_NONE))
        return ENSUE_BAD_INPUT;
    *known = read;
    return ENSUE_OK;
}

static ensue_status pass_members(ens_world *world, ens_blob *blob) {
    uint32_t count = (uint32_t)world->bodies.count;
    ENS_TRY(ens_blob_words(blob, &count, sizeof count));
    if (count < world->bodies.count)
        return ENSUE_BAD_INPUT;
    for (size_t b = 0; b < count; b++)
        ENS_TRY(blob->is_reading ? read_member(world, blob, b)
                                 : pass_member(blob, &world->bodies.at[b]));
    return ENSUE_OK;
}

static bool members_match_jolt(const ens_world *world) {
    uint32_t count = 0;
    for (uint32_t b = 0; b < world->bodies.count; b++) {
        const ens_member *body = &world->bodies.at[b];
        if (body->id != ENS_NONE &&
            !ens_jolt_has(world->jolt, body->id, b, body->kind == ENS_BODY_FREE))
            return false;
        count += body->id != ENS_NONE;
    }
    return count == ens_jolt_count(world->jolt);
}

// Jolt trusts what it reads, so its bytes have a checksum of their own, which covers its version.
static ensue_status pass_jolt(ens_world *world, ens_blob *blob) {
    ENS_SCRATCH(scratch);
    ens_bytes bytes = {0};
    if (!blob->is_reading) {
        ENS_TRY(ens_jolt_save(world->jolt, &scratch, &bytes));
        ENS_TRY(ens_bytes_append(&scratch, &bytes, "\0\0\0\0", 4 - bytes.count % 4));
    }
    uint64_t words = bytes.count / 4;
    ENS_TRY(ens_blob_words(blob, &words, sizeof words));
    ENS_TRY(ens_blob_array(blob, &scratch, &bytes.at, words, 4));
    const uint64_t checksum = ens_hash_bytes(ens_jolt_version(), bytes.at, 4 * words);
    uint64_t stored = checksum;
    ENS_TRY(ens_blob_words(blob, &stored, sizeof stored));
    if (!blob->is_reading)
        return ENSUE_OK;
    ENS_TRY(stored == checksum ? ens_jolt_restore(world->jolt, bytes.at, 4 * words)
                               : ENSUE_BAD_INPUT);
    return members_match_jolt(world) ? ENSUE_OK : ENSUE_BAD_INPUT;
}

ensue_status ens_world_pass(ens_world *world, ens_blob *blob) {
    ENS_TRY(ens_blob_doubles(blob, &world->time, sizeof world->time));
    ENS_TRY(pass_members(world, blob));
    return pass_jolt(world, blob);
}
