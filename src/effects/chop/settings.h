// Chop's flags.
#pragma once

#include "base/parameters.h"

typedef enum ens_chop_until { ENS_CHOP_UNTIL_CUT, ENS_CHOP_UNTIL_REST } ens_chop_until;
typedef enum ens_chop_stage {
    ENS_STAGE_ALL,
    ENS_STAGE_CUT,
    ENS_STAGE_SIMULATE,
    ENS_STAGE_SHADE
} ens_chop_stage;
typedef enum ens_chop_edges { ENS_EDGES_AUTO, ENS_EDGES_ONE, ENS_EDGES_ALL } ens_chop_edges;
typedef enum ens_chop_technique {
    ENS_TECHNIQUE_AUTO,
    ENS_TECHNIQUE_SLICE,
    ENS_TECHNIQUE_PEEL,
    ENS_TECHNIQUE_SHATTER
} ens_chop_technique;
typedef enum ens_inside {
    ENS_INSIDE_AUTO,
    ENS_INSIDE_PLAIN,
    ENS_INSIDE_APPLE,
    ENS_INSIDE_CARROT,
    ENS_INSIDE_CHEESE,
    ENS_INSIDE_CITRUS,
    ENS_INSIDE_CUCUMBER,
    ENS_INSIDE_MEAT,
    ENS_INSIDE_ONION,
    ENS_INSIDE_TOMATO
} ens_inside;
typedef enum ens_chop_hold { ENS_HOLD_LARGEST, ENS_HOLD_NONE } ens_chop_hold;
typedef enum ens_knife_action {
    ENS_KNIFE_COLLIDES,
    ENS_KNIFE_PUSHES,
    ENS_KNIFE_BOTH
} ens_knife_action;

// The parameter table says what each means. NaN and NULL leave the choice to the effect.
typedef struct ens_chop_settings {
    ens_names food, knife, colliders, surfaces;
    ens_chop_until until;
    ens_chop_stage stage;

    ens_d3 direction;
    const char *edge;
    ens_chop_edges edges;
    ens_chop_technique technique;
    double jitter, cut_through, follow, kerf;
    int shards;
    double shard_focus, shard_roughness, blow;
    double detail;

    ens_inside inside;
    ens_d3 inside_color, inside_axis;
    const char *inside_ramp;
    ens_map inside_picture;
    double inside_roughness;
    int inside_resolution;
    int subdivide_pieces;

    double give, bend, curl, twist;

    ens_chop_hold hold;
    ens_d3 hold_at;
    ens_knife_action knife_action;
    ens_d3 push, spin;
    double variation;
    double friction, bounce, density;
    bool floor;
    double ground;
    double life_size;

    bool recut;
    int max_pieces;
    double stick, stick_time, stick_size;
    ens_names pins;
    const char *guide;
    double blend;

    bool show_cuts;
} ens_chop_settings;

extern const ens_parameter_table ens_chop_parameters;

typedef ENS_LIST(double) ens_numbers;

// Reads numbers parted by commas, colons or spaces. Fails, showing `example`, unless they make at
// least two groups of `group`.
ensue_status ens_chop_read_list(ensue_context *context, ens_arena *arena, const char *flag,
                                const char *text, size_t group, const char *example,
                                ens_numbers *numbers);
