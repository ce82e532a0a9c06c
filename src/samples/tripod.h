// A camera that stands still.
#pragma once

#include "scene/scene.h"

// `field_of_view` is vertical, in radians, and `aspect` is width over height.
ensue_status ens_add_still_camera(ens_arena *arena, ens_d3 position, ens_quat rotation,
                                  double field_of_view, double aspect, ens_scene *scene);
