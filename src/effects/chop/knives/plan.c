#include "effects/chop/knives/plan.h"

#include "effects/chop/deform/unpose.h"
#include "effects/chop/knives/edges.h"
#include "effects/chop/knives/follow.h"
#include "effects/chop/knives/peel.h"
#include "effects/chop/knives/shatter.h"
#include "effects/chop/knives/trace.h"
#include "effects/chop/probe.h"
#include "effects/chop/sweep.h"

// Shares of the food's depth along the cutting direction.
#define DEFAULT_JITTER 0.1
#define DEFAULT_CUT_THROUGH 0.04
#define DEFAULT_FOLLOW 0.02

#define PEELING_TURN (2 * ENS_PI / 3) // a blade that goes this far round the food is peeling it

// One knife's work on all the foods.
typedef struct plan {
    ens_chop *chop;
    ens_knife *knife;
    ens_chop_settings settings; // with what was said for this knife
    const ens_winding *wholes;  // one a food, as are the approaches
    ens_approach *approaches;
} plan;

static double length_setting(double given, double share, const ens_mesh *food, ens_d3 direction) {
    return isnan(given) ? share * ens_extent_along(food, direction) : given;
}

static double cut_through_of(const ens_food *food, ens_d3 direction) {
    return length_setting(food->settings.cut_through, DEFAULT_CUT_THROUGH, &food->mover.rest,
                          direction);
}

// ---- Edges

// An edge that ends where it starts is closed.
static ensue_status read_edge(const plan *p, ens_d3 travel, ens_blade *blade) {
    const ens_chop *chop = p->chop;
    ens_numbers numbers;
    ENS_TRY(ens_chop_read_list(chop->context, chop->arena, "edge", p->settings.edge, 3,
                               "0,0,-0.1,0,0,0.1", &numbers));
    const size_t count = numbers.count / 3;
    ens_d3 *edge = ENS_NEW(chop->arena, ens_d3, count);
    if (!edge)
        return ENSUE_NO_MEMORY;
    for (size_t k = 0; k < count; k++) {
        const double *at = &numbers.at[3 * k];
        edge[k] = affine_point(&p->knife->mover.rest_to_world, d3(at[0], at[1], at[2]));
    }
    const bool closed = count > 3 && d3_equal(edge[0], edge[count - 1]);
    ENS_TRY(ens_blade_from_edge(chop->context, chop->arena, edge, count - closed, travel, blade));
    if (closed) {
        blade->shape = ENS_BLADE_CLOSED;
        blade->down = d3_unit(travel);
    }
    return ENSUE_OK;
}

static ensue_status find_blades(const plan *p, ens_d3 travel, ens_blades *blades) {
    const ens_chop *chop = p->chop;
    const ens_mover *knife = &p->knife->mover;
    *blades = (ens_blades){0};
    if (!p->settings.edge && p->settings.edges != ENS_EDGES_ONE) {
        ENS_TRY(ens_edges_find(chop->arena, &knife->rest, travel, blades));
        if (p->settings.edges == ENS_EDGES_ALL ? blades->count : !ens_edges_are_plain(blades))
            return ENSUE_OK;
        blades->count = 0;
    }
    ens_blade blade;
    ENS_TRY(p->settings.edge ? read_edge(p, travel, &blade)
                             : ens_blade_find(chop->context, chop->arena, knife->object->name,
                                              &knife->rest, travel, &blade));
    return ENS_PUSH(chop->arena, *blades, blade);
}

static bool has_shape(const ens_blades *blades, ens_blade_shape shape) {
    for (size_t k = 0; k < blades->count; k++)
        if (blades->at[k].shape == shape)
            return true;
    return false;
}

static bool are_open(const ens_blades *blades) {
    for (size_t k = 0; k < blades->count; k++)
        if (blades->at[k].shape != ENS_BLADE_OPEN)
            return false;
    return true;
}

// ---- Passes

static ensue_status sweep(ens_arena *arena, const ens_approach *approach, const ens_winding *food,
                          double cut_through, ens_pass *pass) {
    return pass->blade->shape == ENS_BLADE_OPEN
               ? ens_sweep_stroke(arena, approach, food, cut_through, pass)
               : ens_trace_stroke(arena, approach, food, cut_through, pass);
}

static ensue_status sweep_strokes(const plan *p, size_t food_index, const ens_approach *approach,
                                  bool by_limbs) {
    ENS_SCRATCH(scratch);
    ens_chop *chop = p->chop;
    ens_food *food = &chop->foods.at[food_index];
    const ens_blades *blades = &p->knife->blades;
    const double jitter = length_setting(food->settings.jitter, DEFAULT_JITTER, &food->mover.rest,
                                         approach->direction);
    const double cut_through = cut_through_of(food, approach->direction);
    ens_strokes strokes;
    ENS_TRY(ens_strokes_find(&scratch, approach, blades->at, jitter, &strokes));
    for (size_t k = 0; k < strokes.count; k++) {
        ENS_TRY(ens_progress(chop->context, "sweeping", (double)k / (double)strokes.count));
        for (const ens_blade *blade = blades->at; blade < blades->at + blades->count; blade++) {
            ens_pass pass = {blade->shape == ENS_BLADE_TOOTH ? ENS_PASS_SHRED : ENS_PASS_STROKE,
                             &p->knife->mover, blade, strokes.at[k], .time = strokes.at[k].end};
            ENS_TRY(by_limbs
                        ? ens_sweep_tissue(chop->arena, approach, &food->mover, cut_through, &pass)
                        : sweep(chop->arena, approach, &p->wholes[food_index], cut_through, &pass));
            ENS_TRY(ENS_PUSH(chop->arena, food->passes, pass));
        }
    }
    return ENSUE_OK;
}

// Deforming food is cut limb by limb, in strokes against its object's transform. If there are none,
// as when a tail swings into a still blade, they are sought against the part nearest to the knife.
static ensue_status plan_strokes(const plan *p, size_t food_index) {
    ENS_SCRATCH(scratch);
    const ens_approach *near = &p->approaches[food_index];
    ens_food *food = &p->chop->foods.at[food_index];
    const size_t before = food->passes.count;
    if (food->mover.tissue && are_open(&p->knife->blades)) {
        ens_mover whole = food->mover;
        ens_object carried = *whole.object;
        carried.motion = ENS_RIGID;
        whole.object = &carried;
        whole.tissue = NULL;
        ens_approach rigid;
        ENS_TRY(ens_approach_sample(&scratch, near->knife, &whole, near->direction, p->chop->span,
                                    &rigid));
        ENS_TRY(sweep_strokes(p, food_index, &rigid, true));
    }
    for (size_t k = before; k < food->passes.count; k++)
        if (food->passes.at[k].sheets.count)
            return ENSUE_OK;
    food->passes.count = before;
    return sweep_strokes(p, food_index, near, false);
}

// The way that the knife peels, as its rest pose sees it; zero if it does not.
static ensue_status find_peeling_way(const plan *p, ens_d3 *travel) {
    const double least_turn = p->settings.technique == ENS_TECHNIQUE_PEEL ? 0 : PEELING_TURN;
    *travel = d3(0, 0, 0);
    for (size_t f = 0; f < p->chop->foods.count && p->settings.technique != ENS_TECHNIQUE_SLICE;
         f++) {
        ens_d3 way;
        ENS_TRY(ens_peel_travel(&p->approaches[f], &p->wholes[f], least_turn, &way));
        *travel = d3_add(*travel, way);
    }
    return ENSUE_OK;
}

static ensue_status plan_peels(const plan *p, ens_d3 travel) {
    ens_chop *chop = p->chop;
    const ens_blades *blades = &p->knife->blades;
    ENS_TRY(find_blades(p, travel, &p->knife->blades));
    for (size_t f = 0; f < chop->foods.count; f++)
        for (const ens_blade *blade = blades->at; blade < blades->at + blades->count; blade++)
            ENS_TRY(ens_find_peels(chop->arena, &p->approaches[f], blade, &p->wholes[f],
                                   &chop->foods.at[f].passes));
    return ENSUE_OK;
}

static ensue_status plan_cuts(const plan *p) {
    ens_chop *chop = p->chop;
    ens_d3 travel = {0}, peeling_way;
    for (size_t f = 0; f < chop->foods.count; f++)
        travel = d3_add(travel, ens_approach_travel(&p->approaches[f]));
    ENS_TRY(find_peeling_way(p, &peeling_way));
    if (p->settings.technique == ENS_TECHNIQUE_PEEL)
        return plan_peels(p, d3_length(peeling_way) > 0 ? peeling_way : travel);
    if (d3_length(peeling_way) > 0) {
        // A ring that is twisted into the food goes round it too.
        ens_blades edges;
        ENS_TRY(ens_edges_find(chop->arena, &p->knife->mover.rest, travel, &edges));
        if (!has_shape(&edges, ENS_BLADE_CLOSED))
            return plan_peels(p, peeling_way);
    }
    ENS_TRY(find_blades(p, travel, &p->knife->blades));
    // Pieces that fit a ring or a tooth exactly would jam in it.
    const bool is_snug = has_shape(&p->knife->blades, ENS_BLADE_TOOTH) ||
                         has_shape(&p->knife->blades, ENS_BLADE_CLOSED);
    if (is_snug && !ens_settings_has(chop->given, "knife-action"))
        chop->settings.knife_action = ENS_KNIFE_PUSHES;
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(plan_strokes(p, f));
    return ENSUE_OK;
}

static ensue_status plan_knife(ens_chop *chop, ens_knife *knife, const ens_winding *wholes) {
    ENS_SCRATCH(scratch);
    plan p = {chop, knife, .wholes = wholes,
              .approaches = ENS_NEW(&scratch, ens_approach, chop->foods.count)};
    if (!p.approaches)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_chop_settings_for(chop, knife->mover.object, &p.settings));
    if (!(d3_length(p.settings.direction) > 0))
        return ens_fail(
            chop->context, ENSUE_BAD_SETTING,
            "--direction has no length for %s; give the way that it cuts, such as 0,-1,0",
            knife->mover.object->name);
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(ens_approach_sample(&scratch, &knife->mover, &chop->foods.at[f].mover,
                                    p.settings.direction, chop->span, &p.approaches[f]));
    if (p.settings.technique != ENS_TECHNIQUE_SHATTER)
        return plan_cuts(&p);
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(
            ens_find_blow(chop->arena, &p.approaches[f], &wholes[f], &chop->foods.at[f].passes));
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
            if (food->passes.at[k].knife == knife && ens_pass_meets(&food->passes.at[k]))
                return true;
    return false;
}

ensue_status ens_plan_passes(ens_chop *chop) {
    ENS_SCRATCH(scratch);
    if (!chop->knives.count)
        return ENSUE_OK;
    ens_winding *wholes = ENS_NEW(&scratch, ens_winding, chop->foods.count);
    if (!wholes)
        return ENSUE_NO_MEMORY;
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(ens_winding_of_mesh(&scratch, &chop->foods.at[f].pieces.at[0].mesh, &wholes[f]));
    for (size_t k = 0; k < chop->knives.count; k++)
        ENS_TRY(plan_knife(chop, &chop->knives.at[k], wholes));
    for (size_t k = 0; k < chop->knives.count && chop->knives.count > 1; k++)
        if (!meets_food(chop, &chop->knives.at[k].mover))
            ens_warn(chop->context, "%s cuts nothing", chop->knives.at[k].mover.object->name);
    for (size_t f = 0; f < chop->foods.count; f++) {
        ens_food *food = &chop->foods.at[f];
        const double follow = length_setting(food->settings.follow, DEFAULT_FOLLOW,
                                             &food->mover.rest, d3_unit(chop->settings.direction));
        sort_by_time(&food->passes);
        ENS_TRY(ens_follow_slits(chop->arena, &wholes[f], follow, &food->passes));
    }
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
    return sweep(arena, &approach, &winding, cut_through_of(food, pass->stroke.direction), swept);
}
