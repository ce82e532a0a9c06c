#include "base/utf8.h"

#include <string.h>

static int trailing_bytes(uint32_t code) {
    return (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
}

ensue_status ens_append_utf8(ens_arena *arena, ens_bytes *text, uint32_t code) {
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    const int trailing = trailing_bytes(code);
    ENS_TRY(ENS_PUSH(arena, *text, leads[trailing] | code >> 6 * trailing));
    for (int i = trailing - 1; i >= 0; i--)
        ENS_TRY(ENS_PUSH(arena, *text, 0x80 | (code >> 6 * i & 0x3f)));
    return ENSUE_OK;
}

// By RFC 3629, which rules out surrogates and spellings that are longer than they need be.
static bool is_utf8(const uint8_t *text) {
    while (*text) {
        const uint8_t lead = *text++;
        if (lead < 0x80)
            continue;
        const int trailing = 1 + (lead >= 0xe0) + (lead >= 0xf0);
        uint32_t code = lead & 0x7f >> trailing;
        for (int i = 0; i < trailing; i++) {
            if (*text >> 6 != 2)
                return false;
            code = code << 6 | (*text++ & 0x3f);
        }
        const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
        if (lead < 0xc0 || trailing_bytes(code) != trailing || is_surrogate || code > 0x10ffff)
            return false;
    }
    return true;
}

const char *ens_as_utf8(ens_arena *arena, const char *text) {
    if (is_utf8((const uint8_t *)text))
        return text;
    ens_bytes converted = {0};
    for (size_t i = 0, length = strlen(text); i <= length; i++)
        if (ens_append_utf8(arena, &converted, (uint8_t)text[i]) != ENSUE_OK)
            return NULL;
    return (const char *)converted.at;
}
