// Materials as UsdPreviewSurface networks.
#include "formats/system/file.h"
#include "names.h"
#include "writer.h"
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { LONGEST_PICTURE_NAME = 64 };
// The preview surface has no tinted glass, so the clearest liquid keeps this much of its colour.
static const float CLEAREST = 0.25f;

// One material's network.
typedef struct network {
    usd_writer *writer;
    const usd_coat *coat;
    const char *surface;
} network;

// What a texture's values are multiplied by, and then have added.
typedef struct levels {
    float scale[4], bias[4];
} levels;

ensue_status usd_find_coat(usd_writer *writer, const ens_material *material, usd_coat **coat) {
    for (size_t i = 0; i < writer->coats.count; i++) {
        *coat = writer->coats.at[i];
        if ((*coat)->material == material)
            return ENSUE_OK;
    }
    if (!writer->materials)
        ENS_TRY(usd_add_prim(writer, writer->root, "Materials", "Scope", &writer->materials));
    usd_place *place;
    const char *name = material->name && *material->name ? material->name : "Material";
    ENS_TRY(usd_add_prim(writer, writer->materials, name, "Material", &place));
    *coat = ens_copy(writer->arena, &(usd_coat){material, place}, 1, sizeof **coat);
    return *coat ? ENS_PUSH(writer->arena, writer->coats, *coat) : ENSUE_NO_MEMORY;
}

// Its content names it, so that frames and versions share a picture and never replace another.
static ensue_status write_picture(usd_writer *writer, const ens_image *image, const char **name) {
    ens_arena *arena = writer->arena;
    const char *word = usd_identifier(arena, image->name ? image->name : "");
    const char *digest =
        ens_format(arena, "_%08" PRIx32, (uint32_t)XXH3_64bits(image->bytes, image->size));
    ENS_TRY(ens_arena_status(arena));
    const char *repeat = strstr(word, digest);
    const int length = repeat ? (int)(repeat - word) : (int)strnlen(word, LONGEST_PICTURE_NAME);
    *name = ens_format(arena, "textures/%.*s%s.%s", length, word, digest,
                       strcmp(image->media_type, "image/jpeg") == 0 ? "jpg" : "png");
    const char *path = *name ? ens_path_beside(arena, writer->path, *name) : NULL;
    if (!path)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < writer->textures.count; i++)
        if (strcmp(writer->textures.at[i], *name) == 0)
            return ENSUE_OK;
    ENS_TRY(ens_write_file(writer->context, path, image->bytes, image->size));
    return ENS_PUSH(arena, writer->textures, *name);
}

static ensue_status add_shader(const network *net, const char *name, const char *suffix,
                               const char *id, const char **path) {
    *path = ens_format(net->writer->arena, "%s/%s%s", net->coat->place->path, name, suffix);
    if (!*path)
        return ENSUE_NO_MEMORY;
    usd_define(net->writer->layer, *path, "Shader");
    usd_put(net->writer, *path, "info:id", "uniform token", id);
    return ENSUE_OK;
}

static void join(const network *net, const char *prim, const char *input, const char *type,
                 const char *source, const char *output, const char *output_type) {
    usd_declare(net->writer->layer, source, output, output_type);
    usd_connect(usd_declare(net->writer->layer, prim, input, type), source, output);
}

// Ensue's transform acts on (u, 1 - v), and USD's on (u, v).
static ensue_status add_coordinates(const network *net, const char *name,
                                    const ens_texture *texture, const char **source) {
    usd_writer *writer = net->writer;
    const char *set = texture->uv_set ? ens_format(writer->arena, "st%u", texture->uv_set) : "st";
    const char *reader;
    ENS_TRY(add_shader(net, name, "Coordinates", "UsdPrimvarReader_float2", &reader));
    ENS_TRY(ens_arena_status(writer->arena));
    usd_put(writer, reader, "inputs:varname", "string", set);
    *source = reader;
    const float *scale = texture->scale, *offset = texture->offset, angle = texture->rotation;
    if (scale[0] == 1 && scale[1] == 1 && offset[0] == 0 && offset[1] == 0 && angle == 0)
        return ENSUE_OK;
    ENS_TRY(add_shader(net, name, "Placement", "UsdTransform2d", source));
    join(net, *source, "inputs:in", "float2", reader, "outputs:result", "float2");
    usd_put(writer, *source, "inputs:rotation", "float", &(float){(float)(angle * 180 / ENS_PI)});
    usd_put(writer, *source, "inputs:scale", "float2", scale);
    usd_put(writer, *source, "inputs:translation", "float2",
            (float[]){offset[0] + sinf(angle) * scale[1], 1 - cosf(angle) * scale[1] - offset[1]});
    return ENSUE_OK;
}

// Gives NULL if the slot is empty.
static ensue_status add_texture(const network *net, ens_texture_slot slot, levels range,
                                const char **shader) {
    static const char *const names[] = {[ENS_TEXTURE_COLOR] = "Color",
                                        [ENS_TEXTURE_METAL_ROUGHNESS] = "MetalRoughness",
                                        [ENS_TEXTURE_NORMAL] = "Normal",
                                        [ENS_TEXTURE_OCCLUSION] = "Occlusion",
                                        [ENS_TEXTURE_EMISSION] = "Emission"};
    static const char *const wraps[] = {
        [ENS_REPEAT] = "repeat", [ENS_CLAMP] = "clamp", [ENS_MIRROR] = "mirror"};
    usd_writer *writer = net->writer;
    const ens_texture *texture = &net->coat->material->textures[slot];
    *shader = NULL;
    if (!texture->image)
        return ENSUE_OK;
    const char *name, *source;
    ENS_TRY(write_picture(writer, texture->image, &name));
    const char *file = ens_format(writer->arena, "./%s", name);
    ENS_TRY(add_coordinates(net, names[slot], texture, &source));
    ENS_TRY(add_shader(net, names[slot], "", "UsdUVTexture", shader));
    const bool is_color = slot == ENS_TEXTURE_COLOR || slot == ENS_TEXTURE_EMISSION;
    usd_put(writer, *shader, "inputs:file", "asset", file);
    usd_put(writer, *shader, "inputs:sourceColorSpace", "token", is_color ? "sRGB" : "raw");
    usd_put(writer, *shader, "inputs:wrapS", "token", wraps[texture->wrap_u]);
    usd_put(writer, *shader, "inputs:wrapT", "token", wraps[texture->wrap_v]);
    usd_put(writer, *shader, "inputs:scale", "float4", range.scale);
    usd_put(writer, *shader, "inputs:bias", "float4", range.bias);
    join(net, *shader, "inputs:st", "float2", source, "outputs:result", "float2");
    return ENSUE_OK;
}

// The input takes the texture's output if there is a texture, and else the value.
static void feed(const network *net, const char *input, const char *type, const float *value,
                 const char *texture, const char *output) {
    if (texture)
        join(net, net->surface, input, type, texture, output,
             strcmp(type, "float") == 0 ? type : "float3");
    else if (value)
        usd_put(net->writer, net->surface, input, type, value);
}

static ensue_status add_primvar(const network *net, const char *primvar, const char *type,
                                const float *fallback, const char *input, const char *input_type) {
    const char *reader, *id = ens_format(net->writer->arena, "UsdPrimvarReader_%s", type);
    ENS_TRY(id ? add_shader(net, primvar, "", id, &reader) : ENSUE_NO_MEMORY);
    usd_put(net->writer, reader, "inputs:varname", "string", primvar);
    usd_put(net->writer, reader, "inputs:fallback", type, fallback);
    join(net, net->surface, input, input_type, reader, "outputs:result", type);
    return ENSUE_OK;
}

static ensue_status add_color(const network *net) {
    const ens_material *material = net->coat->material;
    const float *color = material->color;
    const bool has_alpha = material->alpha_mode != ENS_OPAQUE;
    const float alpha = has_alpha ? color[3] : 1;
    const float opacity = alpha * (1 - material->transmission * (1 - CLEAREST));
    const char *texture;
    ENS_TRY(add_texture(net, ENS_TEXTURE_COLOR, (levels){{color[0], color[1], color[2], opacity}},
                        &texture));
    if (net->coat->is_tinted && !texture)
        ENS_TRY(
            add_primvar(net, "displayColor", "float3", color, "inputs:diffuseColor", "color3f"));
    else
        feed(net, "inputs:diffuseColor", "color3f", color, texture, "outputs:rgb");
    feed(net, "inputs:opacity", "float", &opacity, has_alpha ? texture : NULL, "outputs:a");
    if (material->alpha_mode == ENS_MASK)
        usd_put(net->writer, net->surface, "inputs:opacityThreshold", "float",
                &material->alpha_cutoff);
    if (material->transmission > 0) {
        usd_put(net->writer, net->surface, USD_TRANSMISSION, "custom float",
                &material->transmission);
        usd_put(net->writer, net->surface, USD_ALPHA, "custom float", &alpha);
    }
    return ENSUE_OK;
}

ensue_status usd_write_coat(usd_writer *writer, const usd_coat *coat) {
    const ens_material *material = coat->material;
    network net = {writer, coat};
    ENS_TRY(add_shader(&net, "Surface", "", "UsdPreviewSurface", &net.surface));
    join(&net, coat->place->path, "outputs:surface", "token", net.surface, "outputs:surface",
         "token");
    ENS_TRY(add_color(&net));

    const char *texture;
    ENS_TRY(add_texture(&net, ENS_TEXTURE_METAL_ROUGHNESS,
                        (levels){{1, material->roughness, material->metallic, 1}}, &texture));
    feed(&net, "inputs:roughness", "float", &material->roughness, texture, "outputs:g");
    feed(&net, "inputs:metallic", "float", &material->metallic, texture, "outputs:b");
    const float *glow = material->emission, shade = material->occlusion_strength;
    ENS_TRY(add_texture(&net, ENS_TEXTURE_EMISSION, (levels){{glow[0], glow[1], glow[2], 1}},
                        &texture));
    feed(&net, "inputs:emissiveColor", "color3f", glow, texture, "outputs:rgb");
    // usdchecker accepts no other levels for a normal map, so its strength is lost.
    ENS_TRY(
        add_texture(&net, ENS_TEXTURE_NORMAL, (levels){{2, 2, 2, 1}, {-1, -1, -1, 0}}, &texture));
    feed(&net, "inputs:normal", "normal3f", NULL, texture, "outputs:rgb");
    ENS_TRY(add_texture(&net, ENS_TEXTURE_OCCLUSION, (levels){{shade, 1, 1, 1}, {1 - shade}},
                        &texture));
    feed(&net, "inputs:occlusion", "float", NULL, texture, "outputs:r");
    usd_put(writer, net.surface, "inputs:ior", "float", &material->ior);
    usd_put(writer, net.surface, "inputs:clearcoat", "float", &material->clearcoat);
    usd_put(writer, net.surface, "inputs:clearcoatRoughness", "float",
            &material->clearcoat_roughness);
    return ENSUE_OK;
}
