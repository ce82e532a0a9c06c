#include "effects/chop/cutter/solid.h"

#include "base/text.h"
#include "geometry/measure.h"
#include <float.h>

static const double GRID_SPAN = 0x1p27; // across the food, which leaves room for large sheets

enum { ROOM = 4 }; // times the food's own, for its lists: unused room is cheaper than moving them

ens_i3 ens_grid_near(const ens_cut_solid *solid, ens_d3 at, ens_d3 wanted) {
    double most = ENS_DRIFT_HAIRS * solid->hair * solid->grid_scale;
    ens_d3 home = ens_to_grid(solid, at), drift = d3(most, most, most);
    return ens_grid_round(d3_min(d3_max(wanted, d3_sub(home, drift)), d3_add(home, drift)));
}

static void choose_grid(ens_cut_solid *solid, const ens_mesh *food) {
    solid->box = box_empty();
    for (uint32_t c = 0; c < food->corner_count; c++)
        solid->box = box_with(solid->box, food->points[food->corner_point[c]]);
    ens_d3 low = to_d3(solid->box.low), high = to_d3(solid->box.high);
    ens_d3 far = d3_max(high, d3_neg(low));
    double size = d3_distance(low, high);
    solid->grid_origin = d3_lerp(low, high, 0.5);
    solid->grid_scale = exp2(floor(log2(GRID_SPAN / size)));
    solid->hair = fmax(1e-6 * size, FLT_EPSILON / 2 * fmax(far.x, fmax(far.y, far.z)));
}

// What cut faces give values of their own to must be on corners, where a rim can have both.
static ensue_status move_to_corners(ens_arena *arena, ens_mesh *mesh) {
    for (uint32_t a = 0; a < mesh->attribute_count; a++) {
        const ens_attribute from = mesh->attributes[a];
        if (from.domain != ENS_ON_POINTS || from.role == ENS_ROLE_VALUE ||
            from.role == ENS_ROLE_LABEL || from.role == ENS_ROLE_VECTOR)
            continue;
        float *values =
            ens_mesh_add_values(arena, mesh, from.name, ENS_ON_CORNERS, from.role, from.width);
        if (!values)
            return ENSUE_NO_MEMORY;
        for (size_t i = 0; i < (size_t)mesh->corner_count * from.width; i++)
            values[i] = from.values[(size_t)mesh->corner_point[i / from.width] * from.width +
                                    i % from.width];
    }
    return ENSUE_OK;
}

static void warn_of_repairs(ensue_context *context, const char *name, const ens_repaired *food) {
    const struct {
        uint32_t count;
        const char *action, *thing;
    } repairs[] = {{food->welded_points, "welded", "point"},
                   {food->dropped_faces, "dropped", "empty or repeated face"},
                   {food->reversed_faces, "turned over", "face"},
                   {food->filled_holes, "closed", "hole"}};
    ENS_SCRATCH(scratch);
    ens_names done = {0};
    for (size_t i = 0; i < ENS_COUNT(repairs); i++) {
        const char *text = ens_format(&scratch, "%s %u %s%s", repairs[i].action, repairs[i].count,
                                      repairs[i].thing, repairs[i].count == 1 ? "" : "s");
        if (repairs[i].count && text)
            (void)ENS_PUSH(&scratch, done, text);
    }
    if (done.count)
        ens_warn(context, "%s was repaired before cutting: %s", name,
                 ens_join_names(&scratch, &done));
    if (food->body_count > 1)
        ens_warn(context, "%s has %u shells; those that overlap or touch stay together", name,
                 food->body_count);
}

// Pairs up the half-edges inside one face, whose triangles start at `first`.
static void join_diagonals(ens_cut_solid *solid, uint32_t first, uint32_t count) {
    const uint32_t *corners = (const uint32_t *)solid->food_triangles.corners;
    for (uint32_t a = 3 * first; a < 3 * (first + count); a++)
        for (uint32_t b = a + 1; b < 3 * (first + count) && ens_edge_twin(solid, a) == ENS_NONE;
             b++)
            if (corners[a] == corners[ens_next_edge(b)] && corners[b] == corners[ens_next_edge(a)])
                ens_edges_join(solid, a, b);
}

static ensue_status copy_triangles(ens_cut_solid *solid) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &solid->food.mesh;
    const ens_triangles *from = &solid->food_triangles;
    uint32_t *edge_of_corner = ENS_NEW_RAW(&scratch, uint32_t, mesh->corner_count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ENS_RESERVE(solid->arena, solid->triangles, ROOM * (size_t)from->count));
    for (uint32_t t = 0; t < from->count; t++) {
        const uint32_t *points = from->points[t], *corners = from->corners[t];
        solid->triangles.at[t] = (ens_cut_triangle){{points[0], points[1], points[2]},
                                                    {ENS_NONE, ENS_NONE, ENS_NONE},
                                                    t,
                                                    solid->food.bodies[from->face[t]]};
        for (uint32_t k = 0; k < 3; k++) {
            solid->vertices.at[points[k]].anchor = t;
            if (ens_next_corner(mesh, from->face[t], corners[k]) == corners[(k + 1) % 3])
                edge_of_corner[corners[k]] = 3 * t + k;
        }
    }
    solid->triangles.count = from->count;
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        ens_edges_join(solid, edge_of_corner[c], edge_of_corner[solid->food.twins[c]]);
    for (uint32_t f = 0; f < mesh->face_count; f++)
        join_diagonals(solid, mesh->face_start[f] - 2 * f, ens_face_size(mesh, f) - 2);
    return ENSUE_OK;
}

static ensue_status copy_vertices(ens_cut_solid *solid) {
    const ens_mesh *mesh = &solid->food.mesh;
    ENS_TRY(ENS_RESERVE(solid->arena, solid->vertices, ROOM * (size_t)mesh->point_count));
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        ens_d3 at = to_d3(mesh->points[p]);
        solid->vertices.at[p] = (ens_cut_vertex){at, ens_grid_round(ens_to_grid(solid, at))};
    }
    solid->vertices.count = mesh->point_count;
    return ENSUE_OK;
}

ensue_status ens_cut_solid_add_layer(ens_cut_solid *solid, uint32_t count, ens_box box) {
    const ens_layer layer = {solid->layered_count, count, box};
    solid->layered_count += count;
    return count ? ENS_PUSH(solid->arena, solid->layers, layer) : ENSUE_OK;
}

ensue_status ens_cut_solid_close_layers(ens_cut_solid *solid) {
    ens_box box = box_empty();
    for (uint32_t t = solid->layered_count; t < solid->triangles.count; t++)
        box = box_union(box, ens_triangle_box(solid, t));
    return ens_cut_solid_add_layer(solid, (uint32_t)solid->triangles.count - solid->layered_count,
                                   box);
}

static ensue_status fail_flat(ensue_context *context, const char *name) {
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "%s has no volume to cut, even with its holes closed; give it some thickness, "
                    "and check that its scale is not zero",
                    name);
}

ensue_status ens_cut_solid_create(ensue_context *context, ens_arena *arena, const char *name,
                                  const ens_mesh *food, ens_cut_solid *solid) {
    *solid = (ens_cut_solid){context, arena};
    ens_mesh mesh = *food;
    choose_grid(solid, &mesh);
    if (!mesh.face_count || !isfinite(solid->grid_scale))
        return fail_flat(context, name);
    ENS_TRY(move_to_corners(arena, &mesh));
    ENS_TRY(ens_repair(arena, &mesh, ENS_SNAP_HAIRS * solid->hair, &solid->food));
    if (!solid->food.mesh.face_count)
        return fail_flat(context, name);
    return ens_triangulate(arena, &solid->food.mesh, &solid->food_triangles);
}

ensue_status ens_cut_solid_fill(ens_cut_solid *solid, const char *name) {
    const ens_solid whole = ens_mesh_solid(&solid->food.mesh);
    const double area = ens_mesh_area(&solid->food.mesh), size = box_diagonal(solid->box);
    if (!(2 * whole.volume > ENS_FLUSH_HAIRS * solid->hair * area))
        return fail_flat(solid->context, name);
    warn_of_repairs(solid->context, name, &solid->food);
    solid->centroid = whole.centroid;
    // About a dozen points across a rod or a ball, whose volume over area is r / 2 or r / 3.
    solid->spacing = ens_clamp(0.4 * whole.volume / area, size / 150, size / 20);
    solid->is_shaved = ENS_NEW(solid->arena, bool, solid->food_triangles.count);
    ENS_TRY(ens_arena_status(solid->arena));
    ENS_TRY(copy_vertices(solid));
    ENS_TRY(copy_triangles(solid));
    ENS_TRY(ens_cut_solid_add_layer(solid, solid->food_triangles.count, solid->box));
    ENS_TRY(ens_cut_solid_tidy(solid, 0));
    return ens_cut_solid_close_layers(solid);
}

ensue_status ens_cut_solid_index(ens_arena *arena, ens_cut_solid *solid) {
    ens_bvh tree;
    ENS_TRY(ens_bvh_build(arena, solid->food.mesh.points, solid->food_triangles.points,
                          solid->food_triangles.count, &tree));
    return ens_disc_tree_build(arena, &tree, &solid->skin);
}
