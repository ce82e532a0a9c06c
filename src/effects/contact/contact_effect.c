// `ensue contact`: each skin's objects become deforming ones, in their places in the scene.
#include "effects/effect.h"

#include "base/pool.h"
#include "effects/contact/shot/shading.h"
#include "effects/contact/shot/stage.h"
#include "effects/contact/solver.h"
#include "scene/spool.h"
#include <string.h>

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
    const result *self;
    const ens_pose *pose;
    ens_affine from_world;
    ens_v3 *points;
    float *depths, *bulges;
} edit;

// NULL arrays become zeros.
static ensue_status set_fields(ens_arena *arena, float *depths, float *bulges, ens_mesh *mesh) {
    ens_attribute fields[] = {{"contact_depth", ENS_ON_POINTS, ENS_ROLE_VALUE, 1, .values = depths},
                              {"bulge", ENS_ON_POINTS, ENS_ROLE_VALUE, 1, .values = bulges}};
    for (size_t i = 0; i < ENS_COUNT(fields); i++) {
        if (!fields[i].values)
            fields[i].values = ENS_NEW(arena, float, mesh->point_count);
        ENS_TRY(ens_arena_status(arena));
        ENS_TRY(ens_mesh_set(arena, mesh, fields[i]));
    }
    return ENSUE_OK;
}

static void move_point(const edit *changes, size_t point, ens_v3 offset) {
    if (!v3_equal(offset, v3(0, 0, 0)))
        changes->points[point] = v3_add(changes->points[point],
                                        to_v3(affine_vector(&changes->from_world, to_d3(offset))));
}

static void carry(const edit *changes, size_t begin, size_t end) {
    for (size_t p = begin; p < end; p++) {
        const ens_d3 place = affine_point(&changes->pose->to_world, to_d3(changes->points[p]));
        move_point(changes, p, ens_lattice_move(&changes->self->contact->lattice, to_v3(place)));
    }
}

static void take_moves(const edit *changes, size_t begin, size_t end) {
    const ensue_contact *contact = changes->self->contact;
    const size_t first = changes->self->member->first;
    const bool *is_moved = contact->is_moved + first;
    for (size_t p = begin; p < end; p++) {
        const bool *next = is_moved[p] ? &is_moved[p] : memchr(&is_moved[p], true, end - p);
        if (!next)
            return;
        p = (size_t)(next - is_moved);
        move_point(changes, p, contact->offset[first + p]);
        changes->depths[p] = contact->response[first + p].depth;
        changes->bulges[p] = contact->response[first + p].bulge;
    }
}

static ensue_status deform(void *user, size_t begin, size_t end) {
    const edit *changes = user;
    memcpy(changes->points + begin, changes->pose->mesh.points + begin,
           (end - begin) * sizeof(ens_v3));
    memset(changes->depths + begin, 0, (end - begin) * sizeof(float));
    memset(changes->bulges + begin, 0, (end - begin) * sizeof(float));
    (changes->self->is_carried ? carry : take_moves)(changes, begin, end);
    return ENSUE_OK;
}

static ensue_status pose_result(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    const result *self = object->state;
    edit changes = {self, pose};
    ENS_TRY(ens_contact_member_pose(context, self->member, time, arena, pose));
    const bool is_solved =
        time != ENS_BIND_TIME && affine_invert(&pose->to_world, &changes.from_world);
    if (is_solved)
        ENS_TRY(ens_contact_stage_solve(self->stage, time, self->member, pose));
    if (!is_solved || self->contact->moved_count == 0)
        return set_fields(arena, NULL, NULL, &pose->mesh);
    const uint32_t count = pose->mesh.point_count;
    const ens_v3 *before = pose->mesh.points;
    changes.points = ENS_NEW_RAW(arena, ens_v3, count);
    changes.depths = ENS_NEW_RAW(arena, float, count);
    changes.bulges = ENS_NEW_RAW(arena, float, count);
    ENS_TRY(ens_arena_status(arena));
    ENS_TRY(ens_parallel_for(context, count, 4096, deform, &changes));
    pose->mesh.points = changes.points;
    ENS_TRY(set_fields(arena, changes.depths, changes.bulges, &pose->mesh));
    return ens_contact_shade(context, arena, &self->shading, before, &pose->mesh);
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
    ENS_TRY(set_fields(arena, NULL, NULL, &object->mesh));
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
    ENS_TRY(ens_scene_spool(arena, shot, scene)); // contact poses in any order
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
