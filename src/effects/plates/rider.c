#include "effects/plates/rider.h"

static ens_frame turned_axes(ens_quat q) {
    return (ens_frame){lanes(to_v3(d3(1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.w * q.z),
                                      2 * (q.x * q.z - q.w * q.y)))),
                       lanes(to_v3(d3(2 * (q.x * q.y - q.w * q.z), 1 - 2 * (q.x * q.x + q.z * q.z),
                                      2 * (q.y * q.z + q.w * q.x)))),
                       lanes(to_v3(d3(2 * (q.x * q.z + q.w * q.y), 2 * (q.y * q.z - q.w * q.x),
                                      1 - 2 * (q.x * q.x + q.y * q.y))))};
}

// The rotation that best takes the axes to the three vectors, which is never a mirror: the leading
// eigenvector of the matrix of Horn (1987), found by squaring it until nothing else is left.
// ens_fit_rigid finds all four, which is more work than each plate in each frame needs.
static ens_quat best_rotation(ens_lanes x, ens_lanes y, ens_lanes z) {
    const ens_d3 lengths = {d3_length(to_d3(lanes_v3(x))), d3_length(to_d3(lanes_v3(y))),
                            d3_length(to_d3(lanes_v3(z)))};
    const double size = sqrt(3) * d3_length(lengths); // no eigenvalue is larger
    if (!(size > 0))
        return quat_identity();
    // The shift by a third of the bound keeps the leading eigenvalue the largest in size.
    const double xx = x[0], yy = y[1], zz = z[2], shift = size / 3;
    double m[4][4] = {{shift + xx - yy - zz, x[1] + y[0], z[0] + x[2], y[2] - z[1]},
                      {x[1] + y[0], shift - xx + yy - zz, y[2] + z[1], z[0] - x[2]},
                      {z[0] + x[2], y[2] + z[1], shift - xx - yy + zz, x[1] - y[0]},
                      {y[2] - z[1], z[0] - x[2], x[1] - y[0], shift + xx + yy + zz}};
    double trace = 4 * shift;
    for (int round = 0; round < 16; round++) {
        double square[4][4] = {{0}};
        const double scale = 1 / (trace * trace);
        for (int i = 0; i < 4; i++)
            for (int k = 0; k < 4; k++)
                for (int j = 0; j < 4; j++)
                    square[i][j] += m[i][k] * scale * m[k][j];
        memcpy(m, square, sizeof m);
        trace = m[0][0] + m[1][1] + m[2][2] + m[3][3];
        if (round > 0 && trace > 1 - 1e-4) // the rest is now the square of this
            break;
    }
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = m[i][i] > m[best][best] ? i : best;
    return quat_unit((ens_quat){m[best][0], m[best][1], m[best][2], m[best][3]});
}

ENS_VECTORIZED_WHOLE void ens_fit_plate(const ens_statue *statue, const ens_posed_skin *surface,
                                        uint32_t number, ens_plate_fit *fit) {
    const ens_plate *plate = &statue->plates[number];
    ens_lanes area = {0};
    for (uint32_t i = plate->area_terms.first; i < plate->area_terms.end; i++) {
        ens_prefetch_ahead(&statue->area_terms[i]);
        area += surface->faces[statue->area_terms[i].face] * statue->area_terms[i].share;
    }
    fit->stretch = (area[3] - plate->area) / (plate->width * plate->width);
    area[3] = 0;

    // Summing about one of its own points keeps the precision far from the origin.
    const ens_lanes base = surface->spots[statue->fit_points[plate->fit_terms.first]].at;
    ens_lanes centre = {0}, x = {0}, y = {0}, z = {0};
    for (uint32_t i = plate->fit_terms.first; i < plate->fit_terms.end; i++) {
        const ens_fit_term *term = &statue->fit_terms[i];
        const ens_lanes at = surface->spots[statue->fit_points[i]].at - base;
        ens_prefetch_ahead(term);
        centre += at * term->share;
        x += at * term->moment.x;
        y += at * term->moment.y;
        z += at * term->moment.z;
    }
    // A flat plate's points cannot tell its face from its back, but its area vector can. A twelfth
    // is a square's second moment, so both have a like say.
    area /= 12;
    fit->frame = turned_axes(best_rotation(x + area * plate->facing.x, y + area * plate->facing.y,
                                           z + area * plate->facing.z));
    fit->frame.origin = base + centre;
}

ens_placing ens_place_plate(const ens_plate *plate, const ens_plate_fit *fit,
                            const ens_plate_state *state, float tilt) {
    // As it slides, it rolls with the curve of the skin.
    const float x = state->offset[0], y = state->offset[1], most_roll = 0.8f;
    ens_d2 roll = d2(fit->curve[0][0] * x + fit->curve[1][0] * y,
                     fit->curve[0][1] * x + fit->curve[1][1] * y);
    roll = d2_scale(roll, most_roll / fmax(d2_length(roll), most_roll));
    const ens_d2 lean =
        d2_add(roll, d2_scale(d2(plate->loose[0], plate->loose[1]), tilt * state->separation));
    const ens_frame turn = turned_axes(quat_unit(
        (ens_quat){-lean.y, lean.x, state->offset[2] * plate->flatness / plate->gyration, 2}));
    const ens_frame *frame = &fit->frame;
    const ens_frame moved = {frame_vector(frame, lanes_v3(turn.x)),
                             frame_vector(frame, lanes_v3(turn.y)),
                             frame_vector(frame, lanes_v3(turn.z)),
                             frame_point(frame, v3(x, y, (float)(-d2_dot(roll, d2(x, y)) / 2)))};
    const float give = 1 - state->firmness;
    return (ens_placing){moved,
                         {moved.x - frame->x * give, moved.y - frame->y * give,
                          moved.z - frame->z * give, moved.origin - frame->origin * give},
                         give};
}

static float blend(float a, float b, float t) { return a + (b - a) * t; }

ens_plate_state ens_plate_state_blend(const ens_plate_state *a, const ens_plate_state *b, float t) {
    if (t >= 1)
        return *b;
    return (ens_plate_state){a->offset + (b->offset - a->offset) * t,
                             blend(a->separation, b->separation, t),
                             blend(a->firmness, b->firmness, t),
                             blend(a->pressure, b->pressure, t),
                             {blend(a->axis[0], b->axis[0], t), blend(a->axis[1], b->axis[1], t)}};
}
