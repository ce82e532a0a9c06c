// Which part of a piece bends.
#include "effects/chop/deform/flex.h"
#include "effects/chop/motion/names.h"

#define LEAST_LENGTH 1e-3 // of the food's size

static double farthest(const ens_mark *marks, uint32_t count) {
    double distance = 0;
    for (uint32_t p = 0; p < count; p++)
        distance = fmax(distance, marks[p].found ? marks[p].distance : 0);
    return distance;
}

// Whatever stands beyond a straight slit's wall, such as the slab of an earlier slit, is pushed
// along with it.
static void add_what_is_beyond(const ens_wake *wake, const ens_mesh *mesh, const ens_shore *shore,
                               ens_mark *marks) {
    const double least = farthest(marks, mesh->point_count) / 2;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        if (marks[p].found)
            continue;
        const ens_mark mark = ens_wake_locate(wake, to_d3(mesh->points[p]), shore->mark);
        if (mark.side == shore->side && mark.distance > least && mark.row <= wake->rows - 2)
            marks[p] = mark;
    }
}

// The thinner wall of a slit bends. Neither does, and `marks` is NULL, if they are joined anywhere
// but under the edge.
static ensue_status chart_slit(ens_arena *arena, const ens_wake *wake, const ens_mesh *mesh,
                               bool is_ribbon, ens_shore shores[2], ens_mark **marks) {
    *marks = NULL;
    double thinnest = INFINITY;
    const ens_shore both[2] = {shores[0], shores[1]};
    for (int k = 0; k < 2 && both[1].contact > 0; k++) {
        ens_mark *wall;
        ENS_TRY(ens_wake_chart(arena, wake, mesh, &both[k], true, &wall));
        if (wall[both[!k].point].found)
            continue;
        if (!is_ribbon)
            add_what_is_beyond(wake, mesh, &both[k], wall);
        if (farthest(wall, mesh->point_count) < thinnest) {
            thinnest = farthest(wall, mesh->point_count);
            *marks = wall;
            shores[0] = both[k];
        }
    }
    return ENSUE_OK;
}

static ensue_status hang_ribbon(ens_chop *chop, const ens_food *food, const ens_piece *parent,
                                ens_piece *piece) {
    const ens_softness *soft = piece->flex->soft;
    ens_flap *flap = piece->flex->flap;
    ens_mesh whole = parent->mesh;
    whole.points = (ens_v3 *)parent->flex->rest_points;
    ens_names names;
    ENS_TRY(ens_piece_names(chop->arena, food, piece, &names));
    const bool drops = ens_piece_comes_free(piece) && chop->settings.until != ENS_CHOP_UNTIL_CUT &&
                       !ens_names_match(&chop->settings.pins, &names);
    const ens_ribbon_setup setup = {food,
                                    piece->pass,
                                    &whole,
                                    &flap->spine,
                                    &soft->amounts,
                                    soft->width,
                                    drops ? piece->born : INFINITY};
    piece->limp = !piece->held;
    piece->keys.count = 0;
    return ens_ribbon_simulate(chop, &setup, &flap->ribbon);
}

ensue_status ens_flap_create(ens_chop *chop, const ens_food *food, const ens_wake *wake,
                             const ens_piece *parent, bool is_slit, ens_piece *piece) {
    ENS_SCRATCH(scratch);
    const ens_softness *soft = piece->flex->soft;
    const ens_mesh *mesh = &piece->mesh;
    const bool is_ribbon = piece->pass->kind == ENS_PASS_PEEL;
    ens_shore shores[2];
    ens_wake_shores(wake, mesh, soft->size, shores);
    if (!(shores[0].contact > 0))
        return ENSUE_OK;
    ens_mark *marks;
    ENS_TRY(is_slit ? chart_slit(&scratch, wake, mesh, is_ribbon, shores, &marks)
                    : ens_wake_chart(&scratch, wake, mesh, &shores[0], false, &marks));
    if (!marks)
        return ENSUE_OK;

    // A piece that will be cut again, even where it has fallen, is cut in its rest shape.
    ens_flap flap = {.places = ENS_NEW_RAW(chop->arena, float, mesh->point_count),
                     .keeps_lean = !is_ribbon && !chop->cuts_later,
                     .keeps_curl = !is_slit && piece->replaced == INFINITY && !chop->cuts_later};
    if (!flap.places)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_spine_create(chop->arena, wake, marks, mesh->point_count, shores[0].side,
                             soft->width, is_ribbon, &flap.spine));
    if (!(ens_spine_length(&flap.spine) > LEAST_LENGTH * soft->size))
        return ENSUE_OK;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        flap.places[p] = marks[p].found ? (float)ens_spine_place(&flap.spine, marks[p].time) : -1;
    piece->flex->flap = ens_copy(chop->arena, &flap, 1, sizeof flap);
    if (!piece->flex->flap)
        return ENSUE_NO_MEMORY;
    return is_ribbon ? hang_ribbon(chop, food, parent, piece) : ENSUE_OK;
}
