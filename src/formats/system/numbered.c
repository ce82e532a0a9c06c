#include "formats/system/numbered.h"

#include "formats/system/file.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 18, LARGEST_FRAME = 1000000000 };

static void close_folder(void *folder) { closedir(folder); }

// Whether `name` is the pattern with a number in place of its last run of #.
static bool read_frame(const char *pattern, const char *name, int *frame) {
    const char *suffix = strrchr(pattern, '#') + 1, *run = suffix;
    while (run > pattern && run[-1] == '#')
        run--;
    if (strncmp(name, pattern, run - pattern) != 0)
        return false;
    const char *number = name + (run - pattern), *digits = number + (*number == '-');
    const size_t length = strspn(digits, "0123456789");
    if (length == 0 || length > MOST_DIGITS || !ens_equal_ignoring_case(digits + length, suffix))
        return false;
    const long long value = strtoll(number, NULL, 10);
    *frame = (int)value;
    return llabs(value) <= LARGEST_FRAME;
}

static int compare_files(const void *left, const void *right) {
    const ens_numbered_file *a = left, *b = right;
    return a->frame != b->frame ? (a->frame > b->frame) - (a->frame < b->frame)
                                : strcmp(a->path, b->path);
}

ensue_status ens_numbered_files_list(ens_arena *arena, const char *pattern,
                                     ens_numbered_files *files) {
    ENS_SCRATCH(scratch);
    const char *folder_path = ens_path_beside(&scratch, pattern, ".");
    if (!folder_path)
        return ENSUE_NO_MEMORY;
    DIR *folder = opendir(folder_path);
    if (!folder)
        return ENSUE_OK;
    ENS_TRY(ens_arena_defer(&scratch, close_folder, folder));
    for (const struct dirent *entry; (entry = readdir(folder));) {
        ens_numbered_file file = {0};
        if (!read_frame(ens_path_name(pattern), entry->d_name, &file.frame))
            continue;
        file.path = ens_path_beside(arena, pattern, entry->d_name);
        ENS_TRY(file.path ? ENS_PUSH(arena, *files, file) : ENSUE_NO_MEMORY);
    }
    return ENSUE_OK;
}

ensue_status ens_numbered_files_find(ensue_context *context, ens_arena *arena, const char *pattern,
                                     ens_numbered_files *files) {
    ENS_TRY(ens_numbered_files_list(arena, pattern, files));
    if (!files->count)
        return ens_fail(context, ENSUE_BAD_INPUT,
                        "%s: no file has this name with a frame number for the #; check the path",
                        pattern);
    qsort(files->at, files->count, sizeof *files->at, compare_files);
    for (size_t i = 1; i < files->count; i++) {
        const ens_numbered_file *before = &files->at[i - 1], *file = &files->at[i];
        if (file->frame == before->frame)
            return ens_fail(context, ENSUE_BAD_INPUT, "%s and %s are both frame %d; remove one",
                            before->path, file->path, file->frame);
        if (file->frame != before->frame + 1)
            return ens_fail(context, ENSUE_BAD_INPUT,
                            "%s: frame %d is missing, between %s and %s; export it, or move the "
                            "files on one side of the gap away",
                            pattern, before->frame + 1, ens_path_name(before->path),
                            ens_path_name(file->path));
    }
    return ENSUE_OK;
}
