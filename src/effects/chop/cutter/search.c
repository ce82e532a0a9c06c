#include "effects/chop/cutter/search.h"

#include "base/pool.h"
#include "base/sort.h"

static float reach_of(const ens_cut_solid *solid) { return (float)(ENS_REACH_HAIRS * solid->hair); }

ens_box ens_sheet_reach(const ens_cut_solid *solid, const ens_cut_sheet *sheet) {
    return box_padded(ens_bvh_box(&sheet->tree), reach_of(solid));
}

typedef struct layer_build {
    const ens_cut_solid *solid;
    ens_layer *layer;
    ens_arena arena;
} layer_build;

static ensue_status build_layers(void *user, size_t begin, size_t end) {
    for (layer_build *build = (layer_build *)user + begin; begin < end; begin++, build++) {
        ens_layer *layer = build->layer;
        ens_box *boxes = ENS_NEW_RAW(&build->arena, ens_box, layer->count);
        ENS_TRY(ens_arena_status(&build->arena));
        for (uint32_t i = 0; i < layer->count; i++)
            boxes[i] = ens_triangle_box(build->solid, layer->first + i);
        ENS_TRY(ens_bvh_build_boxes(&build->arena, boxes, layer->count, &layer->tree));
    }
    return ENSUE_OK;
}

ensue_status ens_index_layers(ens_cut_solid *solid, const ens_cut_sheet *sheets, size_t count) {
    ENS_SCRATCH(scratch);
    ENS_LIST(layer_build) builds = {0};
    for (ens_layer *layer = solid->layers.at; layer < solid->layers.at + solid->layers.count;
         layer++) {
        bool is_needed = false;
        for (size_t i = 0; i < count && !layer->tree.node_count; i++)
            is_needed |= box_overlaps(layer->box, ens_sheet_reach(solid, &sheets[i]));
        if (is_needed)
            ENS_TRY(ENS_PUSH(&scratch, builds, (layer_build){solid, layer}));
    }
    ensue_status status =
        ens_parallel_for(solid->context, builds.count, 1, build_layers, builds.at);
    for (size_t i = 0; i < builds.count; i++)
        ens_arena_adopt(solid->arena, &builds.at[i].arena);
    return status;
}

typedef struct pair_search {
    ens_arena *arena;
    const ens_cut_solid *solid;
    const ens_cut_sheet *sheet;
    const ens_layer *layer;
    ens_near_pairs *pairs;
    // The sheet's triangle that is being looked for:
    uint32_t triangle;
    ens_box box;
    ens_d3 origin, normal;
} pair_search;

static bool straddles_plane(const pair_search *search, ens_box box) {
    ens_d3 low = d3_sub(to_d3(box.low), search->origin),
           high = d3_sub(to_d3(box.high), search->origin);
    low = d3_mul(low, search->normal), high = d3_mul(high, search->normal);
    ens_d3 least = d3_min(low, high), most = d3_max(low, high);
    double reach = reach_of(search->solid);
    return least.x + least.y + least.z <= reach && most.x + most.y + most.z >= -reach;
}

static ensue_status test_pair(pair_search *search, uint32_t food) {
    const ens_cut_solid *solid = search->solid;
    if (!ens_is_exposed(solid, solid->triangles.at[food].body))
        return ENSUE_OK;
    double lowest = INFINITY, highest = -INFINITY;
    for (uint32_t k = 0; k < 3; k++) {
        double height =
            d3_dot(d3_sub(ens_edge_start(solid, 3 * food + k), search->origin), search->normal);
        lowest = height < lowest ? height : lowest;
        highest = height > highest ? height : highest;
    }
    if (lowest > reach_of(solid) || highest < -reach_of(solid) ||
        !box_overlaps(ens_triangle_box(solid, food), search->box))
        return ENSUE_OK;
    const double least_cosine = 0.9; // keeps out slivers, which are near any plane through them
    bool is_flush =
        highest <= ENS_FLUSH_HAIRS * solid->hair && lowest >= -ENS_FLUSH_HAIRS * solid->hair &&
        fabs(d3_dot(d3_unit(ens_triangle_normal(solid, food)), search->normal)) > least_cosine;
    return ENS_PUSH(search->arena, *search->pairs,
                    (ens_near_pair){food, search->triangle, is_flush});
}

static ensue_status descend_for_triangle(pair_search *search, uint32_t index) {
    const ens_bvh *tree = &search->layer->tree;
    const ens_bvh_node *node = &tree->nodes[index];
    if (!box_overlaps(node->box, search->box) || !straddles_plane(search, node->box))
        return ENSUE_OK;
    for (uint32_t i = 0; i < node->count; i++)
        ENS_TRY(test_pair(search, search->layer->first + tree->items[node->first + i]));
    for (uint32_t child = 0; child < 2 && !node->count; child++)
        ENS_TRY(descend_for_triangle(search, node->first + child));
    return ENSUE_OK;
}

static void aim_at(pair_search *search, uint32_t triangle) {
    ens_i3 grid[3];
    ens_sheet_grid(search->sheet, triangle, grid);
    ens_d3 at[3];
    ens_box box = box_empty();
    for (int k = 0; k < 3; k++) {
        at[k] = ens_from_grid(search->solid, ens_grid_real(grid[k]));
        box = box_with(box, to_v3(at[k]));
    }
    search->triangle = triangle;
    search->box = box_padded(box, reach_of(search->solid));
    search->origin = at[0];
    ens_w3 normal = ens_plane_through(grid).normal; // exact, so that a sliver's is right too
    search->normal = d3_unit(d3((double)normal.x, (double)normal.y, (double)normal.z));
}

static float girth(ens_box box) {
    ens_v3 size = v3_sub(box.high, box.low);
    return size.x + size.y + size.z;
}

static ensue_status descend_both(pair_search *search, uint32_t food_index, uint32_t sheet_index) {
    const ens_bvh *sheet_tree = &search->sheet->tree;
    const ens_bvh_node *food = &search->layer->tree.nodes[food_index],
                       *sheet = &sheet_tree->nodes[sheet_index];
    if (!box_overlaps(food->box, box_padded(sheet->box, reach_of(search->solid))))
        return ENSUE_OK;
    bool split_food = !food->count && girth(food->box) > girth(sheet->box);
    if (split_food || !sheet->count) {
        for (uint32_t child = 0; child < 2; child++)
            ENS_TRY(descend_both(search, split_food ? food->first + child : food_index,
                                 split_food ? sheet_index : sheet->first + child));
        return ENSUE_OK;
    }
    for (uint32_t i = 0; i < sheet->count; i++) {
        aim_at(search, sheet_tree->items[sheet->first + i]);
        ENS_TRY(descend_for_triangle(search, food_index));
    }
    return ENSUE_OK;
}

ensue_status ens_find_near_pairs(ens_arena *arena, const ens_cut_solid *solid,
                                 const ens_cut_sheet *sheet, ens_near_pairs *pairs) {
    pair_search search = {arena, solid, sheet, .pairs = pairs};
    pairs->count = 0;
    for (size_t i = 0; i < solid->layers.count && sheet->triangle_count; i++) {
        search.layer = &solid->layers.at[i];
        if (search.layer->tree.node_count)
            ENS_TRY(descend_both(&search, 0, 0));
    }
    return ENSUE_OK;
}

// The way into the piece from a vertex's flush faces; none where they face both ways, as at the
// bottom of a slit.
static ens_d3 way_in(const ens_cut_solid *solid, const uint64_t *faces, size_t count) {
    ens_d3 sum = {0};
    for (size_t i = 0; i < count; i++) {
        ens_d3 normal = d3_unit(ens_triangle_normal(solid, ens_sort_item(faces[i])));
        if (d3_dot(normal, sum) > 0)
            return d3(0, 0, 0);
        sum = d3_sub(sum, normal);
    }
    return d3_unit(sum);
}

ensue_status ens_yield_flush_faces(ens_cut_solid *solid, const ens_near_pairs *pairs) {
    ENS_SCRATCH(scratch);
    ens_sort_list uses = {0};
    for (const ens_near_pair *pair = pairs->at; pair && pair < pairs->at + pairs->count; pair++)
        for (uint32_t k = 0; k < 3 && pair->is_flush; k++)
            ENS_TRY(
                ENS_PUSH(&scratch, uses,
                         ens_sort_pair(ens_edge_vertex(solid, 3 * pair->food + k), pair->food)));
    ens_sort(uses.at, uses.count);
    for (size_t first = 0, end = 0; first < uses.count; first = end) {
        while (end < uses.count && ens_sort_key(uses.at[end]) == ens_sort_key(uses.at[first]))
            end++;
        ens_cut_vertex *vertex = &solid->vertices.at[ens_sort_key(uses.at[first])];
        ens_d3 way = way_in(solid, uses.at + first, end - first),
               grid = ens_grid_real(vertex->grid);
        double short_by = ENS_YIELD_HAIRS * solid->hair * solid->grid_scale -
                          d3_dot(d3_sub(grid, ens_to_grid(solid, vertex->at)), way);
        vertex->grid = ens_grid_near(solid, vertex->at, d3_madd(grid, way, short_by));
    }
    return ENSUE_OK;
}

typedef struct ray_count {
    const ens_cut_solid *solid;
    uint32_t body, first;
    ens_i3 ray[2];
    int winding;
} ray_count;

static bool count_crossing(void *user, uint32_t item) {
    ray_count *count = user;
    uint32_t triangle = count->first + item;
    if (count->solid->triangles.at[triangle].body != count->body)
        return true;
    ens_i3 grid[3];
    ens_triangle_grid(count->solid, triangle, grid);
    ens_exact_plane plane = ens_plane_through(grid);
    bool leaves = ens_is_above(&plane, count->ray[1], ENS_SECOND_MESH);
    double weights[3];
    if (leaves != ens_is_above(&plane, count->ray[0], ENS_SECOND_MESH) &&
        ens_pierces(count->ray, grid, ENS_SECOND_MESH, weights))
        count->winding += leaves ? 1 : -1;
    return true;
}

int ens_winding_number(const ens_cut_solid *solid, uint32_t body, ens_i3 point) {
    ray_count count = {solid, body, .ray = {point, {(int64_t)ENS_EXACT_LIMIT, point.y, point.z}}};
    ens_v3 at = to_v3(ens_from_grid(solid, ens_grid_real(point)));
    ens_box box = box_padded((ens_box){at, at}, reach_of(solid));
    if (!box_overlaps(box, solid->box))
        return 0;
    box.high.x = INFINITY;
    for (const ens_layer *layer = solid->layers.at; layer < solid->layers.at + solid->layers.count;
         layer++) {
        count.first = layer->first;
        if (layer->tree.node_count)
            ens_bvh_visit_box(&layer->tree, box, count_crossing, &count);
        else if (box_overlaps(box, layer->box))
            for (uint32_t i = 0; i < layer->count; i++)
                count_crossing(&count, i);
    }
    return count.winding;
}

ensue_status ens_bodies_around(ens_arena *arena, const ens_cut_solid *solid, ens_i3 point,
                               ens_indices *bodies) {
    ENS_SCRATCH(scratch);
    ens_sort_list met = {0}; // the bodies of the triangles that a ray along x may pass through
    ens_v3 at = to_v3(ens_from_grid(solid, ens_grid_real(point)));
    ens_box ray = box_padded((ens_box){at, at}, reach_of(solid));
    ray.high.x = INFINITY;
    for (uint32_t t = 0; t < solid->triangles.count; t++)
        if (ens_is_exposed(solid, solid->triangles.at[t].body) &&
            box_overlaps(ray, ens_triangle_box(solid, t)))
            ENS_TRY(ENS_PUSH(&scratch, met, solid->triangles.at[t].body));
    ens_sort(met.at, met.count);
    for (size_t i = 0; i < met.count; i++)
        if ((i == 0 || met.at[i] != met.at[i - 1]) &&
            ens_winding_number(solid, (uint32_t)met.at[i], point) > 0)
            ENS_TRY(ENS_PUSH(arena, *bodies, (uint32_t)met.at[i]));
    return ENSUE_OK;
}
