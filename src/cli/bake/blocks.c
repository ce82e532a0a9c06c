// Objects whose frames are spread over many scene caches. Only a few are open at a time, so memory
// does not grow with the shot.
#include "cli/bake/plan.h"

#include "formats/cache/cache.h"
#include "scene/between.h"

enum { OPEN_BLOCKS = 2 }; // as a blend between two needs

typedef struct open_block {
    const cli_task *task;
    ens_arena arena;
    ens_scene scene;
} open_block;

typedef struct shelf {
    const cli_stage *stage;
    int frames_per_block;
    size_t object_count;
    open_block open[OPEN_BLOCKS];
} shelf;

typedef struct shelved {
    shelf *blocks;
    size_t index;
} shelved;

double cli_block_time(const cli_task *block, size_t sample) {
    ens_shot shot = block->stage->shot;
    if (cli_is_played(block->stage))
        sample += (size_t)(block->first - shot.first) * shot.samples;
    else
        shot.first = block->first;
    return ens_sample_time(&shot, sample);
}

static void close_blocks(void *thing) {
    for (int i = 0; i < OPEN_BLOCKS; i++)
        ens_arena_free(&((shelf *)thing)->open[i].arena);
}

static ensue_status read_block(ensue_context *context, ens_arena *arena, const cli_task *task,
                               ens_scene *scene) {
    *scene = (ens_scene){0};
    const ensue_status status =
        ens_cache_read(context, arena, task->path, &(ens_read_options){0}, scene);
    if (status != ENSUE_BAD_INPUT)
        return status;
    return ens_fail(context, status,
                    "%s is missing or damaged; remove it, and run or submit the shot again",
                    task->path);
}

static ensue_status open_frame(ensue_context *context, shelf *blocks, int frame,
                               const open_block **found) {
    const cli_tasks *tasks = &blocks->stage->blocks;
    const int past_first = frame - tasks->at[0]->last;
    const size_t number =
        past_first > 0 ? 1 + (size_t)(past_first - 1) / blocks->frames_per_block : 0;
    open_block *block = &blocks->open[number % OPEN_BLOCKS];
    *found = block;
    if (block->task == tasks->at[number])
        return ENSUE_OK;
    block->task = NULL;
    ens_arena_free(&block->arena);
    ENS_TRY(read_block(context, &block->arena, tasks->at[number], &block->scene));
    if (block->scene.objects.count != blocks->object_count)
        return ens_fail(context, ENSUE_FAILED,
                        "%s has other objects than the rest of its folder; remove the folder",
                        tasks->at[number]->path);
    block->task = tasks->at[number];
    return ENSUE_OK;
}

static ensue_status load_sample(ensue_context *context, const ens_object *object, size_t sample,
                                ens_arena *arena, ens_pose *pose) {
    ENS_SCRATCH(scratch);
    const shelved *state = object->state;
    const ens_shot shot = state->blocks->stage->shot;
    const open_block *block;
    ENS_TRY(open_frame(context, state->blocks, shot.first + (int)(sample / shot.samples), &block));
    sample -= (size_t)(block->task->first - shot.first) * shot.samples;
    const ens_object *stored = block->scene.objects.at[state->index];
    const double time = cli_block_time(block->task, sample);
    if (state->blocks->stage->blocks.count == 1) // it is never closed
        return ens_object_pose(context, stored, time, arena, pose);
    ENS_TRY(ens_object_pose(context, stored, time, &scratch, pose));
    const ens_mesh loaded = pose->mesh; // which may share arrays with the block
    pose->mesh = object->mesh;
    return pose->visible && object->motion >= ENS_DEFORMING
               ? ens_mesh_copy(arena, &loaded, &pose->mesh)
               : ENSUE_OK;
}

static ensue_status pose_shelved(ensue_context *context, const ens_object *object, double time,
                                 ens_arena *arena, ens_pose *pose) {
    const shelved *state = object->state;
    if (time == ENS_BIND_TIME && object->motion != ENS_CHANGING)
        return ENSUE_OK;
    return ens_pose_from_samples(context, object, &state->blocks->stage->shot, load_sample, time,
                                 arena, pose);
}

ensue_status cli_blocks_open(cli_plan *plan, const cli_stage *stage, ens_objects *objects) {
    ens_arena *arena = plan->arena;
    ens_scene first;
    ENS_TRY(read_block(plan->context, arena, stage->blocks.at[0], &first));
    *objects = first.objects;
    if (stage->blocks.count == 1 && !cli_is_played(stage)) // whose samples always blend alike
        return ENSUE_OK;
    shelf *blocks = ens_copy(arena, &(shelf){stage, plan->farm.frames_per_task, objects->count}, 1,
                             sizeof *blocks);
    ENS_TRY(blocks ? ens_arena_defer(arena, close_blocks, blocks) : ENSUE_NO_MEMORY);
    blocks->open[0] = (open_block){stage->blocks.at[0], .scene = first};
    objects->at = ens_copy(arena, objects->at, objects->count, sizeof *objects->at);
    objects->capacity = objects->count;
    ENS_TRY(ens_arena_status(arena));
    for (size_t i = 0; i < objects->count; i++) {
        if (!objects->at[i]->pose)
            continue;
        ens_object *object = ens_copy(arena, objects->at[i], 1, sizeof *object);
        shelved *state = ens_copy(arena, &(shelved){blocks, i}, 1, sizeof *state);
        if (!object || !state)
            return ENSUE_NO_MEMORY;
        object->pose = pose_shelved;
        object->state = state;
        objects->at[i] = object;
    }
    return ENSUE_OK;
}
