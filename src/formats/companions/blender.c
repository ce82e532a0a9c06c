#include "formats/companions/blender.h"

#include "formats/cache/cache.h"
#include "formats/frames.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include "formats/system/program.h"
#include "formats/system/temporary.h"
#include "formats/text/json.h"
#include "formats/text/lines.h"
#include <string.h>

#define SCRIPT "ensue-blender-reader/read_file.py"
enum { LAST_WORDS = 400 };

static const char *format_name(const char *path) {
    return ens_path_has_extension(path, ".fbx")   ? "FBX"
           : ens_path_has_extension(path, ".abc") ? "Alembic"
                                                  : ".blend";
}

static ensue_status check_fbx(ensue_context *context, const char *path) {
    if (!ens_path_has_extension(path, ".fbx") || ens_file_starts_with(path, "Kaydara FBX Binary"))
        return ENSUE_OK;
    if (ens_file_starts_with(path, "; FBX"))
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s is an ASCII FBX file. Ensue reads FBX with Blender's importer, which "
                        "cannot read ASCII FBX; export it again as binary FBX",
                        path);
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "%s does not start as a binary FBX file does; export it again", path);
}

static ensue_status run_blender(ensue_context *context, ens_arena *arena, const char *path,
                                const char *folder, const ens_read_options *options,
                                ens_program_result *result) {
    const char *blender = ens_find_program(arena, "blender");
    const char *script = ens_find_companion(arena, SCRIPT);
    const char *fps = ens_format(arena, "%.17g", options->fps > 0 ? options->fps : ENS_DEFAULT_FPS);
    ENS_TRY(ens_arena_status(arena));
    if (!blender)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s: Ensue reads %s files through Blender, and there is no `blender` on "
                        "PATH; install Blender 3.4 or later, or export the scene as glTF (.glb)",
                        path, format_name(path));
    if (!script)
        return ens_fail(context, ENSUE_FAILED,
                        "%s: " SCRIPT " is neither beside this program nor in ../libexec/ensue; "
                        "install Ensue again",
                        path);
    // The factory's settings leave out the user's add-ons, and any wish to trust every file.
    const char *clip = options->clip ? options->clip : "";
    const char *words[] = {blender,
                           "--background",
                           "-noaudio",
                           "--factory-startup",
                           "--disable-autoexec",
                           "--python",
                           script,
                           "--",
                           path,
                           folder,
                           clip,
                           fps};
    return ens_run_program(context, arena, &(ens_names){words, ENS_COUNT(words)}, "Blender",
                           result);
}

static ensue_status fail_silent_blender(ensue_context *context, const char *path,
                                        const ens_program_result *result) {
    const size_t length = strlen(result->output);
    const char *end = result->output + (length > LAST_WORDS ? length - LAST_WORDS : 0);
    if (end > result->output && strchr(end, '\n'))
        end = strchr(end, '\n') + 1;
    return ens_fail(context, ENSUE_BAD_INPUT,
                    "%s: Blender stopped, with status %d, before it had read the file; check that "
                    "the Blender on PATH opens it. Its last words:\n%s",
                    path, result->exit_status, end);
}

static ensue_status pass_on_notes(ensue_context *context, const char *path, const json_t *notes) {
    const char *error = json_string_value(json_object_get(notes, "error"));
    if (error)
        return ens_fail(context, ENSUE_BAD_INPUT, "%s: %s", path, error);
    size_t i;
    const json_t *text;
    json_array_foreach(json_object_get(notes, "warnings"), i, text) {
        if (json_is_string(text))
            ens_warn(context, "%s: %s", path, json_string_value(text));
    }
    json_array_foreach(json_object_get(notes, "files"), i, text) {
        if (json_is_string(text))
            ENS_TRY(ens_note_input(context, json_string_value(text)));
    }
    return ENSUE_OK;
}

// The cache knows only the clip that plays.
static ensue_status list_clips(ens_arena *arena, const json_t *notes, ens_scene *scene) {
    scene->clips.count = 0;
    size_t i;
    const json_t *json;
    json_array_foreach(json_object_get(notes, "clips"), i, json) {
        const char *name = json_string_value(json_object_get(json, "name"));
        const ens_clip clip = {ens_format(arena, "%s", name ? name : ""),
                               json_number_value(json_object_get(json, "start")),
                               json_number_value(json_object_get(json, "end"))};
        ENS_TRY(clip.name ? ENS_PUSH(arena, scene->clips, clip) : ENSUE_NO_MEMORY);
    }
    return ENSUE_OK;
}

ensue_status ens_blender_read(ensue_context *context, ens_arena *arena, const char *path,
                              const ens_read_options *options, ens_scene *scene) {
    ENS_TRY(check_fbx(context, path));
    ENS_SCRATCH(scratch); // the cache stays open when its folder goes
    const char *folder;
    ENS_TRY(ens_temporary_folder(context, &scratch, &folder));
    ens_program_result result = {0};
    ENS_TRY(run_blender(context, &scratch, path, folder, options, &result));

    const char *notes_path = ens_format(&scratch, "%s/notes.json", folder);
    const char *cache_path = ens_format(&scratch, "%s/scene.ensue", folder);
    ENS_TRY(ens_arena_status(&scratch));
    json_t *notes = json_load_file(notes_path, 0, NULL);
    if (!notes)
        return fail_silent_blender(context, path, &result);
    ENS_TRY(ens_json_keep(&scratch, notes));
    ENS_TRY(pass_on_notes(context, path, notes));
    ENS_TRY(ens_cache_read(context, arena, cache_path, options, scene));
    if (!ens_path_has_extension(path, ".blend")) {
        // The cache has the unit and axis that Blender imported to, which are not the file's.
        scene->source_unit = 0;
        scene->source_z_up = false;
    }
    return list_clips(arena, notes, scene);
}
