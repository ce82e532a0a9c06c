// Where a plate will crumble: round bites out of its edge.
#pragma once

#include "effects/plates/sheet.h"

// Cuts chips into the edges of a split sheet's regions. Region r becomes the regions from
// first_shard[r], which is its core, to first_shard[r + 1] - 1.
ensue_status ens_bite_chips(uint64_t seed, ens_sheet *sheet, uint32_t *first_shard);
