#include "scene/deform.h"

#include "base/lanes.h"
#include "base/pool.h"
#include "base/simd.h"
#include <string.h>

enum { POINTS_A_TASK = 4096 };

static ens_v3 load_vector(const float *values) { return v3(values[0], values[1], values[2]); }

static void store_vector(ens_v3 vector, float *values) { memcpy(values, &vector, sizeof vector); }

static bool is_unit(ens_role role) { return role == ENS_ROLE_NORMAL || role == ENS_ROLE_TANGENT; }

static ensue_status morph_attribute(ens_arena *arena, const ens_attribute_morphs *morphs,
                                    uint32_t morph_count, const double *weights, ens_mesh *mesh) {
    const ens_attribute *found = ens_mesh_find(mesh, morphs->name);
    if (!found)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_attribute attribute = *found;
    const size_t width = attribute.width, count = ens_domain_size(mesh, attribute.domain);
    float *sums = ens_alloc(&scratch, morphs->row_count, width * sizeof(float));
    attribute.values = ens_alloc_raw(arena, count, width * sizeof(float));
    if (!sums || !attribute.values)
        return ENSUE_NO_MEMORY;
    for (uint32_t morph = 0; morph < morph_count; morph++)
        if (weights[morph] != 0)
            ens_offsets_add(&morphs->offsets[morph], attribute.width, (float)weights[morph], sums);
    for (size_t element = 0; element < count; element++) {
        float *value = attribute.values + element * width;
        const float *sum = sums + morphs->element_rows[element] * width;
        for (size_t k = 0; k < width; k++)
            value[k] = found->values[element * width + k] + sum[k];
        if (is_unit(attribute.role) && width >= 3)
            store_vector(v3_unit(load_vector(value)), value);
    }
    return ens_mesh_set(arena, mesh, attribute);
}

ensue_status ens_deform_by_morphs(ens_arena *arena, const ens_rigging *rigging,
                                  const double *weights, ens_mesh *mesh) {
    bool any = false;
    for (uint32_t morph = 0; morph < rigging->morph_count; morph++)
        any |= weights[morph] != 0;
    if (!any)
        return ENSUE_OK;
    mesh->points = ens_copy(arena, mesh->points, mesh->point_count, sizeof(ens_v3));
    if (!mesh->points)
        return ENSUE_NO_MEMORY;
    for (uint32_t morph = 0; morph < rigging->morph_count; morph++)
        if (weights[morph] != 0)
            ens_offsets_add(&rigging->morphs[morph].points, 3, (float)weights[morph],
                            (float *)mesh->points);
    for (uint32_t i = 0; i < rigging->morphed_attribute_count; i++)
        ENS_TRY(morph_attribute(arena, &rigging->morphed_attributes[i], rigging->morph_count,
                                weights, mesh));
    return ENSUE_OK;
}

typedef struct turned_attribute {
    const ens_attribute *from;
    float *to;
} turned_attribute;

typedef struct skin_job {
    ens_skin skin;
    const ens_frame *matrices;
    const ens_groups *point_corners;
    const ens_v3 *from;
    ens_v3 *to;
    ENS_LIST(turned_attribute) attributes;
} skin_job;

static inline ens_lanes unit(ens_lanes a) { return lanes_unit(a, a); }

static inline ens_frame blend_joints(const skin_job *job, size_t point) {
    // Half a frame, which with AVX2 is one register.
    typedef float half __attribute__((vector_size(32), aligned(16), may_alias));
    const ens_skin *skin = &job->skin;
    union {
        half halves[2];
        ens_frame frame;
    } blend = {0};
    for (uint32_t entry = skin->start[point]; entry < skin->start[point + 1]; entry++) {
        const half *joint = (const half *)&job->matrices[skin->joints[entry]];
        blend.halves[0] += joint[0] * skin->weights[entry];
        blend.halves[1] += joint[1] * skin->weights[entry];
    }
    return blend.frame;
}

static inline void turn_attribute(const skin_job *job, const turned_attribute *attribute,
                                  ens_frame m, size_t point) {
    const float *from = attribute->from->values;
    const size_t width = attribute->from->width;
    const ens_role role = attribute->from->role;
    // Normals take the cofactors, which keep them at right angles to a stretched surface.
    if (role == ENS_ROLE_NORMAL)
        m = (ens_frame){lanes_cross(m.y, m.z), lanes_cross(m.z, m.x), lanes_cross(m.x, m.y)};

    const uint32_t own = (uint32_t)point, *element = &own, *end = element + 1;
    if (attribute->from->domain == ENS_ON_CORNERS) {
        element = job->point_corners->items + job->point_corners->start[point];
        end = job->point_corners->items + job->point_corners->start[point + 1];
    }
    // Away from creases a point's corners agree, and one result serves them all.
    ens_lanes turned = {0};
    for (ens_v3 last = v3(0, 0, 0); element < end; element++) {
        const ens_v3 vector = load_vector(from + *element * width);
        if (!v3_equal(vector, last))
            turned = is_unit(role) ? unit(frame_vector(&m, vector)) : frame_vector(&m, vector);
        last = vector;
        memcpy(attribute->to + *element * width, &turned, sizeof(ens_v3));
    }
}

ENS_VECTORIZED_WHOLE static ensue_status skin_points(void *user, size_t begin, size_t end) {
    const skin_job job = *(const skin_job *)user;
    for (size_t point = begin; point < end; point++) {
        const ens_frame m = blend_joints(&job, point);
        job.to[point] = lanes_v3(frame_point(&m, job.from[point]));
        for (size_t i = 0; i < job.attributes.count; i++)
            turn_attribute(&job, &job.attributes.at[i], m, point);
    }
    return ENSUE_OK;
}

static bool turns_with_skin(const ens_attribute *attribute) {
    return (is_unit(attribute->role) || attribute->role == ENS_ROLE_VECTOR) &&
           (attribute->domain == ENS_ON_POINTS || attribute->domain == ENS_ON_CORNERS);
}

ensue_status ens_deform_by_skin(ensue_context *context, ens_arena *arena, const ens_skin *skin,
                                const ens_affine *transforms, const ens_groups *point_corners,
                                ens_mesh *mesh) {
    ENS_SCRATCH(scratch);
    const ens_mesh from = *mesh;
    ens_frame *matrices = ENS_NEW_RAW(&scratch, ens_frame, skin->joint_count);
    mesh->points = ENS_NEW_RAW(arena, ens_v3, from.point_count);
    if (!matrices || !mesh->points)
        return ENSUE_NO_MEMORY;
    for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
        const ens_affine *m = &transforms[joint];
        matrices[joint] = (ens_frame){lanes(to_v3(m->x)), lanes(to_v3(m->y)), lanes(to_v3(m->z)),
                                      lanes(to_v3(m->origin))};
    }

    skin_job job = {*skin, matrices, point_corners, from.points, mesh->points};
    for (uint32_t i = 0; i < from.attribute_count; i++) {
        ens_attribute attribute = from.attributes[i];
        if (!turns_with_skin(&attribute))
            continue;
        const size_t count = (size_t)ens_domain_size(&from, attribute.domain) * attribute.width;
        // A tangent's fourth value stays as it is.
        attribute.values = attribute.width > 3
                               ? ens_copy(arena, attribute.values, count, sizeof(float))
                               : ENS_NEW_RAW(arena, float, count);
        if (!attribute.values)
            return ENSUE_NO_MEMORY;
        ENS_TRY(ENS_PUSH(&scratch, job.attributes,
                         (turned_attribute){&from.attributes[i], attribute.values}));
        ENS_TRY(ens_mesh_set(arena, mesh, attribute));
    }
    return ens_parallel_for(context, from.point_count, POINTS_A_TASK, skin_points, &job);
}
