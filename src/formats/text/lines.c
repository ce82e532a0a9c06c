#include "formats/text/lines.h"

#include "base/utf8.h"
#include "formats/system/file.h"
#include <string.h>

ensue_status ens_decode_utf16(ens_arena *arena, ens_bytes *bytes) {
    if (bytes->count < 2 ||
        (memcmp(bytes->at, "\xff\xfe", 2) != 0 && memcmp(bytes->at, "\xfe\xff", 2) != 0))
        return ENSUE_OK;
    const int high = bytes->at[0] == 0xff;
    ens_bytes text = {0};
    uint32_t lead = 0; // the first half of a surrogate pair
    for (size_t i = 2; i + 1 < bytes->count; i += 2) {
        const uint32_t unit = (uint32_t)bytes->at[i + high] << 8 | bytes->at[i + !high];
        if (unit >> 10 == 0xd800 >> 10)
            lead = unit & 0x3ff;
        else if (unit >> 10 == 0xdc00 >> 10)
            ENS_TRY(ens_append_utf8(arena, &text, 0x10000 + (lead << 10 | (unit & 0x3ff))));
        else
            ENS_TRY(ens_append_utf8(arena, &text, unit));
    }
    ENS_TRY(ENS_PUSH(arena, text, 0));
    text.count--;
    *bytes = text;
    return ENSUE_OK;
}

ensue_status ens_lines_start(ensue_context *context, ens_arena *arena, const char *path,
                             ens_bytes bytes, ens_lines *lines) {
    ENS_TRY(ens_decode_utf16(arena, &bytes));
    char *text = (char *)bytes.at;
    const char *first_break = text + strcspn(text, "\r\n");
    const bool returns_only =
        *first_break == '\r' && first_break[strspn(first_break, "\r")] != '\n';
    *lines = (ens_lines){.context = context,
                         .path = path,
                         .next = text,
                         .end = text + bytes.count,
                         .separator = returns_only ? '\r' : '\n',
                         .at = text + bytes.count};
    return ENSUE_OK;
}

ensue_status ens_lines_open(ensue_context *context, ens_arena *arena, const char *path,
                            ens_lines *lines) {
    ens_bytes bytes = {0};
    ENS_TRY(ens_read_file(context, arena, path, &bytes));
    ENS_TRY(ens_lines_start(context, arena, path, bytes, lines));
    lines->continues = true;
    // Some exporters write out the zero that ends their string, and DOS ended text with ^Z.
    if (lines->end > lines->next && (lines->end[-1] == '\0' || lines->end[-1] == '\x1a'))
        *--lines->end = '\0';
    const char *zero = memchr(lines->next, 0, lines->end - lines->next);
    if (!zero)
        return ENSUE_OK;
    lines->number = 1;
    for (const char *c = lines->next; c < zero; c++)
        lines->number += *c == lines->separator;
    return ens_lines_fail(lines, "this is not text; the file is damaged or of another format");
}

bool ens_file_starts_with(const char *path, const char *text) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    while (*text && fgetc(file) == (unsigned char)*text)
        text++;
    fclose(file);
    return !*text;
}

// Ends the line that starts at `next` with a zero, and gives that place.
static char *take_line(ens_lines *lines) {
    char *stop = memchr(lines->next, lines->separator, lines->end - lines->next);
    lines->next = stop ? stop + 1 : lines->end;
    lines->lines_read++;
    stop = stop ? stop : lines->end;
    *stop = '\0';
    return stop;
}

// Blanks out the backslash and line ending before `stop`, if the line goes on.
static bool join_next_line(ens_lines *lines, char *stop) {
    char *last = stop;
    while (last > lines->at && ens_is_blank(last[-1]))
        last--;
    if (last == lines->at || last[-1] != '\\' || lines->next == lines->end)
        return false;
    // A comment may well end in a folder's name.
    for (const char *c = last - 1; c >= lines->at && *c != '\n'; c--)
        if (*c == '#')
            return false;
    last[-1] = ' ';
    *stop = '\n';
    return true;
}

bool ens_lines_next(ens_lines *lines) {
    while (lines->next < lines->end) {
        lines->at = lines->next;
        lines->number = lines->lines_read + 1;
        char *stop = take_line(lines);
        while (lines->continues && join_next_line(lines, stop))
            stop = take_line(lines);
        // Files that were joined end to end have byte-order marks within them too.
        while (lines->at[0] == '\xef' && lines->at[1] == '\xbb' && lines->at[2] == '\xbf')
            lines->at += 3;
        while (ens_is_blank(*lines->at))
            lines->at++;
        if (*lines->at)
            return true;
    }
    lines->at = lines->end;
    return false;
}

void ens_lines_place_message(const ens_lines *lines) {
    char cause[400];
    snprintf(cause, sizeof cause, "%s", ensue_context_message(lines->context, ENSUE_BAD_INPUT));
    ens_set_message(lines->context, "%s: line %zu: %s", lines->path, lines->number, cause);
}

char *ens_lines_word(ens_lines *lines) {
    while (ens_is_blank(*lines->at))
        lines->at++;
    char *word = lines->at;
    while (*lines->at && !ens_is_blank(*lines->at))
        lines->at++;
    if (*lines->at)
        *lines->at++ = '\0';
    return word;
}

static char lower(char c) { return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c; }

bool ens_starts_with_word(const char *text, const char *word) {
    while (*word && lower(*text) == lower(*word))
        text++, word++;
    return !*word && (!*text || ens_is_blank(*text));
}

char *ens_lines_keyword(ens_lines *lines) {
    char *word = ens_lines_word(lines);
    for (char *c = word; *c; c++)
        *c = lower(*c);
    return word;
}

ensue_status ens_lines_check_keyword(const ens_lines *lines, const char *keyword) {
    static const char leads[] = "\xa0\xc2\xe2"; // of such spaces, in Latin-1 and UTF-8
    const unsigned char after = keyword[strspn(keyword, "abcdefghijklmnopqrstuvwxyz_")];
    if (!after || (after >= ' ' && !strchr(leads, after)))
        return ENSUE_OK;
    return ens_lines_fail(
        lines, "there is a no-break space or another unseen character; type the line again");
}

char *ens_lines_rest(ens_lines *lines) {
    while (ens_is_blank(*lines->at))
        lines->at++;
    char *rest = lines->at, *end = rest;
    for (char *c = rest; *c; c++) {
        if (*c == '#' && (c == rest || ens_is_blank(c[-1])) && (!c[1] || ens_is_blank(c[1])))
            break;
        if (!ens_is_blank(*c))
            end = c + 1;
    }
    *end = '\0';
    lines->at = end;
    return rest;
}

const char *ens_lines_name(ens_lines *lines, ens_arena *arena) {
    return ens_as_utf8(arena, ens_lines_rest(lines));
}

static bool ends_word(char c) { return !c || ens_is_blank(c) || c == '#'; }

static bool may_group_thousands(const char *word, const char *comma, const char *end) {
    const char *digits = word + (*word == '-' || *word == '+');
    return comma > digits && comma - digits <= 3 && *digits != '0' && end - comma == 4 &&
           strspn(comma + 1, "0123456789") == 3;
}

// For "1,5", and for "-1.#IND00" and "-nan(ind)", which are how Windows programs print NaN.
static const char *read_unusual_number(ens_lines *lines, double *value) {
    char *word = lines->at, *end = word;
    while (*end && !ens_is_blank(*end))
        end++;
    const size_t length = end - word;
    if (memmem(word, length, "1.#", 3) || memmem(word, length, "nan(", 4)) {
        *value = NAN;
        return end;
    }
    char *comma = memchr(word, ',', length);
    if (!comma || !ens_is_digit(comma[1]))
        return NULL;
    *comma = '.';
    const char *after = ens_read_number(word, value);
    *comma = ',';
    if (after && !lines->doubtful_line && may_group_thousands(word, comma, after)) {
        lines->doubtful_line = lines->number;
        memcpy(lines->doubtful, word, after - word);
    }
    return after && after > comma && ends_word(*after) ? after : NULL;
}

bool ens_lines_number(ens_lines *lines, double *value) {
    if (!ens_lines_more(lines))
        return false;
    const char *after = ens_read_number(lines->at, value);
    if (!after || !ends_word(*after) || (*after == '#' && after[-1] == '.'))
        after = read_unusual_number(lines, value);
    else if (!lines->has_point)
        lines->has_point = memchr(lines->at, '.', after - lines->at);
    if (after)
        lines->at += after - lines->at;
    return after != NULL;
}

size_t ens_lines_numbers(ens_lines *lines, double *values, size_t most) {
    size_t count = 0;
    while (count < most && ens_lines_number(lines, &values[count]))
        count++;
    return count;
}

ensue_status ens_lines_check_commas(ens_lines *lines) {
    if (!lines->has_point || !lines->doubtful_line)
        return ENSUE_OK;
    lines->number = lines->doubtful_line;
    return ens_lines_fail(
        lines,
        "%s is ambiguous, since other numbers have decimal points; write it without the comma",
        lines->doubtful);
}

char *ens_name_for_line(ens_arena *arena, const char *name) {
    char *safe = ens_format(arena, "%s", name && *name ? name : "unnamed");
    for (char *c = safe; c && *c; c++) {
        const bool first = c == safe, last = !c[1];
        const bool starts_comment = *c == '#' && (first || (c[-1] == ' ' && (last || c[1] == ' ')));
        if ((unsigned char)*c < ' ' || starts_comment || (*c == ' ' && (first || last)) ||
            (*c == '\\' && last))
            *c = '_';
    }
    return safe;
}

char *ens_name_for_word(ens_arena *arena, const char *name) {
    char *safe = ens_name_for_line(arena, name);
    for (char *c = safe; c && *c; c++)
        if (strchr(" #/\\:*?\"<>|%", *c))
            *c = '_';
    return safe;
}
