// A blade through a vertex or along an edge leaves edges with no length and triangles with no
// area. These steps take them out again without moving the surface. Few triangles need them, so
// all threads look for those, and one then mends them in order.
#include "effects/chop/cutter/solid.h"

#include "base/pool.h"
#include "base/sort.h"

enum { TRIANGLES_A_TASK = 4096 };

// What may be wrong with each of the triangles from `first` on. Any made since are in doubt too.
typedef struct survey {
    ens_cut_solid *solid;
    uint32_t first, count;
    bool *doubts;
} survey;

static bool is_in_doubt(const survey *found, uint32_t triangle) {
    return triangle - found->first >= found->count || found->doubts[triangle - found->first];
}

// The first in doubt from `triangle` on, or else the number of triangles.
static uint32_t next_doubt(const survey *found, uint32_t triangle) {
    while (!is_in_doubt(found, triangle))
        triangle++;
    return triangle;
}

static bool is_alive(const ens_cut_solid *solid, uint32_t triangle) {
    return solid->triangles.at[triangle].body != ENS_NONE;
}

// In the output's floats, which is where it would do harm.
static bool has_no_length(const ens_cut_solid *solid, uint32_t edge) {
    return v3_equal(to_v3(ens_edge_start(solid, edge)),
                    to_v3(ens_edge_start(solid, ens_next_edge(edge))));
}

// Gives all the half-edges that leave one place its oldest vertex.
static void unify_fan(ens_cut_solid *solid, uint32_t start) {
    uint32_t oldest = ENS_NONE, edge = start;
    do {
        oldest = ens_edge_vertex(solid, edge) < oldest ? ens_edge_vertex(solid, edge) : oldest;
    } while ((edge = ens_edge_around(solid, edge)) != start);
    do {
        solid->triangles.at[edge / 3].vertices[edge % 3] = oldest;
    } while ((edge = ens_edge_around(solid, edge)) != start);
}

// A triangle with an empty edge goes, and its neighbours across the other two meet.
static ensue_status collapse_empty_edges(ens_cut_solid *solid, const survey *thin) {
    ENS_SCRATCH(scratch);
    ens_indices joined = {0};
    for (uint32_t t = next_doubt(thin, thin->first); t < solid->triangles.count;
         t = next_doubt(thin, t + 1)) {
        uint32_t edge = 3 * t;
        while (edge < 3 * t + 3 && !has_no_length(solid, edge))
            edge++;
        if (edge == 3 * t + 3)
            continue;
        solid->triangles.at[edge / 3].body = ENS_NONE;
        if (has_no_length(solid, ens_next_edge(edge)))
            continue;
        uint32_t a = ens_edge_twin(solid, ens_next_edge(edge)),
                 b = ens_edge_twin(solid, ens_previous_edge(edge));
        ens_edges_join(solid, a, b);
        ENS_TRY(ENS_PUSH(&scratch, joined, a));
        ENS_TRY(ENS_PUSH(&scratch, joined, b));
    }
    for (size_t i = 0; i < joined.count; i++) {
        uint32_t edge = joined.at[i];
        if (is_alive(solid, edge / 3) &&
            ens_edge_vertex(solid, edge) != ens_edge_vertex(solid, ens_edge_around(solid, edge)))
            unify_fan(solid, edge);
    }
    return ENSUE_OK;
}

// Replaces a triangle by two that meet at `middle`, a vertex on its half-edge `edge`. Gives the
// two halves of that half-edge, for the caller to join.
static ensue_status split_triangle(ens_cut_solid *solid, uint32_t edge, uint32_t middle,
                                   uint32_t halves[2]) {
    uint32_t next = ens_next_edge(edge), previous = ens_previous_edge(edge);
    uint32_t a = ens_edge_vertex(solid, edge), b = ens_edge_vertex(solid, next),
             c = ens_edge_vertex(solid, previous);
    const ens_cut_triangle old = solid->triangles.at[edge / 3];
    halves[0] = 3 * (uint32_t)solid->triangles.count;
    halves[1] = halves[0] + 3;
    ENS_TRY(ENS_PUSH(solid->arena, solid->triangles,
                     (ens_cut_triangle){{a, middle, c}, {0}, old.source, old.body}));
    ENS_TRY(ENS_PUSH(solid->arena, solid->triangles,
                     (ens_cut_triangle){{middle, b, c}, {0}, old.source, old.body}));
    ens_edges_join(solid, halves[0] + 1, halves[1] + 2);
    ens_edges_join(solid, halves[0] + 2, ens_edge_twin(solid, previous));
    ens_edges_join(solid, halves[1] + 1, ens_edge_twin(solid, next));
    solid->triangles.at[edge / 3].body = ENS_NONE;
    return ENSUE_OK;
}

// The longest half-edge of a triangle that is thinner than so many hairs, or else ENS_NONE.
static inline uint32_t needle_base(const ens_cut_solid *solid, uint32_t triangle, double hairs) {
    const uint32_t *vertices = solid->triangles.at[triangle].vertices;
    const ens_d3 a = solid->vertices.at[vertices[0]].at, b = solid->vertices.at[vertices[1]].at,
                 c = solid->vertices.at[vertices[2]].at;
    const ens_d3 sides[3] = {d3_sub(b, a), d3_sub(c, b), d3_sub(a, c)};
    const double lengths[3] = {d3_dot(sides[0], sides[0]), d3_dot(sides[1], sides[1]),
                               d3_dot(sides[2], sides[2])};
    uint32_t longest = lengths[1] > lengths[0];
    longest = lengths[2] > lengths[longest] ? 2 : longest;
    const ens_d3 normal = d3_cross(sides[0], sides[2]);
    const double width = hairs * solid->hair;
    return d3_dot(normal, normal) <= width * width * lengths[longest] ? 3 * triangle + longest
                                                                      : ENS_NONE;
}

// The margin takes in edges that are empty only in floats, and what collapsing those moves.
static ensue_status find_thin(void *user, size_t begin, size_t end) {
    const double hairs = 8;
    const survey *found = user;
    for (uint32_t i = (uint32_t)begin; i < end; i++)
        found->doubts[i] = is_alive(found->solid, found->first + i) &&
                           needle_base(found->solid, found->first + i, hairs) != ENS_NONE;
    return ENSUE_OK;
}

// Whether splitting the triangle across `base` at the needle's apex would make two sound ones.
static bool can_absorb(const ens_cut_solid *solid, uint32_t base) {
    uint32_t twin = ens_edge_twin(solid, base);
    ens_d3 apex = ens_edge_start(solid, ens_previous_edge(base));
    ens_d3 far = ens_edge_start(solid, ens_previous_edge(twin));
    ens_d3 normal = d3_unit(ens_triangle_normal(solid, twin / 3));
    ens_d3 ring[3] = {ens_edge_start(solid, twin), apex, ens_edge_start(solid, base)};
    for (int i = 0; i < 2; i++) {
        ens_d3 a = d3_sub(ring[i], far), b = d3_sub(ring[i + 1], far);
        double longest = fmax(fmax(d3_length(a), d3_length(b)), d3_distance(a, b));
        if (d3_dot(d3_cross(a, b), normal) <= 1.5 * solid->hair * longest)
            return false;
    }
    return true;
}

// A needle's apex lies on its base, so it can be a vertex of the triangle beyond instead. Each
// step makes one needle fewer, and a row of needles goes from the outside in.
static ensue_status absorb_needles(ens_cut_solid *solid, const survey *thin) {
    ENS_SCRATCH(scratch);
    ens_indices waiting = {0};
    for (uint32_t t = thin->first;
         waiting.count || (t = next_doubt(thin, t)) < thin->first + thin->count;) {
        uint32_t triangle = waiting.count ? waiting.at[--waiting.count] : t++;
        uint32_t base = is_alive(solid, triangle) ? needle_base(solid, triangle, 1) : ENS_NONE;
        if (base == ENS_NONE || !can_absorb(solid, base))
            continue;
        const uint32_t sides[2] = {ens_next_edge(base), ens_previous_edge(base)};
        uint32_t halves[2];
        ENS_TRY(split_triangle(solid, ens_edge_twin(solid, base), ens_edge_vertex(solid, sides[1]),
                               halves));
        solid->triangles.at[triangle].body = ENS_NONE;
        for (int i = 0; i < 2; i++) {
            ens_edges_join(solid, halves[i], ens_edge_twin(solid, sides[i]));
            ENS_TRY(ENS_PUSH(&scratch, waiting, ens_edge_twin(solid, halves[i]) / 3));
        }
    }
    return ENSUE_OK;
}

// Whether a place differs, in the output's floats, from the corners of both triangles on an edge.
static bool is_vacant(const ens_cut_solid *solid, uint32_t edge, ens_d3 place) {
    const uint32_t triangles[2] = {edge / 3, ens_edge_twin(solid, edge) / 3};
    for (uint32_t i = 0; i < 6; i++)
        if (v3_equal(to_v3(place), to_v3(ens_edge_start(solid, 3 * triangles[i / 3] + i % 3))))
            return false;
    return true;
}

// A new vertex on an edge or, if that is too short to have room, just inside a triangle on it.
static ens_cut_vertex vertex_on_edge(const ens_cut_solid *solid, uint32_t edge) {
    static const double shares[] = {0.5, 0.4, 0.6}; // flat triangles' apexes can take two
    uint32_t twin = ens_edge_twin(solid, edge);
    const ens_cut_vertex *a = &solid->vertices.at[ens_edge_vertex(solid, edge)];
    const ens_cut_vertex *b = &solid->vertices.at[ens_edge_vertex(solid, twin)];
    size_t choice = 0;
    while (choice + 1 < ENS_COUNT(shares) &&
           !is_vacant(solid, edge, d3_lerp(a->at, b->at, shares[choice])))
        choice++;
    ens_d3 at = d3_lerp(a->at, b->at, shares[choice]);
    if (!is_vacant(solid, edge, at)) {
        ens_d3 own = d3_sub(ens_edge_start(solid, ens_previous_edge(edge)), at);
        ens_d3 other = d3_sub(ens_edge_start(solid, ens_previous_edge(twin)), at);
        ens_d3 way = d3_length(own) > d3_length(other) ? own : other;
        at = d3_madd(at, way, fmin(0.5, ENS_SNAP_HAIRS * solid->hair / d3_length(way)));
    }
    ens_d3 grid = d3_lerp(ens_grid_real(a->grid), ens_grid_real(b->grid), shares[choice]);
    return (ens_cut_vertex){at, ens_grid_near(solid, at, grid), ENS_NONE};
}

static ensue_status split_edge(ens_cut_solid *solid, uint32_t edge) {
    uint32_t twin = ens_edge_twin(solid, edge), middle = (uint32_t)solid->vertices.count;
    ENS_TRY(ENS_PUSH(solid->arena, solid->vertices, vertex_on_edge(solid, edge)));
    uint32_t halves[2], twin_halves[2];
    ENS_TRY(split_triangle(solid, edge, middle, halves));
    ENS_TRY(split_triangle(solid, twin, middle, twin_halves));
    ens_edges_join(solid, halves[0], twin_halves[1]);
    ens_edges_join(solid, halves[1], twin_halves[0]);
    return ENSUE_OK;
}

typedef struct fan_search {
    ens_arena *arena;
    uint32_t first_edge, edge_count;
    bool *seen;         // for that many half-edges: its fan has been searched
    ens_sort_list ends; // the fan in hand: each half-edge, by the vertex that it ends at
} fan_search;

// Most fans are small, and this spares them the sorting.
static bool may_have_doubled_edge(const ens_cut_solid *solid, const fan_search *search,
                                  uint32_t start) {
    uint64_t hashed_ends[4] = {0}, repeats = 0;
    uint32_t edge = start;
    do {
        const uint32_t twin = ens_edge_twin(solid, edge);
        const uint32_t hash = ens_edge_vertex(solid, twin) * 0x9e3779b1u >> 24;
        repeats |= hashed_ends[hash / 64] & (uint64_t)1 << hash % 64;
        hashed_ends[hash / 64] |= (uint64_t)1 << hash % 64;
        if (edge - search->first_edge < search->edge_count)
            search->seen[edge - search->first_edge] = true;
        edge = ens_next_edge(twin);
    } while (edge != start);
    return repeats;
}

// Finds an edge of the fan at `start` that ends at the same vertex as another, or ENS_NONE.
static ensue_status find_doubled_edge(const ens_cut_solid *solid, fan_search *search,
                                      uint32_t start, uint32_t *doubled) {
    *doubled = ENS_NONE;
    if (!may_have_doubled_edge(solid, search, start))
        return ENSUE_OK;
    uint32_t edge = start;
    search->ends.count = 0;
    do {
        const uint32_t end = ens_edge_vertex(solid, ens_edge_twin(solid, edge));
        ENS_TRY(ENS_PUSH(search->arena, search->ends, ens_sort_pair(end, edge)));
    } while ((edge = ens_edge_around(solid, edge)) != start);
    uint64_t *ends = search->ends.at;
    ens_sort(ends, search->ends.count);
    for (size_t i = 1; i < search->ends.count; i++)
        if (ens_sort_key(ends[i]) == ens_sort_key(ends[i - 1]))
            *doubled = ens_sort_item(ends[i]);
    return ENSUE_OK;
}

// Doubts one triangle of each fan that has a doubled edge. If mending another fan replaces that
// triangle, its successors are in doubt instead.
static ensue_status find_doubled(void *user, size_t begin, size_t end) {
    ENS_SCRATCH(scratch);
    const survey *found = user;
    const ens_cut_triangle *triangles = found->solid->triangles.at;
    const uint32_t count = 3 * (uint32_t)(end - begin);
    fan_search search = {&scratch, 3 * (found->first + (uint32_t)begin), count,
                         ENS_NEW(&scratch, bool, count)};
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = begin; i < end; i++) // a fan is walked one dependent load after another
        for (int k = 0; k < 3; k++)
            __builtin_prefetch(&triangles[triangles[found->first + i].twins[k] / 3], 0, 2);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t edge = search.first_edge + i;
        uint32_t doubled;
        if (search.seen[i] || !is_alive(found->solid, edge / 3))
            continue;
        ENS_TRY(find_doubled_edge(found->solid, &search, edge, &doubled));
        found->doubts[begin + i / 3] |= doubled != ENS_NONE;
    }
    return ENSUE_OK;
}

// Files name an edge by its two points, so two edges between the same points would read as one.
// A split can double another edge only where two triangles lie back to back, which the next ends.
static ensue_status split_doubled_edges(ens_cut_solid *solid, const survey *found) {
    ENS_SCRATCH(scratch);
    size_t splits_left = 3 * (size_t)found->count;
    fan_search search = {&scratch};
    for (uint32_t t = next_doubt(found, found->first); t < solid->triangles.count;
         t = next_doubt(found, t + 1))
        for (uint32_t k = 0; k < 3 && is_alive(solid, t) && splits_left > 0;) {
            uint32_t doubled;
            ENS_TRY(find_doubled_edge(solid, &search, 3 * t + k, &doubled));
            if (doubled == ENS_NONE) {
                k++;
                continue;
            }
            ENS_TRY(split_edge(solid, doubled));
            splits_left--;
        }
    return ENSUE_OK;
}

// Two triangles that share all three edges enclose nothing, and splitting cannot part their edges.
static void drop_pillows(ens_cut_solid *solid, uint32_t first) {
    for (uint32_t t = first; t < solid->triangles.count; t++) {
        const uint32_t *twins = solid->triangles.at[t].twins;
        if (twins[0] / 3 != twins[1] / 3 && twins[1] / 3 != twins[2] / 3 &&
            twins[2] / 3 != twins[0] / 3)
            continue;
        for (uint32_t edge = 3 * t; edge < 3 * t + 3 && is_alive(solid, t); edge++) {
            const uint32_t twin = ens_edge_twin(solid, edge);
            if (ens_edge_twin(solid, ens_next_edge(edge)) != ens_previous_edge(twin))
                continue;
            ens_edges_join(solid, ens_edge_twin(solid, ens_previous_edge(edge)),
                           ens_edge_twin(solid, ens_next_edge(twin)));
            ens_shave_off(solid, t);
            ens_shave_off(solid, twin / 3);
        }
    }
}

static ensue_status take_survey(ens_arena *arena, ens_cut_solid *solid, uint32_t first,
                                ens_task look, survey *found) {
    const uint32_t count = (uint32_t)solid->triangles.count - first;
    *found = (survey){solid, first, count, ENS_NEW(arena, bool, count)};
    ENS_TRY(ens_arena_status(arena));
    return ens_parallel_for(solid->context, count, TRIANGLES_A_TASK, look, found);
}

ensue_status ens_cut_solid_tidy(ens_cut_solid *solid, uint32_t first) {
    ENS_SCRATCH(scratch);
    survey found;
    ENS_TRY(take_survey(&scratch, solid, first, find_thin, &found));
    ENS_TRY(collapse_empty_edges(solid, &found));
    ENS_TRY(absorb_needles(solid, &found));
    drop_pillows(solid, first);
    ENS_TRY(take_survey(&scratch, solid, first, find_doubled, &found));
    return split_doubled_edges(solid, &found);
}
