// The food while it is being cut: closed triangle meshes that a cut changes only where it passes.
//
// Each vertex has two positions. `at` is where it is, and goes to the output. `grid` is on an
// integer grid, and makes every decision, exactly. The two differ by rounding and by a gap: the two
// walls of a cut coincide in `at`, but stand a hair apart on the grid, so that later cuts see them
// in a definite order.
#pragma once

#include "geometry/cdt.h"
#include "geometry/discs.h"
#include "geometry/predicates.h"
#include "geometry/repair.h"
#include "geometry/triangulate.h"

// Lengths in hairs, a hair being a millionth of the food's size, or more if its floats are coarser.
enum {
    ENS_GAP_HAIRS = 1,    // each wall of a cut stands back this far on the grid
    ENS_SNAP_HAIRS = 4,   // new points this close together become one
    ENS_FLUSH_HAIRS = 8,  // a face this close to a sheet lies in it...
    ENS_YIELD_HAIRS = 12, // ...and stands back this far, so that the sheet misses it
    ENS_DRIFT_HAIRS = 32, // the most that `grid` ever differs from `at`, along each axis
    ENS_REACH_HAIRS = 64, // boxes and planes from `at` hold `grid` when widened by this
};

typedef struct ens_cut_vertex {
    ens_d3 at;
    ens_i3 grid;
    uint32_t anchor; // the nearest of the food's own triangles; ENS_NONE until it is looked for
    float depth;     // the distance to it
} ens_cut_vertex;

// Triangle t has the half-edges 3t to 3t + 2, each starting at its vertex.
typedef struct ens_cut_triangle {
    uint32_t vertices[3], twins[3];
    uint32_t source; // the food's own triangle that it is part of, or their count plus its wall
    uint32_t body;   // ENS_NONE once it is replaced
} ens_cut_triangle;

// A flat part of one side of a cut.
typedef struct ens_wall {
    ens_v3 normal; // out of the food
    uint32_t sheet;
    bool is_waste; // the food behind it is within a kerf
    ens_v3 u, v;   // texture coordinates for a metre in each direction
} ens_wall;

// Triangles that were made together, with a tree over them once a search has needed one.
typedef struct ens_layer {
    uint32_t first, count;
    ens_box box;
    ens_bvh tree; // its items count from `first`
} ens_layer;

typedef struct ens_cut_solid {
    ensue_context *context;
    ens_arena *arena;
    ens_repaired food;
    ens_triangles food_triangles; // they are also the first of `triangles`
    ens_disc_tree skin;           // over those
    ens_box box;
    ens_d3 centroid;
    ens_d3 grid_origin;
    double grid_scale;      // grid units to a metre
    double hair;            // metres
    double spacing;         // metres between the points of a wall; 0 for no more than it needs
    double kerf;            // metres
    const bool *is_exposed; // for each body, whether sheets cut it just now; NULL for all

    bool *is_shaved; // for each of the food's triangles: part of it went with something too thin to
                     // keep

    ENS_LIST(ens_cut_vertex) vertices;
    ENS_LIST(ens_cut_triangle) triangles;
    ENS_LIST(ens_wall) walls;
    ENS_LIST(ens_layer) layers;
    uint32_t layered_count; // of triangles
} ens_cut_solid;

// Repairs the food. The next two then finish the solid, and may run side by side.
ensue_status ens_cut_solid_create(ensue_context *context, ens_arena *arena, const char *name,
                                  const ens_mesh *food, ens_cut_solid *solid);
// Makes the whole food its first layer, which has no tree yet, and warns of what the repair took.
ensue_status ens_cut_solid_fill(ens_cut_solid *solid, const char *name);
// Builds `skin`, whose BVH is also the tree for that layer.
ensue_status ens_cut_solid_index(ens_arena *arena, ens_cut_solid *solid);

// Makes a layer of the next `count` triangles that are in none yet.
ensue_status ens_cut_solid_add_layer(ens_cut_solid *solid, uint32_t count, ens_box box);
// The same for all that are left.
ensue_status ens_cut_solid_close_layers(ens_cut_solid *solid);
// Removes edges and triangles with no size, and splits edges that join the same two vertices,
// among the triangles from `first` on. The surface does not move.
ensue_status ens_cut_solid_tidy(ens_cut_solid *solid, uint32_t first);

static inline bool ens_is_exposed(const ens_cut_solid *solid, uint32_t body) {
    return body != ENS_NONE && (!solid->is_exposed || solid->is_exposed[body]);
}

// For a triangle of something that is too thin to keep.
static inline void ens_shave_off(ens_cut_solid *solid, uint32_t triangle) {
    ens_cut_triangle *gone = &solid->triangles.at[triangle];
    gone->body = ENS_NONE;
    if (gone->source < solid->food_triangles.count)
        solid->is_shaved[gone->source] = true;
}

// A point in grid units, unrounded.
static inline ens_d3 ens_to_grid(const ens_cut_solid *solid, ens_d3 at) {
    return d3_scale(d3_sub(at, solid->grid_origin), solid->grid_scale);
}

static inline ens_d3 ens_from_grid(const ens_cut_solid *solid, ens_d3 grid) {
    return d3_madd(solid->grid_origin, grid, 1 / solid->grid_scale);
}

static inline ens_d3 ens_grid_real(ens_i3 p) { return d3((double)p.x, (double)p.y, (double)p.z); }
static inline ens_i3 ens_grid_round(ens_d3 p) {
    return (ens_i3){llrint(p.x), llrint(p.y), llrint(p.z)};
}

// The grid point nearest to `wanted` that has not drifted too far from `at`.
ens_i3 ens_grid_near(const ens_cut_solid *solid, ens_d3 at, ens_d3 wanted);

static inline uint32_t ens_edge_vertex(const ens_cut_solid *solid, uint32_t edge) {
    return solid->triangles.at[edge / 3].vertices[edge % 3];
}

static inline ens_d3 ens_edge_start(const ens_cut_solid *solid, uint32_t edge) {
    return solid->vertices.at[ens_edge_vertex(solid, edge)].at;
}

static inline uint32_t ens_edge_twin(const ens_cut_solid *solid, uint32_t edge) {
    return solid->triangles.at[edge / 3].twins[edge % 3];
}

// The next half-edge that leaves the same vertex.
static inline uint32_t ens_edge_around(const ens_cut_solid *solid, uint32_t edge) {
    return ens_next_edge(ens_edge_twin(solid, edge));
}

static inline void ens_edges_join(ens_cut_solid *solid, uint32_t a, uint32_t b) {
    solid->triangles.at[a / 3].twins[a % 3] = b;
    solid->triangles.at[b / 3].twins[b % 3] = a;
}

// At right angles to the triangle, and twice as long as its area.
static inline ens_d3 ens_triangle_normal(const ens_cut_solid *solid, uint32_t triangle) {
    ens_d3 a = ens_edge_start(solid, 3 * triangle);
    return d3_cross(d3_sub(ens_edge_start(solid, 3 * triangle + 1), a),
                    d3_sub(ens_edge_start(solid, 3 * triangle + 2), a));
}

static inline ens_box ens_triangle_box(const ens_cut_solid *solid, uint32_t triangle) {
    ens_box box = box_empty();
    for (uint32_t k = 0; k < 3; k++)
        box = box_with(box, to_v3(ens_edge_start(solid, 3 * triangle + k)));
    return box;
}

// A piece's triangles lie scattered among the others', and waiting for each in turn would take
// longer than the work on it. Call this at each place of a list.
static inline void ens_prefetch_ahead(const ens_cut_solid *solid, const uint32_t *triangles,
                                      size_t place, size_t count) {
    enum { AHEAD = 16 };
    if (place + 2 * AHEAD >= count)
        return;
    __builtin_prefetch(&solid->triangles.at[triangles[place + 2 * AHEAD]]);
    for (int k = 0; k < 3; k++)
        __builtin_prefetch(
            &solid->vertices.at[solid->triangles.at[triangles[place + AHEAD]].vertices[k]]);
}

// NULL for a triangle of the food's own surface.
static inline const ens_wall *ens_triangle_wall(const ens_cut_solid *solid, uint32_t triangle) {
    uint32_t source = solid->triangles.at[triangle].source;
    return source < solid->food_triangles.count
               ? NULL
               : &solid->walls.at[source - solid->food_triangles.count];
}
