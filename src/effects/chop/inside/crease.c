// Creases for subdivision: along the rims, and where cuts meet at an angle (section 2 of the
// paper).
//
// A crease subdivides into a curve that depends on its own points alone, so two pieces that share a
// rim stay together. Where they do not have the same points along it, as when only one of them was
// cut again, the points round the difference become corners in both, and the rim runs straight
// between those.
#include "base/pool.h"
#include "base/sort.h"
#include "effects/chop/food.h"
#include "geometry/measure.h"
#include "geometry/normals.h"
#include "geometry/topology.h"
#include <string.h>

#define FULLY_SHARP 10
#define LEAST_ANGLE (2 * ENS_PI / 180) // between two cuts; within one, ENS_CREASE_ANGLE

typedef struct creases {
    ens_arena arena;
    ENS_LIST(ens_edge) edges;
} creases;

typedef struct creaser {
    const ens_food *food;
    creases *of_piece;
} creaser;

// ---- Edges

static bool meet_at_an_angle(const ens_mesh *mesh, const uint32_t *sheets, uint32_t a, uint32_t b) {
    const ens_d3 one = ens_face_area_vector(mesh, a), other = ens_face_area_vector(mesh, b);
    const double least_cosine =
        sheets && sheets[a] != sheets[b] ? cos(LEAST_ANGLE) : cos(ENS_CREASE_ANGLE);
    return d3_dot(one, other) < least_cosine * d3_length(one) * d3_length(other);
}

// The face that runs from `b` to `a`, of those whose corners are in `corners_at`; or ENS_NONE.
static uint32_t face_across(const ens_mesh *mesh, const ens_groups *corners_at,
                            const uint32_t *faces, ens_edge edge) {
    for (uint32_t k = corners_at->start[edge.b]; k < corners_at->start[edge.b + 1]; k++) {
        const uint32_t corner = corners_at->items[k];
        if (mesh->corner_point[ens_next_corner(mesh, faces[corner], corner)] == edge.a)
            return faces[corner];
    }
    return ENS_NONE;
}

static ensue_status find_creases(const ens_mesh *mesh, const uint32_t *sheets, creases *found) {
    ENS_SCRATCH(scratch);
    const ens_attribute *internal = ens_mesh_find(mesh, "internal");
    if (!internal)
        return ENSUE_OK;
    const uint32_t *faces = ens_corner_faces(&scratch, mesh);
    uint32_t *points = ENS_NEW_RAW(&scratch, uint32_t, mesh->corner_count);
    if (!faces || !points)
        return ENSUE_NO_MEMORY;
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        points[c] = internal->labels[faces[c]] ? mesh->corner_point[c] : ENS_NONE;
    ens_groups inside;
    ENS_TRY(ens_group_by(&scratch, points, mesh->corner_count, mesh->point_count, &inside));
    for (uint32_t k = 0; k < inside.start[mesh->point_count]; k++) {
        const uint32_t corner = inside.items[k], face = faces[corner];
        const ens_edge edge = {points[corner], points[ens_next_corner(mesh, face, corner)]};
        const uint32_t other = face_across(mesh, &inside, faces, edge);
        if (other == ENS_NONE || (edge.a < edge.b && meet_at_an_angle(mesh, sheets, face, other)))
            ENS_TRY(ENS_PUSH(&found->arena, found->edges, edge));
    }
    return ENSUE_OK;
}

static ensue_status find_some(void *user, size_t begin, size_t end) {
    const creaser *job = user;
    const ens_cutter *cutter = job->food->cutter;
    for (size_t k = begin; k < end; k++) {
        const ens_mesh *mesh = &job->food->pieces.at[k].mesh;
        const ens_cut_piece *cut =
            cutter && k < ens_cutter_piece_count(cutter) ? ens_cutter_piece(cutter, k) : NULL;
        const bool as_cut = cut && cut->mesh.face_start == mesh->face_start;
        ENS_TRY(find_creases(mesh, as_cut ? cut->face_sheets : NULL, &job->of_piece[k]));
    }
    return ENSUE_OK;
}

static uint64_t edge_key(ens_edge edge) {
    return edge.a < edge.b ? ens_sort_pair(edge.a, edge.b) : ens_sort_pair(edge.b, edge.a);
}

// Lists the new edges after those that the mesh has, which keep their values.
static ensue_status add_creases(ens_arena *arena, const creases *found, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_mesh old = *mesh;
    uint64_t *listed = ENS_NEW_RAW(&scratch, uint64_t, old.edge_count);
    mesh->edges = ENS_NEW_RAW(arena, ens_edge, old.edge_count + found->edges.count);
    if (!listed || !mesh->edges)
        return ENSUE_NO_MEMORY;
    for (uint32_t e = 0; e < old.edge_count; e++)
        listed[e] = edge_key(mesh->edges[e] = old.edges[e]);
    ens_sort(listed, old.edge_count);
    for (size_t e = 0; e < found->edges.count; e++) {
        const uint64_t key = edge_key(found->edges.at[e]);
        const size_t place = ens_sorted_place(listed, old.edge_count, key);
        if (place == old.edge_count || listed[place] != key)
            mesh->edges[mesh->edge_count++] = found->edges.at[e];
    }

    float *sharpness =
        ens_mesh_add_values(arena, mesh, ENS_CREASE, ENS_ON_EDGES, ENS_ROLE_VALUE, 1);
    for (const ens_attribute *a = old.attributes; a < old.attributes + old.attribute_count; a++) {
        if (a->domain != ENS_ON_EDGES)
            continue;
        float *values =
            strcmp(a->name, ENS_CREASE) == 0 && a->width == 1
                ? sharpness
                : ens_mesh_add_values(arena, mesh, a->name, a->domain, a->role, a->width);
        if (values)
            memcpy(values, a->values, (size_t)old.edge_count * a->width * sizeof *values);
    }
    for (uint32_t e = old.edge_count; sharpness && e < mesh->edge_count; e++)
        sharpness[e] = FULLY_SHARP;
    return ens_arena_status(arena);
}

// ---- Corners

// A place where creases end, in any number of pieces.
typedef struct junction {
    uint32_t neighbours[2];   // places along the creases
    uint32_t neighbour_count; // 3 stands for any more
} junction;

static void meet(junction *at, uint32_t neighbour) {
    for (uint32_t k = 0; k < at->neighbour_count && k < 2; k++)
        if (at->neighbours[k] == neighbour)
            return;
    if (at->neighbour_count < 2)
        at->neighbours[at->neighbour_count] = neighbour;
    at->neighbour_count += at->neighbour_count < 3;
}

// Gives the place of each end of each crease, piece after piece, and what meets there.
static ensue_status find_junctions(ens_arena *arena, const creaser *job, uint32_t **places,
                                   junction **junctions) {
    ENS_LIST(ens_v3) ends = {0};
    for (size_t k = 0; k < job->food->pieces.count; k++)
        for (size_t e = 0; e < job->of_piece[k].edges.count; e++) {
            const ens_v3 *points = job->food->pieces.at[k].mesh.points;
            ENS_TRY(ENS_PUSH(arena, ends, points[job->of_piece[k].edges.at[e].a]));
            ENS_TRY(ENS_PUSH(arena, ends, points[job->of_piece[k].edges.at[e].b]));
        }
    *places = ens_coincident_points(arena, ends.at, ends.count);
    *junctions = ENS_NEW(arena, junction, ends.count);
    if (!*places || !*junctions)
        return ENSUE_NO_MEMORY;
    for (size_t end = 0; end < ends.count; end++)
        meet(&(*junctions)[(*places)[end]], (*places)[end ^ 1]);
    return ENSUE_OK;
}

static ensue_status add_corners(ens_arena *arena, const creases *found, const uint32_t *places,
                                const junction *junctions, ens_mesh *mesh) {
    float *corners = NULL;
    for (size_t end = 0; end < 2 * found->edges.count; end++) {
        if (junctions[places[end]].neighbour_count <= 2)
            continue;
        if (!corners)
            corners =
                ens_mesh_add_values(arena, mesh, ENS_CORNER, ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
        if (!corners)
            return ENSUE_NO_MEMORY;
        const ens_edge *edge = &found->edges.at[end / 2];
        corners[end % 2 ? edge->b : edge->a] = FULLY_SHARP;
    }
    return ENSUE_OK;
}

ensue_status ens_chop_crease(const ens_chop *chop, ens_food *food) {
    ENS_SCRATCH(scratch);
    creaser job = {food, ENS_NEW(&scratch, creases, food->pieces.count)};
    if (!job.of_piece)
        return ENSUE_NO_MEMORY;
    const ensue_status status =
        ens_parallel_for(chop->context, food->pieces.count, 1, find_some, &job);
    for (size_t k = 0; k < food->pieces.count; k++)
        ens_arena_adopt(&scratch, &job.of_piece[k].arena);
    ENS_TRY(status);

    uint32_t *places;
    junction *junctions;
    ENS_TRY(find_junctions(&scratch, &job, &places, &junctions));
    for (size_t k = 0; k < food->pieces.count; k++) {
        const creases *found = &job.of_piece[k];
        ens_mesh *mesh = &food->pieces.at[k].mesh;
        if (!found->edges.count)
            continue;
        ENS_TRY(ens_mesh_remove(chop->arena, mesh, ENS_CORNER));
        ENS_TRY(add_creases(chop->arena, found, mesh));
        ENS_TRY(add_corners(chop->arena, found, places, junctions, mesh));
        places += 2 * found->edges.count;
    }
    return ENSUE_OK;
}
