// Materials and their images into a scene cache.
#include "formats/cache/writer.h"
#include "formats/frames.h"

json_t *ens_cache_material_positions(ens_cache_writer *writer, const ens_object *object) {
    json_t *positions = json_array();
    for (size_t i = 0; i < object->materials.count; i++) {
        const ens_material *material = ens_object_material(object, (int32_t)i);
        const size_t at = ens_material_position(&writer->materials, material);
        const bool listed =
            at < writer->materials.count ||
            ENS_PUSH(&writer->current.arena, writer->materials, material) == ENSUE_OK;
        ens_json_append(&positions, listed ? json_integer((json_int_t)at) : NULL);
    }
    return positions;
}

static json_t *image_position(ens_cache_writer *writer, const ens_image *image) {
    size_t at = 0;
    while (at < writer->images.count && writer->images.at[at] != image)
        at++;
    const bool listed = at < writer->images.count ||
                        ENS_PUSH(&writer->current.arena, writer->images, image) == ENSUE_OK;
    return listed ? json_integer((json_int_t)at) : NULL;
}

static json_t *finite_number(float value) { return json_real(isfinite(value) ? value : 0); }

static void add_floats(json_t **json, const ens_float_key *keys, const void *fields) {
    for (; keys->key; keys++) {
        const float *values = (const float *)((const char *)fields + keys->offset);
        json_t *value = keys->count == 1 ? finite_number(values[0]) : json_array();
        for (size_t i = 0; keys->count > 1 && i < keys->count; i++)
            ens_json_append(&value, finite_number(values[i]));
        ens_json_set(json, keys->key, value);
    }
}

static json_t *texture_json(ens_cache_writer *writer, const ens_texture *texture) {
    json_t *json =
        json_pack("{so si ss ss sb}", "image", image_position(writer, texture->image), "uv_set",
                  (int)texture->uv_set, "wrap_u", ens_wrap_words[texture->wrap_u], "wrap_v",
                  ens_wrap_words[texture->wrap_v], "nearest", texture->nearest);
    add_floats(&json, ens_texture_floats, texture);
    return json;
}

static json_t *material_json(ens_cache_writer *writer, const ens_material *material) {
    json_t *textures = json_object();
    for (int slot = 0; slot < ENS_TEXTURE_SLOTS; slot++)
        if (material->textures[slot].image)
            ens_json_set(&textures, ens_slot_words[slot],
                         texture_json(writer, &material->textures[slot]));
    json_t *json = json_pack("{so ss sb so}", "name", ens_json_text(material->name), "alpha_mode",
                             ens_alpha_words[material->alpha_mode], "double_sided",
                             material->double_sided, "textures", textures);
    add_floats(&json, ens_material_floats, material);
    return json;
}

void ens_cache_add_materials(ens_cache_writer *writer, json_t **index) {
    json_t *materials = json_array(), *images = json_array();
    for (size_t i = 0; i < writer->materials.count; i++)
        ens_json_append(&materials, material_json(writer, writer->materials.at[i]));
    for (size_t i = 0; i < writer->images.count; i++) {
        const ens_image *image = writer->images.at[i];
        ens_json_append(&images,
                        json_pack("{so so so}", "name", ens_json_text(image->name), "media_type",
                                  ens_json_text(image->media_type), "bytes",
                                  ens_cache_store_array(writer, image->bytes, image->size, 1)));
    }
    ens_json_set(index, "materials", materials);
    ens_json_set(index, "images", images);
}
