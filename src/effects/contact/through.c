// A foot that sinks through a thin board has points on the far side that are inside nothing. They
// are found as islands: parts of the skin that the collider cuts off from the rest.
#include "effects/contact/solver.h"

// A collider is thin where its thickness is less than this share of its breadth.
static const float THIN = 0.25f;
// A shell with this share of the skin's area is the body: its largest island is never through.
static const float BODY = 0.3f;

typedef struct island {
    uint32_t waiting; // points in the queue
    float area;
} island;

// Floods the free skin from every shore at once, so that the mainland need not be covered.
typedef struct flood {
    ensue_contact *contact;
    ens_dent *dent;
    ens_arena *arena;
    ens_indices queue; // `slot` gives each of these points its shore's position here
    uint32_t shore_count, *sets;
    island *islands; // by the root of their set
    struct shell_flood {
        uint32_t growing; // islands
        float largest;    // of those that are complete
    } * shells;
} flood;

static bool is_cut(const flood *work, uint32_t from, uint32_t to) {
    const ens_flesh *skin = &work->contact->skin;
    ens_collider_hit hit;
    return work->contact->tags[to] == ENS_INSIDE ||
           (work->dent->sides[skin->cluster[from]] == ENS_ASTRIDE &&
            ens_collider_between(work->dent->collider, skin->points[from], skin->points[to], &hit));
}

static ensue_status enqueue(flood *work, uint32_t point, uint32_t shore) {
    ENS_TRY(ENS_PUSH(work->arena, work->queue, point));
    work->contact->slot[point] = shore;
    return ENSUE_OK;
}

static ensue_status find_shores(flood *work) {
    const ens_flesh *skin = &work->contact->skin;
    const ens_groups *clusters = &skin->clusters;
    for (uint32_t c = 0; c < clusters->count; c++)
        for (uint32_t i = clusters->start[c];
             work->dent->sides[c] == ENS_ASTRIDE && i < clusters->start[c + 1]; i++) {
            const uint32_t point = clusters->items[i];
            bool is_shore = false;
            ENS_EACH_FAN_EDGE(edge, skin, point)
                is_shore = is_shore || (work->contact->tags[point] != ENS_INSIDE &&
                                        is_cut(work, point, edge->a));
            if (is_shore)
                ENS_TRY(enqueue(work, point, work->shore_count++));
        }
    work->sets = ens_sets_create(work->arena, work->shore_count);
    work->islands = ENS_NEW(work->arena, island, work->shore_count);
    work->shells = ENS_NEW(work->arena, struct shell_flood, skin->shell_count);
    ENS_TRY(ens_arena_status(work->arena));
    for (uint32_t i = 0; i < work->shore_count; i++) {
        work->islands[i] = (island){1, skin->area[work->queue.at[i]]};
        work->shells[skin->shell[work->queue.at[i]]].growing++;
    }
    return ENSUE_OK;
}

static uint32_t island_of(const flood *work, uint32_t point) {
    return ens_sets_root(work->sets, work->contact->slot[point]);
}

static ensue_status step_to(flood *work, uint32_t from, uint32_t to) {
    const ens_flesh *skin = &work->contact->skin;
    const uint32_t own = island_of(work, from);
    const uint32_t other = work->contact->slot[to] == ENS_NONE ? ENS_NONE : island_of(work, to);
    // Only an edge between two shores can be cut, unless it leads inside.
    if (other == own ||
        (other == ENS_NONE ? work->contact->tags[to] == ENS_INSIDE : is_cut(work, from, to)))
        return ENSUE_OK;
    island added = {1, skin->area[to]};
    if (other == ENS_NONE) {
        ENS_TRY(enqueue(work, to, own));
    } else {
        added = work->islands[other];
        work->shells[skin->shell[from]].growing -= added.waiting > 0;
        ens_sets_join(work->sets, own, other);
    }
    work->islands[island_of(work, from)] =
        (island){work->islands[own].waiting + added.waiting, work->islands[own].area + added.area};
    return ENSUE_OK;
}

static ensue_status grow(flood *work) {
    const ens_flesh *skin = &work->contact->skin;
    for (size_t next = 0; next < work->queue.count; next++) {
        const uint32_t point = work->queue.at[next];
        struct shell_flood *shell = &work->shells[skin->shell[point]];
        if (skin->shells[skin->shell[point]].area > BODY * skin->whole_area &&
            shell->growing == 1 && work->islands[island_of(work, point)].area > shell->largest)
            continue;
        ENS_EACH_FAN_EDGE(edge, skin, point)
            ENS_TRY(step_to(work, point, edge->a));
        island *own = &work->islands[island_of(work, point)];
        if (--own->waiting == 0) {
            shell->growing--;
            shell->largest = fmaxf(shell->largest, own->area);
        }
    }
    return ENSUE_OK;
}

// Whether a thin wall lies across an island's opening, with most of the skin beyond it. A head in
// a collar is an island too, and so is the hand of an arm that lies in a ball.
static bool is_walled_off(const flood *work, const uint32_t *members, uint32_t count) {
    const ens_flesh *skin = &work->contact->skin;
    const ensue_collider *collider = work->dent->collider;
    ens_v3 back = {0};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t point = work->queue.at[members[i]];
        back = v3_madd(back, ens_flesh_posed_normal(skin, point), -skin->area[point]);
    }
    back = to_v3(d3_unit(to_d3(back)));
    ens_v3 tip = skin->points[work->queue.at[members[0]]];
    float nearest = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t point = work->queue.at[members[i]];
        tip = v3_dot(v3_sub(skin->points[point], tip), back) < 0 ? skin->points[point] : tip;
        ENS_EACH_FAN_EDGE(edge, skin, point)
            nearest = fmaxf(nearest, v3_dot(skin->points[edge->a], back));
    }
    ens_collider_hit wall;
    if (!ens_collider_cast(collider, tip, back, 0, nearest - v3_dot(tip, back) + collider->bulk,
                           &wall))
        return false;
    const float squareness = v3_dot(wall.normal, back);
    const ens_v3 through = squareness < 0 ? v3_neg(wall.normal) : wall.normal;
    int beyond = 0;
    for (int i = 0; i < ENS_FLESH_PROBES; i++)
        beyond += v3_dot(v3_sub(skin->points[skin->probes[i]], wall.point), through) > 0;
    return fabsf(squareness) > 0.5f && 2 * beyond > ENS_FLESH_PROBES &&
           isfinite(ens_collider_exit(collider, wall.point, through, THIN * collider->breadth));
}

static ensue_status tag_islands(flood *work) {
    const uint32_t count = (uint32_t)work->queue.count;
    uint32_t *keys = ENS_NEW_RAW(work->arena, uint32_t, count);
    ENS_TRY(ens_arena_status(work->arena));
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t root = island_of(work, work->queue.at[i]);
        keys[i] = work->islands[root].waiting == 0 ? root : ENS_NONE;
    }
    ens_groups islands;
    ENS_TRY(ens_group_by(work->arena, keys, count, work->shore_count, &islands));
    for (uint32_t g = 0; g < islands.count; g++) {
        const uint32_t *members = islands.items + islands.start[g];
        const uint32_t size = islands.start[g + 1] - islands.start[g];
        if (size == 0 || !is_walled_off(work, members, size))
            continue;
        for (uint32_t i = 0; i < size; i++) {
            const uint32_t point = work->queue.at[members[i]];
            if (work->contact->tags[point] == ENS_FREE)
                ENS_TRY(ENS_PUSH(&work->contact->frame, work->dent->tagged, point));
            work->contact->tags[point] = ENS_THROUGH;
        }
    }
    return ENSUE_OK;
}

ensue_status ens_contact_tag_through(ensue_contact *contact, ens_dent *dent) {
    const ensue_collider *collider = dent->collider;
    if (collider->is_endless || collider->part || collider->settings.cleanup ||
        collider->bulk > THIN * collider->breadth)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    flood work = {contact, dent, &scratch};
    ENS_TRY(find_shores(&work));
    ENS_TRY(grow(&work));
    ENS_TRY(tag_islands(&work));
    for (size_t i = 0; i < work.queue.count; i++)
        contact->slot[work.queue.at[i]] = ENS_NONE;
    return ENSUE_OK;
}
