#include "effects/plates/faces.h"

#include "geometry/measure.h"
#include "geometry/normals.h"

// A model's own normals are worth keeping for each corner if any is this far from its point's.
static const float VISIBLE_CREASE = 0.05f;

typedef struct builder {
    ens_arena *arena;
    const ens_pattern *pattern;
    ens_statue *statue;
    const ens_mesh *shaded; // the skin, with normals
    const ens_attribute *normals;
    bool has_own_normals;  // so `shaded` is the skin as it was given
    ens_sheet_edges edges; // of the shards
    ens_v3 *outwards;      // of each point on a rim, in its plate's frame; else zero

    ens_indices face_start, corner_point, skin_faces, shards, pieces, sides;
    ENS_LIST(ens_blend) blends;
    ENS_LIST(ens_v3) creases;
    // What is being added:
    uint32_t plate, shard;
} builder;

static ensue_status add_corner(builder *b, uint32_t point, ens_blend blend) {
    ENS_TRY(ENS_PUSH(b->arena, b->corner_point, point));
    return ENS_PUSH(b->arena, b->blends, blend);
}

static ensue_status end_face(builder *b, uint32_t skin_face, ens_side side) {
    ENS_TRY(ENS_PUSH(b->arena, b->face_start, (uint32_t)b->corner_point.count));
    ENS_TRY(ENS_PUSH(b->arena, b->skin_faces, skin_face));
    ENS_TRY(ENS_PUSH(b->arena, b->shards, b->shard));
    ENS_TRY(ENS_PUSH(b->arena, b->pieces, b->plate));
    return ENS_PUSH(b->arena, b->sides, side);
}

static uint32_t skin_face_of(const builder *b, const ens_sheet *sheet, uint32_t triangle) {
    return b->pattern->triangles.face[sheet->sources.at[triangle]];
}

static ens_blend blend_at(const builder *b, const ens_sheet *sheet, uint32_t corner) {
    const ens_triangles *triangles = &b->pattern->triangles;
    const uint32_t source = sheet->sources.at[corner / 3];
    ens_blend blend;
    memcpy(blend.corner, triangles->corners[source], sizeof blend.corner);
    ens_anchor_weights(&sheet->anchors.at[sheet->corners.at[corner]], triangles->points[source],
                       blend.weight);
    return blend;
}

// How many triangles from `first` on make up a whole face of the skin, or 0 if it was cut.
static uint32_t whole_face_at(const builder *b, const ens_sheet *sheet, uint32_t first,
                              uint32_t end) {
    const uint32_t face = skin_face_of(b, sheet, first),
                   count = ens_face_size(&b->pattern->skin, face) - 2;
    if (first + count > end || skin_face_of(b, sheet, first + count - 1) != face)
        return 0;
    for (uint32_t corner = 3 * first; corner < 3 * (first + count); corner++)
        if (sheet->anchors.at[sheet->corners.at[corner]].weight[1] > 0)
            return 0;
    return count;
}

static ensue_status add_whole_face(builder *b, const ens_sheet *sheet, ens_range triangles,
                                   uint32_t first_point) {
    const ens_mesh *skin = &b->pattern->skin;
    const uint32_t face = skin_face_of(b, sheet, triangles.first);
    for (uint32_t c = skin->face_start[face]; c < skin->face_start[face + 1]; c++) {
        const uint32_t *point = &sheet->corners.at[3 * (size_t)triangles.first];
        const uint32_t *last = &sheet->corners.at[3 * (size_t)triangles.end - 1];
        while (point < last && sheet->anchors.at[*point].point[0] != skin->corner_point[c])
            point++;
        ENS_TRY(add_corner(b, first_point + *point, (ens_blend){{c, c, c}, {1, 0, 0}}));
    }
    return ENSUE_OK;
}

// Faces of the skin that nothing has split stay the polygons that they were.
static ensue_status add_surface(builder *b, const ens_sheet *sheet, ens_range triangles,
                                uint32_t first_point, ens_side side) {
    for (uint32_t t = triangles.first; t < triangles.end;) {
        const uint32_t whole = whole_face_at(b, sheet, t, triangles.end);
        if (whole)
            ENS_TRY(add_whole_face(b, sheet, (ens_range){t, t + whole}, first_point));
        for (uint32_t corner = 3 * t; !whole && corner < 3 * t + 3; corner++)
            ENS_TRY(
                add_corner(b, first_point + sheet->corners.at[corner], blend_at(b, sheet, corner)));
        ENS_TRY(end_face(b, skin_face_of(b, sheet, t), side));
        t += whole ? whole : 1;
    }
    return ENSUE_OK;
}

static ens_v3 smooth_normal(const builder *b, uint32_t point) {
    return v3_unit(b->statue->points[point].normal);
}

static ens_lanes normal_at(const builder *b, uint32_t face, uint32_t corner) {
    if (b->has_own_normals) {
        face = b->pattern->tidied.source_faces[face];
        corner = b->pattern->tidied.source_corners[corner];
    }
    const ens_v3 *normals = (const ens_v3 *)b->normals->values;
    return lanes(normals[ens_element_at(b->shaded, b->normals, face, corner)]);
}

static ensue_status add_outer_creases(builder *b, ens_range faces) {
    for (uint32_t f = faces.first; f < faces.end; f++)
        for (uint32_t c = b->face_start.at[f]; c < b->face_start.at[f + 1]; c++) {
            const ens_blend *blend = &b->blends.at[c];
            const uint32_t face = b->skin_faces.at[f];
            ens_lanes sum = {0};
            for (int i = 0; i < 3; i++)
                sum += normal_at(b, face, blend->corner[i]) * blend->weight[i];
            // A face that was turned over takes its normals with it if it must.
            if (b->pattern->tidied.is_reversed[face] &&
                d3_dot(to_d3(lanes_v3(sum)), ens_face_area_vector(&b->pattern->skin, face)) < 0)
                sum = -sum;
            const ens_v3 own = v3_unit(frame_local(&b->statue->rest_frames[b->plate], sum));
            ENS_TRY(ENS_PUSH(b->arena, b->creases,
                             v3_sub(own, smooth_normal(b, b->corner_point.at[c]))));
        }
    return ENSUE_OK;
}

static bool is_rim(const builder *b, uint32_t corner) {
    return b->edges.uses[b->edges.of_corner[corner]] == 1;
}

// Adds the way that the wall under an edge faces to the points at its ends.
static void add_outwards(const builder *b, uint32_t corner) {
    const uint32_t *points = b->pattern->shards.corners.at,
                   ends[2] = {points[corner], points[ens_sheet_next(corner)]};
    const ens_plate_point *from = &b->statue->points[ends[0]], *to = &b->statue->points[ends[1]];
    const ens_v3 outward = v3_cross(v3_sub(to->rest, from->rest), v3_add(from->normal, to->normal));
    for (int i = 0; i < 2; i++)
        b->outwards[ends[i]] = v3_add(b->outwards[ends[i]], outward);
}

// A wall is shaded smoothly along the rim and round into the underside. Each further normal at a
// point would be another vertex in every frame of a file.
static ensue_status add_inner_crease(builder *b, uint32_t point, bool is_low) {
    const ens_v3 outward = v3_unit(b->outwards[point]);
    return ENS_PUSH(b->arena, b->creases,
                    is_low ? outward : v3_sub(outward, smooth_normal(b, point)));
}

static ensue_status add_underside(builder *b, ens_range outer_faces) {
    for (uint32_t f = outer_faces.first; f < outer_faces.end; f++) {
        const uint32_t first = b->face_start.at[f], size = b->face_start.at[f + 1] - first;
        for (uint32_t i = 0; i < size; i++) {
            const uint32_t c = first + (size - i) % size;
            ENS_TRY(add_corner(b, b->statue->point_count + b->corner_point.at[c], b->blends.at[c]));
            ENS_TRY(add_inner_crease(b, b->corner_point.at[c], true));
        }
        ENS_TRY(end_face(b, b->skin_faces.at[f], ENS_SIDE_INNER));
    }
    return ENSUE_OK;
}

// The wall under the edge that starts at a corner of the shards' sheet.
static ensue_status add_wall(builder *b, uint32_t corner) {
    const ens_sheet *sheet = &b->pattern->shards;
    const uint32_t next = ens_sheet_next(corner), ends[4] = {next, corner, corner, next};
    for (int i = 0; i < 4; i++) {
        const uint32_t point = sheet->corners.at[ends[i]];
        const bool is_low = i >= 2;
        ENS_TRY(add_corner(b, point + (is_low ? b->statue->point_count : 0),
                           blend_at(b, sheet, ends[i])));
        ENS_TRY(add_inner_crease(b, point, is_low));
    }
    return end_face(b, skin_face_of(b, sheet, corner / 3), ENS_SIDE_INNER);
}

static ensue_status add_shard(builder *b, ens_range triangles) {
    ens_shard *shard = &b->statue->shards[b->shard];
    shard->corners.first = (uint32_t)b->corner_point.count;
    ens_range outer_faces = {(uint32_t)b->sides.count, 0};
    ENS_TRY(add_surface(b, &b->pattern->shards, triangles, 0, ENS_SIDE_OUTER));
    outer_faces.end = (uint32_t)b->sides.count;
    ENS_TRY(add_outer_creases(b, outer_faces));
    if (b->statue->is_solid) {
        ENS_TRY(add_underside(b, outer_faces));
        for (uint32_t corner = 3 * triangles.first; corner < 3 * triangles.end; corner++)
            if (is_rim(b, corner))
                ENS_TRY(add_wall(b, corner));
    }
    shard->corners.end = (uint32_t)b->corner_point.count;
    return ENSUE_OK;
}

static ensue_status add_shards(builder *b) {
    const ens_sheet *sheet = &b->pattern->shards;
    ens_range triangles = {0, 0};
    for (b->plate = 0; b->plate < b->statue->plate_count; b->plate++) {
        const ens_range shards = b->statue->plates[b->plate].shards;
        for (b->shard = shards.first; b->shard < shards.end; b->shard++) {
            triangles.first = triangles.end;
            while (triangles.end < ens_sheet_triangle_count(sheet) &&
                   sheet->labels.at[triangles.end] == b->shard)
                triangles.end++;
            ENS_TRY(add_shard(b, triangles));
        }
    }
    return ENSUE_OK;
}

static void refer_to_given_skin(builder *b) {
    const ens_stitched *tidied = &b->pattern->tidied;
    for (size_t f = 0; f < b->skin_faces.count; f++)
        b->skin_faces.at[f] = tidied->source_faces[b->skin_faces.at[f]];
    for (size_t c = 0; c < b->blends.count; c++)
        for (int i = 0; i < 3; i++)
            b->blends.at[c].corner[i] = tidied->source_corners[b->blends.at[c].corner[i]];
}

static ensue_status finish(builder *b) {
    refer_to_given_skin(b);
    ens_result_faces *result = &b->statue->result;
    const uint32_t point_count =
        result->first_under_point + (uint32_t)b->pattern->under.points.count;
    ens_blend *point_blends = ENS_NEW_RAW(b->arena, ens_blend, point_count);
    ENS_TRY(ens_arena_status(b->arena));
    for (uint32_t p = 0; p < point_count; p++)
        point_blends[p] = (ens_blend){{ENS_NONE}, {0}};
    for (size_t c = 0; c < b->corner_point.count; c++)
        point_blends[b->corner_point.at[c]] = b->blends.at[c];
    result->mesh = (ens_mesh){.point_count = point_count,
                              .face_count = (uint32_t)b->sides.count,
                              .corner_count = (uint32_t)b->corner_point.count,
                              .face_start = b->face_start.at,
                              .corner_point = b->corner_point.at};
    result->pieces = (int32_t *)b->pieces.at;
    result->sides = (int32_t *)b->sides.at;
    result->shards = b->shards.at;
    result->origins = (ens_origins){point_blends, b->blends.at, b->skin_faces.at};
    for (size_t c = 0; c < b->creases.count && !result->creases; c++)
        if (v3_length(b->creases.at[c]) > VISIBLE_CREASE)
            result->creases = b->creases.at;
    if (!result->creases)
        ens_release(b->arena, b->creases.at);
    return ENSUE_OK;
}

ensue_status ens_statue_add_faces(ens_arena *arena, const ens_pattern *pattern,
                                  ens_statue *statue) {
    ENS_SCRATCH(scratch);
    ens_mesh shaded = pattern->given;
    const ens_attribute *own = ens_mesh_find(&shaded, ENS_NORMAL);
    const bool has_own_normals = own && own->role == ENS_ROLE_NORMAL;
    if (!has_own_normals) {
        shaded = pattern->skin;
        ENS_TRY(ens_mesh_compute_normals(&scratch, &shaded, ENS_CREASE_ANGLE));
    }
    builder b = {arena,          pattern, statue, &shaded, ens_mesh_find(&shaded, ENS_NORMAL),
                 has_own_normals};
    ENS_TRY(ens_sheet_find_edges(&scratch, &pattern->shards, &b.edges));
    b.outwards = ENS_NEW(&scratch, ens_v3, statue->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t corner = 0; corner < pattern->shards.corners.count; corner++)
        if (is_rim(&b, corner))
            add_outwards(&b, corner);
    ENS_TRY(ENS_PUSH(arena, b.face_start, 0));
    ENS_TRY(add_shards(&b));

    statue->result.first_under_point = statue->point_count * (statue->is_solid ? 2 : 1);
    statue->result.first_under_corner = (uint32_t)b.corner_point.count;
    b.plate = b.shard = ENS_NONE;
    ENS_TRY(add_surface(&b, &pattern->under,
                        (ens_range){0, ens_sheet_triangle_count(&pattern->under)},
                        statue->result.first_under_point, ENS_SIDE_UNDER));
    return finish(&b);
}
