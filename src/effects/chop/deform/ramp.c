#include "effects/chop/deform/ramp.h"

#define WEDGE 0.22    // the slope that clears a blade lying flat on the food
#define STEEPEST 1.0  // of a blade that is tilted up
#define LONGEST 0.35  // in widths of the food
#define ROUNDING 0.03 // likewise, at its foot

static ens_station station_between(const ens_spine *spine, double place) {
    const uint32_t before = (uint32_t)fmin(place, spine->count - 2);
    const ens_station *a = &spine->stations[before], *b = a + 1;
    const double share = place - before;
    ens_station made = {d3_lerp(a->centre, b->centre, share)};
    made.out = d3_unit(d3_lerp(a->out, b->out, share));
    made.across = d3_unit(d3_cross(made.out, d3_lerp(a->along, b->along, share)));
    made.along = d3_cross(made.across, made.out);
    return made;
}

static double height_near(const ens_blade *blade, const ens_affine *to_food, ens_d3 point) {
    double nearest = INFINITY, height = 0;
    for (uint32_t k = 0; k < blade->count; k++) {
        const double distance = d3_distance(affine_point(to_food, blade->edge[k]), point);
        if (distance < nearest) {
            nearest = distance;
            height = blade->height[k];
        }
    }
    return height;
}

ensue_status ens_ramp_at(const ens_food *food, const ens_pass *pass, const ens_spine *spine,
                         double food_width, double time, ens_ramp *ramp) {
    ens_knife_pose pose;
    ENS_TRY(ens_approach_pose(&(ens_approach){pass->knife, &food->mover}, fmin(time, pass->time),
                              &pose));
    ramp->place = ens_spine_place(spine, time);
    ramp->edge = station_between(spine, ramp->place);
    const ens_d3 back = d3_unit(affine_vector(&pose.to_food, d3_neg(pass->blade->down)));
    ramp->slope = WEDGE + ens_clamp(d3_dot(back, ramp->edge.out), 0, STEEPEST);
    ramp->length =
        fmax(fmin(height_near(pass->blade, &pose.to_food, ramp->edge.centre), LONGEST * food_width),
             spine->spacing);
    ramp->rounding = ROUNDING * food_width;
    return ENSUE_OK;
}

ens_affine ens_ramp_motion(const ens_ramp *ramp, const ens_spine *spine, uint32_t station) {
    const double behind = (ramp->place - station) * spine->spacing;
    if (behind <= 0)
        return affine_identity();
    const ens_station *from = &spine->stations[station], *edge = &ramp->edge;
    const double share = behind / (behind + ramp->rounding);
    const ens_d3 chord = d3_unit(d3_madd(edge->along, edge->out, -ramp->slope * share));
    const ens_d3 along =
        d3_unit(d3_madd(edge->along, edge->out, -ramp->slope * share * (2 - share)));
    const ens_affine before = {from->along, from->across, from->out, from->centre};
    const ens_affine after = {along, edge->across, d3_cross(along, edge->across),
                              d3_madd(edge->centre, chord, -behind)};
    ens_affine undo;
    affine_invert(&before, &undo);
    return affine_mul(&after, &undo);
}
