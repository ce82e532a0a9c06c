// What the simulation and the fine pass share: the grid's place in the world, the character and
// colliders, and the settings in the grid's units, which are cells and seconds of the shot.
#pragma once

#include "base/simd.h"
#include "geometry/bvh.h"
#include "geometry/mesh.h"
#include "volume/mesh_distance.h"
#include <ensue/liquid.h>

// The character, or all the colliders. Its points change, and are kept apart.
typedef struct ens_liquid_body {
    uint32_t point_count, triangle_count;
    uint32_t (*triangles)[3];
    const bool *is_open; // for each triangle: whether its shell has a rim
} ens_liquid_body;

// Drops repeated faces, and turns each to agree with its neighbours. `mesh` may be NULL.
ensue_status ens_liquid_body_create(ens_arena *arena, const ens_mesh *mesh, ens_liquid_body *body);

enum { ENS_SKIN, ENS_COLLIDER, ENS_BODIES };

// Fixed at creation, but for a collider whose faces change.
typedef struct ens_liquid_stage {
    ens_d3 origin;     // of grid space, in the world
    double voxel;      // metres
    double true_voxel; // metres, at the size at which the liquid behaves
    float size;        // of the character, in cells
    bool has_ground;   // which is the plane y = ENS_GROUND
    double cross_fade; // seconds, or 0
    uint64_t seed;
    ens_liquid_body bodies[ENS_BODIES];
    double most_area;   // of skin, in cells, that fits in memory
    const ens_v3 *rest; // the skin's points in the pose that the texture is baked from
} ens_liquid_stage;

#define ENS_GROUND (-0.5f) // on a cell face, where the solver holds it exactly
// Cells from the origin: for liquid, whose fine samples must fit in grid space, and for colliders.
#define ENS_LIQUID_FARTHEST 2.0e5f
#define ENS_COLLIDER_FARTHEST 3.0e6f

// Either mesh may be NULL or empty, and is in world space.
ensue_status ens_liquid_stage_create(ensue_context *context, ens_arena *arena, const ens_mesh *skin,
                                     const ens_mesh *collider,
                                     const ensue_liquid_settings *settings,
                                     ens_liquid_stage *stage);

static inline ens_v3 ens_stage_to_grid(const ens_liquid_stage *stage, ens_v3 point) {
    return to_v3(d3_scale(d3_sub(to_d3(point), stage->origin), 1 / stage->voxel));
}

static inline ens_v3 ens_stage_to_world(const ens_liquid_stage *stage, ens_v3 point) {
    return to_v3(d3_madd(stage->origin, to_d3(point), stage->voxel));
}

// Points that are farther than `limit` cells become NaN, and so absent, with a warning. NULL when
// memory runs out.
ens_v3 *ens_stage_import(ensue_context *context, ens_arena *arena, const ens_liquid_stage *stage,
                         const ens_v3 *points, uint32_t count, float limit);

static inline float ens_body_limit(int body) {
    return body == ENS_SKIN ? ENS_LIQUID_FARTHEST : ENS_COLLIDER_FARTHEST;
}

// A value over the skin: `scale`, times `points` unless that is NULL.
typedef struct ens_skin_map {
    float scale, most;
    const float *points;
} ens_skin_map;

// May change from step to step.
typedef struct ens_liquid_rules {
    ens_skin_map viscosity, coat, emission, morph;
    // From here to `detail` there are only 32-bit numbers, which are hashed as they lie.
    ens_v3 gravity, wind;
    float drag;    // of the wind, for each unit of relative speed
    float tension; // over density
    float lumps, lump_rate;
    float half_life, inside, outside;
    float morph_rate, morph_reach;
    float fall, range;
    float stride, longest_step;
    int max_substeps, markers;
    // The fine pass alone reads these.
    int detail;
    float grain;
    float simplify; // radians
} ens_liquid_rules;

ensue_status ens_liquid_rules_create(ensue_context *context, ens_arena *arena,
                                     const ens_liquid_stage *stage,
                                     const ensue_liquid_settings *settings,
                                     ens_liquid_rules *rules);

static inline ens_soup ens_body_soup(const ens_liquid_body *body, const ens_v3 *points) {
    return (ens_soup){points, body->triangles, body->triangle_count};
}

// A tree of the triangles that are not absent, which it numbers anew.
ensue_status ens_index_soup(ens_arena *arena, const ens_soup *soup, ens_bvh *bvh);

// The place on a body that is closest to some point.
typedef struct ens_anchor {
    const uint32_t *corner;
    float weight[3];
} ens_anchor;

ens_anchor ens_anchor_on(const ens_soup *soup, uint32_t triangle, ens_v3 point);

static inline ens_v3 ens_anchor_vector(const ens_anchor *anchor, const ens_v3 *values) {
    ens_v3 sum = {0};
    for (int i = 0; i < 3; i++)
        sum = v3_madd(sum, values[anchor->corner[i]], anchor->weight[i]);
    return sum;
}

static inline float ens_anchor_value(const ens_anchor *anchor, const ens_skin_map *map) {
    float sum = map->points ? 0 : 1;
    for (int i = 0; map->points && i < 3; i++)
        sum += map->points[anchor->corner[i]] * anchor->weight[i];
    return map->scale * sum;
}

// Where a point near the skin, which is at `points`, lies in the rest pose.
ens_v3 ens_anchor_rest(const ens_anchor *anchor, const ens_liquid_stage *stage,
                       const ens_v3 *points, ens_v3 point);

// The paper's three formulas.

// The character's share of the velocity after `seconds`, at `gamma` from 0 to 1 across the band.
static inline float ens_liquid_blend(float gamma, float seconds, float half_life) {
    if (gamma <= 0 || gamma >= 1)
        return gamma <= 0;
    return 1 - exp2f(-seconds * (1 - gamma) / (gamma * half_life));
}

// The character's share of the level set, at a signed distance from a skin painted `grey`.
static inline float ens_liquid_morph(float distance, float reach, float grey) {
    const float out = ens_clampf(distance / reach, 0, 1);
    return (1 - out * out) * grey * grey * (3 - 2 * grey);
}

// Gamma across the band that matches the texture. It is half as wide as the velocity's, and lies
// wholly under the skin where the map is black and wholly over the coat where it is white.
static inline float ens_liquid_texture_gamma(const ens_liquid_rules *rules, float distance,
                                             float grey) {
    const float width = 0.5f * (rules->inside + rules->outside);
    const float start = grey * (rules->coat.scale + width) - width;
    return grey > 0 ? ens_clampf((distance - start) / width, 0, 1) : 1;
}
