// Where the outlines touch. Each gap is measured in the plane of the surface at that place, and is
// given as a linear function of the two plates' offsets.
#pragma once

#include "effects/plates/outline.h"

// Two plates against each other, as four rows that are solved at once: the deepest touch in each
// third of their seam, and how far they have slipped along it.
enum { ENS_TOUCH_ROWS = 3, ENS_SLIP_ROW = 3 };

typedef struct ens_meeting {
    ens_quartet slopes[2]; // of the gaps, by each plate's offset
    ens_lanes gaps;        // with no offsets, at the end of the step; negative for an overlap
    ens_lanes closing;     // how much of them the skin took away during the step
    ens_lanes stiffness, last_gaps; // for the solver
    uint32_t plates[2];
    uint32_t nodes[ENS_TOUCH_ROWS][2]; // that touch: one of each plate
} ens_meeting;

// A node to test against the other plate of a seam.
typedef struct ens_probe {
    uint32_t node, edge; // the edge that faces it at rest
    uint32_t row;
    float rest_gap; // what simplifying the outlines left, and is not to count
} ens_probe;

typedef struct ens_seam {
    uint32_t plates[2];
    ens_range probes;
    ens_probe grip;   // where the slip is measured
    float grip_along; // its edge, at rest
} ens_seam;

// An edge of an outline, in the world.
typedef struct ens_placed_edge {
    ens_lanes at, along, outward;
    ens_lanes per_along; // `along` over its length squared
} ens_placed_edge;

typedef struct ens_placed_plate {
    ens_frame frame;
    ens_lanes offset;
    ens_lanes
        turns[3]; // the axis that each part of the offset turns it about: it rolls as it slides
} ens_placed_plate;

typedef struct ens_contacts {
    const ens_statue *statue;
    const ens_outlines *outlines;
    uint32_t seam_count;
    ens_seam *seams;
    ens_probe *probes;

    ens_placed_plate *plates;
    ens_placed_edge *edges;
    // Each seam's own, and then one each for a third plate that a node has slid on to.
    ens_meeting *meetings;
    bool *is_close; // of each meeting: it could touch within the step
} ens_contacts;

// Starts with the plates at rest. The statue and the outlines are borrowed.
ensue_status ens_contacts_create(ens_arena *arena, const ens_statue *statue,
                                 const ens_outlines *outlines, ens_contacts *contacts);

void ens_contacts_place(ens_contacts *contacts, uint32_t number, const ens_plate_fit *fit,
                        const ens_plate_state *state);
// Starts to load the edges of a seam.
void ens_contacts_prefetch(const ens_contacts *contacts, uint32_t number);
// Fills the meetings of a seam, once all plates are placed. Those with no `mobility` do not meet
// each other, and with NULL none do.
void ens_contacts_find(ens_contacts *contacts, uint32_t number, const float *mobility);

static inline ens_lanes ens_meeting_gaps(const ens_meeting *meeting, ens_lanes first,
                                         ens_lanes second) {
    return meeting->gaps + quartet_dot(meeting->slopes[0], quartet_all(first)) +
           quartet_dot(meeting->slopes[1], quartet_all(second));
}
