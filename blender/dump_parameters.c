// Writes the effects' parameter tables as JSON, from which the add-on makes its panels.
#include "cli/command.h"
#include <jansson.h>
#include <stdio.h>

static json_t *limit(double value) { return isfinite(value) ? json_real(value) : NULL; }

static json_t *describe_parameter(const ens_parameter *parameter) {
    static const char *const TYPES[] = {
        [ENS_BOOL] = "bool",     [ENS_INTEGER] = "integer", [ENS_NUMBER] = "number",
        [ENS_VECTOR] = "vector", [ENS_CHOICE] = "choice",   [ENS_TEXT] = "text",
        [ENS_NAMES] = "names",   [ENS_MAP] = "map",         [ENS_PRESET] = "preset"};
    const bool is_limited = parameter->low < parameter->high;
    const bool above_low = parameter->flags & ENS_ABOVE_LOW;
    json_t *low = is_limited || above_low ? limit(parameter->low) : NULL;
    json_t *high = is_limited ? limit(parameter->high) : NULL;
    return json_pack("{ss ss ss ss* ss* ss* so* so* sb sb sb}", "name", parameter->name, "type",
                     TYPES[parameter->type], "help", parameter->help, "unit", parameter->unit,
                     "fallback", parameter->fallback, "choices", parameter->choices, "low", low,
                     "high", high, "above_low", above_low, "keyable",
                     parameter->flags & ENS_KEYABLE, "per_name", parameter->flags & ENS_PER_NAME);
}

// `failed` collects what jansson's calls return: 0, or -1 when memory runs out.
static json_t *describe_effect(const cli_command *command, int *failed) {
    json_t *own = json_array(), *shared = json_array(), *presets = json_object();
    for (size_t g = 0; g < command->group_count; g++) {
        const ens_parameter_table *table = command->groups[g].table;
        for (size_t i = 0; i < table->count; i++)
            *failed |= json_array_append_new(table == command->effect->parameters ? own : shared,
                                             describe_parameter(&table->parameters[i]));
    }
    const ens_parameter_table *table = command->effect->parameters;
    for (size_t i = 0; i < table->preset_count; i++)
        *failed |= json_object_set_new(presets, table->presets[i].name,
                                       json_string(table->presets[i].values));
    return json_pack("{ss so so so}", "summary", command->summary, "own", own, "shared", shared,
                     "presets", presets);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: dump_parameters FILE.json\n", stderr);
        return 2;
    }
    json_t *effects = json_object();
    int failed = 0;
    cli_command command;
    for (size_t i = 0; cli_command_at(i, &command); i++)
        if (command.effect) {
            json_t *effect = describe_effect(&command, &failed);
            failed |= json_object_set_new(effects, command.name, effect);
        }
    failed |= json_dump_file(effects, argv[1], JSON_INDENT(1));
    json_decref(effects);
    if (failed)
        perror(argv[1]);
    return failed != 0;
}
