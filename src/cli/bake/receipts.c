// A task's receipt is written last, so it shows that the task was finished. It holds the task's
// part of the report, and a stamp of the files as the task left them.
#include "cli/bake/plan.h"

#include "formats/system/file.h"
#include "formats/system/temporary.h"
#include <dirent.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

enum { DIGEST_LENGTH = 16 };

// Another shot may write over an output, so its time counts. In the cache only sizes do, and it can
// be copied. The stamp is empty if a file is missing.
static ensue_status stamp_files(const cli_task *task, char stamp[DIGEST_LENGTH + 1]) {
    const bool is_output = cli_is_output(task);
    const bool is_sequence =
        task->path && task->kind != CLI_REPORT && ens_path_is_sequence(task->path);
    cli_digest digest = 0;
    *stamp = '\0';
    for (int frame = task->first; task->path && frame <= (is_sequence ? task->last : task->first);
         frame++) {
        ENS_SCRATCH(scratch);
        const char *path =
            is_sequence ? ens_path_for_frame(&scratch, task->path, frame) : task->path;
        struct stat about;
        if (!path)
            return ENSUE_NO_MEMORY;
        if (stat(path, &about) != 0)
            return ENSUE_OK;
        const int64_t facts[] = {about.st_size, about.st_mtim.tv_sec, about.st_mtim.tv_nsec};
        digest = cli_digest_bytes(digest, facts, is_output ? sizeof facts : sizeof *facts);
    }
    snprintf(stamp, DIGEST_LENGTH + 1, "%016" PRIx64, digest);
    return ENSUE_OK;
}

ensue_status cli_receipt_read(ens_arena *arena, const cli_task *task, json_t **receipt) {
    char stamp[DIGEST_LENGTH + 1];
    *receipt = NULL;
    ENS_TRY(stamp_files(task, stamp));
    json_t *found = *stamp ? cli_json_keep(arena, json_load_file(task->receipt, 0, NULL)) : NULL;
    const char *stamped = json_string_value(json_object_get(found, "stamp"));
    if (json_integer_value(json_object_get(found, "version")) == CLI_CACHE_VERSION && stamped &&
        strcmp(stamped, stamp) == 0)
        *receipt = found;
    return ens_arena_status(arena);
}

ensue_status cli_receipt_write(ensue_context *context, const cli_task *task, json_t *receipt) {
    char stamp[DIGEST_LENGTH + 1];
    const ensue_status status = stamp_files(task, stamp);
    ens_json_set(&receipt, "version", json_integer(CLI_CACHE_VERSION));
    ens_json_set(&receipt, "stamp", status == ENSUE_OK ? json_string(stamp) : NULL);
    return cli_json_write(context, task->receipt, receipt);
}

ensue_status cli_task_check(ensue_context *context, cli_task *task) {
    ENS_SCRATCH(scratch);
    json_t *receipt;
    ENS_TRY(cli_receipt_read(&scratch, task, &receipt));
    task->is_missing = !receipt;
    const json_t *warnings = json_object_get(json_object_get(receipt, "report"), "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (json_is_string(json_array_get(warnings, i)))
            ens_warn(context, "%s", json_string_value(json_array_get(warnings, i)));
    for (size_t i = 0; task->kind == CLI_PLAY && i < task->stage->blocks.count; i++) {
        ENS_TRY(cli_task_check(context, task->stage->blocks.at[i]));
        task->is_missing |= task->stage->blocks.at[i]->is_missing;
    }
    return ENSUE_OK;
}

static bool is_awaited(const cli_plan *plan, const cli_task *simulation) {
    for (size_t s = 0; s < plan->stages.count; s++) {
        const cli_stage *stage = plan->stages.at[s];
        for (size_t i = 0; stage->simulation == simulation && i < stage->blocks.count; i++)
            if (stage->blocks.at[i]->is_missing)
                return true;
    }
    return false;
}

ensue_status cli_find_missing(cli_plan *plan) {
    for (const cli_step *step = plan->steps.at; step < plan->steps.at + plan->steps.count; step++)
        for (size_t i = 0; i < step->tasks.count; i++)
            ENS_TRY(cli_task_check(plan->context, step->tasks.at[i]));
    // A simulation can be deleted to save space, once its frames are made.
    for (size_t s = 0; s < plan->stages.count; s++) {
        cli_task *simulation = plan->stages.at[s]->simulation;
        if (simulation && simulation->kind == CLI_SIMULATE && simulation->is_missing)
            simulation->is_missing = is_awaited(plan, simulation);
    }
    return ENSUE_OK;
}

// The cache may be a folder that holds other things too.
static bool is_ours(const char *name) {
    static const char *const KINDS[] = {"demo",   "simulation", "framing", "pictures",
                                        "output", "farm",       NULL};
    char kind[NAME_MAX + 1];
    const char *dash = strrchr(name, '-');
    if (!dash || strlen(dash + 1) != DIGEST_LENGTH ||
        strspn(dash + 1, "0123456789abcdef") != DIGEST_LENGTH)
        return false;
    snprintf(kind, sizeof kind, "%.*s", (int)(dash - name), name);
    cli_command command;
    for (size_t i = 0; cli_command_at(i, &command) && command.effect; i++)
        if (strcmp(command.name, kind) == 0)
            return true;
    return cli_is_among(kind, KINDS);
}

static void close_folder(void *folder) { closedir(folder); }

ensue_status cli_prune_cache(const cli_plan *plan, size_t *removed) {
    ENS_SCRATCH(scratch);
    DIR *folder = opendir(plan->cache);
    *removed = 0;
    if (!folder)
        return ENSUE_OK;
    ENS_TRY(ens_arena_defer(&scratch, close_folder, folder));
    for (const struct dirent *entry; (entry = readdir(folder));) {
        bool is_kept = !is_ours(entry->d_name);
        for (size_t i = 0; !is_kept && i < plan->folders.count; i++)
            is_kept = strcmp(plan->folders.at[i], entry->d_name) == 0;
        if (is_kept)
            continue;
        const char *path = ens_format(&scratch, "%s/%s", plan->cache, entry->d_name);
        if (!path)
            return ENSUE_NO_MEMORY;
        ens_remove_folder(path);
        ++*removed;
    }
    return ENSUE_OK;
}
