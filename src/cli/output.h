// What gets written, and whether it can be.
#pragma once

#include "cli/options.h"
#include "scene/scene.h"
#include "scene/shot.h"

// Fails, before any work is done, unless all these can be written. `report` may be NULL.
ensue_status cli_check_outputs(ensue_context *context, const ens_names *outputs, const char *report,
                               const ens_shot *shot);
// The frames on either side of the shot that these outputs look at.
int cli_output_margin(const ens_names *outputs, const ens_shot *shot);
// Applies --object and --result-only, and --subdivide if no effect has.
ensue_status cli_choose_objects(ensue_context *context, ens_arena *arena,
                                const cli_options *options, bool is_result, ens_scene *scene);
