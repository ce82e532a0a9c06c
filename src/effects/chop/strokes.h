// The knife's performance as the food sees it. Everything is in the food's rest space: the world
// as it is when the food is in its rest pose.
#pragma once

#include "effects/chop/blade.h"
#include "effects/chop/mover.h"

typedef struct ens_knife_pose {
    double time;
    ens_affine to_food; // from the knife's rest pose
    ens_d3 world_way;   // the cutting direction, if it stays with the world when the food turns
} ens_knife_pose;

typedef struct ens_approach {
    const ens_mover *knife, *food;
    ens_box food_box;
    ens_d3 direction;               // unit
    ENS_LIST(ens_knife_pose) poses; // several a frame
} ens_approach;

// From one extreme of the motion along the cutting direction to the next.
typedef struct ens_stroke {
    double start, end;
    double next_start; // or the end of the performance
    ens_d3 direction;
} ens_stroke;

typedef ENS_LIST(ens_stroke) ens_strokes;

ensue_status ens_approach_sample(ens_arena *arena, const ens_mover *knife, const ens_mover *food,
                                 ens_d3 direction, ens_span span, ens_approach *approach);
ensue_status ens_approach_pose(const ens_approach *approach, double time, ens_knife_pose *pose);

// The cutting direction as the knife's rest pose sees it, summed over its moves near the food.
ens_d3 ens_approach_travel(const ens_approach *approach);

// The point of the edge, in the knife's rest pose, that is most nearly in line with the food's
// middle. Following it, and not the knife's centre, finds the strokes of a knife that rocks.
ens_d3 ens_working_point(const ens_approach *approach, const ens_blade *blade,
                         const ens_knife_pose *pose);

// Moves and reversals shorter than `jitter` count for nothing. A stroke need not meet the food.
ensue_status ens_strokes_find(ens_arena *arena, const ens_approach *approach,
                              const ens_blade *blade, double jitter, ens_strokes *strokes);
