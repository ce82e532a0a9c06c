// Each step as Slurm job arrays. No name or path is ever part of the script: all reach it as
// arguments, and sbatch is run with no shell.
#include "cli/farm/farm.h"

#include "formats/system/file.h"
#include "formats/system/program.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ARRAY = 1000 }; // what Slurm allows unless it is told otherwise

static const char SCRIPT[] =
    "#!/bin/sh\n"
    "# task.sh PROGRAM PLAN STEP FIRST: does one task of an array, which starts at task FIRST.\n"
    "threads=${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}\n"
    "exec \"$1\" task \"$2\" \"$3\" \"$(($4 + SLURM_ARRAY_TASK_ID))\" --threads "
    "\"$((threads < 256 ? threads : 256))\"\n";

typedef struct sender {
    const cli_submission *submission;
    const cli_options *options;
    ensue_context *context;
    ens_arena *arena;
    const char *script;
    ens_names *jobs; // for each step, its arrays' numbers
    ens_names sent;
} sender;

#define ADD(s, words, ...) ENS_PUSH((s)->arena, *(words), ens_format((s)->arena, __VA_ARGS__))

// Runs one of Slurm's commands, which is the first word.
static ensue_status call(const sender *s, ens_names words, const char **output) {
    ENS_TRY(ens_arena_status(s->arena));
    const char *name = words.at[0];
    words.at[0] = ens_find_program(s->arena, name);
    if (!words.at[0])
        return ens_fail(s->context, ENSUE_FAILED,
                        "%s is not on the PATH; submit from a machine that has Slurm, or use "
                        "--openjd for another farm, or ensue run",
                        name);
    ens_program_result result;
    ENS_TRY(ens_run_program(s->context, s->arena, &words, name, &result));
    *output = result.output;
    if (result.exit_status == 0)
        return ENSUE_OK;
    int length = (int)strlen(result.output);
    while (length && result.output[length - 1] == '\n')
        length--;
    return ens_fail(s->context, ENSUE_FAILED,
                    "%s failed: %.*s; check Slurm, and the shot's \"farm\"", name, length,
                    result.output);
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

static ensue_status check_not_queued(const sender *s) {
    const char *words[] = {"squeue", "--noheader", "--all", "--states=PD,R,S,CF", "--format=%k %F"};
    const char *listing, *mark = s->submission->mark;
    ENS_TRY(call(s, (ens_names){words, ENS_COUNT(words)}, &listing));
    ens_names jobs = {0};
    const size_t length = strlen(mark);
    for (const char *line = listing; *line; line = next_line(line))
        if (strncmp(line, mark, length) == 0 && line[length] == ' ')
            ENS_TRY(ADD(s, &jobs, "%ld", strtol(line + length, NULL, 10)));
    ENS_TRY(ens_arena_status(s->arena));
    return jobs.count ? ens_fail(s->context, ENSUE_FAILED,
                                 "this shot is in the queue already, as jobs %s; let them end, or "
                                 "scancel them",
                                 ens_join_names(s->arena, &jobs))
                      : ENSUE_OK;
}

// Slurm expands % in a log's path, unless the path has a backslash: then it expands nothing, and
// takes backslashes as escapes. The tasks of such an array share one log.
static const char *log_pattern(const sender *s, const cli_step *step, size_t first) {
    const char *folder = s->submission->folder;
    const char special = strchr(folder, '\\') ? '\\' : '%';
    char *escaped = ENS_NEW(s->arena, char, 2 * strlen(folder) + 1), *to = escaped;
    if (!escaped)
        return NULL;
    for (; *folder; *to++ = *folder++)
        if (*folder == special)
            *to++ = special;
    if (special == '\\')
        return ens_format(s->arena, "--output=%s/%s.log", escaped, step->name);
    return first ? ens_format(s->arena, "--output=%s/%s.%zu%%3a.log", escaped, step->name,
                              first / LONGEST_ARRAY)
                 : ens_format(s->arena, "--output=%s/%s.%%a.log", escaped, step->name);
}

static ensue_status add_resources(const sender *s, const cli_step *step, ens_names *words) {
    const cli_farm *farm = &s->submission->plan->farm;
    const cli_resources resources = cli_step_resources(farm, step);
    if (farm->partition)
        ENS_TRY(ADD(s, words, "--partition=%s", farm->partition));
    if (farm->account)
        ENS_TRY(ADD(s, words, "--account=%s", farm->account));
    if (resources.cpus)
        ENS_TRY(ADD(s, words, "--cpus-per-task=%d", resources.cpus));
    if (!isnan(resources.memory))
        ENS_TRY(ADD(s, words, "--mem=%.0fM", ceil(resources.memory * 1024)));
    if (resources.minutes)
        ENS_TRY(ADD(s, words, "--time=%d", resources.minutes));
    for (size_t i = 0; i < s->options->sbatch.count; i++)
        ENS_TRY(ENS_PUSH(s->arena, *words, s->options->sbatch.at[i]));
    return ENSUE_OK;
}

static ensue_status add_dependencies(const sender *s, size_t step, ens_names *words) {
    ens_indices needs;
    ENS_TRY(cli_step_needs(s->submission->plan, step, s->arena, &needs));
    if (!needs.count)
        return ENSUE_OK;
    const char *flag = "--dependency=afterok";
    for (size_t n = 0; n < needs.count; n++)
        for (size_t i = 0; flag && i < s->jobs[needs.at[n]].count; i++)
            flag = ens_format(s->arena, "%s:%s", flag, s->jobs[needs.at[n]].at[i]);
    ENS_TRY(ENS_PUSH(s->arena, *words, flag));
    return ENS_PUSH(s->arena, *words, "--kill-on-invalid-dep=yes");
}

static ensue_status array_command(const sender *s, size_t number, size_t first, size_t count,
                                  ens_names *words) {
    const cli_submission *submission = s->submission;
    const cli_step *step = &submission->plan->steps.at[number];
    const char *const start[] = {
        "sbatch",
        "--parsable",
        "--requeue",
        "--chdir=/",
        "--open-mode=append",
        log_pattern(s, step, first),
        ens_format(s->arena, "--job-name=%s:%s", submission->name, step->name),
        ens_format(s->arena, "--comment=%s", submission->mark),
        ens_format(s->arena, "--array=0-%zu", count - 1)};
    const char *const end[] = {s->script, submission->program, submission->list, step->name,
                               ens_format(s->arena, "%zu", first)};
    for (size_t i = 0; i < ENS_COUNT(start); i++)
        ENS_TRY(ENS_PUSH(s->arena, *words, start[i]));
    ENS_TRY(add_dependencies(s, number, words));
    ENS_TRY(add_resources(s, step, words));
    for (size_t i = 0; i < ENS_COUNT(end); i++)
        ENS_TRY(ENS_PUSH(s->arena, *words, end[i]));
    return ens_arena_status(s->arena);
}

// As a shell would take it.
static void print_command(const ens_names *words) {
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/%";
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->at[i], *quote = word[strspn(word, PLAIN)] ? "'" : "";
        printf("%s%s", i ? " " : "", quote);
        for (; *word; word++)
            printf(*word == '\'' ? "'\\%c'" : "%c", *word);
        printf("%s", quote);
    }
    printf("\n");
}

// sbatch may warn first. It then prints the number, and after a semicolon perhaps a cluster.
static ensue_status read_job_number(const sender *s, const char *output, const char **job) {
    for (const char *line = output; *line; line = next_line(line)) {
        const size_t digits = strspn(line, "0123456789");
        if (digits && strchr(";\n", line[digits])) {
            *job = ens_text_copy(s->arena, line, digits);
            return ens_arena_status(s->arena);
        }
    }
    return ens_fail(s->context, ENSUE_FAILED,
                    "sbatch gave no job number, but \"%s\"; check --sbatch", output);
}

static ensue_status send_step(sender *s, size_t number) {
    const cli_step *step = &s->submission->plan->steps.at[number];
    const size_t missing = cli_missing_count(step);
    for (size_t first = 0; first < missing; first += LONGEST_ARRAY) {
        const size_t count = missing - first < LONGEST_ARRAY ? missing - first : LONGEST_ARRAY;
        ens_names words = {0};
        const char *output, *job = ens_format(s->arena, "JOB%zu", s->sent.count + 1);
        ENS_TRY(array_command(s, number, first, count, &words));
        if (s->options->dry_run) {
            printf("\n%s: ", job);
            print_command(&words);
        } else {
            ENS_TRY(call(s, words, &output));
            ENS_TRY(read_job_number(s, output, &job));
            printf("%s %s %zu\n", job, step->name, count);
        }
        ENS_TRY(ENS_PUSH(s->arena, s->sent, job));
        ENS_TRY(ENS_PUSH(s->arena, s->jobs[number], job));
    }
    return ENSUE_OK;
}

// Half a plan would look like a whole one in the queue.
static ensue_status withdraw(const sender *s, ensue_status status) {
    const char *cause = ens_format(s->arena, "%s", ensue_context_message(s->context, status));
    ens_names words = {0};
    ENS_TRY(ENS_PUSH(s->arena, words, "scancel"));
    for (size_t i = 0; i < s->sent.count; i++)
        ENS_TRY(ENS_PUSH(s->arena, words, s->sent.at[i]));
    const char *output;
    ensue_context_on_progress(s->context, NULL, NULL); // so that Ctrl-C does not stop this too
    const bool is_gone = call(s, words, &output) == ENSUE_OK;
    return ens_fail(s->context, status, "%s. Jobs %s %s", cause ? cause : "",
                    ens_join_names(s->arena, &s->sent),
                    is_gone ? "were cancelled" : "may still be queued");
}

ensue_status cli_submit_to_slurm(const cli_submission *submission, const cli_options *options,
                                 cli_terminal *terminal) {
    ENS_SCRATCH(arena);
    const cli_plan *plan = submission->plan;
    sender s = {submission,
                options,
                plan->context,
                &arena,
                ens_format(&arena, "%s/task.sh", submission->folder),
                ENS_NEW(&arena, ens_names, plan->steps.count)};
    ENS_TRY(ens_arena_status(&arena));
    if (!options->dry_run) {
        ENS_TRY(check_not_queued(&s));
        ENS_TRY(cli_submission_write(submission));
        ENS_TRY(ens_write_file(s.context, s.script, SCRIPT, strlen(SCRIPT)));
    }
    for (size_t step = 0; step < plan->steps.count; step++) {
        const ensue_status status = send_step(&s, step);
        if (status != ENSUE_OK)
            return s.sent.count && !options->dry_run ? withdraw(&s, status) : status;
    }
    fflush(stdout);
    if (!options->dry_run)
        cli_say(terminal, "the logs will be in %s", submission->folder);
    return ENSUE_OK;
}
