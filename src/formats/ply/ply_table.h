// A PLY file as tables of numbers, before they mean anything.
#pragma once

#include "formats/text/lines.h"
#include "geometry/mesh.h"

typedef enum ens_ply_type {
    ENS_PLY_INT8,
    ENS_PLY_UINT8,
    ENS_PLY_INT16,
    ENS_PLY_UINT16,
    ENS_PLY_INT32,
    ENS_PLY_UINT32,
    ENS_PLY_INT64,
    ENS_PLY_UINT64,
    ENS_PLY_FLOAT,
    ENS_PLY_DOUBLE
} ens_ply_type;

// A float for the two floating types, else an integer. Integers beyond 32 bits become -1.
typedef union ens_ply_value {
    float real;
    int32_t whole;
} ens_ply_value;

typedef struct ens_ply_property {
    char *name; // in lower case
    ens_ply_type type;
    bool is_list;
    ens_ply_type length_type;
    ENS_LIST(ens_ply_value) values;
    uint32_t *start; // of a list: row r has values start[r] to start[r + 1] - 1
    bool used;       // for whoever interprets the table
} ens_ply_property;

typedef struct ens_ply_element {
    const char *name; // in lower case
    uint32_t count;
    size_t header_line;
    ENS_LIST(ens_ply_property) properties;
    uint32_t *row_lines; // in a text file, the line that each row starts on
} ens_ply_element;

typedef struct ens_ply_table {
    ENS_LIST(ens_ply_element) elements;
    ens_names comments;
} ens_ply_table;

static inline bool ens_ply_is_real(ens_ply_type type) { return type >= ENS_PLY_FLOAT; }

// The values go in `arena`, and everything else in `scratch`.
ensue_status ens_ply_table_read(ensue_context *context, ens_arena *arena, ens_arena *scratch,
                                const char *path, ens_ply_table *table);
