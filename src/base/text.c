#include "base/text.h"

#include <fnmatch.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A host may have set a locale with a decimal comma.
__attribute__((format(printf, 3, 0))) static int print_plainly(char *text, size_t size,
                                                               const char *format, va_list values) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return -1;
    locale_t hosts = uselocale(plain);
    const int length = vsnprintf(text, size, format, values);
    uselocale(hosts);
    freelocale(plain);
    return length;
}

char *ens_format(ens_arena *arena, const char *format, ...) {
    va_list values;
    va_start(values, format);
    int length = print_plainly(NULL, 0, format, values);
    va_end(values);
    size_t size = length < 0 ? SIZE_MAX : (size_t)length + 1;
    char *text = ENS_NEW_RAW(arena, char, size);
    if (text) {
        va_start(values, format);
        print_plainly(text, size, format, values);
        va_end(values);
    }
    return text;
}

char *ens_text_copy(ens_arena *arena, const char *text, size_t length) {
    char *copy = ENS_NEW(arena, char, length + 1);
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static char lower(char c) { return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c; }

// Plain decimals of up to 15 digits, which one exact division rounds correctly (Clinger 1990).
// NULL leaves the number to the general reader.
static const char *read_short_decimal(const char *text, double *value) {
    const char *at = text + (*text == '-');
    double digits = 0, divisor = 1;
    int count = 0;
    for (; is_digit(*at); at++, count++)
        digits = digits * 10 + (*at - '0');
    if (*at == '.')
        for (at++; is_digit(*at); at++, count++, divisor *= 10)
            digits = digits * 10 + (*at - '0');
    if (count == 0 || count > 15 || lower(*at) == 'e')
        return NULL;
    *value = (*text == '-' ? -digits : digits) / divisor;
    return at;
}

const char *ens_read_number(const char *text, double *value) {
    const char *after = read_short_decimal(text, value);
    if (after || *text <= ' ')
        return after;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    char *end;
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    return end == text ? NULL : end;
}

bool ens_glob_match(const char *pattern, const char *name) {
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, FNM_NOESCAPE) == 0;
}

bool ens_equal_ignoring_case(const char *a, const char *b) {
    while (*a && lower(*a) == lower(*b))
        a++, b++;
    return lower(*a) == lower(*b);
}

enum { LONGEST_WORD = 64 };

// Levenshtein distance, ignoring case. `b` has at most LONGEST_WORD characters.
static size_t edit_distance(const char *a, const char *b, size_t b_length) {
    size_t row[LONGEST_WORD + 1];
    for (size_t j = 0; j <= b_length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b_length; j++) {
            size_t replaced = diagonal + (lower(*a) != lower(b[j - 1]));
            size_t skipped = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = replaced < skipped ? replaced : skipped;
        }
    }
    return row[b_length];
}

const char *ens_nearest_word(const char *word, const ens_names *candidates) {
    size_t length = strlen(word), best = 2 + (length > 3) + (length > 9);
    const char *nearest = NULL;
    for (size_t i = 0; i < candidates->count && length <= LONGEST_WORD; i++) {
        size_t distance = edit_distance(candidates->at[i], word, length);
        if (distance < best) {
            best = distance;
            nearest = candidates->at[i];
        }
    }
    return nearest;
}

const char *ens_join_names(ens_arena *arena, const ens_names *names) {
    const char *shown[24], *text = "nothing";
    size_t shown_count = 0, more = 0;
    for (size_t i = 0; i < names->count && text; i++) {
        bool repeated = false;
        for (size_t j = 0; j < shown_count; j++)
            repeated |= strcmp(shown[j], names->at[i]) == 0;
        if (repeated)
            continue;
        if (shown_count == ENS_COUNT(shown)) {
            more++;
            continue;
        }
        text = shown_count ? ens_format(arena, "%s, %s", text, names->at[i]) : names->at[i];
        shown[shown_count++] = names->at[i];
    }
    if (text && more)
        text = ens_format(arena, "%s and %zu more", text, more);
    return text ? text : "...";
}
