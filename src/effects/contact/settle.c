// Puts the bulge and the dents together, relaxes them, and sizes the bulge to keep the volume.
#include "effects/contact/solver.h"

#include "base/pool.h"

// The greater of x and 0, with the corner rounded over `width` on each side.
static float above_zero_softly(float x, float width) {
    const float into = width - fabsf(x), share = into > 0 ? into / width : 0;
    const float corner = width * share * share * share / 6;
    return (x > 0 ? x : 0) + corner;
}

static float scale_at(const ensue_contact *contact, const ens_dent *dent, uint32_t point) {
    return (float)dent->collider->settings.strength *
           ens_flesh_map(&contact->skin, ENSUE_MAP_DENT, point);
}

typedef struct presser {
    ensue_contact *contact;
    const ens_dent *dent;
} presser;

// Each dent adds only what the moves so far leave undone, so two that overlap do not double.
static ensue_status press(void *user, size_t begin, size_t end) {
    const presser *work = user;
    const float softness = (float)work->dent->collider->settings.softness;
    for (size_t i = begin; i < end; i++) {
        ens_push *push = &work->dent->pushes.at[i];
        ens_v3 *offset = &work->contact->offset[push->point];
        const float done = v3_dot(*offset, push->direction);
        // Near the collider the rounding goes by the contact's own depth, and farther off by its
        // patch's.
        const float lifted = push->patch_depth > 0 ? (float)ens_smoothstep(0, push->patch_depth,
                                                                           push->depth - push->own)
                                                   : 0;
        const float width =
            softness * (float)ens_lerp(push->local_depth, push->patch_depth, lifted);
        const float bare = push->own > 0 && push->own > done ? push->own - done : 0;
        const float full =
            (float)ens_lerp(bare, above_zero_softly(push->depth - done, width), push->spread);
        const float scale = scale_at(work->contact, work->dent, push->point);
        *offset = v3_madd(*offset, push->direction, scale * full);
        push->slack = push->overlap > 0 ? fmaxf(push->overlap - scale * push->own, 0) : 0;
    }
    return ENSUE_OK;
}

typedef struct relaxer {
    ensue_contact *contact;
    ens_v3 *next; // for each moved point
    float passes;
} relaxer;

static ensue_status average(void *user, size_t begin, size_t end) {
    const relaxer *work = user;
    const ensue_contact *contact = work->contact;
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = contact->moved[i];
        const float share = 0.9f * contact->response[point].passes / work->passes *
                            ens_flesh_map(&contact->skin, ENSUE_MAP_DENT, point);
        work->next[i] =
            v3_lerp(contact->offset[point],
                    ens_flesh_mean_round(&contact->skin, contact->offset, point), share);
    }
    return ENSUE_OK;
}

static void hold_dent(ensue_contact *contact, const ens_dent *dent) {
    for (size_t i = 0; i < dent->pushes.count; i++) {
        const ens_push *push = &dent->pushes.at[i];
        const float needed = (float)ens_lerp(push->own, push->depth, push->spread);
        ens_v3 *offset = &contact->offset[push->point];
        const float undone =
            needed * scale_at(contact, dent, push->point) - v3_dot(*offset, push->direction);
        if (needed > 0 && undone > 0)
            *offset = v3_madd(*offset, push->direction, undone);
    }
}

// Smooths the moves and not the points, so the skin keeps its own wrinkles.
static ensue_status relax(ensue_contact *contact) {
    relaxer work = {contact};
    for (uint32_t i = 0; i < contact->moved_count; i++)
        if (contact->response[contact->moved[i]].passes > work.passes)
            work.passes = ceilf(contact->response[contact->moved[i]].passes);
    if (work.passes == 0)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    work.next = ENS_NEW_RAW(&scratch, ens_v3, contact->moved_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (int pass = 0; pass < (int)work.passes; pass++) {
        ENS_TRY(
            ens_parallel_for(contact->skin.context, contact->moved_count, 1024, average, &work));
        for (uint32_t i = 0; i < contact->moved_count; i++)
            contact->offset[contact->moved[i]] = work.next[i];
        for (size_t d = 0; d < contact->dent_count; d++)
            hold_dent(contact, &contact->dents[d]);
    }
    return ENSUE_OK;
}

typedef struct gainer {
    ensue_contact *contact;
    float gain; // of the bulge
} gainer;

static ensue_status apply_swell(void *user, size_t begin, size_t end) {
    const gainer *work = user;
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = work->contact->moved[i];
        work->contact->offset[point] = v3_scale(work->contact->swell[point], work->gain);
    }
    return ENSUE_OK;
}

static ensue_status shape(ensue_contact *contact, double gain) {
    ENS_TRY(ens_parallel_for(contact->skin.context, contact->moved_count, 2048, apply_swell,
                             &(gainer){contact, (float)gain}));
    for (size_t d = 0; d < contact->dent_count; d++) {
        presser work = {contact, &contact->dents[d]};
        ENS_TRY(
            ens_parallel_for(contact->skin.context, work.dent->pushes.count, 512, press, &work));
    }
    ENS_TRY(relax(contact));
    // Leaving one collider can lead into another.
    const size_t turns = contact->dent_count > 1 ? 2 * contact->dent_count : contact->dent_count;
    for (size_t turn = 0; turn < turns; turn++)
        ENS_TRY(ens_contact_clear(contact, &contact->dents[turn % contact->dent_count]));
    return ENSUE_OK;
}

// What the triangles sweep as they move, which is exact by Simpson's rule and needs no closed skin.
static double swept_volume(void *user, size_t begin, size_t end) {
    const ensue_contact *contact = user;
    const ens_v3 *points = contact->skin.points, *offset = contact->offset;
    double volume = 0;
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = contact->moved[i];
        ens_v3 sum = {0};
        ENS_EACH_FAN_EDGE(edge, &contact->skin, point) {
            const ens_v3 a = v3_sub(points[edge->a], points[point]),
                         b = v3_sub(points[edge->b], points[point]);
            const ens_v3 move_a = v3_sub(offset[edge->a], offset[point]),
                         move_b = v3_sub(offset[edge->b], offset[point]);
            const ens_v3 midway = v3_cross(v3_madd(a, move_a, 0.5f), v3_madd(b, move_b, 0.5f));
            sum = v3_add(sum, v3_madd(midway, v3_cross(move_a, move_b), 1 / 12.0f));
        }
        volume += d3_dot(to_d3(offset[point]), to_d3(sum)) / 6;
    }
    return contact->skin.is_mirrored ? -volume : volume;
}

static ensue_status try_gain(ensue_contact *contact, double gain, double *change) {
    ENS_TRY(shape(contact, gain));
    return ens_parallel_sum(contact->skin.context, contact->moved_count, 1024, swept_volume,
                            contact, change);
}

// Secant steps on the bulge's height, until little of what the dents took is missing.
static ensue_status restore_volume(ensue_contact *contact, double *gain) {
    enum { MOST_STEPS = 8 };
    const double most_gain = 20, close_enough = 0.002;
    double last_gain = 0, lost, change;
    ENS_TRY(try_gain(contact, 0, &lost));
    double last_change = change = lost;
    *gain = 0;
    for (int step = 0; lost < 0 && step < MOST_STEPS && fabs(change) > -close_enough * lost;
         step++) {
        if (step > 0 && (*gain == last_gain || change == last_change))
            break;
        const double next =
            step == 0 ? 1 : *gain - change * (*gain - last_gain) / (change - last_change);
        last_gain = *gain;
        last_change = change;
        *gain = ens_clamp(next, 0, most_gain);
        ENS_TRY(try_gain(contact, *gain, &change));
    }
    if (lost < 0 && change < lost / 4)
        ens_warn(contact->skin.context, "the bulge has too little room to restore the volume; give "
                                        "it more reach, or a wider bulge map");
    return ENSUE_OK;
}

// The bulge that shows is what the dents have left of it.
static ensue_status measure_bulges(void *user, size_t begin, size_t end) {
    const gainer *work = user;
    const ensue_contact *contact = work->contact;
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = contact->moved[i];
        const float height = v3_length(contact->swell[point]);
        const float risen =
            height > 0 ? v3_dot(contact->offset[point], contact->swell[point]) / height : 0;
        contact->response[point].bulge = (float)ens_clamp(risen, 0, work->gain * height);
    }
    return ENSUE_OK;
}

ensue_status ens_contact_settle(ensue_contact *contact, bool keep_volume) {
    for (size_t d = 0; d < contact->dent_count; d++)
        for (size_t i = 0; i < contact->dents[d].pushes.count; i++) {
            const ens_push *push = &contact->dents[d].pushes.at[i];
            ens_contact_mark_moved(contact, push->point);
            if (push->overlap > contact->response[push->point].depth)
                contact->response[push->point].depth = push->overlap;
        }
    double gain = 1;
    ENS_TRY(keep_volume ? restore_volume(contact, &gain) : shape(contact, gain));
    return ens_parallel_for(contact->skin.context, contact->moved_count, 1024, measure_bulges,
                            &(gainer){contact, (float)gain});
}
