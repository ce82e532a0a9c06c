#include "geometry/repair.h"

#include "geometry/cdt.h"
#include "geometry/combine.h"
#include "geometry/measure.h"
#include "geometry/stitch.h"
#include "geometry/topology.h"
#include <stdlib.h>
#include <string.h>

static uint32_t previous_corner(const ens_mesh *mesh, uint32_t face, uint32_t corner) {
    return (corner > mesh->face_start[face] ? corner : mesh->face_start[face + 1]) - 1;
}

static ens_d3 corner_position(const ens_mesh *mesh, uint32_t corner) {
    return to_d3(mesh->points[mesh->corner_point[corner]]);
}

// A copy of an array with room for `extra` more.
static void *with_room(ens_arena *arena, const void *from, size_t count, size_t extra,
                       size_t size) {
    void *copy = ens_alloc(arena, count + extra, size);
    return copy ? memcpy(copy, from, count * size) : NULL;
}

// Each open edge leads to fewer than one new triangle.
static ensue_status make_room(ens_arena *arena, ens_stitched *stitched, size_t triangles) {
    ens_mesh *mesh = &stitched->mesh;
    uint32_t **by_corner[] = {&mesh->corner_point, &stitched->twins, &stitched->source_corners};
    for (size_t i = 0; i < ENS_COUNT(by_corner); i++)
        *by_corner[i] =
            with_room(arena, *by_corner[i], mesh->corner_count, 3 * triangles, sizeof(uint32_t));
    mesh->face_start =
        with_room(arena, mesh->face_start, mesh->face_count + 1, triangles, sizeof(uint32_t));
    stitched->source_faces =
        with_room(arena, stitched->source_faces, mesh->face_count, triangles, sizeof(uint32_t));
    stitched->is_reversed =
        with_room(arena, stitched->is_reversed, mesh->face_count, triangles, sizeof(bool));
    return ens_arena_status(arena);
}

typedef struct hole_filler {
    ens_arena *arena;
    ens_stitched *stitched;
    const uint32_t *faces; // of the corners that were there before
    ens_indices rim;       // open corners, each ending where the one before it starts
    ens_indices lid;       // its points
    ens_cdt cdt;
} hole_filler;

static ensue_status trace_rim(hole_filler *filler, uint32_t start) {
    const ens_mesh *mesh = &filler->stitched->mesh;
    const uint32_t *twins = filler->stitched->twins;
    filler->rim.count = 0;
    uint32_t corner = start;
    do {
        ENS_TRY(ENS_PUSH(filler->arena, filler->rim, corner));
        corner = previous_corner(mesh, filler->faces[corner], corner);
        while (twins[corner] != ENS_NONE)
            corner = previous_corner(mesh, filler->faces[twins[corner]], twins[corner]);
    } while (corner != start);
    return ENSUE_OK;
}

// The corner at which the lid's edge along a rim corner starts.
static uint32_t lid_corner(const hole_filler *filler, size_t index) {
    uint32_t corner = filler->rim.at[index];
    return ens_next_corner(&filler->stitched->mesh, filler->faces[corner], corner);
}

static ensue_status triangulate_lid(hole_filler *filler) {
    const ens_mesh *mesh = &filler->stitched->mesh;
    filler->lid.count = 0;
    for (size_t i = 0; i < filler->rim.count; i++)
        ENS_TRY(ENS_PUSH(filler->arena, filler->lid, mesh->corner_point[lid_corner(filler, i)]));
    return ens_cdt_fill_loop(&filler->cdt, mesh->points, filler->lid.at,
                             (uint32_t)filler->lid.count);
}

static ensue_status fill_hole(hole_filler *filler) {
    ens_stitched *stitched = filler->stitched;
    ens_mesh *mesh = &stitched->mesh;
    const uint32_t *rim = filler->rim.at;
    if (filler->rim.count == 2) {
        stitched->twins[rim[0]] = rim[1];
        stitched->twins[rim[1]] = rim[0];
        return ENSUE_OK;
    }
    const ens_cdt *cdt = &filler->cdt;
    ENS_TRY(triangulate_lid(filler));
    uint32_t base = mesh->corner_count;
    for (uint32_t edge = 0; edge < cdt->corners.count; edge++) {
        uint32_t model = lid_corner(filler, cdt->corners.at[edge]), twin = cdt->twins.at[edge];
        twin = twin & ENS_CDT_OUTLINE ? rim[twin & ~ENS_CDT_OUTLINE] : base + twin;
        mesh->corner_point[base + edge] = mesh->corner_point[model];
        stitched->source_corners[base + edge] = stitched->source_corners[model];
        stitched->twins[base + edge] = twin;
        stitched->twins[twin] = base + edge;
        if (edge % 3 == 2) {
            stitched->source_faces[mesh->face_count] = stitched->source_faces[filler->faces[model]];
            mesh->face_start[++mesh->face_count] = mesh->corner_count = base + edge + 1;
        }
    }
    return ENSUE_OK;
}

static ensue_status fill_holes(ens_arena *arena, ens_stitched *stitched, uint32_t *hole_count) {
    ENS_SCRATCH(scratch);
    uint32_t corner_count = stitched->mesh.corner_count, open_count = 0;
    for (uint32_t c = 0; c < corner_count; c++)
        open_count += stitched->twins[c] == ENS_NONE;
    if (!open_count)
        return ENSUE_OK;
    ENS_TRY(make_room(arena, stitched, open_count));
    hole_filler filler = {&scratch, stitched, ens_corner_faces(&scratch, &stitched->mesh),
                          .cdt = {&scratch}};
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t c = 0; c < corner_count; c++) {
        if (stitched->twins[c] != ENS_NONE)
            continue;
        ENS_TRY(trace_rim(&filler, c));
        ENS_TRY(fill_hole(&filler));
        ++*hole_count;
    }
    return ENSUE_OK;
}

typedef struct shell {
    const uint32_t *faces;
    uint32_t face_count, body;
    double volume;
    ens_box box;
    bool was_open, turns;
} shell;

static double cone_volume(ens_d3 a, ens_d3 b, ens_d3 c) { return d3_dot(a, d3_cross(b, c)) / 6; }

// As a share of all directions (Van Oosterom and Strackee 1983).
static double solid_angle(ens_d3 a, ens_d3 b, ens_d3 c) {
    a = d3_unit(a), b = d3_unit(b), c = d3_unit(c);
    return atan2(6 * cone_volume(a, b, c), 1 + d3_dot(a, b) + d3_dot(b, c) + d3_dot(c, a)) /
           (2 * ENS_PI);
}

// Sums `term` over the shell's faces as fans of triangles, seen from `point`.
static double sum_from(const ens_mesh *mesh, const shell *s, ens_d3 point,
                       double (*term)(ens_d3, ens_d3, ens_d3)) {
    double sum = 0;
    for (const uint32_t *face = s->faces; face < s->faces + s->face_count; face++) {
        uint32_t first = mesh->face_start[*face];
        for (uint32_t c = first + 2; c < mesh->face_start[*face + 1]; c++)
            sum += term(d3_sub(corner_position(mesh, first), point),
                        d3_sub(corner_position(mesh, c - 1), point),
                        d3_sub(corner_position(mesh, c), point));
    }
    return sum;
}

static shell measure_shell(const ens_mesh *mesh, const ens_groups *faces, uint32_t index,
                           uint32_t first_lid) {
    shell s = {faces->items + faces->start[index], faces->start[index + 1] - faces->start[index],
               .box = box_empty()};
    for (const uint32_t *face = s.faces; face < s.faces + s.face_count; face++)
        for (uint32_t c = mesh->face_start[*face]; c < mesh->face_start[*face + 1]; c++)
            s.box = box_with(s.box, mesh->points[mesh->corner_point[c]]);
    s.was_open = s.faces[s.face_count - 1] >= first_lid;
    s.volume = sum_from(mesh, &s, to_d3(box_centre(s.box)), cone_volume);
    return s;
}

static bool lies_within(const ens_mesh *mesh, const shell *inner, const shell *outer) {
    enum { PROBES = 8 };
    ens_box both = box_union(inner->box, outer->box);
    if (!v3_equal(both.low, outer->box.low) || !v3_equal(both.high, outer->box.high))
        return false;
    for (size_t i = 0; i < PROBES; i++) {
        ens_d3 point =
            corner_position(mesh, mesh->face_start[inner->faces[i * inner->face_count / PROBES]]);
        if (fabs(sum_from(mesh, outer, point, solid_angle)) < 0.5)
            return false;
    }
    return true;
}

static int larger_first(const void *a, const void *b) {
    const shell *first = a, *second = b;
    if (fabs(first->volume) != fabs(second->volume))
        return fabs(first->volume) > fabs(second->volume) ? -1 : 1;
    return first->faces < second->faces ? -1 : 1;
}

// The smallest larger shell around this one, if this one is a cavity in it.
static const shell *cavity_host(const ens_mesh *mesh, const shell *largest, const shell *s) {
    if (s->was_open || (s->volume > 0 && largest->volume > 0))
        return NULL;
    for (const shell *outer = s; outer-- > largest;)
        if (lies_within(mesh, s, outer))
            return (outer->volume > 0) != outer->turns && (outer->volume > 0) != (s->volume > 0)
                       ? outer
                       : NULL;
    return NULL;
}

static ensue_status face_outwards(ens_stitched *stitched, uint32_t first_lid,
                                  ens_repaired *repaired) {
    ENS_SCRATCH(scratch);
    const ens_mesh *mesh = &stitched->mesh;
    ens_groups faces;
    ENS_TRY(ens_stitched_shells(&scratch, stitched, &faces));
    shell *shells = ENS_NEW(&scratch, shell, faces.count);
    bool *turns = ENS_NEW(&scratch, bool, mesh->face_count), any_turns = false;
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t i = 0; i < faces.count; i++)
        shells[i] = measure_shell(mesh, &faces, i, first_lid);
    qsort(shells, faces.count, sizeof *shells, larger_first);
    for (shell *s = shells; s < shells + faces.count; s++) {
        const shell *host = cavity_host(mesh, shells, s);
        s->body = host ? host->body : repaired->body_count++;
        s->turns = host ? host->turns : s->volume < 0;
        any_turns |= s->turns;
        for (uint32_t i = 0; i < s->face_count; i++) {
            repaired->bodies[s->faces[i]] = s->body;
            turns[s->faces[i]] = s->turns;
        }
    }
    return any_turns ? ens_stitched_reverse(stitched, turns) : ENSUE_OK;
}

// Lids are shaded flat, and a face that was turned over takes its normals with it if it must.
static void mend_normals(const ens_stitched *stitched, uint32_t first_lid, const ens_mesh *mesh) {
    const ens_attribute *attribute = ens_mesh_find(mesh, ENS_NORMAL);
    if (!attribute || attribute->domain != ENS_ON_CORNERS)
        return;
    ens_v3 *normals = (ens_v3 *)attribute->values;
    for (uint32_t f = 0; f < mesh->face_count; f++) {
        if (f < first_lid && !stitched->is_reversed[f])
            continue;
        ens_v3 flat = to_v3(d3_unit(ens_face_area_vector(mesh, f)));
        for (uint32_t c = mesh->face_start[f]; c < mesh->face_start[f + 1]; c++)
            if (f >= first_lid && v3_length(flat) > 0)
                normals[c] = flat;
            else if (v3_dot(normals[c], flat) < 0)
                normals[c] = v3_neg(normals[c]);
    }
}

static ensue_status carry_attributes(ens_arena *arena, const ens_mesh *from,
                                     const ens_stitched *stitched, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    ens_blend *points = ENS_NEW(&scratch, ens_blend, from->point_count);
    ens_blend *corners = ENS_NEW_RAW(&scratch, ens_blend, mesh->corner_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t c = 0; c < from->corner_count; c++)
        points[from->corner_point[c]] = (ens_blend){{c}, {1}};
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        corners[c] = (ens_blend){{stitched->source_corners[c]}, {1}};
    return ens_mesh_carry(arena, from, &(ens_origins){points, corners, stitched->source_faces},
                          mesh);
}

ensue_status ens_repair(ens_arena *arena, const ens_mesh *mesh, double tolerance,
                        ens_repaired *repaired) {
    ens_stitched stitched;
    ENS_TRY(ens_stitch(arena, mesh, tolerance, &stitched));
    *repaired = (ens_repaired){.welded_points = stitched.welded_points,
                               .dropped_faces = stitched.dropped_faces};
    uint32_t first_lid = stitched.mesh.face_count;
    ENS_TRY(fill_holes(arena, &stitched, &repaired->filled_holes));
    repaired->bodies = ENS_NEW(arena, uint32_t, stitched.mesh.face_count);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(face_outwards(&stitched, first_lid, repaired));
    for (uint32_t f = 0; f < first_lid; f++)
        repaired->reversed_faces += stitched.is_reversed[f];
    repaired->twins = stitched.twins;
    if (!repaired->welded_points && !repaired->dropped_faces && !repaired->reversed_faces &&
        !repaired->filled_holes && stitched.mesh.corner_count == mesh->corner_count) {
        repaired->mesh = *mesh;
        return ENSUE_OK;
    }
    repaired->mesh = stitched.mesh;
    ENS_TRY(carry_attributes(arena, mesh, &stitched, &repaired->mesh));
    mend_normals(&stitched, first_lid, &repaired->mesh);
    return ENSUE_OK;
}
