#include "formats/text/json_text.h"

#include "base/utf8.h"
#include "formats/text/lines.h"
#include <string.h>

static const char UTF8_MARK[] = "\xef\xbb\xbf";

// Gives the place after the comment or string that starts here, or after one character.
static char *end_of_token(char *at) {
    if (at[0] == '/' && at[1] == '/')
        return at + strcspn(at, "\r\n");
    if (at[0] == '/' && at[1] == '*') {
        char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (*at != '"')
        return at + 1;
    for (at++; *at && *at != '"'; at++)
        at += *at == '\\' && at[1];
    return at + (*at == '"');
}

// Lines keep their numbers.
static void blank_comments_and_last_commas(char *text) {
    char *comma = NULL;
    for (char *end; *text; text = end) {
        end = end_of_token(text);
        if (*text == '/' && end > text + 1) {
            for (char *c = text; c < end; c++)
                *c = *c == '\n' ? '\n' : ' ';
        } else if (!ens_is_blank(*text)) {
            if (comma && (*text == ']' || *text == '}'))
                *comma = ' ';
            comma = *text == ',' ? text : NULL;
        }
    }
}

static ensue_status parse_loosely(const uint8_t *text, size_t size, json_t **json,
                                  json_error_t *error) {
    ENS_SCRATCH(scratch);
    ens_bytes bytes = {(uint8_t *)ens_text_copy(&scratch, (const char *)text, size), size};
    ENS_TRY(bytes.at ? ens_decode_utf16(&scratch, &bytes) : ENSUE_NO_MEMORY);
    char *start = (char *)bytes.at;
    start += strncmp(start, UTF8_MARK, strlen(UTF8_MARK)) == 0 ? strlen(UTF8_MARK) : 0;
    blank_comments_and_last_commas(start);
    const char *tidy = ens_as_utf8(&scratch, start);
    if (!tidy)
        return ENSUE_NO_MEMORY;
    *json = json_loads(tidy, JSON_ALLOW_NUL, error);
    if (!*json && json_error_code(error) == json_error_numeric_overflow)
        *json = json_loads(tidy, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, error);
    return ENSUE_OK;
}

ensue_status ens_parse_json(const uint8_t *text, size_t size, json_t **json, json_error_t *error) {
    *json = json_loadb((const char *)text, size, 0, error);
    if (!*json)
        ENS_TRY(parse_loosely(text, size, json, error));
    // Jansson leaves no words when it runs out of memory.
    return !*json && (!*error->text || json_error_code(error) == json_error_out_of_memory)
               ? ENSUE_NO_MEMORY
               : ENSUE_OK;
}
