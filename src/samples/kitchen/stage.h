// Props, their performances and a camera, as an ordinary keyframed scene.
#pragma once

#include "scene/scene.h"

typedef ens_trs (*ens_move_fn)(double seconds);

typedef struct ens_kitchen_role {
    ens_object *object;
    ens_move_fn move; // NULL leaves it where it is
} ens_kitchen_role;

// The camera looks at `subject` from `distance`, turned `round` from +z and raised, in radians.
typedef struct ens_kitchen_view {
    ens_d3 subject;
    double round, raised, distance;
} ens_kitchen_view;

ensue_status ens_kitchen_stage(ensue_context *context, ens_arena *arena,
                               const ens_kitchen_role *roles, uint32_t role_count,
                               ens_kitchen_view view, double seconds, ens_scene *scene);
