// Patches that run together come to share one field of directions. So that they do not change to it
// in one frame, each leans towards it as they draw near each other.
#include "effects/contact/aim.h"

#include "base/simd.h"

// They begin to lean at this distance along the skin, in depths.
static const float RANGE = 3;
// Patches that are about to join are up to this many edges apart.
static const float LAST_GAP = 2.5f;

typedef struct gathering {
    ens_arena *arena;
    ENS_LIST(ens_push) points;
    ENS_LIST(float) weights;
} gathering;

static ensue_status add_patch(gathering *all, const ensue_contact *contact, const ens_dent *dent,
                              uint32_t patch, float weight) {
    for (uint32_t i = dent->patches.start[patch]; i < dent->patches.start[patch + 1]; i++) {
        const uint32_t point = dent->tagged.at[dent->patches.items[i]];
        ENS_TRY(ENS_PUSH(all->arena, all->points, (ens_push){point, contact->tags[point]}));
        ENS_TRY(ENS_PUSH(all->arena, all->weights, weight));
    }
    return ENSUE_OK;
}

// From the sources of the last march.
static float distance_to(const ensue_contact *contact, const ens_dent *dent, uint32_t patch) {
    float nearest = INFINITY;
    for (uint32_t i = dent->patches.start[patch]; i < dent->patches.start[patch + 1]; i++)
        nearest =
            ens_minf(contact->front.at[dent->tagged.at[dent->patches.items[i]]].cost, nearest);
    return nearest;
}

ensue_status ens_aim_with_neighbours(ensue_contact *contact, const ens_dent *dent, uint32_t patch,
                                     ens_aim *aim, ens_aim *shared) {
    if (dent->patches.count == 1 || aim->depth == 0)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    gathering all = {&scratch};
    ENS_TRY(add_patch(&all, contact, dent, patch, 1));
    float area = 0;
    for (size_t i = 0; i < all.points.count; i++)
        area += contact->skin.area[all.points.at[i].point];
    const float near = LAST_GAP * sqrtf(area / (float)all.points.count),
                far = near + RANGE * aim->depth;
    ens_march_begin(&contact->front, far, ens_march_even_pace, NULL);
    for (size_t i = 0; i < all.points.count; i++)
        ens_march_offer(&contact->front, all.points.at[i].point, 0);
    ENS_TRY(ens_march_spread(&contact->front));

    for (uint32_t other = 0; other < dent->patches.count; other++) {
        const float distance = other == patch ? INFINITY : distance_to(contact, dent, other);
        if (!(distance < far))
            continue;
        const float closeness = distance > near ? (float)ens_smoothstep(far, near, distance) : 1;
        ENS_TRY(add_patch(&all, contact, dent, other, closeness));
        aim->lean = ens_maxf(closeness, aim->lean);
    }
    if (aim->lean == 0)
        return ENSUE_OK;
    aim->shared = shared;
    return ens_aim_patch(&contact->skin, dent->collider, all.points.at, all.weights.at,
                         (uint32_t)all.points.count, shared);
}
