#include "effects/plates/playback.h"

#include "dynamics/saved.h"
#include "effects/plates/saved.h"
#include "geometry/combine.h"
#include "geometry/orient.h"

static const double SAME_STEP = 1e-6; // of a step: what rounding can put between two times

const ens_affine ens_plates_mirror = {{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static ensue_status pass_checkpoint(void *plates, ens_blob *checkpoint) {
    return ens_plates_pass_checkpoint(plates, checkpoint);
}

// The store's key covers what was given. The rest is what another build might make otherwise of
// that: the skin's poses, of which two stand for all, the clock and the pattern.
static uint64_t find_key(const ens_playback *play) {
    const ens_plates *plates = play->plates;
    const ens_plates_subject *subject = &play->subject;
    const size_t size = subject->rest.point_count * sizeof(ens_v3);
    uint64_t key = ens_hash_bytes(play->shot->store->key, subject->rest.points, size);
    key = ens_hash_bytes(key, subject->setup.moved, subject->setup.moved ? size : 0);
    const double numbers[] = {play->rate, plates->statue.plate_count, plates->statue.shard_count,
                              plates->crowd.contacts.seam_count,
                              plates->chips.dummy.object.mesh.point_count};
    key = ens_hash_bytes(key, numbers, sizeof numbers);
    for (uint32_t node = 0; node < plates->outlines.count; node++)
        key = ens_hash_bytes(key, &plates->outlines.points[node].rest, sizeof(ens_v3));
    return key;
}

ensue_status ens_playback_begin(ensue_context *context, ens_arena *arena, ens_playback *play) {
    play->was_hidden = true;
    play->owed_time = NAN;
    if (!play->shot->store)
        return ENSUE_OK;
    const ens_journal_setup setup = {.store = play->shot->store,
                                     .name = "plates",
                                     .key = find_key(play),
                                     .solver = play->plates->chips.all ? ens_world_version() : 0,
                                     .pass = pass_checkpoint,
                                     .state = play->plates};
    return ens_journal_open(context, arena, &setup, &play->journal);
}

static double step_time(const ens_playback *play, double step) {
    return play->shot->start + step / play->rate;
}

// In steps from the start.
static double place_of(const ens_playback *play, double time) {
    return (time - play->shot->start) * play->rate;
}

static ensue_status read_skin(ensue_context *context, ens_playback *play, double time,
                              ens_arena *arena, const ens_v3 **points) {
    ENS_TRY(ens_plates_subject_pose(context, &play->subject, time, arena, points));
    play->ridden_time = time;
    play->is_hidden = !*points;
    play->is_mirrored = *points && ens_is_mirrored(&play->plates->sample, *points);
    if (!play->is_mirrored)
        return ENSUE_OK;
    ens_mesh cloud = {.point_count = play->subject.rest.point_count, .points = (ens_v3 *)*points};
    ENS_TRY(ens_mesh_transform(arena, &cloud, &ens_plates_mirror, &cloud));
    *points = cloud.points;
    return ENSUE_OK;
}

// Replayed steps do not pose the skin, so the front gets its held pose only when it needs it.
static ensue_status pay_front(ensue_context *context, ens_playback *play) {
    if (isnan(play->owed_time))
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    const ens_v3 *points;
    ENS_TRY(read_skin(context, play, play->owed_time, &scratch, &points));
    play->owed_time = NAN;
    return points ? ens_front_hold(context, &play->plates->front, points) : ENSUE_OK;
}

static ensue_status simulate_step(ensue_context *context, ens_playback *play, double time,
                                  const ensue_plates_settings *settings) {
    ENS_SCRATCH(scratch);
    const ens_v3 *points;
    ENS_TRY(pay_front(context, play));
    ENS_TRY(read_skin(context, play, time, &scratch, &points));
    const double began = ens_now(),
                 seconds = play->was_hidden ? 0 : play->shot->time_scale / play->rate;
    if (points)
        ENS_TRY(ens_plates_step(play->plates, points, settings, seconds, time));
    ens_record_time(context, "simulate", began);
    play->was_hidden = !points;
    return ENSUE_OK;
}

static ensue_status pass_step(ens_playback *play, size_t first_event) {
    ens_blob *page = ens_journal_page(play->journal);
    ENS_TRY(ENS_BLOB_FLAGS(page, &play->was_hidden));
    return play->was_hidden ? ENSUE_OK : ens_plates_pass_step(play->plates, first_event, page);
}

static ensue_status take_step(ensue_context *context, ens_playback *play) {
    ENS_SCRATCH(scratch);
    const ens_shot *shot = play->shot;
    const double step = (double)play->steps_done, time = step_time(play, step);
    const size_t first_event = ens_context_record(context)->events.count;
    const bool is_replayed = ens_journal_is_replaying(play->journal);
    ens_plates_flags flags;
    ENS_TRY(ens_plates_flags_at(play->settings, time * shot->fps, &scratch, &flags));
    if (!is_replayed)
        ENS_TRY(simulate_step(context, play, time, &flags.shared));
    play->steps_done++;
    if (!play->journal)
        return ENSUE_OK;
    ENS_TRY(ens_journal_check(play->journal, pass_step(play, first_event)));
    if (is_replayed) {
        play->ridden_time = NAN;
        if (!play->was_hidden && ens_front_follow(&play->plates->front, flags.shared.alive))
            play->owed_time = time;
    }
    return ens_journal_next(play->journal,
                            step >= place_of(play, ens_frame_time(shot, shot->last)) - SAME_STEP);
}

static ensue_status ride(ensue_context *context, ens_playback *play, double time) {
    ENS_SCRATCH(scratch);
    const ens_v3 *points;
    ens_plates_flags flags;
    ENS_TRY(ens_plates_flags_at(play->settings, time * play->shot->fps, &scratch, &flags));
    if (flags.shared.alive < 1)
        ENS_TRY(pay_front(context, play));
    ENS_TRY(read_skin(context, play, time, &scratch, &points));
    return points ? ens_plates_ride(play->plates, points, &flags.shared) : ENSUE_OK;
}

ensue_status ens_playback_seek(ensue_context *context, ens_playback *play, double time,
                               float *share) {
    time = fmax(time, play->shot->start);
    const double place = place_of(play, time), step = ceil(place - SAME_STEP);
    if (step + 1 < (double)play->steps_done)
        return ens_fail(context, ENSUE_FAILED,
                        "the plates on %s cannot run backwards; spool the scene",
                        play->subject.skin->name);
    const double first = (double)play->steps_done;
    while ((double)play->steps_done <= step) {
        const char *stage = ens_journal_is_replaying(play->journal) ? "resuming" : "running up";
        ENS_TRY(take_step(context, play));
        if (step - first > play->rate)
            ENS_TRY(ens_progress(context, stage,
                                 ((double)play->steps_done - first) / (step + 1 - first)));
    }
    // A time at a step is that step's to the last bit, whichever poses came before.
    const bool is_at_step = step - place < SAME_STEP;
    *share = is_at_step ? 1 : (float)(1 - (step - place));
    time = is_at_step ? step_time(play, step) : time;
    return time == play->ridden_time ? ENSUE_OK : ride(context, play, time);
}
