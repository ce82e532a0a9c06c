// The JSON Schema of shot files, from the parameter tables. It keeps to draft 7, as editors do.
#include "cli/shot/shot_file.h"

#include "cli/json.h"
#include <limits.h>
#include <string.h>

static json_t *typed(const char *type) { return json_pack("{ss}", "type", type); }
static json_t *either(json_t *a, json_t *b) { return json_pack("{s[oo]}", "anyOf", a, b); }
static json_t *list_of(json_t *item) {
    return json_pack("{ss so}", "type", "array", "items", item);
}
static json_t *matching(const char *pattern) {
    return json_pack("{ss ss}", "type", "string", "pattern", pattern);
}
// A name such as 2, or a frame, is a number to YAML.
static json_t *any_text(void) { return json_pack("{s[ss]}", "type", "string", "number"); }

static json_t *closed(json_t *properties) {
    return json_pack("{s[ss] so sb}", "type", "object", "null", "properties", properties,
                     "additionalProperties", false);
}

static json_t *described(json_t *schema, const char *text) {
    ens_json_set(&schema, "description", json_string(text));
    return schema;
}

static json_t *number_schema(const ens_parameter *key) {
    json_t *schema = typed(key->type == ENS_INTEGER ? "integer" : "number");
    if (key->flags & ENS_ABOVE_LOW || key->low < key->high)
        ens_json_set(&schema, key->flags & ENS_ABOVE_LOW ? "exclusiveMinimum" : "minimum",
                     cli_json_number(key->low));
    if (key->low < key->high && key->high < INT_MAX)
        ens_json_set(&schema, "maximum", cli_json_number(key->high));
    return schema;
}

static json_t *numeric_schema(const ens_parameter *key) {
    if (key->type != ENS_VECTOR)
        return number_schema(key);
    return json_pack("{ss so si si}", "type", "array", "items", number_schema(key), "minItems", 3,
                     "maxItems", 3);
}

static json_t *choices_schema(const cli_section *section, const ens_parameter *key) {
    json_t *words = json_array();
    for (size_t i = 0; key->type == ENS_PRESET && i < section->own->preset_count; i++)
        ens_json_append(&words, json_string(section->own->presets[i].name));
    for (const char *at = key->choices; at; at = strchr(at, '|') ? strchr(at, '|') + 1 : NULL)
        ens_json_append(&words, json_stringn(at, strcspn(at, "|")));
    return json_pack("{so}", "enum", words);
}

static json_t *value_schema(const cli_section *section, const ens_parameter *key) {
    switch (key->type) {
    case ENS_BOOL:
        return either(typed("boolean"), matching("^(yes|no|on|off)$"));
    case ENS_CHOICE:
    case ENS_PRESET:
        return choices_schema(section, key);
    case ENS_TEXT:
        return any_text();
    case ENS_NAMES:
        return either(any_text(), list_of(any_text()));
    default:
        break;
    }
    json_t *forms =
        json_pack("[oo]", numeric_schema(key),
                  key->type == ENS_MAP ? typed("string")
                                       : json_pack("{ss}", "$ref", "#/definitions/as-in-a-flag"));
    if (key->flags & ENS_KEYABLE)
        ens_json_append(&forms, json_pack("{ss s{ss} so}", "type", "object", "propertyNames",
                                          "$ref", "#/definitions/as-in-a-flag",
                                          "additionalProperties", numeric_schema(key)));
    return json_pack("{so}", "anyOf", forms);
}

static json_t *key_schema(ens_arena *arena, const cli_section *section, const ens_parameter *key) {
    json_t *schema = value_schema(section, key);
    if (cli_can_wedge(section, key))
        schema = either(schema, list_of(value_schema(section, key)));
    const bool has_default = key->fallback != NULL;
    return described(schema, ens_format(arena, "%s%s%s%s%s%s%s", key->help,
                                        key->unit ? " Unit: " : "", key->unit ? key->unit : "",
                                        key->unit ? "." : "", has_default ? " Default: " : "",
                                        has_default ? key->fallback : "", has_default ? "." : ""));
}

static json_t *properties_of(ens_arena *arena, const cli_section *section) {
    json_t *properties = json_object();
    for (size_t i = 0; i < section->keys.count; i++)
        ens_json_set(&properties, section->keys.at[i]->name,
                     key_schema(arena, section, section->keys.at[i]));
    return properties;
}

// NULL if memory runs out; empty if the effect has no setting for single objects.
static json_t *overridable(ens_arena *arena, const cli_section *stage) {
    json_t *properties = json_object();
    for (size_t i = 0; i < stage->keys.count; i++) {
        const char *name = stage->keys.at[i]->name;
        if (stage->keys.at[i]->flags & ENS_PER_NAME)
            ens_json_set(
                &properties, name,
                json_pack("{ss}", "$ref",
                          ens_format(arena, "#/definitions/%s/properties/%s", stage->name, name)));
    }
    return properties;
}

static json_t *stage_schema(ens_arena *arena, const cli_section *stage) {
    json_t *properties = properties_of(arena, stage);
    ens_json_set(&properties, "name",
                 described(matching("^[A-Za-z0-9_-]{1,32}$"),
                           "What --set and messages call this stage. By default its effect."));
    json_t *names = json_pack("{s[ss] so}", "type", "object", "null", "additionalProperties",
                              closed(overridable(arena, stage)));
    ens_json_set(&properties, "overrides",
                 described(either(json_incref(names), list_of(json_incref(names))),
                           "Values for the objects or parts that each name or glob matches. Later "
                           "ones win."));
    json_decref(names);
    return described(closed(properties), stage->effect->summary);
}

static json_t *shot_schema(ens_arena *arena, const cli_shot_file *file) {
    json_t *definitions = json_pack("{so}", "as-in-a-flag", matching("^[-+.0-9][-+.0-9eE:, ]*$"));
    json_t *effects = json_object(), *names = json_array();
    for (const cli_section *stage = file->stages.at; stage < file->stages.at + file->stages.count;
         stage++) {
        ens_json_set(&definitions, stage->name, stage_schema(arena, stage));
        ens_json_set(&effects, stage->name,
                     json_pack("{ss}", "$ref", ens_format(arena, "#/definitions/%s", stage->name)));
        ens_json_append(&names, json_string(stage->name));
    }
    json_t *stage =
        json_pack("{ss so sb si si}", "type", "object", "properties", effects,
                  "additionalProperties", false, "minProperties", 1, "maxProperties", 1);
    json_t *top = properties_of(arena, &file->top);
    ens_json_set(&top, "version",
                 described(json_pack("{si}", "const", CLI_SHOT_VERSION), "The format's version."));
    ens_json_set(&top, "effects",
                 described(list_of(either(stage, json_pack("{so}", "enum", names))),
                           "The stages in order, each working on the result of the one before."));
    ens_json_set(&top, "pictures",
                 described(closed(properties_of(arena, &file->pictures)),
                           "How the .png, .gif and .mp4 outputs are rendered."));
    ens_json_set(
        &top, "farm",
        described(closed(properties_of(arena, &file->farm)), "What ensue submit asks for."));
    return json_pack("{ss ss ss s[s] sb so so}", "$schema",
                     "http://json-schema.org/draft-07/schema#", "title", "Ensue shot file", "type",
                     "object", "required", "version", "additionalProperties", false, "properties",
                     top, "definitions", definitions);
}

// Each key of a shot file gets one line, however many forms its value has.
static void print(json_t *value, int depth) {
    if (!json_is_object(value) ||
        (json_object_get(value, "description") && !json_object_get(value, "properties"))) {
        json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
        return;
    }
    const char *key, *before = "{";
    json_t *member;
    json_object_foreach(value, key, member) {
        printf("%s\n%*s\"%s\": ", before, 2 * depth + 2, "", key);
        print(member, depth + 1);
        before = ",";
    }
    printf("\n%*s}", 2 * depth, "");
}

ensue_status cli_print_schema(void) {
    ENS_SCRATCH(arena);
    cli_shot_file file;
    cli_command command;
    ENS_TRY(cli_shot_create(&arena, "", &file));
    for (size_t i = 0; cli_command_at(i, &command) && command.effect; i++)
        ENS_TRY(cli_shot_add_stage(&arena, &file, command.effect));
    json_t *schema = cli_json_keep(&arena, shot_schema(&arena, &file));
    if (!schema)
        return ENSUE_NO_MEMORY;
    print(schema, 0);
    printf("\n");
    return ENSUE_OK;
}
