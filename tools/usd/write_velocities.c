// The velocities by which renderers blur a mesh.
#include "scene/between.h"
#include "writer.h"
#include <string.h>

// From the samples on either side. One in which nothing has moved lies beyond the animation's end.
static ensue_status measure_velocities(const usd_writer *writer, const ens_object *object,
                                       double time, const ens_mesh *mesh, ens_v3 *velocities) {
    ENS_SCRATCH(scratch);
    const double step = 1 / (writer->shot->fps * writer->shot->samples);
    const ens_v3 *ends[2];
    int steps = 0;
    for (int side = 0; side < 2; side++) {
        ens_pose pose;
        ENS_TRY(ens_object_pose(writer->context, object, time + (side ? step : -step), &scratch,
                                &pose));
        const bool counts = pose.visible && memcmp(pose.mesh.points, mesh->points,
                                                   mesh->point_count * sizeof *mesh->points) != 0;
        ends[side] = counts ? pose.mesh.points : mesh->points;
        steps += counts;
    }
    for (uint32_t p = 0; steps && p < mesh->point_count; p++)
        velocities[p] = v3_scale(v3_sub(ends[1][p], ends[0][p]), (float)(1 / (steps * step)));
    return ENSUE_OK;
}

ensue_status usd_find_velocities(const usd_writer *writer, const ens_object *object, double time,
                                 const ens_pose *pose, ens_arena *arena, ens_v3 **found) {
    const ens_mesh *mesh = &pose->mesh;
    const float *vx = ens_point_field(mesh, "vx"), *vy = ens_point_field(mesh, "vy"),
                *vz = ens_point_field(mesh, "vz");
    const bool changes = object->motion == ENS_CHANGING;
    if (changes && !(vx && vy && vz))
        return ENSUE_OK;
    ens_v3 *velocities = *found = ENS_NEW(arena, ens_v3, mesh->point_count);
    if (!velocities)
        return ENSUE_NO_MEMORY;
    ens_affine to_own = affine_identity();
    if (changes)
        affine_invert(&pose->to_world, &to_own);
    else
        ENS_TRY(measure_velocities(writer, object, time, mesh, velocities));
    const ens_affine to_file = affine_mul(&writer->space.to_file, &to_own);
    for (uint32_t p = 0; p < mesh->point_count; p++)
        velocities[p] = to_v3(
            affine_vector(&to_file, changes ? d3(vx[p], vy[p], vz[p]) : to_d3(velocities[p])));
    return ENSUE_OK;
}
