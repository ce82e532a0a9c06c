#include "effects/chop/deform/tissue.h"

#include "base/random.h"
#include "geometry/measure.h"
#include "geometry/reshape.h"
#include <string.h>

enum { CHORDS = 20 };

#define ON_SURFACE 1e-5 // of the food's size
#define NUDGE 0.05      // of the way from a corner to its face's middle

static void free_arena(void *arena) { ens_arena_free(arena); }

static double triangle_area(const ens_tissue *tissue, uint32_t triangle) {
    const uint32_t *points = tissue->triangles.points[triangle];
    const ens_d3 a = to_d3(tissue->rest.points[points[0]]),
                 b = to_d3(tissue->rest.points[points[1]]);
    return d3_length(d3_cross(d3_sub(b, a), d3_sub(to_d3(tissue->rest.points[points[2]]), a))) / 2;
}

static void spread_samples(ens_tissue *tissue) {
    double total = 0, passed = 0;
    for (uint32_t t = 0; t < tissue->triangles.count; t++)
        total += triangle_area(tissue, t);
    ens_random random = ens_random_stream(0, 0);
    uint32_t triangle = 0;
    for (int k = 0; k < ENS_TISSUE_SAMPLES; k++) {
        while (triangle + 1 < tissue->triangles.count &&
               passed + triangle_area(tissue, triangle) < total * (k + 0.5) / ENS_TISSUE_SAMPLES)
            passed += triangle_area(tissue, triangle++);
        const double out = sqrt(ens_random_range(&random, 0, 1));
        const double over = ens_random_range(&random, 0, 1);
        const double weights[3] = {1 - out, out * over, out * (1 - over)};
        ens_tissue_sample *sample = &tissue->samples[k];
        for (int c = 0; c < 3; c++) {
            const ens_tie tie = {tissue->triangles.points[triangle][c], (float)weights[c]};
            sample->ties[c] = tie;
            sample->place = v3_madd(sample->place, tissue->rest.points[tie.point], tie.weight);
        }
    }
}

ensue_status ens_tissue_create(ens_arena *arena, const ens_mover *mover, ens_tissue **tissue) {
    ens_tissue *made = *tissue = ENS_NEW(arena, ens_tissue, 1);
    if (!made)
        return ENSUE_NO_MEMORY;
    ens_pose pose;
    ENS_TRY(ens_object_world_pose(mover->context, mover->object, mover->rest_time, arena, &pose));
    *made = (ens_tissue){mover->context, mover->object, pose.mesh,
                         .size = box_diagonal(ens_mesh_box(&pose.mesh)), .posed_time = NAN};
    ENS_TRY(ens_arena_defer(arena, free_arena, &made->posed_arena));
    ENS_TRY(ens_bvh_build_mesh(arena, &made->rest, &made->triangles, &made->bvh));
    made->samples = ENS_NEW(arena, ens_tissue_sample, ENS_TISSUE_SAMPLES);
    if (!made->samples)
        return ENSUE_NO_MEMORY;
    spread_samples(made);
    return ens_winding_build(arena, &made->bvh, &made->solid);
}

ensue_status ens_tissue_pose(ens_tissue *tissue, double time) {
    if (time == tissue->posed_time)
        return ENSUE_OK;
    tissue->posed_time = NAN;
    ens_arena_free(&tissue->posed_arena);
    ens_pose pose;
    ENS_TRY(
        ens_object_world_pose(tissue->context, tissue->object, time, &tissue->posed_arena, &pose));
    tissue->posed = pose.mesh;
    tissue->posed_time = time;
    return ENSUE_OK;
}

// Joins those from `first` on that are to the same point.
static ensue_status tie_to_hit(ens_arena *arena, const ens_tissue *tissue, const ens_hit *hit,
                               double share, size_t first, ens_ties *ties) {
    for (int k = 0; k < 3; k++) {
        const ens_tie tie = {tissue->triangles.points[hit->triangle][k],
                             (float)(share * hit->weight[k])};
        size_t same = first;
        while (same < ties->count && ties->at[same].point != tie.point)
            same++;
        if (same < ties->count)
            ties->at[same].weight += tie.weight;
        else if (tie.weight != 0)
            ENS_TRY(ENS_PUSH(arena, *ties, tie));
    }
    return ENSUE_OK;
}

// Evenly over half a sphere, by the golden angle.
static ens_v3 chord_way(int chord) {
    const double rise = (chord + 0.5) / CHORDS, turn = chord * ENS_PI * (3 - sqrt(5));
    const double radius = sqrt(1 - rise * rise);
    return to_v3(d3(radius * cos(turn), rise, radius * sin(turn)));
}

// Mean value coordinates (Ju, Schaefer and Warren 2005), sampled: a blend of straight lines
// between the two ends of chords through the place. Only the surface in sight has a say, so a leg
// is not dragged by its neighbour.
ensue_status ens_tissue_tie(ens_arena *arena, const ens_tissue *tissue, ens_v3 place,
                            ens_ties *ties) {
    const size_t first = ties->count;
    ens_hit nearest = {0};
    if (ens_bvh_closest(&tissue->bvh, place, (float)(ON_SURFACE * tissue->size), &nearest))
        return tie_to_hit(arena, tissue, &nearest, 1, first, ties);
    double total = 0;
    for (int chord = 0; chord < CHORDS; chord++) {
        ens_hit ends[2];
        if (!ens_bvh_ray(&tissue->bvh, place, chord_way(chord), 0, INFINITY, &ends[0]) ||
            !ens_bvh_ray(&tissue->bvh, place, v3_neg(chord_way(chord)), 0, INFINITY, &ends[1]))
            continue;
        for (int k = 0; k < 2; k++) {
            const double share = tissue->size / fmax(ends[k].distance, ON_SURFACE * tissue->size);
            ENS_TRY(tie_to_hit(arena, tissue, &ends[k], share, first, ties));
            total += share;
        }
    }
    for (size_t k = first; k < ties->count; k++)
        ties->at[k].weight = (float)(ties->at[k].weight / total);
    if (total > 0)
        return ENSUE_OK;
    ens_bvh_closest(&tissue->bvh, place, INFINITY, &nearest);
    return tie_to_hit(arena, tissue, &nearest, 1, first, ties);
}

// At right angles, with the first axis along the triangle's first side.
static ens_affine frame_at(const ens_v3 *points, const uint32_t corners[3],
                           const float weights[3]) {
    const ens_d3 a = to_d3(points[corners[0]]), b = to_d3(points[corners[1]]),
                 c = to_d3(points[corners[2]]);
    ens_affine frame = {d3_unit(d3_sub(b, a)), .z = d3_unit(d3_cross(d3_sub(b, a), d3_sub(c, a)))};
    frame.y = d3_cross(frame.z, frame.x);
    frame.origin = d3_madd(d3_madd(d3_scale(a, weights[0]), b, weights[1]), c, weights[2]);
    return frame;
}

ens_d3 ens_tissue_follow_outside(const ens_tissue *tissue, const ens_hit *nearest, ens_v3 place) {
    const uint32_t *corners = tissue->triangles.points[nearest->triangle];
    const ens_affine rest = frame_at(tissue->rest.points, corners, nearest->weight);
    const ens_affine posed = frame_at(tissue->posed.points, corners, nearest->weight);
    const ens_d3 gap = d3_sub(to_d3(place), rest.origin);
    return affine_point(&posed, d3(d3_dot(gap, rest.x), d3_dot(gap, rest.y), d3_dot(gap, rest.z)));
}

ens_d3 ens_tissue_follow(const ens_tissue *tissue, const ens_tie *ties, size_t count,
                         const ens_affine *view, ens_v3 place) {
    ens_d3 rest = {0}, posed = {0};
    double total = 0;
    for (const ens_tie *tie = ties; tie < ties + count; tie++) {
        rest = d3_madd(rest, to_d3(tissue->rest.points[tie->point]), tie->weight);
        posed = d3_madd(posed, to_d3(tissue->posed.points[tie->point]), tie->weight);
        total += tie->weight;
    }
    return d3_add(affine_point(view, d3_scale(posed, 1 / total)),
                  d3_madd(to_d3(place), rest, -1 / total));
}

// Asking from just inside the face tells apart surfaces that touch at rest, such as lips.
static bool find_corner(const ens_tissue *tissue, ens_v3 place, ens_v3 face_middle, ens_hit *hit) {
    const float limit = (float)(ON_SURFACE * tissue->size);
    const ens_v3 inside = v3_lerp(place, face_middle, (float)NUDGE);
    if (ens_bvh_closest(&tissue->bvh, inside, limit + v3_distance(place, inside), hit)) {
        const uint32_t *points = tissue->triangles.points[hit->triangle];
        const ens_v3 *at = tissue->rest.points;
        hit->point = ens_closest_on_triangle(place, at[points[0]], at[points[1]], at[points[2]],
                                             hit->weight);
        if (v3_distance(hit->point, place) <= limit)
            return true;
    }
    return ens_bvh_closest(&tissue->bvh, place, limit, hit);
}

static void bind_face(const ens_tissue *tissue, const ens_mesh *mesh, uint32_t face,
                      ens_blend *corners, ens_hit *point_hits) {
    ens_v3 middle = {0};
    for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++)
        middle = v3_madd(middle, mesh->points[mesh->corner_point[c]],
                         1 / (float)ens_face_size(mesh, face));
    for (uint32_t c = mesh->face_start[face]; c < mesh->face_start[face + 1]; c++) {
        ens_hit hit;
        if (!find_corner(tissue, mesh->points[mesh->corner_point[c]], middle, &hit))
            continue;
        point_hits[mesh->corner_point[c]] = hit;
        memcpy(corners[c].corner, tissue->triangles.corners[hit.triangle],
               sizeof corners[c].corner);
        memcpy(corners[c].weight, hit.weight, sizeof hit.weight);
    }
}

ensue_status ens_tissue_bind(ens_arena *arena, const ens_tissue *tissue, const ens_mesh *mesh,
                             ens_binding *binding) {
    ENS_SCRATCH(scratch);
    *binding = (ens_binding){ENS_NEW(arena, uint32_t, (size_t)mesh->point_count + 1),
                             .corners = ENS_NEW_RAW(arena, ens_blend, mesh->corner_count)};
    ens_hit *hits = ENS_NEW_RAW(&scratch, ens_hit, mesh->point_count);
    if (!binding->start || !binding->corners || !hits)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        hits[p].triangle = ENS_NONE;
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        binding->corners[c] = (ens_blend){{ENS_NONE}};
    const ens_attribute *internal = ens_mesh_find(mesh, "internal");
    for (uint32_t f = 0; f < mesh->face_count; f++)
        if (!internal || !internal->labels[f])
            bind_face(tissue, mesh, f, binding->corners, hits);
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        ENS_TRY(hits[p].triangle == ENS_NONE
                    ? ens_tissue_tie(arena, tissue, mesh->points[p], &binding->ties)
                    : tie_to_hit(arena, tissue, &hits[p], 1, binding->ties.count, &binding->ties));
        binding->start[p + 1] = (uint32_t)binding->ties.count;
    }
    return ENSUE_OK;
}

// The outside keeps the very normals that the skin and morphs give it.
static ensue_status copy_normals(ens_arena *arena, const ens_tissue *tissue,
                                 const ens_binding *binding, const ens_affine *view,
                                 ens_mesh *mesh) {
    const ens_attribute *from = ens_mesh_find(&tissue->posed, ENS_NORMAL);
    const ens_attribute *own = ens_mesh_find(mesh, ENS_NORMAL);
    if (!from || !own || from->domain == ENS_ON_FACES || own->domain != ENS_ON_CORNERS)
        return ENSUE_OK;
    ens_attribute to = *own;
    to.values = ens_copy(arena, own->values, mesh->corner_count, sizeof(ens_v3));
    if (!to.values)
        return ENSUE_NO_MEMORY;
    const ens_affine turn = affine_for_normals(view);
    for (uint32_t c = 0; c < mesh->corner_count; c++) {
        const ens_blend *blend = &binding->corners[c];
        if (blend->corner[0] == ENS_NONE)
            continue;
        ens_v3 sum = {0};
        for (int k = 0; k < 3; k++) {
            const uint32_t element = ens_element_at(&tissue->posed, from, 0, blend->corner[k]);
            sum = v3_madd(sum, ((const ens_v3 *)from->values)[element], blend->weight[k]);
        }
        if (v3_length(sum) > 0)
            ((ens_v3 *)to.values)[c] = to_v3(d3_unit(affine_vector(&turn, to_d3(sum))));
    }
    return ens_mesh_set(arena, mesh, to);
}

ensue_status ens_tissue_deform(ens_arena *arena, const ens_tissue *tissue,
                               const ens_binding *binding, const ens_affine *view, ens_mesh *mesh) {
    ens_v3 *points = ENS_NEW_RAW(arena, ens_v3, mesh->point_count);
    if (!points)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < mesh->point_count; p++)
        points[p] = to_v3(ens_tissue_follow(tissue, binding->ties.at + binding->start[p],
                                            binding->start[p + 1] - binding->start[p], view,
                                            mesh->points[p]));
    ENS_TRY(ens_mesh_reshape(arena, points, mesh));
    return copy_normals(arena, tissue, binding, view, mesh);
}
