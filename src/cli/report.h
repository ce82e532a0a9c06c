// The JSON file that --report writes.
#pragma once

#include "cli/json.h"
#include "scene/shot.h"

// Times work that poses the scene, leaving the posing to be counted as "frames".
double cli_timing_begins(const ensue_context *context);
void cli_timing_ends(ensue_context *context, const char *stage, double began);

// Notes how far the context's record has come.
ensue_status cli_mark_record(const ensue_context *context, ens_arena *arena, ens_record *mark);
// What was recorded since a mark, or with NULL all of it. NULL when memory runs out.
json_t *cli_report(const ensue_context *context, const ens_record *since, const ens_shot *shot);
// Adds another report's times and lists.
void cli_report_add(json_t **report, json_t *part);
