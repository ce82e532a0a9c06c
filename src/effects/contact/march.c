// Fast marching takes one point at a time from a heap, and spends its time on branches that cannot
// be predicted. Here each wave takes the cheaper part of the whole front, whose points hardly
// depend on each other; one that is lowered after all goes round again. That is the group marching
// of Kim (2001), and its loops are straight.
//
// A large front is cut into sectors like a cake. Since it moves outwards, each can march alone, and
// little is left to mend along the cuts.
#include "effects/contact/march.h"

#include "base/pool.h"
#include "base/simd.h"
#include <string.h>

typedef struct ens_march_point front_point;

enum { BATCH = 128, LARGE_FRONT = 96 };

static const front_point UNSEEN = {INFINITY, INFINITY, -1};
// A wave ends this share of the way from the front's least cost to its mean.
static const float WAVE = 0.5f;
// A point that was passed does not go round again for less than this share of the limit.
static const float NEGLIGIBLE = 1e-4f;

// Ways on to points, each across a triangle from the edge between `from` and `beside`.
typedef struct steps {
    uint32_t count;
    struct step {
        uint32_t from, beside, to;
    } at[BATCH + 1];
} steps;

// The same in numbers. `way` leads to the point, and `edge` to the corner beside.
typedef struct step_terms {
    float way[3][BATCH], edge[3][BATCH];
    float start[BATCH], beside[BATCH], ceiling[BATCH];
    float from_pace[BATCH], beside_pace[BATCH], to_pace[BATCH];
} step_terms;

// Two planes, each across one axis.
typedef struct cuts {
    ens_march *front;
    int axes[2];
    float places[2];
} cuts;

static void create_part(ens_arena *arena, size_t count, ens_march_part *part) {
    ens_march_list *lists[] = {&part->seen, &part->waiting, &part->wave, &part->border};
    for (size_t i = 0; i < ENS_COUNT(lists); i++)
        lists[i]->at = ENS_NEW_RAW(arena, uint32_t, count + 1);
}

ensue_status ens_march_create(ens_arena *arena, const ens_flesh *skin, ens_march *front) {
    const size_t count = skin->rest.point_count;
    *front = (ens_march){.skin = skin, .at = ENS_NEW_RAW(arena, front_point, count)};
    create_part(arena, count, &front->whole);
    for (int sector = 0; sector < ENS_MARCH_SECTORS; sector++)
        create_part(arena, count, &front->sectors[sector]);
    ENS_TRY(ens_arena_status(arena));
    for (size_t p = 0; p < count; p++)
        front->at[p] = UNSEEN;
    return ENSUE_OK;
}

ensue_status ens_march_create_at_rest(ens_arena *arena, const ens_flesh *skin, ens_march *front) {
    ens_flesh *at_rest = ENS_NEW(arena, ens_flesh, 1);
    if (!at_rest)
        return ENSUE_NO_MEMORY;
    *at_rest = (ens_flesh){.context = skin->context,
                           .rest = skin->rest,
                           .points = skin->rest.points,
                           .fans = skin->fans};
    return ens_march_create(arena, at_rest, front);
}

void ens_march_begin(ens_march *front, float limit, ens_pace_fn pace, const void *user) {
    const ens_march_list seen = front->whole.seen;
    for (uint32_t i = 0; i < seen.count; i++)
        front->at[seen.at[i]] = UNSEEN;
    front->whole.seen.count = front->whole.waiting.count = front->round = 0;
    front->most_pace = INFINITY;
    front->limit = limit;
    front->pace = pace;
    front->user = user;
}

float ens_march_even_pace(const void *user, uint32_t point) {
    (void)user, (void)point;
    return 1;
}

static void append(ens_march_list *list, uint32_t point) { list->at[list->count++] = point; }

static bool is_gain(const ens_march *front, uint32_t point, float cost) {
    return cost < front->at[point].cost && cost < front->limit;
}

void ens_march_offer_at_pace(ens_march *front, uint32_t point, float cost, float pace) {
    front_point *at = &front->at[point];
    if (!is_gain(front, point, cost))
        return;
    if (at->pace < 0)
        append(&front->whole.seen, point);
    if (at->cost == at->passed)
        append(&front->whole.waiting, point);
    at->cost = cost;
    at->pace = pace;
}

void ens_march_offer(ens_march *front, uint32_t point, float cost) {
    const float pace = front->at[point].pace;
    if (is_gain(front, point, cost))
        ens_march_offer_at_pace(front, point, cost,
                                pace < 0 ? front->pace(front->user, point) : pace);
}

// Steps

static void ask_paces(const ens_march *front, const steps *batch, ens_march_list *list) {
    ens_march_list seen = *list;
    for (const struct step *step = batch->at, *end = step + batch->count; step < end; step++) {
        float *pace = &front->at[step->to].pace;
        seen.at[seen.count] = step->to;
        seen.count += *pace < 0;
        *pace = fabsf(*pace);
    }
    for (; list->count < seen.count; list->count++) {
        const uint32_t point = seen.at[list->count];
        // A ring-shaped front jumps about in memory, so fetch what its turn will need.
        const ens_rings *fans = &front->skin->fans;
        __builtin_prefetch(fans->far_edges + fans->start[point]);
        __builtin_prefetch(fans->far_edges + fans->start[point + 1]);
        front->at[point].pace = front->pace(front->user, point);
    }
}

static void gather_terms(const ens_march *front, const steps *batch, step_terms *restrict terms) {
    const ens_v3 *points = front->skin->points;
    const front_point *at = front->at;
    const float limit = front->limit, negligible = NEGLIGIBLE * fabsf(limit);
    for (uint32_t i = 0; i < batch->count; i++) {
        const struct step step = batch->at[i];
        const ens_v3 way = v3_sub(points[step.to], points[step.from]),
                     edge = v3_sub(points[step.beside], points[step.from]);
        terms->way[0][i] = way.x, terms->way[1][i] = way.y, terms->way[2][i] = way.z;
        terms->edge[0][i] = edge.x, terms->edge[1][i] = edge.y, terms->edge[2][i] = edge.z;
        terms->start[i] = at[step.from].passed;
        terms->beside[i] = at[step.beside].passed;
        terms->ceiling[i] = ens_minf(at[step.to].passed - negligible, limit);
        terms->from_pace[i] = at[step.from].pace;
        terms->beside_pace[i] = at[step.beside].pace;
        terms->to_pace[i] = at[step.to].pace;
    }
}

ENS_INLINE float dot_at(const float a[3][BATCH], const float b[3][BATCH], uint32_t i) {
    return a[0][i] * b[0][i] + a[1][i] * b[1][i] + a[2][i] * b[2][i];
}

// The cheapest way from anywhere on each edge; INFINITY where that is no gain.
static void find_costs(const step_terms *t, uint32_t count, float most_pace,
                       float *restrict costs) {
    ENS_EACH_LANE
    for (uint32_t i = 0; i < count; i++) {
        const float start = t->start[i], fall = t->beside[i] - start;
        const float from_pace = t->from_pace[i], beside_pace = t->beside_pace[i];
        const float squared = dot_at(t->way, t->way, i), along = dot_at(t->way, t->edge, i);
        const float straight =
            ens_minf((from_pace + t->to_pace[i]) / 2, most_pace) * sqrtf(squared);

        const float pace =
            ens_minf(((fall > 0 ? beside_pace : from_pace) + t->to_pace[i]) / 2, most_pace);
        const float per_base = 1 / dot_at(t->edge, t->edge, i), foot = along * per_base;
        const float sideways = pace * pace - fall * fall * per_base;
        const float crossing = sqrtf((squared - foot * along) * sideways); // NaN if it cannot
        const float entry = foot * sideways - fall * crossing * per_base;  // times `sideways`
        const float across = ((entry > 0) & (entry < sideways))
                                 ? ens_maxf(fall * foot + crossing, ens_maxf(fall, 0))
                                 : INFINITY;
        const float cost = start + ens_minf(straight, across);
        costs[i] = cost < t->ceiling[i] ? cost : INFINITY;
    }
}

static void take_steps(const ens_march *front, ens_march_part *part, const steps *batch) {
    step_terms terms;
    float costs[BATCH];
    ask_paces(front, batch, &part->seen);
    gather_terms(front, batch, &terms);
    find_costs(&terms, batch->count, front->most_pace, costs);
    ens_march_list waiting = part->waiting;
    for (uint32_t i = 0, count = batch->count; i < count; i++) {
        front_point *at = &front->at[batch->at[i].to];
        waiting.at[waiting.count] = batch->at[i].to;
        waiting.count += (costs[i] < at->cost) & (at->cost >= at->passed);
        at->cost = ens_minf(costs[i], at->cost);
    }
    part->waiting = waiting;
}

// Waves

// Moves the cheaper of the waiting points to the wave, as passed.
static void choose_wave(const ens_march *front, ens_march_part *part) {
    front_point *at = front->at;
    uint32_t *waiting = part->waiting.at, *wave = part->wave.at;
    const uint32_t count = part->waiting.count;
    float least = INFINITY, sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        least = ens_minf(at[waiting[i]].cost, least);
        sum += at[waiting[i]].cost;
    }
    const float end = ens_maxf(least + WAVE * (sum / (float)count - least), least);
    uint32_t chosen = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t point = wave[chosen] = waiting[i - chosen] = waiting[i];
        chosen += at[point].cost <= end;
    }
    part->waiting.count = count - chosen;
    part->wave.count = chosen;
    for (uint32_t i = 0; i < chosen; i++) {
        at[wave[i]].passed = at[wave[i]].cost;
        at[wave[i]].round = front->round;
    }
}

static inline int sector_of(const cuts *cake, const ens_v3 *point) {
    const float *place = (const float *)point;
    return (place[cake->axes[0]] > cake->places[0]) + 2 * (place[cake->axes[1]] > cake->places[1]);
}

static void note_border(const ens_march *front, ens_march_part *part, uint32_t point) {
    if (!front->at[point].on_border)
        append(&part->border, point);
    front->at[point].on_border = true;
}

// Nothing beyond the cuts is read or written, if there are any.
ENS_INLINE void spread_wave(const ens_march *front, ens_march_part *part, ens_march_list wave,
                            const cuts *cake) {
    const ens_flesh skin = {.points = front->skin->points, .fans = front->skin->fans};
    const front_point *at = front->at;
    const bool is_open = !front->skin->is_closed;
    const bool has_regions = front->skin->maps[ENSUE_MAP_REGION] != NULL;
    steps batch;
    struct step *next = batch.at;
    for (uint32_t i = 0; i < wave.count; i++) {
        const uint32_t point = wave.at[i];
        const float cost = at[point].passed;
        const int sector = cake ? sector_of(cake, &skin.points[point]) : 0;
        ENS_EACH_FAN_EDGE(edge, &skin, point) {
            const uint32_t a = edge->a, b = edge->b;
            if (cake && (sector_of(cake, &skin.points[a]) != sector ||
                         sector_of(cake, &skin.points[b]) != sector)) {
                note_border(front, part, point);
                continue;
            }
            // Away from a border, the next triangle has b as its a, and offers it the straight way.
            int to_a = at[a].cost > cost,
                to_b = (at[b].cost > cost) & (is_open | (at[a].passed < INFINITY));
            if (has_regions) {
                to_a &= ens_flesh_same_region(front->skin, point, a);
                to_b &= ens_flesh_same_region(front->skin, point, b);
            }
            next[0] = (struct step){point, b, a};
            next[to_a] = (struct step){point, a, b};
            next += to_a + to_b;
            if (next + 2 > batch.at + BATCH) {
                batch.count = (uint32_t)(next - batch.at);
                take_steps(front, part, &batch);
                next = batch.at;
            }
        }
    }
    batch.count = (uint32_t)(next - batch.at);
    take_steps(front, part, &batch);
}

ENS_VECTORIZED_WHOLE static void spread_whole(ens_march *front, ens_march_list wave) {
    spread_wave(front, &front->whole, wave, NULL);
}

// Stops early if this many points come to be waiting.
static void march_whole(ens_march *front, uint32_t most) {
    while (front->whole.waiting.count > 0 && front->whole.waiting.count < most) {
        choose_wave(front, &front->whole);
        spread_whole(front, front->whole.wave);
    }
}

// Sectors

ENS_VECTORIZED_WHOLE static ensue_status march_sectors(void *user, size_t begin, size_t end) {
    const cuts cake = *(const cuts *)user;
    for (size_t sector = begin; sector < end; sector++) {
        ens_march_part part = cake.front->sectors[sector];
        while (part.waiting.count > 0) {
            choose_wave(cake.front, &part);
            spread_wave(cake.front, &part, part.wave, &cake);
        }
        cake.front->sectors[sector] = part;
    }
    return ENSUE_OK;
}

// Through the middle of the waiting points, across the two axes that they are widest along.
static cuts cut_front(ens_march *front) {
    const ens_march_list waiting = front->whole.waiting;
    ens_box box = box_empty();
    for (uint32_t i = 0; i < waiting.count; i++)
        box = box_with(box, front->skin->points[waiting.at[i]]);
    const ens_v3 size = v3_sub(box.high, box.low);
    const int narrowest = size.x <= size.y && size.x <= size.z ? 0 : size.y <= size.z ? 1 : 2;
    cuts cake = {front, {(narrowest + 1) % 3, (narrowest + 2) % 3}};
    for (int i = 0; i < 2; i++)
        cake.places[i] = v3_at(box_centre(box), cake.axes[i]);
    for (uint32_t i = 0; i < waiting.count; i++)
        append(&front->sectors[sector_of(&cake, &front->skin->points[waiting.at[i]])].waiting,
               waiting.at[i]);
    front->whole.waiting.count = 0;
    return cake;
}

static void move_all(ens_march_list *from, ens_march_list *to) {
    memcpy(to->at + to->count, from->at, from->count * sizeof *from->at);
    to->count += from->count;
    from->count = 0;
}

static void cross_cuts(ens_march *front) {
    ens_march_list *border = &front->whole.border;
    border->count = 0;
    for (int sector = 0; sector < ENS_MARCH_SECTORS; sector++) {
        move_all(&front->sectors[sector].seen, &front->whole.seen);
        move_all(&front->sectors[sector].border, border);
    }
    for (uint32_t i = 0; i < border->count; i++)
        front->at[border->at[i]].on_border = false;
    spread_whole(front, *border);
}

ensue_status ens_march_spread(ens_march *front) {
    front->round++;
    march_whole(front, LARGE_FRONT);
    if (front->whole.waiting.count == 0)
        return ENSUE_OK;
    cuts cake = cut_front(front);
    ENS_TRY(ens_parallel_for(front->skin->context, ENS_MARCH_SECTORS, 1, march_sectors, &cake));
    cross_cuts(front);
    march_whole(front, UINT32_MAX);
    return ENSUE_OK;
}
