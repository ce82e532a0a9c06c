#include "formats/gltf/reader.h"
#include "formats/image.h"
#include "formats/system/file.h"
#include <float.h>
#include <string.h>

enum { MOST_UV_SETS = 64 };

static ensue_status load_image_bytes(ens_gltf_reader *reader, const json_t *json,
                                     ens_gltf_bytes *bytes, const char **path) {
    const char *uri = ens_gltf_text(reader, json, "uri", NULL);
    if (!uri)
        return ens_gltf_view(reader, ens_gltf_whole(reader, json, "bufferView", ENS_NONE), bytes);
    ENS_TRY(ens_gltf_locate(reader, uri, bytes, path));
    return *path ? ens_gltf_read_side_file(reader, *path, bytes) : ENSUE_OK;
}

// Gives NULL, with a warning, for one that is missing or is no picture.
static ensue_status load_image(ens_gltf_reader *reader, uint32_t index, const ens_image **image) {
    json_t *json;
    ENS_TRY(ens_gltf_item(reader, "images", index, &json));
    *image = reader->images[index];
    if (*image)
        return ENSUE_OK;
    ens_gltf_bytes bytes = {0};
    const char *path = NULL, *uri = ens_gltf_text(reader, json, "uri", NULL);
    const ensue_status status = load_image_bytes(reader, json, &bytes, &path);
    if (status != ENSUE_OK && (status == ENSUE_NO_MEMORY || !uri))
        return status;
    const char *name = path && !json_object_get(json, "name")
                           ? ens_path_stem(reader->arena, path)
                           : ens_gltf_name(reader, json, "image", index);
    if (!name)
        return ENSUE_NO_MEMORY;
    const char *media_type = status == ENSUE_OK ? ens_image_media_type(bytes.at, bytes.size) : NULL;
    if (status != ENSUE_OK && path) {
        ens_warn(reader->context, "a texture was left out: %s",
                 ensue_context_message(reader->context, status));
        return ENSUE_OK;
    }
    if (!media_type) {
        ens_warn(reader->context, "%s: the texture %s is %s, so it is left out", reader->path,
                 uri && !strchr(uri, ',') ? uri : name,
                 status == ENSUE_OK ? "not a PNG or JPEG picture" : "missing");
        return ENSUE_OK;
    }
    ENS_TRY(ens_gltf_spend(reader, bytes.size / sizeof(float)));
    const ens_image loaded = {name, media_type, ens_copy(reader->arena, bytes.at, bytes.size, 1),
                              bytes.size, ens_image_decode};
    *image = reader->images[index] = ens_copy(reader->arena, &loaded, 1, sizeof loaded);
    return ens_arena_status(reader->arena);
}

// Replaces those of `values` that the object gives.
static void read_floats(ens_gltf_reader *reader, const json_t *object, const char *key,
                        size_t count, float *values) {
    double numbers[4];
    for (size_t i = 0; i < count; i++)
        numbers[i] = values[i];
    if (count == 1)
        numbers[0] = ens_gltf_number(reader, object, key, numbers[0]);
    else
        ens_gltf_numbers(reader, object, key, count, numbers);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)numbers[i];
}

static ens_texture_wrap read_wrap(ens_gltf_reader *reader, const json_t *sampler, const char *key) {
    const uint32_t wrap = ens_gltf_whole(reader, sampler, key, ENS_GLTF_REPEAT);
    return wrap == ENS_GLTF_CLAMP ? ENS_CLAMP : wrap == ENS_GLTF_MIRROR ? ENS_MIRROR : ENS_REPEAT;
}

static ensue_status read_texture(ens_gltf_reader *reader, const json_t *reference,
                                 ens_texture *texture) {
    const uint32_t index = ens_gltf_whole(reader, reference, "index", ENS_NONE);
    json_t *json, *sampler = NULL;
    ENS_TRY(ens_gltf_item(reader, "textures", index, &json));
    const uint32_t sampler_index = ens_gltf_whole(reader, json, "sampler", ENS_NONE);
    if (sampler_index != ENS_NONE)
        ENS_TRY(ens_gltf_item(reader, "samplers", sampler_index, &sampler));
    const json_t *transform = ens_gltf_extension(reference, "KHR_texture_transform");
    *texture = (ens_texture){
        .uv_set = ens_gltf_whole(reader, transform, "texCoord",
                                 ens_gltf_whole(reader, reference, "texCoord", 0)),
        .wrap_u = read_wrap(reader, sampler, "wrapS"),
        .wrap_v = read_wrap(reader, sampler, "wrapT"),
        .nearest = ens_gltf_whole(reader, sampler, "magFilter", 0) == ENS_GLTF_NEAREST,
        .scale = {1, 1}};
    if (texture->uv_set >= MOST_UV_SETS)
        return ens_gltf_damaged(reader, "a texture uses UV set %u", texture->uv_set);
    read_floats(reader, transform, "offset", 2, texture->offset);
    read_floats(reader, transform, "scale", 2, texture->scale);
    read_floats(reader, transform, "rotation", 1, &texture->rotation);
    const uint32_t source = ens_gltf_whole(reader, json, "source", ENS_NONE);
    if (source != ENS_NONE)
        return load_image(reader, source, &texture->image);
    ens_warn(reader->context, "%s: texture %u has no PNG or JPEG picture, so it is left out",
             reader->path, index);
    return ENSUE_OK;
}

typedef struct extra_textures {
    ens_gltf_reader *reader;
    ENS_LIST(ens_texture) list;
} extra_textures;

static ensue_status take_extra_texture(void *user, json_t *holder, const char *key) {
    extra_textures *textures = user;
    json_t *reference = json_object_get(holder, key);
    ens_texture texture;
    ENS_TRY(read_texture(textures->reader, reference, &texture));
    if (json_object_set_new(reference, "index", json_integer((json_int_t)textures->list.count)))
        return ENSUE_NO_MEMORY;
    return ENS_PUSH(textures->reader->arena, textures->list, texture);
}

// Takes the material's own extensions and extras out of `json`. Other extensions may point to
// parts of the file that are not kept.
static ensue_status keep_extras(ens_gltf_reader *reader, json_t *json, ens_material *material) {
    json_t *extensions = json_object_get(json, "extensions"), *extension;
    json_t *extras = json_object_get(json, "extras");
    const char *name;
    void *next;
    json_object_foreach_safe(extensions, next, name, extension) {
        if (!strstr(name, "_materials_") || !json_is_object(extension))
            json_object_del(extensions, name);
    }
    if (!json_object_size(extensions) && !extras)
        return ENSUE_OK;
    extra_textures textures = {reader};
    ENS_TRY(ens_gltf_visit_textures(extensions, take_extra_texture, &textures));
    json_t *kept = json_pack("{s:O*, s:O*}", "extensions",
                             json_object_size(extensions) ? extensions : NULL, "extras", extras);
    ENS_TRY(ens_json_keep(reader->scratch, kept));
    const size_t size = json_dumpb(kept, NULL, 0, JSON_COMPACT);
    char *text = ENS_NEW(reader->arena, char, size + 1);
    if (!text || !size || json_dumpb(kept, text, size, JSON_COMPACT) != size)
        return ENSUE_NO_MEMORY;
    const struct ens_material_extras made = {text, (uint32_t)textures.list.count, textures.list.at};
    material->extras = ens_copy(reader->arena, &made, 1, sizeof made);
    return ens_arena_status(reader->arena);
}

static void read_factors(ens_gltf_reader *reader, const json_t *json, ens_material *material) {
    const json_t *pbr = json_object_get(json, "pbrMetallicRoughness");
    read_floats(reader, pbr, "baseColorFactor", 4, material->color);
    read_floats(reader, pbr, "metallicFactor", 1, &material->metallic);
    read_floats(reader, pbr, "roughnessFactor", 1, &material->roughness);
    read_floats(reader, json_object_get(json, "normalTexture"), "scale", 1,
                &material->normal_scale);
    read_floats(reader, json_object_get(json, "occlusionTexture"), "strength", 1,
                &material->occlusion_strength);
    read_floats(reader, json, "alphaCutoff", 1, &material->alpha_cutoff);
    material->alpha_mode = ens_gltf_choice(reader, json, "alphaMode", ens_gltf_alpha_modes);
    material->double_sided = json_is_true(json_object_get(json, "doubleSided"));

    float strength = 1;
    read_floats(reader, json, "emissiveFactor", 3, material->emission);
    read_floats(reader, ens_gltf_extension(json, "KHR_materials_emissive_strength"),
                "emissiveStrength", 1, &strength);
    for (int i = 0; i < 3; i++)
        material->emission[i] =
            (float)ens_clamp((double)material->emission[i] * strength, 0, FLT_MAX);
    read_floats(reader, ens_gltf_extension(json, "KHR_materials_transmission"),
                "transmissionFactor", 1, &material->transmission);
    read_floats(reader, ens_gltf_extension(json, "KHR_materials_ior"), "ior", 1, &material->ior);
    const json_t *coat = ens_gltf_extension(json, "KHR_materials_clearcoat");
    read_floats(reader, coat, "clearcoatFactor", 1, &material->clearcoat);
    read_floats(reader, coat, "clearcoatRoughnessFactor", 1, &material->clearcoat_roughness);
}

// Older files have only the specular-glossiness model, whose diffuse colour is near enough.
static ensue_status read_glossiness(ens_gltf_reader *reader, const json_t *json,
                                    ens_material *material) {
    const json_t *glossy = ens_gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    if (!glossy || json_object_size(json_object_get(json, "pbrMetallicRoughness")))
        return ENSUE_OK;
    read_floats(reader, glossy, "diffuseFactor", 4, material->color);
    material->metallic = 0;
    material->roughness = (float)(1 - ens_gltf_number(reader, glossy, "glossinessFactor", 1));
    const json_t *diffuse = json_object_get(glossy, "diffuseTexture");
    return diffuse ? read_texture(reader, diffuse, &material->textures[ENS_TEXTURE_COLOR])
                   : ENSUE_OK;
}

static ensue_status read_material(ens_gltf_reader *reader, json_t *json, uint32_t index,
                                  ens_material *material) {
    *material = (ens_material){.name = ens_gltf_name(reader, json, "material", index),
                               .color = {1, 1, 1, 1},
                               .metallic = 1,
                               .roughness = 1,
                               .normal_scale = 1,
                               .occlusion_strength = 1,
                               .ior = 1.5f,
                               .alpha_cutoff = 0.5f};
    read_factors(reader, json, material);
    const json_t *pbr = json_object_get(json, "pbrMetallicRoughness");
    for (int slot = 0; slot < ENS_TEXTURE_SLOTS; slot++) {
        const json_t *reference =
            json_object_get(ens_gltf_slots[slot].in_pbr ? pbr : json, ens_gltf_slots[slot].key);
        material->textures[slot] = (ens_texture){.scale = {1, 1}};
        if (json_is_object(reference))
            ENS_TRY(read_texture(reader, reference, &material->textures[slot]));
    }
    ENS_TRY(read_glossiness(reader, json, material));
    ENS_TRY(keep_extras(reader, json, material));
    return ens_arena_status(reader->arena);
}

ensue_status ens_gltf_material(ens_gltf_reader *reader, uint32_t index,
                               const ens_material **material) {
    json_t *json = NULL;
    if (index != ENS_NONE)
        ENS_TRY(ens_gltf_item(reader, "materials", index, &json));
    const size_t slot = json ? index : json_array_size(json_object_get(reader->root, "materials"));
    if (!reader->materials[slot]) {
        ens_material *made = ENS_NEW(reader->arena, ens_material, 1);
        if (!made)
            return ENSUE_NO_MEMORY;
        *made = ens_material_default("default");
        if (json)
            ENS_TRY(read_material(reader, json, index, made));
        reader->materials[slot] = made;
    }
    *material = reader->materials[slot];
    return ENSUE_OK;
}
