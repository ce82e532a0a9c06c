// A piece of the solid as a mesh of its own.
#pragma once

#include "effects/chop/cutter/solid.h"

// Where a piece's mesh came from, kept until its attributes are filled in.
typedef struct ens_piece_sources {
    uint32_t *point_edges;  // a half-edge that leaves each point
    uint32_t *corner_edges; // the half-edge that leaves each corner
} ens_piece_sources;

// `triangles` are whole shells. `edge_points` has an entry for each of the solid's half-edges, to
// work in. Faces of the food that no cut has touched come out whole.
ensue_status ens_extract_shape(ens_arena *arena, const ens_cut_solid *solid,
                               const uint32_t *triangles, uint32_t count, uint32_t *edge_points,
                               ens_mesh *mesh, ens_piece_sources *sources);

// See ens_cut_piece. NULL when memory runs out.
uint32_t *ens_extract_face_sheets(ens_arena *arena, const ens_cut_solid *solid,
                                  const ens_piece_sources *sources, const ens_mesh *mesh);

// Finds the anchor and depth of the vertices from `first` on that have none.
ensue_status ens_measure_depths(ens_cut_solid *solid, uint32_t first);

// Where a shaving too thin to keep has come off, the wall under it is the outside again. Takes a
// wall's triangle whose depths are known, and the body of the uncut food that it is part of.
void ens_restore_skin(ens_cut_solid *solid, uint32_t triangle, uint32_t origin);

// Gives the mesh the food's attributes and chop's fields.
ensue_status ens_extract_attributes(ens_arena *arena, const ens_cut_solid *solid,
                                    const ens_piece_sources *sources, int32_t inside_material,
                                    ens_mesh *mesh);
