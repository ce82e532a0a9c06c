#include "base/context.h"

#include "base/pool.h"
#include "base/rewind.h"
#include "base/text.h"
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MESSAGE_SIZE = 2048, MOST_WARNINGS = 1000 };

struct ensue_context {
    ens_pool *pool;
    ensue_progress_fn on_progress;
    void *progress_user;
    struct ens_inputs *inputs;
    pthread_mutex_t lock; // guards what follows
    ens_arena arena;
    char message[MESSAGE_SIZE];
    ens_names warnings;
    ens_record record;
};

const char *ensue_version(void) { return ENSUE_VERSION; }

ensue_context *ensue_context_create(int threads) {
    ensue_context *context = calloc(1, sizeof *context);
    if (!context)
        return NULL;
    pthread_mutex_init(&context->lock, NULL);
    context->pool = ens_pool_create(threads);
    if (context->pool)
        return context;
    ensue_context_destroy(context);
    return NULL;
}

void ensue_context_destroy(ensue_context *context) {
    if (!context)
        return;
    ens_pool_destroy(context->pool);
    ens_arena_free(&context->arena);
    pthread_mutex_destroy(&context->lock);
    free(context);
}

void ensue_context_on_progress(ensue_context *context, ensue_progress_fn fn, void *user) {
    context->on_progress = fn;
    context->progress_user = user;
}

const char *ensue_context_message(const ensue_context *context, ensue_status status) {
    switch (status) {
    case ENSUE_OK:
        return "no error";
    case ENSUE_NO_MEMORY:
        return "out of memory; use a lighter model or coarser settings";
    case ENSUE_CANCELLED:
        return "cancelled";
    default:
        return context->message;
    }
}

const char *ensue_context_warning(const ensue_context *context, size_t index) {
    return index < context->warnings.count ? context->warnings.at[index] : NULL;
}

void ens_set_message(ensue_context *context, const char *format, ...) {
    char text[MESSAGE_SIZE]; // apart, because the arguments may include the current message
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    pthread_mutex_lock(&context->lock);
    memcpy(context->message, text, strlen(text) + 1);
    pthread_mutex_unlock(&context->lock);
}

static ensue_status add_warning(ensue_context *context, const char *text) {
    size_t place = 0;
    while (place < context->warnings.count && strcmp(context->warnings.at[place], text) != 0)
        place++;
    if (place == context->warnings.count) {
        const char *copy = ens_text_copy(&context->arena, text, strlen(text));
        ENS_TRY(ENS_RESERVE(&context->arena, context->record.last_warned, place + 1));
        ENS_TRY(copy ? ENS_PUSH(&context->arena, context->warnings, copy) : ENSUE_NO_MEMORY);
        context->record.last_warned.count++;
    }
    context->record.last_warned.at[place] = context->record.warning_calls++;
    return ENSUE_OK;
}

void ens_warn(ensue_context *context, const char *format, ...) {
    char text[MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    pthread_mutex_lock(&context->lock);
    if (context->warnings.count <= MOST_WARNINGS)
        add_warning(context,
                    context->warnings.count < MOST_WARNINGS ? text : "more warnings are not shown");
    pthread_mutex_unlock(&context->lock);
}

ensue_status ens_progress(ensue_context *context, const char *stage, double done) {
    if (!context->on_progress || context->on_progress(context->progress_user, stage, done))
        return ENSUE_OK;
    return ENSUE_CANCELLED;
}

ensue_status ens_record_event(ensue_context *context, ens_event event) {
    return ENS_PUSH(&context->arena, context->record.events, event);
}

ensue_status ens_record_row(ensue_context *context, const ens_row *row) {
    return ENS_PUSH(&context->arena, context->record.rows, *row);
}

void ens_record_rewind(ensue_context *context, const ens_record *mark) {
    context->record.events.count = mark->events.count;
    context->record.rows.count = mark->rows.count;
}

static ens_stage_time *find_stage(const ensue_context *context, const char *stage) {
    for (size_t i = 0; i < context->record.times.count; i++)
        if (strcmp(context->record.times.at[i].stage, stage) == 0)
            return &context->record.times.at[i];
    return NULL;
}

void ens_record_time(ensue_context *context, const char *stage, double since) {
    ens_stage_time spent = {stage, ens_now() - since};
    ens_stage_time *total = find_stage(context, stage);
    if (total)
        total->seconds += spent.seconds;
    else // a timing is not worth failing a run for
        (void)ENS_PUSH(&context->arena, context->record.times, spent);
}

double ens_stage_seconds(const ensue_context *context, const char *stage) {
    const ens_stage_time *total = find_stage(context, stage);
    return total ? total->seconds : 0;
}

double ens_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const ens_record *ens_context_record(const ensue_context *context) { return &context->record; }

ens_pool *ens_context_pool(const ensue_context *context) { return context->pool; }

struct ens_inputs **ens_context_inputs(ensue_context *context) {
    return &context->inputs;
}
