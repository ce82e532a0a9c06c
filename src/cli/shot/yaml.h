// YAML into a tree of texts, lists and mappings. What a text means is left to whoever reads it.
#pragma once

#include "base/text.h"

enum {
    CLI_YAML_MOST_BYTES = 1 << 20,
    CLI_YAML_MOST_DEPTH = 32,
    CLI_YAML_MOST_ANCHORS = 1000,
};

typedef enum cli_node_kind { CLI_NOTHING, CLI_TEXT, CLI_LIST, CLI_MAPPING } cli_node_kind;

typedef struct cli_node {
    cli_node_kind kind;
    size_t line; // from 1
    const char *text;
    ENS_LIST(const struct cli_node *) items; // a mapping has each key, a text, before its value
    size_t weight;                           // roughly its bytes, with every alias written out
    int height;
} cli_node;

// Parses one document, which messages call `name`. A key given twice is an error.
ensue_status cli_yaml_parse(ensue_context *context, ens_arena *arena, const char *name,
                            const uint8_t *bytes, size_t size, size_t tab_width,
                            const cli_node **root);
// The line on which two trees first differ, or 0.
size_t cli_yaml_difference(const cli_node *a, const cli_node *b);
