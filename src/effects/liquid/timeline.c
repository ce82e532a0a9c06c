#include "effects/liquid/timeline.h"

#include "effects/liquid/checkpoint.h"
#include <inttypes.h>
#include <stdio.h>

enum { NAME_SIZE = 48 };
static const char CHECKPOINT[] = "liquid.checkpoint";

static double tick_rate(const ens_shot *shot) { return shot->fps * shot->samples; }

static int64_t first_tick(const ens_shot *shot) {
    return (int64_t)floor(shot->start * tick_rate(shot) + 1e-6);
}

int64_t ens_tick_at(const ens_shot *shot, double time) {
    return time > shot->start ? llround(time * tick_rate(shot)) : first_tick(shot);
}

double ens_tick_time(const ens_shot *shot, int64_t tick) {
    return fmax(shot->start, (double)tick / tick_rate(shot));
}

static ensue_context *context_of(const ens_timeline *timeline) {
    return timeline->liquid->sim.context;
}

static ensue_status apply_settings(ens_timeline *timeline, int64_t tick) {
    return ens_cast_apply_settings(&timeline->cast, timeline->liquid,
                                   ens_tick_time(timeline->cast.shot, tick));
}

// Takes the settings and the colliders' faces for the move to a tick from the time `from`.
static ensue_status enter_tick(ens_timeline *timeline, int64_t tick, double from) {
    timeline->tick = tick;
    ENS_TRY(apply_settings(timeline, tick));
    return ens_cast_hold_colliders(&timeline->cast, timeline->liquid, from,
                                   ens_tick_time(timeline->cast.shot, tick));
}

// Hashes the settings and poses of every tick up to this one, so that what was saved from a shot
// that has since changed is never taken for this one's. It changes the liquid's settings.
static ensue_status find_key(ens_timeline *timeline, int64_t tick, uint64_t *key) {
    const ens_shot *shot = timeline->cast.shot;
    const ensue_liquid *liquid = timeline->liquid;
    const size_t place = (size_t)(tick - first_tick(shot));
    for (size_t next = timeline->keys.count; next <= place; next++) {
        const int64_t own = first_tick(shot) + (int64_t)next;
        const double times[] = {ens_tick_time(shot, own), shot->fps, timeline->preroll};
        ENS_TRY(apply_settings(timeline, own));
        uint64_t hash = next ? timeline->keys.at[next - 1] : liquid->key;
        hash = ens_liquid_hash_rules(liquid, ens_hash_bytes(hash, times, sizeof times));
        ENS_TRY(ens_cast_hash_pose(context_of(timeline), &timeline->cast, times[0], &hash));
        ENS_TRY(ENS_PUSH(timeline->arena, timeline->keys, hash));
    }
    *key = timeline->keys.at[place];
    return ENSUE_OK;
}

static void name_frame(int64_t tick, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "liquid.%04" PRId64 ".frame", tick);
}

// Opens what the store has under a name, if it is from this very shot and from no later than
// `label->tick`, which becomes its own. Else `blob` is left not reading.
static ensue_status open_saved(ens_timeline *timeline, const char *name, ens_arena *arena,
                               ens_blob_label *label, ens_blob *blob) {
    ens_blob opened;
    ens_blob_label found;
    *blob = (ens_blob){0};
    ENS_TRY(ens_store_open(timeline->store, context_of(timeline), arena, &ens_liquid_format, name,
                           &found, &opened));
    if (!opened.is_reading)
        return ENSUE_OK;
    if (found.kind != label->kind || found.tick > label->tick ||
        found.tick < first_tick(timeline->cast.shot))
        return ENSUE_OK;
    ENS_TRY(find_key(timeline, found.tick, &label->key));
    if (found.key != label->key) {
        ens_warn(context_of(timeline),
                 "%s holds a liquid with other animation or settings, which is being replaced",
                 timeline->store->label);
        return ENSUE_OK;
    }
    *label = found;
    *blob = opened;
    return ENSUE_OK;
}

// A saved record that makes no sense is as good as none.
static ensue_status check_read(const ens_timeline *timeline, const char *name, ensue_status status,
                               bool *found) {
    *found = status == ENSUE_OK;
    if (status != ENSUE_BAD_INPUT)
        return status;
    ens_store_warn(timeline->store, context_of(timeline), name, "is damaged");
    return ENSUE_OK;
}

static ensue_status load_frame(ens_timeline *timeline, int64_t tick, ens_arena *arena,
                               ens_moment *moment, bool *found) {
    ENS_SCRATCH(scratch);
    char name[NAME_SIZE];
    name_frame(tick, name);
    ens_blob blob;
    ens_blob_label label = {ENS_BLOB_FRAME, tick};
    ENS_TRY(open_saved(timeline, name, &scratch, &label, &blob));
    if (!blob.is_reading || label.tick != tick)
        return ENSUE_OK;
    return check_read(timeline, name,
                      ens_moment_pass(&blob, arena, &timeline->liquid->stage, moment), found);
}

static ensue_status resume(ens_timeline *timeline, int64_t latest) {
    ENS_SCRATCH(scratch);
    ens_blob blob;
    ens_blob_label label = {ENS_BLOB_CHECKPOINT, latest};
    ENS_TRY(open_saved(timeline, CHECKPOINT, &scratch, &label, &blob));
    if (!blob.is_reading)
        return ENSUE_OK;
    ENS_TRY(enter_tick(timeline, label.tick, ens_tick_time(timeline->cast.shot, label.tick - 1)));
    return check_read(timeline, CHECKPOINT, ens_checkpoint_read(&timeline->liquid->sim, &blob),
                      &timeline->liquid->is_running);
}

static ensue_status save_frame(ens_timeline *timeline) {
    ENS_SCRATCH(scratch);
    ensue_liquid *liquid = timeline->liquid;
    char name[NAME_SIZE];
    ens_blob blob;
    ens_moment moment;
    ens_blob_label label = {ENS_BLOB_FRAME, timeline->tick};
    name_frame(timeline->tick, name);
    ENS_TRY(find_key(timeline, timeline->tick, &label.key));
    ENS_TRY(ens_moment_take(&liquid->sim, &scratch, &moment));
    ENS_TRY(ens_blob_begin(&scratch, &ens_liquid_format, label, &blob));
    ENS_TRY(ens_moment_pass(&blob, &scratch, &liquid->stage, &moment));
    return timeline->store->save(timeline->store, context_of(timeline), name, &blob.written);
}

static ensue_status save_checkpoint(ens_timeline *timeline) {
    ENS_SCRATCH(scratch);
    ens_blob blob;
    ens_blob_label label = {ENS_BLOB_CHECKPOINT, timeline->tick};
    ENS_TRY(find_key(timeline, timeline->tick, &label.key));
    ENS_TRY(ens_blob_begin(&scratch, &ens_liquid_format, label, &blob));
    ENS_TRY(ens_checkpoint_write(&timeline->liquid->sim, &blob));
    return timeline->store->save(timeline->store, context_of(timeline), CHECKPOINT, &blob.written);
}

// The frame goes last, since a run that finds it there does not come back to this tick.
static ensue_status save_tick(ens_timeline *timeline) {
    const ens_shot *shot = timeline->cast.shot;
    const int64_t period = (int64_t)timeline->checkpoint_every * shot->samples;
    if ((timeline->tick - first_tick(shot)) % period == 0 ||
        timeline->tick == (int64_t)shot->last * shot->samples)
        ENS_TRY(save_checkpoint(timeline));
    return save_frame(timeline);
}

typedef struct interval {
    const ens_timeline *timeline;
    double from, to;
} interval;

static ensue_status pose_within(void *user, double share, ens_arena *arena, ens_liquid_pose *pose) {
    const interval *span = user;
    const double time = share < 1 ? ens_lerp(span->from, span->to, share) : span->to;
    return ens_cast_pose(&span->timeline->cast, span->timeline->liquid, time, arena, pose);
}

// Advances, and puts `what` and its number before the message of a solve that diverges.
static ensue_status advance(ens_timeline *timeline, double seconds, interval *span,
                            const char *what, double number) {
    ensue_context *context = context_of(timeline);
    const ensue_status status =
        ens_liquid_advance(timeline->liquid, seconds, span ? pose_within : NULL, span);
    if (status != ENSUE_FAILED)
        return status;
    ENS_SCRATCH(scratch);
    const char *cause = ens_format(&scratch, "%s", ensue_context_message(context, status));
    return ens_fail(context, status, "%s %g: %s", what, number,
                    cause ? cause : "the solve diverged");
}

static ensue_status start(ens_timeline *timeline) {
    ENS_SCRATCH(scratch);
    const ens_shot *shot = timeline->cast.shot;
    ens_liquid_pose pose;
    ENS_TRY(enter_tick(timeline, first_tick(shot), shot->start));
    ENS_TRY(ens_cast_pose(&timeline->cast, timeline->liquid, shot->start, &scratch, &pose));
    ENS_TRY(ens_liquid_start(timeline->liquid, &pose));
    for (int frame = 0; frame < timeline->preroll; frame++) {
        ENS_TRY(ens_progress(context_of(timeline), "pre-roll", (double)frame / timeline->preroll));
        ENS_TRY(advance(timeline, 1 / shot->fps, NULL, "pre-roll frame", frame + 1));
    }
    return timeline->store ? save_tick(timeline) : ENSUE_OK;
}

static ensue_status record_effort(ens_timeline *timeline, double frame) {
    ens_simulation *sim = &timeline->liquid->sim;
    const double substeps = (double)sim->effort.substeps;
    const ens_row row = {
        "liquid",
        {{"frame", frame},
         {"substeps", substeps},
         {"tiles", sim->grid.tile_count - 1},
         {"cells", (double)sim->effort.cells / substeps},
         {"pressure_iterations", (double)sim->effort.pressure_iterations / substeps},
         {"viscosity_iterations", (double)sim->effort.viscosity_iterations / substeps}}};
    return ens_record_row(sim->context, &row);
}

static ensue_status take_tick(ens_timeline *timeline) {
    const ens_shot *shot = timeline->cast.shot;
    interval span = {timeline, ens_tick_time(shot, timeline->tick),
                     ens_tick_time(shot, timeline->tick + 1)};
    const double frame = (double)(timeline->tick + 1) / shot->samples;
    timeline->liquid->sim.effort = (ens_liquid_effort){0};
    ENS_TRY(enter_tick(timeline, timeline->tick + 1, span.from));
    ENS_TRY(advance(timeline, span.to - span.from, &span, "frame", frame));
    ENS_TRY(record_effort(timeline, frame));
    return timeline->store ? save_tick(timeline) : ENSUE_OK;
}

static ensue_status simulate_to(ens_timeline *timeline, int64_t tick) {
    ensue_liquid *liquid = timeline->liquid;
    liquid->is_running &= timeline->tick <= tick;
    if (!liquid->is_running && timeline->store) {
        ENS_TRY(resume(timeline, tick));
        if (liquid->is_running) // the run that saved it may have ended before its frame
            ENS_TRY(save_frame(timeline));
    }
    if (!liquid->is_running)
        ENS_TRY(start(timeline));
    // Whoever asks for frame after frame reports that progress; catching up is reported here.
    for (const int64_t from = timeline->tick; timeline->tick < tick;) {
        if (tick - from > timeline->cast.shot->samples)
            ENS_TRY(ens_progress(context_of(timeline), "liquid",
                                 (double)(timeline->tick - from) / (double)(tick - from)));
        ENS_TRY(take_tick(timeline));
    }
    return ENSUE_OK;
}

ensue_status ens_timeline_moment(ens_timeline *timeline, int64_t tick, ens_arena *arena,
                                 ens_moment *moment) {
    bool found = false;
    if (timeline->store)
        ENS_TRY(load_frame(timeline, tick, arena, moment, &found));
    if (!found) {
        const double began = ens_now();
        ENS_TRY(simulate_to(timeline, tick));
        ens_record_time(context_of(timeline), "simulate", began);
        ENS_TRY(ens_moment_take(&timeline->liquid->sim, arena, moment));
    }
    return apply_settings(timeline, tick);
}
