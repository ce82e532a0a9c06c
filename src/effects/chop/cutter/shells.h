// The connected shells that a piece has fallen into, and which of them still belong together.
#pragma once

#include "effects/chop/cutter/solid.h"

typedef struct ens_shell {
    uint32_t *triangles;
    uint32_t count;
    uint32_t body; // that it was part of
    double volume, area;
    ens_box box;
    bool is_cut;   // it has walls
    bool is_waste; // it lies within a kerf
    // Set by ens_bond_shells:
    uint32_t piece; // counted from 0 among these shells
    uint32_t host;  // the shell that it is a cavity in, or else itself
} ens_shell;

typedef ENS_LIST(ens_shell) ens_shells;

// The shells that the living among `triangles` make up. Both those and each shell's are in rising
// order.
ensue_status ens_find_shells(ens_arena *arena, const ens_cut_solid *solid,
                             const uint32_t *triangles, size_t count, ens_shells *shells);
// Fills in their volume, area, box, is_cut and is_waste.
ensue_status ens_measure_shells(const ens_cut_solid *solid, ens_shells *shells);

// Whether it is too thin to have a volume in the output's floats.
static inline bool ens_shell_is_flat(const ens_cut_solid *solid, const ens_shell *shell) {
    return 2 * fabs(shell->volume) <= ENS_SNAP_HAIRS * solid->hair * shell->area;
}

typedef struct ens_bonding {
    uint32_t piece_count;
    bool is_severed; // a sheet came between two shells that are near enough to stay together
} ens_bonding;

// Shells of different bodies that overlap make one piece. A shell also goes with a larger one that
// it nearly touches, unless `sheets` part them, and one that has no volume of its own with the
// nearest that has.
ensue_status ens_bond_shells(const ens_cut_solid *solid, const ens_bvh *sheets, ens_shells *shells,
                             ens_bonding *bonding);
