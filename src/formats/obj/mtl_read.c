#include "formats/obj/mtl.h"

#include "formats/image.h"
#include "formats/system/inputs.h"
#include "formats/system/side_files.h"
#include "formats/text/lines.h"
#include <stdlib.h>
#include <string.h>

typedef enum key { KD, KE, NS, NI, D, TR, TF, PR, PM, PC, PCR, KEYS } key;
static const char *const key_names[KEYS] = {"kd", "ke", "ns", "ni", "d",  "tr",
                                            "tf", "pr", "pm", "pc", "pcr"};

typedef enum map_kind {
    COLOR,
    EMISSION,
    ALPHA,
    ROUGHNESS,
    METAL,
    NORMAL,
    BUMP,
    MAP_KINDS
} map_kind;
static const struct {
    const char *name;
    map_kind kind;
} map_names[] = {{"map_kd", COLOR},     {"map_ke", EMISSION}, {"map_d", ALPHA},
                 {"map_pr", ROUGHNESS}, {"map_pm", METAL},    {"norm", NORMAL},
                 {"map_norm", NORMAL},  {"map_kn", NORMAL},   {"bump", BUMP},
                 {"map_bump", BUMP}};

enum { RED, GREEN, BLUE, MATTE, UNSTATED };

typedef struct map {
    ens_texture texture;
    int channel;
    float strength;
} map;

// One material's statements, which are only interpreted together.
typedef struct statements {
    ens_material *material; // NULL while passing over one that is not wanted
    bool has[KEYS];
    float values[KEYS][3];
    map maps[MAP_KINDS];
} statements;

static void read_key(ens_lines *lines, key which, statements *read) {
    double numbers[3] = {0};
    if (which == D && ens_lines_more(lines) && !strncmp(lines->at, "-halo", strlen("-halo")))
        ens_lines_word(lines);
    const size_t count = ens_lines_numbers(lines, numbers, ENS_COUNT(numbers));
    const ens_v3 value =
        to_v3(d3(numbers[0], numbers[count == 3 ? 1 : 0], numbers[count == 3 ? 2 : 0]));
    if ((count != 1 && count != 3) || !v3_finite(value) || ens_lines_more(lines)) {
        ens_warn(lines->context, "%s: line %zu: expected one or three numbers; it was skipped",
                 lines->path, lines->number);
        return;
    }
    read->has[which] = true;
    for (int i = 0; i < 3; i++)
        read->values[which][i] = fmaxf(v3_at(value, i), 0);
}

// Reads one option of a texture. False if the next word is none, and so starts the file's name.
static bool read_option(ens_lines *lines, map *into, float offset[2]) {
    static const char *const options[] = {"-o",      "-s",      "-t",     "-mm",        "-bm",
                                          "-boost",  "-texres", "-clamp", "-imfchan",   "-blendu",
                                          "-blendv", "-cc",     "-type",  "-colorspace"};
    enum { OFFSET, SCALE, TURBULENCE, RANGE, STRENGTH, CLAMP = 7, CHANNEL };
    ens_lines_more(lines);
    size_t option = 0;
    while (option < ENS_COUNT(options) && !ens_starts_with_word(lines->at, options[option]))
        option++;
    if (option == ENS_COUNT(options))
        return false;
    ens_lines_word(lines);

    if (option >= CLAMP) {
        const char *word = ens_lines_keyword(lines), *channels = "rgbm";
        if (option == CLAMP)
            into->texture.wrap_u = into->texture.wrap_v =
                strcmp(word, "on") ? ENS_REPEAT : ENS_CLAMP;
        if (option == CHANNEL)
            into->channel = (int)(strchrnul(channels, *word) - channels);
        return true;
    }
    double numbers[3] = {0};
    const size_t count = ens_lines_numbers(lines, numbers,
                                           option < RANGE    ? 3
                                           : option == RANGE ? 2
                                                             : 1);
    for (size_t i = 0; i < count && i < 2 && isfinite((float)numbers[i]); i++) {
        if (option == OFFSET)
            offset[i] = (float)numbers[i];
        else if (option == SCALE)
            into->texture.scale[i] = (float)numbers[i];
        else if (option == STRENGTH)
            into->strength = (float)numbers[i];
    }
    return true;
}

static ensue_status read_map(ens_lines *lines, ens_library *library, map *into) {
    *into = (map){.texture.scale = {1, 1}, .channel = UNSTATED, .strength = 1};
    float offset[2] = {0};
    while (read_option(lines, into, offset))
        continue;
    // A texture's transform applies to (u, 1 - v).
    into->texture.offset[0] = offset[0];
    into->texture.offset[1] = 1 - into->texture.scale[1] - offset[1];
    const char *name = ens_lines_rest(lines);
    return *name ? ens_library_picture(lines->context, library, lines->path, name,
                                       &into->texture.image)
                 : ENSUE_OK;
}

static float fraction(const statements *read, key which, float otherwise) {
    return read->has[which] ? fminf(read->values[which][0], 1) : otherwise;
}

// Exporters write a black factor beside a texture to mean that the texture alone counts.
static void set_factor(const statements *read, key which, map_kind kind, float factor[3]) {
    const float *given = read->values[which];
    const bool texture_alone =
        read->maps[kind].texture.image && given[0] + given[1] + given[2] == 0;
    for (int i = 0; i < 3 && (read->has[which] || texture_alone); i++)
        factor[i] = texture_alone ? 1 : which == KD ? fminf(given[i], 1) : given[i];
}

static void apply_numbers(const statements *read, ens_material *material) {
    set_factor(read, KD, COLOR, material->color);
    set_factor(read, KE, EMISSION, material->emission);
    material->color[3] = fraction(read, D, 1 - fraction(read, TR, 0));
    if (material->color[3] < 1)
        material->alpha_mode = ENS_BLEND;
    if (read->has[NS])
        material->roughness = (float)ens_mtl_roughness(read->values[NS][0]);
    material->roughness = fraction(read, PR, material->roughness);
    material->metallic = fraction(read, PM, 0);
    material->clearcoat = fraction(read, PC, 0);
    material->clearcoat_roughness = fraction(read, PCR, material->clearcoat_roughness);
    // Maya and 3ds Max write Tf 1 1 1 for opaque surfaces; it means glass only beside the PBR keys.
    if (read->has[PR])
        material->transmission = fraction(read, TF, 0);
    if (read->has[NI] && read->values[NI][0] > 1)
        material->ior = read->values[NI][0];
}

// What a picture is, from its pixels. Old bump maps are grey, and normal maps are not.
static ensue_status examine(ensue_context *context, const ens_image *image, bool *is_grey,
                            bool *has_alpha) {
    ENS_SCRATCH(scratch);
    enum { GREY_SPREAD = UINT16_MAX / 8 }; // allows for a JPEG's colour noise
    ens_pixels pixels;
    ENS_TRY(ens_image_decode(context, &scratch, image, &pixels));
    *is_grey = true;
    *has_alpha = false;
    for (size_t i = 0; i < (size_t)pixels.width * pixels.height; i++) {
        const uint16_t *rgba = pixels.rgba + 4 * i;
        *is_grey &= abs(rgba[BLUE] - rgba[RED]) < GREY_SPREAD;
        *has_alpha |= rgba[MATTE] < UINT16_MAX;
    }
    return ENSUE_OK;
}

static ensue_status apply_alpha_map(ensue_context *context, ens_library *library,
                                    const statements *read, ens_material *material) {
    const map *alpha = &read->maps[ALPHA];
    ens_texture *color = &material->textures[ENS_TEXTURE_COLOR];
    if (!alpha->texture.image)
        return ENSUE_OK;
    material->alpha_mode = ENS_BLEND;
    if (alpha->texture.image == color->image && alpha->channel >= MATTE)
        return ENSUE_OK;
    bool is_grey = false, has_alpha = false;
    ENS_TRY(examine(context, alpha->texture.image, &is_grey, &has_alpha));
    const int channel = alpha->channel != UNSTATED ? alpha->channel : has_alpha ? MATTE : GREEN;
    const ens_channel_source sources[] = {{color->image, RED},
                                          {color->image, GREEN},
                                          {color->image, BLUE},
                                          {alpha->texture.image, channel}};
    if (!color->image)
        *color = alpha->texture;
    return ens_compose_picture(context, &library->arena, color->image->name, sources, 4,
                               &color->image);
}

static ensue_status apply_surface_maps(ensue_context *context, ens_library *library,
                                       const statements *read, ens_material *material) {
    const map *rough = &read->maps[ROUGHNESS], *metal = &read->maps[METAL];
    if (!rough->texture.image && !metal->texture.image)
        return ENSUE_OK;
    // As in other programs, a map replaces its number.
    material->roughness = rough->texture.image ? 1 : material->roughness;
    material->metallic = metal->texture.image ? 1 : material->metallic;
    const ens_channel_source sources[] = {
        {0},
        {rough->texture.image, rough->channel == UNSTATED ? GREEN : rough->channel},
        {metal->texture.image, metal->channel == UNSTATED ? BLUE : metal->channel}};
    ens_texture texture = rough->texture.image ? rough->texture : metal->texture;
    if (sources[1].image != sources[2].image || sources[1].channel != GREEN ||
        sources[2].channel != BLUE)
        ENS_TRY(ens_compose_picture(context, &library->arena, texture.image->name, sources, 3,
                                    &texture.image));
    material->textures[ENS_TEXTURE_METAL_ROUGHNESS] = texture;
    return ENSUE_OK;
}

static ensue_status apply_normal_map(ensue_context *context, const statements *read,
                                     ens_material *material) {
    const map *normal = &read->maps[read->maps[NORMAL].texture.image ? NORMAL : BUMP];
    if (!normal->texture.image)
        return ENSUE_OK;
    bool is_grey = false, has_alpha = false;
    if (normal == &read->maps[BUMP])
        ENS_TRY(examine(context, normal->texture.image, &is_grey, &has_alpha));
    if (is_grey) {
        ens_warn(context, "material %s: the bump map %s was left out; bake it to a normal map",
                 material->name, normal->texture.image->name);
        return ENSUE_OK;
    }
    material->textures[ENS_TEXTURE_NORMAL] = normal->texture;
    material->normal_scale = normal->strength;
    return ENSUE_OK;
}

static ensue_status warn_if_bad(ensue_context *context, ensue_status status) {
    if (status != ENSUE_BAD_INPUT)
        return status;
    ens_warn(context, "left out: %s", ensue_context_message(context, status));
    return ENSUE_OK;
}

static ensue_status apply(ensue_context *context, ens_library *library, const statements *read) {
    ens_material *material = read->material;
    if (!material)
        return ENSUE_OK;
    apply_numbers(read, material);
    if (read->maps[COLOR].texture.image)
        material->textures[ENS_TEXTURE_COLOR] = read->maps[COLOR].texture;
    if (read->maps[EMISSION].texture.image)
        material->textures[ENS_TEXTURE_EMISSION] = read->maps[EMISSION].texture;
    ENS_TRY(warn_if_bad(context, apply_alpha_map(context, library, read, material)));
    ENS_TRY(warn_if_bad(context, apply_surface_maps(context, library, read, material)));
    return warn_if_bad(context, apply_normal_map(context, read, material));
}

// Takes the material of this name off the list; NULL if it is not there.
static ens_material *claim(ens_wanted_materials *wanted, const char *name) {
    for (size_t i = 0; i < wanted->count; i++) {
        ens_material *material = wanted->at[i];
        if (strcmp(material->name, name) == 0) {
            wanted->at[i] = wanted->at[--wanted->count];
            return material;
        }
    }
    return NULL;
}

static ensue_status read_file(ensue_context *context, ens_library *library, const char *path,
                              ens_wanted_materials *wanted) {
    ENS_SCRATCH(scratch);
    ens_lines lines;
    ENS_TRY(ens_note_input(context, path));
    ENS_TRY(ens_lines_open(context, &scratch, path, &lines));
    statements read = {0};
    while (ens_lines_next(&lines)) {
        const char *keyword = ens_lines_keyword(&lines);
        ENS_TRY(warn_if_bad(context, ens_lines_check_keyword(&lines, keyword)));
        if (!strcmp(keyword, "newmtl")) {
            ENS_TRY(apply(context, library, &read));
            const char *name = ens_lines_name(&lines, &scratch);
            if (!name)
                return ENSUE_NO_MEMORY;
            read = (statements){claim(wanted, name)};
        }
        for (key which = 0; read.material && which < KEYS; which++)
            if (!strcmp(keyword, key_names[which]))
                read_key(&lines, which, &read);
        for (size_t i = 0; read.material && i < ENS_COUNT(map_names); i++)
            if (!strcmp(keyword, map_names[i].name))
                ENS_TRY(read_map(&lines, library, &read.maps[map_names[i].kind]));
    }
    return apply(context, library, &read);
}

// One statement may name a file with spaces in it, or several files.
static ensue_status find_files(ensue_context *context, ens_arena *arena, const char *obj_path,
                               const char *written, ens_names *paths) {
    const char *path = NULL;
    ENS_TRY(ens_find_side_file(arena, obj_path, written, &path));
    if (path)
        return ENS_PUSH(arena, *paths, path);
    const size_t before = paths->count;
    ens_lines words = {.at = ens_format(arena, "%s", written)};
    if (!words.at)
        return ENSUE_NO_MEMORY;
    for (const char *word; *(word = ens_lines_word(&words));) {
        ENS_TRY(ens_find_side_file(arena, obj_path, word, &path));
        if (path)
            ENS_TRY(ENS_PUSH(arena, *paths, path));
    }
    if (paths->count == before)
        ens_warn(context,
                 "%s: %s is missing, so its materials are plain grey; put it beside the file",
                 obj_path, written);
    return ENSUE_OK;
}

ensue_status ens_mtl_read(ensue_context *context, ens_library *library, const char *obj_path,
                          const ens_names *libraries, ens_wanted_materials *wanted) {
    ENS_SCRATCH(scratch);
    ens_names paths = {0};
    for (size_t i = 0; wanted->count && i < libraries->count; i++)
        ENS_TRY(find_files(context, &scratch, obj_path, libraries->at[i], &paths));
    for (size_t i = 0; wanted->count && i < paths.count; i++)
        ENS_TRY(warn_if_bad(context, read_file(context, library, paths.at[i], wanted)));
    if (!paths.count || !wanted->count)
        return ENSUE_OK;
    ens_names missing = {0};
    for (size_t i = 0; i < wanted->count; i++)
        ENS_TRY(ENS_PUSH(&scratch, missing, wanted->at[i]->name));
    ens_warn(context, "%s: these materials are in no MTL file, and are plain grey: %s", obj_path,
             ens_join_names(&scratch, &missing));
    return ENSUE_OK;
}
