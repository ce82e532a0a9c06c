#include "effects/contact/march.h"

typedef struct ens_march_point front_point;
typedef struct ens_march_entry entry;

static const front_point UNSEEN = {INFINITY, -1, ENS_NONE};

ensue_status ens_march_create(ens_arena *arena, const ens_flesh *skin, ens_march *front) {
    const uint32_t count = skin->rest.point_count;
    *front = (ens_march){.skin = skin,
                         .at = ENS_NEW_RAW(arena, front_point, count),
                         .seen = ENS_NEW_RAW(arena, uint32_t, count),
                         .heap = ENS_NEW_RAW(arena, entry, count)};
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t p = 0; p < count; p++)
        front->at[p] = UNSEEN;
    return ENSUE_OK;
}

void ens_march_begin(ens_march *front, float limit, ens_pace_fn pace, void *user) {
    for (uint32_t i = 0; i < front->seen_count; i++)
        front->at[front->seen[i]] = UNSEEN;
    front->seen_count = front->heap_count = front->round = 0;
    front->most_pace = INFINITY;
    front->limit = limit;
    front->pace = pace;
    front->user = user;
}

float ens_march_even_pace(void *user, uint32_t point) {
    (void)user, (void)point;
    return 1;
}

static inline float pace_at(ens_march *front, uint32_t point) {
    if (front->at[point].pace < 0) {
        front->at[point].pace = front->pace(front->user, point);
        front->seen[front->seen_count++] = point;
        // A ring-shaped front jumps about in memory, so fetch what its turn will need.
        const ens_edge *fan = front->skin->fans.far_edges + front->skin->fans.start[point];
        __builtin_prefetch(fan);
        __builtin_prefetch(front->skin->fans.far_edges + front->skin->fans.start[point + 1]);
    }
    return front->at[point].pace;
}

static inline void put(ens_march *front, uint32_t place, entry moved) {
    front->heap[place] = moved;
    front->at[moved.point].place = place;
}

static inline void rise(ens_march *front, uint32_t place, entry moved) {
    for (; place && front->heap[(place - 1) / 2].cost > moved.cost; place = (place - 1) / 2)
        put(front, place, front->heap[(place - 1) / 2]);
    put(front, place, moved);
}

bool ens_march_offer(ens_march *front, uint32_t point, float cost) {
    front_point *at = &front->at[point];
    if (!(cost < at->cost && cost < front->limit))
        return false;
    pace_at(front, point);
    at->cost = cost;
    rise(front, at->place == ENS_NONE ? front->heap_count++ : at->place, (entry){cost, point});
    return true;
}

// The hole sinks to the bottom without a test, since that is nearly where the last entry belongs.
static uint32_t take_cheapest(ens_march *front) {
    const uint32_t cheapest = front->heap[0].point, count = --front->heap_count;
    uint32_t place = 0;
    for (uint32_t child = 1; child < count; child = 2 * place + 1) {
        child += front->heap[child + 1].cost < front->heap[child].cost && child + 1 < count;
        put(front, place, front->heap[child]);
        place = child;
    }
    rise(front, place, front->heap[count]);
    front->at[cheapest].place = ENS_NONE;
    return cheapest;
}

// Offers `to` the cheapest way from the edge between `from` and `beside`.
static inline void advance(ens_march *front, uint32_t from, uint32_t beside, uint32_t to) {
    const front_point *at = front->at;
    const float start = at[from].cost, fall = at[beside].cost - start;
    if (!ens_flesh_same_region(front->skin, from, to))
        return;
    const ens_v3 *points = front->skin->points;
    const ens_v3 way = v3_sub(points[to], points[from]);
    const float mean_pace = (at[from].pace + pace_at(front, to)) / 2;
    const float pace = mean_pace < front->most_pace ? mean_pace : front->most_pace;
    const float squared = v3_dot(way, way);
    float cost = pace * sqrtf(squared);
    if (fall <= 0) {
        const ens_v3 edge = v3_sub(points[beside], points[from]);
        const float per_base = 1 / v3_dot(edge, edge), along = v3_dot(way, edge);
        const float foot = along * per_base, sideways = pace * pace - fall * fall * per_base;
        const float crossing = sqrtf((squared - foot * along) * sideways);      // NaN if it cannot
        const float entry_share = foot * sideways - fall * crossing * per_base; // times `sideways`
        if (entry_share > 0 && entry_share < sideways)
            cost = fall * foot + crossing;
    }
    ens_march_offer(front, to, start + (cost > 0 ? cost : 0));
}

void ens_march_spread(ens_march *front) {
    front->round++;
    while (front->heap_count) {
        const uint32_t point = take_cheapest(front);
        front->at[point].round = front->round;
        ENS_EACH_FAN_EDGE(edge, front->skin, point) {
            const float cost = front->at[point].cost;
            const bool passed_a = front->at[edge->a].cost <= cost,
                       passed_b = front->at[edge->b].cost <= cost;
            if (!passed_a)
                advance(front, point, edge->b, edge->a);
            // Away from a border, the next triangle has b as its a, and offers it the straight way.
            if (!passed_b && (passed_a || !front->skin->is_closed))
                advance(front, point, edge->a, edge->b);
        }
    }
}
