// Splits a solid into closed pieces along sheets.
#pragma once

#include "geometry/mesh.h"

typedef struct ens_cutter ens_cutter;

typedef struct ens_cutter_setup {
    const char *name;        // of the food, for messages
    const ens_mesh *food;    // any polygons; holes are closed, with a warning. It must last.
    int32_t inside_material; // the label that cut faces get
    double detail;           // spacing of the points inside cut faces; NaN chooses it, 0 adds none
    double kerf;             // the thickness that each sheet takes away
} ens_cutter_setup;

// The mesh is in the food's space, with the food's attributes and chop's fields but for "piece".
typedef struct ens_cut_piece {
    ens_mesh mesh;
    const uint32_t *face_sheets; // which sheet made each face, counting all so far; or ENS_NONE
    uint32_t parent;             // the piece that it was cut from, or ENS_NONE
    bool replaced;               // by the pieces whose parent it is
} ens_cut_piece;

// The fields on a piece's points.
enum {
    ENS_SURFACE_DISTANCE,
    ENS_CENTROID_DISTANCE,
    ENS_FIRST_REST,
    ENS_CUT_FIELDS = ENS_FIRST_REST + 3
};
extern const char *const ens_cut_field_names[ENS_CUT_FIELDS];

// What one sheet did.
typedef struct ens_cut {
    double area;   // of one side of the new cut faces; 0 when it cut nothing
    ens_d3 centre; // of those faces
} ens_cut;

// The cutter and its pieces live in `arena`. It starts with the whole food as piece 0.
ensue_status ens_cutter_create(ensue_context *context, ens_arena *arena,
                               const ens_cutter_setup *setup, ens_cutter **cutter);

// Cuts all current pieces by each sheet in turn, then lists the results after the existing pieces.
// A sheet is an open surface in the food's space that does not cross itself. It cuts only where it
// lies: a sheet that ends inside a piece leaves a slit, so that piece gets a single successor.
// `cuts` receives one entry a sheet. After ENSUE_BAD_INPUT nothing has changed.
ensue_status ens_cutter_cut(ens_cutter *cutter, const ens_mesh *sheets, size_t count,
                            ens_cut *cuts);

// The same for one current piece alone, as when the pieces have moved apart and the knife meets
// each in a different place.
ensue_status ens_cutter_cut_piece(ens_cutter *cutter, uint32_t piece_index, const ens_mesh *sheets,
                                  size_t count, ens_cut *cuts);

// Every piece that there has been. The entries move at the next cut; their meshes' arrays stay.
uint32_t ens_cutter_piece_count(const ens_cutter *cutter);
const ens_cut_piece *ens_cutter_piece(const ens_cutter *cutter, uint32_t index);
