#include "effects/chop/knives/plan.h"

#include "effects/chop/sweep.h"

// Shares of the food's depth along the cutting direction.
#define DEFAULT_JITTER 0.1
#define DEFAULT_CUT_THROUGH 0.04

static double length_setting(double given, double share, const ens_mesh *food, ens_d3 direction) {
    if (!isnan(given))
        return given;
    double low = INFINITY, high = -INFINITY;
    for (uint32_t p = 0; p < food->point_count; p++) {
        low = fmin(low, d3_dot(to_d3(food->points[p]), direction));
        high = fmax(high, d3_dot(to_d3(food->points[p]), direction));
    }
    return share * (high - low);
}

static double cut_through_of(const ens_food *food, ens_d3 direction) {
    return length_setting(food->settings.cut_through, DEFAULT_CUT_THROUGH, &food->mover.rest,
                          direction);
}

// ---- Edges

static ensue_status find_blades(const ens_chop *chop, ens_knife *knife, ens_d3 travel) {
    ens_blade blade;
    if (!chop->settings.edge) {
        ENS_TRY(ens_blade_find(chop->context, chop->arena, knife->mover.object->name,
                               &knife->mover.rest, travel, &blade));
        return ENS_PUSH(chop->arena, knife->blades, blade);
    }
    ens_numbers numbers;
    ENS_TRY(ens_chop_read_list(chop->context, chop->arena, "edge", chop->settings.edge, 3,
                               "0,0,-0.1,0,0,0.1", &numbers));
    const size_t count = numbers.count / 3;
    ens_d3 *edge = ENS_NEW(chop->arena, ens_d3, count);
    if (!edge)
        return ENSUE_NO_MEMORY;
    for (size_t k = 0; k < count; k++) {
        const double *at = &numbers.at[3 * k];
        edge[k] = affine_point(&knife->mover.rest_to_world, d3(at[0], at[1], at[2]));
    }
    ENS_TRY(ens_blade_from_edge(chop->context, chop->arena, edge, count, travel, &blade));
    return ENS_PUSH(chop->arena, knife->blades, blade);
}

// ---- Passes

static ensue_status plan_strokes(ens_chop *chop, ens_food *food, const ens_approach *approach,
                                 const ens_knife *knife) {
    ENS_SCRATCH(scratch);
    const double jitter = length_setting(food->settings.jitter, DEFAULT_JITTER, &food->mover.rest,
                                         approach->direction);
    const double cut_through = cut_through_of(food, approach->direction);
    ens_strokes strokes;
    ens_winding whole;
    ENS_TRY(ens_strokes_find(&scratch, approach, knife->blades.at, jitter, &strokes));
    ENS_TRY(ens_winding_of_mesh(&scratch, &food->pieces.at[0].mesh, &whole));
    for (size_t k = 0; k < strokes.count; k++) {
        ENS_TRY(ens_progress(chop->context, "sweeping", (double)k / (double)strokes.count));
        ens_pass pass = {ENS_PASS_STROKE, &knife->mover, knife->blades.at, strokes.at[k],
                         .time = strokes.at[k].end};
        ENS_TRY(ens_sweep_stroke(chop->arena, approach, &whole, cut_through, &pass));
        ENS_TRY(ENS_PUSH(chop->arena, food->passes, pass));
    }
    return ENSUE_OK;
}

static ensue_status plan_knife(ens_chop *chop, ens_knife *knife) {
    ENS_SCRATCH(scratch);
    ens_approach *approaches = ENS_NEW(&scratch, ens_approach, chop->foods.count);
    if (!approaches)
        return ENSUE_NO_MEMORY;
    ens_d3 travel = {0};
    for (size_t f = 0; f < chop->foods.count; f++) {
        ENS_TRY(ens_approach_sample(&scratch, &knife->mover, &chop->foods.at[f].mover,
                                    chop->settings.direction, chop->span, &approaches[f]));
        travel = d3_add(travel, ens_approach_travel(&approaches[f]));
    }
    ENS_TRY(find_blades(chop, knife, travel));
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(plan_strokes(chop, &chop->foods.at[f], &approaches[f], knife));
    return ENSUE_OK;
}

// Passes that end together keep the order that they were found in.
static void sort_by_time(ens_passes *passes) {
    for (size_t k = 1; k < passes->count; k++) {
        const ens_pass moving = passes->at[k];
        size_t place = k;
        for (; place > 0 && passes->at[place - 1].time > moving.time; place--)
            passes->at[place] = passes->at[place - 1];
        passes->at[place] = moving;
    }
}

static bool meets_food(const ens_chop *chop, const ens_mover *knife) {
    for (const ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++)
        for (size_t k = 0; k < food->passes.count; k++)
            if (food->passes.at[k].knife == knife && food->passes.at[k].sheets.count)
                return true;
    return false;
}

ensue_status ens_plan_passes(ens_chop *chop) {
    for (size_t k = 0; k < chop->knives.count; k++)
        ENS_TRY(plan_knife(chop, &chop->knives.at[k]));
    for (size_t k = 0; k < chop->knives.count && chop->knives.count > 1; k++)
        if (!meets_food(chop, &chop->knives.at[k].mover))
            ens_warn(chop->context, "%s cuts nothing", chop->knives.at[k].mover.object->name);
    for (size_t f = 0; f < chop->foods.count; f++)
        sort_by_time(&chop->foods.at[f].passes);
    return ENSUE_OK;
}

ensue_status ens_chop_resweep(const ens_chop *chop, ens_arena *arena, const ens_food *food,
                              const ens_pass *pass, const ens_mesh *heap, ens_pass *swept) {
    ENS_SCRATCH(scratch);
    *swept = (ens_pass){pass->kind, pass->knife, pass->blade, pass->stroke, .time = pass->time};
    if (pass->kind != ENS_PASS_STROKE)
        return ENSUE_OK;
    ens_affine motion;
    ENS_TRY(ens_mover_motion(&food->mover, pass->stroke.end, &motion));
    swept->stroke.direction = d3_unit(affine_vector(&motion, pass->stroke.direction));

    const ens_object still = {.motion = ENS_STILL};
    const ens_mover lying = {.context = chop->context, .object = &still, .rest = *heap};
    const ens_span first_frame = {pass->stroke.start, pass->stroke.start + 1 / chop->span.fps,
                                  chop->span.fps};
    ens_approach approach;
    ens_winding winding;
    ENS_TRY(ens_approach_sample(&scratch, pass->knife, &lying, swept->stroke.direction, first_frame,
                                &approach));
    ENS_TRY(ens_winding_of_mesh(&scratch, heap, &winding));
    return ens_sweep_stroke(arena, &approach, &winding,
                            cut_through_of(food, pass->stroke.direction), swept);
}

// ---- When nothing is cut

ensue_status ens_explain_miss(const ens_chop *chop) {
    const ens_knife *first = &chop->knives.at[0];
    const ens_food *missed = &chop->foods.at[0];
    const char *knife = first->mover.object->name, *food = missed->object->name;
    const ens_d3 way = chop->settings.direction;
    if (first->mover.object->motion == ENS_STILL && missed->object->motion == ENS_STILL)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s never meets %s: neither is animated; animate one, choose the --clip "
                        "that does, or cut with --surfaces",
                        knife, food);
    size_t stroke_count = 0;
    for (size_t k = 0; k < missed->passes.count; k++)
        stroke_count += missed->passes.at[k].blade == first->blades.at;
    if (stroke_count)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s never meets %s: its edge misses in all %zu strokes along %g,%g,%g; "
                        "animate the blade through the food, or check --direction and --edge",
                        knife, food, stroke_count, way.x, way.y, way.z);
    ens_knife_pose pose;
    ENS_TRY(ens_approach_pose(&(ens_approach){&first->mover, &missed->mover},
                              (chop->span.start + chop->span.end) / 2, &pose));
    const ens_d3 facing = d3_unit(affine_vector(&pose.to_food, first->blades.at[0].down));
    return ens_fail(chop->context, ENSUE_BAD_INPUT,
                    "%s never meets %s: it makes no stroke, edge first, along %g,%g,%g, and its "
                    "edge faces %.2f,%.2f,%.2f; set --direction to the way that it cuts, give "
                    "the --edge, or lower --jitter",
                    knife, food, way.x, way.y, way.z, facing.x, facing.y, facing.z);
}
