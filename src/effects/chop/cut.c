// The cutting stage: from strokes and ready-made sheets to the pieces' family tree.
#include "base/pool.h"
#include "effects/chop/deform/near_knife.h"
#include "effects/chop/knives/plan.h"
#include "effects/chop/knives/shatter.h"
#include "effects/chop/knives/trace.h"
#include "geometry/combine.h"
#include "geometry/measure.h"

#define DUST 1e-6 // of the food's volume

// ---- Pieces

// The hand keeps the successor with the greatest claim.
static ensue_status claim_to_hand(const ens_food *food, const ens_piece *piece, double *claim) {
    *claim = piece->volume;
    if (!d3_finite(food->settings.hold_at))
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_winding winding;
    ENS_TRY(ens_winding_of_mesh(&scratch, &piece->mesh, &winding));
    const ens_v3 hand = to_v3(food->settings.hold_at);
    ens_hit nearest = {.distance = INFINITY};
    ens_bvh_closest(winding.bvh, hand, INFINITY, &nearest);
    *claim = ens_winding_at(&winding, hand) > 0.5f ? nearest.distance : -nearest.distance;
    return ENSUE_OK;
}

static ensue_status measure_pieces(void *user, size_t begin, size_t end) {
    for (ens_piece *piece = (ens_piece *)user + begin; begin < end; begin++, piece++) {
        const ens_solid solid = ens_mesh_solid(&piece->mesh);
        piece->volume = solid.volume;
        piece->centroid = solid.centroid;
    }
    return ENSUE_OK;
}

// Those of the cutter's pieces that the food does not list yet.
static ensue_status append_pieces(ens_chop *chop, ens_food *food, double born) {
    const size_t first = food->pieces.count;
    for (uint32_t k = (uint32_t)first; k < ens_cutter_piece_count(food->cutter); k++)
        ENS_TRY(ENS_PUSH(chop->arena, food->pieces,
                         (ens_piece){.mesh = ens_cutter_piece(food->cutter, k)->mesh,
                                     .number = -1,
                                     .born = born,
                                     .replaced = INFINITY}));
    return ens_parallel_for(chop->context, food->pieces.count - first, 1, measure_pieces,
                            food->pieces.at + first);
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

// Takes over what the cutter's last call made. Specks under `least_volume` are replaced at once by
// nothing, and get no number.
static ensue_status adopt_pieces(ens_chop *chop, ens_food *food, double time, double least_volume) {
    const size_t first_new = food->pieces.count;
    ENS_TRY(append_pieces(chop, food, time));
    for (uint32_t k = 0; k < first_new; k++) {
        ens_piece *old = &food->pieces.at[k];
        if (old->replaced == INFINITY && ens_cutter_piece(food->cutter, k)->replaced) {
            old->replaced = time;
            ENS_TRY(pass_on(food, k, first_new));
        }
    }
    for (uint32_t k = first_new; k < food->pieces.count; k++) {
        ens_piece *piece = &food->pieces.at[k];
        const bool from_speck =
            food->pieces.at[ens_cutter_piece(food->cutter, k)->parent].number < 0;
        if (piece->number >= 0)
            continue;
        if (from_speck || (piece->volume < least_volume && !piece->held))
            piece->replaced = time;
        else
            piece->number = chop->next_number++;
    }
    return ENSUE_OK;
}

static ensue_status record_cut(const ens_chop *chop, double time, const ens_affine *to_world,
                               ens_cut cut) {
    if (cut.area <= 0)
        return ENSUE_OK;
    const ens_d3 place = affine_point(to_world, cut.centre);
    return ens_record_event(chop->context, (ens_event){"cut", time, place, cut.area});
}

static ensue_status start_food(ens_chop *chop, ens_food *food) {
    const ens_cutter_setup setup = {.name = food->object->name,
                                    .food = &food->mover.rest,
                                    .inside_material = (int32_t)food->materials.count - 1,
                                    .detail = food->settings.detail,
                                    .kerf = food->settings.kerf};
    ENS_TRY(ens_cutter_create(chop->context, chop->arena, &setup, &food->cutter));
    ENS_TRY(append_pieces(chop, food, -INFINITY));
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
    for (size_t k = 0; k < sheets.count; k++) {
        ENS_TRY(record_cut(chop, time, &motion, cuts[k]));
        ENS_TRY(ENS_PUSH(chop->arena, food->sheet_passes, NULL));
    }
    return adopt_pieces(chop, food, -INFINITY, 0);
}

// ---- Passes

static ensue_status record_stroke(const ens_chop *chop, const ens_food *food, const ens_pass *pass,
                                  double time, double area, int32_t new_pieces) {
    const ens_row row = {"strokes",
                         {{"start", pass->stroke.start},
                          {"end", pass->stroke.end},
                          {"time", time},
                          {"frame", time * chop->shot->fps},
                          {"food", food->pieces.at[0].number},
                          {"through", pass->through},
                          {"area", area},
                          {"new_pieces", new_pieces}}};
    return ens_record_row(chop->context, &row);
}

// Gives the sum of what the sheets did.
static ensue_status cut_by_sheets(ens_food *food, uint32_t piece, const ens_sheets *sheets,
                                  ens_cut *total) {
    ENS_SCRATCH(scratch);
    ens_cut *cuts = ENS_NEW(&scratch, ens_cut, sheets->count);
    if (!cuts)
        return ENSUE_NO_MEMORY;
    ENS_TRY(piece == ENS_NONE
                ? ens_cutter_cut(food->cutter, sheets->at, sheets->count, cuts)
                : ens_cutter_cut_piece(food->cutter, piece, sheets->at, sheets->count, cuts));
    *total = (ens_cut){0};
    for (const ens_cut *cut = cuts; cut < cuts + sheets->count; cut++) {
        total->area += cut->area;
        if (cut->area > 0)
            total->centre = d3_lerp(total->centre, cut->centre, cut->area / total->area);
    }
    return ENSUE_OK;
}

static ensue_status make_pass(ens_chop *chop, ens_food *food, uint32_t piece, const ens_pass *pass,
                              double time, const ens_affine *to_world) {
    pass = ens_copy(chop->arena, pass, 1, sizeof *pass);
    if (!pass)
        return ENSUE_NO_MEMORY;
    const size_t first_new = food->pieces.count;
    const int32_t numbers_before = chop->next_number;
    const bool is_listed = pass->blade && (piece == ENS_NONE || food->pieces.at[piece].held);
    ens_cut cut;
    ENS_TRY(cut_by_sheets(food, piece, &pass->sheets, &cut));
    for (size_t k = 0; k < pass->sheets.count; k++)
        ENS_TRY(ENS_PUSH(chop->arena, food->sheet_passes, pass));
    // Peels and shreds thin out to nothing at their sides, where they crumble.
    const bool crumbles = pass->kind == ENS_PASS_PEEL || pass->kind == ENS_PASS_SHRED;
    if (cut.area <= 0) // it may still have parted shells that touch
        cut.centre = to_d3(box_centre(ens_mesh_box(pass->sheets.at)));
    ENS_TRY(adopt_pieces(chop, food, time, crumbles ? DUST * food->pieces.at[0].volume : 0));
    for (ens_piece *made = food->pieces.at + first_new; made < food->pieces.at + food->pieces.count;
         made++) {
        const double side = d3_dot(d3_sub(made->centroid, cut.centre), pass->normal);
        made->away =
            side < 0 && pass->kind == ENS_PASS_STROKE ? d3_neg(pass->normal) : pass->normal;
        made->pass = pass;
    }
    ens_wake wake = pass->wake;
    wake.first_piece = first_new;
    wake.end_piece = food->pieces.count;
    if (wake.rows)
        ENS_TRY(ENS_PUSH(chop->arena, food->wakes, wake));
    ens_affine motion;
    ENS_TRY(ens_motion_near_knife(&food->mover, pass->knife, time, &motion));
    ENS_TRY(record_cut(chop, time, to_world ? to_world : &motion, cut));
    return is_listed
               ? record_stroke(chop, food, pass, time, cut.area, chop->next_number - numbers_before)
               : ENSUE_OK;
}

// Earlier shreds have gone through the grater, so a tooth meets only what is left in the hand, or
// else the largest piece.
static uint32_t what_is_left(const ens_food *food) {
    uint32_t left = ENS_NONE;
    for (uint32_t k = 0; k < food->pieces.count; k++) {
        const ens_piece *piece = &food->pieces.at[k];
        if (piece->replaced != INFINITY)
            continue;
        if (piece->held)
            return k;
        if (left == ENS_NONE || piece->volume > food->pieces.at[left].volume)
            left = k;
    }
    return left;
}

ensue_status ens_chop_cut_piece(ens_chop *chop, ens_food *food, uint32_t piece,
                                const ens_pass *pass, double time, const ens_affine *to_world) {
    if (!pass->sheets.count)
        return pass->kind == ENS_PASS_BLOW ? ens_shatter(chop, food, pass, time) : ENSUE_OK;
    bool bites = true;
    if (pass->kind == ENS_PASS_SHRED) {
        piece = what_is_left(food);
        if (piece == ENS_NONE)
            return ENSUE_OK;
        ENS_TRY(ens_tooth_bites(pass, &food->pieces.at[piece].mesh, &bites));
    }
    return bites ? make_pass(chop, food, piece, pass, time, to_world) : ENSUE_OK;
}

static ensue_status cut_by_passes(ens_chop *chop, ens_food *food) {
    for (size_t k = 0; k < food->passes.count; k++) {
        ENS_TRY(ens_progress(chop->context, "cutting", (double)k / (double)food->passes.count));
        const ens_pass *pass = &food->passes.at[k];
        ENS_TRY(ens_chop_cut_piece(chop, food, ENS_NONE, pass, pass->time, NULL));
    }
    return ENSUE_OK;
}

static bool is_met(const ens_food *food) {
    for (size_t k = 0; k < food->passes.count; k++)
        if (ens_pass_meets(&food->passes.at[k]))
            return true;
    return false;
}

// Under --recut the passes are left for the simulation to make.
static bool is_cut(const ens_chop *chop, const ens_food *food) {
    return food->pieces.count > 1 || (chop->cuts_later && is_met(food));
}

static bool any_is_cut(const ens_chop *chop) {
    for (size_t f = 0; f < chop->foods.count; f++)
        if (is_cut(chop, &chop->foods.at[f]))
            return true;
    return false;
}

ensue_status ens_chop_cut(ens_chop *chop) {
    for (size_t f = 0; f < chop->foods.count; f++)
        ENS_TRY(start_food(chop, &chop->foods.at[f]));
    for (size_t f = 0; f < chop->foods.count && chop->surfaces.count; f++)
        ENS_TRY(cut_by_surfaces(chop, &chop->foods.at[f]));
    if (chop->surfaces.count && !any_is_cut(chop))
        return ens_fail(chop->context, ENSUE_BAD_INPUT,
                        "%s never meets %s at the first frame; move the sheets through the food",
                        chop->surfaces.at[0]->name, chop->foods.at[0].object->name);
    ENS_TRY(ens_plan_passes(chop));
    for (size_t f = 0; f < chop->foods.count && !chop->cuts_later; f++)
        ENS_TRY(cut_by_passes(chop, &chop->foods.at[f]));
    if (!any_is_cut(chop))
        return ens_explain_miss(chop);
    for (size_t f = 0; f < chop->foods.count; f++)
        if (!is_cut(chop, &chop->foods.at[f]))
            ens_warn(chop->context, "%s is never cut", chop->foods.at[f].object->name);
    return ENSUE_OK;
}
