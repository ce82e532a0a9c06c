#include "formats/gltf/writer.h"
#include "formats/image.h"

// The index of an entry like `json` in one of the file's lists. Takes over the reference.
static uint32_t share(ens_glb_writer *writer, const char *list, json_t *json) {
    const json_t *items = json_object_get(writer->root, list);
    for (uint32_t index = 0; index < json_array_size(items); index++)
        if (json_equal(json_array_get(items, index), json)) {
            json_decref(json);
            return index;
        }
    return ens_glb_append(writer, writer->root, list, json);
}

// ENS_NONE unless its bytes are those of a picture.
static uint32_t write_image(ens_glb_writer *writer, const ens_image *image) {
    uint32_t index = ens_glb_find(&writer->images, image->bytes);
    if (index != ENS_NONE)
        return index;
    const char *media_type = ens_image_media_type(image->bytes, image->size);
    if (!media_type) {
        ens_warn(writer->context,
                 "%s: the texture %s is not a PNG or JPEG picture, so it is left out", writer->path,
                 image->name ? image->name : "");
        return ENS_NONE;
    }
    const uint32_t view = ens_glb_view(writer, image->bytes, image->size, ENS_GLB_PLAIN);
    index = ens_glb_append(writer, writer->root, "images",
                           json_pack("{s:o, s:s, s:i}", "name", ens_json_text(image->name),
                                     "mimeType", media_type, "bufferView", view));
    ens_glb_remember(writer, &writer->images, image->bytes, index);
    return index;
}

static uint32_t uv_set_of(const ens_texture *texture) {
    return texture->image && texture->uv_set < ENS_GLB_MOST_UV_SETS ? texture->uv_set : 0;
}

static void put_transform(ens_glb_writer *writer, json_t *reference, const ens_texture *texture) {
    if (texture->offset[0] == 0 && texture->offset[1] == 0 && texture->rotation == 0 &&
        texture->scale[0] == 1 && texture->scale[1] == 1)
        return;
    json_t *transform = ens_glb_extension(writer, reference, "KHR_texture_transform");
    ens_glb_put(writer, transform, "offset", ens_glb_numbers(texture->offset, 2));
    ens_glb_put(writer, transform, "rotation", ens_glb_number(texture->rotation));
    ens_glb_put(writer, transform, "scale", ens_glb_numbers(texture->scale, 2));
}

// Makes `key` refer to the texture, and gives the reference; or removes it, and gives NULL.
static json_t *put_texture(ens_glb_writer *writer, json_t *holder, const char *key,
                           const ens_texture *texture) {
    static const int wraps[] = {[ENS_REPEAT] = ENS_GLTF_REPEAT,
                                [ENS_CLAMP] = ENS_GLTF_CLAMP,
                                [ENS_MIRROR] = ENS_GLTF_MIRROR};
    const uint32_t image = texture->image ? write_image(writer, texture->image) : ENS_NONE;
    if (image == ENS_NONE) {
        json_object_del(holder, key);
        return NULL;
    }
    json_t *sampler =
        json_pack("{s:i, s:i}", "wrapS", wraps[texture->wrap_u], "wrapT", wraps[texture->wrap_v]);
    if (texture->nearest)
        ens_glb_put(writer, sampler, "magFilter", json_integer(ENS_GLTF_NEAREST));
    json_t *json =
        json_pack("{s:i, s:i}", "source", image, "sampler", share(writer, "samplers", sampler));
    json_t *reference = ens_glb_member(writer, holder, key);
    json_object_del(reference, "extensions");
    ens_glb_put(writer, reference, "index", json_integer(share(writer, "textures", json)));
    ens_glb_put(writer, reference, "texCoord", json_integer(uv_set_of(texture)));
    put_transform(writer, reference, texture);
    return reference;
}

typedef struct extras_writer {
    ens_glb_writer *writer;
    const struct ens_material_extras *extras;
} extras_writer;

static ensue_status put_extra_texture(void *user, json_t *holder, const char *key) {
    const extras_writer *job = user;
    const json_int_t index =
        json_integer_value(json_object_get(json_object_get(holder, key), "index"));
    put_texture(job->writer, holder, key, &job->extras->textures[index]);
    return ENSUE_OK;
}

// A new material that holds what Ensue does not model, to be overwritten with what it does.
static json_t *start_material(ens_glb_writer *writer, const struct ens_material_extras *extras) {
    if (!extras)
        return json_object();
    json_t *json = json_loads(extras->json, 0, NULL), *extension;
    json_t *extensions = json_object_get(json, "extensions");
    const char *name;
    json_object_foreach(extensions, name, extension) ens_glb_extension(writer, json, name);
    ens_gltf_visit_textures(extensions, put_extra_texture, &(extras_writer){writer, extras});
    return json;
}

static json_t *fraction(double value) { return ens_glb_number(ens_clamp(value, 0, 1)); }

// Sets a number in an extension, unless that is absent and the number is the default.
static void put_extended(ens_glb_writer *writer, json_t *json, const char *extension,
                         const char *key, double value, double fallback) {
    if (value != fallback || json_object_get(json_object_get(json, "extensions"), extension))
        ens_glb_put(writer, ens_glb_extension(writer, json, extension), key, ens_glb_number(value));
}

static void put_factors(ens_glb_writer *writer, json_t *json, const ens_material *material) {
    json_t *pbr = ens_glb_member(writer, json, "pbrMetallicRoughness");
    for (int i = 0; i < 4; i++)
        ens_glb_append(writer, pbr, "baseColorFactor", fraction(material->color[i]));
    ens_glb_put(writer, pbr, "metallicFactor", fraction(material->metallic));
    ens_glb_put(writer, pbr, "roughnessFactor", fraction(material->roughness));
    ens_glb_put(writer, json, "alphaMode", json_string(ens_gltf_alpha_modes[material->alpha_mode]));
    if (material->alpha_mode == ENS_MASK)
        ens_glb_put(writer, json, "alphaCutoff", fraction(material->alpha_cutoff));
    ens_glb_put(writer, json, "doubleSided", json_boolean(material->double_sided));

    const float *emission = material->emission;
    const double strength = fmaxf(fmaxf(emission[0], emission[1]), fmaxf(emission[2], 1));
    for (int i = 0; i < 3; i++)
        ens_glb_append(writer, json, "emissiveFactor", fraction(emission[i] / strength));
    put_extended(writer, json, "KHR_materials_emissive_strength", "emissiveStrength", strength, 1);
    put_extended(writer, json, "KHR_materials_transmission", "transmissionFactor",
                 ens_clamp(material->transmission, 0, 1), 0);
    if (material->ior >= 1)
        put_extended(writer, json, "KHR_materials_ior", "ior", material->ior, 1.5);
    put_extended(writer, json, "KHR_materials_clearcoat", "clearcoatFactor",
                 ens_clamp(material->clearcoat, 0, 1), 0);
    if (material->clearcoat > 0)
        put_extended(writer, json, "KHR_materials_clearcoat", "clearcoatRoughnessFactor",
                     ens_clamp(material->clearcoat_roughness, 0, 1), 0);
}

uint32_t ens_glb_material(ens_glb_writer *writer, const ens_material *material) {
    uint32_t index = ens_glb_find(&writer->materials, material);
    if (index != ENS_NONE)
        return index;
    json_t *json = start_material(writer, material->extras);
    ens_glb_put(writer, json, "name", ens_json_text(material->name));
    put_factors(writer, json, material);
    for (int slot = 0; slot < ENS_TEXTURE_SLOTS; slot++) {
        json_t *holder =
            ens_gltf_slots[slot].in_pbr ? json_object_get(json, "pbrMetallicRoughness") : json;
        json_t *reference =
            put_texture(writer, holder, ens_gltf_slots[slot].key, &material->textures[slot]);
        if (reference && slot == ENS_TEXTURE_NORMAL)
            ens_glb_put(writer, reference, "scale", ens_glb_number(material->normal_scale));
        if (reference && slot == ENS_TEXTURE_OCCLUSION)
            ens_glb_put(writer, reference, "strength", fraction(material->occlusion_strength));
    }
    index = ens_glb_append(writer, writer->root, "materials", json);
    ens_glb_remember(writer, &writer->materials, material, index);
    return index;
}

static uint32_t uv_sets_for(const ens_texture *textures, size_t count, uint32_t at_least) {
    for (size_t i = 0; i < count; i++)
        if (textures[i].image && uv_set_of(&textures[i]) >= at_least)
            at_least = uv_set_of(&textures[i]) + 1;
    return at_least;
}

uint32_t ens_glb_uv_sets(const ens_material *material) {
    const struct ens_material_extras *extras = material->extras;
    return uv_sets_for(material->textures, ENS_TEXTURE_SLOTS,
                       extras ? uv_sets_for(extras->textures, extras->texture_count, 0) : 0);
}
