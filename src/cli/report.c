#include "cli/report.h"

#include "cli/json.h"
#include "formats/file.h"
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

static json_t *warnings_json(const ensue_context *context) {
    json_t *warnings = json_array();
    for (size_t i = 0; ensue_context_warning(context, i); i++)
        cli_json_append(&warnings, cli_json_text(ensue_context_warning(context, i)));
    return warnings;
}

static int by_time(const void *a, const void *b) {
    const ens_event *first = *(const ens_event *const *)a, *second = *(const ens_event *const *)b;
    if (first->time != second->time)
        return first->time < second->time ? -1 : 1;
    return (first > second) - (first < second);
}

static json_t *events_json(const ens_record *record, const ens_shot *shot) {
    ENS_SCRATCH(scratch);
    const ens_event **order = ENS_NEW(&scratch, const ens_event *, record->events.count);
    if (!order)
        return NULL;
    for (size_t i = 0; i < record->events.count; i++)
        order[i] = &record->events.at[i];
    qsort(order, record->events.count, sizeof *order, by_time);
    json_t *events = json_array();
    for (size_t i = 0; i < record->events.count; i++) {
        json_t *event = json_pack("{ss}", "kind", order[i]->kind);
        cli_json_set(&event, "time", cli_json_number(order[i]->time));
        cli_json_set(&event, "frame", cli_json_number(order[i]->time * shot->fps));
        cli_json_set(&event, "place", cli_json_vector(order[i]->place));
        cli_json_set(&event, "strength", cli_json_number(order[i]->strength));
        cli_json_append(&events, event);
    }
    return events;
}

static json_t *seconds_json(const ens_record *record) {
    json_t *seconds =
        json_pack("{sfsfsfsf}", "read", 0.0, "setup", 0.0, "frames", 0.0, "write", 0.0);
    for (size_t i = 0; i < record->times.count; i++)
        cli_json_set(&seconds, record->times.at[i].stage, json_real(record->times.at[i].seconds));
    return seconds;
}

static void add_row(json_t **report, const ens_row *row) {
    json_t *cells = json_object();
    for (size_t i = 0; i < ENS_COUNT(row->cells) && row->cells[i].name; i++)
        cli_json_set(&cells, row->cells[i].name, cli_json_number(row->cells[i].value));
    json_t *list = json_incref(json_object_get(*report, row->list));
    list = list ? list : json_array();
    cli_json_append(&list, cells);
    cli_json_set(report, row->list, list);
}

ensue_status cli_write_report(ensue_context *context, const char *path, const ens_shot *shot) {
    ENS_SCRATCH(scratch);
    const ens_record *record = ens_context_record(context);
    json_t *report = json_object();
    cli_json_set(&report, "frames", cli_json_number((double)ens_shot_frame_count(shot)));
    cli_json_set(&report, "peak_bytes", cli_json_number(peak_bytes()));
    cli_json_set(&report, "seconds", seconds_json(record));
    cli_json_set(&report, "warnings", warnings_json(context));
    for (size_t i = 0; i < record->rows.count; i++)
        add_row(&report, &record->rows.at[i]);
    cli_json_set(&report, "events", events_json(record, shot));
    const char *text = cli_json_finish(&scratch, report);
    return text ? ens_write_file(context, path, text, strlen(text)) : ENSUE_NO_MEMORY;
}
