// One edge's way through the food, and the surface that it leaves. All is in the food's rest space.
#pragma once

#include "effects/chop/sheet.h"
#include "effects/chop/strokes.h"
#include "effects/chop/wake.h"

typedef enum ens_pass_kind {
    ENS_PASS_STROKE, // of a blade, a wire or a closed edge
    ENS_PASS_SHRED,  // of one tooth of a grater
    ENS_PASS_PEEL,   // round turning food
    ENS_PASS_BLOW,   // that shatters
} ens_pass_kind;

typedef struct ens_pass {
    ens_pass_kind kind;
    const ens_mover *knife;
    const ens_blade *blade; // NULL for a blow
    ens_stroke stroke;

    ens_sheets sheets; // none if it misses the food, and then nothing below is set
    ens_wake wake;     // empty for a blow
    double entered;    // when the edge first touches the food
    double time;       // by which it has cut all that it will
    bool through;      // the edge came out at the far side all along
    // Of the blade at that time. For a shred or a peel, it points to the side that comes off.
    ens_d3 normal;

    // A blow has these in place of sheets, since its cracks depend on the pieces that it finds.
    ens_d3 place, velocity;
} ens_pass;

typedef ENS_LIST(ens_pass) ens_passes;

static inline bool ens_pass_meets(const ens_pass *pass) {
    return pass->sheets.count || pass->kind == ENS_PASS_BLOW;
}
