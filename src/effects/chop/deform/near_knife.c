#include "effects/chop/deform/near_knife.h"

#include "effects/chop/deform/tissue.h"
#include "geometry/fit.h"

#define NEAR 0.02      // of the food's size: what is nearer to the knife than this counts in full
#define STIFFNESS 0.01 // pulls towards a plain turn, across a patch too flat to say otherwise

// The box round the knife, in its own principal axes.
typedef struct knife_box {
    ens_d3 axes[3];
    double low[3], high[3];
} knife_box;

static knife_box box_round(const ens_mesh *knife) {
    knife_box box = {.low = {INFINITY, INFINITY, INFINITY},
                     .high = {-INFINITY, -INFINITY, -INFINITY}};
    ens_points_axes(knife->points, knife->point_count, box.axes);
    for (uint32_t p = 0; p < knife->point_count; p++)
        for (int axis = 0; axis < 3; axis++) {
            const double along = d3_dot(to_d3(knife->points[p]), box.axes[axis]);
            box.low[axis] = along < box.low[axis] ? along : box.low[axis];
            box.high[axis] = along > box.high[axis] ? along : box.high[axis];
        }
    return box;
}

static double squared_distance(const knife_box *box, ens_d3 point) {
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const double along = d3_dot(point, box->axes[axis]);
        const double gap = along - ens_clamp(along, box->low[axis], box->high[axis]);
        sum += gap * gap;
    }
    return sum;
}

static void add_outer(ens_affine *sum, ens_d3 to, ens_d3 from) {
    sum->x = d3_madd(sum->x, to, from.x);
    sum->y = d3_madd(sum->y, to, from.y);
    sum->z = d3_madd(sum->z, to, from.z);
}

// The rotation depends on these sums alone, so six points can stand for all.
static ens_affine nearest_turn(const ens_affine *sums) {
    const ens_v3 x = to_v3(sums->x), y = to_v3(sums->y), z = to_v3(sums->z);
    const ens_v3 from[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    const ens_v3 to[] = {x, v3_neg(x), y, v3_neg(y), z, v3_neg(z)};
    return ens_fit_rigid(from, to, ENS_COUNT(from));
}

typedef struct pair {
    ens_d3 rest, posed;
    double weight;
} pair;

static ens_affine fit_pairs(const pair *pairs, size_t count) {
    pair mean = {0};
    for (const pair *p = pairs; p < pairs + count; p++) {
        mean.weight += p->weight;
        mean.rest = d3_lerp(mean.rest, p->rest, p->weight / mean.weight);
        mean.posed = d3_lerp(mean.posed, p->posed, p->weight / mean.weight);
    }
    ens_affine mixed = {0}, spread = {0}, undo;
    for (const pair *p = pairs; p < pairs + count; p++) {
        const ens_d3 from = d3_scale(d3_sub(p->rest, mean.rest), p->weight / mean.weight);
        add_outer(&mixed, d3_sub(p->posed, mean.posed), from);
        add_outer(&spread, d3_sub(p->rest, mean.rest), from);
    }
    const ens_affine turn = nearest_turn(&mixed), same = affine_identity();
    const double pull = STIFFNESS * (spread.x.x + spread.y.y + spread.z.z);
    const ens_d3 axes[] = {same.x, same.y, same.z};
    for (size_t k = 0; k < ENS_COUNT(axes); k++) {
        add_outer(&mixed, affine_vector(&turn, axes[k]), d3_scale(axes[k], pull));
        add_outer(&spread, axes[k], d3_scale(axes[k], pull));
    }
    ens_affine fit = affine_invert(&spread, &undo) ? affine_mul(&mixed, &undo) : turn;
    fit.origin = d3_sub(mean.posed, affine_vector(&fit, mean.rest));
    return fit;
}

ensue_status ens_motion_near_knife(const ens_mover *food, const ens_mover *knife, double time,
                                   ens_affine *motion) {
    ens_tissue *tissue = food->tissue;
    if (!tissue)
        return ens_mover_motion(food, time, motion);
    ENS_SCRATCH(scratch);
    ens_affine to_knife;
    ENS_TRY(ens_mover_motion(knife, time, motion));
    affine_invert(motion, &to_knife);
    ENS_TRY(ens_tissue_pose(tissue, time));
    pair *pairs = ENS_NEW_RAW(&scratch, pair, ENS_TISSUE_SAMPLES);
    if (!pairs)
        return ENSUE_NO_MEMORY;
    const knife_box box = box_round(&knife->rest);
    const ens_affine world = affine_identity();
    const double near = NEAR * tissue->size;
    for (size_t k = 0; k < ENS_TISSUE_SAMPLES; k++) {
        const ens_tissue_sample *sample = &tissue->samples[k];
        const ens_d3 posed = ens_tissue_follow(tissue, sample->ties, 3, &world, sample->place);
        const double far =
            1 + squared_distance(&box, affine_point(&to_knife, posed)) / (near * near);
        pairs[k] = (pair){to_d3(sample->place), posed, 1 / (far * far * far)};
    }
    *motion = fit_pairs(pairs, ENS_TISSUE_SAMPLES);
    return ENSUE_OK;
}
