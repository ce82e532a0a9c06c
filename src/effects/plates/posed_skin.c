#include "effects/plates/posed_skin.h"

#include "base/pool.h"

enum { GRAIN = 4096 };

// Where less than this of a point's area at rest still faces one way, its normal cannot be trusted,
// and shrinks.
static const float CRUSHED = 0.4f;

typedef struct posing {
    ens_posed_skin *surface;
    const ens_v3 *points;
} posing;

static inline ens_lanes area_vector(const ens_v3 *points, const uint32_t *corners, uint32_t count) {
    const ens_lanes first = lanes(points[corners[0]]);
    if (count == 3)
        return lanes_cross(lanes(points[corners[1]]) - first, lanes(points[corners[2]]) - first) *
               0.5f;
    if (count == 4)
        return lanes_cross(lanes(points[corners[2]]) - first,
                           lanes(points[corners[3]]) - lanes(points[corners[1]])) *
               0.5f;
    ens_lanes sum = {0};
    for (uint32_t i = 2; i < count; i++)
        sum +=
            lanes_cross(lanes(points[corners[i - 1]]) - first, lanes(points[corners[i]]) - first);
    return sum * 0.5f;
}

ENS_VECTORIZED_WHOLE static ensue_status measure_faces(void *user, size_t begin, size_t end) {
    const posing *pose = user;
    const ens_mesh mesh = pose->surface->mesh;
    const ens_v3 *points = pose->points;
    ens_lanes *faces = pose->surface->faces;
    float total = 0;
    for (size_t f = begin; f < end; f++) {
        const ens_lanes face = area_vector(points, &mesh.corner_point[mesh.face_start[f]],
                                           ens_face_size(&mesh, (uint32_t)f));
        const float area = lanes_length(face);
        total += area;
        faces[f] = __builtin_shufflevector(face, lanes_all(area), 0, 1, 2, 4);
    }
    return isfinite(total) ? ENSUE_OK : ENSUE_BAD_INPUT;
}

static inline ens_lanes fan_sum(const ens_posed_skin *surface, size_t point) {
    ens_lanes sum = {0};
    for (uint32_t i = surface->fan_start[point]; i < surface->fan_start[point + 1]; i++)
        sum += surface->faces[surface->fans[i].face] * surface->fans[i].weight;
    return __builtin_shufflevector(sum, (ens_lanes){0}, 0, 1, 2, 4);
}

ENS_VECTORIZED_WHOLE static ensue_status place_spots(void *user, size_t begin, size_t end) {
    const posing *pose = user;
    const ens_posed_skin surface = *pose->surface;
    for (size_t p = begin; p < end; p++) {
        const ens_lanes sum = fan_sum(&surface, p);
        const ens_lanes normal = sum / most(lanes_length(sum), CRUSHED);
        const float raise = surface.raise ? surface.raise[p] : 0;
        surface.spots[p] = (ens_spot){lanes(pose->points[p]) + normal * raise, normal};
    }
    return ENSUE_OK;
}

ensue_status ens_posed_skin_move(ensue_context *context, ens_posed_skin *surface,
                                 const ens_v3 *points) {
    posing pose = {surface, points};
    ENS_TRY(ens_parallel_for(context, surface->mesh.face_count, GRAIN, measure_faces, &pose));
    return ens_parallel_for(context, surface->mesh.point_count, GRAIN, place_spots, &pose);
}

static float fan_weight(const ens_mesh *mesh, uint32_t face, uint32_t corner) {
    const uint32_t first = mesh->face_start[face], size = ens_face_size(mesh, face);
    const uint32_t *points = &mesh->corner_point[first], i = corner - first;
    const ens_v3 here = mesh->points[points[i]];
    const ens_d3 before = to_d3(v3_sub(mesh->points[points[(i + size - 1) % size]], here));
    const ens_d3 after = to_d3(v3_sub(mesh->points[points[(i + 1) % size]], here));
    const double angle = atan2(d3_length(d3_cross(before, after)), d3_dot(before, after));
    // A sliver that opens later must not outweigh its neighbours.
    const double sliver = 0.01 * (d3_dot(before, before) + d3_dot(after, after));
    const double area = fmax(lanes_length(area_vector(mesh->points, points, size)), sliver);
    return area > 0 ? (float)(angle / area) : 0;
}

ensue_status ens_posed_skin_create(ensue_context *context, ens_arena *arena, const ens_mesh *mesh,
                                   const float *raise, ens_posed_skin *surface) {
    ENS_SCRATCH(scratch);
    ens_groups corners;
    ENS_TRY(
        ens_group_by(arena, mesh->corner_point, mesh->corner_count, mesh->point_count, &corners));
    *surface = (ens_posed_skin){.mesh = *mesh,
                                .fan_start = corners.start,
                                .fans = ENS_NEW_RAW(arena, ens_fan_face, mesh->corner_count),
                                .raise = raise,
                                .spots = ENS_NEW_RAW(arena, ens_spot, mesh->point_count),
                                .faces = ENS_NEW_RAW(arena, ens_lanes, mesh->face_count)};
    const uint32_t *faces = ens_corner_faces(&scratch, mesh);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t i = 0; i < mesh->corner_count; i++) {
        const uint32_t corner = corners.items[i];
        surface->fans[i] = (ens_fan_face){faces[corner], fan_weight(mesh, faces[corner], corner)};
    }
    ens_release(arena, corners.items);
    ENS_TRY(ens_parallel_for(context, mesh->face_count, GRAIN, measure_faces,
                             &(posing){surface, mesh->points}));
    for (uint32_t p = 0; p < mesh->point_count; p++) {
        const float length = lanes_length(fan_sum(surface, p));
        for (uint32_t i = surface->fan_start[p]; length > 0 && i < surface->fan_start[p + 1]; i++)
            surface->fans[i].weight /= length;
    }
    return ens_posed_skin_move(context, surface, mesh->points);
}
