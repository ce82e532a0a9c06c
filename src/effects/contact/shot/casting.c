// Gives the scene's objects their roles.
#include "effects/contact/shot/stage.h"

#include "scene/select.h"

static ensue_status select_one(const ens_contact_stage *stage, const ens_scene *scene,
                               const char *flag, const char *pattern, const ens_objects *taken,
                               ens_objects *chosen) {
    const ens_names patterns = {&pattern, 1, 1};
    return ens_select(stage->context, stage->arena, scene, flag, &patterns, taken, chosen);
}

static ensue_status append_all(ens_arena *arena, const ens_objects *from, ens_objects *to) {
    for (size_t i = 0; i < from->count; i++)
        ENS_TRY(ENS_PUSH(arena, *to, from->at[i]));
    return ENSUE_OK;
}

// Everything that is named for a role other than skin.
static ensue_status select_others(ens_contact_stage *stage, const ens_scene *scene,
                                  ens_objects *others) {
    const ens_contact_options *options = &stage->options;
    ens_objects containers;
    ENS_TRY(ens_select(stage->context, stage->arena, scene, "collider", &options->colliders, NULL,
                       others));
    ENS_TRY(ens_select(stage->context, stage->arena, scene, "inside", &options->containers, NULL,
                       &containers));
    ENS_TRY(append_all(stage->arena, &containers, others));
    ENS_TRY(ens_select(stage->context, stage->arena, scene, "carry", &options->carried, NULL,
                       &stage->carried));
    return append_all(stage->arena, &stage->carried, others);
}

// A name such as a file's stem gives up the objects that have other roles, unless that is all of
// them: then it is a skin that also presses on another.
static ensue_status select_skin(const ens_contact_stage *stage, const ens_scene *scene,
                                const char *pattern, const ens_objects *others,
                                const ens_objects *taken, ens_objects *chosen) {
    if (!pattern)
        return ens_select_character(stage->context, stage->arena, scene, "skin", &(ens_names){0},
                                    others, chosen);
    ENS_TRY(select_one(stage, scene, "skin", pattern, taken, chosen));
    ens_objects unclaimed = {0};
    for (size_t i = 0; i < chosen->count; i++)
        if (!ens_objects_contain(others, chosen->at[i]))
            ENS_TRY(ENS_PUSH(stage->arena, unclaimed, chosen->at[i]));
    if (unclaimed.count)
        *chosen = unclaimed;
    return ENSUE_OK;
}

static ensue_status cast_bodies(ens_contact_stage *stage, const ens_scene *scene) {
    const ens_names *patterns = &stage->options.skins;
    ens_objects others, taken = {0};
    ENS_TRY(select_others(stage, scene, &others));
    ENS_TRY(append_all(stage->arena, &stage->carried, &taken));
    stage->body_count = patterns->count ? patterns->count : 1;
    stage->bodies = ENS_NEW(stage->arena, ens_contact_body, stage->body_count);
    ENS_TRY(ens_arena_status(stage->arena));
    for (size_t b = 0; b < stage->body_count; b++) {
        const char *pattern = patterns->count ? patterns->at[b] : NULL;
        ens_objects chosen;
        ENS_TRY(select_skin(stage, scene, pattern, &others, &taken, &chosen));
        ENS_TRY(append_all(stage->arena, &chosen, &taken));
        ENS_TRY(ens_contact_body_create(stage->context, stage->arena, &chosen,
                                        pattern ? pattern : "the skin", stage->shot,
                                        &stage->bodies[b]));
    }
    return ENSUE_OK;
}

static ensue_status cast_named(ens_contact_stage *stage, const ens_scene *scene, bool as_containers,
                               ens_objects *cast) {
    const ens_names *patterns =
        as_containers ? &stage->options.containers : &stage->options.colliders;
    for (size_t i = 0; i < patterns->count; i++) {
        ens_objects chosen;
        ENS_TRY(select_one(stage, scene, as_containers ? "inside" : "collider", patterns->at[i],
                           &stage->carried, &chosen));
        for (size_t c = 0; c < chosen.count; c++) {
            if (ens_objects_contain(cast, chosen.at[c]))
                continue;
            ENS_TRY(ENS_PUSH(stage->arena, *cast, chosen.at[c]));
            ENS_TRY(ens_contact_add_object(stage, chosen.at[c], patterns->at[i], as_containers));
        }
    }
    return ENSUE_OK;
}

static ensue_status cast_props(ens_contact_stage *stage, const ens_scene *scene) {
    const ens_contact_options *options = &stage->options;
    ens_objects cast = {0};
    ENS_TRY(cast_named(stage, scene, true, &cast));
    ENS_TRY(cast_named(stage, scene, false, &cast));
    for (size_t i = 0; i < options->parts.count; i++) {
        ENS_TRY(ens_contact_check_part(stage->context, stage->bodies, stage->body_count, "part",
                                       options->parts.at[i]));
        for (size_t b = 0; b < stage->body_count; b++)
            ENS_TRY(ens_contact_add_parts(stage, &stage->bodies[b], options->parts.at[i]));
    }
    // The ground comes last, to have the last word.
    const bool has_ground =
        !isnan(options->ground) || ens_settings_has(stage->settings, "ground-map");
    if (has_ground)
        ENS_TRY(ens_contact_add_ground(stage));
    const bool is_named = cast.count || options->parts.count || has_ground;
    for (size_t i = 0; !is_named && i < scene->objects.count; i++)
        if (!ens_objects_contain(&stage->carried, scene->objects.at[i]))
            ENS_TRY(ens_contact_add_object(stage, scene->objects.at[i], NULL, false));
    if (stage->props.count == 0)
        return ens_fail(stage->context, ENSUE_BAD_SETTING,
                        "nothing presses on %s; add a --collider that is not the skin itself, "
                        "--ground or --part",
                        stage->bodies[0].name);
    return ENSUE_OK;
}

// A map's NAME=VALUE is for a body part, and any other's for a collider.
static ensue_status check_targets(const ens_contact_stage *stage) {
    ENS_SCRATCH(scratch);
    ens_names colliders = {0};
    for (size_t i = 0; i < stage->props.count; i++)
        ENS_TRY(ENS_PUSH(&scratch, colliders, stage->props.at[i]->names.at[0]));
    for (size_t i = 0; i < stage->settings->assignments.count; i++) {
        const ens_assignment *given = &stage->settings->assignments.at[i];
        bool is_known = !given->target || given->parameter->type == ENS_MAP;
        if (given->target && given->parameter->type == ENS_MAP)
            ENS_TRY(ens_contact_check_part(stage->context, stage->bodies, stage->body_count,
                                           given->parameter->name, given->target));
        for (size_t p = 0; !is_known && p < stage->props.count; p++)
            for (size_t n = 0; n < stage->props.at[p]->names.count; n++)
                is_known |= ens_glob_match(given->target, stage->props.at[p]->names.at[n]);
        if (!is_known)
            return ens_fail(stage->context, ENSUE_BAD_INPUT,
                            "--%s %s=%s: no collider is called \"%s\"; choose from %s, or shape a "
                            "body part with a map such as --bulge-map",
                            given->parameter->name, given->target, given->text, given->target,
                            ens_join_names(&scratch, &colliders));
    }
    return ENSUE_OK;
}

ensue_status ens_contact_cast(ens_contact_stage *stage, const ens_scene *scene) {
    ENS_TRY(cast_bodies(stage, scene));
    ENS_TRY(cast_props(stage, scene));
    ENS_TRY(check_targets(stage));
    for (size_t b = 0; b < stage->body_count; b++)
        ENS_TRY(ens_contact_body_paint(stage->context, &stage->bodies[b], stage->settings,
                                       stage->shot->first));
    return ENSUE_OK;
}
