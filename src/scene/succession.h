// Objects that take one another's place, as a chop's pieces do.
#pragma once

#include "scene/scene.h"
#include "scene/shot.h"

// For an effect whose subject must keep its parts all through the shot. Gives `parts` without those
// that never show, and without those that vanish as others appear. Those others then always show,
// wherever they are while they wait.
ensue_status ens_lasting_parts(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                               const ens_shot *shot, const ens_objects *parts,
                               ens_objects *lasting);
