// The bulge: a bell round each patch, over distances along the surface. A front starts at the
// patch's deepest point and crosses firm contact for nothing, so the distance is from the patch's
// rim, and yet changes smoothly as two patches run together.
#include "effects/contact/solver.h"

#include "base/pool.h"
#include "base/simd.h"
#include <stdlib.h>
#include <string.h>

// At a bulge of 1 the height is this share of the depth, but stays below these shares of the
// body's thickness and of the bulge's own width.
static const float OF_DEPTH = 0.36f, OF_GIRTH = 0.2f, OF_REACH = 0.3f;
// Skin that is side-on to the push counts its distances at this rate, so that a body that sits on
// the floor swells all up its sides and does not grow a skirt.
static const float SIDE_PACE = 0.3f;
// Relaxation spreads a move over this share of the reach, in at most this many passes.
static const float RELAXED_WIDTH = 0.35f, MOST_PASSES = 400;

typedef struct peak {
    float depth;
    uint32_t push;
} peak;

typedef struct bulger {
    ensue_contact *contact;
    ens_dent *dent;
    float *covered; // for each push, its distance from a deeper peak's patch
    bool *is_peak;  // for each push
    // Of the present peak:
    float depth, weight;
    ens_v3 direction;
} bulger;

// A point that its neighbours have lifted off the collider counts as less deep.
static float touching_depth(const ens_push *push) {
    return push->own - 2 * (push->depth - push->own);
}

static float pace_at(const void *user, uint32_t point) {
    const bulger *work = user;
    const ens_flesh *skin = &work->contact->skin;
    const float away = v3_dot(ens_flesh_posed_normal(skin, point), work->direction);
    const float pace = away > 0 && !ens_flesh_is_sheet(skin, point)
                           ? SIDE_PACE
                           : SIDE_PACE + (1 - SIDE_PACE) * away * away;
    const uint32_t slot = work->contact->slot[point];
    if (slot == ENS_NONE)
        return pace;
    // What is much deeper belongs to another peak.
    const ens_push *push = &work->dent->pushes.at[slot];
    const double share = touching_depth(push) / work->depth;
    const double apart = ens_smoothstep(0.5, 0, share) + ens_smoothstep(1, 2, share);
    // A point that comes in by the side is deep at once, so it takes its time to count as firm.
    return pace * (float)ens_lerp(apart, 1, push->looseness);
}

static float profile_at(const ensue_collider *collider, float share) {
    const float at = share * ENS_PROFILE_STEPS;
    const int before = at < ENS_PROFILE_STEPS ? (int)at : ENS_PROFILE_STEPS - 1;
    return collider->profile[before] +
           (collider->profile[before + 1] - collider->profile[before]) * (at - (float)before);
}

static float lesser_softly(float a, float b) { return a > 0 ? a * b / sqrtf(a * a + b * b) : 0; }

// Bulges that overlap add as fourth powers: smoothly, and to little more than the highest.
static float fourth_power(float x) { return x * x * x * x; }

static float reach_of(const bulger *work) {
    return (float)work->dent->collider->settings.reach *
           ens_contact_reach(&work->contact->skin, work->depth);
}

static ensue_status raise_bell(void *user, size_t begin, size_t end) {
    const bulger *work = user;
    const ensue_contact *contact = work->contact;
    const ens_flesh *skin = &contact->skin;
    const ensue_collider *collider = work->dent->collider;
    const ensue_collider_settings *settings = &collider->settings;
    const float reach = reach_of(work), weight = work->weight;
    const float height =
        lesser_softly(OF_DEPTH * work->depth, OF_REACH * ens_contact_reach(skin, work->depth));
    const float scale =
        settings->cleanup ? 0 : (float)(weight * settings->bulge * settings->strength);
    const float relaxed_area = (float)(settings->relax * settings->strength) * RELAXED_WIDTH *
                               RELAXED_WIDTH * reach * reach;
    const ens_march *front = &contact->front;
    for (size_t i = begin; i < end; i++) {
        const uint32_t later = front->whole.seen.at[i + 8 < end ? i + 8 : i]; // they lie in rings
        __builtin_prefetch(&contact->response[later]);
        __builtin_prefetch(&contact->swell[later]);
        __builtin_prefetch(&skin->girth[later]);
        const uint32_t point = front->whole.seen.at[i], slot = contact->slot[point];
        const float distance = front->at[point].cost;
        if (!(distance < reach))
            continue;
        const float spread = ens_contact_spread(skin, point, work->depth);
        const float rise = scale * spread * profile_at(collider, distance / reach) *
                           lesser_softly(height, OF_GIRTH * skin->girth[point]);
        struct ens_response *response = &contact->response[point];
        response->bulge += fourth_power(rise / skin->size);
        contact->swell[point] = v3_madd(contact->swell[point], work->direction, -rise);
        const float nearness = (float)ens_smoothstep(1, 0.5, distance / reach);
        if (relaxed_area > 0)
            response->passes =
                fmaxf(response->passes, weight * nearness * spread *
                                            fminf(relaxed_area / skin->area[point], MOST_PASSES));
        if (slot != ENS_NONE) {
            ens_push *push = &work->dent->pushes.at[slot];
            push->local_depth = ens_maxf(push->local_depth, work->depth * nearness);
            work->covered[slot] = ens_minf(work->covered[slot], distance);
        }
    }
    return ENSUE_OK;
}

static ensue_status ring_peak(bulger *work, const ens_push *centre) {
    ens_march *front = &work->contact->front;
    work->direction = centre->direction;
    ens_march_begin(front, reach_of(work), pace_at, work);
    ens_march_offer(front, centre->point, 0);
    ENS_TRY(ens_march_spread(front));
    const ens_march_list seen = front->whole.seen;
    for (uint32_t i = 0; i < seen.count; i++)
        if (front->at[seen.at[i]].cost < front->limit)
            ens_contact_mark_moved(work->contact, seen.at[i]);
    return ens_parallel_for(work->contact->skin.context, seen.count, 512, raise_bell, work);
}

static bool is_peak(const bulger *work, const ens_push *push) {
    const ens_flesh *skin = &work->contact->skin;
    const float depth = touching_depth(push);
    if (!(depth > work->dent->collider->tolerance))
        return false;
    ENS_EACH_FAN_EDGE(edge, skin, push->point) {
        const uint32_t slot = work->contact->slot[edge->a];
        if (slot != ENS_NONE && touching_depth(&work->dent->pushes.at[slot]) > depth &&
            ens_flesh_same_region(skin, push->point, edge->a))
            return false;
    }
    return true;
}

static ensue_status find_peaks(void *user, size_t begin, size_t end) {
    const bulger *work = user;
    for (size_t i = begin; i < end; i++) {
        work->covered[i] = INFINITY;
        work->is_peak[i] = is_peak(work, &work->dent->pushes.at[i]);
    }
    return ENSUE_OK;
}

static int deeper_first(const void *a, const void *b) {
    const peak *first = a, *second = b;
    if (first->depth != second->depth)
        return first->depth > second->depth ? -1 : 1;
    return first->push < second->push ? -1 : 1;
}

ensue_status ens_contact_bulge(ensue_contact *contact, ens_dent *dent) {
    ENS_SCRATCH(scratch);
    bulger work = {contact, dent, ENS_NEW_RAW(&scratch, float, dent->pushes.count),
                   ENS_NEW_RAW(&scratch, bool, dent->pushes.count)};
    peak *peaks = ENS_NEW_RAW(&scratch, peak, dent->pushes.count);
    ENS_TRY(ens_arena_status(&scratch));
    ens_contact_index(contact, dent, true);
    ENS_TRY(ens_parallel_for(contact->skin.context, dent->pushes.count, 512, find_peaks, &work));
    size_t peak_count = 0;
    for (uint32_t i = 0; i < dent->pushes.count; i++)
        if (work.is_peak[i])
            peaks[peak_count++] = (peak){touching_depth(&dent->pushes.at[i]), i};
    qsort(peaks, peak_count, sizeof *peaks, deeper_first);
    for (size_t i = 0; i < peak_count; i++) {
        // A peak has its own bulge only as far as it stands apart from deeper ones.
        work.depth = peaks[i].depth;
        work.weight =
            (float)ens_smoothstep(0.05, 0.5, work.covered[peaks[i].push] / reach_of(&work));
        if (work.weight > 0)
            ENS_TRY(ring_peak(&work, &dent->pushes.at[peaks[i].push]));
    }
    ens_contact_index(contact, dent, false);
    return ENSUE_OK;
}

static ensue_status raise_along_normals(void *user, size_t begin, size_t end) {
    ensue_contact *contact = user;
    const ens_flesh *skin = &contact->skin;
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = contact->moved[i];
        const float height = sqrtf(sqrtf(contact->response[point].bulge)) * skin->size;
        const ens_v3 normal = ens_flesh_posed_normal(skin, point);
        // A sheet bulges on the side that the collider is on.
        const bool reversed =
            ens_flesh_is_sheet(skin, point) && v3_dot(normal, contact->swell[point]) < 0;
        contact->offset[point] = v3_scale(normal, reversed ? -height : height);
    }
    return ENSUE_OK;
}

// One pass of smoothing hides the mesh's grain in the distances and the normals.
static ensue_status smooth_swell(void *user, size_t begin, size_t end) {
    ensue_contact *contact = user;
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = contact->moved[i];
        const ens_v3 own = contact->offset[point];
        const ens_v3 mean = ens_flesh_mean_round(&contact->skin, contact->offset, point);
        // It never more than doubles a height, so that the bulge ends where it did.
        const float sum = v3_length(own) + v3_length(mean);
        const ens_v3 smooth = v3_lerp(own, mean, sum > 0 ? v3_length(own) / sum : 0);
        contact->swell[point] =
            v3_scale(smooth, ens_flesh_map(&contact->skin, ENSUE_MAP_BULGE, point));
    }
    return ENSUE_OK;
}

// A belt or an eye rides on the bulge of what it is attached to.
static void carry_riders(ensue_contact *contact) {
    const ens_flesh *skin = &contact->skin;
    for (size_t i = 0; contact->moved_count && i < skin->riders.count; i++) {
        const ens_flesh_rider *rider = &skin->riders.at[i];
        const ens_v3 host = ens_flesh_link_blend(&rider->host, contact->swell);
        const float height = v3_length(host);
        if (height == 0 || !ens_flesh_same_region(skin, rider->point, rider->host.points[0]))
            continue;
        // Its own bulge gives way as far as the host's is the higher.
        ens_v3 *own = &contact->swell[rider->point];
        const float kept = 1 - rider->weight * height / (height + v3_length(*own));
        *own = v3_madd(v3_scale(*own, kept), host, rider->weight);
        ens_contact_mark_moved(contact, rider->point);
    }
}

// The fronts leave the moved points in rings. In order they are much kinder to the cache.
static void sort_moved(ensue_contact *contact) {
    const bool *first = contact->is_moved, *at = first;
    for (uint32_t i = 0; i < contact->moved_count; i++, at++) {
        at = *at ? at : memchr(at, true, contact->skin.rest.point_count - (size_t)(at - first));
        contact->moved[i] = (uint32_t)(at - first);
    }
}

ensue_status ens_contact_swell(ensue_contact *contact) {
    ensue_context *context = contact->skin.context;
    sort_moved(contact);
    ENS_TRY(ens_parallel_for(context, contact->moved_count, 1024, raise_along_normals, contact));
    ENS_TRY(ens_parallel_for(context, contact->moved_count, 1024, smooth_swell, contact));
    carry_riders(contact);
    return ENSUE_OK;
}
