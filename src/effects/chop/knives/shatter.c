// The shard that is largest for its distance from the hit is split in two, again and again, by a
// rough sheet that either points at the hit or goes round it. So cracks end on earlier cracks, as
// real ones do.
#include "effects/chop/knives/shatter.h"

#include "base/random.h"
#include "effects/chop/knives/trail.h"
#include "effects/chop/probe.h"
#include "geometry/measure.h"

enum { HALVINGS = 12, CRACK_POINTS = 21, CANDIDATES = 4, OCTAVES = 3 };

#define LEAST_SPEED 0.05 // in the food's diagonals a second: anything slower only touches
#define CORE 0.06        // of the food's diagonal: shards get no finer nearer the hit than this
#define RADIAL_SHARE 0.7 // of the cracks
#define STEEPNESS 0.3    // of a crack's ripples, at full roughness
#define BLOW_REACH 0.35  // of the food's diagonal: a shard this far away gets half the speed

// ---- The hit

typedef struct contact {
    ens_d3 sum; // of the places where the surfaces cross
    size_t count;
} contact;

static void cross_segment(const ens_bvh *tree, ens_d3 from, ens_d3 to, const ens_affine *to_food,
                          contact *found) {
    ens_hit hit;
    if (!ens_hit_between(tree, from, to, &hit))
        return;
    found->sum = d3_add(found->sum, affine_point(to_food, to_d3(hit.point)));
    found->count++;
}

// Crosses `tree` with the edges of `moving` as they are `now`, and with the paths that its points
// took from `before`, so that nothing fast slips through.
static void cross_surface(const ens_bvh *tree, const ens_bvh *moving, const ens_affine *before,
                          const ens_affine *now, const ens_affine *to_food, contact *found) {
    const ens_box box = ens_bvh_box(moving);
    if (!box_overlaps(box_union(affine_box(before, box), affine_box(now, box)), ens_bvh_box(tree)))
        return;
    for (uint32_t k = 0; k < 3 * moving->item_count; k++) {
        const uint32_t *corners = moving->triangles[k / 3];
        const ens_d3 point = to_d3(moving->points[corners[k % 3]]), at = affine_point(now, point);
        const ens_d3 next = affine_point(now, to_d3(moving->points[corners[(k + 1) % 3]]));
        cross_segment(tree, at, next, to_food, found);
        cross_segment(tree, affine_point(before, point), at, to_food, found);
    }
}

static contact contact_between(const ens_bvh *food, const ens_bvh *knife,
                               const ens_knife_pose *before, const ens_knife_pose *now) {
    const ens_affine identity = affine_identity();
    ens_affine from_before, from_now;
    contact found = {0};
    if (!affine_invert(&before->to_food, &from_before) || !affine_invert(&now->to_food, &from_now))
        return found;
    cross_surface(food, knife, &before->to_food, &now->to_food, &identity, &found);
    cross_surface(knife, food, &from_before, &from_now, &now->to_food, &found);
    return found;
}

// Narrows the interval that ends at `pose` down to the first touch.
static ensue_status find_touch(const ens_approach *approach, const ens_bvh *food,
                               const ens_bvh *knife, const ens_knife_pose *pose, contact touch,
                               ens_pass *blow) {
    ens_knife_pose before = pose[-1], after = *pose;
    for (int round = 0; round < HALVINGS; round++) {
        ens_knife_pose between;
        ENS_TRY(ens_approach_pose(approach, (before.time + after.time) / 2, &between));
        const contact found = contact_between(food, knife, &pose[-1], &between);
        *(found.count ? &after : &before) = between;
        touch = found.count ? found : touch;
    }
    blow->place = d3_scale(touch.sum, 1 / (double)touch.count);
    blow->entered = blow->time = blow->stroke.start = blow->stroke.end = after.time;
    // The animation may stop dead at the touch, so the speed is that of just before.
    const ens_knife_pose *earlier = pose - 1 > approach->poses.at ? pose - 2 : pose - 1;
    ens_affine to_knife;
    affine_invert(&after.to_food, &to_knife);
    const ens_d3 came_from = affine_point(&earlier->to_food, affine_point(&to_knife, blow->place));
    blow->velocity = d3_scale(d3_sub(blow->place, came_from), 1 / (after.time - earlier->time));
    return ENSUE_OK;
}

ensue_status ens_find_blow(ens_arena *arena, const ens_approach *approach, const ens_winding *food,
                           ens_passes *passes) {
    ENS_SCRATCH(scratch);
    ens_winding knife;
    ENS_TRY(ens_winding_of_mesh(&scratch, &approach->knife->rest, &knife));
    const ens_knife_pose *poses = approach->poses.at;
    bool was_touching = contact_between(food->bvh, knife.bvh, poses, poses).count;
    for (size_t k = 1; k < approach->poses.count; k++) {
        if (affine_equal(&poses[k - 1].to_food, &poses[k].to_food))
            continue;
        const contact touch = contact_between(food->bvh, knife.bvh, &poses[k - 1], &poses[k]);
        if (touch.count && !was_touching) {
            ens_pass blow = {ENS_PASS_BLOW, approach->knife, .through = true};
            ENS_TRY(find_touch(approach, food->bvh, knife.bvh, &poses[k], touch, &blow));
            if (d3_length(blow.velocity) > LEAST_SPEED * box_diagonal(approach->food_box))
                return ENS_PUSH(arena, *passes, blow);
        }
        was_touching = touch.count;
    }
    return ENSUE_OK;
}

// ---- Cracks

typedef struct breaker {
    ens_chop *chop;
    ens_food *food;
    const ens_pass *blow;
    double size;
    ens_random random;
} breaker;

static ens_d3 random_way(ens_random *random) {
    const double height = ens_random_range(random, -1, 1), radius = sqrt(1 - height * height);
    const double angle = ens_random_range(random, 0, 2 * ENS_PI);
    return d3(radius * cos(angle), height, radius * sin(angle));
}

// From its centroid, least and most.
static ens_d2 span_along(const ens_piece *piece, ens_d3 way) {
    ens_d2 span = {0};
    for (uint32_t p = 0; p < piece->mesh.point_count; p++) {
        const double at = d3_dot(d3_sub(to_d3(piece->mesh.points[p]), piece->centroid), way);
        span = d2(fmin(span.x, at), fmax(span.y, at));
    }
    return span;
}

// Of a few cracks, the one across the greatest length, so that shards do not become needles.
static ens_d3 choose_normal(breaker *b, const ens_piece *piece) {
    const double wander = 0.25;
    const ens_d3 outward = d3_unit(d3_sub(piece->centroid, b->blow->place));
    ens_d3 best = {0};
    double longest = -1;
    for (int k = 0; k < CANDIDATES; k++) {
        const bool radial = ens_random_unit(&b->random) < RADIAL_SHARE;
        const ens_d3 exact = radial ? d3_unit(d3_cross(outward, random_way(&b->random))) : outward;
        const ens_d3 normal = d3_unit(d3_madd(exact, random_way(&b->random), wander));
        const ens_d2 span = span_along(piece, normal);
        if (span.y - span.x > longest) {
            longest = span.y - span.x;
            best = normal;
        }
    }
    return best;
}

static double ripple_at(uint64_t seed, ens_d3 point, double wavelength) {
    double height = 0;
    for (int octave = 0; octave < OCTAVES; octave++) {
        height += wavelength * ens_noise(seed + octave, d3_scale(point, 1 / wavelength));
        wavelength *= 0.4;
    }
    return height;
}

static ensue_status make_crack(breaker *b, const ens_piece *piece, ens_pass *crack) {
    ENS_SCRATCH(scratch);
    const double off_centre = 0.3, overhang = 1.05;
    const ens_d3 normal = crack->normal = choose_normal(b, piece);
    const ens_d3 u = d3_perpendicular(normal), v = d3_cross(normal, u);
    const ens_d2 depth = span_along(piece, normal);
    const ens_d2 width = d2_scale(span_along(piece, u), overhang);
    const ens_d2 height = d2_scale(span_along(piece, v), overhang);
    const ens_d3 centre = d3_madd(piece->centroid, normal,
                                  off_centre * ens_random_range(&b->random, depth.x, depth.y));
    const double wavelength = fmax(width.y - width.x, height.y - height.x) / 2;
    const double steepness = STEEPNESS * b->food->settings.shard_roughness;
    const uint64_t seed = ens_random_bits(&b->random);
    ens_trail grid = {CRACK_POINTS};
    for (int row = 0; row < CRACK_POINTS; row++) {
        ens_d3 *points = ens_trail_add_row(&scratch, &grid, 0);
        if (!points)
            return ENSUE_NO_MEMORY;
        for (int c = 0; c < CRACK_POINTS; c++) {
            const ens_d3 offset =
                d3_madd(d3_scale(u, ens_lerp(width.x, width.y, c / (CRACK_POINTS - 1.0))), v,
                        ens_lerp(height.x, height.y, row / (CRACK_POINTS - 1.0)));
            points[c] = d3_madd(d3_add(centre, offset), normal,
                                steepness * ripple_at(seed, offset, wavelength));
        }
    }
    return ens_trail_add_sheet(b->chop->arena, &grid, 0, CRACK_POINTS - 1, &crack->sheets);
}

static double distance_from_hit(const breaker *b, const ens_piece *piece) {
    return d3_distance(piece->centroid, b->blow->place) / b->size;
}

// The shards are the pieces from `first_new` on, and the older one in the hand, if one is.
static uint32_t next_to_break(const breaker *b, size_t first_new, int *shard_count) {
    uint32_t chosen = ENS_NONE;
    double most = 0;
    bool any_held = false;
    for (size_t k = 0; k < b->food->pieces.count; k++)
        any_held |= b->food->pieces.at[k].held && b->food->pieces.at[k].replaced == INFINITY;
    *shard_count = 0;
    for (uint32_t k = 0; k < b->food->pieces.count; k++) {
        const ens_piece *piece = &b->food->pieces.at[k];
        if (piece->replaced != INFINITY || (k < first_new && !piece->held && any_held))
            continue;
        ++*shard_count;
        // Length counts as well as bulk, or the shards of a thin wall would be left large.
        const double bulk = sqrt(cbrt(piece->volume) * box_diagonal(ens_mesh_box(&piece->mesh)));
        const double need =
            bulk / pow(CORE + distance_from_hit(b, piece), b->food->settings.shard_focus);
        if (need > most) {
            most = need;
            chosen = k;
        }
    }
    return chosen;
}

// A shard flies between the way of the blow and the way out from the hit.
static void send_off(breaker *b, const ens_affine *to_world, ens_piece *piece) {
    const ens_chop_settings *settings = &b->food->settings;
    const double scatter = 2 * settings->variation, spin_share = 0.6;
    const double far = distance_from_hit(b, piece) / BLOW_REACH;
    const double speed = settings->blow * d3_length(b->blow->velocity) / (1 + far * far);
    const ens_d3 outward = d3_unit(d3_sub(piece->centroid, b->blow->place));
    const ens_d3 ahead = d3_unit(b->blow->velocity);
    const ens_d3 way =
        d3_unit(d3_madd(d3_madd(outward, ahead, 0.4), random_way(&b->random), scatter));
    const ens_d3 axis = d3_madd(d3_cross(ahead, outward), random_way(&b->random), 0.7);
    const double length = box_diagonal(ens_mesh_box(&piece->mesh));
    piece->blow = affine_vector(to_world, d3_scale(way, speed));
    piece->blow_spin = d3_scale(d3_unit(affine_vector(to_world, axis)),
                                spin_share * speed / fmax(length, CORE * b->size));
    piece->away = outward;
}

ensue_status ens_shatter(ens_chop *chop, ens_food *food, const ens_pass *blow, double time) {
    breaker b = {chop, food, blow, box_diagonal(ens_mesh_box(&food->mover.rest)),
                 ens_random_stream(chop->shot->seed, (uint64_t)food->pieces.at[0].number)};
    const size_t first_new = food->pieces.count;
    const int wanted = food->settings.shards;
    for (int tries = 0, count; tries < 2 * wanted; tries++) {
        const uint32_t piece = next_to_break(&b, first_new, &count);
        if (piece == ENS_NONE || count >= wanted)
            break;
        ENS_TRY(ens_progress(chop->context, "shattering", (double)count / wanted));
        ens_pass crack = *blow;
        ENS_TRY(make_crack(&b, &food->pieces.at[piece], &crack));
        ENS_TRY(ens_chop_cut_piece(chop, food, piece, &crack, time, NULL));
    }
    const bool hand_keeps_one =
        ens_settings_has(chop->given, "hold") || d3_finite(food->settings.hold_at);
    ens_affine to_world;
    ENS_TRY(ens_mover_motion(&food->mover, time, &to_world));
    for (size_t k = first_new; k < food->pieces.count; k++) {
        food->pieces.at[k].held &= hand_keeps_one;
        send_off(&b, &to_world, &food->pieces.at[k]);
    }
    return ENSUE_OK;
}
