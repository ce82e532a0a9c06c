#include "scene/between.h"

// In samples: far more than a time's rounding, and far less than any real offset.
#define ON_SAMPLE 1e-6

ens_interval ens_interval_at(double position, size_t sample_count) {
    if (!(position > 0))
        return (ens_interval){0, 0};
    position = fmin(position, (double)(sample_count - 1));
    if (fabs(position - round(position)) < ON_SAMPLE)
        position = round(position);
    return (ens_interval){(size_t)position, position - floor(position)};
}

static float *blend_floats(ens_arena *arena, const float *a, const float *b, size_t count,
                           float share) {
    float *values = ENS_NEW_RAW(arena, float, count);
    for (size_t i = 0; values && i < count; i++)
        values[i] = a[i] + (b[i] - a[i]) * share;
    return values;
}

static ensue_status blend_attribute(ens_arena *arena, const ens_attribute *next, size_t count,
                                    float share, ens_attribute *attribute) {
    const size_t width = attribute->width;
    const float *before = attribute->values;
    float *values = blend_floats(arena, before, next->values, count * width, share);
    if (!values)
        return ENSUE_NO_MEMORY;
    attribute->values = values;
    if (attribute->role != ENS_ROLE_NORMAL && attribute->role != ENS_ROLE_TANGENT)
        return ENSUE_OK;
    for (size_t i = 0; i < count; i++) {
        ens_v3 *direction = (ens_v3 *)(values + i * width);
        const bool cancelled = v3_length(*direction) == 0;
        *direction = cancelled ? *(const ens_v3 *)(before + i * width) : v3_unit(*direction);
        if (attribute->role == ENS_ROLE_TANGENT)
            values[i * width + 3] = before[i * width + 3];
    }
    return ENSUE_OK;
}

static ensue_status blend_pose(ens_arena *arena, const ens_pose *next, double share,
                               ens_pose *pose) {
    if (!pose->visible || !next->visible)
        return ENSUE_OK;
    if (!affine_equal(&pose->to_world, &next->to_world))
        pose->to_world = affine_blend(&pose->to_world, &next->to_world, share);

    ens_mesh *mesh = &pose->mesh;
    if (mesh->points != next->mesh.points) {
        mesh->points = (ens_v3 *)blend_floats(arena, (const float *)mesh->points,
                                              (const float *)next->mesh.points,
                                              (size_t)mesh->point_count * 3, (float)share);
        if (!mesh->points)
            return ENSUE_NO_MEMORY;
    }
    for (uint32_t i = 0; i < mesh->attribute_count; i++) {
        ens_attribute attribute = mesh->attributes[i];
        const ens_attribute *later = ens_mesh_find(&next->mesh, attribute.name);
        const uint32_t count = ens_domain_size(mesh, attribute.domain);
        if (!later || later->values == attribute.values || attribute.role == ENS_ROLE_LABEL ||
            later->role != attribute.role || later->domain != attribute.domain ||
            later->width != attribute.width || ens_domain_size(&next->mesh, later->domain) != count)
            continue;
        ENS_TRY(blend_attribute(arena, later, count, (float)share, &attribute));
        ENS_TRY(ens_mesh_set(arena, mesh, attribute));
    }
    return ENSUE_OK;
}

const float *ens_point_field(const ens_mesh *mesh, const char *name) {
    const ens_attribute *field = ens_mesh_find(mesh, name);
    const bool usable = field && field->domain == ENS_ON_POINTS && field->role == ENS_ROLE_VALUE &&
                        field->width == 1;
    return usable ? field->values : NULL;
}

ensue_status ens_pose_drift(ens_arena *arena, double seconds, ens_pose *pose) {
    ens_mesh *mesh = &pose->mesh;
    const float *vx = ens_point_field(mesh, "vx"), *vy = ens_point_field(mesh, "vy"),
                *vz = ens_point_field(mesh, "vz");
    ens_affine to_object;
    if (seconds == 0 || !vx || !vy || !vz || !affine_invert(&pose->to_world, &to_object))
        return ENSUE_OK;
    ens_v3 *points = ENS_NEW_RAW(arena, ens_v3, mesh->point_count);
    if (!points)
        return ENSUE_NO_MEMORY;
    for (uint32_t i = 0; i < mesh->point_count; i++) {
        const ens_d3 velocity = affine_vector(&to_object, d3(vx[i], vy[i], vz[i]));
        points[i] = to_v3(d3_madd(to_d3(mesh->points[i]), velocity, seconds));
    }
    mesh->points = points;
    return ENSUE_OK;
}

ensue_status ens_pose_between(ensue_context *context, const ens_object *object,
                              ens_sample_loader load, ens_sample_pair pair, ens_arena *arena,
                              ens_pose *pose) {
    if (object->motion == ENS_CHANGING) {
        const int later = pair.share > 0.5;
        ENS_TRY(load(context, object, later ? pair.after : pair.before, arena, pose));
        return ens_pose_drift(arena, (pair.share - later) * pair.step, pose);
    }
    ens_pose next = *pose;
    ENS_TRY(load(context, object, pair.before, arena, pose));
    if (pair.share == 0)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ENS_TRY(load(context, object, pair.after, &scratch, &next));
    return blend_pose(arena, &next, pair.share, pose);
}

ensue_status ens_pose_from_samples(ensue_context *context, const ens_object *object,
                                   const ens_shot *shot, ens_sample_loader load, double time,
                                   ens_arena *arena, ens_pose *pose) {
    const ens_interval at = ens_interval_at((time * shot->fps - shot->first) * shot->samples,
                                            ens_shot_sample_count(shot));
    const ens_sample_pair pair = {at.sample, at.sample + 1, at.share,
                                  1 / (shot->fps * shot->samples)};
    return ens_pose_between(context, object, load, pair, arena, pose);
}
