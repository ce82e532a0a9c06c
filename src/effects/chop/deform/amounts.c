#include "effects/chop/deform/amounts.h"

#include "effects/chop/probe.h"
#include "geometry/fit.h"
#include "scene/between.h"
#include "scene/select.h"

// The principal axes of a cube or a ball are arbitrary, and may be worse than the world's.
static double middle_extent(const ens_mesh *mesh, const ens_d3 axes[3]) {
    double extents[3];
    for (int axis = 0; axis < 3; axis++)
        extents[axis] = ens_extent_along(mesh, axes[axis]);
    return ens_clamp(extents[2], fmin(extents[0], extents[1]), fmax(extents[0], extents[1]));
}

double ens_food_width(const ens_mesh *rest) {
    const ens_d3 world[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    ens_d3 own[3];
    ens_points_axes(rest->points, rest->point_count, own);
    return fmin(middle_extent(rest, world), middle_extent(rest, own));
}

static double or_zero(double amount) { return isnan(amount) ? 0 : amount; }

ensue_status ens_amounts_sample(const ens_chop *chop, ens_arena *arena, const ens_food *food,
                                double width, ens_amount_track *track) {
    ENS_SCRATCH(scratch);
    const ens_shot *shot = chop->shot;
    const int first = (int)fmin(floor(shot->start * shot->fps), shot->first);
    const double last = fmax(shot->last, ceil(chop->span.end * shot->fps));
    *track = (ens_amount_track){ens_frame_time(shot, first), shot->fps};
    ens_names names = {0};
    ENS_TRY(ens_object_names(&scratch, food->object, &names));
    const double turn = ENS_PI / 180 / width;
    for (int frame = first; frame <= last; frame++) {
        ens_chop_settings now;
        ENS_TRY(ens_settings_resolve(chop->given, frame, &names, &scratch, &now));
        ENS_TRY(ENS_PUSH(arena, track->samples,
                         (ens_amounts){or_zero(now.give) * width, or_zero(now.bend) * turn,
                                       or_zero(now.curl) * turn, or_zero(now.twist) * turn}));
    }
    return ENSUE_OK;
}

bool ens_amounts_give(const ens_amount_track *track) {
    for (size_t k = 0; k < track->samples.count; k++)
        if (track->samples.at[k].give > 0)
            return true;
    return false;
}

bool ens_amounts_bend(const ens_amount_track *track) {
    for (const ens_amounts *at = track->samples.at; at < track->samples.at + track->samples.count;
         at++)
        if (at->bend != 0 || at->curl != 0 || at->twist != 0)
            return true;
    return false;
}

ens_amounts ens_amounts_at(const ens_amount_track *track, double time) {
    const ens_interval at =
        ens_interval_at(fmax(time - track->start, 0) * track->rate, track->samples.count);
    const ens_amounts a = track->samples.at[at.sample];
    const ens_amounts b = track->samples.at[at.sample + (at.share > 0)];
    return (ens_amounts){ens_lerp(a.give, b.give, at.share), ens_lerp(a.bend, b.bend, at.share),
                         ens_lerp(a.curl, b.curl, at.share), ens_lerp(a.twist, b.twist, at.share)};
}
