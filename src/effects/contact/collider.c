#include "effects/contact/collider.h"

#include "effects/contact/flesh.h"
#include "effects/contact/options.h"
#include "effects/contact/part.h"
#include <float.h>
#include <string.h>

// Defaults, as shares of the skin's size.
static const double MAX_DEPTH = 0.25, CLEANUP_GAP = 0.003;
static const double CONTAINER_GAP = 0.001; // skin that lies exactly on glass flickers through it

// The bell

static ens_d2 bezier(const ens_d2 points[4], double t) {
    const double s = 1 - t, weights[4] = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t};
    ens_d2 sum = {0};
    for (int i = 0; i < 4; i++)
        sum = d2_add(sum, d2_scale(points[i], weights[i]));
    return sum;
}

// One flank, from its foot at x = 0 to the level top at (1, 1). A slope of 1 points at the top.
static double flank(double slope, double x) {
    const double handle = 0.4 / sqrt(1 + slope * slope / 4); // shorter when steep, to stay below 1
    const ens_d2 points[4] = {{0, 0}, {handle, handle * slope}, {0.6, 1}, {1, 1}};
    double low = 0, high = 1;
    for (int i = 0; i < 24; i++) {
        double middle = (low + high) / 2;
        *(bezier(points, middle).x < x ? &low : &high) = middle;
    }
    return bezier(points, low).y;
}

static void draw_bell(ensue_collider *collider) {
    const ensue_collider_settings *settings = &collider->settings;
    for (int i = 0; i <= ENS_PROFILE_STEPS; i++) {
        double x = (double)i / ENS_PROFILE_STEPS;
        collider->profile[i] =
            (float)(x < settings->peak
                        ? flank(settings->slope_in, x / settings->peak)
                        : flank(settings->slope_out, (1 - x) / (1 - settings->peak)));
    }
}

ensue_status ensue_collider_set_profile(ensue_collider *collider, const float *heights,
                                        size_t count) {
    bool usable = !heights || count >= 2;
    for (size_t i = 0; heights && i < count; i++)
        usable &= isfinite(heights[i]) && heights[i] >= 0;
    if (!usable)
        return ens_fail(collider->context, ENSUE_BAD_SETTING,
                        "a bulge's profile needs two or more heights, each 0 or more");
    collider->has_own_profile = heights != NULL;
    if (!heights)
        draw_bell(collider);
    for (int i = 0; heights && i <= ENS_PROFILE_STEPS; i++) {
        double at = (double)i / ENS_PROFILE_STEPS * (double)(count - 1);
        size_t before = (size_t)fmin(at, (double)count - 2);
        collider->profile[i] =
            (float)ens_lerp(heights[before], heights[before + 1], at - (double)before);
    }
    return ENSUE_OK;
}

// The handle

ensue_collider *ens_collider_new(ensue_context *context, const ens_collider_kind *kind,
                                 size_t geometry_size) {
    ENS_SCRATCH(arena);
    ensue_collider *collider = ENS_NEW(&arena, ensue_collider, 1);
    void *geometry = ens_alloc(&arena, 1, geometry_size);
    if (!collider || !geometry)
        return NULL;
    *collider = (ensue_collider){.context = context,
                                 .kind = kind,
                                 .geometry = geometry,
                                 .to_world = affine_identity(),
                                 .moved = true};
    ens_arena_adopt(&collider->arena, &arena);
    ensue_collider_settings_init(&collider->settings, sizeof collider->settings);
    draw_bell(collider);
    return collider;
}

ensue_status ens_collider_deliver(ensue_collider *made, ensue_status status,
                                  ensue_collider **collider) {
    *collider = status == ENSUE_OK ? made : NULL;
    if (status != ENSUE_OK)
        ensue_collider_destroy(made);
    return status;
}

void ensue_collider_destroy(ensue_collider *collider) {
    if (!collider)
        return;
    ens_arena arena = collider->arena;
    ens_arena_free(&arena);
}

ensue_status ensue_collider_set(ensue_collider *collider, const ensue_collider_settings *settings) {
    ens_contact_options options;
    ENS_TRY(ens_contact_options_take(collider->context, settings, NULL, &options));
    const ensue_collider_settings old = collider->settings, *new = &options.collider;
    collider->settings = *new;
    if (!collider->has_own_profile &&
        (old.peak != new->peak || old.slope_in != new->slope_in || old.slope_out != new->slope_out))
        draw_bell(collider);
    return ENSUE_OK;
}

ensue_status ens_collider_place(ensue_collider *collider, const ens_affine *to_world,
                                const ens_v3 *points) {
    if (collider->part)
        return ens_fail(collider->context, ENSUE_BAD_INPUT,
                        "a body part's collider cannot be placed; pose its skin instead");
    if (!isfinite(affine_determinant(to_world)) || !d3_finite(to_world->origin))
        return ens_fail(collider->context, ENSUE_BAD_INPUT,
                        "a collider's transform is NaN or infinite; check its animation");
    if (points)
        ENS_TRY(ens_collider_set_points(collider, points));
    collider->moved |= !affine_equal(&collider->to_world, to_world);
    collider->to_world = *to_world;
    return ENSUE_OK;
}

ensue_status ensue_collider_place(ensue_collider *collider, const double *transform,
                                  const float *points) {
    ens_affine to_world = affine_identity();
    ens_d3 *columns[] = {&to_world.x, &to_world.y, &to_world.z, &to_world.origin};
    for (int i = 0; transform && i < 4; i++)
        memcpy(columns[i], transform + 4 * i, sizeof(ens_d3));
    return ens_collider_place(collider, &to_world, (const ens_v3 *)points);
}

void ensue_collider_transform(ensue_collider *collider, double *transform) {
    if (collider->part)
        collider->to_world = ens_contact_part_follow(collider->part);
    const ens_affine *m = &collider->to_world;
    const ens_d3 columns[] = {m->x, m->y, m->z, m->origin};
    for (int i = 0; i < 4; i++) {
        memcpy(transform + 4 * i, &columns[i], sizeof(ens_d3));
        transform[4 * i + 3] = i == 3;
    }
}

double ensue_collider_depth(const ensue_collider *collider) { return collider->depth; }

void ens_collider_prepare(ensue_collider *collider, const ens_flesh *skin) {
    const ensue_collider_settings *settings = &collider->settings;
    const double gap = skin->size * (settings->cleanup  ? CLEANUP_GAP
                                     : settings->inside ? CONTAINER_GAP
                                                        : 0);
    collider->gap = (float)(isnan(settings->gap) ? gap : settings->gap);
    collider->max_depth =
        (float)(isnan(settings->max_depth) ? MAX_DEPTH * skin->size : settings->max_depth);
    collider->range = ENS_LET_GO_DEPTH * collider->max_depth * fmaxf(skin->deepest_map, 1);
    const float farthest = v3_length(box_centre(skin->box)) + skin->size;
    collider->tolerance = 16 * FLT_EPSILON * farthest;
    collider->inverted = settings->inside;
    collider->depth = 0;
    collider->has_let_go = false;
    if (collider->part)
        collider->to_world = ens_contact_part_follow(collider->part);
    collider->kind->prepare(collider, skin);
    collider->moved = false;
    if (collider->inverted) {
        collider->is_endless = true;
        collider->up = v3_neg(collider->up);
    }
}

double ens_contact_share(double own, double other) {
    if (isnan(own))
        return isnan(other) ? 0.5 : 1 - other;
    if (isnan(other))
        return own;
    return own + other > 0 ? own / (own + other) : 0.5;
}

// Queries

bool ens_collider_between(const ensue_collider *collider, ens_v3 from, ens_v3 to,
                          ens_collider_hit *hit) {
    const ens_v3 way = v3_sub(to, from);
    const float length = v3_length(way);
    return length > 0 &&
           ens_collider_cast(collider, from, v3_scale(way, 1 / length), 0, length, hit);
}

ens_collider_side ens_collider_side_of(const ensue_collider *collider, ens_box box) {
    ens_collider_side side = collider->kind->side(collider, box_padded(box, collider->gap));
    if (!collider->inverted || side == ENS_ASTRIDE)
        return side;
    return side == ENS_CLEAR ? ENS_SUNK : ENS_CLEAR;
}

bool ens_collider_way_out(const ensue_collider *collider, ens_v3 point, bool is_inside, float limit,
                          ens_collider_hit *hit) {
    if (!collider->kind->nearest(collider, point, limit, hit))
        return false;
    if (hit->distance > collider->tolerance)
        hit->normal = v3_unit(is_inside ? v3_sub(hit->point, point) : v3_sub(point, hit->point));
    else if (collider->inverted)
        hit->normal = v3_neg(hit->normal);
    return true;
}

float ens_collider_exit(const ensue_collider *collider, ens_v3 point, ens_v3 direction,
                        float limit) {
    enum { MOST_LAYERS = 32 };
    const float step = collider->tolerance;
    ens_collider_hit hit = {.distance = -2 * step};
    for (int layer = 0; layer < MOST_LAYERS; layer++) {
        if (!ens_collider_cast(collider, point, direction, hit.distance + step, limit, &hit))
            break;
        const bool faces_back = (v3_dot(hit.normal, direction) < 0) != collider->inverted;
        const bool doubtful = collider->is_compound || faces_back;
        if (!doubtful || !ens_collider_contains(collider, v3_madd(hit.point, direction, 4 * step)))
            return fmaxf(hit.distance, 0);
    }
    return INFINITY;
}
