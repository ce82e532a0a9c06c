#include "scene/select.h"

#include <string.h>

bool ens_objects_contain(const ens_objects *objects, const ens_object *object) {
    for (size_t i = 0; objects && i < objects->count; i++)
        if (objects->at[i] == object)
            return true;
    return false;
}

ensue_status ens_object_names(ens_arena *arena, const ens_object *object, ens_names *names) {
    ENS_TRY(ENS_PUSH(arena, *names, object->name));
    for (size_t i = 0; i < object->groups.count; i++)
        ENS_TRY(ENS_PUSH(arena, *names, object->groups.at[i]));
    return ENSUE_OK;
}

static bool matches(const char *pattern, const ens_object *object) {
    for (size_t i = 0; i < object->groups.count; i++)
        if (ens_glob_match(pattern, object->groups.at[i]))
            return true;
    return ens_glob_match(pattern, object->name);
}

// The objects' own names, then their groups'.
static ensue_status list_names(ens_arena *arena, const ens_objects *objects, ens_names *names) {
    for (size_t i = 0; i < objects->count; i++)
        ENS_TRY(ENS_PUSH(arena, *names, objects->at[i]->name));
    for (size_t i = 0; i < objects->count; i++)
        for (size_t g = 0; g < objects->at[i]->groups.count; g++)
            ENS_TRY(ENS_PUSH(arena, *names, objects->at[i]->groups.at[g]));
    return ENSUE_OK;
}

static ensue_status check_pattern(ensue_context *context, const ens_scene *scene, const char *flag,
                                  const char *pattern, const ens_objects *taken) {
    bool matched = false;
    for (size_t i = 0; i < scene->objects.count; i++)
        if (matches(pattern, scene->objects.at[i])) {
            if (!ens_objects_contain(taken, scene->objects.at[i]))
                return ENSUE_OK;
            matched = true;
        }
    if (matched)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "--%s %s: that already has another role; name a different object", flag,
                        pattern);
    ENS_SCRATCH(scratch);
    ens_names names = {0};
    ENS_TRY(list_names(&scratch, &scene->objects, &names));
    const char *nearest = ens_nearest_word(pattern, &names);
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "--%s %s: no object has that name; %s%s%schoose from %s", flag, pattern,
                    nearest ? "try " : "", nearest ? nearest : "", nearest ? ", or " : "",
                    ens_join_names(&scratch, &names));
}

static const char *without_dashes(const char *flag) { return flag + strspn(flag, "-"); }

ensue_status ens_select(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                        const char *flag, const ens_names *patterns, const ens_objects *taken,
                        ens_objects *chosen) {
    *chosen = (ens_objects){0};
    for (size_t p = 0; p < patterns->count; p++)
        ENS_TRY(check_pattern(context, scene, without_dashes(flag), patterns->at[p], taken));
    for (size_t i = 0; i < scene->objects.count; i++) {
        const ens_object *object = scene->objects.at[i];
        bool wanted = false;
        for (size_t p = 0; p < patterns->count; p++)
            wanted |= matches(patterns->at[p], object);
        if (wanted && !ens_objects_contain(taken, object))
            ENS_TRY(ENS_PUSH(arena, *chosen, object));
    }
    return ENSUE_OK;
}

static const char *root_joint(const ens_skin_weights *skin) {
    for (uint32_t j = 0; j < skin->joint_count; j++)
        if (skin->joint_parents[j] == ENS_NONE)
            return skin->joint_names[j];
    return "";
}

static bool has_joint(const ens_skin_weights *skin, const char *name) {
    for (uint32_t j = 0; j < skin->joint_count; j++)
        if (strcmp(skin->joint_names[j], name) == 0)
            return true;
    return false;
}

// Whether `part` is skinned to the skeleton of `body`, or hangs from one of its joints.
static bool belongs_to(const ens_object *part, const ens_object *body) {
    size_t groups = part->groups.count, body_groups = body->groups.count;
    if (groups && body_groups &&
        strcmp(part->groups.at[groups - 1], body->groups.at[body_groups - 1]) != 0)
        return false; // from another file
    for (size_t g = 0; g < groups; g++)
        if (has_joint(body->skin, part->groups.at[g]))
            return true;
    return part->skin && has_joint(body->skin, root_joint(part->skin));
}

// The object with the most joints, or NULL.
static const ens_object *main_body(const ens_objects *objects) {
    const ens_object *body = NULL;
    for (size_t i = 0; i < objects->count; i++) {
        const ens_object *object = objects->at[i];
        if (object->skin && (!body || object->skin->joint_count > body->skin->joint_count))
            body = object;
    }
    return body;
}

static bool is_one_character(const ens_objects *objects) {
    const ens_object *body = main_body(objects);
    for (size_t i = 0; body && i < objects->count; i++)
        if (!belongs_to(objects->at[i], body))
            return false;
    return body != NULL;
}

ensue_status ens_select_required(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                                 const char *flag, const ens_names *patterns,
                                 const ens_objects *taken, ens_objects *chosen) {
    ENS_TRY(ens_select(context, arena, scene, flag, patterns, taken, chosen));
    if (patterns->count)
        return ENSUE_OK;
    for (size_t i = 0; i < scene->objects.count; i++)
        if (!ens_objects_contain(taken, scene->objects.at[i]))
            ENS_TRY(ENS_PUSH(arena, *chosen, scene->objects.at[i]));
    if (chosen->count == 1 || is_one_character(chosen))
        return ENSUE_OK;
    if (!chosen->count)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "no object is left to be the --%s; add the file that holds it",
                        without_dashes(flag));
    ENS_SCRATCH(scratch);
    ens_names names = {0};
    ENS_TRY(list_names(&scratch, chosen, &names));
    return ens_fail(context, ENSUE_BAD_SETTING,
                    "several objects could be meant; give --%s one of %s", without_dashes(flag),
                    ens_join_names(&scratch, &names));
}

ensue_status ens_select_character(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                                  const char *flag, const ens_names *patterns,
                                  const ens_objects *taken, ens_objects *chosen) {
    ENS_SCRATCH(scratch);
    ens_objects left = {0}, others = {0};
    for (size_t i = 0; i < scene->objects.count; i++)
        if (!ens_objects_contain(taken, scene->objects.at[i]))
            ENS_TRY(ENS_PUSH(&scratch, left, scene->objects.at[i]));
    const ens_object *body = patterns->count ? NULL : main_body(&left);
    // A second character is not set aside, so that the choice is still refused.
    for (size_t i = 0; i < scene->objects.count; i++) {
        const ens_object *object = scene->objects.at[i];
        if (ens_objects_contain(taken, object) ||
            (body && !object->skin && !belongs_to(object, body)))
            ENS_TRY(ENS_PUSH(&scratch, others, object));
    }
    return ens_select_required(context, arena, scene, flag, patterns, &others, chosen);
}
