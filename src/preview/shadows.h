// How much of the key light and of the room reaches a point.
//
// The directions are shared out among pixels (Keller and Heidrich, "Interleaved Sampling"): any
// block of three by three holds one evenly spread set, and six by six a finer one. The pattern is
// fixed to the screen, so what does not move does not flicker.
#pragma once

#include "preview/studio.h"
#include "preview/tracer.h"

enum {
    ENS_BLOCK_SIDE = 3,
    ENS_BLOCK_CELLS = ENS_BLOCK_SIDE * ENS_BLOCK_SIDE,
    ENS_PATTERN_SIDE = 2 * ENS_BLOCK_SIDE,
    ENS_PATTERN_BLOCKS = 4,
    ENS_PATTERN_CELLS = ENS_PATTERN_BLOCKS * ENS_BLOCK_CELLS,
};

// Cells are numbered block after block. The pixel may be a little outside the picture.
static inline int ens_pattern_cell(int x, int y) {
    x = (x + ENS_PATTERN_SIDE) % ENS_PATTERN_SIDE;
    y = (y + ENS_PATTERN_SIDE) % ENS_PATTERN_SIDE;
    const int block = y / ENS_BLOCK_SIDE * 2 + x / ENS_BLOCK_SIDE;
    return block * ENS_BLOCK_CELLS + y % ENS_BLOCK_SIDE * ENS_BLOCK_SIDE + x % ENS_BLOCK_SIDE;
}

typedef struct ens_light_sample {
    ens_v3 to_key;
    ens_v3 to_sky; // about a normal along z, spread by the cosine
    float reach;   // of the sky ray; they differ, so that occlusion fades with distance
} ens_light_sample;

typedef enum ens_ray_count {
    ENS_FEW_RAYS = ENS_PACKET / 2,
    ENS_MANY_RAYS = 2 * ENS_PACKET
} ens_ray_count;

typedef struct ens_light_pattern {
    int rays;                                                // of each kind, in one cell
    ens_light_sample *samples;                               // cell after cell
    ens_light_sample few[ENS_FEW_RAYS], many[ENS_MANY_RAYS]; // whole sets, for points on their own
} ens_light_pattern;

// All that rays need to know of one frame.
typedef struct ens_set {
    const ens_stage *stage;
    const ens_tracer *tracer;
    const ens_studio *studio;
    const ens_light_pattern *pattern;
    const struct ens_floor_map *floor_map; // NULL unless something shows the floor clearly
} ens_set;

typedef struct ens_exposure {
    ens_v3 key, sky; // the share of each colour that arrives
} ens_exposure;

typedef struct ens_probe {
    ens_v3 origin, normal, facet_normal;
} ens_probe;

ensue_status ens_light_pattern_create(ens_arena *arena, const ens_studio *studio, int rays,
                                      ens_light_pattern *pattern);

// Up to ENS_PACKET points, each with the rays of one cell.
void ens_expose_together(const ens_set *set, int cell, const ens_probe *probes, int count,
                         ens_exposure *exposures);
// One point, with one ray of each kind.
ens_exposure ens_expose_once(const ens_set *set, const ens_probe *probe, ens_light_sample sample);
// One point, with `rays` of each kind.
ens_exposure ens_expose_alone(const ens_set *set, const ens_probe *probe, ens_ray_count rays);

ens_probe ens_floor_probe(const ens_set *set, float x, float z);
// Where a ray from above meets the floor; false if it does not.
bool ens_probe_floor(const ens_set *set, ens_ray ray, ens_probe *probe);
// False when no ray from this point of the floor could hit anything.
bool ens_floor_may_be_shaded(const ens_set *set, ens_v3 point);

// Two unit vectors at right angles to each other and to a unit normal. After Duff and others,
// "Building an Orthonormal Basis, Revisited", but with the seam facing down, where few see it.
static inline void ens_tangent_frame(ens_v3 normal, ens_v3 *first, ens_v3 *second) {
    const float sign = normal.y < -0.9f ? -1.0f : 1.0f;
    const float a = -1 / (sign + normal.y), b = normal.z * normal.x * a;
    *first = v3(sign * b, -sign * normal.z, 1 + sign * normal.z * normal.z * a);
    *second = v3(sign + normal.x * normal.x * a, -normal.x, b);
}
