#include "geometry/smoothing.h"

#include "base/pool.h"
#include "geometry/wedges.h"

enum { GRAIN = 8192 };

ensue_status ens_smoothing_create(ens_arena *arena, const ens_mesh *mesh, const void *keys,
                                  size_t size, ens_smoothing *smoothing) {
    ENS_SCRATCH(scratch);
    ens_wedges wedges = {.count = mesh->point_count, .of_corner = mesh->corner_point};
    if (keys)
        ENS_TRY(ens_wedges_find(arena, mesh, keys, size, &wedges));
    ens_release(arena, wedges.first_corner);
    smoothing->of_corner = keys ? wedges.of_corner : NULL;

    const uint32_t *corner_face = ens_corner_faces(&scratch, mesh);
    if (!corner_face)
        return ENSUE_NO_MEMORY;
    ens_groups *faces = &smoothing->faces;
    ENS_TRY(ens_group_by(arena, wedges.of_corner, mesh->corner_count, wedges.count, faces));
    for (uint32_t i = 0; i < mesh->corner_count; i++)
        faces->items[i] = corner_face[faces->items[i]];
    return ENSUE_OK;
}

typedef struct shading {
    const ens_mesh *mesh;
    const ens_smoothing *smoothing;
    ens_v3 *of_face, *of_wedge, *of_corner;
} shading;

static ensue_status measure_faces(void *user, size_t begin, size_t end) {
    const shading *job = user;
    const ens_mesh *mesh = job->mesh;
    for (size_t face = begin; face < end; face++) {
        const uint32_t *corners = mesh->corner_point + mesh->face_start[face];
        const uint32_t size = ens_face_size(mesh, face);
        const ens_v3 hub = mesh->points[corners[0]];
        ens_v3 area = {0};
        for (uint32_t i = 2; i < size; i++)
            area = v3_add(area, v3_cross(v3_sub(mesh->points[corners[i - 1]], hub),
                                         v3_sub(mesh->points[corners[i]], hub)));
        job->of_face[face] = area;
    }
    return ENSUE_OK;
}

static ensue_status sum_wedges(void *user, size_t begin, size_t end) {
    const shading *job = user;
    const ens_groups *faces = &job->smoothing->faces;
    for (size_t wedge = begin; wedge < end; wedge++) {
        ens_d3 sum = {0};
        for (uint32_t i = faces->start[wedge]; i < faces->start[wedge + 1]; i++)
            sum = d3_add(sum, to_d3(job->of_face[faces->items[i]]));
        const double length = d3_length(sum);
        job->of_wedge[wedge] = isnormal(length) ? to_v3(d3_scale(sum, 1 / length)) : v3(0, 1, 0);
    }
    return ENSUE_OK;
}

static ensue_status spread_to_corners(void *user, size_t begin, size_t end) {
    const shading *job = user;
    for (size_t corner = begin; corner < end; corner++)
        job->of_corner[corner] = job->of_wedge[job->smoothing->of_corner[corner]];
    return ENSUE_OK;
}

ensue_status ens_smoothing_apply(ensue_context *context, ens_arena *arena,
                                 const ens_smoothing *smoothing, ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const bool split = smoothing->of_corner != NULL;
    shading job = {mesh, smoothing, ENS_NEW_RAW(&scratch, ens_v3, mesh->face_count),
                   ENS_NEW_RAW(split ? &scratch : arena, ens_v3, smoothing->faces.count),
                   split ? ENS_NEW_RAW(arena, ens_v3, mesh->corner_count) : NULL};
    if (!job.of_face || !job.of_wedge || (split && !job.of_corner))
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_parallel_for(context, mesh->face_count, GRAIN, measure_faces, &job));
    ENS_TRY(ens_parallel_for(context, smoothing->faces.count, GRAIN, sum_wedges, &job));
    if (split)
        ENS_TRY(ens_parallel_for(context, mesh->corner_count, GRAIN, spread_to_corners, &job));
    return ens_mesh_set(arena, mesh,
                        (ens_attribute){ENS_NORMAL, split ? ENS_ON_CORNERS : ENS_ON_POINTS,
                                        ENS_ROLE_NORMAL, 3,
                                        .values = (float *)(split ? job.of_corner : job.of_wedge)});
}
