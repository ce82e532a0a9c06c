// The cutting stage: from strokes and ready-made sheets to the pieces' family tree.
#include "effects/chop/food.h"
#include "effects/chop/sheet.h"
#include "effects/chop/sweep.h"
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "geometry/triangulate.h"

// Shares of the food's depth along the cutting direction.
#define DEFAULT_JITTER 0.1
#define DEFAULT_CUT_THROUGH 0.04

// ---- Pieces

static ensue_status build_winding(ens_arena *arena, const ens_mesh *mesh, ens_winding *winding) {
    ens_triangles triangles;
    ens_bvh *bvh = ENS_NEW(arena, ens_bvh, 1);
    if (!bvh)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_triangulate(arena, mesh, &triangles));
    ENS_TRY(ens_bvh_build(arena, mesh->points, triangles.points, triangles.count, bvh));
    return ens_winding_build(arena, bvh, winding);
}

// The hand keeps the successor with the greatest claim.
static ensue_status claim_to_hand(const ens_food *food, const ens_piece *piece, double *claim) {
    *claim = piece->volume;
    if (!d3_finite(food->settings.hold_at))
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_winding winding;
    ENS_TRY(build_winding(&scratch, &piece->mesh, &winding));
    const ens_v3 hand = to_v3(food->settings.hold_at);
    ens_hit nearest = {.distance = INFINITY};
    ens_bvh_closest(winding.bvh, hand, INFINITY, &nearest);
    *claim = ens_winding_at(&winding, hand) > 0.5f ? nearest.distance : -nearest.distance;
    return ENSUE_OK;
}

static ensue_status append_piece(ens_chop *chop, ens_food *food, double born) {
    const ens_mesh *mesh = &ens_cutter_piece(food->cutter, food->pieces.count)->mesh;
    const ens_solid solid = ens_mesh_solid(mesh);
    return ENS_PUSH(chop->arena, food->pieces,
                    (ens_piece){.mesh = *mesh,
                                .volume = solid.volume,
                                .centroid = solid.centroid,
                                .number = -1,
                                .born = born,
                                .replaced = INFINITY});
}

// The largest successor keeps its parent's number, and one stays in the hand if the parent was.
static ensue_status pass_on(ens_food *food, uint32_t parent, size_t first_new) {
    ens_piece *largest = NULL, *held = NULL;
    double best_claim = 0;
    for (size_t k = first_new; k < food->pieces.count; k++) {
        ens_piece *piece = &food->pieces.at[k];
        if (ens_cutter_piece(food->cutter, k)->parent != parent)
            continue;
        if (!largest || piece->volume > largest->volume)
            largest = piece;
        double claim;
        if (!food->pieces.at[parent].held)
            continue;
        ENS_TRY(claim_to_hand(food, piece, &claim));
        if (!held || claim > best_claim) {
            held = piece;
            best_claim = claim;
        }
    }
    if (largest)
        largest->number = food->pieces.at[parent].number;
    if (held)
        held->held = food->settings.hold != ENS_HOLD_NONE || food->pieces.count - first_new == 1;
    return ENSUE_OK;
}

// Takes over what the cutter's last call made.
static ensue_status adopt_pieces(ens_chop *chop, ens_food *food, double time) {
    const size_t first_new = food->pieces.count;
    while (food->pieces.count < ens_cutter_piece_count(food->cutter))
        ENS_TRY(append_piece(chop, food, time));
    for (uint32_t k = 0; k < first_new; k++) {
        ens_piece *old = &food->pieces.at[k];
        if (old->replaced == INFINITY && ens_cutter_piece(food->cutter, k)->replaced) {
            old->replaced = time;
            ENS_TRY(pass_on(food, k, first_new));
        }
    }
    for (size_t k = first_new; k < food->pieces.count; k++)
        if (food->pieces.at[k].number < 0)
            food->pieces.at[k].number = chop->next_number++;
    return ENSUE_OK;
}

static ensue_status record_cut(const ens_chop *chop, const ens_food *food, double time,
                               ens_cut cut) {
    if (cut.area <= 0)
        return ENSUE_OK;
    ens_affine motion;
    ENS_TRY(ens_mover_motion(&food->mover, time, &motion));
    return ens_record_event(chop->context,
                            (ens_event){"cut", time, affine_point(&motion, cut.centre), cut.area});
}

static ensue_status start_food(ens_chop *chop, ens_food *food) {
    const ens_cutter_setup setup = {.name = food->object->name,
                                    .food = &food->mover.rest,
                                    .inside_material = (int32_t)food->materials.count - 1,
                                    .detail = food->settings.detail};
    ENS_TRY(ens_cutter_create(chop->context, chop->arena, &setup, &food->cutter));
    ENS_TRY(append_piece(chop, food, -INFINITY));
    food->pieces.at[0].number = chop->next_number++;
    food->pieces.at[0].held = true;
    return ENSUE_OK;
}

// ---- Ready-made sheets

static ensue_status cut_by_surfaces(ens_chop *chop, ens_food *food) {
    ENS_SCRATCH(scratch);
    const double time = chop->shot->start;
    ens_affine motion, to_rest;
    ENS_TRY(ens_mover_motion(&food->mover, time, &motion));
    affine_invert(&motion, &to_rest);
    ens_sheets sheets = {0};
    for (size_t k = 0; k < chop->surfaces.count; k++) {
        ens_pose pose;
        ENS_TRY(ens_object_pose(chop->context, chop->surfaces.at[k], time, &scratch, &pose));
        const ens_affine placed = affine_mul(&to_rest, &pose.to_world);
        ENS_TRY(ens_mesh_transform(&scratch, &pose.mesh, &placed, &pose.mesh));
        ENS_TRY(ens_sheets_from_shells(&scratch, &pose.mesh, &sheets));
    }
    ens_cut *cuts = ENS_NEW(&scratch, ens_cut, sheets.count);
    if (!cuts)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_cutter_cut(food->cutter, sheets.at, sheets.count, cuts));
    for (size_t k = 0; k < sheets.count; k++)
        ENS_TRY(record_cut(chop, food, time, cuts[k]));
    return adopt_pieces(chop, food, -INFINITY);
}

// ---- The knife

static ensue_status make_blade(const ens_chop *chop, ens_arena *arena,
                               const ens_approach *approaches, ens_blade *blade) {
    ens_d3 travel = {0};
    for (size_t f = 0; f < chop->foods.count; f++)
        travel = d3_add(travel, ens_approach_travel(&approaches[f]));
    if (!chop->settings.edge)
        return ens_blade_find(chop->context, arena, chop->knife.object->name, &chop->knife.rest,
                              travel, blade);
    ens_numbers numbers;
    ENS_TRY(ens_chop_read_list(chop->context, arena, "edge", chop->settings.edge, 3,
                               "0,0,-0.1,0,0,0.1", &numbers));
    const size_t count = numbers.count / 3;
    ens_d3 *edge = ENS_NEW(arena, ens_d3, count);
    if (!edge)
        return ENSUE_NO_MEMORY;
    for (size_t k = 0; k < count; k++) {
        const double *at = &numbers.at[3 * k];
        edge[k] = affine_point(&chop->knife.rest_to_world, d3(at[0], at[1], at[2]));
    }
    return ens_blade_from_edge(chop->context, arena, edge, count, travel, blade);
}

static double depth_along(const ens_mesh *mesh, ens_d3 direction) {
    double low = INFINITY, high = -INFINITY;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        low = fmin(low, d3_dot(to_d3(mesh->points[p]), direction));
        high = fmax(high, d3_dot(to_d3(mesh->points[p]), direction));
    }
    return high - low;
}

static ensue_status cut_by_sweep(ens_chop *chop, ens_food *food, ens_stroke stroke,
                                 const ens_sweep *sweep) {
    const size_t first_new = food->pieces.count;
    const double time = fmax(sweep->time, food->pieces.at[first_new - 1].born);
    const int32_t numbers_before = chop->next_number;
    ens_cut cut;
    ENS_TRY(ens_cutter_cut(food->cutter, &sweep->sheet, 1, &cut));
    ENS_TRY(adopt_pieces(chop, food, time));
    for (size_t k = first_new; k < food->pieces.count; k++) {
        ens_piece *piece = &food->pieces.at[k];
        const double side = d3_dot(d3_sub(piece->centroid, cut.centre), sweep->normal);
        piece->away = side < 0 ? d3_neg(sweep->normal) : sweep->normal;
    }
    ENS_TRY(record_cut(chop, food, time, cut));
    const ens_row row = {"strokes",
                         {{"start", stroke.start},
                          {"end", stroke.end},
                          {"time", time},
                          {"frame", time * chop->shot->fps},
                          {"food", food->pieces.at[0].number},
                          {"through", sweep->through},
                          {"area", cut.area},
                          {"new_pieces", chop->next_number - numbers_before}}};
    return ens_record_row(chop->context, &row);
}

static ensue_status cut_by_strokes(ens_chop *chop, ens_food *food, const ens_approach *approach,
                                   const ens_blade *blade, size_t *stroke_count) {
    ENS_SCRATCH(scratch);
    const ens_chop_settings *settings = &food->settings;
    const double depth = depth_along(&food->mover.rest, approach->direction);
    const double jitter = isnan(settings->jitter) ? DEFAULT_JITTER * depth : settings->jitter;
    const double cut_through =
        isnan(settings->cut_through) ? DEFAULT_CUT_THROUGH * depth : settings->cut_through;
    ens_strokes strokes;
    ens_winding whole;
    ENS_TRY(ens_strokes_find(&scratch, approach, blade, jitter, &strokes));
    ENS_TRY(build_winding(&scratch, &food->pieces.at[0].mesh, &whole));
    *stroke_count += strokes.count;
    for (size_t k = 0; k < strokes.count; k++) {
        ENS_TRY(ens_progress(chop->context, "cutting", (double)k / (double)strokes.count));
        ens_sweep sweep;
        ENS_TRY(ens_sweep_stroke(&scratch, approach, blade, &whole, strokes.at[k], cut_through,
                                 &sweep));
        if (sweep.touches)
            ENS_TRY(cut_by_sweep(chop, food, strokes.at[k], &sweep));
    }
    return ENSUE_OK;
}

static size_t piece_total(const ens_chop *chop) {
    size_t total = 0;
    for (size_t f = 0; f < chop->foods.count; f++)
        total += chop->foods.at[f].pieces.count;
    return total;
}

static ensue_status explain_miss(const ens_chop *chop, const ens_approach *approach,
                                 const ens_blade *blade, size_t stroke_count) {
    const char *knife = chop->knife.object->name, *food = approach->food->object->name;
    const ens_d3 way = chop->settings.direction;
    const ens_d3 edge_way =
        d3_unit(affine_vector(&approach->poses.at[approach->poses.count / 2].to_food, blade->down));
    if (chop->knife.object->motion == ENS_STILL && approach->food->object->motion == ENS_STILL)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s never meets %s: neither is animated; animate one, choose the --clip "
                        "that does, or cut with --surfaces",
                        knife, food);
    if (stroke_count == 0)
        return ens_fail(
            chop->context, ENSUE_BAD_INPUT,
            "%s never meets %s: it makes no stroke, edge first, along %g,%g,%g, and its "
            "edge faces %.2f,%.2f,%.2f; set --direction to the way that it cuts, give "
            "the --edge, or lower --jitter",
            knife, food, way.x, way.y, way.z, edge_way.x, edge_way.y, edge_way.z);
    return ens_fail(chop->context, ENSUE_BAD_INPUT,
                    "%s never meets %s: its edge misses in all %zu strokes along %g,%g,%g; animate "
                    "the blade through the food, or check --direction and --edge",
                    knife, food, stroke_count, way.x, way.y, way.z);
}

static ensue_status cut_by_knife(ens_chop *chop) {
    ENS_SCRATCH(scratch);
    ens_approach *approaches = ENS_NEW(&scratch, ens_approach, chop->foods.count);
    if (!approaches)
        return ENSUE_NO_MEMORY;
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(ens_approach_sample(&scratch, &chop->knife, &chop->foods.at[f].mover,
                                    chop->settings.direction, chop->span, &approaches[f]));
    ens_blade blade;
    ENS_TRY(make_blade(chop, &scratch, approaches, &blade));
    const size_t before = piece_total(chop);
    size_t stroke_count = 0;
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(cut_by_strokes(chop, &chop->foods.at[f], &approaches[f], &blade, &stroke_count));
    // After ready-made sheets, a knife may be there only to push the pieces about.
    if (piece_total(chop) == before && !chop->surfaces.count)
        return explain_miss(chop, &approaches[0], &blade, stroke_count);
    return ENSUE_OK;
}

ensue_status ens_chop_cut(ens_chop *chop) {
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(start_food(chop, &chop->foods.at[f]));
    for (size_t f = 0; f < chop->foods.count && chop->surfaces.count; f++)
        ENS_TRY(cut_by_surfaces(chop, &chop->foods.at[f]));
    if (chop->surfaces.count && piece_total(chop) == chop->foods.count)
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s never meets %s at the first frame; move the sheets through the food",
                        chop->surfaces.at[0]->name, chop->foods.at[0].object->name);
    if (chop->knife.object)
        ENS_TRY(cut_by_knife(chop));
    for (size_t f = 0; f < chop->foods.count; f++)
        if (chop->foods.at[f].pieces.count == 1)
            ens_warn(chop->context, "%s is never cut", chop->foods.at[f].object->name);
    return ENSUE_OK;
}
