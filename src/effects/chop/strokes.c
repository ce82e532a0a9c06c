// After Coleman and Froemling, "Chop It Up!", section 2.
#include "effects/chop/strokes.h"

#include "effects/chop/deform/near_knife.h"
#include "geometry/measure.h"

enum { POSES_PER_FRAME = 8, REFINEMENTS = 30 };

ensue_status ens_approach_pose(const ens_approach *approach, double time, ens_knife_pose *pose) {
    ens_affine knife, food, to_rest;
    ENS_TRY(ens_mover_motion(approach->knife, time, &knife));
    ENS_TRY(ens_motion_near_knife(approach->food, approach->knife, time, &food));
    affine_invert(&food, &to_rest);
    *pose = (ens_knife_pose){time, affine_mul(&to_rest, &knife),
                             d3_unit(affine_vector(&to_rest, approach->direction))};
    return ENSUE_OK;
}

ensue_status ens_approach_sample(ens_arena *arena, const ens_mover *knife, const ens_mover *food,
                                 ens_d3 direction, ens_span span, ens_approach *approach) {
    *approach = (ens_approach){knife, food, ens_mesh_box(&food->rest), d3_unit(direction)};
    // A slow frame rate must not hide strokes that the keys hold.
    const double rate = POSES_PER_FRAME * span.fps * ceil(23 / span.fps);
    const size_t count = (size_t)ceil((span.end - span.start) * rate - 1e-3) + 1;
    ENS_TRY(ENS_RESERVE(arena, approach->poses, count));
    for (size_t k = 0; k < count; k++)
        ENS_TRY(ens_approach_pose(approach, span.start + (double)k / rate,
                                  &approach->poses.at[approach->poses.count++]));
    return ENSUE_OK;
}

ens_d3 ens_approach_travel(const ens_approach *approach) {
    const ens_box knife_box = ens_mesh_box(&approach->knife->rest);
    const ens_d3 centre = to_d3(box_centre(knife_box));
    const double idle = 1e-9 * box_diagonal(knife_box); // for a knife that never moves
    ens_d3 sum = {0};
    for (size_t k = 0; k < approach->poses.count; k++) {
        const ens_knife_pose *pose = &approach->poses.at[k], *before = k ? pose - 1 : pose;
        ens_affine to_knife;
        if (!affine_invert(&pose->to_food, &to_knife))
            continue;
        const bool near = box_overlaps(affine_box(&pose->to_food, knife_box), approach->food_box);
        const double moved = d3_distance(affine_point(&pose->to_food, centre),
                                         affine_point(&before->to_food, centre));
        const ens_d3 way = affine_vector(&to_knife, d3_add(approach->direction, pose->world_way));
        sum = d3_madd(sum, d3_unit(way), idle + (near ? moved : 1e-3 * moved));
    }
    return sum;
}

// The direction turns with the food when the whole set tilts, and stays with the world when the
// cook rolls the food over between cuts. The blade shows which of the two is happening.
static ens_d3 cutting_way(const ens_approach *approach, const ens_blade *blade,
                          const ens_knife_pose *pose) {
    const ens_d3 down = affine_vector(&pose->to_food, blade->down);
    return d3_dot(pose->world_way, down) > d3_dot(approach->direction, down) ? pose->world_way
                                                                             : approach->direction;
}

ens_d3 ens_working_point(const ens_approach *approach, const ens_blade *blade,
                         const ens_knife_pose *pose) {
    ens_affine to_knife;
    affine_invert(&pose->to_food, &to_knife);
    const ens_d3 middle = affine_point(&to_knife, to_d3(box_centre(approach->food_box)));
    const ens_d3 along = d3_cross(blade->normal, blade->down);
    for (uint32_t k = 0; k + 1 < blade->count; k++) {
        const double here = d3_dot(d3_sub(blade->edge[k], middle), along);
        const double next = d3_dot(d3_sub(blade->edge[k + 1], middle), along);
        if ((here < 0) != (next < 0))
            return d3_lerp(blade->edge[k], blade->edge[k + 1], here / (here - next));
    }
    const ens_d3 first = blade->edge[0], last = blade->edge[blade->count - 1];
    return d3_distance(first, middle) < d3_distance(last, middle) ? first : last;
}

// The time near pose `index` at which the knife is deepest, by ternary search.
static ensue_status refine_end(const ens_approach *approach, const ens_blade *blade, size_t index,
                               double *time) {
    const ens_knife_pose *pose = &approach->poses.at[index];
    const ens_d3 point = ens_working_point(approach, blade, pose);
    const ens_d3 way = cutting_way(approach, blade, pose);
    double from = pose[-1].time, to = pose[index + 1 < approach->poses.count].time;
    for (int round = 0; round < REFINEMENTS; round++) {
        ens_knife_pose early, late;
        ENS_TRY(ens_approach_pose(approach, ens_lerp(from, to, 1.0 / 3), &early));
        ENS_TRY(ens_approach_pose(approach, ens_lerp(from, to, 2.0 / 3), &late));
        if (d3_dot(affine_point(&late.to_food, point), way) >
            d3_dot(affine_point(&early.to_food, point), way))
            from = early.time;
        else
            to = late.time;
    }
    *time = to;
    return ENSUE_OK;
}

static ensue_status add_stroke(ens_arena *arena, const ens_approach *approach,
                               const ens_blade *blade, size_t top, size_t bottom,
                               ens_strokes *strokes) {
    const ens_knife_pose *poses = approach->poses.at, *deepest = &poses[bottom];
    ens_stroke stroke = {.start = poses[top].time,
                         .next_start = poses[approach->poses.count - 1].time,
                         .direction = cutting_way(approach, blade, deepest)};
    if (d3_dot(affine_vector(&deepest->to_food, blade->down), stroke.direction) <= 0)
        return ENSUE_OK; // the spine leads
    ENS_TRY(refine_end(approach, blade, bottom, &stroke.end));
    if (strokes->count)
        strokes->at[strokes->count - 1].next_start = stroke.start;
    return ENS_PUSH(arena, *strokes, stroke);
}

ensue_status ens_strokes_find(ens_arena *arena, const ens_approach *approach,
                              const ens_blade *blade, double jitter, ens_strokes *strokes) {
    *strokes = (ens_strokes){0};
    // A stroke starts as a hold at the top ends, and ends as one at the bottom starts.
    const double level = 1e-6 * box_diagonal(approach->food_box);
    jitter = fmax(jitter, 10 * level);
    double depth = 0, top_depth = 0, bottom_depth = 0;
    size_t top = 0, bottom = 0;
    bool descending = false;
    for (size_t k = 1; k < approach->poses.count; k++) {
        const ens_knife_pose *pose = &approach->poses.at[k];
        const ens_d3 point = ens_working_point(approach, blade, pose);
        const ens_d3 move =
            d3_sub(affine_point(&pose->to_food, point), affine_point(&pose[-1].to_food, point));
        depth += d3_dot(move, cutting_way(approach, blade, pose));

        if (descending && depth < bottom_depth - jitter) {
            ENS_TRY(add_stroke(arena, approach, blade, top, bottom, strokes));
            descending = false;
            top_depth = depth;
        }
        if (!descending && depth <= top_depth + level) {
            top = k;
            top_depth = fmin(top_depth, depth);
        }
        if (depth > (descending ? bottom_depth + level : top_depth + jitter)) {
            descending = true;
            bottom = k;
            bottom_depth = depth;
        }
    }
    return descending ? add_stroke(arena, approach, blade, top, bottom, strokes) : ENSUE_OK;
}
