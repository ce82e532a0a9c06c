#include "scene/subdivide.h"

#include "geometry/stitch.h"
#include "geometry/subdivision/subdivision.h"
#include "geometry/subset.h"

typedef struct subdivided {
    const ens_object *source;
    int levels;
    const ens_subdivision *tables; // of a deforming object
} subdivided;

static ensue_status pose_subdivided(ensue_context *context, const ens_object *object, double time,
                                    ens_arena *arena, ens_pose *pose) {
    const subdivided *state = object->state;
    ens_pose coarse;
    ENS_TRY(ens_object_pose(context, state->source, time, arena, &coarse));
    pose->visible = coarse.visible;
    pose->to_world = coarse.to_world;
    if (!coarse.visible || object->motion == ENS_RIGID)
        return ENSUE_OK;
    if (state->tables)
        return ens_subdivision_apply(context, arena, state->tables, &coarse.mesh, &pose->mesh);
    return ens_mesh_subdivide(context, arena, &coarse.mesh, state->levels, object->name,
                              &pose->mesh);
}

// Replaces the weights with those of the next level's points.
static ensue_status refine_weights(ens_arena *arena, const ens_stencils *stencils,
                                   ens_skin_weights *skin) {
    ENS_SCRATCH(scratch);
    uint32_t *entry_of_joint = ens_alloc_none(&scratch, skin->joint_count);
    uint32_t *start = ENS_NEW(arena, uint32_t, (size_t)stencils->count + 1);
    if (!entry_of_joint || !start)
        return ENSUE_NO_MEMORY;
    ens_indices joints = {0};
    ENS_LIST(float) weights = {0};
    ENS_TRY(ENS_RESERVE(arena, joints, (size_t)stencils->count + 1));
    ENS_TRY(ENS_RESERVE(arena, weights, (size_t)stencils->count + 1));
    for (uint32_t point = 0; point < stencils->count; point++) {
        for (uint32_t t = stencils->start[point]; t < stencils->start[point + 1]; t++) {
            const ens_stencil_term term = stencils->terms[t];
            for (uint32_t i = skin->start[term.from]; i < skin->start[term.from + 1]; i++) {
                const float weight = term.weight * skin->weights[i];
                uint32_t *entry = &entry_of_joint[skin->joints[i]];
                if (*entry >= start[point] && *entry < weights.count) {
                    weights.at[*entry] += weight;
                } else if (weight != 0) {
                    *entry = weights.count;
                    ENS_TRY(ENS_PUSH(arena, joints, skin->joints[i]));
                    ENS_TRY(ENS_PUSH(arena, weights, weight));
                }
            }
        }
        start[point + 1] = weights.count;
    }
    skin->start = start;
    skin->joints = joints.at;
    skin->weights = weights.at;
    return ENSUE_OK;
}

static ensue_status subdivide_skin(ens_arena *arena, const ens_subdivision *tables, int levels,
                                   ens_object *object) {
    ENS_SCRATCH(scratch);
    ens_skin_weights *skin = ens_copy(arena, object->skin, 1, sizeof *skin);
    if (!skin)
        return ENSUE_NO_MEMORY;
    for (int level = 0; level < levels; level++)
        ENS_TRY(refine_weights(level + 1 < levels ? &scratch : arena,
                               &ens_subdivision_stencils(tables)[level], skin));
    object->skin = skin;
    return ENSUE_OK;
}

ensue_status ens_object_subdivide(ensue_context *context, ens_arena *arena,
                                  const ens_object *source, int levels, const ens_object **object) {
    if (levels <= 0 || (source->motion != ENS_CHANGING && source->mesh.face_count == 0)) {
        *object = source;
        return ENSUE_OK;
    }
    ens_object *made = ens_copy(arena, source, 1, sizeof *made);
    subdivided *state = ENS_NEW(arena, subdivided, 1);
    if (!made || !state)
        return ENSUE_NO_MEMORY;
    *state = (subdivided){source, levels};
    made->pose = source->pose ? pose_subdivided : NULL;
    made->state = state;
    made->rigging = NULL;

    if (source->motion == ENS_CHANGING) {
        made->skin = NULL;
    } else if (source->motion == ENS_DEFORMING || source->skin) {
        ENS_TRY(ens_subdivision_create(context, arena, &source->mesh, levels, source->name,
                                       &state->tables));
        made->mesh = *ens_subdivision_mesh(state->tables);
        if (source->skin)
            ENS_TRY(subdivide_skin(arena, state->tables, levels, made));
    } else {
        ENS_TRY(
            ens_mesh_subdivide(context, arena, &source->mesh, levels, source->name, &made->mesh));
    }
    *object = made;
    return ENSUE_OK;
}

typedef struct tidied {
    const ens_object *source;
    const uint32_t *faces; // that are kept
} tidied;

static ensue_status pose_tidied(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    const tidied *state = object->state;
    ENS_TRY(ens_object_pose(context, state->source, time, arena, pose));
    if (pose->visible && object->motion == ENS_DEFORMING)
        return ens_mesh_keep_faces(arena, &pose->mesh, state->faces, object->mesh.face_count,
                                   &pose->mesh);
    pose->mesh = object->mesh;
    return ENSUE_OK;
}

static ensue_status tidy_object(ens_arena *arena, const ens_object **object) {
    ENS_SCRATCH(scratch);
    const ens_object *source = *object;
    ens_stitched stitched;
    ENS_TRY(ens_stitch(&scratch, &source->mesh, 0, &stitched));
    const uint32_t count = stitched.mesh.face_count;
    if (!stitched.dropped_faces || !count)
        return ENSUE_OK;
    const tidied state = {source, ens_copy(arena, stitched.source_faces, count, sizeof(uint32_t))};
    ens_object *made = ens_copy(arena, source, 1, sizeof *made);
    void *kept = ens_copy(arena, &state, 1, sizeof state);
    ENS_TRY(ens_arena_status(arena));
    made->pose = source->pose ? pose_tidied : NULL;
    made->state = kept;
    made->rigging = NULL;
    *object = made;
    return ens_mesh_keep_faces(arena, &source->mesh, state.faces, count, &made->mesh);
}

ensue_status ens_object_subdivide_tidied(ensue_context *context, ens_arena *arena,
                                         const ens_object *source, int levels,
                                         const ens_object **object) {
    if (levels > 0 && source->mesh.face_count)
        ENS_TRY(tidy_object(arena, &source));
    return ens_object_subdivide(context, arena, source, levels, object);
}
