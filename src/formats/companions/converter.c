#include "formats/companions/converter.h"

#include "base/pool.h"
#include "formats/cache/cache.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include "formats/system/program.h"
#include "formats/system/temporary.h"
#include <errno.h>
#include <string.h>

enum { NOT_LOADED = 127 }; // the exit status when a shared library is missing

// One run of a program. All is in `arena`, the temporary folder too.
typedef struct errand {
    ensue_context *context;
    ens_arena *arena;
    const ens_converter *converter;
    const char *path; // the user's file
    const char *folder, *cache;
    ens_names words, made;
} errand;

static ensue_status find(ensue_context *context, ens_arena *arena, const ens_converter *converter,
                         const char *path, const char **program) {
    *program = ens_find_companion(arena, converter->program);
    if (!*program)
        *program = ens_find_program(arena, converter->program);
    ENS_TRY(ens_arena_status(arena));
    if (*program)
        return ENSUE_OK;
    return ens_fail(context, ENSUE_FAILED,
                    "%s: %s files need the program %s, which is not installed; run `%s` in "
                    "Ensue's folder",
                    path, converter->format, converter->program, converter->remedy);
}

ensue_status ens_converter_check(ensue_context *context, const ens_converter *converter,
                                 const char *path) {
    ENS_SCRATCH(scratch);
    const char *program;
    return find(context, &scratch, converter, path, &program);
}

static ensue_status prepare(errand *job) {
    const char *program;
    ENS_TRY(find(job->context, job->arena, job->converter, job->path, &program));
    ENS_TRY(ens_temporary_folder(job->context, job->arena, &job->folder));
    job->cache = ens_format(job->arena, "%s/scene.ensue", job->folder);
    return job->cache ? ENS_PUSH(job->arena, job->words, program) : ENSUE_NO_MEMORY;
}

// What follows `opening` in the line; NULL if it starts otherwise.
static const char *after(const char *line, const char *opening) {
    return strncmp(line, opening, strlen(opening)) == 0 ? line + strlen(opening) : NULL;
}

static ensue_status hear(errand *job, const ens_program_result *result) {
    const char *error = NULL, *last_words = "";
    for (const char *at = result->output; *at;) {
        const size_t length = strcspn(at, "\n");
        const char *line = ens_text_copy(job->arena, at, length);
        if (!line)
            return ENSUE_NO_MEMORY;
        at += length + (at[length] != '\0');
        if (after(line, ENS_SAYS_WARNING))
            ens_warn(job->context, "%s", after(line, ENS_SAYS_WARNING));
        else if (after(line, ENS_SAYS_INPUT))
            ENS_TRY(ens_note_input(job->context, after(line, ENS_SAYS_INPUT)));
        else if (after(line, ENS_SAYS_MADE))
            ENS_TRY(ENS_PUSH(job->arena, job->made, after(line, ENS_SAYS_MADE)));
        else if (after(line, ENS_SAYS_ERROR))
            error = after(line, ENS_SAYS_ERROR);
        else if (length)
            last_words = line;
    }
    const ens_converter *converter = job->converter;
    if (result->exit_status == 0)
        return ENSUE_OK;
    if (result->exit_status == ENS_EXIT_NO_MEMORY)
        return ENSUE_NO_MEMORY;
    if (error)
        return ens_fail(job->context, ENSUE_BAD_INPUT, "%s", error);
    if (result->exit_status == NOT_LOADED)
        return ens_fail(job->context, ENSUE_FAILED, "%s: %s; run `%s` again", job->path, last_words,
                        converter->remedy);
    return ens_fail(job->context, ENSUE_FAILED,
                    "%s: %s stopped with status %d%s%s; the file may be damaged, or too large for "
                    "this machine",
                    job->path, converter->program, result->exit_status, *last_words ? ": " : "",
                    last_words);
}

static ensue_status run(errand *job, const char *const texts[3], const double *numbers,
                        size_t count, const char *stage) {
    for (size_t i = 0; i < 3; i++)
        ENS_TRY(ENS_PUSH(job->arena, job->words, texts[i]));
    for (size_t i = 0; i < count; i++)
        ENS_TRY(ENS_PUSH(job->arena, job->words, ens_format(job->arena, "%.17g", numbers[i])));
    ENS_TRY(ens_arena_status(job->arena));
    ens_program_result result;
    ENS_TRY(ens_run_program(job->context, job->arena, &job->words, stage, &result));
    return hear(job, &result);
}

ensue_status ens_converter_read(ensue_context *context, ens_arena *arena,
                                const ens_converter *converter, const char *path,
                                const ens_read_options *options, ens_scene *scene) {
    ENS_SCRATCH(scratch); // the cache stays open, so its folder can go at once
    errand job = {context, &scratch, converter, path};
    ENS_TRY(prepare(&job));
    const double numbers[] = {ens_thread_count(context), options->fps, options->unit,
                              options->z_up};
    ENS_TRY(run(&job, (const char *[]){"read", path, job.cache}, numbers, ENS_COUNT(numbers),
                "reading"));
    return ens_cache_read(context, arena, job.cache, options, scene);
}

static void close_stream(void *stream) { fclose(stream); }

// USD reports success when the disk fills as it ends a package. A whole zip file ends with this.
static bool has_end_record(FILE *stream) {
    enum { RECORD_SIZE = 22 };
    char signature[4];
    const bool is_there = fseeko(stream, -RECORD_SIZE, SEEK_END) == 0 &&
                          fread(signature, sizeof signature, 1, stream) == 1 &&
                          memcmp(signature, "PK\5\6", sizeof signature) == 0;
    return fseeko(stream, 0, SEEK_SET) == 0 && is_there;
}

// A copy, since TMPDIR may be on another disk.
static ensue_status deliver(ensue_context *context, const char *from, const char *to) {
    ENS_SCRATCH(scratch);
    FILE *stream = fopen(from, "rbe");
    if (stream)
        ENS_TRY(ens_arena_defer(&scratch, close_stream, stream));
    if (stream && ens_path_has_extension(to, ".usdz") && !has_end_record(stream))
        return ens_fail(context, ENSUE_FAILED, "%s cannot be written; check that TMPDIR has room",
                        to);
    ens_output *output;
    ENS_TRY(ens_output_open(context, &scratch, to, &output));
    char chunk[1 << 16];
    for (size_t got; stream && (got = fread(chunk, 1, sizeof chunk, stream));)
        fwrite(chunk, 1, got, output->stream);
    if (!stream || ferror(stream))
        return ens_fail(context, ENSUE_FAILED, "%s: %s cannot be read back: %s; check TMPDIR", to,
                        from, strerror(errno));
    return ens_output_commit(context, output);
}

// Further files are named by their content, so one that is there already may be left alone.
static ensue_status deliver_further(const errand *job, const char *made, const char *name) {
    const char *from = ens_path_beside(job->arena, made, name);
    const char *to = ens_path_beside(job->arena, job->path, name);
    ENS_TRY(ens_arena_status(job->arena));
    return ens_is_input(job->context, to) ? ENSUE_OK : deliver(job->context, from, to);
}

ensue_status ens_converter_write(ensue_context *context, const ens_converter *converter,
                                 const char *path, const ens_scene *scene, const ens_shot *shot,
                                 int margin) {
    ENS_SCRATCH(scratch);
    errand job = {context, &scratch, converter, path};
    ENS_TRY(prepare(&job));
    const char *made = ens_format(&scratch, "%s/%s", job.folder, ens_path_name(path));
    ENS_TRY(ens_arena_status(&scratch));
    ens_shot wider = *shot;
    wider.first -= margin;
    wider.last += margin;
    ENS_TRY(ens_cache_write(context, job.cache, scene, &wider));
    const double numbers[] = {ens_thread_count(context), shot->fps, shot->first, shot->last,
                              shot->samples};
    ENS_TRY(run(&job, (const char *[]){"write", job.cache, made}, numbers, ENS_COUNT(numbers),
                "writing"));
    remove(job.cache);
    for (size_t i = 0; i < job.made.count; i++)
        ENS_TRY(deliver_further(&job, made, job.made.at[i]));
    return deliver(context, made, path);
}
