// A disk cache that lets simulated objects be posed at any time, in any order.
#pragma once

#include "scene/scene.h"
#include "scene/shot.h"

// Replaces the scene's forward-only objects. Each of the shot's samples is simulated once, when
// first needed, and kept in a temporary file. Between samples rigid and deforming objects are
// blended and changing ones move by their vx, vy and vz; beyond them the nearest holds.
ensue_status ens_scene_spool(ens_arena *arena, const ens_shot *shot, ens_scene *scene);
