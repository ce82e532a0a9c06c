#include "scene/deform.h"

#include "base/pool.h"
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

// x, y, z and a spare, so that each step of skinning is one instruction.
typedef float lanes __attribute__((vector_size(16)));

typedef struct joint_matrix {
    lanes x, y, z, origin;
} joint_matrix;

typedef struct turned_attribute {
    const ens_attribute *from;
    float *to;
} turned_attribute;

typedef struct skin_job {
    const ens_skin *skin;
    const joint_matrix *matrices;
    const ens_groups *point_corners;
    const ens_v3 *from;
    ens_v3 *to;
    ENS_LIST(turned_attribute) attributes;
} skin_job;

static lanes to_lanes(ens_d3 v) { return (lanes){(float)v.x, (float)v.y, (float)v.z}; }

static inline lanes rolled(lanes a) { return (lanes){a[1], a[2], a[0], a[3]}; }

static inline lanes cross(lanes a, lanes b) { return rolled(a * rolled(b) - rolled(a) * b); }

static inline lanes combine(const joint_matrix *m, ens_v3 by) {
    return m->x * by.x + m->y * by.y + m->z * by.z;
}

static inline lanes unit(lanes a) {
    const lanes squares = a * a;
    const float length = sqrtf(squares[0] + squares[1] + squares[2]);
    return length > 0 ? a / length : a;
}

static joint_matrix blend_joints(const skin_job *job, size_t point) {
    const ens_skin *skin = job->skin;
    joint_matrix blend = {{0}};
    for (uint32_t entry = skin->start[point]; entry < skin->start[point + 1]; entry++) {
        const joint_matrix *joint = &job->matrices[skin->joints[entry]];
        const float weight = skin->weights[entry];
        blend.x += joint->x * weight;
        blend.y += joint->y * weight;
        blend.z += joint->z * weight;
        blend.origin += joint->origin * weight;
    }
    return blend;
}

static inline void turn_attribute(const skin_job *job, const turned_attribute *attribute,
                                  joint_matrix m, size_t point) {
    const float *from = attribute->from->values;
    const size_t width = attribute->from->width;
    const ens_role role = attribute->from->role;
    // Normals take the cofactors, which keep them at right angles to a stretched surface.
    if (role == ENS_ROLE_NORMAL)
        m = (joint_matrix){cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)};

    const uint32_t own = (uint32_t)point, *element = &own, *end = element + 1;
    if (attribute->from->domain == ENS_ON_CORNERS) {
        element = job->point_corners->items + job->point_corners->start[point];
        end = job->point_corners->items + job->point_corners->start[point + 1];
    }
    // Away from creases a point's corners agree, and one result serves them all.
    lanes turned = {0};
    for (ens_v3 last = v3(0, 0, 0); element < end; element++) {
        const ens_v3 vector = load_vector(from + *element * width);
        if (!v3_equal(vector, last))
            turned = is_unit(role) ? unit(combine(&m, vector)) : combine(&m, vector);
        last = vector;
        memcpy(attribute->to + *element * width, &turned, sizeof(ens_v3));
    }
}

static ensue_status skin_points(void *user, size_t begin, size_t end) {
    const skin_job *job = user;
    for (size_t point = begin; point < end; point++) {
        const joint_matrix m = blend_joints(job, point);
        const lanes moved = combine(&m, job->from[point]) + m.origin;
        job->to[point] = v3(moved[0], moved[1], moved[2]);
        for (size_t i = 0; i < job->attributes.count; i++)
            turn_attribute(job, &job->attributes.at[i], m, point);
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
    joint_matrix *matrices = ENS_NEW_RAW(&scratch, joint_matrix, skin->joint_count);
    mesh->points = ENS_NEW_RAW(arena, ens_v3, from.point_count);
    if (!matrices || !mesh->points)
        return ENSUE_NO_MEMORY;
    for (uint32_t joint = 0; joint < skin->joint_count; joint++) {
        const ens_affine *m = &transforms[joint];
        matrices[joint] =
            (joint_matrix){to_lanes(m->x), to_lanes(m->y), to_lanes(m->z), to_lanes(m->origin)};
    }

    skin_job job = {skin, matrices, point_corners, from.points, mesh->points};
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
