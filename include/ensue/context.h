// Status codes, and the context that every call works in: threads, progress and messages.
#ifndef ENSUE_CONTEXT_H
#define ENSUE_CONTEXT_H

#include <stdbool.h>
#include <stddef.h>

#if defined(__GNUC__)
#define ENSUE_API __attribute__((visibility("default")))
#else
#define ENSUE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ensue_status {
    ENSUE_OK = 0,
    ENSUE_BAD_INPUT = 1,   // a file, mesh or name cannot be used
    ENSUE_BAD_SETTING = 2, // a setting is unknown, malformed or out of range
    ENSUE_FAILED = 3,      // good input, but the work could not be finished
    ENSUE_NO_MEMORY = 4,
    ENSUE_CANCELLED = 5,
} ensue_status;

// Holds the worker threads and the messages. It must outlive everything made with it, and serves
// one calling thread at a time. Separate contexts share nothing.
typedef struct ensue_context ensue_context;

// Called on the calling thread with the share of `stage` that is done, 0 to 1. False cancels.
typedef bool (*ensue_progress_fn)(void *user, const char *stage, double done);

// "major.minor.patch" of the library that is loaded.
ENSUE_API const char *ensue_version(void);

// `threads` counts the caller's own; 0 uses every processor. NULL when memory runs out.
ENSUE_API ensue_context *ensue_context_create(int threads);
ENSUE_API void ensue_context_destroy(ensue_context *context);
ENSUE_API void ensue_context_on_progress(ensue_context *context, ensue_progress_fn fn, void *user);

// The cause and remedy for the status that the last call returned. Valid until the next call.
ENSUE_API const char *ensue_context_message(const ensue_context *context, ensue_status status);

// What was repaired or ignored so far, each said once. NULL past the last.
ENSUE_API const char *ensue_context_warning(const ensue_context *context, size_t index);

#ifdef __cplusplus
}
#endif

#endif
