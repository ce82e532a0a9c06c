#include "effects/chop/cutter/patch.h"

#include "base/pool.h"
#include "base/sort.h"
#include "effects/chop/cutter/strands.h"

// A plane in grid units, in which a polygon is triangulated.
typedef struct frame {
    ens_d3 origin, u, v, normal;
} frame;

typedef struct filler {
    ens_arena *arena; // for all but the patch itself
    ens_arena *patch_arena;
    const ens_cut_solid *solid;
    const ens_cut_sheet *sheet;
    uint32_t sheet_number, body;
    ens_patch *patch;
    ens_outline outline;
    ens_strands strands;
    uint32_t *placed; // the half-edge that each strand became
    ens_cdt cdt;
    // The polygon in hand:
    const uint64_t *polygon; // its strands
    frame plane;
    ENS_LIST(ens_outline_edge) edges;
    ens_indices vertices; // of the triangulation's points
} filler;

static ens_d3 grid_of(const filler *f, uint32_t vertex) {
    if (vertex < f->patch->first_vertex)
        return ens_grid_real(f->solid->vertices.at[vertex].grid);
    return f->outline.nodes.at[(vertex - f->patch->first_vertex) / 2].grid;
}

static frame frame_for(const filler *f, uint32_t owner) {
    frame plane = {grid_of(f, f->strands.at[ens_sort_item(f->polygon[0])].from)};
    if (owner & ENS_CHART_OWNER) {
        const ens_sheet_chart *chart = &f->sheet->chart_list.at[owner & ~ENS_CHART_OWNER];
        plane.normal = chart->normal;
        double height =
            d3_dot(d3_sub(plane.origin, ens_to_grid(f->solid, chart->origin)), plane.normal);
        plane.origin = d3_madd(plane.origin, plane.normal, -height);
    } else {
        const uint32_t *corners = f->solid->triangles.at[owner].vertices;
        ens_d3 a = grid_of(f, corners[0]);
        plane.normal =
            d3_unit(d3_cross(d3_sub(grid_of(f, corners[1]), a), d3_sub(grid_of(f, corners[2]), a)));
    }
    plane.u = d3_perpendicular(plane.normal);
    plane.v = d3_cross(plane.normal, plane.u);
    return plane;
}

// Triangulates the polygon in hand, making a node of each point that this adds.
static ensue_status triangulate(filler *f, uint32_t count, double spacing) {
    const frame *plane = &f->plane;
    f->edges.count = f->vertices.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const ens_strand *strand = &f->strands.at[ens_sort_item(f->polygon[i])];
        ens_d3 offset = d3_sub(grid_of(f, strand->from), plane->origin);
        ens_d2 at = d2(rint(d3_dot(offset, plane->u)), rint(d3_dot(offset, plane->v)));
        ENS_TRY(ENS_PUSH(f->arena, f->edges,
                         (ens_outline_edge){strand->from, strand->to, at, strand->is_on_rim}));
        ENS_TRY(ENS_PUSH(f->arena, f->vertices, strand->from));
    }
    ENS_TRY(ens_cdt_fill(&f->cdt, f->edges.at, count, spacing * f->solid->grid_scale));
    for (size_t i = count; i < f->cdt.points.count; i++) {
        ens_d2 point = f->cdt.points.at[i];
        ens_d3 grid = d3_madd(d3_madd(plane->origin, plane->u, point.x), plane->v, point.y);
        ens_cut_node node = {ens_from_grid(f->solid, grid), grid, plane->normal, ENS_NONE};
        ENS_TRY(ENS_PUSH(f->arena, f->vertices,
                         f->patch->first_vertex + 2 * (uint32_t)f->outline.nodes.count));
        ENS_TRY(ENS_PUSH(f->arena, f->outline.nodes, node));
    }
    return ENSUE_OK;
}

// A mirror image runs the other way round, so its half-edges come in the opposite order.
static uint32_t mirrored_if(bool is_mirror, uint32_t edge) {
    return is_mirror ? edge - edge % 3 + 2 - edge % 3 : edge;
}

static ensue_status add_triangles(filler *f, uint32_t source, bool is_mirror) {
    ens_patch *patch = f->patch;
    const ens_cdt *cdt = &f->cdt;
    uint32_t base = 3 * (uint32_t)patch->triangles.count;
    for (size_t t = 0; t < cdt->corners.count / 3; t++)
        ENS_TRY(ENS_PUSH(f->patch_arena, patch->triangles,
                         (ens_cut_triangle){.source = source, .body = f->body}));
    for (uint32_t e = 0; e < cdt->corners.count; e++) {
        uint32_t edge = base + mirrored_if(is_mirror, e), twin = cdt->twins.at[e];
        uint32_t vertex = f->vertices.at[cdt->corners.at[is_mirror ? ens_next_edge(e) : e]];
        if (is_mirror)
            vertex = ens_node_vertex(&f->outline, patch->first_vertex,
                                     (vertex - patch->first_vertex) / 2, true);
        ens_cut_triangle *triangle = &patch->triangles.at[edge / 3];
        triangle->vertices[edge % 3] = vertex;
        if (twin & ENS_CDT_OUTLINE)
            f->placed[ens_sort_item(f->polygon[twin & ~ENS_CDT_OUTLINE]) + is_mirror] = edge;
        else
            triangle->twins[edge % 3] = base + mirrored_if(is_mirror, twin);
    }
    return ENSUE_OK;
}

// The texture is laid square to the sheet, the right way up, and just covers the food's box. Parts
// that turn away from the sheet's mean plane take the nearest axis instead.
static ens_wall wall_for(const filler *f, ens_d3 normal) {
    ens_d3 facing = f->sheet->facing;
    if (fabs(d3_dot(facing, normal)) < 0.5) {
        ens_d3 size = d3_max(normal, d3_neg(normal));
        facing = size.x >= fmax(size.y, size.z) ? d3(1, 0, 0)
                 : size.y >= size.z             ? d3(0, 1, 0)
                                                : d3(0, 0, 1);
    }
    ens_d3 u = d3_unit(d3_cross(fabs(facing.y) < 0.9 ? d3(0, 1, 0) : d3(0, 0, -1), facing)),
           v = d3_cross(facing, u);
    ens_d3 box = to_d3(v3_sub(f->solid->box.high, f->solid->box.low));
    double width = fmax(d3_dot(d3_max(u, d3_neg(u)), box), d3_dot(d3_max(v, d3_neg(v)), box));
    return (ens_wall){to_v3(normal), f->sheet_number, f->solid->kerf > 0,
                      to_v3(d3_scale(u, 1 / width)), to_v3(d3_scale(v, 1 / width))};
}

static void measure_wall(filler *f) {
    for (size_t e = 0; e < f->cdt.corners.count; e += 3) {
        ens_d3 at[3];
        for (int k = 0; k < 3; k++)
            at[k] = ens_from_grid(f->solid, grid_of(f, f->vertices.at[f->cdt.corners.at[e + k]]));
        double area =
            d3_dot(d3_cross(d3_sub(at[1], at[0]), d3_sub(at[2], at[0])), f->plane.normal) / 2;
        area /= f->solid->kerf > 0 ? 2 : 1; // a kerf's sheet has two sides
        f->patch->area += area;
        f->patch->moment = d3_madd(f->patch->moment, d3_add(d3_add(at[0], at[1]), at[2]), area / 3);
    }
}

static ensue_status fill_polygon(filler *f, uint32_t owner, uint32_t count) {
    f->plane = frame_for(f, owner);
    if (!(owner & ENS_CHART_OWNER)) {
        ENS_TRY(triangulate(f, count, 0));
        return add_triangles(f, f->solid->triangles.at[owner].source, false);
    }
    ENS_TRY(triangulate(f, count, f->solid->spacing));
    measure_wall(f);
    ens_wall wall = wall_for(f, f->plane.normal);
    for (int side = 0; side < 2; side++) {
        ENS_TRY(add_triangles(f, ENS_CHART_OWNER | (uint32_t)f->patch->walls.count, side == 1));
        ENS_TRY(ENS_PUSH(f->patch_arena, f->patch->walls, wall));
        wall.normal = v3_neg(wall.normal);
        wall.is_waste = false;
    }
    return ENSUE_OK;
}

static ensue_status fill_polygons(filler *f) {
    uint64_t *order = ENS_NEW_RAW(f->arena, uint64_t, f->strands.count);
    f->placed = ENS_NEW(f->arena, uint32_t, f->strands.count);
    ENS_TRY(ens_arena_status(f->arena));
    uint32_t count = 0;
    for (uint32_t s = 0; s < f->strands.count; s++)
        if (f->strands.at[s].owner != ENS_NONE)
            order[count++] = ens_sort_pair(f->strands.at[s].owner, s);
    ens_sort(order, count);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && ens_sort_key(order[end]) == ens_sort_key(order[first]))
            end++;
        f->polygon = order + first;
        ENS_TRY(fill_polygon(f, ens_sort_key(order[first]), end - first));
    }
    for (size_t s = 0; s < f->strands.count; s++) {
        uint32_t edge = f->placed[s], mate = f->strands.at[s].mate;
        f->patch->triangles.at[edge / 3].twins[edge % 3] =
            mate & ENS_KEPT_EDGE ? mate : f->placed[mate];
        if (mate & ENS_KEPT_EDGE)
            ENS_TRY(ENS_PUSH(f->patch_arena, f->patch->seams, edge));
    }
    return ENSUE_OK;
}

static ensue_status add_vertices(filler *f) {
    const ens_cut_solid *solid = f->solid;
    ens_patch *patch = f->patch;
    ENS_TRY(ENS_RESERVE(f->patch_arena, patch->vertices, 2 * f->outline.nodes.count));
    patch->box = box_empty();
    for (size_t i = 0; i < patch->replaced.count; i++)
        patch->box = box_union(patch->box, ens_triangle_box(solid, patch->replaced.at[i]));
    for (size_t i = 0; i < 2 * f->outline.nodes.count; i++) {
        const ens_cut_node *node = &f->outline.nodes.at[i / 2];
        double gap =
            node->is_tip ? 0 : (i % 2 ? 1 : -1) * ENS_GAP_HAIRS * solid->hair * solid->grid_scale;
        ens_cut_vertex vertex = {
            node->at, ens_grid_near(solid, node->at, d3_madd(node->grid, node->normal, gap)),
            node->anchor};
        patch->vertices.at[patch->vertices.count++] = vertex;
        patch->box = box_with(patch->box, to_v3(node->at));
    }
    return ENSUE_OK;
}

ensue_status ens_patch_make(ens_arena *arena, const ens_cut_solid *solid,
                            const ens_cut_sheet *sheet, uint32_t sheet_number,
                            const ens_body_segments *segments, ens_patch *patch) {
    ENS_SCRATCH(scratch);
    *patch = (ens_patch){(uint32_t)solid->vertices.count};
    filler f = {&scratch,     arena,          solid, sheet,
                sheet_number, segments->body, patch, .cdt = {&scratch}};
    ENS_TRY(ens_trace_outline(&scratch, solid, sheet, segments, &f.outline));
    ENS_TRY(ens_even_outline(&scratch, solid, &f.outline));
    ENS_TRY(ens_lay_strands(&scratch, solid, &f.outline, patch, &f.strands));
    patch->replaced.at =
        ens_copy(arena, patch->replaced.at, patch->replaced.count, sizeof(uint32_t));
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(fill_polygons(&f));
    return add_vertices(&f);
}

// Where a patch goes in the solid's lists.
typedef struct placement {
    ens_cut_solid *solid;
    const ens_patch *patch;
    size_t vertex, triangle, wall;
} placement;

// The twins along its seams are left as they are.
static void copy_patch(const placement *to) {
    const ens_patch *patch = to->patch;
    ens_cut_solid *solid = to->solid;
    const uint32_t vertex_shift = (uint32_t)to->vertex - patch->first_vertex;
    const uint32_t first_wall = solid->food_triangles.count + (uint32_t)to->wall;
    for (size_t i = 0; i < patch->vertices.count; i++)
        solid->vertices.at[to->vertex + i] = patch->vertices.at[i];
    for (size_t i = 0; i < patch->walls.count; i++)
        solid->walls.at[to->wall + i] = patch->walls.at[i];
    for (size_t i = 0; i < patch->triangles.count; i++) {
        ens_cut_triangle triangle = patch->triangles.at[i];
        for (int k = 0; k < 3; k++) {
            triangle.vertices[k] += triangle.vertices[k] >= patch->first_vertex ? vertex_shift : 0;
            triangle.twins[k] += triangle.twins[k] & ENS_KEPT_EDGE ? 0 : 3 * (uint32_t)to->triangle;
        }
        if (triangle.source & ENS_CHART_OWNER)
            triangle.source = first_wall + (triangle.source & ~ENS_CHART_OWNER);
        solid->triangles.at[to->triangle + i] = triangle;
    }
    for (size_t i = 0; i < patch->replaced.count; i++)
        solid->triangles.at[patch->replaced.at[i]].body = ENS_NONE;
}

static ensue_status copy_patches(void *user, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        copy_patch((const placement *)user + i);
    return ENSUE_OK;
}

// If the triangle beyond a kept edge is replaced too, the second to be reached finds the first.
static void sew_seams(const placement *to) {
    for (size_t i = 0; i < to->patch->seams.count; i++) {
        const uint32_t edge = 3 * (uint32_t)to->triangle + to->patch->seams.at[i];
        const uint32_t kept = ens_edge_twin(to->solid, edge) & ~ENS_KEPT_EDGE;
        ens_edges_join(to->solid, edge, ens_edge_twin(to->solid, kept));
    }
}

ensue_status ens_patches_apply(ens_cut_solid *solid, const ens_patch *const *patches,
                               size_t count) {
    ENS_SCRATCH(scratch);
    placement *places = ENS_NEW_RAW(&scratch, placement, count);
    ENS_TRY(ens_arena_status(&scratch));
    placement end = {solid, NULL, solid->vertices.count, solid->triangles.count,
                     solid->walls.count};
    for (size_t i = 0; i < count; i++) {
        end.patch = patches[i];
        places[i] = end;
        end.vertex += patches[i]->vertices.count;
        end.triangle += patches[i]->triangles.count;
        end.wall += patches[i]->walls.count;
    }
    if (3 * end.triangle >= ENS_KEPT_EDGE)
        return ENSUE_NO_MEMORY;
    const size_t spare = 1024; // for tidying, which would otherwise have the lists moved again
    ENS_TRY(ENS_RESERVE(solid->arena, solid->vertices, end.vertex + spare));
    ENS_TRY(ENS_RESERVE(solid->arena, solid->triangles, end.triangle + spare));
    ENS_TRY(ENS_RESERVE(solid->arena, solid->walls, end.wall));
    ENS_TRY(ens_parallel_for(solid->context, count, 1, copy_patches, places));
    solid->vertices.count = end.vertex;
    solid->triangles.count = end.triangle;
    solid->walls.count = end.wall;
    for (size_t i = 0; i < count; i++)
        sew_seams(&places[i]);
    return ENSUE_OK;
}
