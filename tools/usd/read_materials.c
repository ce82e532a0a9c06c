// UsdPreviewSurface networks as materials.
#include "formats/image.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include "names.h"
#include "reader.h"
#include "scene/codec.h"
#include <string.h>

enum { GREEN = 1, BLUE = 2, ALPHA = 3 };

typedef struct variant {
    const char *key;
    const ens_material *material;
} variant;

// A Material prim. In Ensue, some of a material depends on the mesh that wears it.
typedef struct usd_look {
    ens_material material;
    const char *uv_sets[ENS_TEXTURE_SLOTS];
    const char *tint; // the primvar that gives its colour
    ENS_LIST(variant) variants;
} usd_look;

// What feeds one of the surface's inputs.
typedef struct feed {
    float value[4];      // or a texture's scale
    ens_texture texture; // with no UV set yet
    const char *primvar; // the texture's UVs, or the value itself
    int channel;
} feed;

// An input's own value, through any connections to other inputs.
static usd_values input_of(usd_reader *reader, const usd_prim *shader, const char *input) {
    const char *attribute;
    const usd_prim *source = usd_input_source(shader, input, &attribute);
    return source ? usd_get(reader->arena, source, attribute, reader->first) : (usd_values){0};
}

// Leaves `values` alone if there are none.
static void read_floats(usd_reader *reader, const usd_prim *shader, const char *input,
                        float *values, uint32_t most) {
    const usd_values given = input_of(reader, shader, input);
    for (uint32_t i = 0; given.floats && given.count && i < most && i < given.width; i++)
        values[i] = isfinite(given.floats[i]) ? given.floats[i] : values[i];
}

// MaterialX's twins of these shaders have the same names within their own.
static bool is_shader(const usd_reader *reader, const usd_prim *prim, const char *kind) {
    return prim && strstr(usd_text(reader, prim, "info:id", ""), kind);
}

static ensue_status load_picture(usd_reader *reader, const char *path, const ens_image **image) {
    for (size_t i = 0; i < reader->pictures.count; i++)
        if (strcmp(reader->pictures.at[i].path, path) == 0) {
            *image = reader->pictures.at[i].image;
            return ENSUE_OK;
        }
    const char *packaged = strrchr(path, '['); // as in shot.usdz[skin.png]
    ens_image found = {ens_path_stem(reader->arena, packaged ? packaged + 1 : path),
                       .decode = ens_image_decode};
    found.bytes = usd_read_asset(reader->arena, path, &found.size);
    found.media_type = found.bytes ? ens_image_media_type(found.bytes, found.size) : NULL;
    *image = found.media_type ? ens_copy(reader->arena, &found, 1, sizeof found) : NULL;
    ENS_TRY(ens_arena_status(reader->arena));
    if (*image)
        ENS_TRY(ens_note_input(reader->context, path));
    else
        ens_warn(reader->context, "%s: the texture %s is %s, and is left out", reader->path, path,
                 strstr(path, "<UDIM>") ? "a set of UDIM tiles"
                 : found.bytes          ? "not a PNG or JPEG"
                                        : "missing");
    return ENS_PUSH(reader->arena, reader->pictures, (ens_picture_file){path, *image});
}

static ens_texture_wrap wrap_of(usd_reader *reader, const usd_prim *shader, const char *input) {
    const char *word = input_of(reader, shader, input).text;
    if (word && (!strcmp(word, "clamp") || !strcmp(word, "black")))
        return ENS_CLAMP;
    return word && !strcmp(word, "mirror") ? ENS_MIRROR : ENS_REPEAT;
}

// USD's transform acts on (u, v), and Ensue's on (u, 1 - v).
static void read_placement(usd_reader *reader, const usd_prim *shader, ens_texture *texture) {
    float degrees = 0, move[2] = {0, 0};
    read_floats(reader, shader, "rotation", &degrees, 1);
    read_floats(reader, shader, "scale", texture->scale, 2);
    read_floats(reader, shader, "translation", move, 2);
    texture->rotation = (float)(degrees * ENS_PI / 180);
    texture->offset[0] = move[0] - sinf(texture->rotation) * texture->scale[1];
    texture->offset[1] = 1 - cosf(texture->rotation) * texture->scale[1] - move[1];
}

static ensue_status read_texture(usd_reader *reader, const usd_prim *shader, const char *output,
                                 feed *fed) {
    const char *path = input_of(reader, shader, "file").text, *attribute;
    if (path && *path)
        ENS_TRY(load_picture(reader, path, &fed->texture.image));
    if (!fed->texture.image)
        return ENSUE_OK;
    static const char *const outputs[] = {"outputs:r", "outputs:g", "outputs:b", "outputs:a"};
    for (int channel = 0; channel < 4; channel++)
        fed->channel = strcmp(output, outputs[channel]) == 0 ? channel : fed->channel;
    float scale[4] = {1, 1, 1, 1};
    read_floats(reader, shader, "scale", scale, 4);
    memcpy(fed->value, scale, sizeof scale);
    fed->value[0] = scale[fed->channel];
    fed->texture.wrap_u = wrap_of(reader, shader, "wrapS");
    fed->texture.wrap_v = wrap_of(reader, shader, "wrapT");
    const usd_prim *source = usd_input_source(shader, "st", &attribute);
    if (is_shader(reader, source, "UsdTransform2d")) {
        read_placement(reader, source, &fed->texture);
        source = usd_input_source(source, "in", &attribute);
    }
    fed->primvar = source ? input_of(reader, source, "varname").text : NULL;
    return ENSUE_OK;
}

static ensue_status read_feed(usd_reader *reader, const usd_prim *surface, const char *input,
                              float fallback, feed *fed) {
    *fed = (feed){{fallback, fallback, fallback, 1}, {.scale = {1, 1}}};
    const char *attribute;
    const usd_prim *source = usd_input_source(surface, input, &attribute);
    if (is_shader(reader, source, "UsdUVTexture"))
        return read_texture(reader, source, attribute, fed);
    if (is_shader(reader, source, "UsdPrimvarReader")) {
        fed->primvar = input_of(reader, source, "varname").text;
        read_floats(reader, source, "fallback", fed->value, 3);
    } else {
        read_floats(reader, surface, input, fed->value, 3);
    }
    return ENSUE_OK;
}

static void wear(usd_look *look, ens_texture_slot slot, const feed *fed) {
    if (!fed->texture.image)
        return;
    look->material.textures[slot] = fed->texture;
    look->uv_sets[slot] = fed->primvar;
}

// Ensue has roughness and metal in one picture, and alpha with colour. `from` has the feed of each
// channel, or NULL. Pictures that are laid out in another way are packed again.
static ensue_status wear_packed(usd_reader *reader, usd_look *look, ens_texture_slot slot,
                                const feed *const from[4], const int channels[4]) {
    ens_channel_source sources[4] = {0};
    const feed *lead = NULL;
    bool fits = true;
    for (int k = 0; k < 4; k++) {
        if (!from[k])
            continue;
        sources[k] = (ens_channel_source){from[k]->texture.image, channels[k]};
        lead = lead || !sources[k].image ? lead : from[k];
    }
    if (!lead)
        return ENSUE_OK;
    for (int k = 0; k < 4; k++)
        fits &= !from[k] || (sources[k].image == lead->texture.image && channels[k] == k) ||
                (!sources[k].image && from[k]->value[0] == 0 && k == BLUE);
    wear(look, slot, lead);
    if (fits)
        return ENSUE_OK;
    return ens_compose_picture(reader->context, reader->arena, lead->texture.image->name, sources,
                               from[ALPHA] ? 4 : 3, &look->material.textures[slot].image);
}

static ensue_status read_color(usd_reader *reader, const usd_prim *surface, usd_look *look) {
    ens_material *material = &look->material;
    feed color, opacity;
    ENS_TRY(read_feed(reader, surface, "diffuseColor", 0.18f, &color));
    ENS_TRY(read_feed(reader, surface, "opacity", 1, &opacity));
    memcpy(material->color, color.value, 3 * sizeof(float));
    material->color[ALPHA] = usd_number(reader, surface, USD_ALPHA, opacity.value[0]);
    material->transmission = usd_number(reader, surface, USD_TRANSMISSION, 0);
    look->tint = color.texture.image ? NULL : color.primvar;
    float threshold = 0;
    read_floats(reader, surface, "opacityThreshold", &threshold, 1);
    if (threshold > 0)
        material->alpha_cutoff = threshold;
    const bool has_alpha = opacity.texture.image || opacity.primvar || material->color[ALPHA] < 1;
    material->alpha_mode = threshold > 0 ? ENS_MASK : has_alpha ? ENS_BLEND : ENS_OPAQUE;
    const feed *from[] = {&color, &color, &color, opacity.texture.image ? &opacity : NULL};
    return wear_packed(reader, look, ENS_TEXTURE_COLOR, from,
                       (int[]){0, GREEN, BLUE, opacity.channel});
}

static ensue_status read_surface(usd_reader *reader, const usd_prim *surface, usd_look *look) {
    ens_material *material = &look->material;
    feed metal, rough, glow, normal, occlusion;
    ENS_TRY(read_color(reader, surface, look));
    ENS_TRY(read_feed(reader, surface, "metallic", 0, &metal));
    ENS_TRY(read_feed(reader, surface, "roughness", 0.5f, &rough));
    ENS_TRY(read_feed(reader, surface, "emissiveColor", 0, &glow));
    ENS_TRY(read_feed(reader, surface, "normal", 2, &normal));
    ENS_TRY(read_feed(reader, surface, "occlusion", 1, &occlusion));
    material->metallic = metal.value[0];
    material->roughness = rough.value[0];
    memcpy(material->emission, glow.value, sizeof material->emission);
    // A normal map's scale of 2 takes it from 0..1 to -1..1.
    material->normal_scale = normal.texture.image ? normal.value[0] / 2 : 1;
    material->occlusion_strength = occlusion.texture.image ? occlusion.value[0] : 1;
    material->clearcoat_roughness = 0.01f;
    read_floats(reader, surface, "ior", &material->ior, 1);
    read_floats(reader, surface, "clearcoat", &material->clearcoat, 1);
    read_floats(reader, surface, "clearcoatRoughness", &material->clearcoat_roughness, 1);
    wear(look, ENS_TEXTURE_EMISSION, &glow);
    wear(look, ENS_TEXTURE_NORMAL, &normal);
    ENS_TRY(wear_packed(reader, look, ENS_TEXTURE_OCCLUSION, (const feed *[4]){&occlusion},
                        (int[4]){occlusion.channel}));
    return wear_packed(reader, look, ENS_TEXTURE_METAL_ROUGHNESS,
                       (const feed *[4]){NULL, &rough, &metal},
                       (int[4]){0, rough.channel, metal.channel});
}

// With no preview surface, the mesh's display colour shows.
static ensue_status find_look(usd_reader *reader, usd_prim *prim, usd_look **look) {
    *look = prim ? prim->user : reader->plain_look;
    if (*look)
        return ENSUE_OK;
    *look = ENS_NEW(reader->arena, usd_look, 1);
    if (!*look)
        return ENSUE_NO_MEMORY;
    **look = (usd_look){ens_plain_material, .tint = "displayColor"};
    if (!prim) {
        reader->plain_look = *look;
        return ENSUE_OK;
    }
    prim->user = *look;
    (*look)->material.name = usd_text(reader, prim, USD_TRUE_NAME, prim->name);
    const usd_prim *surface = usd_surface_shader(prim);
    if (is_shader(reader, surface, "UsdPreviewSurface"))
        return read_surface(reader, surface, *look);
    ens_warn(reader->context, "%s: %s has no UsdPreviewSurface, so display colours stand in for it",
             reader->path, prim->path);
    return ENSUE_OK;
}

static void apply_tint(const usd_look *look, const usd_primvars *primvars, ens_material *material,
                       const char **tint) {
    const usd_primvar *given = look->tint ? usd_find_primvar(primvars, look->tint) : NULL;
    if (!given || !given->values.floats || given->values.width == 2 || given->values.width > 4)
        return;
    const bool varies = strcmp(given->interpolation, "constant") != 0;
    *tint = varies ? given->name : NULL;
    for (uint32_t k = 0; k < 3 && (varies || given->values.count); k++)
        material->color[k] = varies ? 1 : given->values.floats[given->values.width > 1 ? k : 0];
}

ensue_status usd_read_finish(usd_reader *reader, const usd_prim *bound, bool double_sided,
                             const usd_primvars *primvars, const ens_names *uv_sets,
                             usd_finish *finish) {
    usd_look *look;
    ENS_TRY(find_look(reader, usd_bound_material(bound), &look));
    ens_material material = look->material;
    *finish = (usd_finish){0};
    apply_tint(look, primvars, &material, &finish->tint);
    material.double_sided = double_sided;
    const char *key = ens_format(reader->arena, "%d %a %a %a", double_sided, material.color[0],
                                 material.color[GREEN], material.color[BLUE]);
    for (int slot = 0; key && slot < ENS_TEXTURE_SLOTS; slot++) {
        for (uint32_t set = 0; look->uv_sets[slot] && set < uv_sets->count; set++)
            if (strcmp(uv_sets->at[set], look->uv_sets[slot]) == 0)
                material.textures[slot].uv_set = set;
        if (material.textures[slot].uv_set)
            key = ens_format(reader->arena, "%s %d:%u", key, slot, material.textures[slot].uv_set);
    }
    for (size_t i = 0; key && i < look->variants.count; i++)
        if (strcmp(look->variants.at[i].key, key) == 0) {
            finish->material = look->variants.at[i].material;
            return ENSUE_OK;
        }
    finish->material = ens_copy(reader->arena, &material, 1, sizeof material);
    ENS_TRY(ens_arena_status(reader->arena));
    return ENS_PUSH(reader->arena, look->variants, (variant){key, finish->material});
}
