#include "effects/chop/motion/grip.h"

#include "base/random.h"
#include "effects/chop/motion/launch.h"
#include "geometry/fit.h"
#include "geometry/measure.h"
#include "geometry/triangulate.h"

#define MINCING_SHARE 0.4 // of the small pieces stick under --recut, unless --stick says
#define SMALL 0.15        // of the food's length
#define TIME_SPREAD 0.75  // a piece stays within this share of --stick-time either way

#define FLAKE 0.5       // of its width: a thinner piece lies flat on the blade
#define FACING 0.9      // the cosine within which it does so already
#define FOLD_TIME 0.08  // simulated seconds
#define FOLD_TWIST 0.7  // radians, at most
#define SLIP 0.4        // of the blade's descent, by which a flake lags behind
#define HIGHEST 0.8     // of the blade's height that a flake may slip to
#define LEAST_SLOPE 0.3 // the sine of the flattest blade that a piece can be pushed up

enum { HEIGHT_STEPS = 256 }; // to the knife's length

static ensue_status make_faces(ens_blade_faces *faces) {
    const ens_chop *chop = faces->chop;
    faces->at = ENS_NEW(faces->arena, ens_blade_face, chop->knife_parts.count);
    if (!faces->at)
        return ENSUE_NO_MEMORY;
    for (size_t k = 0; k < chop->knife_parts.count; k++) {
        ens_blade_face *face = &faces->at[k];
        ens_triangles triangles;
        face->time = NAN;
        ENS_TRY(ens_mover_create(chop->context, faces->arena, chop->knife_parts.at[k],
                                 chop->shot->start, chop->span, &face->mover));
        ENS_TRY(ens_bvh_build_mesh(faces->arena, &face->mover.rest, &triangles, &face->tree));
    }
    return ENSUE_OK;
}

static ensue_status pose_face(ens_blade_face *face, double time) {
    if (face->time == time)
        return ENSUE_OK;
    face->time = time;
    return ens_mover_motion(&face->mover, time, &face->motion);
}

// Leaves grip->face NULL unless some part of a knife is within the piece's radius.
static ensue_status find_face(ens_blade_faces *faces, const ens_piece *piece, double time,
                              ens_grip *grip) {
    if (!faces->at)
        ENS_TRY(make_faces(faces));
    ens_hit hit = {.distance = (float)grip->radius};
    for (size_t k = 0; k < faces->chop->knife_parts.count; k++) {
        ens_blade_face *face = &faces->at[k];
        ens_affine to_knife;
        ENS_TRY(pose_face(face, time));
        if (!affine_invert(&face->motion, &to_knife))
            continue;
        to_knife = affine_mul(&to_knife, &piece->release);
        const ens_d3 centre = affine_point(&to_knife, piece->centroid);
        if (!ens_bvh_closest(&face->tree, to_v3(centre), hit.distance, &hit))
            continue;
        grip->face = face;
        grip->knife = face->motion;
        grip->caught = to_knife;
        grip->seat = centre;
    }
    return ENSUE_OK;
}

// The point of the blade's flat that lies under `point`, as seen from the side `out`.
static bool point_under(const ens_grip *grip, ens_d3 point, ens_d3 out, ens_d3 *under) {
    const double reach = 4 * grip->radius;
    ens_hit hit;
    if (!ens_bvh_ray(&grip->face->tree, to_v3(d3_madd(point, out, reach)), to_v3(d3_neg(out)), 0,
                     (float)(2 * reach), &hit))
        return false;
    *under = to_d3(hit.point);
    return true;
}

// How far the blade goes on above `from`. It may start below the edge.
static double height_above(const ens_grip *grip, ens_d3 from, ens_d3 out) {
    const double step = box_diagonal(ens_bvh_box(&grip->face->tree)) / HEIGHT_STEPS;
    double height = 0;
    ens_d3 under;
    for (int k = 1; k <= HEIGHT_STEPS && k * step < height + grip->radius + 2 * step; k++)
        if (point_under(grip, d3_madd(from, grip->up, k * step), out, &under))
            height = k * step;
    return height;
}

// A flake that lies across the blade is dragged up by its cut side, so its top comes to face out.
static void plan_fold(ens_grip *grip, const ens_piece *piece, ens_d3 out, ens_random *random) {
    ens_d3 axes[3];
    ens_points_axes(piece->mesh.points, piece->mesh.point_count, axes);
    ens_d3 flat = d3_unit(affine_vector(&grip->caught, axes[2]));
    const double thickness =
        ens_piece_reach(piece, axes[2]) + ens_piece_reach(piece, d3_neg(axes[2]));
    const double width = ens_piece_reach(piece, axes[0]) + ens_piece_reach(piece, d3_neg(axes[0]));
    if (thickness > FLAKE * width || fabs(d3_dot(flat, out)) > FACING)
        return;
    flat = d3_dot(flat, grip->up) < 0 ? d3_neg(flat) : flat;

    const double lowest = fmin(grip->radius / 2, grip->room / 2);
    const double highest =
        fmax(ens_random_unit(random) * HIGHEST * (grip->room - grip->radius), lowest);
    ens_d3 seat, top;
    if (!point_under(grip, d3_madd(grip->seat, grip->up, lowest), out, &seat) ||
        !point_under(grip, d3_madd(grip->seat, grip->up, highest), out, &top))
        return;
    // The blade thickens towards its spine.
    seat = d3_madd(seat, out, fmax(d3_dot(d3_sub(top, seat), out), 0));
    grip->seat = d3_madd(seat, out, thickness / 2);
    grip->most_slip = highest - lowest;
    grip->room -= lowest;
    grip->fold = quat_mul(quat_about(out, ens_random_range(random, -FOLD_TWIST, FOLD_TWIST)),
                          quat_about(d3_cross(flat, out), acos(d3_dot(flat, out))));
}

ensue_status ens_grip_try(ens_blade_faces *faces, const ens_chop_world *set,
                          const ens_chop_settings *settings, const ens_piece *piece, double time,
                          ens_grip *grip) {
    const ens_shot *shot = faces->chop->shot;
    const double usual_share = settings->recut ? MINCING_SHARE : 0;
    const double share = isnan(settings->stick) ? usual_share : settings->stick;
    const double small =
        isnan(settings->stick_size) ? SMALL * set->food_length : settings->stick_size;
    // A piece keeps its number from cut to cut, and must have new luck at each.
    ens_random random = ens_random_stream(
        ens_hash(shot->seed) + (uint64_t)llround(time * shot->fps), (uint64_t)piece->number);
    *grip = (ens_grip){.shot = shot, .since = time, .time = time, .fold = quat_identity()};
    if (ens_random_unit(&random) >= share || ens_mesh_length(&piece->mesh) > small ||
        d3_length(piece->away) == 0 || settings->stick_time <= 0)
        return ENSUE_OK;
    grip->until =
        time + settings->stick_time * (1 + ens_random_range(&random, -TIME_SPREAD, TIME_SPREAD));
    for (uint32_t p = 0; p < piece->mesh.point_count; p++)
        grip->radius =
            fmax(grip->radius, d3_distance(to_d3(piece->mesh.points[p]), piece->centroid));
    ENS_TRY(find_face(faces, piece, time, grip));
    if (!grip->face)
        return ENSUE_OK;

    ens_affine to_knife;
    affine_invert(&grip->knife, &to_knife);
    const ens_d3 out = d3_unit(affine_vector(&grip->caught, piece->away));
    const ens_d3 up = affine_vector(&to_knife, d3_neg(set->gravity));
    grip->up = d3_unit(d3_madd(up, out, -d3_dot(up, out)));
    grip->room = d3_length(grip->up) > 0 ? height_above(grip, grip->seat, out) : 0;
    plan_fold(grip, piece, out, &random);
    return ENSUE_OK;
}

static ens_affine place_on_knife(const ens_grip *grip, const ens_piece *piece, double time) {
    const double folded =
        ens_smoothstep(0, FOLD_TIME, (time - grip->since) * grip->shot->time_scale);
    const ens_d3 first = affine_point(&grip->caught, piece->centroid);
    const ens_d3 centre = d3_madd(d3_lerp(first, grip->seat, folded), grip->up, grip->slid);
    const ens_quat turn = quat_slerp(quat_identity(), grip->fold, folded);
    const ens_affine settled = affine_rigid(turn, d3_sub(centre, quat_rotate(turn, first)));
    const ens_affine on_knife = affine_mul(&settled, &grip->caught);
    return affine_mul(&grip->knife, &on_knife);
}

// How far a motion would put the piece into what lies below where it was.
static double depth_in_support(const ens_grip *grip, const ens_chop_world *set,
                               const ens_piece *piece, ens_d3 was, const ens_affine *motion) {
    const ens_d3 down = d3_unit(set->gravity), centre = affine_point(motion, piece->centroid);
    const ens_d3 down_at_rest =
        d3(d3_dot(motion->x, down), d3_dot(motion->y, down), d3_dot(motion->z, down));
    const double rise = fmax(d3_dot(d3_sub(centre, was), down), 0) + grip->radius / 2;
    const double bottom = rise + ens_piece_reach(piece, down_at_rest);
    return bottom - ens_world_clearance(set->world, d3_madd(centre, down, -rise), down, bottom);
}

ensue_status ens_grip_carry(ens_grip *grip, const ens_chop_world *set, const ens_piece *piece,
                            double time, ens_affine *motion) {
    *motion = place_on_knife(grip, piece, grip->time);
    const ens_d3 was = affine_point(motion, piece->centroid);
    ENS_TRY(pose_face(grip->face, time));
    ens_affine undo;
    affine_invert(&grip->knife, &undo);
    const ens_affine stride = affine_mul(&grip->face->motion, &undo);
    const ens_d3 move = d3_sub(affine_point(&stride, was), was);
    const double seconds = (time - grip->time) * grip->shot->time_scale;
    grip->velocity =
        (ens_velocity){d3_scale(move, 1 / seconds),
                       ens_spin_between(quat_identity(), affine_to_trs(&stride).rotation, seconds)};
    grip->knife = grip->face->motion;
    grip->time = time;

    const ens_d3 up = affine_vector(&grip->knife, grip->up);
    grip->slid += ens_clamp(-SLIP * d3_dot(move, up), 0, fmax(grip->most_slip - grip->slid, 0));
    *motion = place_on_knife(grip, piece, time);
    // The board pushes the piece up the blade, or scrapes it off.
    const double depth = depth_in_support(grip, set, piece, was, motion);
    const double slope = -d3_dot(up, d3_unit(set->gravity));
    if (depth > 0)
        grip->slid += slope > LEAST_SLOPE ? depth / slope : INFINITY;
    if (time > grip->until || grip->slid > grip->room)
        grip->face = NULL;
    else
        *motion = place_on_knife(grip, piece, time);
    return ENSUE_OK;
}
