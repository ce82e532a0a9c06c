// Materials and their images out of a scene cache.
#include "formats/cache/reader.h"
#include "formats/image.h"

enum { MOST_UV_SETS = 64 };

typedef struct images {
    ens_image *at;
    size_t count;
} images;

static ensue_status read_image(ensue_context *context, ens_cache_reader *reader, ens_arena *arena,
                               const json_t *json, ens_image *image) {
    const char *name;
    ens_cached_array bytes;
    ENS_TRY(ens_cache_copy_text(context, reader, arena, json_object_get(json, "name"), &name));
    ENS_TRY(ens_cache_load_array(context, reader, arena, json, "bytes", 1, &bytes));
    *image = (ens_image){name, ens_image_media_type(bytes.data, bytes.count), bytes.data,
                         bytes.count, ens_image_decode};
    return image->media_type ? ENSUE_OK
                             : ens_cache_damaged(context, reader, "an image that is no picture");
}

static bool read_floats(const json_t *json, const ens_float_key *keys, void *fields) {
    for (; keys->key; keys++) {
        const json_t *value = json_object_get(json, keys->key);
        if (value && keys->count > 1 && json_array_size(value) != keys->count)
            return false;
        for (size_t i = 0; value && i < keys->count; i++) {
            double number = 0;
            if (!ens_cache_number(keys->count > 1 ? json_array_get(value, i) : value, &number))
                return false;
            ((float *)((char *)fields + keys->offset))[i] = (float)number;
        }
    }
    return true;
}

static bool read_texture(const json_t *json, images pictures, ens_texture *texture) {
    const json_t *set = json_object_get(json, "uv_set");
    size_t image, uv_set = 0;
    int wrap_u = ENS_REPEAT, wrap_v = ENS_REPEAT;
    if (!ens_cache_position(json_object_get(json, "image"), pictures.count, &image) ||
        (set && !ens_cache_position(set, MOST_UV_SETS, &uv_set)) ||
        !ens_cache_word(json_object_get(json, "wrap_u"), ens_wrap_words, &wrap_u) ||
        !ens_cache_word(json_object_get(json, "wrap_v"), ens_wrap_words, &wrap_v))
        return false;
    texture->image = &pictures.at[image];
    texture->uv_set = (uint32_t)uv_set;
    texture->wrap_u = wrap_u;
    texture->wrap_v = wrap_v;
    texture->nearest = json_is_true(json_object_get(json, "nearest"));
    return read_floats(json, ens_texture_floats, texture);
}

static bool read_material(const json_t *json, images pictures, ens_material *material) {
    int alpha_mode = ENS_OPAQUE;
    if (!read_floats(json, ens_material_floats, material) ||
        !ens_cache_word(json_object_get(json, "alpha_mode"), ens_alpha_words, &alpha_mode))
        return false;
    material->alpha_mode = alpha_mode;
    material->double_sided = json_is_true(json_object_get(json, "double_sided"));
    const json_t *textures = json_object_get(json, "textures");
    for (int slot = 0; slot < ENS_TEXTURE_SLOTS; slot++) {
        const json_t *texture = json_object_get(textures, ens_slot_words[slot]);
        if (texture && !read_texture(texture, pictures, &material->textures[slot]))
            return false;
    }
    return true;
}

ensue_status ens_cache_read_materials(ensue_context *context, ens_cache_reader *reader,
                                      ens_arena *arena, const json_t *index,
                                      ens_materials *materials) {
    const json_t *image_list = json_object_get(index, "images");
    const json_t *list = json_object_get(index, "materials");
    const images pictures = {ENS_NEW(arena, ens_image, json_array_size(image_list)),
                             json_array_size(image_list)};
    ens_material *made = ENS_NEW(arena, ens_material, json_array_size(list));
    if (!pictures.at || !made)
        return ENSUE_NO_MEMORY;
    for (size_t i = 0; i < pictures.count; i++)
        ENS_TRY(read_image(context, reader, arena, json_array_get(image_list, i), &pictures.at[i]));
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *json = json_array_get(list, i);
        const char *name;
        ENS_TRY(ens_cache_copy_text(context, reader, arena, json_object_get(json, "name"), &name));
        made[i] = ens_material_default(name);
        if (!read_material(json, pictures, &made[i]))
            return ens_cache_damaged(context, reader, "a material");
        ENS_TRY(ENS_PUSH(arena, *materials, &made[i]));
    }
    return ENSUE_OK;
}
