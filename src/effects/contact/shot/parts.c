// Body parts by name: joints, objects, and attributes that mark chosen points.
#include "effects/contact/shot/body.h"

#include "scene/map.h"
#include <string.h>

static uint32_t find_joint(const ens_contact_body *body, const char *name) {
    for (uint32_t j = 0; body->joints && j < body->joints->joint_count; j++)
        if (strcmp(body->joints->joint_names[j], name) == 0)
            return j;
    return ENS_NONE;
}

static ensue_status add_once(ens_arena *arena, ens_names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->at[i], name) == 0)
            return ENSUE_OK;
    return ENS_PUSH(arena, *names, name);
}

static ensue_status match_joints(ens_arena *arena, const ens_contact_body *body,
                                 const char *pattern, ens_names *parts) {
    const ens_skin_weights *skin = body->joints;
    if (!skin)
        return ENSUE_OK;
    ENS_SCRATCH(scratch);
    uint32_t *uses = ENS_NEW(&scratch, uint32_t, skin->joint_count);
    ENS_TRY(ens_arena_status(&scratch));
    for (uint32_t i = 0; i < skin->start[body->point_count]; i++)
        uses[skin->joints[i]]++;
    for (uint32_t j = 0; j < skin->joint_count; j++)
        if (uses[j] && ens_glob_match(pattern, skin->joint_names[j]))
            ENS_TRY(add_once(arena, parts, skin->joint_names[j]));
    return ENSUE_OK;
}

static bool is_painted(const ens_attribute *attribute) {
    return attribute && attribute->domain != ENS_ON_EDGES &&
           (attribute->role == ENS_ROLE_VALUE || attribute->role == ENS_ROLE_COLOR ||
            (attribute->role == ENS_ROLE_LABEL && strcmp(attribute->name, ENS_MATERIAL) != 0));
}

static ensue_status match_unqualified(ens_arena *arena, const ens_contact_body *body,
                                      const char *pattern, ens_names *parts) {
    const size_t before = parts->count;
    ENS_TRY(match_joints(arena, body, pattern, parts));
    for (size_t i = 0, joints = parts->count - before; !joints && i < body->names.count; i++)
        if (ens_glob_match(pattern, body->names.at[i]) &&
            find_joint(body, body->names.at[i]) == ENS_NONE)
            ENS_TRY(add_once(arena, parts, body->names.at[i]));
    for (size_t i = 0; parts->count == before && i < body->member_count; i++)
        if (is_painted(ens_mesh_find_spelled(&body->members[i].rest.mesh, pattern)))
            ENS_TRY(ENS_PUSH(arena, *parts, pattern));
    return ENSUE_OK;
}

ensue_status ens_contact_body_parts(ens_arena *arena, const ens_contact_body *body,
                                    const char *pattern, ens_names *parts) {
    const size_t before = parts->count;
    ENS_TRY(match_unqualified(arena, body, pattern, parts));
    const char *slash = strchr(pattern, '/');
    if (parts->count > before || !slash)
        return ENSUE_OK;
    const char *character = ens_text_copy(arena, pattern, (size_t)(slash - pattern));
    ENS_TRY(ens_arena_status(arena));
    for (size_t i = 0; i < body->names.count; i++)
        if (ens_glob_match(character, body->names.at[i]))
            return match_unqualified(arena, body, slash + 1, parts);
    return ENSUE_OK;
}

static bool is_called(const ens_object *object, const char *name) {
    for (size_t g = 0; g < object->groups.count; g++)
        if (strcmp(object->groups.at[g], name) == 0)
            return true;
    return strcmp(object->name, name) == 0;
}

ensue_status ens_contact_part_weights(ensue_context *context, const ens_contact_body *body,
                                      const char *part, float *weights) {
    const uint32_t joint = find_joint(body, part);
    for (uint32_t p = 0; joint != ENS_NONE && p < body->point_count; p++)
        for (uint32_t i = body->joints->start[p]; i < body->joints->start[p + 1]; i++)
            weights[p] += body->joints->joints[i] == joint ? body->joints->weights[i] : 0;
    for (size_t i = 0; joint == ENS_NONE && i < body->member_count; i++) {
        const ens_contact_member *member = &body->members[i];
        const ens_map map = {1, is_called(member->source, part) ? NULL : part};
        if (map.attribute && !is_painted(ens_mesh_find_spelled(&member->rest.mesh, part)))
            continue;
        ENS_SCRATCH(scratch);
        float *values;
        ENS_TRY(ens_map_at_points(context, &scratch, &map, &member->rest.mesh, "part",
                                  member->source->name, &values));
        for (uint32_t p = 0; p < member->rest.mesh.point_count; p++)
            weights[member->first + p] += fmaxf(values[p], 0);
    }
    return ENSUE_OK;
}

static ensue_status list_parts(ens_arena *arena, const ens_contact_body *body, ens_names *parts) {
    ENS_TRY(match_joints(arena, body, "*", parts));
    for (size_t i = 0; i < body->member_count; i++) {
        const ens_mesh *mesh = &body->members[i].rest.mesh;
        ENS_TRY(add_once(arena, parts, body->members[i].source->name));
        for (uint32_t a = 0; a < mesh->attribute_count; a++)
            if (is_painted(&mesh->attributes[a]))
                ENS_TRY(add_once(arena, parts, mesh->attributes[a].name));
    }
    return ENSUE_OK;
}

ensue_status ens_contact_check_part(ensue_context *context, const ens_contact_body *bodies,
                                    size_t count, const char *flag, const char *pattern) {
    ENS_SCRATCH(scratch);
    ens_names parts = {0};
    for (size_t b = 0; b < count; b++)
        ENS_TRY(ens_contact_body_parts(&scratch, &bodies[b], pattern, &parts));
    if (parts.count)
        return ENSUE_OK;
    for (size_t b = 0; b < count; b++)
        ENS_TRY(list_parts(&scratch, &bodies[b], &parts));
    const char *nearest = ens_nearest_word(pattern, &parts);
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "--%s: the skin has no body part called \"%s\"; %s%s%schoose from its joints, "
                    "objects and attributes: %s",
                    flag, pattern, nearest ? "try " : "", nearest ? nearest : "",
                    nearest ? ", or " : "", ens_join_names(&scratch, &parts));
}
