// A statue in motion. The plain-array API and the effect are both thin layers over this.
#pragma once

#include "effects/plates/chips.h"
#include "effects/plates/collide.h"
#include "effects/plates/front.h"

// What only the steps need to know of a plate.
typedef struct ens_plate_memory {
    ens_lanes origin;      // of its fit, a step ago
    float stretch, misfit; // when the skin was last seen to move
    float strain;
    bool is_opening;
    bool has_cracked, is_deformed, is_restless; // in the latest step
} ens_plate_memory;

typedef struct ens_plates {
    ensue_context *context;
    const char *name; // of the skin, for messages
    ens_statue statue;
    ens_mesh sample; // of the skin's triangles at rest, to tell a mirrored pose by
    ens_front front;
    ens_posed_skin surface;
    ens_outlines outlines;
    ens_crowd crowd;
    ens_chips chips;

    ensue_plates_settings settings; // of the latest pose; its arrays are not to be read
    ensue_plates_settings stepped_with;
    ens_plate_fit *fits; // to the latest pose
    ens_plate_state *states, *states_before;
    ens_plate_memory *memories;
    float usual_slide;
    double still_for;        // seconds since the skin last changed its shape
    _Atomic uint32_t *sinks; // for ens_plates_shape
} ens_plates;

// It lives in `arena`, and keeps nothing of `setup` but the name.
ensue_status ens_plates_create(ensue_context *context, ens_arena *arena,
                               const ens_pattern_setup *setup, ens_plates **plates);

// Puts the plates on a pose of the skin, without moving the simulation on.
ensue_status ens_plates_ride(ens_plates *plates, const ens_v3 *points,
                             const ensue_plates_settings *settings);

// Simulates up to a pose, and leaves the plates on it. With 0 seconds they settle there at once.
// `time` is for the events; with NaN there are none, as a host that never reads them would pile
// them up.
ensue_status ens_plates_step(ens_plates *plates, const ens_v3 *points,
                             const ensue_plates_settings *settings, double seconds, double time);
