// Everything that `ensue contact` can be told.
#pragma once

#include "base/parameters.h"
#include "effects/contact/flesh.h"

// What stands in for a collider's object. The primitives follow in the order of ensue_shape.
typedef enum ens_stand_in {
    ENS_AS_MESH,
    ENS_AS_PRIMITIVE,
    ENS_AS_GROUND = ENS_AS_PRIMITIVE + ENSUE_SHAPE_CYLINDER + 1
} ens_stand_in;

typedef struct ens_contact_options {
    ensue_collider_settings collider;
    ensue_contact_settings skin;

    ens_names skins, colliders, containers, parts, carried;
    int stand_in, smoothing;
    double ground;
    ens_map ground_map;
    ens_d3 ground_size, ground_centre;
    ens_map maps[ENS_FLESH_MAPS];
    bool show_colliders;
} ens_contact_options;

extern const ens_parameter_table ens_contact_parameters;

// Checks a host's settings and fills the first two members, with defaults for what it left out.
ensue_status ens_contact_options_take(ensue_context *context,
                                      const ensue_collider_settings *collider,
                                      const ensue_contact_settings *skin,
                                      ens_contact_options *options);
