// The deformation stage: decides what happens to each piece's shape.
#include "effects/chop/deform/carriage.h"
#include "effects/chop/deform/flex.h"
#include "geometry/measure.h"
#include "geometry/split_edges.h"
#include "geometry/stitch.h"
#include "geometry/subset.h"

#define SPRING_TIME 0.15  // simulated seconds
#define EDGE_LENGTH 0.11  // in widths of the food: the longest that still bends smoothly
#define MOST_CELLS 3000.0 // of that size on its surface, which keeps a long, thin food light
#define DENT_REACH 1.2    // in depths of the cut
#define ON_WAKE 2e-3      // of the food's size

// Even by 0, which leaves a slice rigid but a peel limp.
static bool is_told_to_bend(const ens_chop_settings *settings) {
    return !isnan(settings->bend) || !isnan(settings->curl) || !isnan(settings->twist);
}

// Whether the flags may change any piece's shape.
static ensue_status is_pliant(const ens_chop *chop, const ens_food *food, bool *pliant) {
    ENS_SCRATCH(scratch);
    *pliant = is_told_to_bend(&food->settings);
    if (*pliant || isnan(food->settings.give))
        return ENSUE_OK;
    ens_amount_track amounts;
    ENS_TRY(ens_amounts_sample(chop, &scratch, food, 1, &amounts));
    *pliant = ens_amounts_give(&amounts);
    return ENSUE_OK;
}

// Once split, a face and its repeat may differ, and the cutter's repair would keep both.
static ensue_status drop_repeated_faces(ens_arena *arena, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_mesh whole = *mesh;
    ens_stitched stitched;
    ENS_TRY(ens_stitch(&scratch, &whole, 0, &stitched));
    if (!stitched.dropped_faces)
        return ENSUE_OK;
    return ens_mesh_take_dressed_faces(arena, &whole, stitched.source_faces,
                                       stitched.mesh.face_count, mesh);
}

ensue_status ens_chop_soften(ens_chop *chop, ens_food *food) {
    ens_mover *mover = &food->mover;
    if (mover->object->motion == ENS_DEFORMING)
        ENS_TRY(ens_tissue_create(chop->arena, mover, &mover->tissue));
    bool pliant;
    ENS_TRY(is_pliant(chop, food, &pliant));
    if (!pliant)
        return ENSUE_OK;
    const double longest = fmax(EDGE_LENGTH * ens_food_width(&mover->rest),
                                sqrt(ens_mesh_area(&mover->rest) / MOST_CELLS));
    if (!(longest > 0))
        return ENSUE_OK;
    ENS_TRY(drop_repeated_faces(chop->arena, &mover->rest));
    return ens_mesh_split_edges(chop->arena, &mover->rest, longest, &mover->rest);
}

static ens_piece *parent_of(const ens_food *food, size_t piece) {
    return &food->pieces.at[ens_cutter_piece(food->cutter, (uint32_t)piece)->parent];
}

// Under --recut a wake may be that of a piece that had fallen.
static bool cuts_in_place(const ens_food *food, const ens_wake *wake) {
    if (wake->first_piece == wake->end_piece || wake->rows < 2 || wake->columns < 2)
        return false;
    const ens_piece *parent = parent_of(food, wake->first_piece);
    return !parent->limp && ens_piece_freed(parent) >= parent->replaced;
}

// ---- Giving

typedef ENS_LIST(ens_mark) mark_list;

static ensue_status mark_cut_faces(ens_arena *arena, const ens_wake *wake, const ens_mesh *mesh,
                                   double limit, mark_list *marks) {
    const ens_attribute *internal = ens_mesh_find(mesh, "internal");
    ens_mark mark = {true, wake->columns / 2.0, wake->rows / 2.0};
    for (uint32_t f = 0; internal && f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; internal->labels[f] && c < mesh->face_start[f + 1];
             c++) {
            mark = ens_wake_locate(wake, to_d3(mesh->points[mesh->corner_point[c]]), mark);
            if (mark.distance < limit)
                ENS_TRY(ENS_PUSH(arena, *marks, mark));
        }
    return ENSUE_OK;
}

static double depth_under(const ens_mesh *mesh, const ens_station *top) {
    double depth = 0;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        depth = fmax(depth, d3_dot(d3_sub(to_d3(mesh->points[p]), top->centre), top->along));
    return depth;
}

static ensue_status add_dent(ens_chop *chop, const ens_food *food, const ens_wake *wake,
                             ens_softness *soft) {
    ENS_SCRATCH(scratch);
    const ens_pass *pass = food->pieces.at[wake->first_piece].pass;
    if (pass->kind != ENS_PASS_STROKE)
        return ENSUE_OK;
    mark_list marks = {0};
    for (size_t k = wake->first_piece; k < wake->end_piece; k++)
        ENS_TRY(mark_cut_faces(&scratch, wake, &food->pieces.at[k].mesh,
                               ON_WAKE * soft->size + food->settings.kerf, &marks));
    if (!marks.count)
        return ENSUE_OK;
    ens_dent dent;
    ENS_TRY(ens_spine_create(chop->arena, wake, marks.at, marks.count, 1, soft->width, false,
                             &dent.spine));
    dent.depth = ens_spine_length(&dent.spine);
    if (!(dent.depth > 0))
        return ENSUE_OK;
    if (!pass->through)
        dent.depth = fmax(dent.depth, depth_under(&food->mover.rest, dent.spine.stations));
    dent.reach = DENT_REACH * dent.depth;
    return ENS_PUSH(chop->arena, soft->dents, dent);
}

static bool is_ever_dented(const ens_piece *piece, double freed) {
    const ens_flex *flex = piece->flex;
    for (size_t k = 0; k < flex->soft->dents.count; k++) {
        const ens_spine *spine = &flex->soft->dents.at[k].spine;
        if (spine->stations[0].time < fmin(flex->closes, freed) &&
            spine->stations[spine->count - 1].time > fmin(flex->opens, freed))
            return true;
    }
    return false;
}

// ---- Bending

static bool bends_at(const ens_food *food, const ens_wake *wake, const ens_softness *soft) {
    return is_told_to_bend(&food->settings) && cuts_in_place(food, wake) &&
           (food->pieces.at[wake->first_piece].pass->kind == ENS_PASS_PEEL ||
            ens_amounts_bend(&soft->amounts));
}

// The successors take over as the edge enters, so that they can part behind it.
static void open_early(const ens_food *food, const ens_wake *wake) {
    for (size_t k = wake->first_piece; k < wake->end_piece; k++) {
        ens_piece *piece = &food->pieces.at[k];
        ens_flex *before = parent_of(food, k)->flex;
        piece->flex->opens = ens_clamp(piece->pass->entered, before->opens, piece->born);
        before->closes = piece->flex->opens;
    }
}

// Of a piece's successors one stands firm: that in the hand, or else the largest.
static ensue_status add_flaps(ens_chop *chop, const ens_food *food, const ens_wake *wake) {
    for (size_t k = wake->first_piece; k < wake->end_piece; k++) {
        ens_piece *piece = &food->pieces.at[k];
        const ens_piece *parent = parent_of(food, k);
        size_t family = 0;
        bool any_held = false;
        for (size_t other = wake->first_piece; other < wake->end_piece; other++) {
            family += parent_of(food, other) == parent;
            any_held |= parent_of(food, other) == parent && food->pieces.at[other].held;
        }
        const bool is_firm = any_held ? piece->held : piece->number == parent->number;
        // One that another edge enters meanwhile would have no time to spring back.
        if ((family == 1 || !is_firm) && piece->flex->closes > piece->born)
            ENS_TRY(ens_flap_create(chop, food, wake, parent, family == 1, piece));
    }
    return ENSUE_OK;
}

// ---- The stage

static ensue_status bind_to_tissue(ens_chop *chop, const ens_food *food, size_t index) {
    ens_piece *piece = &food->pieces.at[index];
    ens_binding *binding = ENS_NEW(chop->arena, ens_binding, 1);
    if (!binding)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_tissue_bind(chop->arena, food->mover.tissue, &piece->mesh, binding));
    piece->flex->binding = binding;
    if (isfinite(piece->flex->parted))
        piece->carrier = parent_of(food, index)->carrier;
    // A ribbon's poses go by the whole food's motion.
    const bool is_ribbon = piece->flex->flap && piece->flex->flap->spine.is_ribbon;
    if (is_ribbon)
        piece->carrier = NULL;
    if (is_ribbon || chop->cuts_later)
        return ENSUE_OK;
    return ens_carriage_create(chop->arena, food->mover.tissue, &piece->mesh, binding,
                               &piece->carrier);
}

ensue_status ens_piece_enter_tissue(ens_arena *arena, const ens_food *food, ens_piece *piece) {
    if (!food->mover.tissue || piece->flex)
        return ENSUE_OK;
    ens_binding *binding = ENS_NEW(arena, ens_binding, 1);
    if (!binding)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_tissue_bind(arena, food->mover.tissue, &piece->mesh, binding));
    return ens_carriage_create(arena, food->mover.tissue, &piece->mesh, binding, &piece->carrier);
}

static ensue_status take_settled_shape(ens_chop *chop, const ens_food *food, ens_piece *piece) {
    ens_mesh mesh = piece->mesh;
    mesh.attribute_count = 0;
    const double freed = fmax(piece->born, chop->shot->start);
    ENS_TRY(ens_flex_shape(chop->arena, food, piece, freed, freed + piece->flex->soft->spring_time,
                           d3(0, 0, 0), &mesh));
    const ens_solid solid = ens_mesh_solid(&mesh);
    if (solid.volume > 0) {
        piece->mesh.points = mesh.points;
        piece->centroid = solid.centroid;
    }
    return ENSUE_OK;
}

static ensue_status finish_piece(ens_chop *chop, const ens_food *food, size_t index) {
    ens_piece *piece = &food->pieces.at[index];
    ens_flex *flex = piece->flex;
    if (index) {
        const ens_piece *parent = parent_of(food, index);
        flex->parted = fmin(parent->flex->parted, ens_piece_freed(parent));
    }
    const bool leaves = ens_piece_comes_free(piece) && chop->settings.until != ENS_CHOP_UNTIL_CUT;
    flex->is_dented = is_ever_dented(piece, fmin(flex->parted, leaves ? piece->born : INFINITY));
    if (food->mover.tissue && flex->opens < flex->closes)
        ENS_TRY(bind_to_tissue(chop, food, index));
    // What stays behind must fit it too, or the two would be thrown apart.
    const bool has_new_body = flex->binding || (leaves && ens_flex_deforms(flex));
    if (has_new_body && !chop->cuts_later)
        ENS_TRY(take_settled_shape(chop, food, piece));
    return ENSUE_OK;
}

static ensue_status deform_food(ens_chop *chop, ens_food *food) {
    ens_softness *soft = ENS_NEW(chop->arena, ens_softness, 1);
    ens_flex *flexes = ENS_NEW(chop->arena, ens_flex, food->pieces.count);
    if (!soft || !flexes)
        return ENSUE_NO_MEMORY;
    soft->width = ens_food_width(&food->mover.rest);
    soft->size = box_diagonal(ens_mesh_box(&food->mover.rest));
    soft->spring_time = SPRING_TIME / (chop->shot->time_scale > 0 ? chop->shot->time_scale : 1);
    ENS_TRY(ens_amounts_sample(chop, chop->arena, food, soft->width, &soft->amounts));
    for (size_t k = 0; k < food->pieces.count; k++) {
        ens_piece *piece = &food->pieces.at[k];
        flexes[k] =
            (ens_flex){soft, piece->born, piece->replaced, piece->mesh.points, .parted = INFINITY};
        piece->flex = &flexes[k];
    }
    const ens_wake *end = food->wakes.at + food->wakes.count;
    for (const ens_wake *wake = food->wakes.at; wake < end; wake++) {
        if (ens_amounts_give(&soft->amounts) && cuts_in_place(food, wake))
            ENS_TRY(add_dent(chop, food, wake, soft));
        if (bends_at(food, wake, soft))
            open_early(food, wake);
    }
    for (const ens_wake *wake = food->wakes.at; wake < end; wake++)
        if (bends_at(food, wake, soft))
            ENS_TRY(add_flaps(chop, food, wake));
    for (size_t k = 0; k < food->pieces.count; k++)
        ENS_TRY(finish_piece(chop, food, k));
    return ENSUE_OK;
}

ensue_status ens_chop_deform(ens_chop *chop) {
    const double since = ens_now();
    for (ens_food *food = chop->foods.at; food < chop->foods.at + chop->foods.count; food++) {
        bool pliant;
        ENS_TRY(is_pliant(chop, food, &pliant));
        if (food->mover.tissue || pliant)
            ENS_TRY(deform_food(chop, food));
    }
    ens_record_time(chop->context, "deform", since);
    return ENSUE_OK;
}
