// Pieces that are shut inside others. Hulls cannot stand for a cavity, so a core rides with the
// piece around it until that is cut again.
#pragma once

#include "effects/chop/motion/actor.h"

// Call when pieces may have come or gone.
ensue_status ens_cores_update(ens_simulation *sim);
