// Ellipsoids that stand for body parts.
#pragma once

#include "base/transform.h"
#include <ensue/contact.h>

typedef struct ens_contact_part {
    const ensue_contact *owner;
    float *weights;  // how much each of the owner's points belongs to it
    float *exposure; // 0 on the part and next to it, where the ellipsoid must not push
    uint32_t *samples, sample_count;
    ens_affine at_rest; // from a unit sphere
} ens_contact_part;

// The ellipsoid in the owner's present pose.
ens_affine ens_contact_part_follow(const ens_contact_part *part);

// `part` may be NULL.
static inline float ens_contact_part_exposure(const ens_contact_part *part,
                                              const ensue_contact *contact, uint32_t point) {
    return part && part->owner == contact ? part->exposure[point] : 1;
}
