#include "effects/liquid/cast.h"

#include "geometry/combine.h"
#include "geometry/measure.h"
#include "scene/between.h"
#include "scene/map.h"
#include "scene/select.h"
#include "scene/subdivide.h"
#include <string.h>

static ensue_status check_steady(ensue_context *context, const ens_objects *parts) {
    for (size_t i = 0; i < parts->count; i++)
        if (parts->at[i]->motion == ENS_CHANGING)
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "%s has different faces in each frame, so the liquid cannot tell how "
                            "it moves; use a mesh that keeps its points",
                            parts->at[i]->name);
    return ENSUE_OK;
}

static ensue_status choose_parts(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                                 const ens_liquid_options *options, ens_liquid_cast *cast) {
    ens_objects *skin = &cast->parts[ENS_SKIN], *colliders = &cast->parts[ENS_COLLIDER];
    // A collider's pattern may take in a named character, as a file's stem does.
    if (options->character.count)
        ENS_TRY(ens_select(context, arena, scene, "character", &options->character, NULL, skin));
    ENS_TRY(ens_select(context, arena, scene, "collider", &options->collider, skin, colliders));
    if (!options->character.count)
        ENS_TRY(ens_select_required(context, arena, scene, "character", &options->character,
                                    colliders, skin));
    ENS_TRY(check_steady(context, skin));
    for (size_t i = 0; i < skin->count; i++)
        ENS_TRY(
            ens_object_subdivide(context, arena, skin->at[i], cast->shot->subdivide, &skin->at[i]));
    return ens_objects_join(context, arena, skin, "the character", &cast->character);
}

static ensue_status pose_part(ensue_context *context, const ens_liquid_cast *cast, int body,
                              size_t part, double time, ens_arena *arena, ens_pose *pose) {
    const ens_object *object = cast->parts[body].at[part];
    if (object->motion != ENS_CHANGING || !cast->held)
        return ens_object_pose(context, object, time, arena, pose);
    *pose = cast->held[part];
    return ens_pose_drift(arena, time - cast->held_time, pose);
}

// A body's faces and points in world space.
static ensue_status merge_parts(ensue_context *context, ens_arena *arena,
                                const ens_liquid_cast *cast, int body, double time,
                                ens_mesh *merged) {
    ENS_SCRATCH(scratch);
    const size_t count = cast->parts[body].count;
    ens_mesh *meshes = ENS_NEW(&scratch, ens_mesh, count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < count; i++) {
        ens_pose pose;
        ENS_TRY(pose_part(context, cast, body, i, time, &scratch, &pose));
        pose.mesh.attribute_count = pose.mesh.edge_count = 0;
        ENS_TRY(ens_mesh_transform(&scratch, &pose.mesh, &pose.to_world, &meshes[i]));
    }
    return ens_mesh_merge(arena, meshes, count, merged);
}

static ensue_status resolve(const ens_liquid_cast *cast, double time, ens_arena *arena,
                            ens_liquid_options *options) {
    const ens_shot *shot = cast->shot;
    ENS_TRY(ens_settings_resolve(cast->settings, time * shot->fps, NULL, arena, options));
    ensue_liquid_settings *settings = &options->settings;
    settings->struct_size = sizeof *settings;
    settings->seed = shot->seed;
    settings->time_scale = shot->time_scale;
    // Colours need every point.
    if (options->carry_color > 0 && !ens_settings_has(cast->settings, "simplify"))
        settings->simplify = 0;
    memcpy(settings->gravity, &shot->gravity, sizeof settings->gravity);
    memcpy(settings->wind, &shot->wind, sizeof settings->wind);
    return ENSUE_OK;
}

static void destroy_liquid(void *liquid) { ensue_liquid_destroy(liquid); }
static void free_held(void *memory) { ens_arena_free(memory); }

ensue_status ens_cast_create(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                             const ens_settings *settings, const ens_shot *shot,
                             ens_liquid_cast *cast, ensue_liquid **liquid) {
    ENS_SCRATCH(scratch);
    *cast = (ens_liquid_cast){settings, shot};
    ENS_TRY(ens_arena_defer(arena, free_held, &cast->held_memory));
    ens_liquid_options options;
    ENS_TRY(resolve(cast, shot->start, &scratch, &options));
    ENS_TRY(choose_parts(context, arena, scene, &options, cast));

    ens_mesh skin, rest, collider;
    ENS_TRY(merge_parts(context, &scratch, cast, ENS_SKIN, shot->start, &skin));
    ENS_TRY(merge_parts(context, &scratch, cast, ENS_SKIN, shot->rest, &rest));
    ENS_TRY(merge_parts(context, &scratch, cast, ENS_COLLIDER, shot->start, &collider));
    if (!skin.face_count)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s has no faces for liquid to cling to; give --character a surface",
                        cast->character->name);
    options.settings.rest_points = (const float *)rest.points;
    // Whoever gives a viscosity in real units means the scene's lengths to be real too.
    if (isnan(options.settings.true_size) && ens_settings_has(settings, "viscosity"))
        options.settings.true_size = ens_mesh_length(&skin) > 0 ? ens_mesh_length(&skin) : NAN;
    ENS_TRY(ens_liquid_prepare(context, &skin, &collider, &options.settings, liquid));
    return ens_arena_defer(arena, destroy_liquid, *liquid);
}

ensue_status ens_cast_hold_colliders(ens_liquid_cast *cast, ensue_liquid *liquid, double from,
                                     double to) {
    ENS_SCRATCH(scratch);
    ensue_context *context = liquid->sim.context;
    const ens_objects *parts = &cast->parts[ENS_COLLIDER];
    ens_arena_free(&cast->held_memory);
    cast->held = NULL;
    cast->held_time = to;
    for (size_t i = 0; i < parts->count; i++) {
        if (parts->at[i]->motion != ENS_CHANGING)
            continue;
        if (!cast->held)
            cast->held = ENS_NEW(&cast->held_memory, ens_pose, parts->count);
        ENS_TRY(ens_arena_status(&cast->held_memory));
        ENS_TRY(ens_object_pose(context, parts->at[i], to, &cast->held_memory, &cast->held[i]));
    }
    if (!cast->held)
        return ENSUE_OK;
    ens_mesh collider;
    ens_liquid_pose pose;
    const bool was_running = liquid->is_running;
    liquid->is_running = false; // until its points match its faces again
    ENS_TRY(merge_parts(context, &scratch, cast, ENS_COLLIDER, from, &collider));
    ENS_TRY(
        ens_liquid_body_create(&cast->held_memory, &collider, &liquid->stage.bodies[ENS_COLLIDER]));
    if (!was_running)
        return ENSUE_OK;
    ENS_TRY(ens_cast_pose(cast, liquid, from, &scratch, &pose));
    ENS_TRY(ens_simulation_set_collider(&liquid->sim, pose.points[ENS_COLLIDER]));
    liquid->is_running = true;
    return ENSUE_OK;
}

static uint64_t hash_points(uint64_t hash, const ens_mesh *mesh) {
    return ens_hash_bytes(hash, mesh->points, mesh->point_count * sizeof *mesh->points);
}

ensue_status ens_cast_hash_pose(ensue_context *context, const ens_liquid_cast *cast, double time,
                                uint64_t *hash) {
    for (int body = 0; body < ENS_BODIES; body++)
        for (size_t i = 0; i < cast->parts[body].count; i++) {
            ENS_SCRATCH(scratch);
            ens_pose pose;
            ENS_TRY(ens_object_pose(context, cast->parts[body].at[i], time, &scratch, &pose));
            *hash = ens_hash_bytes(hash_points(*hash + pose.visible, &pose.mesh), &pose.to_world,
                                   sizeof pose.to_world);
            if (cast->parts[body].at[i]->motion != ENS_CHANGING)
                continue;
            ENS_TRY(ens_pose_drift(&scratch, 1, &pose)); // which brings in the velocities
            *hash = ens_hash_bytes(hash_points(*hash, &pose.mesh), pose.mesh.corner_point,
                                   pose.mesh.corner_count * sizeof(uint32_t));
        }
    return ENSUE_OK;
}

ensue_status ens_cast_pose(const ens_liquid_cast *cast, const ensue_liquid *liquid, double time,
                           ens_arena *arena, ens_liquid_pose *pose) {
    for (int body = 0; body < ENS_BODIES; body++) {
        ENS_SCRATCH(scratch);
        const uint32_t count = liquid->stage.bodies[body].point_count;
        ens_v3 *world = ENS_NEW_RAW(&scratch, ens_v3, count), *next = world;
        if (!world)
            return ENSUE_NO_MEMORY;
        for (size_t i = 0; i < cast->parts[body].count; i++) {
            ens_pose part;
            ENS_TRY(pose_part(liquid->sim.context, cast, body, i, time, &scratch, &part));
            for (uint32_t p = 0; p < part.mesh.point_count; p++)
                *next++ = part.visible
                              ? to_v3(affine_point(&part.to_world, to_d3(part.mesh.points[p])))
                              : v3(NAN, NAN, NAN);
        }
        pose->points[body] = ens_stage_import(liquid->sim.context, arena, &liquid->stage, world,
                                              count, ens_body_limit(body));
    }
    return ens_arena_status(arena);
}

ensue_status ens_cast_apply_settings(const ens_liquid_cast *cast, ensue_liquid *liquid,
                                     double time) {
    ENS_SCRATCH(scratch);
    ensue_context *context = liquid->sim.context;
    ens_liquid_options options;
    ens_pose pose;
    ENS_TRY(resolve(cast, time, &scratch, &options));
    ENS_TRY(ens_object_pose(context, cast->character, time, &scratch, &pose));
    const struct {
        const char *flag;
        const ens_map *map;
        const float **points;
    } maps[] = {{"coat-map", &options.coat_map, &options.settings.point_coat},
                {"emission-map", &options.emission_map, &options.settings.point_emission},
                {"viscosity-map", &options.viscosity_map, &options.settings.point_viscosity},
                {"morph", &options.morph, &options.settings.point_morph}};
    for (size_t i = 0; i < ENS_COUNT(maps); i++) {
        float *values;
        ENS_TRY(ens_map_at_points(context, &scratch, maps[i].map, &pose.mesh, maps[i].flag,
                                  cast->character->name, &values));
        *maps[i].points = values;
    }
    return ensue_liquid_set(liquid, &options.settings);
}
