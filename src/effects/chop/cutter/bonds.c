// Which shells stay together. These tests keep clear of the rims, where the two sides of a cut
// touch, so they need not be exact.
#include "effects/chop/cutter/shells.h"
#include "geometry/topology.h"
#include "geometry/winding.h"

static const double TOUCHING_SHARE = 0.02; // of the food's size
static const float NEARLY = 0.95f;         // of the way from a triangle's centre to its rim

// A shell's triangles, indexed when first needed.
typedef struct indexed {
    ens_bvh tree;
    ens_winding winding;
} indexed;

typedef struct bonder {
    ens_arena *arena;
    const ens_cut_solid *solid;
    ens_shell *shells;
    uint32_t count;
    indexed *indexes;
    uint32_t *sets;
    const ens_bvh *sheets;
    bool is_severed;
} bonder;

static ensue_status index_shell(bonder *b, uint32_t index) {
    const ens_shell *shell = &b->shells[index];
    indexed *made = &b->indexes[index];
    if (made->tree.node_count)
        return ENSUE_OK;
    ens_v3 *points = ENS_NEW_RAW(b->arena, ens_v3, 3 * (size_t)shell->count);
    uint32_t *corners = ens_sets_create(b->arena, 3 * (size_t)shell->count);
    ENS_TRY(ens_arena_status(b->arena));
    for (uint32_t c = 0; c < 3 * shell->count; c++)
        points[c] = to_v3(ens_edge_start(b->solid, 3 * shell->triangles[c / 3] + c % 3));
    ENS_TRY(ens_bvh_build(b->arena, points, (uint32_t(*)[3])corners, shell->count, &made->tree));
    return ens_winding_build(b->arena, &made->tree, &made->winding);
}

static ens_d3 centre_of(const ens_cut_solid *solid, uint32_t triangle) {
    ens_d3 sum =
        d3_add(ens_edge_start(solid, 3 * triangle), ens_edge_start(solid, 3 * triangle + 1));
    return d3_scale(d3_add(sum, ens_edge_start(solid, 3 * triangle + 2)), 1.0 / 3);
}

// About the least distance from a triangle's centre to its sides.
static double girth_of(const ens_cut_solid *solid, uint32_t triangle) {
    double perimeter = 0;
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; edge++)
        perimeter +=
            d3_distance(ens_edge_start(solid, edge), ens_edge_start(solid, ens_next_edge(edge)));
    return perimeter > 0 ? d3_length(ens_triangle_normal(solid, triangle)) / perimeter : 0;
}

// A triangle of the food's own surface that is wide enough to have a centre clear of any rim.
static bool is_probe(const ens_cut_solid *solid, uint32_t triangle) {
    return !ens_triangle_wall(solid, triangle) &&
           girth_of(solid, triangle) > 2 * ENS_REACH_HAIRS * solid->hair;
}

// A point of a triangle, moved just into the food, and so clear of a shell that only touches there.
static ens_d3 just_behind(const ens_cut_solid *solid, uint32_t triangle, ens_d3 point) {
    return d3_madd(point, d3_unit(ens_triangle_normal(solid, triangle)),
                   -ENS_YIELD_HAIRS * solid->hair);
}

// Whether the outer surface of `own` passes through that of `other`, which is indexed.
static bool pokes_through(const bonder *b, uint32_t own, uint32_t other) {
    const ens_shell *shell = &b->shells[own];
    for (uint32_t i = 0; i < shell->count; i++) {
        if (!is_probe(b->solid, shell->triangles[i]))
            continue;
        ens_d3 centre = centre_of(b->solid, shell->triangles[i]);
        const ens_v3 from = to_v3(just_behind(b->solid, shell->triangles[i], centre));
        for (uint32_t k = 0; k < 3; k++) {
            ens_d3 way = d3_sub(ens_edge_start(b->solid, 3 * shell->triangles[i] + k), centre);
            ens_hit hit;
            if (ens_bvh_ray(&b->indexes[other].tree, from, to_v3(way), 0, NEARLY, &hit) &&
                !ens_triangle_wall(b->solid, b->shells[other].triangles[hit.triangle]))
                return true;
        }
    }
    return false;
}

// Whether the food just behind the widest triangle of `own` is inside `other`, which is indexed.
static bool lies_inside(const bonder *b, uint32_t own, uint32_t other) {
    const ens_shell *shell = &b->shells[own];
    uint32_t widest = shell->triangles[0];
    double best = 0;
    for (uint32_t i = 0; i < shell->count; i++) {
        uint32_t triangle = shell->triangles[i];
        double girth =
            girth_of(b->solid, triangle) * (ens_triangle_wall(b->solid, triangle) ? 1e-3 : 1);
        if (girth > best)
            best = girth, widest = triangle;
    }
    const ens_d3 probe = just_behind(b->solid, widest, centre_of(b->solid, widest));
    return ens_winding_at(&b->indexes[other].winding, to_v3(probe)) > 0.5f;
}

static bool has_volume(const bonder *b, uint32_t index) {
    return b->shells[index].volume > 0 && !ens_shell_is_flat(b->solid, &b->shells[index]);
}

// Whether two boxes share more than the thin slab in which the two sides of a cut touch.
static bool boxes_overlap(const bonder *b, uint32_t first, uint32_t second) {
    return box_overlaps(
        box_padded(b->shells[first].box, (float)(-ENS_FLUSH_HAIRS * b->solid->hair)),
        b->shells[second].box);
}

static ensue_status join_overlapping(bonder *b, uint32_t first, uint32_t second) {
    if (b->shells[first].body == b->shells[second].body || !has_volume(b, first) ||
        !has_volume(b, second) || !boxes_overlap(b, first, second) ||
        ens_sets_root(b->sets, first) == ens_sets_root(b->sets, second))
        return ENSUE_OK;
    ENS_TRY(index_shell(b, first));
    ENS_TRY(index_shell(b, second));
    if (lies_inside(b, first, second) || lies_inside(b, second, first) ||
        pokes_through(b, first, second) || pokes_through(b, second, first))
        ens_sets_join(b->sets, first, second);
    return ENSUE_OK;
}

// A place on one shell, and the nearest to it on another.
typedef struct link {
    uint32_t from_triangle, to_triangle;
    ens_d3 from, to;
    float length;
} link;

// False unless `other` is nearer than `limit`.
static bool find_link(const bonder *b, uint32_t triangle, ens_d3 from, uint32_t other, float limit,
                      link *found) {
    ens_hit hit;
    if (!ens_bvh_closest(&b->indexes[other].tree, to_v3(from), limit, &hit))
        return false;
    *found = (link){triangle, b->shells[other].triangles[hit.triangle], from, to_d3(hit.point),
                    hit.distance};
    return hit.distance < limit;
}

static bool crosses_sheet(const bonder *b, const link *l) {
    const ens_d3 from = just_behind(b->solid, l->from_triangle, l->from);
    const ens_d3 clear_of_rim = d3_lerp(centre_of(b->solid, l->to_triangle), l->to, NEARLY);
    const ens_d3 to = just_behind(b->solid, l->to_triangle, clear_of_rim);
    ens_hit hit;
    return ens_bvh_ray(b->sheets, to_v3(from), to_v3(d3_sub(to, from)), 0, 1, &hit);
}

// Whether the sheets come between all of a triangle and `other`, given the link from its centre.
static bool is_parted(bonder *b, const link *middle, uint32_t other, float limit) {
    if (!crosses_sheet(b, middle))
        return false;
    for (uint32_t k = 0; k < 3; k++) {
        const ens_d3 corner = ens_edge_start(b->solid, 3 * middle->from_triangle + k);
        link outer;
        if (find_link(b, middle->from_triangle, d3_lerp(middle->from, corner, NEARLY), other, limit,
                      &outer) &&
            !crosses_sheet(b, &outer))
            return false;
    }
    b->is_severed = true;
    return true;
}

// Narrows `distance` to that from a probe of `own` to the outer surface of `other`. A shell that
// must find a home may use any triangles.
static bool comes_nearer(bonder *b, uint32_t own, uint32_t other, bool must, float *distance) {
    const ens_shell *shell = &b->shells[own];
    bool is_nearer = false;
    for (const uint32_t *t = shell->triangles; t < shell->triangles + shell->count; t++) {
        link found;
        if ((must || is_probe(b->solid, *t)) &&
            find_link(b, *t, centre_of(b->solid, *t), other, *distance, &found) &&
            (must || (!ens_triangle_wall(b->solid, found.to_triangle) &&
                      !is_parted(b, &found, other, *distance)))) {
            *distance = found.length;
            is_nearer = true;
        }
    }
    return is_nearer;
}

// The one larger shell that `own` leans on, or ENS_NONE. With just one each, a crumb between two
// slices cannot tie them together.
static ensue_status find_support(bonder *b, uint32_t own, uint32_t *support) {
    const ens_shell *shell = &b->shells[own];
    bool must = !has_volume(b, own);
    float distance = must ? INFINITY : (float)TOUCHING_SHARE * box_diagonal(b->solid->box);
    *support = ENS_NONE;
    for (uint32_t other = 0; other < b->count; other++) {
        const ens_shell *candidate = &b->shells[other];
        bool is_larger = candidate->volume > shell->volume ||
                         (candidate->volume == shell->volume && other < own);
        if (!has_volume(b, other) || (!must && (!is_larger || candidate->body == shell->body)) ||
            !box_overlaps(box_padded(shell->box, distance), candidate->box))
            continue;
        if (!must && ens_sets_root(b->sets, own) == ens_sets_root(b->sets, other)) {
            *support = ENS_NONE;
            return ENSUE_OK;
        }
        ENS_TRY(index_shell(b, other));
        if (comes_nearer(b, own, other, must, &distance))
            *support = other;
    }
    return ENSUE_OK;
}

// The smallest shell around a cavity, or the shell itself if it is no cavity.
static ensue_status find_host(bonder *b, uint32_t own) {
    ens_shell *shell = &b->shells[own];
    shell->host = own;
    for (uint32_t other = 0; other < b->count && shell->volume < 0; other++) {
        const ens_shell *candidate = &b->shells[other];
        if (candidate->body != shell->body || candidate->volume <= -shell->volume ||
            !boxes_overlap(b, own, other) ||
            (shell->host != own && candidate->volume >= b->shells[shell->host].volume))
            continue;
        ENS_TRY(index_shell(b, other));
        if (lies_inside(b, own, other))
            shell->host = other;
    }
    return ENSUE_OK;
}

ensue_status ens_bond_shells(const ens_cut_solid *solid, const ens_bvh *sheets, ens_shells *shells,
                             ens_bonding *bonding) {
    ENS_SCRATCH(scratch);
    uint32_t count = (uint32_t)shells->count;
    bonder b = {&scratch,
                solid,
                shells->at,
                count,
                ENS_NEW(&scratch, indexed, count),
                ens_sets_create(&scratch, count),
                sheets};
    uint32_t *supports = ENS_NEW(&scratch, uint32_t, count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t first = 0; first < count; first++)
        for (uint32_t second = first + 1; second < count; second++)
            ENS_TRY(join_overlapping(&b, first, second));
    for (uint32_t i = 0; i < count; i++) {
        ENS_TRY(find_host(&b, i));
        supports[i] = shells->at[i].host;
        if (supports[i] == i)
            ENS_TRY(find_support(&b, i, &supports[i]));
    }
    for (uint32_t i = 0; i < count; i++)
        if (supports[i] != ENS_NONE)
            ens_sets_join(b.sets, i, supports[i]);
    *bonding = (ens_bonding){ens_sets_number(b.sets, count), b.is_severed};
    for (uint32_t i = 0; i < count; i++)
        shells->at[i].piece = b.sets[i];
    return ENSUE_OK;
}
