#include "effects/plates/shape.h"

#include "base/pool.h"
#include "effects/plates/buckle.h"
#include <stdatomic.h>

enum { GRAIN = 8192, LONGEST_WALK = 24 };

// In plate widths. A plate rises this far to clear the skin; past that, the skin gives way.
static const float MOST_LIFT = 0.15f;

typedef struct shaping {
    const ens_plates *plates;
    const ens_statue *statue;
    ens_plates_shape out;
    ens_v3 *under, *under_normals;
    float share;
} shaping;

static ensue_status place_under(void *user, size_t begin, size_t end) {
    const shaping s = *(const shaping *)user;
    const ens_posed_skin *surface = &s.plates->surface;
    const float *insets = s.statue->insets;
    for (size_t p = begin; p < end; p++) {
        if (p < surface->mesh.point_count) {
            const ens_spot *spot = &surface->spots[p];
            s.under[p] = lanes_v3(spot->at - spot->normal * insets[p]);
            s.under_normals[p] = lanes_v3(spot->normal);
        } else {
            const ens_anchor *anchor = &s.statue->under[p].anchor;
            ens_spot spot = ens_skin_spot(surface, anchor);
            for (int i = 0; i < 3; i++)
                spot.at -= surface->spots[anchor->point[i]].normal *
                           (anchor->weight[i] * insets[anchor->point[i]]);
            s.under[p] = lanes_v3(spot.at);
            s.under_normals[p] = lanes_v3(lanes_unit(spot.normal, (ens_lanes){0, 1, 0}));
        }
    }
    const size_t first = s.statue->result.first_under_point + begin;
    memset(&s.out.separation[first], 0, (end - begin) * sizeof(float));
    memset(&s.out.buckle[first], 0, (end - begin) * sizeof(float));
    return ENSUE_OK;
}

// The point of the skin beneath that is nearest to `place`, found by walking from `point`.
static uint32_t walk_under(const shaping *s, uint32_t point, ens_lanes place) {
    const ens_geodesic_mesh *rings = &s->statue->under_rings;
    float nearest = lanes_dot(lanes(s->under[point]) - place, lanes(s->under[point]) - place);
    for (uint32_t walked = 0, from = ENS_NONE; walked < LONGEST_WALK && from != point; walked++) {
        from = point;
        for (uint32_t i = rings->start[from]; i < rings->start[from + 1]; i++) {
            const ens_lanes away = lanes(s->under[rings->far_edges[i].a]) - place;
            if (lanes_dot(away, away) < nearest) {
                nearest = lanes_dot(away, away);
                point = rings->far_edges[i].a;
            }
        }
    }
    return point;
}

// Asks for a point of the skin beneath to sink below a plane. The deepest request wins in any
// order, and positive floats sort as their bits do.
static void sink_below(const shaping *s, uint32_t point, ens_spot plane) {
    const float facing = lanes_dot(lanes(s->under_normals[point]), plane.normal);
    const float depth =
        lanes_dot(lanes(s->under[point]) - plane.at, plane.normal) / most(facing, 0.5f);
    if (depth <= 0)
        return;
    uint32_t wanted, seen = atomic_load_explicit(&s->plates->sinks[point], memory_order_relaxed);
    memcpy(&wanted, &depth, sizeof wanted);
    while (seen < wanted && !atomic_compare_exchange_weak(&s->plates->sinks[point], &seen, wanted))
        ;
}

static void press_under(const shaping *s, const ens_plate_point *point, ens_spot outside) {
    const ens_geodesic_mesh *rings = &s->statue->under_rings;
    const float margin =
        least(s->statue->clearance,
              ens_anchor_value(&point->anchor, s->statue->insets) - point->thickness) /
        2;
    const ens_spot plane = {outside.at - outside.normal * (point->thickness + margin),
                            outside.normal};
    const uint32_t nearest = walk_under(s, point->under, plane.at);
    sink_below(s, nearest, plane);
    for (uint32_t i = rings->start[nearest]; i < rings->start[nearest + 1]; i++)
        sink_below(s, rings->far_edges[i].a, plane);
}

static ensue_status sink_under(void *user, size_t begin, size_t end) {
    const shaping *s = user;
    for (size_t p = begin; p < end; p++) {
        const uint32_t bits = atomic_load_explicit(&s->plates->sinks[p], memory_order_relaxed);
        if (!bits)
            continue;
        float depth;
        memcpy(&depth, &bits, sizeof depth);
        s->under[p] =
            v3_madd(s->under[p], s->under_normals[p], -least(depth, s->statue->under[p].deepest));
        atomic_store_explicit(&s->plates->sinks[p], 0, memory_order_relaxed);
    }
    return ENSUE_OK;
}

// A plate as it is being shaped.
typedef struct plate_shape {
    ens_placing placing;
    bool is_buckled;
    ens_buckle buckle;
    float lift;
    float presence; // 0 where a shell has not grown yet
} plate_shape;

// Places the points, with their unscaled normals, and leaves how deep each is in the skin as its
// `buckle`. Gives the lift that would clear them.
static float place_points(const shaping *shared, ens_range points, const ens_placing *given) {
    const shaping s = *shared;
    const ens_placing placing = *given;
    const ens_posed_skin surface = s.plates->surface;
    float lift = 0;
    for (uint32_t p = points.first; p < points.end; p++) {
        const ens_plate_point *point = &s.statue->points[p];
        const ens_spot on_skin = ens_skin_spot(&surface, &point->anchor);
        const ens_spot spot = ens_place_point(&placing, point, on_skin);
        // Along the mean normal, so that sliding round a curve does not count as sinking into it.
        const float depth = lanes_dot(on_skin.at - spot.at, on_skin.normal + spot.normal) / 2;
        lift = most(lift, depth * most(point->normal.z, 0));
        s.out.points[p] = lanes_v3(spot.at);
        s.out.point_normals[p] = lanes_v3(spot.normal);
        s.out.buckle[p] = depth;
    }
    return lift;
}

// `spot` has the unscaled normal that the thickness lies along, and `shading` the unit one.
static inline void store_point(const shaping *s, uint32_t p, ens_spot spot, ens_lanes shading,
                               float buckle) {
    s->out.points[p] = lanes_v3(spot.at);
    s->out.point_normals[p] = lanes_v3(shading);
    s->out.buckle[p] = buckle;
    if (!s->statue->is_solid)
        return;
    const uint32_t below = p + s->statue->point_count;
    s->out.points[below] = lanes_v3(spot.at - spot.normal * s->statue->points[p].thickness);
    s->out.point_normals[below] = lanes_v3(-shading);
    s->out.buckle[below] = buckle;
}

static void finish_points(const shaping *shared, ens_range points, const plate_shape *given) {
    const shaping s = *shared;
    const plate_shape plate = *given;
    const ens_frame *frame = &plate.placing.moved;
    const ens_lanes axis = frame->x * plate.buckle.axis[0] + frame->y * plate.buckle.axis[1];
    const float allowed = s.statue->clearance / 2;
    for (uint32_t p = points.first; p < points.end; p++) {
        const ens_plate_point *point = &s.statue->points[p];
        ens_spot spot = {lanes(s.out.points[p]) + frame->z * plate.lift,
                         lanes(s.out.point_normals[p])};
        ens_lanes shading = spot.normal;
        float height = 0;
        if (plate.is_buckled) {
            const float along =
                point->rest.x * plate.buckle.axis[0] + point->rest.y * plate.buckle.axis[1];
            float slope;
            height = ens_buckle_height(&plate.buckle, along, &slope);
            spot.at += spot.normal * height - axis * (along * plate.buckle.squeeze);
            shading -= axis * slope;
        }
        if (plate.presence < 1) {
            const ens_lanes root =
                frame->origin - frame->z * ens_anchor_value(&point->anchor, s.statue->insets);
            spot = (ens_spot){frame->origin + (spot.at - frame->origin) * plate.presence,
                              spot.normal * plate.presence};
            spot.at += (root - frame->origin) * (1 - plate.presence);
        } else if (s.out.buckle[p] - plate.lift * point->normal.z - height > allowed) {
            press_under(shared, point, (ens_spot){spot.at, lanes_unit(spot.normal, frame->z)});
        }
        store_point(&s, p, spot, lanes_unit(shading, frame->z), fabsf(height));
    }
}

static void place_chip(const shaping *s, ens_range points, const ens_frame *frame) {
    for (uint32_t p = points.first; p < points.end; p++) {
        const ens_plate_point *point = &s->statue->points[p];
        const ens_spot spot = {frame_point(frame, point->rest), frame_vector(frame, point->normal)};
        store_point(s, p, spot, lanes_unit(spot.normal, frame->z), 0);
    }
}

static void finish_shard(const shaping *s, const ens_shard *shard, const ens_frame *frame,
                         float separation) {
    for (uint32_t layer = 0; layer < (s->statue->is_solid ? 2 : 1); layer++)
        for (uint32_t p = shard->points.first; p < shard->points.end; p++)
            s->out.separation[layer * s->statue->point_count + p] = separation;
    const ens_result_faces *result = &s->statue->result;
    for (uint32_t c = shard->corners.first; s->out.corner_normals && c < shard->corners.end; c++) {
        const ens_v3 smooth = s->out.point_normals[result->mesh.corner_point[c]];
        s->out.corner_normals[c] =
            result->creases
                ? lanes_v3(
                      lanes_unit(lanes(smooth) + frame_vector(frame, result->creases[c]), frame->z))
                : smooth;
    }
}

static void shape_plate(const shaping *s, uint32_t number) {
    const ens_plates *plates = s->plates;
    const ens_plate *plate = &s->statue->plates[number];
    const ens_plate_fit *fit = &plates->fits[number];
    const ens_plate_state state =
        ens_plate_state_blend(&plates->states_before[number], &plates->states[number], s->share);
    plate_shape shape = {
        .placing =
            ens_place_plate(plate, fit, &state, (float)(plates->settings.tilt * ENS_PI / 180)),
        .presence = s->statue->encases ? (float)ens_smoothstep(0.95, 0.3, fit->life) : 1};
    shape.is_buckled = ens_buckle_plate(plate, &state, &plates->settings, &shape.buckle);
    const float lift = place_points(s, plate->points, &shape.placing) - s->statue->clearance / 2;
    shape.lift = least(most(lift, 0), MOST_LIFT * plate->span);

    for (uint32_t shard = plate->shards.first; shard < plate->shards.end; shard++) {
        const ens_shard *own = &s->statue->shards[shard];
        ens_frame frame = shape.placing.moved;
        const bool is_lost = ens_chip_frame(&plates->chips, shard, s->share, &frame);
        if (is_lost)
            place_chip(s, own->points, &frame);
        else
            finish_points(s, own->points, &shape);
        finish_shard(s, own, &frame, is_lost ? 1 : state.separation);
    }
}

static ensue_status shape_some(void *user, size_t begin, size_t end) {
    for (size_t plate = begin; plate < end; plate++)
        shape_plate(user, (uint32_t)plate);
    return ENSUE_OK;
}

static ensue_status shade_under(void *user, size_t begin, size_t end) {
    const shaping *s = user;
    const ens_result_faces *result = &s->statue->result;
    for (size_t c = result->first_under_corner + begin; c < result->first_under_corner + end; c++)
        s->out.corner_normals[c] = s->out.point_normals[result->mesh.corner_point[c]];
    return ENSUE_OK;
}

static void number_pieces(const shaping *s) {
    const ens_result_faces *result = &s->statue->result;
    const ens_chip *chips = s->plates->chips.all;
    for (uint32_t f = 0; f < result->mesh.face_count; f++) {
        const ens_chip *chip =
            chips && result->shards[f] != ENS_NONE ? &chips[result->shards[f]] : NULL;
        s->out.pieces[f] =
            chip && (s->share >= 1 || chip->was_lost) ? chip->piece : result->pieces[f];
    }
}

ensue_status ens_shape_plates(ens_plates *plates, float share, const ens_plates_shape *shape) {
    const ens_statue *statue = &plates->statue;
    const ens_result_faces *result = &statue->result;
    const uint32_t under_count = statue->under_rings.point_count;
    shaping s = {plates,
                 statue,
                 *shape,
                 shape->points + result->first_under_point,
                 shape->point_normals + result->first_under_point,
                 share};
    ENS_TRY(ens_parallel_for(plates->context, under_count, GRAIN, place_under, &s));
    ENS_TRY(
        ens_parallel_for(plates->context, statue->plate_count, ENS_PLATE_GRAIN, shape_some, &s));
    ENS_TRY(ens_parallel_for(plates->context, under_count, GRAIN, sink_under, &s));
    if (shape->corner_normals)
        ENS_TRY(ens_parallel_for(plates->context,
                                 result->mesh.corner_count - result->first_under_corner, GRAIN,
                                 shade_under, &s));
    if (shape->pieces)
        number_pieces(&s);
    return ENSUE_OK;
}
