// The JSON file that --report writes.
#pragma once

#include "base/context.h"
#include "scene/shot.h"

ensue_status cli_write_report(ensue_context *context, const char *path, const ens_shot *shot);
