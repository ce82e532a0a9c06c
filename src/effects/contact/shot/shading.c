#include "effects/contact/shot/shading.h"

#include "base/pool.h"
#include <stdatomic.h>
#include <string.h>

ensue_status ens_contact_shading_create(ens_arena *arena, const ens_mesh *mesh,
                                        ens_contact_shading *shading) {
    *shading = (ens_contact_shading){0};
    if (!ens_mesh_find(mesh, ENS_NORMAL))
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    uint32_t *keys = ENS_NEW_RAW(&scratch, uint32_t, mesh->corner_count);
    shading->weld = ens_coincident_points(arena, mesh->points, mesh->point_count);
    const uint32_t *corner_face = ens_corner_faces(&scratch, mesh);
    shading->wings = ENS_NEW_RAW(arena, ens_edge, mesh->corner_count);
    if (!keys || !corner_face || !shading->weld || !shading->wings)
        return ENSUE_NO_MEMORY;
    for (uint32_t c = 0; c < mesh->corner_count; c++)
        keys[c] = shading->weld[mesh->corner_point[c]];
    ENS_TRY(ens_group_by(arena, keys, mesh->corner_count, mesh->point_count, &shading->corners));
    for (uint32_t i = 0; i < mesh->corner_count; i++) {
        const uint32_t corner = shading->corners.items[i], face = corner_face[corner];
        const uint32_t before =
            corner > mesh->face_start[face] ? corner : mesh->face_start[face + 1];
        shading->wings[i] = (ens_edge){mesh->corner_point[ens_next_corner(mesh, face, corner)],
                                       mesh->corner_point[before - 1]};
    }

    for (uint32_t p = 0; p < mesh->point_count; p++)
        shading->is_split |= shading->weld[p] != p;
    return ENSUE_OK;
}

typedef struct shader {
    const ens_contact_shading *shading;
    const ens_mesh *mesh;
    const ens_v3 *before;
    atomic_bool *is_tilted; // of each welded point: it or a neighbour has moved
    // Normals, then tangents if there are any.
    ens_attribute from[2], to[2];
    int attribute_count;
    bool is_smooth; // each point has one normal, and stands alone
} shader;

static ens_v3 *element(const ens_attribute *attribute, uint32_t point, uint32_t corner) {
    const size_t at = attribute->domain == ENS_ON_POINTS ? point : corner;
    return (ens_v3 *)(attribute->values + at * attribute->width);
}

// The faces' normals before and after, summed over some corners.
typedef struct tilt {
    ens_v3 from, to;
} tilt;

static inline void add_corner(const shader *work, uint32_t point, ens_edge wing, tilt *sum) {
    const ens_v3 *before = work->before, *after = work->mesh->points;
    sum->from = v3_add(sum->from, v3_cross(v3_sub(before[wing.a], before[point]),
                                           v3_sub(before[wing.b], before[point])));
    sum->to = v3_add(sum->to, v3_cross(v3_sub(after[wing.a], after[point]),
                                       v3_sub(after[wing.b], after[point])));
}

static ens_v3 unit(ens_v3 a) {
    const double length = d3_length(to_d3(a)); // its square can be too small for a float
    return length > 0 ? to_v3(d3_scale(to_d3(a), 1 / length)) : a;
}

// By the least rotation that takes one unit vector to another.
static ens_v3 turn(ens_v3 vector, ens_v3 from, ens_v3 to) {
    const ens_v3 axis = v3_cross(from, to), swing = v3_cross(axis, vector);
    const float cosine = v3_dot(from, to);
    if (cosine < -0.999f)
        return v3_neg(vector);
    return v3_unit(v3_madd(v3_add(vector, swing), v3_cross(axis, swing), 1 / (1 + cosine)));
}

static void turn_corner(const shader *work, uint32_t point, uint32_t corner, tilt sum) {
    const ens_v3 from = unit(sum.from), to = unit(sum.to);
    for (int a = 0; a < work->attribute_count; a++)
        *element(&work->to[a], point, corner) =
            turn(*element(&work->from[a], point, corner), from, to);
}

// The corners that share a normal turn as the mean of their faces does.
static void shade_corners(const shader *work, uint32_t first, uint32_t end) {
    const uint32_t *corners = work->shading->corners.items,
                   *corner_point = work->mesh->corner_point;
    ens_v3 normal = {NAN, NAN, NAN};
    tilt sum = {0};
    for (uint32_t i = first; i < end; i++) {
        const ens_v3 own = *element(&work->from[0], corner_point[corners[i]], corners[i]);
        if (!v3_equal(own, normal)) {
            normal = own;
            sum = (tilt){0};
            for (uint32_t j = first; j < end; j++)
                if (v3_dot(*element(&work->from[0], corner_point[corners[j]], corners[j]), own) >
                    0.9999f)
                    add_corner(work, corner_point[corners[j]], work->shading->wings[j], &sum);
        }
        turn_corner(work, corner_point[corners[i]], corners[i], sum);
    }
}

static ensue_status shade_points(void *user, size_t begin, size_t end) {
    const shader *work = user;
    for (uint32_t point = (uint32_t)begin; point < end; point++) {
        if (!atomic_load_explicit(&work->is_tilted[point], memory_order_relaxed))
            continue;
        const uint32_t *start = &work->shading->corners.start[point];
        if (!work->is_smooth) {
            shade_corners(work, start[0], start[1]);
            continue;
        }
        tilt sum = {0};
        for (uint32_t j = start[0]; j < start[1]; j++)
            add_corner(work, point, work->shading->wings[j], &sum);
        turn_corner(work, point, ENS_NONE, sum);
    }
    return ENSUE_OK;
}

static void mark_tilted(const shader *work, uint32_t point) {
    atomic_store_explicit(&work->is_tilted[work->shading->weld[point]], true, memory_order_relaxed);
}

static void mark_round(const shader *work, uint32_t point) {
    const ens_contact_shading *shading = work->shading;
    const uint32_t *start = &shading->corners.start[shading->weld[point]];
    mark_tilted(work, point);
    for (uint32_t i = start[0]; i < start[1]; i++) {
        mark_tilted(work, shading->wings[i].a);
        mark_tilted(work, shading->wings[i].b);
    }
}

static ensue_status find_tilted(void *user, size_t begin, size_t end) {
    enum { RUN = 64 }; // most have no move, which is quicker to tell at once
    const shader *work = user;
    const ens_v3 *before = work->before, *after = work->mesh->points;
    for (size_t first = begin; first < end; first += RUN) {
        const size_t count = end - first < RUN ? end - first : RUN;
        if (memcmp(before + first, after + first, count * sizeof *before) == 0)
            continue;
        for (size_t p = first; p < first + count; p++)
            if (!v3_equal(before[p], after[p]))
                mark_round(work, (uint32_t)p);
    }
    return ENSUE_OK;
}

ensue_status ens_contact_shade(ensue_context *context, ens_arena *arena,
                               const ens_contact_shading *shading, const ens_v3 *before,
                               ens_mesh *mesh) {
    static const char *const NAMES[] = {ENS_NORMAL, ENS_TANGENT};
    shader work = {shading, mesh, before, .is_smooth = !shading->is_split};
    for (int a = 0; a < 2 && shading->weld; a++) {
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
        work.is_smooth &= own->domain == ENS_ON_POINTS;
    }
    if (work.attribute_count == 0)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    work.is_tilted = ENS_NEW(&scratch, atomic_bool, mesh->point_count);
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_parallel_for(context, mesh->point_count, 4096, find_tilted, &work));
    return ens_parallel_for(context, mesh->point_count, 2048, shade_points, &work);
}
