#include "effects/liquid/budget.h"

#include "base/machine.h"
#include "geometry/measure.h"

// Measured on characters, with room for their drips and pools.
static const double BYTES_A_CELL = 120;     // in any tile
static const double BYTES_A_WET_CELL = 700; // more, where the velocity is solved for
static const double BYTES_A_MARKER = 64;    // two copies, in two layers of cells
static const double BYTES_A_SAMPLE = 450;   // for each fine cell of the surface's area
static const double TILED_DEPTH = 40;       // cells that tiles cover beyond the coat
// A triangle may span this many cells, or twice the character's size if that is more.
static const float LONGEST_TRIANGLE = 2048;
static const double GIGABYTE = 1e9;

typedef struct demand {
    double area, volume, coat;
    int detail, markers;
} demand;

static double bytes_needed(const demand *liquid, double voxel) {
    const double area = liquid->area / (voxel * voxel), coat = fmax(liquid->coat / voxel, 2);
    const double cells = liquid->volume / pow(voxel, 3) + area * (coat + TILED_DEPTH);
    return cells * BYTES_A_CELL +
           area * (coat * BYTES_A_WET_CELL + liquid->markers * BYTES_A_MARKER +
                   liquid->detail * liquid->detail * BYTES_A_SAMPLE);
}

// Upwards, to two figures.
static double round_up(double value) {
    const double unit = pow(10, floor(log10(value)) - 1);
    return ceil(value / unit) * unit;
}

ensue_status ens_liquid_check_budget(ensue_context *context, const ensue_liquid_settings *settings,
                                     double voxel, const ens_mesh *shape, double coat,
                                     double *most_area) {
    const ens_box box = ens_mesh_box(shape);
    const ens_d3 extent = to_d3(v3_sub(box.high, box.low));
    // An open mesh's volume could be anything.
    const double volume = fmin(fabs(ens_mesh_solid(shape).volume), extent.x * extent.y * extent.z);
    const demand liquid = {ens_mesh_area(shape), volume, coat, settings->detail, settings->markers};
    const double allowed =
        isnan(settings->memory) ? ens_machine_bytes() : settings->memory * GIGABYTE;
    const double needed = bytes_needed(&liquid, voxel);
    if (most_area)
        *most_area = liquid.area / (voxel * voxel) * allowed / needed;
    if (needed <= allowed)
        return ENSUE_OK;

    double fitting = voxel;
    while (!(bytes_needed(&liquid, fitting) <= allowed) && fitting < d3_length(extent))
        fitting = fmax(fitting * 1.02, 1e-30);
    return ens_fail(context, ENSUE_BAD_SETTING,
                    "--voxel %g at --detail %d needs about %.3g GB of memory, and there is %.3g "
                    "GB; --voxel %g would fit",
                    voxel, settings->detail, needed / GIGABYTE, allowed / GIGABYTE,
                    round_up(fitting));
}

ensue_status ens_liquid_check_growth(ensue_context *context, const ens_liquid_stage *stage,
                                     const ens_v3 *points) {
    const ens_soup skin = ens_body_soup(&stage->bodies[ENS_SKIN], points);
    double area = 0;
    float longest = 0;
    for (uint32_t t = 0; t < skin.count; t++) {
        ens_box box;
        if (!ens_soup_box(&skin, t, &box))
            continue;
        const uint32_t *corner = skin.triangles[t];
        area += 0.5 * v3_length(v3_cross(v3_sub(points[corner[1]], points[corner[0]]),
                                         v3_sub(points[corner[2]], points[corner[0]])));
        longest = ens_maxf(longest, box_diagonal(box));
    }
    // The mesh's own area is a little less than its triangles' where faces are not flat.
    if (area <= 1.5 * stage->most_area && longest <= ens_maxf(LONGEST_TRIANGLE, 2 * stage->size))
        return ENSUE_OK;
    return ens_fail(context, ENSUE_FAILED,
                    "the character has grown or stretched too far for voxels of %.3g m; use a "
                    "larger --voxel, or --start at a frame where it has its full size",
                    stage->voxel);
}
