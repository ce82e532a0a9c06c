// The plates' outlines, on which they collide: loops of nodes, each with an edge to the next.
//
// Every edge knows the edge that faces it at rest. Contacts are found by walking on from there, so
// only plates that are near along the skin can ever meet.
#pragma once

#include "effects/plates/rider.h"

typedef struct ens_outline_links {
    uint32_t plate, previous, next;
    uint32_t across; // the node whose edge faces this one's; ENS_NONE at an open border
} ens_outline_links;

typedef struct ens_outlines {
    uint32_t count;
    uint32_t *first; // node of each plate, and then their total
    ens_outline_links *links;
    ens_plate_point *points; // they retreat as chips are lost
    float (*levers)[2];      // weights that give the slope of a value across the plate
    ens_spot *on_skin;       // in the latest pose
} ens_outlines;

ensue_status ens_outlines_create(ens_arena *arena, const ens_pattern *pattern,
                                 const ens_statue *statue, const ens_posed_skin *rest,
                                 ens_outlines *outlines);

// Reads the skin along a plate's outline, and fills the misfit and curve of a fit that has its
// frame.
void ens_outline_feel(ens_outlines *outlines, const ens_statue *statue,
                      const ens_posed_skin *surface, uint32_t plate, ens_plate_fit *fit);
