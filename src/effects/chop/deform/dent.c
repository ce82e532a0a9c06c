#include "effects/chop/deform/dent.h"

#define DEEPEST 0.4 // of the cut's length
#define BULGE 0.5   // of the strain: what keeps the volume of a bar that is pressed

double ens_dent_press(const ens_dent *dent, double give, double time) {
    const double length = ens_spine_length(&dent->spine);
    const double travelled = ens_spine_place(&dent->spine, time) * dent->spine.spacing;
    give = fmin(give, DEEPEST * length);
    if (!(give > 0))
        return 0;
    return give * tanh(travelled / give) * ens_smoothstep(length, DEEPEST * length, travelled);
}

ens_d3 ens_dent_offset(const ens_dent *dent, double press, ens_d3 point) {
    const ens_station *top = dent->spine.stations, *bottom = top + dent->spine.count - 1;
    const ens_station *middle = top + dent->spine.count / 2;
    const ens_d3 down = d3_unit(d3_sub(bottom->centre, top->centre));
    const ens_d3 across = d3_unit(d3_cross(middle->out, down));
    const ens_d3 gap = d3_sub(point, top->centre);
    const double sideways = d3_dot(gap, across);
    const double beyond = fmax(fabs(sideways) - middle->half_width, 0);
    const double distance = hypot(d3_dot(d3_sub(point, middle->centre), middle->out), beyond);
    // Sharp at the blade, as under a wedge, and level where it ends.
    const double near = pow(fmax(1 - distance / dent->reach, 0), 3);
    const double height = ens_clamp(1 - d3_dot(gap, down) / dent->depth, 0, 1);
    const double swell = BULGE * sideways / dent->depth * 4 * height * (1 - height);
    return d3_scale(d3_madd(d3_scale(down, height), across, swell), press * near);
}
