#include "effects/liquid/cast.h"

#include "geometry/combine.h"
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
    ENS_TRY(check_steady(context, colliders));
    for (size_t i = 0; i < skin->count; i++)
        ENS_TRY(
            ens_object_subdivide(context, arena, skin->at[i], cast->shot->subdivide, &skin->at[i]));
    return ens_objects_join(context, arena, skin, "the character", &cast->character);
}

// The parts' faces and points in world space.
static ensue_status merge_parts(ensue_context *context, ens_arena *arena, const ens_objects *parts,
                                double time, ens_mesh *merged) {
    ENS_SCRATCH(scratch);
    ens_mesh *meshes = ENS_NEW(&scratch, ens_mesh, parts->count);
    ENS_TRY(ens_arena_status(&scratch));
    for (size_t i = 0; i < parts->count; i++) {
        ens_pose pose;
        ENS_TRY(ens_object_world_pose(context, parts->at[i], time, &scratch, &pose));
        meshes[i] = pose.mesh;
        meshes[i].attribute_count = meshes[i].edge_count = 0;
    }
    return ens_mesh_merge(arena, meshes, parts->count, merged);
}

static ensue_status resolve(const ens_liquid_cast *cast, double time, ens_arena *arena,
                            ens_liquid_options *options) {
    const ens_shot *shot = cast->shot;
    ENS_TRY(ens_settings_resolve(cast->settings, time * shot->fps, NULL, arena, options));
    ensue_liquid_settings *settings = &options->settings;
    settings->struct_size = sizeof *settings;
    settings->seed = shot->seed;
    settings->time_scale = shot->time_scale;
    memcpy(settings->gravity, &shot->gravity, sizeof settings->gravity);
    memcpy(settings->wind, &shot->wind, sizeof settings->wind);
    return ENSUE_OK;
}

static void destroy_liquid(void *liquid) { ensue_liquid_destroy(liquid); }

ensue_status ens_cast_create(ensue_context *context, ens_arena *arena, const ens_scene *scene,
                             const ens_settings *settings, const ens_shot *shot,
                             ens_liquid_cast *cast, ensue_liquid **liquid) {
    ENS_SCRATCH(scratch);
    *cast = (ens_liquid_cast){settings, shot};
    ens_liquid_options options;
    ENS_TRY(resolve(cast, shot->start, &scratch, &options));
    ENS_TRY(choose_parts(context, arena, scene, &options, cast));

    ens_mesh skin, rest, collider;
    ENS_TRY(merge_parts(context, &scratch, &cast->parts[ENS_SKIN], shot->start, &skin));
    ENS_TRY(merge_parts(context, &scratch, &cast->parts[ENS_SKIN], shot->rest, &rest));
    ENS_TRY(merge_parts(context, &scratch, &cast->parts[ENS_COLLIDER], shot->start, &collider));
    if (!skin.face_count)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s has no faces for liquid to cling to; give --character a surface",
                        cast->character->name);
    options.settings.rest_points = (const float *)rest.points;
    // Whoever gives a viscosity in real units means the scene's lengths to be real too.
    if (isnan(options.settings.true_size) && ens_settings_has(settings, "viscosity"))
        options.settings.true_size = ens_liquid_size(&skin) > 0 ? ens_liquid_size(&skin) : NAN;
    ENS_TRY(ens_liquid_prepare(context, &skin, &collider, &options.settings, liquid));
    return ens_arena_defer(arena, destroy_liquid, *liquid);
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
            ENS_TRY(ens_object_pose(liquid->sim.context, cast->parts[body].at[i], time, &scratch,
                                    &part));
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
