#include "effects/contact/shot/body.h"

#include "base/pool.h"
#include "geometry/combine.h"
#include "geometry/compare.h"
#include "geometry/measure.h"
#include "scene/select.h"
#include "scene/subdivide.h"

ensue_status ens_contact_member_create(ensue_context *context, ens_arena *arena,
                                       const ens_shot *shot, ens_contact_member *member) {
    ENS_TRY(ens_object_subdivide(context, arena, member->source, shot->subdivide, &member->object));
    ENS_TRY(ens_object_pose(context, member->object, shot->rest, arena, &member->rest));
    if (member->object->motion == ENS_CHANGING) {
        ens_object *fixed = ens_copy(arena, member->object, 1, sizeof *fixed);
        ENS_TRY(ens_arena_status(arena));
        fixed->motion = ENS_DEFORMING;
        fixed->mesh = member->rest.mesh;
        member->object = fixed;
    } else if (!member->rest.visible || affine_determinant(&member->rest.to_world) == 0) {
        ENS_TRY(ens_object_pose(context, member->object, ENS_BIND_TIME, arena, &member->rest));
    }
    return ENSUE_OK;
}

ensue_status ens_contact_member_pose(ensue_context *context, const ens_contact_member *member,
                                     double time, ens_arena *arena, ens_pose *pose) {
    ENS_TRY(ens_object_pose(context, member->object, time, arena, pose));
    if (ens_same_faces(&pose->mesh, &member->rest.mesh))
        return ENSUE_OK;
    return ens_fail(
        context, ENSUE_BAD_INPUT,
        "%s: its faces change during the shot, so it cannot be dented; make it a collider instead",
        member->source->name);
}

typedef struct placement {
    const ens_pose *pose;
    ens_v3 *points;
} placement;

static ensue_status place_points(void *user, size_t begin, size_t end) {
    const placement *work = user;
    const ens_affine to_world = work->pose->to_world;
    for (size_t p = begin; p < end; p++)
        work->points[p] = to_v3(affine_point(&to_world, to_d3(work->pose->mesh.points[p])));
    return ENSUE_OK;
}

ensue_status ens_contact_body_pose(ensue_context *context, ens_contact_body *body, double time,
                                   const ens_contact_member *posed, const ens_pose *known) {
    bool moves = false;
    for (const ens_contact_member *member = body->members;
         member < body->members + body->member_count; member++) {
        if (member->object->motion == ENS_STILL)
            continue;
        moves = true;
        ENS_SCRATCH(scratch);
        ens_pose pose;
        if (member != posed)
            ENS_TRY(ens_contact_member_pose(context, member, time, &scratch, &pose));
        placement work = {member == posed ? known : &pose, body->points + member->first};
        ENS_TRY(
            ens_parallel_for(context, member->rest.mesh.point_count, 16384, place_points, &work));
    }
    return moves ? ensue_contact_pose(body->contact, &body->points->x) : ENSUE_OK;
}

static void destroy_contact(void *contact) { ensue_contact_destroy(contact); }

static ensue_status create_contact(ensue_context *context, ens_arena *arena,
                                   ens_contact_body *body) {
    ENS_SCRATCH(scratch);
    ens_mesh *meshes = ENS_NEW(&scratch, ens_mesh, body->member_count), whole;
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < body->member_count; i++) {
        ens_mesh bare = body->members[i].rest.mesh;
        bare.attribute_count = bare.edge_count = 0;
        ENS_TRY(ens_mesh_transform(&scratch, &bare, &body->members[i].rest.to_world, &meshes[i]));
    }
    ENS_TRY(ens_mesh_merge(&scratch, meshes, body->member_count, &whole));
    if (!(ens_mesh_area(&whole) > 0))
        return ens_fail(
            context, ENSUE_BAD_INPUT,
            "%s has no surface at rest, so it cannot be a skin; choose another --skin or --rest",
            body->name);
    body->points = ens_copy(arena, whole.points, whole.point_count, sizeof *whole.points);
    ENS_TRY(ens_arena_status(arena));
    const ensue_mesh rest = ens_mesh_export(&whole);
    ENS_TRY(ensue_contact_create(context, &rest, &body->contact));
    return ens_arena_defer(arena, destroy_contact, body->contact);
}

ensue_status ens_contact_body_create(ensue_context *context, ens_arena *arena,
                                     const ens_objects *objects, const char *name,
                                     const ens_shot *shot, ens_contact_body *body) {
    *body = (ens_contact_body){.name = objects->count == 1 ? objects->at[0]->name : name,
                               .members = ENS_NEW(arena, ens_contact_member, objects->count),
                               .member_count = objects->count};
    ENS_TRY(ens_arena_status(arena));
    ens_objects subdivided = {0};
    bool is_skinned = false;
    for (size_t i = 0; i < objects->count; i++) {
        ens_contact_member *member = &body->members[i];
        *member = (ens_contact_member){.source = objects->at[i], .first = body->point_count};
        ENS_TRY(ens_contact_member_create(context, arena, shot, member));
        ENS_TRY(ens_object_names(arena, member->source, &body->names));
        ENS_TRY(ENS_PUSH(arena, subdivided, member->object));
        body->point_count += member->rest.mesh.point_count;
        is_skinned |= member->object->skin != NULL;
    }
    if (is_skinned) {
        const ens_object *joined;
        ENS_TRY(ens_objects_join(context, arena, &subdivided, name, &joined));
        body->joints = joined->skin;
    }
    return create_contact(context, arena, body);
}
