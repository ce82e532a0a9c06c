#include "effects/plates/saved.h"

#include "dynamics/saved.h"
#include <string.h>

static const char *const EVENT_KINDS[] = {"crack", "chip"};
enum { NO_MORE_EVENTS = ENS_COUNT(EVENT_KINDS) };

// ---- Steps

static ensue_status pass_states(ens_blob *blob, ens_plate_state *states, uint32_t count) {
    for (ens_plate_state *state = states; state < states + count; state++)
        ENS_TRY(ens_blob_floats(blob, state, offsetof(ens_plate_state, axis) + sizeof state->axis));
    return ENSUE_OK;
}

static ensue_status pass_chip(ens_blob *blob, const ens_statue *statue, ens_chip *chip) {
    const bool has_fallen = chip->is_lost;
    ENS_TRY(ENS_BLOB_FLAGS(blob, &chip->is_lost, &chip->was_lost));
    if (!chip->is_lost)
        return has_fallen || chip->was_lost ? ENSUE_BAD_INPUT : ENSUE_OK;
    ENS_TRY(ens_blob_index(blob, (uint32_t *)&chip->piece, statue->shard_count));
    ENS_TRY(ens_blob_doubles(blob, &chip->before, sizeof chip->before));
    return ens_blob_doubles(blob, &chip->now, sizeof chip->now);
}

// A plate's first shard is its core, which is never lost.
static ensue_status pass_chips(ens_blob *blob, ens_chips *chips) {
    const ens_statue *statue = chips->statue;
    chips->next_piece = (int32_t)statue->plate_count;
    for (uint32_t plate = 0; plate < statue->plate_count; plate++) {
        const ens_range shards = statue->plates[plate].shards;
        for (uint32_t shard = shards.first + 1; shard < shards.end; shard++) {
            ENS_TRY(pass_chip(blob, statue, &chips->all[shard]));
            chips->next_piece += chips->all[shard].is_lost;
        }
        if (blob->is_reading)
            ens_chips_draw_back(chips, plate);
    }
    return ENSUE_OK;
}

static ensue_status pass_event(ens_blob *blob, ens_event *event) {
    ENS_TRY(ens_blob_doubles(blob, &event->time, sizeof event->time));
    ENS_TRY(ens_blob_doubles(blob, &event->place, sizeof event->place));
    return ens_blob_doubles(blob, &event->strength, sizeof event->strength);
}

static ensue_status write_events(ens_blob *blob, const ens_record *record, size_t first) {
    for (size_t i = first; i < record->events.count; i++)
        for (uint32_t kind = 0; kind < NO_MORE_EVENTS; kind++) {
            ens_event event = record->events.at[i];
            if (strcmp(event.kind, EVENT_KINDS[kind]) != 0)
                continue;
            ENS_TRY(ens_blob_words(blob, &kind, sizeof kind));
            ENS_TRY(pass_event(blob, &event));
        }
    return ens_blob_words(blob, &(uint32_t){NO_MORE_EVENTS}, sizeof(uint32_t));
}

static ensue_status read_events(ens_blob *blob, ensue_context *context) {
    for (uint32_t kind = 0;;) {
        ENS_TRY(ens_blob_index(blob, &kind, NO_MORE_EVENTS + 1));
        if (kind >= NO_MORE_EVENTS)
            return ENSUE_OK;
        ens_event event = {EVENT_KINDS[kind]};
        ENS_TRY(pass_event(blob, &event));
        ENS_TRY(ens_record_event(context, event));
    }
}

ensue_status ens_plates_pass_step(ens_plates *plates, size_t first_event, ens_blob *blob) {
    ENS_TRY(pass_states(blob, plates->states_before, plates->statue.plate_count));
    ENS_TRY(pass_states(blob, plates->states, plates->statue.plate_count));
    if (plates->chips.all)
        ENS_TRY(pass_chips(blob, &plates->chips));
    return blob->is_reading ? read_events(blob, plates->context)
                            : write_events(blob, ens_context_record(plates->context), first_event);
}

// ---- Checkpoints

static ensue_status pass_memories(ens_blob *blob, ens_plates *plates) {
    ensue_plates_settings *last = &plates->stepped_with;
    // These are only compared, and an unset one is NaN.
    double *const numbers[] = {&last->rigidity, &last->threshold, &last->slide, &last->alive};
    for (size_t i = 0; i < ENS_COUNT(numbers); i++)
        ENS_TRY(ens_blob_words(blob, numbers[i], sizeof *numbers[i]));
    ENS_TRY(ENS_BLOB_FLAGS(blob, &last->collide));
    ENS_TRY(ens_blob_doubles(blob, &plates->still_for, sizeof plates->still_for));
    for (uint32_t plate = 0; plate < plates->statue.plate_count; plate++) {
        ens_plate_memory *memory = &plates->memories[plate];
        ENS_TRY(ens_blob_floats(blob, memory, offsetof(ens_plate_memory, is_opening)));
        ENS_TRY(ENS_BLOB_FLAGS(blob, &memory->is_opening));
    }
    return ENSUE_OK;
}

// The rest of a meeting is found again in each step.
static ensue_status pass_crowd(ens_blob *blob, ens_crowd *crowd, size_t plates) {
    ENS_TRY(ens_blob_floats(blob, crowd->offsets, plates * sizeof *crowd->offsets));
    ENS_TRY(ens_blob_floats(blob, crowd->velocities, plates * sizeof *crowd->velocities));
    ENS_TRY(ens_blob_floats(blob, crowd->presses, plates * sizeof *crowd->presses));
    const ens_contacts *contacts = &crowd->contacts;
    for (size_t i = 0; i < 2 * (size_t)contacts->seam_count; i++) {
        ENS_TRY(ENS_BLOB_FLAGS(blob, &contacts->is_close[i]));
        ENS_TRY(ens_blob_floats(blob, &contacts->meetings[i].last_gaps, sizeof(ens_lanes)));
    }
    return ENSUE_OK;
}

static ensue_status pass_world(ens_blob *blob, ens_chips *chips) {
    ENS_TRY(ens_blob_doubles(blob, &chips->centre, sizeof chips->centre));
    if (blob->is_reading)
        ENS_TRY(ens_chips_create_world(chips));
    ENS_TRY(ens_world_pass(chips->world, blob));
    for (size_t i = 0; i < chips->obstacles.count; i++)
        ENS_TRY(ens_collider_pass(chips->colliders[i], blob));
    return ens_collider_pass(chips->own_body, blob);
}

static ensue_status pass_fall(ens_blob *blob, ens_chips *chips) {
    ENS_TRY(ens_blob_doubles(blob, &chips->time, sizeof chips->time));
    ENS_TRY(ens_blob_floats(blob, chips->dummy.now,
                            chips->dummy.object.mesh.point_count * sizeof *chips->dummy.now));
    if (chips->next_piece > (int32_t)chips->statue->plate_count)
        ENS_TRY(pass_world(blob, chips));
    for (ens_chip *chip = chips->all; chip < chips->all + chips->statue->shard_count; chip++) {
        ENS_TRY(ens_blob_words(blob, &chip->wear, sizeof chip->wear)); // a core's has no limit
        if (!chip->is_lost)
            continue;
        ENS_TRY(ens_blob_doubles(blob, &chip->start, sizeof chip->start));
        ENS_TRY(ens_blob_words(blob, &chip->body, sizeof chip->body));
        if (!ens_world_claim_body(chips->world, chip->body, ENS_BODY_FREE))
            return ENSUE_BAD_INPUT;
    }
    return ENSUE_OK;
}

ensue_status ens_plates_pass_checkpoint(ens_plates *plates, ens_blob *blob) {
    ENS_TRY(pass_memories(blob, plates));
    ENS_TRY(pass_crowd(blob, &plates->crowd, plates->statue.plate_count));
    return plates->chips.all ? pass_fall(blob, &plates->chips) : ENSUE_OK;
}
