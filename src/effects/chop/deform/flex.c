#include "effects/chop/deform/flex.h"

#include "geometry/fit.h"
#include "geometry/reshape.h"

enum { MARKERS = 4 }; // a station, at the corners of its section

// The food is pushed ahead of the edge, which so reaches each part of it later.
static double edge_place(const ens_flex *flex, double time) {
    const ens_spine *spine = &flex->flap->spine;
    const double give = ens_amounts_at(&flex->soft->amounts, time).give;
    const double press = flex->is_dented ? ens_dent_press(&(ens_dent){*spine}, give, time) : 0;
    return (ens_spine_place(spine, time) - press / spine->spacing) /
           (1 - press / ens_spine_length(spine));
}

static void bend_flap(const ens_piece *piece, double time, ens_affine *motions) {
    const ens_flex *flex = piece->flex;
    const ens_amounts amounts = ens_amounts_at(&flex->soft->amounts, time);
    const double sprung = fmin(piece->born + flex->soft->spring_time, flex->closes);
    const double tension = time <= piece->born ? 1 : ens_smoothstep(sprung, piece->born, time);
    const double kept = flex->flap->keeps_curl ? 1 : tension;
    ens_spine_bend(&flex->flap->spine, edge_place(flex, time),
                   tension * amounts.bend + kept * amounts.curl, kept * amounts.twist, motions);
}

static void place_markers(const ens_spine *spine, const ens_affine *motions, ens_v3 *markers) {
    for (uint32_t k = 0; k < MARKERS * spine->count; k++) {
        const ens_station *at = &spine->stations[k / MARKERS];
        const ens_d3 border = d3_madd(at->centre, at->across, (k & 1 ? 1 : -1) * at->half_width);
        markers[k] = to_v3(affine_point(&motions[k / MARKERS],
                                        d3_madd(border, at->out, k & 2 ? spine->thickness : 0)));
    }
}

// A free slice has nothing to spring back against, so it keeps the lean that it left with. It
// pivots on its outer foot, which keeps it out of both the food and the board.
static ensue_status keep_lean(const ens_piece *piece, double freed, ens_affine *motions) {
    ENS_SCRATCH(scratch);
    const ens_spine *spine = &piece->flex->flap->spine;
    const size_t count = (size_t)MARKERS * spine->count;
    ens_affine *at_release = ENS_NEW_RAW(&scratch, ens_affine, spine->count);
    ens_v3 *markers = ENS_NEW_RAW(&scratch, ens_v3, 2 * count);
    ENS_TRY(ens_arena_status(&scratch));
    bend_flap(piece, freed, at_release);
    place_markers(spine, motions, markers);
    place_markers(spine, at_release, markers + count);
    ens_affine lean = ens_fit_rigid(markers, markers + count, count);
    const ens_station *last = &spine->stations[spine->count - 1];
    const ens_d3 foot = d3_madd(last->centre, last->out, spine->thickness);
    lean.origin = d3_sub(foot, affine_vector(&lean, foot));
    for (uint32_t k = 0; k < spine->count; k++)
        motions[k] = affine_mul(&lean, &motions[k]);
    return ENSUE_OK;
}

static ensue_status move_flap(const ens_piece *piece, double freed, double time, ens_v3 *points) {
    ENS_SCRATCH(scratch);
    const ens_flap *flap = piece->flex->flap;
    ens_affine *motions = ENS_NEW_RAW(&scratch, ens_affine, flap->spine.count);
    if (!motions)
        return ENSUE_NO_MEMORY;
    if (flap->spine.is_ribbon)
        ens_ribbon_pose(&flap->ribbon, &flap->spine, time, motions);
    else
        bend_flap(piece, time, motions);
    if (flap->keeps_lean && time > freed)
        ENS_TRY(keep_lean(piece, freed, motions));
    for (uint32_t p = 0; p < piece->mesh.point_count; p++)
        if (flap->places[p] >= 0)
            points[p] =
                to_v3(ens_spine_carry(&flap->spine, motions, flap->places[p], to_d3(points[p])));
    return ENSUE_OK;
}

static void press_dents(const ens_piece *piece, double time, ens_v3 *points) {
    const ens_softness *soft = piece->flex->soft;
    const double give = ens_amounts_at(&soft->amounts, time).give;
    for (const ens_dent *dent = soft->dents.at; dent < soft->dents.at + soft->dents.count; dent++) {
        const double press = ens_dent_press(dent, give, time);
        for (uint32_t p = 0; p < piece->mesh.point_count && press > 0; p++)
            points[p] = v3_add(
                points[p], to_v3(ens_dent_offset(dent, press, to_d3(piece->flex->rest_points[p]))));
    }
}

static ensue_status follow_tissue(ens_arena *arena, const ens_food *food, const ens_piece *piece,
                                  double time, ens_mesh *mesh) {
    ens_affine motion, view;
    ENS_TRY(ens_piece_motion(food, piece, time, &motion));
    affine_invert(&motion, &view);
    ENS_TRY(ens_tissue_pose(food->mover.tissue, time));
    return ens_tissue_deform(arena, food->mover.tissue, piece->flex->binding, &view, mesh);
}

ensue_status ens_flex_shape(ens_arena *arena, const ens_food *food, const ens_piece *piece,
                            double freed, double time, ens_d3 pivot, ens_mesh *mesh) {
    const ens_flex *flex = piece->flex;
    // Once it has left, what happens to the food is nothing to it.
    const double food_time = fmin(time, fmin(freed, flex->parted));
    mesh->points = (ens_v3 *)flex->rest_points;
    if (flex->binding)
        ENS_TRY(follow_tissue(arena, food, piece, food_time, mesh));
    ens_v3 *points = ens_copy(arena, mesh->points, mesh->point_count, sizeof *points);
    if (!points)
        return ENSUE_NO_MEMORY;
    if (flex->is_dented)
        press_dents(piece, food_time, points);
    if (flex->flap)
        ENS_TRY(move_flap(piece, freed, time, points));
    ENS_TRY(ens_mesh_reshape(arena, points, mesh));
    for (uint32_t p = 0; p < mesh->point_count; p++)
        points[p] = v3_sub(points[p], to_v3(pivot));
    mesh->points = points;
    return ENSUE_OK;
}
