// Every command and demo. The build lists the effects and samples from their file names.
#include "cli/command.h"
#include "preview/preview.h"

#define ENTRY(name) extern const ens_effect name;
#include "effects.inc"
#undef ENTRY
#define ENTRY(name) extern const ens_sample name;
#include "samples.inc"
#undef ENTRY

#define ENTRY(name) &(name),
static const ens_effect *const EFFECTS[] = {
#include "effects.inc"
    NULL};
static const ens_sample *const SAMPLES[] = {
#include "samples.inc"
    NULL};

const ens_sample *cli_sample_at(size_t index) {
    return index < ENS_COUNT(SAMPLES) ? SAMPLES[index] : NULL;
}

static void add_group(cli_command *command, const char *title, const ens_parameter_table *table) {
    command->groups[command->group_count++] = (cli_flag_group){title, table};
}

static void add_shared_groups(cli_command *command, bool has_history) {
    if (has_history)
        add_group(command, "Simulation", &cli_simulation_flags);
    add_group(command, "Input", &cli_input_flags);
    add_group(command, "Output", &cli_run_flags);
    add_group(command, "Pictures", &ens_preview_parameters);
    add_group(command, "Process", &cli_process_flags);
}

static cli_command job_command(const char *name, const char *summary, const ens_effect *effect) {
    cli_command command = {name, summary, effect, .run = cli_run_job};
    add_group(&command, NULL, effect ? effect->parameters : &cli_object_flags);
    add_shared_groups(&command, effect && effect->has_history);
    return command;
}

static cli_command shot_command(cli_command command, const ens_parameter_table *flags) {
    command.operands = "SHOT.yaml";
    add_group(&command, NULL, flags);
    add_shared_groups(&command, true);
    return command;
}

static cli_command task_command(void) {
    cli_command command = {"task", "Do one task of a submitted plan, as a farm's nodes do",
                           .run = cli_run_task, .operands = "PLAN.json STEP INDEX"};
    add_group(&command, NULL, &cli_task_flags);
    return command;
}

static cli_command info_command(void) {
    cli_command command = {"info", "List a scene's objects, clips and cameras",
                           .run = cli_run_info};
    add_group(&command, NULL, &cli_info_flags);
    add_group(&command, "Input", &cli_input_flags);
    return command;
}

bool cli_command_at(size_t index, cli_command *command) {
    for (const ens_effect *const *effect = EFFECTS; *effect; effect++)
        if (index-- == 0) {
            *command = job_command((*effect)->name, (*effect)->summary, *effect);
            return true;
        }
    const cli_command tools[] = {
        info_command(),
        job_command("convert", "Write a scene in another format", NULL),
        job_command("preview", "Render a contact sheet, PNG frames, a GIF or an MP4", NULL),
        shot_command((cli_command){"run", "Make what a shot file describes", .run = cli_run_shot},
                     &cli_shot_flags),
        shot_command((cli_command){"submit", "Send a shot file to the farm", .run = cli_run_submit},
                     &cli_submit_flags),
        task_command(),
    };
    if (index < ENS_COUNT(tools))
        *command = tools[index];
    return index < ENS_COUNT(tools);
}
