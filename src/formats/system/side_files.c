#include "formats/system/side_files.h"

#include "base/utf8.h"
#include "formats/system/file.h"
#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

size_t ens_decode_percents(char *text) {
    char *to = text;
    for (const char *c = text; *c; c++) {
        if (*c == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2])) {
            *to++ = (char)strtol((char[]){c[1], c[2], '\0'}, NULL, 16);
            c += 2;
        } else {
            *to++ = *c;
        }
    }
    *to = '\0';
    return (size_t)(to - text);
}

bool ens_is_plain_file(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

bool ens_truly_has_extension(const char *path, const char *const *extensions) {
    char real[PATH_MAX];
    if (!realpath(path, real))
        return false;
    while (*extensions && !ens_path_has_extension(real, *extensions))
        extensions++;
    return *extensions != NULL;
}

// Takes one letter off `*text`, and gives the same number for either case. macOS stores an accent
// as a mark after its letter; for the letters of Latin-1, both spellings give the same number too.
static uint32_t take_letter(const char **text) {
    enum { LATIN_LEAD = 0xc3, MARK_LEAD = 0xcc, CASELESS = 0x1f };
    // For U+00C0 or U+00E0 and those after it: the letter, and the second byte of its mark.
    static const char letters[] = "aaaaaa ceeeeiiii nooooo  uuuuy  ";
    static const char marks[] = "\x80\x81\x82\x83\x88\x8a \xa7\x80\x81\x82\x88\x80\x81\x82\x88"
                                " \x83\x80\x81\x82\x83\x88  \x80\x81\x82\x88\x81  ";
    const uint8_t *at = (const uint8_t *)*text;
    if (at[0] == LATIN_LEAD && at[1] >> 6 == 2 && letters[at[1] & CASELESS] != ' ') {
        *text += 2;
        return (uint8_t)marks[at[1] & CASELESS] << 8 | (uint8_t)letters[at[1] & CASELESS];
    }
    const uint32_t letter = at[0] >= 'A' && at[0] <= 'Z' ? at[0] - 'A' + 'a' : at[0];
    const bool is_marked = at[1] == MARK_LEAD && at[2];
    *text += is_marked ? 3 : 1;
    return is_marked ? at[2] << 8 | letter : letter;
}

static bool look_alike(const char *a, const char *b) {
    while (*a && *b)
        if (take_letter(&a) != take_letter(&b))
            return false;
    return *a == *b;
}

// Adds to `path`, a folder's, the entry of it that `name` means. False if there is none.
static bool append_entry(char path[PATH_MAX], const char *name) {
    const size_t length = strlen(path), room = PATH_MAX - length - 1; // a slash may follow
    char *end = path + length;
    if ((size_t)snprintf(end, room, "%s", name) < room && access(path, F_OK) == 0)
        return true;
    *end = '\0';
    DIR *folder = opendir(length ? path : ".");
    if (!folder)
        return false;
    // The first in sorted order wins, since a folder's own order is arbitrary.
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (look_alike(entry->d_name, name) && strlen(entry->d_name) < room &&
            (!*end || strcmp(entry->d_name, end) < 0))
            memcpy(end, entry->d_name, strlen(entry->d_name) + 1);
    closedir(folder);
    return *end;
}

// Spells `wanted`, which it cuts up, as it is on disk. False if it is no file.
static bool find_alike(char *wanted, char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s", *wanted == '/' ? "/" : "");
    while (wanted) {
        const char *name = strsep(&wanted, "/");
        if (!*name)
            continue;
        if (!append_entry(path, name))
            return false;
        if (wanted)
            memcpy(path + strlen(path), "/", sizeof "/");
    }
    return ens_is_plain_file(path);
}

// Tries the whole path, and then ever less of it: C:/art/maps/a.png may now be maps/a.png.
static ensue_status find_tail(ens_arena *arena, const char *from, const char *written,
                              const char **path) {
    for (const char *tail = written; tail;) {
        ENS_SCRATCH(scratch);
        char *wanted = ens_path_beside(&scratch, from, tail), found[PATH_MAX];
        if (!wanted)
            return ENSUE_NO_MEMORY;
        if (find_alike(wanted, found)) {
            *path = ens_text_copy(arena, found, strlen(found));
            return *path ? ENSUE_OK : ENSUE_NO_MEMORY;
        }
        tail = strchr(tail, '/');
        tail = tail ? tail + strspn(tail, "/") : NULL;
    }
    return ENSUE_OK;
}

ensue_status ens_find_side_file(ens_arena *arena, const char *from, const char *written,
                                const char **path) {
    ENS_SCRATCH(scratch);
    *path = NULL;
    const size_t length = strlen(written);
    if (length >= PATH_MAX)
        return ENSUE_OK;
    const size_t quoted = length >= 2 && written[0] == '"' && written[length - 1] == '"';
    char *plain = ens_text_copy(&scratch, written + quoted, length - 2 * quoted);
    if (!plain)
        return ENSUE_NO_MEMORY;
    for (int decoded = 0; decoded < 2 && !*path; decoded++) {
        if (decoded)
            ens_decode_percents(plain);
        for (char *c = plain; (c = strchr(c, '\\'));)
            *c = '/';
        const char *name = decoded ? ens_as_utf8(&scratch, plain) : plain;
        ENS_TRY(name ? find_tail(arena, from, name, path) : ENSUE_NO_MEMORY);
    }
    return ENSUE_OK;
}
