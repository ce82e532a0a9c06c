// The plain-array API.
#include "effects/liquid/liquid.h"

#include "effects/liquid/budget.h"
#include "effects/liquid/checkpoint.h"
#include "effects/liquid/course.h"
#include "effects/liquid/settings.h"
#include "geometry/triangulate.h"

static ensue_status adopt_settings(ensue_liquid *liquid, const ensue_liquid_settings *settings) {
    ENS_SCRATCH(scratch);
    ens_liquid_rules rules;
    ENS_TRY(
        ens_liquid_rules_create(liquid->sim.context, &scratch, &liquid->stage, settings, &rules));
    ens_arena_free(&liquid->rule_memory);
    ens_arena_adopt(&liquid->rule_memory, &scratch);
    liquid->rules = rules;
    liquid->settings = *settings;
    liquid->settings.point_coat = liquid->settings.point_emission = NULL;
    liquid->settings.point_viscosity = liquid->settings.point_morph = NULL;
    liquid->settings.rest_points = NULL;
    return ENSUE_OK;
}

ensue_status ensue_liquid_set(ensue_liquid *liquid, const ensue_liquid_settings *settings) {
    ensue_liquid_settings whole;
    ENS_TRY(ens_liquid_settings_import(liquid->sim.context, settings, &whole));
    return adopt_settings(liquid, &whole);
}

static uint64_t hash_stage(const ens_liquid_stage *stage) {
    const double numbers[] = {stage->origin.x,   stage->origin.y,  stage->origin.z,
                              stage->voxel,      stage->size,      stage->true_voxel,
                              stage->has_ground, stage->cross_fade};
    uint64_t hash = ens_hash_bytes(stage->seed, numbers, sizeof numbers);
    for (int i = 0; i < ENS_BODIES; i++) {
        const ens_liquid_body *body = &stage->bodies[i];
        hash = ens_hash_bytes(hash + body->point_count, body->triangles,
                              body->triangle_count * sizeof *body->triangles);
    }
    return ens_hash_bytes(hash, stage->rest, stage->bodies[ENS_SKIN].point_count * sizeof(ens_v3));
}

uint64_t ens_liquid_hash_rules(const ensue_liquid *liquid, uint64_t hash) {
    const ens_liquid_rules *rules = &liquid->rules;
    const ens_skin_map *maps[] = {&rules->viscosity, &rules->coat, &rules->emission, &rules->morph};
    for (size_t i = 0; i < ENS_COUNT(maps); i++) {
        const size_t count = maps[i]->points ? liquid->stage.bodies[ENS_SKIN].point_count : 0;
        hash = ens_hash_bytes(hash, &maps[i]->scale, sizeof(float));
        hash = ens_hash_bytes(hash, maps[i]->points, count * sizeof(float));
    }
    return ens_hash_bytes(hash, &rules->gravity,
                          offsetof(ens_liquid_rules, detail) - offsetof(ens_liquid_rules, gravity));
}

static void destroy_held(ensue_liquid **held) { ensue_liquid_destroy(*held); }
// For a liquid that goes when the function returns, unless the variable has been cleared.
#define HELD __attribute__((cleanup(destroy_held)))

ensue_status ens_liquid_prepare(ensue_context *context, const ens_mesh *skin,
                                const ens_mesh *collider, const ensue_liquid_settings *settings,
                                ensue_liquid **liquid) {
    ensue_liquid_settings whole;
    ENS_TRY(ens_liquid_settings_import(context, settings, &whole));
    ens_arena memory = {0};
    HELD ensue_liquid *made = ENS_NEW(&memory, ensue_liquid, 1);
    if (!made)
        return ENSUE_NO_MEMORY;
    *made = (ensue_liquid){.memory = memory, .sim = {context, &made->stage, &made->rules}};
    ENS_TRY(ens_liquid_stage_create(context, &made->memory, skin, collider, &whole, &made->stage));
    ENS_TRY(adopt_settings(made, &whole));
    made->key = hash_stage(&made->stage);
    *liquid = made;
    made = NULL;
    return ENSUE_OK;
}

ensue_status ens_liquid_start(ensue_liquid *liquid, const ens_liquid_pose *pose) {
    ens_simulation_free(&liquid->sim);
    const ensue_status status = ens_simulation_start(liquid->sim.context, &liquid->stage,
                                                     &liquid->rules, pose, &liquid->sim);
    liquid->is_running = status == ENSUE_OK;
    return status;
}

ensue_status ensue_liquid_create(ensue_context *context, const ensue_mesh *character,
                                 const ensue_mesh *collider, const ensue_liquid_settings *settings,
                                 ensue_liquid **liquid) {
    ENS_SCRATCH(scratch);
    *liquid = NULL;
    ens_mesh meshes[ENS_BODIES] = {0};
    if (character)
        ENS_TRY(ens_mesh_import(context, &scratch, character, "the character", &meshes[ENS_SKIN]));
    if (collider)
        ENS_TRY(
            ens_mesh_import(context, &scratch, collider, "the collider", &meshes[ENS_COLLIDER]));
    HELD ensue_liquid *made = NULL;
    ENS_TRY(ens_liquid_prepare(context, character ? &meshes[ENS_SKIN] : NULL,
                               collider ? &meshes[ENS_COLLIDER] : NULL, settings, &made));
    ens_liquid_pose pose;
    for (int body = 0; body < ENS_BODIES; body++)
        pose.points[body] = ens_stage_import(context, &scratch, &made->stage, meshes[body].points,
                                             meshes[body].point_count, ens_body_limit(body));
    ENS_TRY(ens_arena_status(&scratch));
    ENS_TRY(ens_liquid_start(made, &pose));
    *liquid = made;
    made = NULL;
    return ENSUE_OK;
}

void ensue_liquid_destroy(ensue_liquid *liquid) {
    if (!liquid)
        return;
    ens_simulation_free(&liquid->sim);
    ens_arena_free(&liquid->rule_memory);
    ens_arena_free(&liquid->surface_memory);
    ens_arena_free(&liquid->saved_memory);
    ens_arena_free(&liquid->memory);
}

static ensue_status check_running(const ensue_liquid *liquid) {
    if (liquid->is_running)
        return ENSUE_OK;
    return ens_fail(liquid->sim.context, ENSUE_FAILED,
                    "the liquid's last step did not finish; load a checkpoint or create it again");
}

ensue_status ensue_liquid_pour(ensue_liquid *liquid, const ensue_mesh *shape,
                               const double velocity[3]) {
    ENS_SCRATCH(scratch);
    ensue_context *context = liquid->sim.context;
    const ens_liquid_stage *stage = &liquid->stage;
    const ens_v3 speed =
        to_v3(d3_scale(d3(velocity[0], velocity[1], velocity[2]), 1 / stage->voxel));
    if (!v3_finite(speed))
        return ens_fail(context, ENSUE_BAD_INPUT, "the poured liquid's velocity is not finite");
    ens_mesh mesh;
    ens_triangles triangles;
    ENS_TRY(check_running(liquid));
    ENS_TRY(ens_mesh_import(context, &scratch, shape, "the poured shape", &mesh));
    ENS_TRY(ens_liquid_check_budget(context, &liquid->settings, stage->voxel, &mesh, 0, NULL));
    ENS_TRY(ens_triangulate(&scratch, &mesh, &triangles));
    const ens_soup soup = {ens_stage_import(context, &scratch, stage, mesh.points, mesh.point_count,
                                            ENS_LIQUID_FARTHEST),
                           triangles.points, triangles.count};
    ENS_TRY(ens_arena_status(&scratch));
    const ensue_status status = ens_simulation_pour(&liquid->sim, &soup, speed);
    liquid->is_running = status == ENSUE_OK;
    return status;
}

ensue_status ens_liquid_advance(ensue_liquid *liquid, double seconds, ens_liquid_pose_fn pose,
                                void *user) {
    ENS_TRY(check_running(liquid));
    const ensue_status status = ens_simulation_step(&liquid->sim, seconds, pose, user);
    liquid->is_running = status == ENSUE_OK;
    return status;
}

typedef struct straight_move {
    const ens_simulation *sim;
    double began, seconds; // by the simulation's age
    ens_liquid_pose from, to;
} straight_move;

static ensue_status pose_between(void *user, double share, ens_arena *arena,
                                 ens_liquid_pose *pose) {
    const straight_move *move = user;
    const ens_simulation *sim = move->sim;
    ENS_TRY(ens_progress(sim->context, "liquid", (sim->age - move->began) / move->seconds));
    for (int body = 0; body < ENS_BODIES; body++)
        pose->points[body] =
            ens_points_between(arena, move->from.points[body], move->to.points[body],
                               sim->stage->bodies[body].point_count, share);
    return ens_arena_status(arena);
}

ensue_status ensue_liquid_step(ensue_liquid *liquid, const float *character_points,
                               const float *collider_points, double seconds) {
    if (!(seconds > 0 && seconds < INFINITY))
        return ens_fail(liquid->sim.context, ENSUE_BAD_SETTING,
                        "the liquid cannot step by %g seconds; give a time above 0", seconds);
    ENS_TRY(check_running(liquid));
    ENS_SCRATCH(scratch);
    const float *given[ENS_BODIES] = {character_points, collider_points};
    straight_move move = {&liquid->sim, liquid->sim.age, seconds};
    for (int body = 0; body < ENS_BODIES; body++) {
        const uint32_t count = liquid->stage.bodies[body].point_count;
        move.from.points[body] =
            ens_copy(&scratch, liquid->sim.points[body], count, sizeof(ens_v3));
        move.to.points[body] =
            given[body] ? ens_stage_import(liquid->sim.context, &scratch, &liquid->stage,
                                           (const ens_v3 *)given[body], count, ens_body_limit(body))
                        : move.from.points[body];
    }
    ENS_TRY(ens_arena_status(&scratch));
    return ens_liquid_advance(liquid, seconds, pose_between, &move);
}

ensue_status ensue_liquid_surface(ensue_liquid *liquid, ensue_mesh *surface) {
    ENS_TRY(check_running(liquid));
    ENS_SCRATCH(scratch);
    ens_arena *arena = &liquid->surface_memory;
    ens_arena_free(arena);
    liquid->result = (ens_liquid_result){0};
    ens_moment moment;
    ens_liquid_result result;
    ENS_TRY(ens_moment_take(&liquid->sim, &scratch, &moment));
    ENS_TRY(ens_liquid_result_create(liquid->sim.context, arena, &liquid->stage, &liquid->rules,
                                     &moment, &result));
    liquid->result = result;
    *surface = (ensue_mesh){result.surface.point_count, (const float *)result.surface.points,
                            result.surface.triangle_count, NULL,
                            (const uint32_t *)result.surface.triangles};
    return ENSUE_OK;
}

const float *ensue_liquid_values(const ensue_liquid *liquid, ensue_liquid_field field) {
    const ens_liquid_result *result = &liquid->result;
    const void *const fields[] = {
        [ENSUE_LIQUID_NORMAL] = result->normals,  [ENSUE_LIQUID_VELOCITY] = result->velocities,
        [ENSUE_LIQUID_REST] = result->rest[0],    [ENSUE_LIQUID_THICKNESS] = result->thickness,
        [ENSUE_LIQUID_MORPH] = result->morph,     [ENSUE_LIQUID_REST2] = result->rest[1],
        [ENSUE_LIQUID_REST_BLEND] = result->fades};
    return (size_t)field < ENS_COUNT(fields) ? fields[field] : NULL;
}

ensue_status ensue_liquid_save(ensue_liquid *liquid, const void **bytes, size_t *size) {
    ENS_TRY(check_running(liquid));
    ens_arena_free(&liquid->saved_memory);
    ens_blob blob;
    const ens_blob_label label = {ENS_BLOB_CHECKPOINT, 0, liquid->key};
    ENS_TRY(ens_blob_begin(&liquid->saved_memory, &ens_liquid_format, label, &blob));
    ENS_TRY(ens_checkpoint_write(&liquid->sim, &blob));
    *bytes = blob.written.at;
    *size = blob.written.count;
    return ENSUE_OK;
}

ensue_status ensue_liquid_load(ensue_liquid *liquid, const void *bytes, size_t size) {
    ens_blob blob;
    ens_blob_label label;
    const char *fault = ens_blob_open(&ens_liquid_format, bytes, size, &label, &blob);
    if (!fault && (label.kind != ENS_BLOB_CHECKPOINT || label.key != liquid->key))
        fault = "is of a liquid that was created from other meshes or settings";
    const ensue_status status = fault ? ENSUE_BAD_INPUT : ens_checkpoint_read(&liquid->sim, &blob);
    liquid->is_running |= status == ENSUE_OK;
    if (status != ENSUE_BAD_INPUT)
        return status;
    return ens_fail(liquid->sim.context, status, "the checkpoint %s; simulate again from the start",
                    fault ? fault : "is damaged");
}
