#include "preview/shadows.h"

#include "preview/rgb.h"

static const float SKY_REACH = 1.3f; // the farthest that things darken each other, in stage units
static const float FLOOR_BOUNCE = 0.55f; // the light from the floor nearby, which is partly shaded

static float fraction(double x) { return (float)(x - floor(x)); }

// A Fibonacci lattice of `count` points, every ninth of which is well spread too. Each block moves
// it by half a step to one of a point's nearest neighbours, so that together they halve its gaps.
static ens_d2 lattice_point(int number, int count, int block) {
    const double golden = 0.6180339887498949;
    int steps[2] = {1, 2};
    while (steps[0] * steps[1] * 2 < count) {
        steps[1] += steps[0];
        steps[0] = steps[1] - steps[0];
    }
    ens_d2 point = d2((number + 0.25) / count, number * golden);
    for (int k = 0; k < 2; k++)
        if (block >> k & 1)
            point =
                d2_add(point, d2(0.5 * steps[k] / count, 0.5 * remainder(steps[k] * golden, 1)));
    return point;
}

static ens_light_sample make_sample(const ens_softbox *key, int number, int count, int block) {
    const ens_d2 point = lattice_point(number, count, block);
    const float even = fraction(point.x), golden = fraction(point.y);
    const float radius = sqrtf(even), angle = 2 * (float)ENS_PI * golden;
    const float x = radius * cosf(angle), y = radius * sinf(angle);
    // The key's shadow is that of an ellipse, whose edge fades more gently than a rectangle's.
    const ens_v3 to_key = v3_madd(v3_madd(key->toward, key->across, x * key->half_width), key->up,
                                  y * key->half_height);
    const double plastic = 0.7548776662466927; // as unlike the golden ratio as can be
    const float reach = fraction((double)block / ENS_PATTERN_BLOCKS + number * plastic);
    return (ens_light_sample){v3_unit(to_key), v3(x, y, sqrtf(1 - even)),
                              SKY_REACH * ens_mixf(0.15f, 1, reach)};
}

ensue_status ens_light_pattern_create(ens_arena *arena, const ens_studio *studio, int rays,
                                      ens_light_pattern *pattern) {
    const int count = rays * ENS_BLOCK_CELLS;
    *pattern =
        (ens_light_pattern){rays, ENS_NEW(arena, ens_light_sample, rays * ENS_PATTERN_CELLS)};
    if (!pattern->samples)
        return ENSUE_NO_MEMORY;
    for (int cell = 0; cell < ENS_PATTERN_CELLS; cell++)
        for (int ray = 0; ray < rays; ray++)
            pattern->samples[cell * rays + ray] =
                make_sample(&studio->boxes[0], ray * ENS_BLOCK_CELLS + cell % ENS_BLOCK_CELLS,
                            count, cell / ENS_BLOCK_CELLS);
    for (int ray = 0; ray < ENS_FEW_RAYS; ray++)
        pattern->few[ray] = make_sample(&studio->boxes[0], ray, ENS_FEW_RAYS, 0);
    for (int ray = 0; ray < ENS_MANY_RAYS; ray++)
        pattern->many[ray] = make_sample(&studio->boxes[0], ray, ENS_MANY_RAYS, 0);
    return ENSUE_OK;
}

// Probes side by side, so that the compiler can work on several at once.
typedef struct probe_lanes {
    float axes[3][3][ENS_PACKET]; // two tangents and the normal
    float facet[3][ENS_PACKET];
} probe_lanes;

static void set_lane(probe_lanes *lanes, ens_packet *packet, int lane, const ens_probe *probe) {
    ens_v3 first, second;
    ens_tangent_frame(probe->normal, &first, &second);
    for (int axis = 0; axis < 3; axis++) {
        packet->origin[axis][lane] = v3_at(probe->origin, axis);
        lanes->axes[0][axis][lane] = v3_at(first, axis);
        lanes->axes[1][axis][lane] = v3_at(second, axis);
        lanes->axes[2][axis][lane] = v3_at(probe->normal, axis);
        lanes->facet[axis][lane] = v3_at(probe->facet_normal, axis);
    }
}

// A direction that would go into the facet is mirrored out of it.
static inline void aim_at_sky(const probe_lanes *restrict lanes, ens_packet *restrict packet,
                              int lane, ens_light_sample sample) {
    float direction[3], rise = 0;
    for (int axis = 0; axis < 3; axis++) {
        direction[axis] = lanes->axes[0][axis][lane] * sample.to_sky.x +
                          lanes->axes[1][axis][lane] * sample.to_sky.y +
                          lanes->axes[2][axis][lane] * sample.to_sky.z;
        rise += direction[axis] * lanes->facet[axis][lane];
    }
    for (int axis = 0; axis < 3; axis++)
        packet->direction[axis][lane] =
            direction[axis] + (fabsf(rise) - rise) * lanes->facet[axis][lane];
    packet->reach[lane] = sample.reach;
}

static inline void aim_at_key(ens_packet *packet, int lane, ens_light_sample sample) {
    for (int axis = 0; axis < 3; axis++)
        packet->direction[axis][lane] = v3_at(sample.to_key, axis);
    packet->reach[lane] = INFINITY;
}

static inline float floor_dimming(const ens_packet *packet, int lane, float floor) {
    const float end =
        packet->origin[1][lane] + packet->direction[1][lane] * packet->reach[lane] / 2;
    return ((end < floor) & (packet->origin[1][lane] >= floor)) ? FLOOR_BOUNCE : 1;
}

static ens_v3 lane_color(float colors[3][ENS_PACKET], int lane) {
    return v3(colors[0][lane], colors[1][lane], colors[2][lane]);
}

void ens_expose_together(const ens_set *set, int cell, const ens_probe *probes, int count,
                         ens_exposure *exposures) {
    probe_lanes lanes;
    ens_packet packet = {.count = count};
    for (int lane = 0; lane < ENS_PACKET; lane++)
        set_lane(&lanes, &packet, lane, &probes[lane < count ? lane : 0]);

    const int rays = set->pattern->rays;
    const float floor = set->stage->floor;
    float key[3][ENS_PACKET] = {0}, sky[3][ENS_PACKET] = {0}, passed[3][ENS_PACKET];
    for (int ray = 0; ray < rays; ray++) {
        const ens_light_sample sample = set->pattern->samples[cell * rays + ray];
        for (int lane = 0; lane < ENS_PACKET; lane++)
            aim_at_key(&packet, lane, sample);
        ens_trace_light(set->tracer, &packet, passed);
        for (int c = 0; c < 3; c++)
            for (int lane = 0; lane < ENS_PACKET; lane++)
                key[c][lane] += passed[c][lane];

        for (int lane = 0; lane < ENS_PACKET; lane++)
            aim_at_sky(&lanes, &packet, lane, sample);
        ens_trace_light(set->tracer, &packet, passed);
        for (int c = 0; c < 3; c++)
            for (int lane = 0; lane < ENS_PACKET; lane++)
                sky[c][lane] += passed[c][lane] * floor_dimming(&packet, lane, floor);
    }
    for (int lane = 0; lane < count; lane++)
        exposures[lane] = (ens_exposure){v3_scale(lane_color(key, lane), 1 / (float)rays),
                                         v3_scale(lane_color(sky, lane), 1 / (float)rays)};
}

ens_exposure ens_expose_once(const ens_set *set, const ens_probe *probe, ens_light_sample sample) {
    probe_lanes lanes;
    ens_packet packet = {.count = 2};
    float passed[3][ENS_PACKET];
    set_lane(&lanes, &packet, 0, probe);
    set_lane(&lanes, &packet, 1, probe);
    aim_at_key(&packet, 0, sample);
    aim_at_sky(&lanes, &packet, 1, sample);
    ens_trace_light(set->tracer, &packet, passed);
    return (ens_exposure){
        lane_color(passed, 0),
        v3_scale(lane_color(passed, 1), floor_dimming(&packet, 1, set->stage->floor))};
}

ens_exposure ens_expose_alone(const ens_set *set, const ens_probe *probe, ens_ray_count rays) {
    enum { HALF = ENS_PACKET / 2 };
    probe_lanes lanes;
    ens_packet packet = {.count = ENS_PACKET};
    for (int lane = 0; lane < ENS_PACKET; lane++)
        set_lane(&lanes, &packet, lane, probe);

    ens_exposure sum = {0};
    const ens_light_sample *all = rays == ENS_FEW_RAYS ? set->pattern->few : set->pattern->many;
    for (const ens_light_sample *samples = all; samples < all + rays; samples += HALF) {
        float passed[3][ENS_PACKET];
        for (int i = 0; i < HALF; i++) {
            aim_at_key(&packet, i, samples[i]);
            aim_at_sky(&lanes, &packet, HALF + i, samples[i]);
        }
        ens_trace_light(set->tracer, &packet, passed);
        for (int i = 0; i < HALF; i++) {
            sum.key = v3_add(sum.key, lane_color(passed, i));
            sum.sky = v3_madd(sum.sky, lane_color(passed, HALF + i),
                              floor_dimming(&packet, HALF + i, set->stage->floor));
        }
    }
    return (ens_exposure){v3_scale(sum.key, 1 / (float)rays), v3_scale(sum.sky, 1 / (float)rays)};
}

// It starts just under the floor, so that whatever stands there shades it.
ens_probe ens_floor_probe(const ens_set *set, float x, float z) {
    const float floor = set->stage->floor;
    const ens_v3 up = {0, 1, 0};
    return (ens_probe){v3(x, floor - ens_clearance(v3(0, floor, 0)), z), up, up};
}

bool ens_probe_floor(const ens_set *set, ens_ray ray, ens_probe *probe) {
    const float height = ray.origin.y - set->stage->floor, least_dip = 1e-4f;
    if (height <= 0 || ray.direction.y > -least_dip)
        return false;
    const ens_v3 point = v3_madd(ray.origin, ray.direction, height / -ray.direction.y);
    *probe = ens_floor_probe(set, point.x, point.z);
    return true;
}

bool ens_floor_may_be_shaded(const ens_set *set, ens_v3 point) {
    const ens_box box = ens_tracer_box(set->tracer);
    if (box_is_empty(box))
        return false;
    if (v3_distance(point, v3_max(box.low, v3_min(point, box.high))) < SKY_REACH)
        return true;
    // Does the cone towards the key touch the sphere around the box?
    const ens_softbox *key = &set->studio->boxes[0];
    const ens_v3 to_centre = v3_sub(box_centre(box), point);
    const float along = v3_dot(to_centre, key->toward), radius = box_diagonal(box) / 2;
    const float aside = v3_length(v3_madd(to_centre, key->toward, -along));
    return aside < radius + (along + radius) * ens_maxf(key->half_width, key->half_height);
}
