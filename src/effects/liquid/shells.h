// Parts of the surface that should not be there.
#pragma once

#include "effects/liquid/moment.h"
#include "volume/surfacing.h"

// Removes specks, bubbles, and the blobs that morphing has cut off from the liquid that held them
// up. The surface is in grid space.
ensue_status ens_drop_stray_shells(const ens_liquid_rules *rules, const ens_moment *moment,
                                   const ens_bvh *exposed, ens_surface *surface);
