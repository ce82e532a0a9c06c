// A piece's attributes. The cut itself carries none: each triangle knows the one that it is part
// of, so values are looked up once, here, and no error builds up from cut to cut.
#include "base/pool.h"
#include "effects/chop/cutter.h"
#include "effects/chop/cutter/extract.h"
#include "geometry/combine.h"
#include "geometry/normals.h"

const char *const ens_cut_field_names[ENS_CUT_FIELDS] = {"surface_distance", "centroid_distance",
                                                         "rest_x", "rest_y", "rest_z"};

typedef struct depth_job {
    const ens_cut_solid *solid;
    ens_cut_vertex *vertices;
} depth_job;

static ensue_status measure_some(void *user, size_t begin, size_t end) {
    const depth_job *job = user;
    const ens_cut_vertex *last = NULL;
    ens_hit hit = {0};
    for (ens_cut_vertex *vertex = job->vertices + begin; vertex < job->vertices + end; vertex++) {
        if (vertex->anchor != ENS_NONE)
            continue;
        if (!last || !d3_equal(last->at, vertex->at)) // the two sides of a cut share an answer
            hit = ens_disc_tree_closest(&job->solid->skin, to_v3(vertex->at), hit.triangle);
        vertex->anchor = hit.triangle;
        vertex->depth = hit.distance;
        last = vertex;
    }
    return ENSUE_OK;
}

ensue_status ens_measure_depths(ens_cut_solid *solid, uint32_t first) {
    return ens_parallel_for(solid->context, solid->vertices.count - first, 512, measure_some,
                            &(depth_job){solid, solid->vertices.at + first});
}

// The food's own triangle that a wall's lies in and faces like, or ENS_NONE.
static uint32_t skin_under(const ens_cut_solid *solid, uint32_t triangle) {
    const double least_cosine = 0.9, near = ENS_YIELD_HAIRS * solid->hair;
    const uint32_t *vertices = solid->triangles.at[triangle].vertices;
    ens_d3 centre = {0};
    for (int k = 0; k < 3; k++) {
        if (solid->vertices.at[vertices[k]].depth > near)
            return ENS_NONE;
        centre = d3_madd(centre, solid->vertices.at[vertices[k]].at, 1.0 / 3);
    }
    const ens_hit hit =
        ens_disc_tree_closest(&solid->skin, to_v3(centre), solid->vertices.at[vertices[0]].anchor);
    const ens_v3 facing = ens_triangle_wall(solid, triangle)->normal;
    return hit.distance <= near &&
                   d3_dot(ens_hit_normal(&solid->skin.bvh, &hit), to_d3(facing)) > least_cosine
               ? hit.triangle
               : ENS_NONE;
}

void ens_restore_skin(ens_cut_solid *solid, uint32_t triangle, uint32_t origin) {
    const uint32_t skin = skin_under(solid, triangle);
    if (skin != ENS_NONE && solid->is_shaved[skin] &&
        solid->food.bodies[solid->food_triangles.face[skin]] == origin)
        solid->triangles.at[triangle].source = skin;
}

// The place on one of the food's own triangles that is nearest to a vertex.
static ens_blend blend_on(const ens_cut_solid *solid, uint32_t source, uint32_t vertex) {
    const uint32_t *points = solid->food_triangles.points[source],
                   *corners = solid->food_triangles.corners[source];
    for (int k = 0; k < 3; k++)
        if (points[k] == vertex)
            return (ens_blend){{corners[k]}, {1}};
    ens_blend blend = {{corners[0], corners[1], corners[2]}};
    const ens_v3 *at = solid->food.mesh.points;
    ens_closest_on_triangle(to_v3(solid->vertices.at[vertex].at), at[points[0]], at[points[1]],
                            at[points[2]], blend.weight);
    return blend;
}

// Points and faces inside take after the nearest surface. Corners inside get values of their own.
static ensue_status carry_from_food(ens_arena *arena, const ens_cut_solid *solid,
                                    const ens_piece_sources *sources, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    if (!solid->food.mesh.attribute_count)
        return ENSUE_OK;
    ens_blend *points = ENS_NEW_RAW(&scratch, ens_blend, mesh->point_count);
    ens_blend *corners = ENS_NEW_RAW(&scratch, ens_blend, mesh->corner_count);
    uint32_t *faces = ENS_NEW_RAW(&scratch, uint32_t, mesh->face_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        uint32_t edge = sources->point_edges[p], vertex = ens_edge_vertex(solid, edge);
        uint32_t source = ens_triangle_wall(solid, edge / 3) ? solid->vertices.at[vertex].anchor
                                                             : solid->triangles.at[edge / 3].source;
        points[p] = blend_on(solid, source, vertex);
    }
    for (uint32_t f = 0; f < mesh->face_count; f++)
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            uint32_t edge = sources->corner_edges[c], vertex = ens_edge_vertex(solid, edge);
            bool is_inside = ens_triangle_wall(solid, edge / 3);
            uint32_t source = is_inside ? solid->vertices.at[vertex].anchor
                                        : solid->triangles.at[edge / 3].source;
            corners[c] = is_inside ? (ens_blend){{ENS_NONE}} : blend_on(solid, source, vertex);
            faces[f] = solid->food_triangles.face[source];
        }
    return ens_mesh_carry(arena, &solid->food.mesh, &(ens_origins){points, corners, faces}, mesh);
}

// Smooth along one sheet, and sharp at its creases, at the rim and where another sheet crosses.
static ens_v3 wall_normal(const ens_cut_solid *solid, uint32_t start) {
    const ens_wall *own = ens_triangle_wall(solid, start / 3);
    const float least_cosine = (float)cos(ENS_CREASE_ANGLE);
    ens_v3 sum = own->normal;
    for (uint32_t edge = ens_edge_around(solid, start); edge != start;
         edge = ens_edge_around(solid, edge)) {
        const ens_wall *wall = ens_triangle_wall(solid, edge / 3);
        if (wall && wall->sheet == own->sheet && v3_dot(wall->normal, own->normal) > least_cosine)
            sum = v3_add(sum, wall->normal);
    }
    return v3_length(sum) > 0 ? v3_unit(sum) : v3(0, 1, 0);
}

// The piece's own values for an attribute, which is added if the food had none like it.
static float *values_for(ens_arena *arena, ens_mesh *mesh, const char *name, ens_domain domain,
                         ens_role role, uint32_t width) {
    const ens_attribute *found = ens_mesh_find(mesh, name);
    if (found && found->domain == domain && found->role == role)
        return found->values;
    return ens_mesh_add_values(arena, mesh, name, domain, role, width);
}

static ensue_status dress_walls(ens_arena *arena, const ens_cut_solid *solid,
                                const ens_piece_sources *sources, int32_t inside_material,
                                ens_mesh *mesh) {
    float *uv = values_for(arena, mesh, ENS_UV, ENS_ON_CORNERS, ENS_ROLE_UV, 2);
    int32_t *materials =
        (int32_t *)values_for(arena, mesh, ENS_MATERIAL, ENS_ON_FACES, ENS_ROLE_LABEL, 1);
    int32_t *internal =
        (int32_t *)values_for(arena, mesh, "internal", ENS_ON_FACES, ENS_ROLE_LABEL, 1);
    ens_v3 *normals =
        ens_mesh_find(mesh, ENS_NORMAL)
            ? (ens_v3 *)values_for(arena, mesh, ENS_NORMAL, ENS_ON_CORNERS, ENS_ROLE_NORMAL, 3)
            : NULL;
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        const ens_wall *wall =
            ens_triangle_wall(solid, sources->corner_edges[mesh->face_start[f]] / 3);
        if (!wall)
            continue;
        materials[f] = inside_material;
        internal[f] = 1;
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++) {
            ens_v3 offset = v3_sub(mesh->points[mesh->corner_point[c]], box_centre(solid->box));
            uv[2 * c] = 0.5f + v3_dot(offset, wall->u);
            uv[2 * c + 1] = 0.5f + v3_dot(offset, wall->v);
            if (normals)
                normals[c] = wall_normal(solid, sources->corner_edges[c]);
        }
    }
    return ENSUE_OK;
}

static ensue_status add_point_fields(ens_arena *arena, const ens_cut_solid *solid,
                                     const ens_piece_sources *sources, ens_mesh *mesh) {
    float *fields[ENS_CUT_FIELDS];
    for (size_t i = 0; i < ENS_CUT_FIELDS; i++)
        fields[i] = ens_mesh_add_values(arena, mesh, ens_cut_field_names[i], ENS_ON_POINTS,
                                        ENS_ROLE_VALUE, 1);
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        uint32_t edge = sources->point_edges[p];
        if (ens_triangle_wall(solid, edge / 3))
            fields[ENS_SURFACE_DISTANCE][p] =
                solid->vertices.at[ens_edge_vertex(solid, edge)].depth;
        fields[ENS_CENTROID_DISTANCE][p] =
            (float)d3_distance(to_d3(mesh->points[p]), solid->centroid);
        for (int axis = 0; axis < 3; axis++)
            fields[ENS_FIRST_REST + axis][p] = v3_at(mesh->points[p], axis);
    }
    return ENSUE_OK;
}

ensue_status ens_extract_attributes(ens_arena *arena, const ens_cut_solid *solid,
                                    const ens_piece_sources *sources, int32_t inside_material,
                                    ens_mesh *mesh) {
    ENS_TRY(carry_from_food(arena, solid, sources, mesh));
    ENS_TRY(dress_walls(arena, solid, sources, inside_material, mesh));
    return add_point_fields(arena, solid, sources, mesh);
}
