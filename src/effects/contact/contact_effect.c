// `ensue contact`: each skin's objects become deforming ones, in their places in the scene.
#include "effects/effect.h"

#include "effects/contact/shot/shading.h"
#include "effects/contact/shot/stage.h"
#include "effects/contact/solver.h"
#include "scene/spool.h"

enum { CARRYING_CELLS = 10 }; // of a lattice that only --carry asks for

typedef struct result {
    ens_contact_stage *stage;
    const ensue_contact *contact;
    const ens_contact_member *member;
    bool is_carried; // by the contact's lattice, rather than part of its skin
    ens_contact_shading shading;
} result;

// A pose that is being deformed.
typedef struct edit {
    ens_affine from_world;
    ens_v3 *points;
    float *depths, *bulges;
    ens_indices moved;
} edit;

static ensue_status add_fields(ens_arena *arena, ens_mesh *mesh, edit *changes) {
    changes->depths =
        ens_mesh_add_values(arena, mesh, "contact_depth", ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    changes->bulges = ens_mesh_add_values(arena, mesh, "bulge", ENS_ON_POINTS, ENS_ROLE_VALUE, 1);
    return changes->depths && changes->bulges ? ENSUE_OK : ENSUE_NO_MEMORY;
}

static void move_point(edit *changes, uint32_t point, ens_v3 offset) {
    if (v3_equal(offset, v3(0, 0, 0)))
        return;
    changes->points[point] =
        v3_add(changes->points[point], to_v3(affine_vector(&changes->from_world, to_d3(offset))));
    changes->moved.at[changes->moved.count++] = point;
}

static void deform(const result *self, const ens_pose *pose, edit *changes) {
    const ensue_contact *contact = self->contact;
    for (uint32_t p = 0; self->is_carried && p < pose->mesh.point_count; p++)
        move_point(
            changes, p,
            ens_lattice_move(&contact->lattice,
                             to_v3(affine_point(&pose->to_world, to_d3(changes->points[p])))));
    for (uint32_t i = 0; !self->is_carried && i < contact->moved_count; i++) {
        const uint32_t point = contact->moved[i], own = point - self->member->first;
        if (point < self->member->first || own >= pose->mesh.point_count)
            continue;
        move_point(changes, own, contact->offset[point]);
        changes->depths[own] = contact->response[point].depth;
        changes->bulges[own] = contact->response[point].bulge;
    }
}

static ensue_status pose_result(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    const result *self = object->state;
    edit changes = {0};
    ENS_TRY(ens_contact_member_pose(context, self->member, time, arena, pose));
    ENS_TRY(add_fields(arena, &pose->mesh, &changes));
    if (time == ENS_BIND_TIME || !affine_invert(&pose->to_world, &changes.from_world))
        return ENSUE_OK;
    ENS_TRY(ens_contact_stage_solve(self->stage, time, self->member, pose));
    if (self->contact->moved_count == 0)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    const ens_v3 *before = pose->mesh.points;
    changes.points = ens_copy(arena, before, pose->mesh.point_count, sizeof *before);
    changes.moved.at = ENS_NEW_RAW(&scratch, uint32_t, pose->mesh.point_count);
    if (!changes.points || !changes.moved.at)
        return ENSUE_NO_MEMORY;
    deform(self, pose, &changes);
    pose->mesh.points = changes.points;
    return ens_contact_shade(context, arena, &self->shading, before, &changes.moved, &pose->mesh);
}

static ensue_status replace(result model, ens_scene *scene) {
    ens_arena *arena = model.stage->arena;
    const ens_object *source = model.member->object;
    result *self = ens_copy(arena, &model, 1, sizeof model);
    ens_object *object = ens_object_derive(arena, source);
    if (!self || !object)
        return ENSUE_NO_MEMORY;
    object->motion = ENS_DEFORMING;
    object->mesh = source->mesh;
    object->to_world = source->to_world;
    object->skin = source->skin;
    object->pose = pose_result;
    object->state = self;
    ENS_TRY(add_fields(arena, &object->mesh, &(edit){0}));
    for (size_t i = 0; i < scene->objects.count; i++)
        if (scene->objects.at[i] == model.member->source)
            scene->objects.at[i] = object;
    return ens_contact_shading_create(arena, &object->mesh, &self->shading);
}

static ensue_status replace_all(ens_contact_stage *stage, ens_scene *scene) {
    for (const ens_contact_body *body = stage->bodies; body < stage->bodies + stage->body_count;
         body++)
        for (size_t i = 0; i < body->member_count; i++)
            ENS_TRY(replace((result){stage, body->contact, &body->members[i]}, scene));
    ens_contact_member *carried = ENS_NEW(stage->arena, ens_contact_member, stage->carried.count);
    ENS_TRY(ens_arena_status(stage->arena));
    for (size_t i = 0; i < stage->carried.count; i++) {
        carried[i].source = stage->carried.at[i];
        ENS_TRY(ens_contact_member_create(stage->context, stage->arena, stage->shot, &carried[i]));
        ENS_TRY(replace((result){stage, stage->bodies[0].contact, &carried[i], true}, scene));
    }
    return ENSUE_OK;
}

static ensue_status apply(ensue_context *context, ens_arena *arena, const ens_scene *input,
                          const ens_settings *settings, const ens_shot *shot, ens_scene *scene) {
    ens_contact_stage *stage = ENS_NEW(arena, ens_contact_stage, 1);
    ENS_TRY(ens_arena_status(arena));
    *stage = (ens_contact_stage){context, arena, settings, shot, .solved_time = NAN};
    ENS_TRY(ens_settings_resolve(settings, shot->first, NULL, arena, &stage->options));
    if (stage->options.carried.count && stage->options.skin.lattice == 0)
        stage->options.skin.lattice = CARRYING_CELLS;
    ENS_TRY(ens_scene_derive(arena, input, NULL, scene));
    ENS_TRY(ens_scene_spool(context, arena, shot, scene)); // contact poses in any order
    ENS_TRY(ens_contact_cast(stage, scene));
    ENS_TRY(replace_all(stage, scene));
    if (stage->options.show_colliders)
        ENS_TRY(ens_contact_show_props(stage, scene));
    return ens_contact_stage_check(stage);
}

const ens_effect ens_contact_effect = {
    .name = "contact",
    .summary = "Dents and bulges a skin where things press on it",
    .parameters = &ens_contact_parameters,
    .apply = apply,
};
