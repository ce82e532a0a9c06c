// What a shot file says. Its keys are the command line's flags, and its values are kept as the
// flags' texts, so the parameter tables parse and check both.
#pragma once

#include "cli/command.h"
#include "cli/shot/yaml.h"

enum { CLI_SHOT_VERSION = 1 };

typedef struct cli_entry {
    const ens_parameter *parameter;
    const char *target; // the objects or parts that it is for, or NULL
    // One value, or the several of a wedge. A value is one text, or any number for a list of names.
    ENS_LIST(ens_names) values;
    const char *origin;   // for messages: "shot.yaml:12"; NULL for a flag
    const char *beside;   // the file that its paths start from; "" for the current folder
    bool is_for_this_run; // from a flag or a --set, and not from the file
} cli_entry;

// The top level, `pictures`, `farm`, or one stage of `effects`.
typedef struct cli_section {
    const char *name;               // NULL for the top level
    const char *origin;             // of a stage
    const ens_effect *effect;       // of a stage
    const ens_parameter_table *own; // its keys that are not fields of cli_options, or NULL
    ENS_LIST(const ens_parameter *) keys;
    ENS_LIST(cli_entry) entries;
} cli_section;

typedef struct cli_shot_file {
    const char *path;
    cli_section top, pictures, farm;
    ENS_LIST(cli_section) stages;
} cli_shot_file;

// shot_file.c

// A shot that says nothing yet.
ensue_status cli_shot_create(ens_arena *arena, const char *path, cli_shot_file *file);
// Adds a stage, named after its effect.
ensue_status cli_shot_add_stage(ens_arena *arena, cli_shot_file *file, const ens_effect *effect);
// The top level, the stages, `pictures`, `farm`, and then NULL.
cli_section *cli_shot_section(const cli_shot_file *file, size_t index);
const ens_parameter *cli_section_key(const cli_section *section, const char *name);
bool cli_section_owns(const cli_section *section, const ens_parameter *parameter);
// Whether a list of values for this key makes a wedge.
bool cli_can_wedge(const cli_section *section, const ens_parameter *parameter);
// Whether this text of this key names a file or folder.
bool cli_is_path(const ens_parameter *parameter, const char *text);
// Parses and checks one of an entry's texts. A path becomes one from the current folder.
ensue_status cli_entry_assign(ensue_context *context, ens_arena *arena, const cli_section *section,
                              const cli_entry *entry, const char *text, ens_assignment *assignment);
// Gives `status`. If its message starts with a flag that the section sets, that becomes the key and
// its line. Any other failure of a stage gets the stage's line.
ensue_status cli_blame(ensue_context *context, const cli_section *section, ensue_status status);

// values.c

// Gives `entry` the node's value or values, and checks them. Its origin starts each message.
ensue_status cli_entry_read(ensue_context *context, ens_arena *arena, const cli_section *section,
                            const cli_node *node, cli_entry *entry);

// read.c

// Opens no file: `path` only names it in messages, and places the paths in it.
ensue_status cli_shot_parse(ensue_context *context, ens_arena *arena, const char *path,
                            const uint8_t *bytes, size_t size, cli_shot_file *file);
ensue_status cli_shot_read(ensue_context *context, ens_arena *arena, const char *path,
                           cli_shot_file *file);

// edit.c

// Applies one --set KEY=VALUE.
ensue_status cli_shot_set(ensue_context *context, ens_arena *arena, cli_shot_file *file,
                          const char *setting);
// Puts a call's flags in place of what the file says. The call of an effect adds its stage.
ensue_status cli_shot_take_flags(ens_arena *arena, const cli_call *call, cli_shot_file *file);

// save.c

// The text of a file that would say the same if it were at `path`.
ensue_status cli_shot_format(ensue_context *context, ens_arena *arena, const cli_shot_file *file,
                             const char *path, ens_bytes *text);
// What --save does: for the commands that take a shot file, and for those that take scenes.
ensue_status cli_save_shot(ensue_context *context, const cli_call *call, const cli_shot_file *file);
ensue_status cli_save_call(ensue_context *context, ens_arena *arena, const cli_call *call);

// schema.c

// The JSON Schema, on standard output: docs/shot.schema.json.
ensue_status cli_print_schema(void);
