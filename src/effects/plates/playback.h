// The plates through a shot. The simulation steps on a clock of its own, and each frame is shaped
// between two of its steps, so the frame rate has no say in what happens. With a store, each step
// is a tick of a journal.
#pragma once

#include "base/journal.h"
#include "effects/plates/simulation.h"
#include "effects/plates/subject.h"

typedef struct ens_playback {
    ens_plates_subject subject;
    const ens_settings *settings;
    const ens_shot *shot;
    ens_plates *plates;
    double rate;
    // The rest is its own.
    ens_journal *journal; // or NULL
    int64_t steps_done;
    double ridden_time; // of the pose that the plates are on
    // In that pose. A mirrored skin is inside out, so the plates ride its mirror image.
    bool is_hidden, is_mirrored;
    bool was_hidden;  // at the latest step, so that the next one settles at once
    double owed_time; // of a replayed step whose pose the front is yet to be given; else NaN
} ens_playback;

extern const ens_affine ens_plates_mirror;

// It must stay where it is from then on.
ensue_status ens_playback_begin(ensue_context *context, ens_arena *arena, ens_playback *play);
// Simulates up to or past `time`, puts the plates on its pose, and says where in the step it lies.
ensue_status ens_playback_seek(ensue_context *context, ens_playback *play, double time,
                               float *share);
