// The flags of `ensue plates`.
#pragma once

#include "base/parameters.h"
#include <ensue/plates.h>

typedef enum ens_pattern_kind {
    ENS_PATTERN_AUTO,
    ENS_PATTERN_MOTION,
    ENS_PATTERN_MATERIALS,
    ENS_PATTERN_UV_ISLANDS,
    ENS_PATTERN_PARTS,
    ENS_PATTERN_SEAMS,
} ens_pattern_kind;

typedef enum ens_plates_look {
    ENS_LOOK_SKIN,
    ENS_LOOK_BRONZE,
    ENS_LOOK_STONE,
    ENS_LOOK_CLAY,
    ENS_LOOK_ICE,
} ens_plates_look;

typedef enum ens_plates_stage { ENS_UNTIL_PATTERN, ENS_UNTIL_MOTION } ens_plates_stage;

typedef struct ens_plates_flags {
    ensue_plates_settings shared; // with the plain-array API
    const char *preset;
    ens_names skin, curves, pieces, colliders;
    ens_pattern_kind pattern;
    ens_map regions, lines, density, rigidity, front;
    ens_plates_look look;
    ens_plates_stage until;
    double rate;
} ens_plates_flags;

extern const ens_parameter_table ens_plates_parameters;

// The flags at a frame, with `shared` complete but for its arrays, seed and gravity.
ensue_status ens_plates_flags_at(const ens_settings *settings, double frame, ens_arena *arena,
                                 ens_plates_flags *flags);
