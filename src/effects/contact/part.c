#include "effects/contact/part.h"

#include "effects/contact/solver.h"

enum { MOST_SAMPLES = 1024 };

// A point is the part's own from this share of the greatest weight.
static const float MEMBER = 0.5f;
// Along the skin, in the ellipsoid's longest radius: where it begins to push, and does so fully.
static const float SHELTERED = 0.8f, EXPOSED = 1.3f;

static double sample_weight(const ens_contact_part *part, uint32_t point) {
    return (double)part->weights[point] *
           (part->owner->skin.area[point] + 1e-12 * part->owner->skin.whole_area);
}

static ens_d3 centroid(const ens_contact_part *part, const ens_v3 *points) {
    ens_d3 sum = {0};
    double total = 0;
    for (uint32_t i = 0; i < part->sample_count; i++) {
        sum = d3_madd(sum, to_d3(points[part->samples[i]]), sample_weight(part, part->samples[i]));
        total += sample_weight(part, part->samples[i]);
    }
    return d3_scale(sum, 1 / total);
}

// Adds weight * a * b^T.
static void add_outer(ens_affine *sum, ens_d3 a, ens_d3 b, double weight) {
    sum->x = d3_madd(sum->x, a, weight * b.x);
    sum->y = d3_madd(sum->y, a, weight * b.y);
    sum->z = d3_madd(sum->z, a, weight * b.z);
}

// The part moves by the affine map that fits its points best, so it squashes and stretches too.
// Normals count a little, for points that lie in one plane.
ens_affine ens_contact_part_follow(const ens_contact_part *part) {
    const ens_flesh *skin = &part->owner->skin;
    if (ens_flesh_check(skin) != ENSUE_OK)
        return part->at_rest;
    const ens_d3 from = centroid(part, skin->rest.points), to = centroid(part, skin->points);
    const double normal_weight = 1e-3 * d3_dot(part->at_rest.x, part->at_rest.x);
    ens_affine spread = {0}, moved = {0}, inverse;
    for (uint32_t i = 0; i < part->sample_count; i++) {
        const uint32_t point = part->samples[i];
        const double weight = sample_weight(part, point);
        const ens_d3 at_rest = d3_sub(to_d3(skin->rest.points[point]), from);
        const ens_d3 normal = to_d3(ens_flesh_normal(skin, skin->rest.points, point));
        add_outer(&spread, at_rest, at_rest, weight);
        add_outer(&spread, normal, normal, weight * normal_weight);
        add_outer(&moved, d3_sub(to_d3(skin->points[point]), to), at_rest, weight);
        add_outer(&moved, to_d3(ens_flesh_normal(skin, skin->points, point)), normal,
                  weight * normal_weight);
    }
    ens_affine motion =
        affine_invert(&spread, &inverse) ? affine_mul(&moved, &inverse) : affine_identity();
    motion.origin = d3_sub(to, affine_vector(&motion, from));
    return affine_mul(&motion, &part->at_rest);
}

// The covariance's eigenvectors, longest first, by repeated multiplication.
static void principal_axes(const ens_affine *covariance, ens_d3 axes[3]) {
    axes[0] = d3_unit(d3(1, 0.6, 0.3));
    axes[1] = d3_perpendicular(axes[0]);
    for (int i = 0; i < 200; i++)
        for (int a = 0; a < 2; a++) {
            ens_d3 next = d3_unit(d3_add(axes[a], affine_vector(covariance, axes[a])));
            axes[a] = a ? d3_unit(d3_madd(next, axes[0], -d3_dot(next, axes[0]))) : next;
        }
    axes[2] = d3_cross(axes[0], axes[1]);
}

// The axes are the points' principal ones, and the radii fit them by least squares, kept near
// their extents so that the open ends of a limb do not draw it out.
static void fit(ens_contact_part *part) {
    const ens_flesh *skin = &part->owner->skin;
    const ens_v3 *points = skin->rest.points;
    const ens_d3 mean = centroid(part, points);
    ens_affine covariance = {0};
    for (uint32_t i = 0; i < part->sample_count; i++) {
        const ens_d3 offset = d3_sub(to_d3(points[part->samples[i]]), mean);
        add_outer(&covariance, offset, offset, sample_weight(part, part->samples[i]));
    }
    const double trace = covariance.x.x + covariance.y.y + covariance.z.z,
                 boost = trace > 0 ? 100 / trace : 0;
    covariance = (ens_affine){d3_scale(covariance.x, boost), d3_scale(covariance.y, boost),
                              d3_scale(covariance.z, boost)};
    ens_d3 axes[3], low = {0}, high = {0};
    principal_axes(&covariance, axes);
    ens_affine frame = {axes[0], axes[1], axes[2], mean}, to_frame;
    affine_invert(&frame, &to_frame);
    for (uint32_t i = 0; i < part->sample_count; i++) {
        low = d3_min(low, affine_point(&to_frame, to_d3(points[part->samples[i]])));
        high = d3_max(high, affine_point(&to_frame, to_d3(points[part->samples[i]])));
    }
    const double least = 0.02 * d3_distance(low, high) + 1e-4 * skin->size;
    const ens_d3 middle = d3_lerp(low, high, 0.5),
                 extent = d3_max(d3_sub(high, middle), d3(least, least, least));

    ens_affine normal_matrix = {0}, inverse;
    ens_d3 sum = {0};
    for (uint32_t i = 0; i < part->sample_count; i++) {
        const ens_d3 at = d3_sub(affine_point(&to_frame, to_d3(points[part->samples[i]])), middle);
        const ens_d3 unit = d3(at.x / extent.x, at.y / extent.y, at.z / extent.z),
                     squares = d3_mul(unit, unit);
        add_outer(&normal_matrix, squares, squares, sample_weight(part, part->samples[i]));
        sum = d3_madd(sum, squares, sample_weight(part, part->samples[i]));
    }
    const ens_d3 tightness =
        affine_invert(&normal_matrix, &inverse) ? affine_vector(&inverse, sum) : d3(1, 1, 1);
    for (int a = 0; a < 3; a++)
        axes[a] =
            d3_scale(axes[a], d3_at(extent, a) / sqrt(ens_clamp(d3_at(tightness, a), 0.8, 1.5)));
    part->at_rest = (ens_affine){axes[0], axes[1], axes[2], affine_point(&frame, middle)};
}

// Distances are taken at rest, with no regard for regions, and jump to attached shells.
static ensue_status shelter(ens_contact_part *part, const ens_indices *members) {
    const ens_flesh *skin = &part->owner->skin;
    ENS_SCRATCH(scratch);
    ens_march front;
    ENS_TRY(ens_march_create_at_rest(&scratch, skin, &front));
    const float radius = (float)d3_length(part->at_rest.x);
    ens_march_begin(&front, EXPOSED * radius, ens_march_even_pace, NULL);
    for (size_t i = 0; i < members->count; i++)
        ens_march_offer(&front, members->at[i], 0);
    for (int jump = 0; jump < 3; jump++) {
        ENS_TRY(ens_march_spread(&front));
        for (uint32_t p = 0; p < skin->rest.point_count; p++) {
            const uint32_t other = skin->links[ENS_LINKS * p + ENS_LINK_GLUE].points[0];
            if (other != ENS_NONE)
                ens_march_offer(&front, p,
                                front.at[other].cost +
                                    v3_distance(skin->rest.points[p], skin->rest.points[other]));
        }
    }
    ENS_TRY(ens_march_spread(&front));
    for (uint32_t p = 0; p < skin->rest.point_count; p++)
        part->exposure[p] =
            (float)ens_smoothstep(SHELTERED, EXPOSED, front.at[skin->weld[p]].cost / radius);
    return ENSUE_OK;
}

static ensue_status build(ensue_contact *owner, const float *weights, ensue_collider *collider) {
    const ens_flesh *skin = &owner->skin;
    const uint32_t count = skin->rest.point_count;
    ENS_TRY(ens_flesh_check(skin));
    ens_contact_part *part = ENS_NEW(&collider->arena, ens_contact_part, 1);
    if (!part)
        return ENSUE_NO_MEMORY;
    *part = (ens_contact_part){.owner = owner,
                               .weights = ENS_NEW(&collider->arena, float, count),
                               .exposure = ENS_NEW(&collider->arena, float, count),
                               .samples = ENS_NEW(&collider->arena, uint32_t, MOST_SAMPLES)};
    ENS_TRY(ens_arena_status(&collider->arena));
    float greatest = 0;
    for (uint32_t p = 0; weights && p < count; p++) {
        part->weights[p] = weights[p] > 0 ? fminf(weights[p], 1) : 0;
        greatest = fmaxf(greatest, part->weights[p]);
    }
    ENS_SCRATCH(scratch);
    ens_indices members = {0};
    for (uint32_t p = 0; p < count; p++)
        if (part->weights[p] > MEMBER * greatest && skin->cluster[p] != ENS_NONE)
            ENS_TRY(ENS_PUSH(&scratch, members, p));
    if (members.count < 3)
        return ens_fail(
            skin->context, ENSUE_BAD_INPUT,
            "a body part needs three points or more to fit an ellipsoid to; weight more of them");
    part->sample_count = members.count < MOST_SAMPLES ? (uint32_t)members.count : MOST_SAMPLES;
    for (uint32_t i = 0; i < part->sample_count; i++)
        part->samples[i] = members.at[i * members.count / part->sample_count];
    fit(part);
    collider->part = part;
    return shelter(part, &members);
}

ensue_status ensue_collider_create_part(ensue_contact *owner, const float *weights,
                                        ensue_collider **collider) {
    ENS_TRY(ensue_collider_create_shape(owner->skin.context, ENSUE_SHAPE_ELLIPSOID, collider));
    return ens_collider_deliver(*collider, build(owner, weights, *collider), collider);
}

float ens_contact_yield(const ensue_contact *contact, const ensue_collider *collider,
                        uint32_t point) {
    if (!collider->part)
        return isnan(collider->settings.share) ? 1 : (float)(1 - collider->settings.share);
    // A point of another part shares the overlap, since that part's ellipsoid pushes back.
    float yield = 1;
    for (size_t d = 0; d < contact->dent_count; d++) {
        const ensue_collider *own = contact->dents[d].collider;
        if (own == collider || !own->part || own->part->owner != contact)
            continue;
        const double left = 1 - ens_contact_share(own->settings.share, collider->settings.share);
        yield -= (float)(own->part->weights[point] * left * own->settings.strength);
    }
    return fmaxf(yield, 0) * ens_contact_part_exposure(collider->part, contact, point);
}
