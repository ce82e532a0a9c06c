#include "effects/chop/mover.h"

#include "geometry/combine.h"
#include "geometry/fit.h"
#include "geometry/measure.h"

#define LOOSENESS 0.05 // of the mover's size: how far an attached part may stray

ensue_status ens_mover_create(ensue_context *context, ens_arena *arena, const ens_object *object,
                              double rest_time, ens_span span, ens_mover *mover) {
    if (object->motion == ENS_CHANGING)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s has a different mesh each frame, so it can be neither food nor knife; "
                        "export it with one topology",
                        object->name);
    *mover = (ens_mover){.context = context, .object = object, .rest_time = rest_time};
    ens_pose pose;
    ENS_TRY(ens_object_pose(context, object, rest_time, arena, &pose));
    for (int frame = 0; !affine_invert(&pose.to_world, &mover->world_to_rest); frame++) {
        mover->rest_time = span.start + frame / span.fps;
        if (mover->rest_time > span.end)
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "%s is scaled to nothing throughout; give it a size", object->name);
        ENS_TRY(ens_object_pose(context, object, mover->rest_time, arena, &pose));
    }
    if (!pose.mesh.face_count)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s has no faces; choose another object",
                        object->name);
    mover->rest_to_world = pose.to_world;
    return ens_mesh_transform(arena, &pose.mesh, &pose.to_world, &mover->rest);
}

ensue_status ens_mover_motion(const ens_mover *mover, double time, ens_affine *motion) {
    *motion = affine_identity();
    if (mover->object->motion == ENS_STILL)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    ens_pose pose;
    ENS_TRY(ens_object_pose(mover->context, mover->object, time, &scratch, &pose));
    if (mover->object->motion == ENS_RIGID) {
        if (!affine_equal(&pose.to_world, &mover->rest_to_world))
            *motion = affine_mul(&pose.to_world, &mover->world_to_rest);
        return ENSUE_OK;
    }
    ens_v3 *points = ENS_NEW_RAW(&scratch, ens_v3, pose.mesh.point_count);
    if (!points)
        return ENSUE_NO_MEMORY;
    for (uint32_t p = 0; p < pose.mesh.point_count; p++)
        points[p] = to_v3(affine_point(&pose.to_world, to_d3(pose.mesh.points[p])));
    *motion = ens_fit_rigid(mover->rest.points, points, pose.mesh.point_count);
    return ENSUE_OK;
}

ensue_status ens_mover_is_visible(const ens_mover *mover, double time, bool *visible) {
    ENS_SCRATCH(scratch);
    ens_pose pose;
    ENS_TRY(ens_object_pose(mover->context, mover->object, time, &scratch, &pose));
    *visible = pose.visible;
    return ENSUE_OK;
}

ensue_status ens_mover_attach(ens_arena *arena, ens_mover *mover, const ens_object *object,
                              ens_span span, bool *attached) {
    ens_mover part;
    ENS_TRY(ens_mover_create(mover->context, arena, object, mover->rest_time, span, &part));
    const ens_box box = ens_mesh_box(&part.rest);
    const ens_d3 corners[] = {to_d3(box.low), to_d3(box.high)};
    const double looseness = LOOSENESS * box_diagonal(ens_mesh_box(&mover->rest));
    *attached = false;
    for (int frame = 0; span.start + frame / span.fps <= span.end; frame++) {
        ens_affine own, carried;
        ENS_TRY(ens_mover_motion(&part, span.start + frame / span.fps, &own));
        ENS_TRY(ens_mover_motion(mover, span.start + frame / span.fps, &carried));
        for (size_t k = 0; k < ENS_COUNT(corners); k++)
            if (d3_distance(affine_point(&own, corners[k]), affine_point(&carried, corners[k])) >
                looseness)
                return ENSUE_OK;
    }
    *attached = true;
    const ens_mesh meshes[] = {mover->rest, part.rest};
    return ens_mesh_merge(arena, meshes, ENS_COUNT(meshes), &mover->rest);
}
