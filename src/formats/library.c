#include "formats/library.h"

#include "base/utf8.h"
#include "formats/file.h"
#include "formats/image.h"
#include "formats/lines.h"
#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

ensue_status ens_library_material(ens_library *library, const char *name, ens_material **material,
                                  bool *is_new) {
    *is_new = false;
    for (size_t i = 0; i < library->materials.count; i++) {
        *material = library->materials.at[i];
        if (strcmp((*material)->name, name) == 0)
            return ENSUE_OK;
    }
    const char *lasting = ens_text_copy(&library->arena, name, strlen(name));
    *material = ENS_NEW(&library->arena, ens_material, 1);
    if (!lasting || !*material)
        return ENSUE_NO_MEMORY;
    **material = ens_material_default(lasting);
    *is_new = true;
    return ENS_PUSH(&library->arena, library->materials, *material);
}

static bool is_file(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

static void decode_percents(char *text) {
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
}

// Gives `name`, the last part of `path`, the case that it has on disk. False if it is not there.
static bool match_case(char *path, char *name) {
    struct stat info;
    if (stat(path, &info) == 0)
        return true;
    const char first = *name;
    *name = '\0';
    DIR *folder = opendir(name == path ? "." : path);
    *name = first;
    if (!folder)
        return false;
    bool found = false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        // The first in sorted order wins, since a folder's own order is arbitrary.
        if (ens_equal_ignoring_case(entry->d_name, name) &&
            (!found || strcmp(entry->d_name, name) < 0)) {
            memcpy(name, entry->d_name, strlen(name) + 1);
            found = true;
        }
    }
    closedir(folder);
    return found;
}

static bool is_file_in_any_case(char *path) {
    char *name = path + strspn(path, "/");
    for (char *slash; (slash = strchr(name, '/')); name = slash + 1) {
        *slash = '\0';
        const bool found = match_case(path, name);
        *slash = '/';
        if (!found)
            return false;
    }
    return match_case(path, name) && is_file(path);
}

// Tries the whole path, and then ever less of it: C:/art/maps/a.png may now be maps/a.png.
static ensue_status find_tail(ens_arena *arena, const char *from, const char *written,
                              const char **path) {
    for (const char *tail = written; tail && !*path;) {
        char *candidate = ens_path_beside(arena, from, tail);
        if (!candidate)
            return ENSUE_NO_MEMORY;
        if (is_file(candidate) || is_file_in_any_case(candidate))
            *path = candidate;
        else
            ens_release(arena, candidate);
        tail = strchr(tail, '/');
        tail = tail ? tail + strspn(tail, "/") : NULL;
    }
    return ENSUE_OK;
}

ensue_status ens_find_side_file(ens_arena *arena, const char *from, const char *written,
                                const char **path) {
    *path = NULL;
    const size_t length = strlen(written);
    if (length >= FILENAME_MAX)
        return ENSUE_OK;
    const size_t quoted = length >= 2 && written[0] == '"' && written[length - 1] == '"';
    char *plain = ens_text_copy(arena, written + quoted, length - 2 * quoted);
    if (!plain)
        return ENSUE_NO_MEMORY;
    for (char *c = plain; (c = strchr(c, '\\'));)
        *c = '/';
    ENS_TRY(find_tail(arena, from, plain, path));
    if (*path)
        return ENSUE_OK;
    decode_percents(plain);
    const char *decoded = ens_as_utf8(arena, plain);
    return decoded ? find_tail(arena, from, decoded, path) : ENSUE_NO_MEMORY;
}

ensue_status ens_library_picture(ensue_context *context, ens_library *library, const char *from,
                                 const char *written, const ens_image **image) {
    ENS_SCRATCH(scratch);
    *image = NULL;
    const char *path = NULL;
    ENS_TRY(ens_find_side_file(&scratch, from, written, &path));
    if (!path) {
        ens_warn(context, "%s: the texture %s is missing and was left out; put it beside the file",
                 from, written);
        return ENSUE_OK;
    }
    for (size_t i = 0; i < library->pictures.count; i++) {
        if (strcmp(library->pictures.at[i].path, path) == 0) {
            *image = library->pictures.at[i].image;
            return ENSUE_OK;
        }
    }

    path = ens_text_copy(&library->arena, path, strlen(path));
    ens_image *read = ENS_NEW(&library->arena, ens_image, 1);
    if (!path || !read)
        return ENSUE_NO_MEMORY;
    const ensue_status status = ens_image_read(context, &library->arena, path, read);
    if (status == ENSUE_NO_MEMORY)
        return status;
    if (status == ENSUE_OK)
        *image = read;
    else
        ens_warn(context, "a texture was left out: %s", ensue_context_message(context, status));
    return ENS_PUSH(&library->arena, library->pictures, (ens_picture_file){path, *image});
}

// Fills one channel of `rows`, whose pixels are `stride` bytes apart.
static void copy_channel(const ens_pixels *from, int channel, uint32_t width, uint32_t height,
                         uint32_t stride, uint8_t *rows) {
    const bool same_size = from->width == width && from->height == height;
    for (size_t y = 0, i = 0; y < height; y++) {
        for (size_t x = 0; x < width; x++, i++) {
            float rgba[4];
            if (same_size)
                rgba[channel] = from->rgba[4 * i + channel] / (float)UINT16_MAX;
            else
                ens_pixels_sample(from, (x + 0.5) / width, 1 - (y + 0.5) / height, rgba);
            rows[i * stride] = (uint8_t)lrintf(rgba[channel] * UINT8_MAX);
        }
    }
}

ensue_status ens_compose_picture(ensue_context *context, ens_arena *arena, const char *name,
                                 const ens_channel_source *sources, uint32_t channels,
                                 const ens_image **image) {
    ENS_SCRATCH(scratch);
    ens_pixels pixels[4] = {0};
    uint32_t width = 1, height = 1;
    for (uint32_t i = 0; i < channels; i++) {
        if (i > 0 && sources[i].image == sources[i - 1].image)
            pixels[i] = pixels[i - 1];
        else if (sources[i].image)
            ENS_TRY(ens_image_decode(context, &scratch, sources[i].image, &pixels[i]));
        width = pixels[i].width > width ? pixels[i].width : width;
        height = pixels[i].height > height ? pixels[i].height : height;
    }
    const size_t size = (size_t)width * height * channels;
    uint8_t *rows = ENS_NEW_RAW(&scratch, uint8_t, size);
    ens_image *made = ENS_NEW(arena, ens_image, 1);
    name = ens_text_copy(arena, name, strlen(name));
    if (!rows || !made || !name)
        return ENSUE_NO_MEMORY;
    memset(rows, UINT8_MAX, size);
    for (uint32_t i = 0; i < channels; i++)
        if (pixels[i].rgba)
            copy_channel(&pixels[i], sources[i].channel, width, height, channels, rows + i);
    ENS_TRY(ens_image_encode(arena, name, rows, width, height, channels, made));
    *image = made;
    return ENSUE_OK;
}
