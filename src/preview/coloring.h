// Showing a field in place of the materials.
#pragma once

#include "base/text.h"
#include "geometry/mesh.h"
#include "preview/canvas.h"

typedef struct ens_coloring {
    const char *field; // as the user spelled it; NULL shows the materials
    // From the meshes noted so far:
    const char *name; // the attribute's own; NULL until one is found
    ens_role role;
    double low, high;
    ens_names others; // the fields that could have been meant
} ens_coloring;

// What one mesh is painted by.
typedef struct ens_paint {
    const ens_attribute *field;  // NULL where the mesh lacks it
    const ens_attribute *pieces; // only for `separation`, which marks the skin under the plates
    bool is_separation;
} ens_paint;

// Widens the range to hold this mesh's values.
ensue_status ens_coloring_note(ens_arena *arena, ens_coloring *coloring, const ens_mesh *mesh);
// Fails, listing what there is, if no mesh had the field.
ensue_status ens_coloring_check(ensue_context *context, const ens_coloring *coloring);

ens_paint ens_coloring_paint(const ens_coloring *coloring, const ens_mesh *mesh);
// The colour within a face, at the given weights of three of its corners.
ens_v3 ens_paint_color(const ens_coloring *coloring, const ens_paint *paint, const ens_mesh *mesh,
                       uint32_t face, const uint32_t corners[3], const float weights[3]);

void ens_draw_legend(const ens_coloring *coloring, ens_canvas *canvas);
