// The dent. Each tagged point is pushed along the patch's direction until it is clear, and takes
// its neighbours with it: the depth may fall only so steeply along the surface, and hardly at all
// across a thin part. That opens a crater round a ball, and lifts a foot instead of flattening it.
#include "effects/contact/aim.h"

#include "base/pool.h"
#include "base/simd.h"

// How fast the depth may fall along skin that does not face the collider. A limb that is pushed
// end-on is shortened by this share.
static const float SIDE_SLOPE = 0.4f;
// The cosine below which a collider is side-on to the push.
static const float SIDE_ON = 0.2f;
// Below this certainty of its direction, and this backing in depths, a patch begins to let go.
static const double CERTAIN = 0.55, BACKED = 0.45;
// What is left of the certainty when the collider is right in the middle of a thin part.
static const double UNCERTAIN = 0.15;

enum { GROOVE_PASSES = 4 };

// An edge from a tagged point to a free one.
typedef struct rim_edge {
    uint32_t push, free;
    bool crosses; // the collider's surface; the rest are for that place
    float depth, to_free;
    float outside; // the share of its length
    float facing;  // how far the collider faces the push, from -1 to 1
} rim_edge;

typedef struct denter {
    ensue_contact *contact;
    const ens_flesh *skin;
    ens_dent *dent;
    ens_aim aim, shared_aim;
    ens_push *pushes; // the tagged ones first; `slot` finds them
    uint32_t tagged_count, count;
    uint32_t ring; // where the pushes that are being measured begin

    ENS_LIST(rim_edge) rim;
    ENS_LIST(bool) pulls; // for each point that the ramp has seen: it may pull a link
    ens_indices lifted;   // the pushes that the ramp deepens
    float hold;           // 1 until the patch begins to let go
    float deepest;        // after any limit, share and fade
    float floor;          // the negative depth beyond which nothing can reach the collider
} denter;

// How far along `direction` a place must go to be clear by the collider's gap. NaN if a free
// place has no collider within `limit` behind it, or a tagged one finds no way out.
static float depth_along(const ensue_collider *collider, ens_v3 place, ens_tag tag,
                         ens_v3 direction, float limit) {
    ens_collider_hit hit = {.distance = 0};
    if (tag == ENS_FREE)
        return ens_collider_cast(collider, place, v3_neg(direction), 0, limit + collider->gap, &hit)
                   ? collider->gap - hit.distance
                   : NAN;
    if (tag == ENS_NEAR)
        return collider->kind->nearest(collider, place, limit, &hit) ? collider->gap - hit.distance
                                                                     : NAN;
    if (tag == ENS_THROUGH && !ens_collider_cast(collider, place, direction, 0, limit, &hit))
        return NAN;
    const float rest =
        ens_collider_exit(collider, v3_madd(place, direction, hit.distance), direction, limit);
    return isfinite(rest) ? collider->gap + hit.distance + rest : NAN;
}

static ensue_status measure(void *user, size_t begin, size_t end) {
    const denter *work = user;
    const ensue_collider *collider = work->dent->collider;
    for (size_t i = begin; i < end; i++) {
        ens_push *push = &work->pushes[i];
        const ens_v3 place = work->skin->points[push->point];
        push->direction = ens_aim_at(&work->aim, push->point, push->tag);
        push->facing = -v3_dot(ens_flesh_posed_normal(work->skin, push->point), push->direction);
        push->overlap =
            depth_along(collider, place, push->tag, push->direction, 2 * collider->range);
        push->exit = v3_madd(place, push->direction, push->overlap);
        ens_collider_hit hit;
        if (isnan(push->overlap)) { // the nearest way out must do
            const bool found = push->tag == ENS_INSIDE &&
                               ens_collider_way_out(collider, place, true, INFINITY, &hit);
            push->overlap = found ? hit.distance + collider->gap : 0;
            push->exit = found ? v3_madd(place, hit.normal, push->overlap) : place;
        }
    }
    return ENSUE_OK;
}

static ensue_status cross_rim(void *user, size_t begin, size_t end) {
    const denter *work = user;
    const ensue_collider *collider = work->dent->collider;
    const ens_v3 *points = work->skin->points;
    for (rim_edge *edge = work->rim.at + begin; edge < work->rim.at + end; edge++) {
        const ens_push *push = &work->pushes[edge->push];
        ens_collider_hit hit;
        if (!ens_collider_between(collider, points[edge->free], points[push->point], &hit))
            continue;
        const ens_v3 inwards = v3_unit(v3_sub(points[push->point], points[edge->free]));
        edge->crosses = true;
        edge->to_free = hit.distance;
        edge->outside = hit.distance / v3_distance(points[edge->free], points[push->point]);
        edge->facing =
            -v3_dot(hit.normal, push->direction) * copysignf(1, v3_dot(hit.normal, inwards));
        // Where the collider faces the push, the push leaves it at once.
        if (edge->facing > SIDE_ON || !ens_flesh_same_region(work->skin, push->point, edge->free))
            continue;
        const ens_v3 within = v3_madd(hit.point, inwards, 16 * collider->tolerance);
        const float depth =
            depth_along(collider, within, ENS_INSIDE, push->direction, 2 * collider->range);
        edge->depth = depth > 0 ? fminf(depth, push->overlap) : 0;
    }
    return ENSUE_OK;
}

// Finds where the patch's edges cross the collider, so that the sharp edge of a box is felt between
// points too. Gives their mean facing.
static ensue_status trace_rim(denter *work, float *facing) {
    for (uint32_t i = 0; i < work->tagged_count; i++)
        ENS_EACH_FAN_EDGE(edge, work->skin, work->pushes[i].point)
            if (work->contact->tags[edge->a] == ENS_FREE) {
                work->pushes[i].on_rim = true;
                ENS_TRY(ENS_PUSH(&work->contact->frame, work->rim, (rim_edge){i, edge->a}));
            }
    ENS_TRY(ens_parallel_for(work->skin->context, work->rim.count, 32, cross_rim, work));
    float sum = 0, crossings = 0;
    for (size_t i = 0; i < work->rim.count; i++) {
        const rim_edge *edge = &work->rim.at[i];
        float *looseness = &work->pushes[edge->push].looseness;
        *looseness =
            ens_maxf(edge->outside * (float)ens_smoothstep(0.8, SIDE_ON, edge->facing), *looseness);
        sum += edge->facing;
        crossings += edge->crosses;
    }
    *facing = crossings > 0 ? sum / crossings : 0;
    return ENSUE_OK;
}

static float greatest_depth(const denter *work, uint32_t point) {
    return work->dent->collider->max_depth * ens_flesh_map(work->skin, ENSUE_MAP_MAX_DEPTH, point);
}

static float limited(const denter *work, uint32_t point, float depth) {
    return ens_minf(depth, greatest_depth(work, point)) * work->hold *
           ens_contact_yield(work->contact, work->dent->collider, point);
}

// With no history, a patch must fade before it stops existing or turns round: past the greatest
// depth, as the skin closes over the collider, and as the collider passes a thin part's middle.
static void decide_hold(denter *work, float rim_facing) {
    ensue_collider *collider = work->dent->collider;
    double overlap = 0, allowed = 0, total = 0;
    for (uint32_t i = 0; i < work->tagged_count; i++) {
        const ens_push *push = &work->pushes[i];
        const double weight = (double)push->overlap * push->overlap;
        overlap = ens_maxf(push->overlap, (float)overlap);
        allowed += weight * greatest_depth(work, push->point);
        total += weight;
    }
    if (!(allowed > 0))
        return;
    const double exposed = fmax(ens_smoothstep(0, BACKED, work->aim.backing / overlap),
                                ens_smoothstep(0, 0.5, rim_facing));
    work->hold = (float)(ens_smoothstep(ENS_LET_GO_DEPTH, 1, overlap * total / allowed) * exposed *
                         ens_smoothstep(UNCERTAIN, CERTAIN, work->aim.certainty));
    if (overlap > collider->depth) {
        collider->depth = (float)overlap;
        collider->has_let_go = work->hold < 0.5f;
    }
}

static void add_free_point(denter *work, uint32_t point) {
    work->contact->slot[point] = work->count;
    work->pushes[work->count++] = (ens_push){.point = point, .own = work->floor};
}

static void aim_free_point(const denter *work, ens_push *push) {
    push->direction = ens_aim_at(&work->aim, push->point, work->contact->tags[push->point]);
    push->facing = -v3_dot(push->direction, ens_flesh_posed_normal(work->skin, push->point));
}

static ensue_status measure_room(void *user, size_t begin, size_t end) {
    const denter *work = user;
    const ensue_collider *collider = work->dent->collider;
    for (size_t i = begin; i < end; i++) {
        ens_push *push = &work->pushes[work->ring + i];
        aim_free_point(work, push);
        const float yield = ens_contact_yield(work->contact, collider, push->point);
        if (yield == 0)
            continue;
        const float limit = fminf(-work->floor / yield, collider->range);
        const float depth = depth_along(collider, work->skin->points[push->point], ENS_FREE,
                                        push->direction, limit);
        push->own = fmaxf(yield * depth, work->floor); // the floor if it is NaN
    }
    return ENSUE_OK;
}

// Measures the room between the collider and the free points round the patch, ring by ring.
static ensue_status grow_skirt(denter *work) {
    for (uint32_t next = 0; next < work->count;) {
        for (work->ring = work->count; next < work->ring; next++) {
            const ens_push *from = &work->pushes[next];
            if (from->tag != ENS_FREE ? !from->on_rim : from->own <= work->floor)
                continue;
            ENS_EACH_FAN_EDGE(edge, work->skin, from->point)
                if (work->contact->slot[edge->a] == ENS_NONE &&
                    work->contact->tags[edge->a] == ENS_FREE)
                    add_free_point(work, edge->a);
        }
        ENS_TRY(ens_parallel_for(work->skin->context, work->count - work->ring, 16, measure_room,
                                 work));
    }
    return ENSUE_OK;
}

// A dent that lets go flattens, and keeps its width.
static float slope_of(const denter *work, const ens_push *push) {
    const ensue_collider_settings *settings = &work->dent->collider->settings;
    const float facing = settings->cleanup || push->facing < 0 ? 0 : push->facing;
    const float steepest = (float)settings->steepness, side = ens_minf(SIDE_SLOPE, steepest);
    return work->hold * (side + (steepest - side) * facing * facing);
}

static float slope_at(const void *user, uint32_t point) {
    const denter *work = user;
    if (work->contact->slot[point] != ENS_NONE)
        return slope_of(work, &work->pushes[work->contact->slot[point]]);
    ens_push push = {.point = point};
    aim_free_point(work, &push);
    return slope_of(work, &push);
}

// The depth that is lost over a link. The thicker a part is, the more of it is squashed; the space
// between two shells closes altogether.
static float loss_over(const ens_flesh *skin, uint32_t kind, float length) {
    const float squashed = 0.08f + 2.5f * length / skin->size;
    return length * (kind == ENS_LINK_GLUE ? 0.9f : squashed < 0.5f ? squashed : 0.5f);
}

static uint32_t follower_point(uint32_t follower) { return follower / 3 / ENS_LINKS; }

// What a link offers its point; INFINITY if that is no gain.
static float link_cost(const denter *work, uint32_t follower) {
    const ens_march *front = &work->contact->front;
    const ens_flesh_link *link = &work->skin->links[follower / 3];
    const uint32_t point = follower_point(follower);
    float cost = work->dent->collider->tolerance;
    for (uint32_t i = 0; i < 3; i++) {
        const struct ens_march_point *at = &front->at[link->points[i]];
        if (i < follower % 3 && at->round == front->round)
            return INFINITY; // that corner pulls it
        cost += link->weights[i] * ens_minf(at->cost, front->limit);
    }
    const float present = ens_minf(front->at[point].cost, front->limit);
    if (cost >= present || !ens_flesh_same_region(work->skin, point, link->points[follower % 3]))
        return INFINITY;
    const float length =
        v3_distance(work->skin->points[point], ens_flesh_link_blend(link, work->skin->points));
    cost += work->hold * loss_over(work->skin, follower / 3 % ENS_LINKS, length);
    return cost < present ? cost : INFINITY;
}

static ensue_status find_pulls(void *user, size_t begin, size_t end) {
    const denter *work = user;
    const ens_march *front = &work->contact->front;
    const ens_groups *followers = &work->skin->followers;
    for (size_t i = begin; i < end; i++) {
        const uint32_t point = front->whole.seen.at[i];
        bool pulls = false;
        for (uint32_t f = followers->start[point];
             !pulls && front->at[point].round == front->round && f < followers->start[point + 1];
             f++)
            pulls = isfinite(link_cost(work, followers->items[f]));
        work->pulls.at[i] = pulls;
    }
    return ENSUE_OK;
}

// Offers what the last spread sends through the links.
static ensue_status pull_links(denter *work) {
    ens_march *front = &work->contact->front;
    const ens_groups *followers = &work->skin->followers;
    const ens_march_list seen = front->whole.seen;
    ENS_TRY(ENS_RESERVE(&work->contact->frame, work->pulls, seen.count));
    ENS_TRY(ens_parallel_for(work->skin->context, seen.count, 256, find_pulls, work));
    for (uint32_t i = 0; i < seen.count; i++) {
        const uint32_t *start = &followers->start[seen.at[i]];
        for (uint32_t f = 0; work->pulls.at[i] && start[0] + f < start[1]; f++) {
            const uint32_t follower = followers->items[start[0] + f];
            ens_march_offer(front, follower_point(follower), link_cost(work, follower));
        }
    }
    return ENSUE_OK;
}

static ensue_status aim_ring(void *user, size_t begin, size_t end) {
    const denter *work = user;
    for (size_t i = begin; i < end; i++)
        aim_free_point(work, &work->pushes[work->ring + i]);
    return ENSUE_OK;
}

// Gives a push to each point that only the ramp has reached.
static ensue_status add_ramped_points(denter *work) {
    const ens_march *front = &work->contact->front;
    work->ring = work->count;
    for (uint32_t i = 0; i < front->whole.seen.count; i++) {
        const uint32_t point = front->whole.seen.at[i];
        if (work->contact->slot[point] == ENS_NONE && front->at[point].cost < front->limit)
            add_free_point(work, point);
    }
    return ens_parallel_for(work->skin->context, work->count - work->ring, 256, aim_ring, work);
}

// The front's cost is the negative of the depth.
static ensue_status ramp(denter *work) {
    enum { MOST_ROUNDS = 4 };
    ens_march *front = &work->contact->front;
    ens_march_begin(front, -work->floor, slope_at, work);
    for (const ens_push *push = work->pushes; push < work->pushes + work->count; push++)
        ens_march_offer_at_pace(front, push->point, -push->own, slope_of(work, push));
    for (size_t i = 0; i < work->rim.count; i++) {
        const rim_edge *edge = &work->rim.at[i];
        if (edge->depth > 0)
            ens_march_offer(front, edge->free,
                            slope_at(work, edge->free) * edge->to_free -
                                limited(work, edge->free, edge->depth));
    }
    ENS_TRY(ens_march_spread(front));
    // What comes through a link is not held against the collider, so it spreads gently.
    front->most_pace = work->hold * SIDE_SLOPE;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        ENS_TRY(pull_links(work));
        if (front->whole.waiting.count == 0)
            break;
        ENS_TRY(ens_march_spread(front));
    }
    return add_ramped_points(work);
}

static ensue_status deepen_grooves(void *user, size_t begin, size_t end) {
    const denter *work = user;
    const ens_march *front = &work->contact->front;
    for (size_t i = begin; i < end; i++) {
        ens_push *push = &work->pushes[work->lifted.at[i]];
        float sum = 0, count = 0;
        ENS_EACH_FAN_EDGE(edge, work->skin, push->point) {
            sum -= ens_minf(front->at[edge->a].cost, front->limit);
            count++;
        }
        push->depth +=
            ens_clampf(sum / count - push->depth, 0, (push->depth - push->own) / GROOVE_PASSES);
    }
    return ENSUE_OK;
}

// The ramp has grooves where cones from neighbouring points meet. Filling them deepens a point by
// less than the ramp already has, so what lies on the collider stays there.
static ensue_status fill_grooves(denter *work) {
    const ens_march *front = &work->contact->front;
    ENS_TRY(ENS_RESERVE(&work->contact->frame, work->lifted, work->count));
    for (uint32_t i = 0; i < work->count; i++) {
        ens_push *push = &work->pushes[i];
        push->depth = -ens_minf(front->at[push->point].cost, front->limit);
        work->lifted.at[work->lifted.count] = i;
        work->lifted.count += push->depth > push->own;
    }
    for (int pass = 0; pass < GROOVE_PASSES; pass++) {
        ENS_TRY(
            ens_parallel_for(work->skin->context, work->lifted.count, 512, deepen_grooves, work));
        for (size_t i = 0; i < work->lifted.count; i++) {
            const ens_push *push = &work->pushes[work->lifted.at[i]];
            front->at[push->point].cost = -push->depth;
        }
    }
    return ENSUE_OK;
}

static ensue_status finish_pushes(void *user, size_t begin, size_t end) {
    const denter *work = user;
    for (ens_push *push = work->pushes + begin; push < work->pushes + end; push++) {
        work->contact->slot[push->point] = ENS_NONE;
        push->patch_depth = work->deepest;
        if (work->deepest > 0)
            push->spread = ens_contact_spread(work->skin, push->point, work->deepest) *
                           (float)ens_smoothstep(1, 0.8, push->depth / work->floor);
        push->firmness = work->hold;
        if (push->overlap > 0)
            push->firmness *= ens_minf(greatest_depth(work, push->point) / push->overlap, 1);
    }
    return ENSUE_OK;
}

// Moves the patch's pushes to the dent.
static ensue_status keep_pushes(denter *work) {
    ens_dent *dent = work->dent;
    ENS_TRY(ENS_RESERVE(&work->contact->frame, dent->pushes, dent->pushes.count + work->count));
    ENS_TRY(ens_parallel_for(work->skin->context, work->count, 512, finish_pushes, work));
    for (const ens_push *push = work->pushes; push < work->pushes + work->count; push++)
        if (push->tag != ENS_FREE || push->depth > work->floor)
            dent->pushes.at[dent->pushes.count++] = *push;
    return ENSUE_OK;
}

static ensue_status dent_patch(denter *work, uint32_t patch) {
    ensue_context *context = work->skin->context;
    const ensue_collider_settings *settings = &work->dent->collider->settings;
    ENS_TRY(ens_aim_patch(work->skin, work->dent->collider, work->pushes, NULL, work->count,
                          &work->aim));
    ENS_TRY(
        ens_aim_with_neighbours(work->contact, work->dent, patch, &work->aim, &work->shared_aim));
    ENS_TRY(ens_parallel_for(context, work->count, 64, measure, work));
    float rim_facing;
    ENS_TRY(trace_rim(work, &rim_facing));
    decide_hold(work, rim_facing);
    for (uint32_t i = 0; i < work->count; i++) {
        ens_push *push = &work->pushes[i];
        push->own = limited(work, push->point, push->overlap);
        work->deepest = ens_maxf(push->own, work->deepest);
    }
    if (work->deepest > 0) {
        // Room for the rounding of the rim, and for the bulge.
        work->floor = -work->deepest *
                      (float)(0.1 + 0.7 * settings->softness + fmin(0.3 * settings->bulge, 1));
        ENS_TRY(grow_skirt(work));
        ENS_TRY(ramp(work));
        ENS_TRY(fill_grooves(work));
    }
    return keep_pushes(work);
}

// Where patches reach the same point the deeper one decides, and their directions blend.
static void combine(ens_push *kept, ens_push other) {
    const float lead = kept->depth - other.depth;
    const float width = fminf(kept->patch_depth, other.patch_depth) / 2;
    const float share =
        width > 0 ? (float)ens_smoothstep(-width, width, lead) : (float)(kept->patch_depth > 0);
    ens_push both = other.tag != ENS_FREE ? other : *kept;
    both.direction = v3_lerp(other.direction, kept->direction, share);
    both.own = fmaxf(kept->own, other.own);
    both.depth = fmaxf(kept->depth, other.depth);
    both.patch_depth = (float)ens_lerp(other.patch_depth, kept->patch_depth, share);
    both.spread = (float)ens_lerp(other.spread, kept->spread, share);
    // A patch that has all but let go must not excuse the skin round one that holds.
    const float depths = kept->patch_depth + other.patch_depth;
    if (both.tag == ENS_FREE && depths > 0)
        both.firmness = (float)ens_lerp(other.firmness, kept->firmness, kept->patch_depth / depths);
    *kept = both;
}

static void merge_patches(ensue_contact *contact, ens_dent *dent) {
    uint32_t count = 0;
    for (size_t i = 0; i < dent->pushes.count; i++) {
        const ens_push push = dent->pushes.at[i];
        uint32_t *slot = &contact->slot[push.point];
        if (*slot != ENS_NONE) {
            combine(&dent->pushes.at[*slot], push);
            continue;
        }
        *slot = count;
        dent->pushes.at[count++] = push;
    }
    dent->pushes.count = count;
    ens_contact_index(contact, dent, false);
}

ensue_status ens_contact_dent(ensue_contact *contact, ens_dent *dent) {
    const ens_groups *patches = &dent->patches;
    for (uint32_t g = 0; g < patches->count; g++) {
        denter work = {contact, &contact->skin, dent, .pushes = contact->patch};
        for (uint32_t i = patches->start[g]; i < patches->start[g + 1]; i++) {
            const uint32_t point = dent->tagged.at[patches->items[i]];
            contact->slot[point] = work.count;
            work.pushes[work.count++] = (ens_push){point, contact->tags[point]};
        }
        work.tagged_count = work.count;
        ENS_TRY(dent_patch(&work, g));
    }
    if (patches->count > 1)
        merge_patches(contact, dent);
    return ENSUE_OK;
}
