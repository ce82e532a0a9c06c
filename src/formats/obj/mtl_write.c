#include "formats/obj/mtl.h"

#include "base/decimal.h"
#include "formats/system/file.h"
#include "formats/system/inputs.h"
#include "formats/text/lines.h"
#include <string.h>
#include <unistd.h>

enum { WHOLE = -1, GREEN = 1, BLUE = 2, LONGEST_PICTURE_NAME = 64 };

typedef struct written_picture {
    ens_channel_source source;
    const char *name; // as the MTL file refers to it
} written_picture;

typedef struct writer {
    ensue_context *context;
    ens_arena *arena;
    const char *obj_path;
    const char *stem; // of the MTL file
    FILE *stream;
    ENS_LIST(written_picture) pictures;
} writer;

static void put_numbers(FILE *stream, const char *keyword, const float *values, int count) {
    fputs(keyword, stream);
    for (int i = 0; i < count; i++) {
        char text[1 + ENS_LONGEST_FLOAT] = " ";
        fwrite(text, 1, ens_put_float(text + 1, values[i]) - text, stream);
    }
}

static void put_line(FILE *stream, const char *keyword, const float *values, int count) {
    put_numbers(stream, keyword, values, count);
    fputc('\n', stream);
}

// Writes a picture whole, or one of its channels as grey, unless that has been done.
static ensue_status write_picture(writer *mtl, ens_channel_source source, const char **name) {
    ENS_SCRATCH(scratch);
    for (size_t i = 0; i < mtl->pictures.count; i++) {
        const written_picture *done = &mtl->pictures.at[i];
        *name = done->name;
        if (done->source.image == source.image && done->source.channel == source.channel)
            return ENSUE_OK;
    }
    const ens_image *image = source.image;
    const bool usable = image->name && strlen(image->name) <= LONGEST_PICTURE_NAME;
    const char *own_name = ens_name_for_word(&scratch, usable ? image->name : NULL);
    if (!own_name)
        return ENSUE_NO_MEMORY;
    if (source.channel != WHOLE)
        ENS_TRY(ens_compose_picture(mtl->context, &scratch, own_name,
                                    (ens_channel_source[]){source, source, source}, 3, &image));
    const char *subtype = strchr(image->media_type, '/');
    const char *extension = !subtype ? "png" : !strcmp(subtype, "/jpeg") ? "jpg" : subtype + 1;
    *name = ens_format(mtl->arena, "%s_textures/%zu_%s.%s", mtl->stem, mtl->pictures.count,
                       own_name, extension);
    const char *path = *name ? ens_path_beside(&scratch, mtl->obj_path, *name) : NULL;
    if (!path)
        return ENSUE_NO_MEMORY;
    ENS_TRY(ens_write_file(mtl->context, path, image->bytes, image->size));
    return ENS_PUSH(mtl->arena, mtl->pictures, (written_picture){source, *name});
}

static ensue_status put_map(writer *mtl, const char *keyword, const ens_material *material,
                            ens_texture_slot slot, int channel) {
    const ens_texture *texture = &material->textures[slot];
    if (!texture->image)
        return ENSUE_OK;
    if (texture->uv_set != 0 || texture->rotation != 0)
        ens_warn(mtl->context,
                 "material %s: OBJ cannot hold a turned texture or a second UV set; write .glb to "
                 "keep them",
                 material->name ? material->name : "");
    if (texture->uv_set != 0)
        return ENSUE_OK;
    const char *name = NULL;
    ENS_TRY(write_picture(mtl, (ens_channel_source){texture->image, channel}, &name));

    fputs(keyword, mtl->stream);
    const float offset[] = {texture->offset[0], 1 - texture->scale[1] - texture->offset[1], 0};
    if (offset[0] != 0 || offset[1] != 0)
        put_numbers(mtl->stream, " -o", offset, 3);
    if (texture->scale[0] != 1 || texture->scale[1] != 1)
        put_numbers(mtl->stream, " -s", (float[]){texture->scale[0], texture->scale[1], 1}, 3);
    if (texture->wrap_u == ENS_CLAMP && texture->wrap_v == ENS_CLAMP)
        fputs(" -clamp on", mtl->stream);
    if (slot == ENS_TEXTURE_NORMAL)
        put_numbers(mtl->stream, " -bm", &material->normal_scale, 1);
    fprintf(mtl->stream, " %s\n", name);
    return ENSUE_OK;
}

static ensue_status put_material(writer *mtl, const char *name, const ens_material *material) {
    FILE *stream = mtl->stream;
    const bool see_through = material->alpha_mode != ENS_OPAQUE;
    const float transmission = material->transmission;
    fprintf(stream, "\nnewmtl %s\nillum 2\nKs 0.5 0.5 0.5\n", name);
    put_line(stream, "Kd", material->color, 3);
    put_line(stream, "Ke", material->emission, 3);
    put_line(stream, "Ns", &(float){(float)ens_mtl_exponent(material->roughness)}, 1);
    put_line(stream, "Ni", &material->ior, 1);
    put_line(stream, "d", &(float){see_through ? material->color[3] : 1}, 1);
    put_line(stream, "Pr", &material->roughness, 1);
    put_line(stream, "Pm", &material->metallic, 1);
    if (material->clearcoat > 0) {
        put_line(stream, "Pc", &material->clearcoat, 1);
        put_line(stream, "Pcr", &material->clearcoat_roughness, 1);
    }
    if (transmission > 0)
        put_line(stream, "Tf", (float[]){transmission, transmission, transmission}, 3);

    ENS_TRY(put_map(mtl, "map_Kd", material, ENS_TEXTURE_COLOR, WHOLE));
    if (see_through)
        ENS_TRY(put_map(mtl, "map_d", material, ENS_TEXTURE_COLOR, WHOLE));
    if (material->emission[0] + material->emission[1] + material->emission[2] > 0)
        ENS_TRY(put_map(mtl, "map_Ke", material, ENS_TEXTURE_EMISSION, WHOLE));
    // Few programs honour -imfchan, so roughness and metal each get a grey picture.
    if (material->roughness > 0)
        ENS_TRY(put_map(mtl, "map_Pr", material, ENS_TEXTURE_METAL_ROUGHNESS, GREEN));
    if (material->metallic > 0)
        ENS_TRY(put_map(mtl, "map_Pm", material, ENS_TEXTURE_METAL_ROUGHNESS, BLUE));
    return put_map(mtl, "map_Bump", material, ENS_TEXTURE_NORMAL, WHOLE);
}

static ensue_status add_unique_name(ens_arena *arena, const char *wished, ens_names *names) {
    const char *name = ens_name_for_line(arena, wished);
    for (size_t i = 0; name && i < names->count;) {
        const bool taken = strcmp(names->at[i], name) == 0;
        name = taken ? ens_format(arena, "%s.%03zu", name, names->count) : name;
        i = taken ? 0 : i + 1;
    }
    return name ? ENS_PUSH(arena, *names, name) : ENSUE_NO_MEMORY;
}

// The user did not choose this file's name, so it must not replace one of theirs, or an input.
static ensue_status choose_stem(writer *mtl) {
    const char *stem = ens_path_stem(mtl->arena, mtl->obj_path);
    stem = stem ? ens_name_for_word(mtl->arena, stem) : NULL;
    if (stem && ens_path_is_sequence(mtl->obj_path))
        stem = ens_format(mtl->arena, "%s.sequence", stem);
    while (stem) {
        const char *name = ens_format(mtl->arena, "%s.mtl", stem);
        const char *path = name ? ens_path_beside(mtl->arena, mtl->obj_path, name) : NULL;
        if (!path)
            break;
        mtl->stem = stem;
        if (access(path, F_OK) != 0 ||
            (ens_file_starts_with(path, ENS_OBJ_SIGNATURE) && !ens_is_input(mtl->context, path)))
            return ENSUE_OK;
        stem = ens_format(mtl->arena, "%s.ensue", stem);
    }
    return ENSUE_NO_MEMORY;
}

ensue_status ens_mtl_write(ensue_context *context, ens_arena *arena, const char *obj_path,
                           const ens_materials *materials, const char **file_name,
                           ens_names *names) {
    ENS_SCRATCH(scratch);
    writer mtl = {context, &scratch, obj_path};
    ENS_TRY(choose_stem(&mtl));
    *file_name = ens_format(arena, "%s.mtl", mtl.stem);
    const char *path = *file_name ? ens_path_beside(&scratch, obj_path, *file_name) : NULL;
    if (!path)
        return ENSUE_NO_MEMORY;
    ens_output *output = NULL;
    ENS_TRY(ens_output_open(context, &scratch, path, &output));
    mtl.stream = output->stream;
    fputs(ENS_OBJ_SIGNATURE "\n", mtl.stream);
    for (size_t i = 0; i < materials->count; i++) {
        ENS_TRY(add_unique_name(arena, materials->at[i]->name, names));
        ENS_TRY(put_material(&mtl, names->at[i], materials->at[i]));
    }
    return ens_output_commit(context, output);
}
