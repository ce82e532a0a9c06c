// A blade through a vertex or along an edge leaves edges with no length and triangles with no
// area. These steps take them out again without moving the surface.
#include "effects/chop/cutter/solid.h"

#include "base/sort.h"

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
static ensue_status collapse_empty_edges(ens_cut_solid *solid, uint32_t first) {
    ENS_SCRATCH(scratch);
    ens_indices joined = {0};
    for (uint32_t edge = 3 * first; edge < 3 * solid->triangles.count; edge++) {
        if (!is_alive(solid, edge / 3) || !has_no_length(solid, edge))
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

// The longest half-edge of a triangle that is thinner than a hair, or else ENS_NONE.
static uint32_t needle_base(const ens_cut_solid *solid, uint32_t triangle) {
    uint32_t base = 0;
    double longest = 0;
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++) {
        ens_d3 along =
            d3_sub(ens_edge_start(solid, ens_next_edge(edge)), ens_edge_start(solid, edge));
        if (d3_dot(along, along) > longest) {
            longest = d3_dot(along, along);
            base = edge;
        }
    }
    ens_d3 normal = ens_triangle_normal(solid, triangle);
    return d3_dot(normal, normal) < solid->hair * solid->hair * longest ? base : ENS_NONE;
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
static ensue_status absorb_needles(ens_cut_solid *solid, uint32_t first) {
    ENS_SCRATCH(scratch);
    ens_indices waiting = {0};
    for (uint32_t t = first, end = (uint32_t)solid->triangles.count; t < end || waiting.count;) {
        uint32_t triangle = waiting.count ? waiting.at[--waiting.count] : t++;
        uint32_t base = is_alive(solid, triangle) ? needle_base(solid, triangle) : ENS_NONE;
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
    uint32_t first_edge;
    size_t edge_count;
    bool *seen;         // for that many half-edges: its fan has been searched
    ens_sort_list ends; // the fan in hand: each half-edge, by the vertex that it ends at
} fan_search;

// Finds an edge of the fan at `start` that ends at the same vertex as another, or ENS_NONE.
static ensue_status find_doubled_edge(const ens_cut_solid *solid, fan_search *search,
                                      uint32_t start, uint32_t *doubled) {
    uint64_t hashed_ends = 0; // most fans are small, and this spares them the sorting
    bool may_repeat = false;
    uint32_t edge = start;
    search->ends.count = 0;
    do {
        uint32_t end = ens_edge_vertex(solid, ens_next_edge(edge));
        uint64_t bit = (uint64_t)1 << (end * 0x9e3779b1u >> 26);
        may_repeat |= (hashed_ends & bit) != 0;
        hashed_ends |= bit;
        ENS_TRY(ENS_PUSH(search->arena, search->ends, ens_sort_pair(end, edge)));
        if (edge - search->first_edge < search->edge_count)
            search->seen[edge - search->first_edge] = true;
    } while ((edge = ens_edge_around(solid, edge)) != start);
    *doubled = ENS_NONE;
    if (!may_repeat)
        return ENSUE_OK;
    uint64_t *ends = search->ends.at;
    ens_sort(ends, search->ends.count);
    for (size_t i = 1; i < search->ends.count; i++)
        if (ens_sort_key(ends[i]) == ens_sort_key(ends[i - 1]))
            *doubled = ens_sort_item(ends[i]);
    return ENSUE_OK;
}

// Files name an edge by its two points, so two edges between the same points would read as one.
// A split can double another edge only where two triangles lie back to back, which the next ends.
static ensue_status split_doubled_edges(ens_cut_solid *solid, uint32_t first) {
    ENS_SCRATCH(scratch);
    size_t count = 3 * (solid->triangles.count - first), splits_left = count;
    fan_search search = {&scratch, 3 * first, count, ENS_NEW(&scratch, bool, count)};
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t edge = 3 * first; edge < 3 * solid->triangles.count; edge++) {
        uint32_t index = edge - 3 * first, doubled;
        if (index < count && search.seen[index])
            continue;
        for (; is_alive(solid, edge / 3) && splits_left > 0; splits_left--) {
            ENS_TRY(find_doubled_edge(solid, &search, edge, &doubled));
            if (doubled == ENS_NONE)
                break;
            ENS_TRY(split_edge(solid, doubled));
        }
    }
    return ENSUE_OK;
}

// Two triangles that share all three edges enclose nothing, and splitting cannot part their edges.
static void drop_pillows(ens_cut_solid *solid, uint32_t first) {
    for (uint32_t edge = 3 * first; edge < 3 * solid->triangles.count; edge++) {
        uint32_t twin = ens_edge_twin(solid, edge), next = ens_next_edge(edge);
        if (!is_alive(solid, edge / 3) || ens_edge_twin(solid, next) != ens_previous_edge(twin))
            continue;
        ens_edges_join(solid, ens_edge_twin(solid, ens_previous_edge(edge)),
                       ens_edge_twin(solid, ens_next_edge(twin)));
        solid->triangles.at[edge / 3].body = solid->triangles.at[twin / 3].body = ENS_NONE;
    }
}

ensue_status ens_cut_solid_tidy(ens_cut_solid *solid, uint32_t first) {
    ENS_TRY(collapse_empty_edges(solid, first));
    ENS_TRY(absorb_needles(solid, first));
    drop_pillows(solid, first);
    return split_doubled_edges(solid, first);
}
