// Words on the command line into a call.
#include "cli/command.h"

#include "formats/system/file.h"
#include <string.h>

static ensue_status fail_unknown(ensue_context *context, const char *kind, const char *dashes,
                                 const char *word, const ens_names *known, const char *help) {
    const char *nearest = ens_nearest_word(word, known);
    if (nearest)
        return ens_fail(context, ENSUE_BAD_SETTING, "there is no %s %s%s; did you mean %s%s?", kind,
                        dashes, word, dashes, nearest);
    return ens_fail(context, ENSUE_BAD_SETTING, "there is no %s %s%s; see ensue %s%s--help", kind,
                    dashes, word, help, *help ? " " : "");
}

static ensue_status find_command(ensue_context *context, const char *name, cli_command *command) {
    ENS_SCRATCH(scratch);
    ens_names known = {0};
    for (size_t i = 0; cli_command_at(i, command); i++) {
        if (strcmp(command->name, name) == 0)
            return ENSUE_OK;
        ENS_TRY(ENS_PUSH(&scratch, known, command->name));
    }
    ENS_TRY(ENS_PUSH(&scratch, known, "demo"));
    return fail_unknown(context, "command", "", name, &known, "");
}

static bool is_of_an_effect(const char *flag) {
    cli_command command;
    for (size_t i = 0; cli_command_at(i, &command); i++)
        if (command.effect && ens_parameter_find(command.effect->parameters, flag))
            return true;
    return false;
}

static ensue_status fail_unknown_flag(ensue_context *context, const cli_command *command,
                                      const char *name) {
    ENS_SCRATCH(scratch);
    ens_names known = {0};
    for (size_t g = 0; g < command->group_count; g++)
        for (size_t i = 0; i < command->groups[g].table->count; i++)
            ENS_TRY(ENS_PUSH(&scratch, known, command->groups[g].table->parameters[i].name));
    bool takes_set = false;
    for (size_t g = 0; g < command->group_count; g++)
        takes_set |= ens_parameter_find(command->groups[g].table, "set") != NULL;
    if (takes_set && is_of_an_effect(name))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "%s has no flag --%s; change an effect's value with --set %s=VALUE",
                        command->name, name, name);
    return fail_unknown(context, "flag", "--", name, &known, command->name);
}

ens_settings *cli_settings_for(cli_call *call, const ens_parameter_table *table) {
    size_t group = 0;
    while (call->settings[group].table != table)
        group++;
    return &call->settings[group];
}

static const ens_parameter *find_flag(cli_call *call, const char *name, ens_settings **settings) {
    for (size_t g = 0; g < call->command.group_count; g++) {
        *settings = &call->settings[g];
        const ens_parameter *parameter = ens_parameter_find((*settings)->table, name);
        if (parameter)
            return parameter;
    }
    return NULL;
}

// Takes the flag at words[*at], and its value if that is the next word.
static ensue_status parse_flag(ensue_context *context, ens_arena *arena, const ens_names *words,
                               size_t *at, cli_call *call) {
    const char *word = strcmp(words->at[*at], "-o") == 0 ? "--output" : words->at[*at];
    if (word[1] != '-')
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "there is no flag %s; all but -o and -h start with two dashes", word);
    const char *equals = strchr(word, '='), *value = equals ? equals + 1 : NULL;
    const char *name = ens_text_copy(arena, word + 2, strcspn(word + 2, "="));
    ENS_TRY(ens_arena_status(arena));
    ens_settings *settings = NULL;
    const ens_parameter *flag = find_flag(call, name, &settings);
    if (!flag && !value && strncmp(name, "no-", 3) == 0) {
        flag = find_flag(call, name + 3, &settings);
        flag = flag && flag->type == ENS_BOOL ? flag : NULL;
        value = "false";
    }
    if (!flag)
        return fail_unknown_flag(context, &call->command, name);
    if (!value && flag->type == ENS_BOOL)
        value = "true";
    if (!value && (*at + 1 == words->count || strncmp(words->at[*at + 1], "--", 2) == 0 ||
                   strcmp(words->at[*at + 1], "-o") == 0))
        return ens_fail(context, ENSUE_BAD_SETTING, "--%s needs a value; see ensue %s --help", name,
                        call->command.name);
    return ens_settings_set(context, settings, flag->name, value ? value : words->at[++*at]);
}

ensue_status cli_parse(ensue_context *context, ens_arena *arena, const ens_names *words,
                       cli_call *call) {
    *call = (cli_call){0};
    ENS_TRY(find_command(context, words->at[0], &call->command));
    for (size_t g = 0; g < call->command.group_count; g++)
        call->settings[g] = (ens_settings){call->command.groups[g].table, arena};
    bool flags_ended = false;
    for (size_t at = 1; at < words->count && !call->wants_help; at++) {
        const char *word = words->at[at];
        if (flags_ended || word[0] != '-')
            ENS_TRY(ENS_PUSH(arena, call->scenes, word));
        else if (strcmp(word, "--") == 0)
            flags_ended = true;
        else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            call->wants_help = true;
        else
            ENS_TRY(parse_flag(context, arena, words, &at, call));
    }
    if (!call->scenes.count && !call->wants_help)
        return ens_fail(
            context, ENSUE_BAD_SETTING, "%s needs %s; see ensue %s --help", call->command.name,
            call->command.operands ? call->command.operands : "a scene file", call->command.name);
    const char *first = call->scenes.count && !call->command.operands ? call->scenes.at[0] : "";
    if (ens_path_has_extension(first, ".yaml") || ens_path_has_extension(first, ".yml"))
        return ens_fail(context, ENSUE_BAD_SETTING,
                        "%s is a shot file, and %s takes scenes; use ensue run", first,
                        call->command.name);
    return cli_resolve_options(arena, call->settings, call->command.group_count, &call->options);
}
