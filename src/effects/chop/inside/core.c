#include "effects/chop/inside/core.h"

#include "geometry/fit.h"

// An axis of revolution counts when turning about any other disturbs the surface this many times
// as much, and by more than a ball's facets and dimples do.
#define CLEAR_LEAD 2.0
#define LEAST_DISTURBANCE 0.0025 // mean square, in distances from the centroid
#define LONG_FOOD 3.5            // radii; a shorter food's spine is straight
#define THIN_SECTION 0.05        // of the largest: a stalk, which must not bend the spine

// Turning about an axis moves the surface at p along its normal n at the rate axis . (p x n), so
// the axis of revolution is the one along which those products spread least.
static ens_d3 axis_of_revolution(const ens_uncut *uncut, ens_d3 fallback) {
    ens_spread spread = {0};
    double total = 0;
    for (uint32_t t = 0; t < uncut->triangles.count; t++) {
        if (uncut->is_lesser[uncut->shells[uncut->triangles.face[t]]])
            continue;
        const ens_d3 area = ens_triangle_area_vector(&uncut->bvh, t), normal = d3_unit(area);
        for (int k = 0; k < 3; k++) { // the middles of the edges integrate a quadratic exactly
            const uint32_t *points = uncut->triangles.points[t];
            const ens_d3 middle = d3_lerp(to_d3(uncut->mesh.points[points[k]]),
                                          to_d3(uncut->mesh.points[points[(k + 1) % 3]]), 0.5);
            const ens_d3 arm = d3_sub(middle, uncut->centroid);
            ens_spread_add(&spread, d3_cross(arm, normal), d3_length(area));
            total += d3_length(area) * d3_dot(arm, arm);
        }
    }
    ens_d3 axes[3];
    ens_spread_axes(&spread, axes);
    double disturbance[3] = {0};
    for (int k = 0; k < 3; k++)
        for (int row = 0; row < 3; row++)
            for (int column = 0; column < 3; column++)
                disturbance[k] +=
                    d3_at(axes[k], row) * spread.sum[row][column] * d3_at(axes[k], column);
    const bool clear = disturbance[1] > CLEAR_LEAD * disturbance[2] + LEAST_DISTURBANCE * total;
    return clear ? axes[2] : fallback;
}

// The first of the object's axes that is well within, or well outside, 45 degrees of `axis`.
static ens_d3 own_axis(const ens_affine *own, ens_d3 axis, bool along) {
    const ens_d3 axes[] = {d3_unit(own->x), d3_unit(own->y), d3_unit(own->z)};
    const double threshold = 0.55; // under 1 / sqrt(3), which one of three cosines must reach
    for (int k = 0; k < 3; k++) {
        const double cosine = fabs(d3_dot(axes[k], axis));
        if (along ? cosine > threshold : cosine < 1 - threshold / 2)
            return axes[k];
    }
    return along ? axis : d3_perpendicular(axis);
}

static ens_d3 in_frame(const ens_core *core, ens_d3 point) {
    const ens_d3 arm = d3_sub(point, core->centre);
    return d3(d3_dot(arm, core->side), d3_dot(arm, core->front), d3_dot(arm, core->axis));
}

// Stations are counted from 0, each in the middle of its share of the length.
static double station_at(const ens_core *core, double z) {
    return (z - core->low) / (core->high - core->low) * ENS_CORE_STATIONS - 0.5;
}

typedef struct section {
    double area;
    ens_d2 moment;
} section;

// Adds the part of a section's outline that a triangle makes. Its corners' z are in stations.
static void add_outline(const ens_d3 corners[3], int station, section *sum) {
    ens_d2 ends[2] = {0};
    for (int k = 0; k < 3; k++) {
        const ens_d3 a = corners[k], b = corners[(k + 1) % 3];
        if ((a.z < station) != (b.z < station)) {
            const ens_d3 crossing = d3_lerp(a, b, (station - a.z) / (b.z - a.z));
            ends[a.z < station] = d2(crossing.x, crossing.y);
        }
    }
    const double area = d2_cross(ends[0], ends[1]) / 2;
    sum->area += area;
    sum->moment = d2_add(sum->moment, d2_scale(d2_add(ends[0], ends[1]), area / 3));
}

static void measure_sections(const ens_uncut *uncut, const ens_core *core, section *sections) {
    for (uint32_t t = 0; t < uncut->triangles.count; t++) {
        if (uncut->is_lesser[uncut->shells[uncut->triangles.face[t]]])
            continue;
        ens_d3 corners[3];
        double low = INFINITY, high = -INFINITY;
        for (int k = 0; k < 3; k++) {
            corners[k] = in_frame(core, to_d3(uncut->mesh.points[uncut->triangles.points[t][k]]));
            corners[k].z = station_at(core, corners[k].z);
            low = fmin(low, corners[k].z);
            high = fmax(high, corners[k].z);
        }
        for (int station = (int)ceil(fmax(low, 0)); station <= high && station < ENS_CORE_STATIONS;
             station++)
            add_outline(corners, station, &sections[station]);
    }
}

static void trace_spine(const ens_uncut *uncut, ens_core *core) {
    section sections[ENS_CORE_STATIONS] = {0};
    measure_sections(uncut, core, sections);
    double largest = 0;
    for (int s = 0; s < ENS_CORE_STATIONS; s++)
        largest = fmax(largest, sections[s].area);
    core->radius = largest > 0 ? sqrt(largest / ENS_PI) : uncut->size / 2;
    for (int s = 0; s < ENS_CORE_STATIONS && core->high - core->low > LONG_FOOD * core->radius; s++)
        if (sections[s].area > THIN_SECTION * largest)
            core->spine[s] = d2_scale(sections[s].moment, 1 / sections[s].area);
        else if (s > 0)
            core->spine[s] = core->spine[s - 1];
}

void ens_core_find(const ens_uncut *uncut, const ens_affine *own, ens_d3 axis, ens_core *core) {
    if (!d3_finite(axis)) {
        axis = d3_unit(axis_of_revolution(uncut, own->y));
        axis = d3_dot(axis, own_axis(own, axis, true)) < 0 ? d3_neg(axis) : axis;
    }
    *core = (ens_core){uncut->centroid, d3_unit(axis), .low = INFINITY, .high = -INFINITY};
    core->front = d3_unit(d3_cross(core->axis, own_axis(own, core->axis, false)));
    core->side = d3_cross(core->front, core->axis);
    for (uint32_t c = 0; c < uncut->mesh.corner_count; c++) {
        const double z = in_frame(core, to_d3(uncut->mesh.points[uncut->mesh.corner_point[c]])).z;
        core->low = fmin(core->low, z);
        core->high = fmax(core->high, z);
    }
    trace_spine(uncut, core);
}

ens_spot ens_core_spot(const ens_core *core, ens_d3 point, double depth) {
    const double per_radius = 1 / core->radius, tiny = 1e-9;
    ens_d3 place = in_frame(core, point);
    const double from_centroid = d3_length(place) * per_radius + tiny;
    const double station = ens_clamp(station_at(core, place.z), 0, ENS_CORE_STATIONS - 1 - tiny);
    const ens_d2 *spine = &core->spine[(int)station];
    place.x -= ens_lerp(spine[0].x, spine[1].x, station - (int)station);
    place.y -= ens_lerp(spine[0].y, spine[1].y, station - (int)station);
    place = d3_scale(place, per_radius);
    depth = depth > 0 ? depth * per_radius : 0;
    const double from_spine = d2_length(d2(place.x, place.y)) + tiny;
    return (ens_spot){place, d2_scale(d2(place.x, place.y), 1 / from_spine), depth,
                      from_spine / (from_spine + depth), from_centroid / (from_centroid + depth)};
}
