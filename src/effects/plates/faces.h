// The faces of the result: each shard's outside, underside and walls, and then the skin beneath.
#pragma once

#include "effects/plates/statue.h"

// Fills the statue's `result` and its shards' corners.
ensue_status ens_statue_add_faces(ens_arena *arena, const ens_pattern *pattern, ens_statue *statue);
