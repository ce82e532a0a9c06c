// Taking paths apart, and numbering them.
#include "base/text.h"
#include "formats/system/file.h"
#include <string.h>

const char *ens_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool ens_path_has_extension(const char *path, const char *ending) {
    size_t length = strlen(path), ending_length = strlen(ending);
    return length >= ending_length &&
           ens_equal_ignoring_case(path + length - ending_length, ending);
}

char *ens_path_stem(ens_arena *arena, const char *path) {
    const char *name = ens_path_name(path), *dot = strrchr(name, '.');
    size_t whole = dot && dot > name ? (size_t)(dot - name) : strlen(name), length = whole;
    while (length > 0 && name[length - 1] == '#')
        length--;
    if (length > 0 && length < whole && strchr("._-", name[length - 1]))
        length--;
    return ens_text_copy(arena, name, length ? length : whole);
}

char *ens_path_beside(ens_arena *arena, const char *path, const char *relative) {
    int folder = *relative == '/' ? 0 : (int)(ens_path_name(path) - path);
    return ens_format(arena, "%.*s%s", folder, path, relative);
}

bool ens_path_is_sequence(const char *path) { return strchr(ens_path_name(path), '#') != NULL; }

char *ens_path_for_frame(ens_arena *arena, const char *path, int frame) {
    const char *last = strrchr(ens_path_name(path), '#'), *first = last;
    if (!last)
        return ens_text_copy(arena, path, strlen(path));
    while (first > path && first[-1] == '#')
        first--;
    return ens_format(arena, "%.*s%.*d%s", (int)(first - path), path, (int)(last - first) + 1,
                      frame, last + 1);
}
