#include "cli/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

// Linux's own figure comes first, because getrusage also counts the program that started us.
static double peak_bytes(void) {
    double kibibytes = 0;
    char line[256];
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            kibibytes = strtod(line + 6, NULL);
    if (status)
        fclose(status);
    struct rusage usage;
    if (kibibytes == 0 && getrusage(RUSAGE_SELF, &usage) == 0)
        kibibytes = (double)usage.ru_maxrss;
    return kibibytes * 1024;
}

double cli_timing_begins(const ensue_context *context) {
    return ens_now() - ens_stage_seconds(context, "frames");
}

void cli_timing_ends(ensue_context *context, const char *stage, double began) {
    ens_record_time(context, stage, began + ens_stage_seconds(context, "frames"));
}

ensue_status cli_mark_record(const ensue_context *context, ens_arena *arena, ens_record *mark) {
    *mark = *ens_context_record(context);
    mark->times.at = ens_copy(arena, mark->times.at, mark->times.count, sizeof *mark->times.at);
    return ens_arena_status(arena);
}

static json_t *warnings_json(const ensue_context *context, const ens_record *since) {
    json_t *warnings = json_array();
    for (size_t i = 0; ensue_context_warning(context, i); i++)
        if (ens_context_record(context)->last_warned.at[i] >= since->warning_calls)
            ens_json_append(&warnings, ens_json_text(ensue_context_warning(context, i)));
    return warnings;
}

typedef struct timed {
    double time;
    size_t place;
} timed;

static int by_time(const void *a, const void *b) {
    const timed *first = a, *second = b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return (first->place > second->place) - (first->place < second->place);
}

// Takes over `events`.
static json_t *in_order_of_time(json_t *events) {
    ENS_SCRATCH(scratch);
    const size_t count = json_array_size(events);
    timed *order = ENS_NEW(&scratch, timed, count);
    if (!cli_json_keep(&scratch, events) || !order)
        return NULL;
    for (size_t i = 0; i < count; i++)
        order[i] =
            (timed){json_number_value(json_object_get(json_array_get(events, i), "time")), i};
    qsort(order, count, sizeof *order, by_time);
    json_t *sorted = json_array();
    for (size_t i = 0; i < count; i++)
        ens_json_append(&sorted, json_incref(json_array_get(events, order[i].place)));
    return sorted;
}

static json_t *events_json(const ens_record *record, const ens_record *since,
                           const ens_shot *shot) {
    json_t *events = json_array();
    for (size_t i = since->events.count; i < record->events.count; i++) {
        const ens_event *happened = &record->events.at[i];
        json_t *event = json_pack("{ss}", "kind", happened->kind);
        ens_json_set(&event, "time", cli_json_number(happened->time));
        ens_json_set(&event, "frame", cli_json_number(happened->time * shot->fps));
        ens_json_set(&event, "place", cli_json_vector(happened->place));
        ens_json_set(&event, "strength", cli_json_number(happened->strength));
        ens_json_append(&events, event);
    }
    return in_order_of_time(events);
}

static json_t *seconds_json(const ens_record *record, const ens_record *since) {
    json_t *seconds =
        json_pack("{sfsfsfsf}", "read", 0.0, "setup", 0.0, "frames", 0.0, "write", 0.0);
    for (size_t i = 0; i < record->times.count; i++) {
        const double before = i < since->times.count ? since->times.at[i].seconds : 0;
        if (record->times.at[i].seconds > before)
            ens_json_set(&seconds, record->times.at[i].stage,
                         json_real(record->times.at[i].seconds - before));
    }
    return seconds;
}

static void add_row(json_t **report, const ens_row *row) {
    json_t *cells = json_object();
    for (size_t i = 0; i < ENS_COUNT(row->cells) && row->cells[i].name; i++)
        ens_json_set(&cells, row->cells[i].name, cli_json_number(row->cells[i].value));
    json_t *list = json_incref(json_object_get(*report, row->list));
    list = list ? list : json_array();
    ens_json_append(&list, cells);
    ens_json_set(report, row->list, list);
}

json_t *cli_report(const ensue_context *context, const ens_record *since, const ens_shot *shot) {
    static const ens_record START = {0};
    const ens_record *record = ens_context_record(context);
    since = since ? since : &START;
    json_t *report = json_object();
    ens_json_set(&report, "frames", cli_json_number((double)ens_shot_frame_count(shot)));
    ens_json_set(&report, "peak_bytes", cli_json_number(peak_bytes()));
    ens_json_set(&report, "seconds", seconds_json(record, since));
    ens_json_set(&report, "warnings", warnings_json(context, since));
    for (size_t i = since->rows.count; i < record->rows.count; i++)
        add_row(&report, &record->rows.at[i]);
    ens_json_set(&report, "events", events_json(record, since, shot));
    return report;
}

static json_t *add_seconds(json_t *own, json_t *more) {
    json_t *sum = json_copy(own), *value;
    const char *stage;
    json_object_foreach(more, stage, value) {
        const double before = json_number_value(json_object_get(sum, stage));
        ens_json_set(&sum, stage, json_real(before + json_number_value(value)));
    }
    return sum;
}

static bool has_text(const json_t *list, const json_t *text) {
    for (size_t i = 0; json_is_string(text) && i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), text))
            return true;
    return false;
}

static json_t *add_items(json_t *own, const json_t *more) {
    json_t *list = own ? json_incref(own) : json_array();
    for (size_t i = 0; i < json_array_size(more); i++) {
        json_t *item = json_array_get(more, i);
        if (!has_text(list, item))
            ens_json_append(&list, json_incref(item));
    }
    return list;
}

void cli_report_add(json_t **report, json_t *part) {
    const char *key;
    json_t *value;
    json_object_foreach(part, key, value) {
        json_t *own = json_object_get(*report, key);
        if (json_is_array(value)) {
            json_t *list = add_items(own, value);
            const bool is_unsorted = strcmp(key, "events") == 0 && json_array_size(value);
            ens_json_set(report, key, is_unsorted ? in_order_of_time(list) : list);
        } else if (strcmp(key, "seconds") == 0) {
            ens_json_set(report, key, add_seconds(own, value));
        } else if (strcmp(key, "peak_bytes") == 0) {
            ens_json_set(report, key,
                         cli_json_number(fmax(json_number_value(own), json_number_value(value))));
        }
    }
}
