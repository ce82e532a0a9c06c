// What a run reports through its context: its error, warnings, progress, events and timings.
#pragma once

#include "base/arena.h"
#include "base/vec.h"

#define ENS_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// Records why a call fails and gives `status`. A message names the file or object, the cause and
// the remedy: "carrot.glb: accessor 3 ends past its buffer; export the file again".
// ENSUE_NO_MEMORY and ENSUE_CANCELLED need no message. Any thread may call it.
#define ens_fail(context, status, ...) (ens_set_message(context, __VA_ARGS__), (status))
void ens_set_message(ensue_context *context, const char *format, ...) ENS_PRINTF(2);

// Records something that was repaired or ignored. Repeats are dropped. Any thread may call it.
void ens_warn(ensue_context *context, const char *format, ...) ENS_PRINTF(2);

// ENSUE_CANCELLED when the host asks to stop. Not for use inside tasks.
ensue_status ens_progress(ensue_context *context, const char *stage, double done);

// A moment that could drive juice, dust or sound.
typedef struct ens_event {
    const char *kind; // a literal: "cut", "impact", "crack"
    double time;      // seconds
    ens_d3 place;     // world space
    double strength;  // in the unit that the effect's page gives for the kind
} ens_event;

// A line of the report beyond the fixed keys. Rows that share a `list` become one JSON array of
// objects, such as chop's "strokes". Names are literals; a NULL name ends the row.
typedef struct ens_row {
    const char *list;
    struct {
        const char *name;
        double value;
    } cells[10];
} ens_row;

typedef struct ens_stage_time {
    const char *stage; // a literal
    double seconds;
} ens_stage_time;

typedef struct ens_record {
    ENS_LIST(ens_event) events;
    ENS_LIST(ens_row) rows;
    ENS_LIST(ens_stage_time) times;
    size_t warning_calls;         // repeats included
    ENS_LIST(size_t) last_warned; // for each warning, the number of calls before its latest
} ens_record;

// These three are not for use inside tasks, whose order would differ from run to run.
ensue_status ens_record_event(ensue_context *context, ens_event event);
ensue_status ens_record_row(ensue_context *context, const ens_row *row);
// Adds the time since `since`, a reading of ens_now, to a stage's total.
void ens_record_time(ensue_context *context, const char *stage, double since);

double ens_now(void); // seconds on a steady clock
const ens_record *ens_context_record(const ensue_context *context);
double ens_stage_seconds(const ensue_context *context, const char *stage);
struct ens_pool *ens_context_pool(const ensue_context *context);
// Where formats/system/inputs.h keeps its record.
struct ens_inputs **ens_context_inputs(ensue_context *context);
