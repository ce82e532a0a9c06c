// The plan of a shot: steps of tasks, each of which leaves its files and then a receipt in the
// cache. `ensue run` and the farm do the same tasks, and a stage is always read back from the cache
// before it is used, so where and when a task ran cannot change a byte.
#pragma once

#include "cli/bake/digest.h"
#include "cli/json.h"
#include "cli/shot/takes.h"

#define CLI_NO_STEP SIZE_MAX

typedef enum cli_task_kind {
    CLI_SIMULATE, // runs an effect that keeps its simulation in a store
    CLI_PLAY,     // runs one that simulates as it is posed, and does its stage's blocks on the way
    CLI_BAKE,     // keeps frames of a stage's result
    CLI_WRITE,    // writes frames of a take to a scene output
    CLI_FRAME,    // surveys all takes, to aim the camera
    CLI_RENDER,   // keeps pictures of a take
    CLI_ASSEMBLE, // writes those of all takes to a picture output
    CLI_REPORT,
} cli_task_kind;

typedef struct cli_stage cli_stage;
typedef struct cli_take cli_take;

typedef struct cli_task {
    cli_task_kind kind;
    cli_stage *stage;
    cli_take *take;
    int first, last;
    const char *path;    // what it writes, or NULL
    const char *id;      // its receipt's path within the cache
    const char *receipt; // and from the current folder
    bool is_missing;
    bool is_new; // this process did it
} cli_task;

typedef ENS_LIST(cli_task *) cli_tasks;

// Whether it writes outside the cache.
static inline bool cli_is_output(const cli_task *task) {
    return task->kind == CLI_WRITE || task->kind == CLI_ASSEMBLE || task->kind == CLI_REPORT;
}

// An effect with its settings and all that comes before it. Takes share those that are the same.
struct cli_stage {
    const cli_section *section;
    const ens_settings *settings;
    cli_stage *before; // NULL for the first
    ens_shot shot;
    cli_digest identity;
    const char *store;    // the folder of its simulation, if the effect keeps one
    cli_digest store_key; // of what that holds
    cli_task *simulation; // a CLI_SIMULATE or a CLI_PLAY, if it has one
    cli_tasks blocks;     // which bake its frames, in order
    // Once it has been read back:
    const ens_scene *scene;
    bool has_rigs; // which the cache does not keep
};

struct cli_take {
    const cli_take_settings *settings;
    cli_stage *last; // NULL with no effects
    cli_digest identity;
    const cli_task *framing;
    const char *frames;     // the pattern of its pictures in the cache
    cli_tasks tasks;        // that make its outputs
    const ens_scene *scene; // once it has been read back
};

typedef struct cli_step {
    const char *name;
    bool is_simulation;
    size_t after;    // the step that it needs, with all that one needs; or CLI_NO_STEP
    bool after_all;  // it needs every step before it
    cli_tasks tasks; // which do not need each other
} cli_step;

typedef struct cli_plan {
    ensue_context *context;
    ens_arena *arena;
    cli_shot_file file;
    const char *cache;
    struct cli_terminal *terminal; // whose bar a long task shares out; or NULL
    bool is_temporary;             // the cache goes with this run, so there is nothing to resume
    cli_farm farm;
    ens_scene input;
    cli_digest input_identity;
    ens_shot shot;
    json_t *reading; // the report of reading the inputs
    ENS_LIST(cli_take) takes;
    size_t wedge_columns;
    size_t tiles; // of a contact sheet
    ENS_LIST(cli_stage *) stages;
    ENS_LIST(cli_step) steps;
    ens_names folders; // the names of those that it uses in the cache

    // What the latest task set up, which the next may be able to use again.
    struct {
        ens_arena arena;
        const void *owner;
        void *thing;
    } warm;
} cli_plan;

// inputs.c

// Reads the shot file that a call names, and applies the call's flags to it.
ensue_status cli_read_shot_call(ensue_context *context, ens_arena *arena, const cli_call *call,
                                cli_shot_file *file);
// Reads the scenes, and digests them with all the files that they refer to.
ensue_status cli_plan_read_inputs(cli_plan *plan, const cli_options *options);

// plan.c

// Reads the inputs, and checks all that can be checked. `cache` is NULL for the shot's own.
ensue_status cli_plan_create(ensue_context *context, ens_arena *arena, const cli_shot_file *file,
                             const char *cache, bool is_temporary, cli_plan **plan);
// The name of a folder in the cache, which the plan notes as used. NULL when memory runs out.
const char *cli_plan_folder(cli_plan *plan, const char *kind, cli_digest digest);
size_t cli_missing_count(const cli_step *step);
// The steps with missing tasks that this one must wait for.
ensue_status cli_step_needs(const cli_plan *plan, size_t step, ens_arena *arena,
                            ens_indices *needs);
// A table of the steps, on standard output.
ensue_status cli_plan_print(const cli_plan *plan);

// receipts.c

// The task's receipt, which lasts as long as `arena`; NULL unless its files are as it left them.
ensue_status cli_receipt_read(ens_arena *arena, const cli_task *task, json_t **receipt);
// Takes over `receipt`.
ensue_status cli_receipt_write(ensue_context *context, const cli_task *task, json_t *receipt);
// Sets is_missing, on one task or on all, and repeats the warnings of those that are done.
ensue_status cli_task_check(ensue_context *context, cli_task *task);
ensue_status cli_find_missing(cli_plan *plan);
// Removes the cache's folders that the plan does not use.
ensue_status cli_prune_cache(const cli_plan *plan, size_t *removed);

// stages.c

// Gives what `owner` set up before, or else NULL and an empty arena, `warm.arena`, to do it in.
void *cli_plan_warm(cli_plan *plan, const void *owner);
// Poses the task's last frame, and lets go of the effect.
ensue_status cli_stage_simulate(cli_plan *plan, const cli_task *task);
// Says in `layout` how the result is put together again.
ensue_status cli_stage_bake(cli_plan *plan, const cli_task *task, json_t **layout);
// The effect's own result, which lasts until something else is set up.
ensue_status cli_stage_apply(cli_plan *plan, cli_stage *stage, const ens_scene **scene);
// The stage's result from the cache. With no stage, the inputs.
ensue_status cli_stage_scene(cli_plan *plan, cli_stage *stage, const ens_scene **scene);
// The objects that a take writes.
ensue_status cli_take_scene(cli_plan *plan, cli_take *take, const ens_scene **scene);

// blocks.c

// Whether one task makes all of the stage's blocks.
static inline bool cli_is_played(const cli_stage *stage) {
    return stage->simulation && stage->simulation->kind == CLI_PLAY;
}

// The time of a block's sample. Rounding is as in the whole shot if the stage is played, so that
// how it is divided changes no byte. Other blocks serve shots that begin anywhere.
double cli_block_time(const cli_task *block, size_t sample);
// The objects that a stage made, played from its blocks' files.
ensue_status cli_blocks_open(cli_plan *plan, const cli_stage *stage, ens_objects *objects);

// pictures.c

ensue_status cli_frame(cli_plan *plan, const cli_task *task);
ensue_status cli_render(cli_plan *plan, const cli_task *task);
ensue_status cli_assemble(const cli_plan *plan, const cli_task *task);

// tasks.c

// Does a task whose needs are met, and leaves its receipt.
ensue_status cli_task_do(cli_plan *plan, cli_task *task);
