// Strings, and numbers as text. Nothing here depends on the locale.
#pragma once

#include "base/context.h"

typedef ENS_LIST(const char *) ens_names;

// New strings; NULL when memory runs out.
char *ens_format(ens_arena *arena, const char *format, ...) ENS_PRINTF(2);
char *ens_text_copy(ens_arena *arena, const char *text, size_t length);

// Reads a number, "nan" and "inf" included, from the very start of `text`. Gives the character
// after it, or NULL when there is no number.
const char *ens_read_number(const char *text, double *value);

enum { ENS_NUMBER_SIZE = 32 }; // room for any number as text

// Whether `name` is `pattern` itself, or matches it as a glob with *, ? and [...].
bool ens_glob_match(const char *pattern, const char *name);
bool ens_equal_ignoring_case(const char *a, const char *b); // ASCII only

// The candidate that `word` is most likely a misspelling of, or NULL when none is near.
const char *ens_nearest_word(const char *word, const ens_names *candidates);
// "a, b, c and 12 more" for a message, each name once. Never NULL.
const char *ens_join_names(ens_arena *arena, const ens_names *names);
