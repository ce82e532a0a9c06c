// Distances along a surface of triangles, by fast marching (Kimmel and Sethian 1998) with the
// circular fronts of Novotni and Klein (2002). They are exact on a flat sheet seen from one point,
// and short by up to an edge where a front has gone round a body and closes on itself.
// A march costs time only where it reaches, however large the mesh is.
#pragma once

#include "geometry/rings.h"

// Distances from the sources so far. For one thread at a time; read it, but do not write to it.
typedef struct ens_geodesic {
    const ens_rings *mesh;
    float *distance;  // of each point; INFINITY where no march has reached
    uint32_t *source; // of each reached point, the source point that is nearest
    // The points whose distances the last march lowered, each once and about nearest first.
    uint32_t *reached, reached_count;

    uint32_t *touched, touched_count; // all that ens_geodesic_clear has to undo
    uint32_t *heap, heap_count;
    uint32_t *place; // of each point in the heap
    bool from_region;
} ens_geodesic;

// `mesh` must last as long as the field. Nothing is allocated after this.
ensue_status ens_geodesic_create(ens_arena *arena, const ens_rings *mesh, ens_geodesic *field);
// Forgets all sources.
void ens_geodesic_clear(ens_geodesic *field);

// Adds sources, and lowers the distances that they bring within `limit`, which may be INFINITY.
// Several sources in one call are a region, whose front is taken as straight across each triangle;
// add scattered points one at a time. Each starts at its entry in `head_starts`, or 0 for NULL.
void ens_geodesic_march(ens_geodesic *field, const ens_v3 *points, const uint32_t *sources,
                        const float *head_starts, uint32_t source_count, float limit);
