// `ensue liquid`: adds an object that is a new mesh at every frame.
#include "effects/effect.h"
#include "effects/liquid/color.h"
#include "effects/liquid/fine.h"
#include "effects/liquid/timeline.h"
#include "scene/spool.h"

static const float REFRACTION = 1.4f; // between water's and honey's

typedef struct liquid_object {
    ens_timeline timeline;
    const ens_liquid_palette *palette; // NULL unless it carries the character's colour
} liquid_object;

static ensue_status set_points(ens_arena *arena, ens_mesh *mesh, const char *name, ens_role role,
                               uint32_t width, void *values) {
    return ens_mesh_set(arena, mesh, (ens_attribute){name, ENS_ON_POINTS, role, width, {values}});
}

// The fields are one wide, so each vector becomes three.
static ensue_status split_vectors(ens_arena *arena, ens_mesh *mesh, const char *const names[3],
                                  ens_v3 *vectors) {
    for (int axis = 0; vectors && axis < 3; axis++) {
        float *values = ENS_NEW_RAW(arena, float, mesh->point_count);
        if (!values)
            return ENSUE_NO_MEMORY;
        for (uint32_t p = 0; p < mesh->point_count; p++)
            values[p] = v3_at(vectors[p], axis);
        ENS_TRY(set_points(arena, mesh, names[axis], ENS_ROLE_VALUE, 1, values));
    }
    ens_release(arena, vectors);
    return ENSUE_OK;
}

// Takes over the result's arrays.
static ensue_status make_mesh(ensue_context *context, ens_arena *arena,
                              const ens_liquid_palette *palette, const ens_liquid_result *result,
                              ens_mesh *mesh) {
    const ens_surface *surface = &result->surface;
    *mesh = (ens_mesh){.point_count = surface->point_count,
                       .face_count = surface->triangle_count,
                       .corner_count = 3 * surface->triangle_count,
                       .points = surface->points,
                       .face_start = ENS_NEW_RAW(arena, uint32_t, surface->triangle_count + 1),
                       .corner_point = (uint32_t *)surface->triangles};
    ENS_TRY(ens_arena_status(arena));
    for (uint32_t f = 0; f <= mesh->face_count; f++)
        mesh->face_start[f] = 3 * f;
    ENS_TRY(set_points(arena, mesh, ENS_NORMAL, ENS_ROLE_NORMAL, 3, result->normals));
    if (palette) {
        float *colors =
            ens_mesh_add_values(arena, mesh, ENS_COLOR, ENS_ON_POINTS, ENS_ROLE_COLOR, 4);
        ENS_TRY(colors ? ens_liquid_paint(context, palette, result, colors) : ENSUE_NO_MEMORY);
    }
    static const char *const NAMES[][3] = {
        {"rest_x", "rest_y", "rest_z"}, {"vx", "vy", "vz"}, {"rest2_x", "rest2_y", "rest2_z"}};
    ENS_TRY(split_vectors(arena, mesh, NAMES[0], result->rest[0]));
    ENS_TRY(split_vectors(arena, mesh, NAMES[1], result->velocities));
    ENS_TRY(set_points(arena, mesh, "thickness", ENS_ROLE_VALUE, 1, result->thickness));
    ENS_TRY(set_points(arena, mesh, "morph", ENS_ROLE_VALUE, 1, result->morph));
    ENS_TRY(split_vectors(arena, mesh, NAMES[2], result->rest[1]));
    return result->fades ? set_points(arena, mesh, "rest_blend", ENS_ROLE_VALUE, 1, result->fades)
                         : ENSUE_OK;
}

static ensue_status pose_liquid(ensue_context *context, const ens_object *object, double time,
                                ens_arena *arena, ens_pose *pose) {
    ENS_SCRATCH(scratch);
    liquid_object *own = object->state;
    const ens_shot *shot = own->timeline.cast.shot;
    const ensue_liquid *liquid = own->timeline.liquid;
    const int64_t tick = ens_tick_at(shot, time);
    ens_moment moment;
    ENS_TRY(ens_timeline_moment(&own->timeline, tick, &scratch, &moment));

    const double began = ens_now();
    ens_liquid_result result;
    ENS_TRY(
        ens_liquid_result_create(context, arena, &liquid->stage, &liquid->rules, &moment, &result));
    // Between ticks, the nearest moves on at its own velocity.
    const double lead = fmax(time, shot->start) - ens_tick_time(shot, tick);
    for (uint32_t p = 0; fabs(lead * shot->fps) > 1e-6 && p < result.surface.point_count; p++)
        result.surface.points[p] =
            v3_madd(result.surface.points[p], result.velocities[p], (float)lead);
    ENS_TRY(make_mesh(context, arena, own->palette, &result, &pose->mesh));
    ens_record_time(context, "surface", began);
    return ENSUE_OK;
}

static ensue_status add_material(ens_arena *arena, const ens_liquid_options *options,
                                 ens_object *object) {
    ens_material material = ens_material_default(options->preset);
    for (int channel = 0; channel < 3; channel++)
        material.color[channel] = options->carry_color > 0 ? 1 : (float)options->tint[channel];
    material.roughness = (float)options->roughness;
    material.transmission = (float)options->clarity;
    material.ior = REFRACTION;
    const ens_material *kept = ens_copy(arena, &material, 1, sizeof material);
    return kept ? ENS_PUSH(arena, object->materials, kept) : ENSUE_NO_MEMORY;
}

// Substeps pose their objects at times that go back and forth, from the start on.
static ensue_status spool_input(ens_arena *arena, const ens_shot *shot, ens_scene *scene) {
    ens_shot *from_start = ens_copy(arena, shot, 1, sizeof *shot);
    if (!from_start)
        return ENSUE_NO_MEMORY;
    from_start->first = (int)fmin(shot->first, floor(shot->start * shot->fps));
    return ens_scene_spool(arena, from_start, scene);
}

static ensue_status apply(ensue_context *context, ens_arena *arena, const ens_scene *input,
                          const ens_settings *settings, const ens_shot *shot, ens_scene *result) {
    ens_liquid_options options;
    ENS_TRY(ens_settings_resolve(settings, shot->start * shot->fps, NULL, arena, &options));
    ENS_TRY(ens_scene_derive(arena, input, NULL, result));
    ENS_TRY(spool_input(arena, shot, result));

    liquid_object *own = ENS_NEW(arena, liquid_object, 1);
    ens_object *object = ens_object_create(arena, "Liquid", NULL);
    if (!own || !object)
        return ENSUE_NO_MEMORY;
    ens_timeline *timeline = &own->timeline;
    *timeline = (ens_timeline){.arena = arena,
                               .store = shot->store,
                               .preroll = options.preroll,
                               .checkpoint_every = options.checkpoint_every};
    ENS_TRY(ens_cast_create(context, arena, result, settings, shot, &timeline->cast,
                            &timeline->liquid));
    ENS_TRY(ens_cast_apply_settings(&timeline->cast, timeline->liquid, shot->start));
    if (options.carry_color > 0)
        ENS_TRY(ens_liquid_palette_create(context, arena, timeline->cast.character, shot->rest,
                                          options.tint, options.carry_color, &own->palette));

    object->motion = ENS_CHANGING;
    const ens_liquid_stage *stage = &timeline->liquid->stage;
    const int detail = timeline->liquid->rules.detail;
    const double first = ens_fine_to_grid(0, detail);
    object->voxel = stage->voxel / detail;
    object->voxel_centre = d3_madd(stage->origin, d3(first, first, first), stage->voxel);
    object->pose = pose_liquid;
    object->state = own;
    object->forward_only = object->is_result = true;
    ENS_TRY(add_material(arena, &options, object));
    return ENS_PUSH(arena, result->objects, object);
}

static const char *const AFTER_SIMULATION[] = {
    "detail",    "grain",   "simplify", "carry-color",      "tint",
    "roughness", "clarity", "memory",   "checkpoint-every", NULL};

const ens_effect ens_liquid_effect = {
    .name = "liquid",
    .summary = "Make a character of flowing tar, honey, slime, mud or water",
    .parameters = &ens_liquid_parameters,
    .has_history = true,
    .apply = apply,
    .after_simulation = AFTER_SIMULATION,
};
