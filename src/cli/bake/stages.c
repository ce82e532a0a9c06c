// A stage into the cache, and back. Only what the effect made is stored. The objects and materials
// that it passed on are taken from its input again, and so keep their rigs and whatever else a
// cache could not hold.
#include "cli/bake/plan.h"

#include "cli/output.h"
#include "cli/report.h"
#include "formats/cache/cache.h"
#include "formats/frames.h"
#include "formats/system/folder_store.h"

enum { ITS_OWN = -1 }; // in a layout, where a position in the input would be

void *cli_plan_warm(cli_plan *plan, const void *owner) {
    if (plan->warm.owner != owner || !plan->warm.thing) {
        ens_arena_free(&plan->warm.arena);
        plan->warm.thing = NULL;
    }
    plan->warm.owner = owner;
    return plan->warm.thing;
}

ensue_status cli_stage_apply(cli_plan *plan, cli_stage *stage, const ens_scene **scene) {
    *scene = cli_plan_warm(plan, stage);
    if (*scene)
        return ENSUE_OK;
    ens_arena *arena = &plan->warm.arena;
    const ens_scene *input;
    ENS_TRY(cli_stage_scene(plan, stage->before, &input));
    ens_scene *result = ENS_NEW(arena, ens_scene, 1);
    ens_shot *shot = ens_copy(arena, &stage->shot, 1, sizeof *shot);
    if (!result || !shot)
        return ENSUE_NO_MEMORY;
    if (stage->store)
        ENS_TRY(ens_folder_store(arena, stage->store, stage->store_key, &shot->store));
    const double began = cli_timing_begins(plan->context);
    ENS_TRY(cli_blame(
        plan->context, stage->section,
        stage->section->effect->apply(plan->context, arena, input, stage->settings, shot, result)));
    cli_timing_ends(plan->context, "setup", began);
    *scene = plan->warm.thing = result;
    return ENSUE_OK;
}

// On its way to the last frame, the effect stores every other.
ensue_status cli_stage_simulate(cli_plan *plan, const cli_task *task) {
    ENS_SCRATCH(scratch);
    const ens_scene *scene;
    ens_pose *poses;
    ENS_TRY(cli_stage_apply(plan, task->stage, &scene));
    const ensue_status status = ens_scene_pose(
        plan->context, scene, ens_frame_time(&task->stage->shot, task->last), &scratch, &poses);
    cli_plan_warm(plan, NULL); // its frames do not need the solver's memory
    return cli_blame(plan->context, task->stage->section, status);
}

// A copy of a new object as it is to be stored, and for each of its materials where it comes from.
static ensue_status prepare_object(ensue_context *context, ens_arena *arena,
                                   const ens_materials *inherited, const ens_object *source,
                                   ens_scene *stored, json_t **materials) {
    ens_object *object = ens_copy(arena, source, 1, sizeof *object);
    ENS_TRY(object ? ENS_PUSH(arena, stored->objects, object) : ENSUE_NO_MEMORY);
    object->materials = (ens_materials){0};
    json_t *places = json_array();
    for (size_t i = 0; i < source->materials.count; i++) {
        const ens_material *material = ens_object_material(source, (int32_t)i);
        const size_t place = ens_material_position(inherited, material);
        const bool is_new = place == inherited->count && source->materials.at[i];
        ens_json_append(&places, json_integer(is_new ? ITS_OWN : (json_int_t)place));
        (void)ENS_PUSH(arena, object->materials, is_new ? material : &ens_plain_material);
    }
    ens_json_append(materials, places);
    ENS_TRY(ens_arena_status(arena));
    if (!source->skin || source->forward_only || source->rigging)
        return ENSUE_OK;
    // A skin's own mesh may be in the space of its joints, and a later stage may rest on it.
    ens_pose bind;
    ENS_TRY(ens_object_pose(context, source, ENS_BIND_TIME, arena, &bind));
    object->mesh = bind.mesh;
    object->to_world = bind.to_world;
    return ENSUE_OK;
}

static ensue_status split_result(ensue_context *context, ens_arena *arena, const ens_scene *input,
                                 const ens_scene *result, ens_scene *stored, json_t **layout) {
    ens_materials inherited = {0};
    ensue_status status = ens_scene_materials(arena, input, &inherited);
    json_t *objects = json_array(), *materials = json_array();
    bool has_rigs = false;
    for (size_t i = 0; i < result->objects.count && status == ENSUE_OK; i++) {
        const ens_object *object = result->objects.at[i];
        size_t place = 0;
        while (place < input->objects.count && input->objects.at[place] != object)
            place++;
        const bool is_new = place == input->objects.count;
        ens_json_append(&objects, json_integer(is_new ? ITS_OWN : (json_int_t)place));
        has_rigs |= is_new && object->rigging;
        if (is_new)
            status = prepare_object(context, arena, &inherited, object, stored, &materials);
    }
    *layout = json_pack("{so so sb}", "objects", objects, "materials", materials, "rigs", has_rigs);
    return status == ENSUE_OK && !*layout ? ENSUE_NO_MEMORY : status;
}

ensue_status cli_stage_bake(cli_plan *plan, const cli_task *task, json_t **layout) {
    ENS_SCRATCH(scratch);
    cli_stage *stage = task->stage;
    const ens_scene *input, *result;
    ENS_TRY(cli_stage_apply(plan, stage, &result));
    ENS_TRY(cli_stage_scene(plan, stage->before, &input));
    ens_scene stored = {.animated = true, .fps = stage->shot.fps};
    ENS_TRY(split_result(plan->context, &scratch, input, result, &stored, layout));
    stage->has_rigs = json_is_true(json_object_get(*layout, "rigs"));

    // A block has the samples after its last frame too, unless the shot ends there.
    ens_shot block = stage->shot;
    block.first = task->first;
    block.last = task->last;
    const size_t more = task->last < stage->shot.last ? (size_t)block.samples - 1 : 0;
    const size_t count = ens_shot_sample_count(&block) + more;
    double *times = ENS_NEW(&scratch, double, count);
    if (!times)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        times[i] = cli_block_time(task, i);
    stored.start = times[0];
    stored.end = times[count - 1];
    const double began = cli_timing_begins(plan->context);
    ENS_TRY(cli_blame(plan->context, stage->section,
                      ens_cache_write_times(plan->context, task->path, &stored, times, count)));
    cli_timing_ends(plan->context, "cache", began);
    return ENSUE_OK;
}

static ensue_status fail_lost(const cli_plan *plan, const cli_task *task) {
    return ens_fail(plan->context, ENSUE_FAILED,
                    "%s is missing or damaged; remove its folder, and run or submit the shot again",
                    task->receipt);
}

// False if the places do not fit.
static bool restore_materials(const ens_materials *inherited, const json_t *places,
                              const ens_object *object) {
    bool fits = json_array_size(places) == object->materials.count;
    for (size_t i = 0; fits && i < object->materials.count; i++) {
        const json_int_t place = json_integer_value(json_array_get(places, i));
        fits = place >= ITS_OWN && place <= (json_int_t)inherited->count;
        if (fits && place != ITS_OWN)
            object->materials.at[i] =
                (size_t)place < inherited->count ? inherited->at[place] : NULL;
    }
    return fits;
}

static ensue_status read_back(cli_plan *plan, cli_stage *stage, const ens_scene *input,
                              ens_scene *scene) {
    ENS_SCRATCH(scratch);
    json_t *receipt;
    ENS_TRY(cli_receipt_read(&scratch, stage->blocks.at[0], &receipt));
    const json_t *layout = json_object_get(receipt, "layout");
    const json_t *places = json_object_get(layout, "objects");
    if (!json_is_array(places))
        return fail_lost(plan, stage->blocks.at[0]);
    stage->has_rigs = json_is_true(json_object_get(layout, "rigs"));
    ens_objects made;
    ens_materials inherited = {0};
    ENS_TRY(cli_blocks_open(plan, stage, &made));
    ENS_TRY(ens_scene_materials(&scratch, input, &inherited));
    ENS_TRY(ens_scene_derive(plan->arena, input, NULL, scene));
    scene->objects.count = 0;
    for (size_t i = 0, next = 0; i < json_array_size(places); i++) {
        const json_int_t place = json_integer_value(json_array_get(places, i));
        const json_t *materials = json_array_get(json_object_get(layout, "materials"), next);
        if (place == ITS_OWN
                ? next == made.count || !restore_materials(&inherited, materials, made.at[next])
                : place < 0 || (size_t)place >= input->objects.count)
            return fail_lost(plan, stage->blocks.at[0]);
        ENS_TRY(ENS_PUSH(plan->arena, scene->objects,
                         place == ITS_OWN ? made.at[next++] : input->objects.at[place]));
    }
    return ENSUE_OK;
}

ensue_status cli_stage_scene(cli_plan *plan, cli_stage *stage, const ens_scene **scene) {
    if (stage && !stage->scene) {
        const ens_scene *input;
        ens_scene *result = ENS_NEW(plan->arena, ens_scene, 1);
        ENS_TRY(result ? cli_stage_scene(plan, stage->before, &input) : ENSUE_NO_MEMORY);
        ENS_TRY(read_back(plan, stage, input, result));
        stage->scene = result;
    }
    *scene = stage ? stage->scene : &plan->input;
    return ENSUE_OK;
}

ensue_status cli_take_scene(cli_plan *plan, cli_take *take, const ens_scene **scene) {
    if (!take->scene) {
        const ens_scene *whole;
        ENS_TRY(cli_stage_scene(plan, take->last, &whole));
        ens_scene *chosen = ens_copy(plan->arena, whole, 1, sizeof *whole);
        if (!chosen)
            return ENSUE_NO_MEMORY;
        ENS_TRY(cli_choose_objects(plan->context, plan->arena, &take->settings->options,
                                   take->last != NULL, chosen));
        take->scene = chosen;
    }
    *scene = take->scene;
    return ENSUE_OK;
}
