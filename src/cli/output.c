#include "cli/output.h"

#include "cli/paths.h"
#include "formats/formats.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include "preview/preview.h"
#include "scene/select.h"
#include "scene/subdivide.h"
#include <string.h>

static ensue_status check_destination(ensue_context *context, const char *path,
                                      const ens_shot *shot) {
    ENS_TRY(ens_check_frames_spare_inputs(context, path, shot->first, shot->last));
    return ens_check_writable(context, path);
}

ensue_status cli_check_outputs(ensue_context *context, const ens_names *outputs, const char *report,
                               const ens_shot *shot) {
    for (size_t i = 0; i < outputs->count; i++) {
        const char *path = outputs->at[i];
        ENS_TRY(check_destination(context, path, shot));
        if (report && (strcmp(path, report) == 0 || cli_same_file(path, report)))
            return ens_fail(context, ENSUE_BAD_SETTING,
                            "%s is both an output and the report; give --report another name",
                            path);
        ENS_TRY(ens_is_preview_path(path) ? ens_check_preview_output(context, path)
                                          : ens_check_scene_output(context, path, shot));
    }
    return report ? check_destination(context, report, shot) : ENSUE_OK;
}

int cli_output_margin(const ens_names *outputs, const ens_shot *shot) {
    for (size_t i = 0; i < outputs->count; i++)
        if (ens_write_needs_neighbours(outputs->at[i], shot))
            return 1;
    return 0;
}

ensue_status cli_choose_objects(ensue_context *context, ens_arena *arena,
                                const cli_options *options, bool is_result, ens_scene *scene) {
    ens_objects chosen = scene->objects;
    if (options->objects.count)
        ENS_TRY(ens_select(context, arena, scene, "object", &options->objects, NULL, &chosen));
    scene->objects = (ens_objects){0}; // a new list, since copies of the scene share the old one
    for (size_t i = 0; i < chosen.count; i++) {
        const ens_object *object = chosen.at[i];
        if (is_result && options->result_only && !object->is_result)
            continue;
        if (!is_result)
            ENS_TRY(ens_object_subdivide(context, arena, object, options->subdivide, &object));
        ENS_TRY(ENS_PUSH(arena, scene->objects, object));
    }
    return ENSUE_OK;
}
