#include "effects/contact/shot/shading.h"

#include "base/pool.h"
#include <string.h>

ensue_status ens_contact_shading_create(ens_arena *arena, const ens_mesh *mesh,
                                        ens_contact_shading *shading) {
    *shading = (ens_contact_shading){0};
    if (!ens_mesh_find(mesh, ENS_NORMAL))
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    uint32_t *keys = ENS_NEW_RAW(&scratch, uint32_t, mesh->corner_count);
    shading->weld = ens_coincident_points(arena, mesh->points, mesh->point_count);
    shading->corner_face = ens_corner_faces(arena, mesh);
    if (!keys || !shading->weld || !shading->corner_face)
        return ENSUE_NO_MEMORY;
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        keys[c] = shading->weld[mesh->corner_point[c]];
    return ens_group_by(arena, keys, mesh->corner_count, mesh->point_count, &shading->corners);
}

typedef struct shader {
    const ens_contact_shading *shading;
    const ens_mesh *mesh;
    const ens_v3 *before;
    ens_indices points;
    // Normals, then tangents if there are any.
    ens_attribute from[2], to[2];
    int attribute_count;
} shader;

static ens_v3 *element(const shader *work, const ens_attribute *attribute, uint32_t corner) {
    const uint32_t at =
        ens_element_at(work->mesh, attribute, work->shading->corner_face[corner], corner);
    return (ens_v3 *)(attribute->values + (size_t)at * attribute->width);
}

static ens_v3 face_normal(const ens_mesh *mesh, const ens_v3 *points, uint32_t face) {
    const uint32_t *corners = mesh->corner_point + mesh->face_start[face],
                   size = ens_face_size(mesh, face);
    ens_v3 sum = {0};
    for (uint32_t i = 2; i < size; i++)
        sum = v3_add(sum, v3_cross(v3_sub(points[corners[i - 1]], points[corners[0]]),
                                   v3_sub(points[corners[i]], points[corners[0]])));
    return sum;
}

// By the least rotation that takes one unit vector to another.
static ens_v3 turn(ens_v3 vector, ens_v3 from, ens_v3 to) {
    const ens_v3 axis = v3_cross(from, to), swing = v3_cross(axis, vector);
    const float cosine = v3_dot(from, to);
    if (cosine < -0.999f)
        return v3_neg(vector);
    return v3_unit(v3_madd(v3_add(vector, swing), v3_cross(axis, swing), 1 / (1 + cosine)));
}

// The corners that share a normal turn as the mean of their faces does.
static void shade_point(const shader *work, const uint32_t *corners, uint32_t count) {
    ens_v3 normal = {NAN, NAN, NAN}, from = {0}, to = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!v3_equal(*element(work, &work->from[0], corners[i]), normal)) {
            normal = *element(work, &work->from[0], corners[i]);
            from = to = v3(0, 0, 0);
            for (uint32_t j = 0; j < count; j++) {
                if (v3_dot(*element(work, &work->from[0], corners[j]), normal) < 0.9999f)
                    continue;
                const uint32_t face = work->shading->corner_face[corners[j]];
                from = v3_add(from, face_normal(work->mesh, work->before, face));
                to = v3_add(to, face_normal(work->mesh, work->mesh->points, face));
            }
            from = to_v3(d3_unit(to_d3(from)));
            to = to_v3(d3_unit(to_d3(to)));
        }
        for (int a = 0; a < work->attribute_count; a++)
            *element(work, &work->to[a], corners[i]) =
                turn(*element(work, &work->from[a], corners[i]), from, to);
    }
}

static ensue_status shade_points(void *user, size_t begin, size_t end) {
    const shader *work = user;
    const ens_groups *corners = &work->shading->corners;
    for (size_t i = begin; i < end; i++) {
        const uint32_t *start = &corners->start[work->points.at[i]];
        shade_point(work, corners->items + start[0], start[1] - start[0]);
    }
    return ENSUE_OK;
}

// The welded points of every face that has a moved point.
static ensue_status list_points(ens_arena *arena, const ens_indices *moved, shader *work) {
    const ens_contact_shading *shading = work->shading;
    const ens_mesh *mesh = work->mesh;
    bool *listed = ENS_NEW(arena, bool, mesh->point_count),
         *visited = ENS_NEW(arena, bool, mesh->face_count);
    ENS_TRY(ens_arena_status(arena));
    for (size_t m = 0; m < moved->count; m++) {
        const uint32_t *start = &shading->corners.start[shading->weld[moved->at[m]]];
        for (uint32_t i = start[0]; i < start[1]; i++) {
            const uint32_t face = shading->corner_face[shading->corners.items[i]];
            for (uint32_t c = mesh->face_start[face];
                 !visited[face] && c < mesh->face_start[face + 1]; c++) {
                const uint32_t point = shading->weld[mesh->corner_point[c]];
                if (!listed[point])
                    ENS_TRY(ENS_PUSH(arena, work->points, point));
                listed[point] = true;
            }
            visited[face] = true;
        }
    }
    return ENSUE_OK;
}

ensue_status ens_contact_shade(ensue_context *context, ens_arena *arena,
                               const ens_contact_shading *shading, const ens_v3 *before,
                               const ens_indices *moved, ens_mesh *mesh) {
    static const char *const NAMES[] = {ENS_NORMAL, ENS_TANGENT};
    shader work = {shading, mesh, before};
    for (int a = 0; a < 2 && shading->weld && moved->count; a++) {
        const ens_attribute *own = ens_mesh_find(mesh, NAMES[a]);
        if (!own || own->width < 3 ||
            (own->domain != ENS_ON_POINTS && own->domain != ENS_ON_CORNERS))
            break;
        work.from[a] = work.to[a] = *own;
        work.to[a].values = ens_copy(arena, own->values, ens_domain_size(mesh, own->domain),
                                     own->width * sizeof(float));
        ENS_TRY(ens_arena_status(arena));
        ENS_TRY(ens_mesh_set(arena, mesh, work.to[a]));
        work.attribute_count++;
    }
    if (work.attribute_count == 0)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ENS_TRY(list_points(&scratch, moved, &work));
    return ens_parallel_for(context, work.points.count, 512, shade_points, &work);
}
