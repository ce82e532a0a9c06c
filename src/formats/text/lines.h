// Text files as people save them: any line ending, a byte-order mark, UTF-16, tabs, comments,
// continued lines and decimal commas.
#pragma once

#include "base/text.h"

typedef struct ens_lines {
    ensue_context *context;
    const char *path;
    char *next, *end; // what is still unread
    char separator;   // '\n', or '\r' in a file that ends its lines with that alone
    bool continues;   // a backslash at the end of a line joins it to the next
    size_t number;    // of the current line, from 1
    size_t lines_read;
    char *at;             // the unread part of the current line, which ends in a zero
    bool has_point;       // some number had a decimal point
    size_t doubtful_line; // the first with a number such as 1,234; else 0
    char doubtful[sizeof "-123,456"];
} ens_lines;

// Reads the whole file. Fails if it holds zero bytes, as binary and damaged files do.
ensue_status ens_lines_open(ensue_context *context, ens_arena *arena, const char *path,
                            ens_lines *lines);
// For a file that is already in memory, and may turn binary. Its bytes are changed as they are
// read.
ensue_status ens_lines_start(ensue_context *context, ens_arena *arena, const char *path,
                             ens_bytes bytes, ens_lines *lines);

// Makes it UTF-8, followed by a zero, if it starts with the byte-order mark of UTF-16, as the files
// of Notepad and PowerShell do.
ensue_status ens_decode_utf16(ens_arena *arena, ens_bytes *bytes);

// False too if the file cannot be read.
bool ens_file_starts_with(const char *path, const char *text);

// Moves to the next line that is not blank. False at the end.
bool ens_lines_next(ens_lines *lines);

// ENSUE_BAD_INPUT, with the file's name and the line's number before the message.
#define ens_lines_fail(lines, ...)                                                                 \
    (ens_set_message((lines)->context, __VA_ARGS__), ens_lines_place_message(lines),               \
     ENSUE_BAD_INPUT)
void ens_lines_place_message(const ens_lines *lines);

static inline bool ens_is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
static inline bool ens_is_digit(char c) { return c >= '0' && c <= '9'; }

// Whether `text` starts with `word`, in any case, and then a blank or its end.
bool ens_starts_with_word(const char *text, const char *word);

// Skips blanks. False if only a # comment, or nothing, is left of the line.
static inline bool ens_lines_more(ens_lines *lines) {
    while (ens_is_blank(*lines->at))
        lines->at++;
    return *lines->at && *lines->at != '#';
}

// The line's next word; empty if there is none.
char *ens_lines_word(ens_lines *lines);
// The same, in lower case.
char *ens_lines_keyword(ens_lines *lines);
// Fails if it holds an unseen character, and so may hide a real keyword: "v", a no-break space and
// numbers are what a web page gives when it is copied.
ensue_status ens_lines_check_keyword(const ens_lines *lines, const char *keyword);
// The rest of the line as a name or path. Only a # with a blank on both sides starts a comment
// here, since "Material #25" is a common name.
char *ens_lines_rest(ens_lines *lines);
// The same as UTF-8; see ens_as_utf8.
const char *ens_lines_name(ens_lines *lines, ens_arena *arena);
// False, having read nothing, unless the next word is a number. It may be infinite or NaN.
bool ens_lines_number(ens_lines *lines, double *value);
// Reads up to `most` numbers, and gives how many there were.
size_t ens_lines_numbers(ens_lines *lines, double *values, size_t most);

// Fails if the numbers so far had both decimal points and commas that may group thousands.
ensue_status ens_lines_check_commas(ens_lines *lines);

// A name that is safe to write as the rest of a line, or as one word. NULL when memory runs out.
char *ens_name_for_line(ens_arena *arena, const char *name);
char *ens_name_for_word(ens_arena *arena, const char *name);
