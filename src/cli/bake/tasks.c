// Doing one task of a plan.
#include "cli/bake/plan.h"

#include "cli/output.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "formats/formats.h"
#include "formats/system/file.h"

// A file that holds the whole shot may keep rigs, so it is written from the effect itself if that
// made any.
static bool needs_effect(const cli_task *task) {
    return task->kind == CLI_WRITE && !ens_path_is_sequence(task->path) && task->take->last &&
           task->take->last->has_rigs;
}

static ensue_status write_output(cli_plan *plan, const cli_task *task) {
    ENS_SCRATCH(scratch);
    const ens_scene *source;
    ENS_TRY(cli_take_scene(plan, task->take, &source));
    ens_scene scene = *source;
    if (needs_effect(task)) {
        ENS_TRY(cli_stage_apply(plan, task->take->last, &source));
        scene = *source;
        ENS_TRY(cli_choose_objects(plan->context, &scratch, &task->take->settings->options, true,
                                   &scene));
    }
    ens_shot shot = plan->shot;
    shot.first = task->first;
    shot.last = task->last;
    const double began = cli_timing_begins(plan->context);
    ENS_TRY(ens_write_scene(plan->context, task->path, &scene, &shot));
    cli_timing_ends(plan->context, "write", began);
    return ENSUE_OK;
}

static ensue_status add_receipts(cli_task *const *tasks, size_t count, json_t **report) {
    for (size_t i = 0; i < count; i++) {
        ENS_SCRATCH(scratch);
        json_t *receipt;
        ENS_TRY(cli_receipt_read(&scratch, tasks[i], &receipt));
        cli_report_add(report, json_object_get(receipt, "report"));
    }
    return ENSUE_OK;
}

static ensue_status add_stages(const cli_stage *stage, json_t **report) {
    if (!stage)
        return ENSUE_OK;
    ENS_TRY(add_stages(stage->before, report));
    ENS_TRY(add_receipts(&stage->simulation, stage->simulation != NULL, report));
    if (cli_is_played(stage))
        return ENSUE_OK; // its report covers its blocks
    return add_receipts(stage->blocks.at, stage->blocks.count, report);
}

static ensue_status write_report(const cli_plan *plan, const cli_task *task) {
    const cli_take *take = task->take;
    json_t *report = json_deep_copy(plan->reading);
    ensue_status status = add_stages(take->last, &report);
    if (status == ENSUE_OK)
        status = add_receipts(take->tasks.at, take->tasks.count, &report);
    if (status == ENSUE_OK)
        return cli_json_write(plan->context, task->path, report);
    json_decref(report);
    return status;
}

static ensue_status work_and_sign(cli_plan *plan, cli_task *task);

// The effect passes the blocks that are there already by its journal, which repeats their events.
static ensue_status play(cli_plan *plan, const cli_task *task) {
    const cli_tasks *blocks = &task->stage->blocks;
    cli_terminal *terminal = plan->terminal;
    const double from = terminal ? terminal->span_from : 0, to = terminal ? terminal->span_to : 0;
    for (size_t i = 0; i < blocks->count; i++) {
        if (terminal) {
            terminal->span = terminal->span ? terminal->span : task->stage->section->name;
            terminal->span_from = ens_lerp(from, to, (double)i / (double)blocks->count);
            terminal->span_to = ens_lerp(from, to, (double)(i + 1) / (double)blocks->count);
        }
        ENS_TRY(cli_task_check(plan->context, blocks->at[i]));
        if (blocks->at[i]->is_missing)
            ENS_TRY(work_and_sign(plan, blocks->at[i]));
    }
    return blocks->at[blocks->count - 1]->is_new ? ENSUE_OK : cli_stage_simulate(plan, task);
}

static ensue_status work(cli_plan *plan, const cli_task *task, json_t **layout) {
    switch (task->kind) {
    case CLI_SIMULATE:
        return cli_stage_simulate(plan, task);
    case CLI_PLAY:
        return play(plan, task);
    case CLI_BAKE:
        return cli_stage_bake(plan, task, layout);
    case CLI_WRITE:
        return write_output(plan, task);
    case CLI_FRAME:
        return cli_blame(plan->context, &plan->file.pictures, cli_frame(plan, task));
    case CLI_RENDER:
        return cli_render(plan, task);
    case CLI_ASSEMBLE:
        return cli_assemble(plan, task);
    default:
        return write_report(plan, task);
    }
}

static ensue_status work_and_sign(cli_plan *plan, cli_task *task) {
    ENS_SCRATCH(scratch);
    ens_record mark;
    ENS_TRY(cli_mark_record(plan->context, &scratch, &mark));
    json_t *layout = NULL;
    const ensue_status status = work(plan, task, &layout);
    if (layout && !cli_json_keep(&scratch, layout))
        return ENSUE_NO_MEMORY;
    ENS_TRY(status);
    if (task->kind == CLI_WRITE) { // if the effect ran again, its events are known already
        mark.events = ens_context_record(plan->context)->events;
        mark.rows = ens_context_record(plan->context)->rows;
    }
    ENS_TRY(cli_receipt_write(plan->context, task,
                              json_pack("{so sO*}", "report",
                                        cli_report(plan->context, &mark, &plan->shot), "layout",
                                        layout)));
    task->is_missing = false;
    task->is_new = true;
    return ENSUE_OK;
}

ensue_status cli_task_do(cli_plan *plan, cli_task *task) {
    ENS_TRY(work_and_sign(plan, task));
    // What needs the effect itself is written now, to save running it twice.
    for (size_t t = 0; task->kind == CLI_BAKE && t < plan->takes.count; t++) {
        const cli_take *take = &plan->takes.at[t];
        const bool is_whole = take->last == task->stage && take->last->blocks.count == 1;
        for (size_t i = 0; is_whole && i < take->tasks.count; i++) {
            cli_task *output = take->tasks.at[i];
            if (!needs_effect(output))
                continue;
            ENS_TRY(cli_task_check(plan->context, output));
            if (output->is_missing)
                ENS_TRY(work_and_sign(plan, output));
        }
    }
    return ENSUE_OK;
}
