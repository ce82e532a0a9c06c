// The liquid's parameters, and what they come to on one grid.
#pragma once

#include "base/parameters.h"
#include <ensue/liquid.h>

// The table's struct: the public settings, then what only a scene has.
typedef struct ens_liquid_options {
    ensue_liquid_settings settings;
    const char *preset;
    ens_names character, collider;
    ens_map coat_map, emission_map, viscosity_map, morph;
    int preroll, checkpoint_every;
    double tint[3], roughness, clarity, carry_color;
} ens_liquid_options;

extern const ens_parameter_table ens_liquid_parameters;

// A host's struct of any version, as a whole one of ours with every value checked.
ensue_status ens_liquid_settings_import(ensue_context *context, const ensue_liquid_settings *given,
                                        ensue_liquid_settings *settings);
