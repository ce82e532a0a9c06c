// Parameter tables. One table describes a plain C struct, and from it come the flags, the help,
// the defaults, the presets, the range checks and the reference page.
//
// What the user said is kept apart, in an ens_settings, because a value may be keyed over frames
// or meant for one object. ens_settings_resolve turns it into the struct for one frame and name.
#pragma once

#include "base/pixels.h"
#include "base/text.h"

// Each type's C field, then how it is written.
typedef enum ens_parameter_type {
    ENS_BOOL,    // bool         --name, --no-name
    ENS_INTEGER, // int          3
    ENS_NUMBER,  // double       0.5
    ENS_VECTOR,  // double[3] or ens_d3   0,-1,0
    ENS_CHOICE,  // int or enum  one of `choices`, stored as its position
    ENS_TEXT,    // const char *
    ENS_NAMES,   // ens_names    text, and the flag may be repeated
    ENS_MAP,     // ens_map      a number, an attribute's name or an image file
    ENS_PRESET,  // const char * the name of one of the table's presets
} ens_parameter_type;

enum {
    ENS_KEYABLE = 1,  // numbers, vectors and maps: 1:0,24:1 or 1:0,0,0,24:0,1,0 (FRAME:VALUE)
    ENS_PER_NAME = 2, // NAME=VALUE applies to the objects or parts that NAME matches
    ENS_ABOVE_LOW = 4 // `low` itself is out of range
};

// A value over a surface: `value` where both sources are NULL, else what the source holds.
typedef struct ens_map {
    double value;
    const char *attribute;
    const ens_pixels *image;
} ens_map;

typedef struct ens_parameter {
    const char *name; // the flag without its dashes, and the shot file's key
    ens_parameter_type type;
    size_t offset;    // of its field
    const char *unit; // "m", "s", "m/s"; NULL for none
    double low, high; // the range, also of each component and key; no limits when both are 0
    // The default, as the user would write it. NULL leaves a field unset: NaN for numbers, vectors
    // and maps, else zero. The effect then chooses, and `help` says how.
    const char *fallback;
    const char *choices; // "collide|impulse|both"
    unsigned flags;
    const char *help; // whole sentences
} ens_parameter;

typedef struct ens_preset {
    const char *name;
    const char *values; // "count=200 rigidity=0.8": these replace the defaults
} ens_preset;

typedef struct ens_parameter_table {
    const ens_parameter *parameters;
    size_t count;
    size_t struct_size;
    const ens_preset *presets;
    size_t preset_count;
} ens_parameter_table;

typedef struct ens_key {
    double frame;
    double value[3];
} ens_key;

// One thing that the user set.
typedef struct ens_assignment {
    const ens_parameter *parameter;
    const char *target; // the NAME of NAME=VALUE, or NULL
    const char *text;   // the VALUE
    double value[3];
    ENS_LIST(ens_key) keys;  // in order of frame; eased between, held beyond
    bool is_source;          // a map whose text names an attribute or image
    const ens_pixels *image; // effects open no files: whoever runs one loads this
} ens_assignment;

typedef struct ens_settings {
    const ens_parameter_table *table;
    ens_arena *arena; // holds the assignments
    ENS_LIST(ens_assignment) assignments;
} ens_settings;

const ens_parameter *ens_parameter_find(const ens_parameter_table *table, const char *name);

// Parses and checks one value; booleans are "true" or "false". Fails with ENSUE_BAD_SETTING.
ensue_status ens_settings_set(ensue_context *context, ens_settings *settings, const char *name,
                              const char *text);
// Whether the user gave this parameter at all.
bool ens_settings_has(const ens_settings *settings, const char *name);

// Fills the table's struct: defaults, then the preset, then plain values, then the NAME=VALUE ones
// that match one of `names` (which may be NULL), later ones winning. Lists go in `arena`.
ensue_status ens_settings_resolve(const ens_settings *settings, double frame,
                                  const ens_names *names, ens_arena *arena, void *fields);
// Fails unless the NAME of every NAME=VALUE matches one of `names`, which the message lists.
ensue_status ens_settings_check_targets(ensue_context *context, const ens_settings *settings,
                                        const ens_names *names);

// For the plain-array APIs, whose settings struct is the first member of the table's struct.
// `size` is that member's: parameters beyond it are left alone. False for an unknown preset.
bool ens_parameters_default(const ens_parameter_table *table, const char *preset, void *fields,
                            size_t size);
ensue_status ens_parameters_check(ensue_context *context, const ens_parameter_table *table,
                                  const void *fields, size_t size);
