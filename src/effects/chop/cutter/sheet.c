#include "effects/chop/cutter/sheet.h"

#include "geometry/stitch.h"
#include "geometry/topology.h"

static const double LONGEST_MITRE = 4; // of a kerf's half-width

ensue_status ens_cut_sheet_check(const ens_cut_solid *solid, const ens_mesh *mesh) {
    const double margin = LONGEST_MITRE * solid->kerf / 2 + ENS_REACH_HAIRS * solid->hair;
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        const double reach = d3_distance(to_d3(mesh->points[p]), solid->grid_origin) + margin;
        if (!(reach * solid->grid_scale < ENS_EXACT_LIMIT))
            return ens_fail(solid->context, ENSUE_BAD_INPUT,
                            "a slicing surface reaches %g m from the food, thousands of times the "
                            "food's size; make it smaller",
                            reach);
    }
    return ENSUE_OK;
}

static ensue_status stitch_triangles(ens_arena *arena, const ens_cut_solid *solid,
                                     const ens_mesh *mesh, ens_cut_sheet *sheet) {
    ens_triangles triangles;
    ENS_TRY(ens_triangulate(arena, mesh, &triangles));
    ens_mesh soup = {mesh->point_count,
                     triangles.count,
                     3 * triangles.count,
                     mesh->points,
                     ENS_NEW_RAW(arena, uint32_t, (size_t)triangles.count + 1),
                     (uint32_t *)triangles.points};
    sheet->points = ens_copy(arena, mesh->points, mesh->point_count, sizeof(ens_v3));
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t t = 0; t <= triangles.count; t++)
        soup.face_start[t] = 3 * t;
    ens_stitched stitched;
    ENS_TRY(ens_stitch(arena, &soup, solid->hair, &stitched));
    sheet->point_count = mesh->point_count;
    sheet->triangle_count = stitched.mesh.face_count;
    sheet->corners = stitched.mesh.corner_point;
    sheet->twins = stitched.twins;
    return ENSUE_OK;
}

static ens_d3 corner_at(const ens_cut_sheet *sheet, uint32_t edge) {
    return to_d3(sheet->points[sheet->corners[edge]]);
}

static ens_d3 area_vector(const ens_cut_sheet *sheet, uint32_t triangle) {
    ens_d3 a = corner_at(sheet, 3 * triangle);
    return d3_cross(d3_sub(corner_at(sheet, 3 * triangle + 1), a),
                    d3_sub(corner_at(sheet, 3 * triangle + 2), a));
}

// The border moves out a few hairs, so that a sheet which ends just at the food's surface goes
// through it, and leaves no piece hanging by a line.
static ensue_status place_on_grid(ens_arena *arena, const ens_cut_solid *solid,
                                  ens_cut_sheet *sheet) {
    ens_d3 *outward = ENS_NEW(arena, ens_d3, sheet->point_count);
    sheet->normals = ENS_NEW(arena, ens_d3, sheet->point_count);
    sheet->on_border = ENS_NEW(arena, bool, sheet->point_count);
    sheet->grid = ENS_NEW(arena, ens_i3, sheet->point_count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t t = 0; t < sheet->triangle_count; t++) {
        ens_d3 normal = d3_unit(area_vector(sheet, t));
        sheet->facing = d3_add(sheet->facing, area_vector(sheet, t));
        for (uint32_t edge = 3 * t; edge < 3 * t + 3; edge++) {
            const uint32_t ends[2] = {sheet->corners[edge], sheet->corners[ens_next_edge(edge)]};
            sheet->normals[ends[0]] = d3_add(sheet->normals[ends[0]], normal);
            for (int i = 0; i < 2 && sheet->twins[edge] == ENS_NONE; i++) {
                ens_d3 along =
                    d3_sub(corner_at(sheet, ens_next_edge(edge)), corner_at(sheet, edge));
                outward[ends[i]] = d3_add(outward[ends[i]], d3_unit(d3_cross(along, normal)));
                sheet->on_border[ends[i]] = true;
            }
        }
    }
    sheet->facing = d3_unit(sheet->facing);
    for (uint32_t p = 0; p < sheet->point_count; p++) {
        ens_d3 at =
            d3_madd(to_d3(sheet->points[p]), d3_unit(outward[p]), ENS_YIELD_HAIRS * solid->hair);
        sheet->grid[p] = ens_grid_round(ens_to_grid(solid, at));
        sheet->normals[p] = d3_unit(sheet->normals[p]);
    }
    return ENSUE_OK;
}

// Spreads from `seed` over the triangles that stay within half a hair of the mean plane so far.
static ens_sheet_chart grow_chart(ens_cut_sheet *sheet, uint32_t seed, double hair,
                                  uint32_t *queue) {
    ens_d3 normal_sum = {0}, origin = corner_at(sheet, 3 * seed);
    double weight = 0;
    uint32_t count = 1;
    queue[0] = seed;
    sheet->charts[seed] = (uint32_t)sheet->chart_list.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = 3 * queue[i];
        ens_d3 own = area_vector(sheet, queue[i]);
        ens_d3 centre = d3_lerp(d3_lerp(corner_at(sheet, first), corner_at(sheet, first + 1), 0.5),
                                corner_at(sheet, first + 2), 1.0 / 3);
        normal_sum = d3_add(normal_sum, own);
        weight += d3_length(own);
        origin = d3_lerp(origin, centre, weight > 0 ? d3_length(own) / weight : 0);
        ens_d3 normal = d3_unit(normal_sum);
        for (uint32_t edge = first; edge < first + 3; edge++) {
            uint32_t twin = sheet->twins[edge];
            if (twin == ENS_NONE || sheet->charts[twin / 3] != ENS_NONE)
                continue;
            ens_d3 apex = corner_at(sheet, ens_previous_edge(twin));
            if (fabs(d3_dot(d3_sub(apex, origin), normal)) < hair / 2 &&
                d3_dot(area_vector(sheet, twin / 3), normal) > 0) {
                sheet->charts[twin / 3] = sheet->charts[seed];
                queue[count++] = twin / 3;
            }
        }
    }

    return (ens_sheet_chart){origin, d3_unit(normal_sum)};
}

static ensue_status find_charts(ens_arena *arena, double hair, ens_cut_sheet *sheet) {
    uint32_t *queue = ENS_NEW_RAW(arena, uint32_t, sheet->triangle_count);
    sheet->charts = ens_alloc_none(arena, sheet->triangle_count);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t t = 0; t < sheet->triangle_count; t++)
        if (sheet->charts[t] == ENS_NONE)
            ENS_TRY(ENS_PUSH(arena, sheet->chart_list, grow_chart(sheet, t, hair, queue)));

    return ENSUE_OK;
}

static ensue_status plan_walk(ens_arena *arena, ens_box food_box, ens_cut_sheet *sheet) {
    ens_groups leaving;
    ENS_TRY(ens_group_by(arena, sheet->corners, 3 * sheet->triangle_count, sheet->point_count,
                         &leaving));
    bool *reached = ENS_NEW(arena, bool, sheet->point_count);
    ENS_TRY(ens_arena_status(arena));
    for (size_t tried = 0, done = 0; tried < 2 * (size_t)sheet->point_count; tried++) {
        uint32_t seed = (uint32_t)(tried % sheet->point_count);
        bool is_outside =
            !box_overlaps(food_box, (ens_box){sheet->points[seed], sheet->points[seed]});
        if (reached[seed] || leaving.start[seed] == leaving.start[seed + 1] ||
            (tried == seed && !is_outside))
            continue;
        reached[seed] = true;
        ENS_TRY(ENS_PUSH(arena, sheet->walk, (ens_sheet_step){seed, ENS_NONE, ENS_NONE}));
        for (; done < sheet->walk.count; done++) {
            uint32_t from = sheet->walk.at[done].point;
            for (uint32_t i = leaving.start[from]; i < leaving.start[from + 1]; i++) {
                uint32_t edge = leaving.items[i], point = sheet->corners[ens_next_edge(edge)];
                if (!reached[point])
                    ENS_TRY(ENS_PUSH(arena, sheet->walk, (ens_sheet_step){point, from, edge}));
                reached[point] = true;
            }
        }
    }
    return ENSUE_OK;
}

// How far each point must move along its normal for the faces around it to move by 1.
static double *mitres(ens_arena *arena, const ens_cut_sheet *sheet) {
    double *lengths = ENS_NEW(arena, double, sheet->point_count);
    for (uint32_t edge = 0; lengths && edge < 3 * sheet->triangle_count; edge++) {
        uint32_t p = sheet->corners[edge];
        ens_d3 normal = d3_unit(area_vector(sheet, edge / 3));
        double cosine = d3_length(normal) > 0 ? d3_dot(normal, sheet->normals[p]) : 1;
        lengths[p] = fmax(lengths[p], 1 / fmax(cosine, 1 / LONGEST_MITRE));
    }
    return lengths;
}

// The closed surface of the kerf, facing outwards: point p of the sheet becomes 2p below it and
// 2p + 1 above.
static ensue_status thicken(ens_arena *arena, const ens_cut_solid *solid,
                            const ens_cut_sheet *sheet, ens_mesh *slab) {
    size_t edge_count = 3 * (size_t)sheet->triangle_count;
    const double *lengths = mitres(arena, sheet);
    ENS_TRY(ens_mesh_create(arena, 2 * (size_t)sheet->point_count, 3 * edge_count, 9 * edge_count,
                            slab));
    for (uint32_t i = 0; i < slab->point_count; i++)
        slab->points[i] = to_v3(d3_madd(ens_from_grid(solid, ens_grid_real(sheet->grid[i / 2])),
                                        sheet->normals[i / 2],
                                        (i % 2 ? 0.5 : -0.5) * solid->kerf * lengths[i / 2]));
    slab->face_count = slab->corner_count = 0;
    for (uint32_t edge = 0; edge < edge_count; edge++) {
        uint32_t a = 2 * sheet->corners[edge], b = 2 * sheet->corners[ens_next_edge(edge)];
        uint32_t c = 2 * sheet->corners[ens_previous_edge(edge)];
        const uint32_t faces[4][3] = {
            {a + 1, b + 1, c + 1}, {a, c, b}, {a, b, b + 1}, {a, b + 1, a + 1}};
        for (int f = edge % 3 ? 2 : 0; f < (sheet->twins[edge] == ENS_NONE ? 4 : 2); f++) {
            for (int k = 0; k < 3; k++)
                slab->corner_point[slab->corner_count++] = faces[f][k];
            slab->face_start[++slab->face_count] = slab->corner_count;
        }
    }
    return ENSUE_OK;
}

ensue_status ens_cut_sheet_prepare(ens_arena *arena, const ens_cut_solid *solid,
                                   const ens_mesh *mesh, ens_cut_sheet *sheet) {
    *sheet = (ens_cut_sheet){0};
    ENS_TRY(stitch_triangles(arena, solid, mesh, sheet));
    ENS_TRY(place_on_grid(arena, solid, sheet));
    sheet->is_closed = sheet->triangle_count > 0;
    for (uint32_t p = 0; p < sheet->point_count; p++)
        sheet->is_closed &= !sheet->on_border[p];
    if (solid->kerf > 0) {
        ens_mesh slab;
        ens_d3 facing = sheet->facing;
        ENS_TRY(thicken(arena, solid, sheet, &slab));
        ENS_TRY(stitch_triangles(arena, solid, &slab, sheet));
        ENS_TRY(place_on_grid(arena, solid, sheet));
        sheet->facing = facing;
    }
    ENS_TRY(find_charts(arena, solid->hair, sheet));
    ENS_TRY(
        plan_walk(arena, box_padded(solid->box, (float)(ENS_REACH_HAIRS * solid->hair)), sheet));
    return ens_bvh_build(arena, sheet->points, (uint32_t(*)[3])sheet->corners,
                         sheet->triangle_count, &sheet->tree);
}
