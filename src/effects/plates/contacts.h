// Where the outlines touch. Each gap is measured in the plane of the surface at that place, and is
// given as a linear function of the two plates' offsets.
#pragma once

#include "effects/plates/outline.h"

typedef struct ens_plate_contact {
    ens_lanes own_slope, other_slope; // of the gap, by each plate's offset
    float gap;     // with no offsets, at the end of the step; negative for an overlap
    float closing; // how much of the gap the skin took away during the step
    uint32_t other, node;
    float stiffness, last_gap; // for the solver
} ens_plate_contact;

// An edge of an outline, in the world.
typedef struct ens_placed_edge {
    ens_lanes at, along, outward;
    float per_length_squared;
} ens_placed_edge;

typedef struct ens_placed_plate {
    ens_frame frame;
    ens_lanes offset;
    // The slope of a gap by the offset, for each component of its normal and of that one's moment.
    ens_lanes by_push[3], by_moment[3];
} ens_placed_plate;

typedef struct ens_contacts {
    const ens_statue *statue;
    const ens_outlines *outlines;
    ens_placed_plate *plates;
    ens_placed_edge *edges, *edges_before;
    float *rest_gaps; // of each node: what simplifying the outlines left, and is not to count
    // A plate's own contacts start at ENS_NODE_CONTACTS times its first node.
    ens_plate_contact *all;
    uint32_t *counts;
} ens_contacts;

enum { ENS_NODE_CONTACTS = 3 };

// Starts with the plates at rest. The statue and the outlines are borrowed.
ensue_status ens_contacts_create(ens_arena *arena, const ens_statue *statue,
                                 const ens_outlines *outlines, ens_contacts *contacts);

// Makes the placed outlines those of the step before.
void ens_contacts_begin_step(ens_contacts *contacts);
void ens_contacts_place(ens_contacts *contacts, uint32_t plate, const ens_plate_fit *fit,
                        const ens_plate_state *state);
// Once all are placed. Plates whose `mobility` is 0 do not meet each other.
void ens_contacts_find(ens_contacts *contacts, uint32_t plate, const float *mobility);

static inline ens_plate_contact *ens_contacts_of(const ens_contacts *contacts, uint32_t plate) {
    return &contacts->all[ENS_NODE_CONTACTS * (size_t)contacts->outlines->first[plate]];
}
