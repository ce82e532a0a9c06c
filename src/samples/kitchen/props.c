#include "samples/kitchen/props.h"

#include "geometry/combine.h"
#include "geometry/normals.h"
#include "scene/codec.h"

ens_material *ens_prop_material(ens_prop *prop, const char *name, ens_d3 color, double roughness) {
    ens_material *material = ENS_NEW(prop->arena, ens_material, 1);
    if (!material || ENS_PUSH(prop->arena, prop->materials, material) != ENSUE_OK)
        return NULL;
    *material = ens_material_default(name);
    for (int channel = 0; channel < 3; channel++)
        material->color[channel] = ens_srgb_to_linear((float)d3_at(color, channel));
    material->roughness = (float)roughness;
    return material;
}

ens_material *ens_prop_steel(ens_prop *prop) {
    ens_material *steel = ens_prop_material(prop, "Steel", d3(0.9, 0.93, 0.97), 0.42);
    if (steel)
        steel->metallic = 0.5f; // a satin finish, which does not vanish into what it mirrors
    return steel;
}

ensue_status ens_prop_paint(ens_prop *prop, ens_material *material, ens_paint_fn paint,
                            const void *user, uint32_t width, uint32_t height) {
    ENS_SCRATCH(scratch);
    uint8_t *rows = ENS_NEW_RAW(&scratch, uint8_t, (size_t)3 * width * height), *next = rows;
    ens_image *image = ENS_NEW(prop->arena, ens_image, 1);
    if (!material || !rows || !image)
        return ENSUE_NO_MEMORY;
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++) {
            const ens_d3 color = paint(user, (x + 0.5) / width, 1 - (y + 0.5) / height);
            for (int channel = 0; channel < 3; channel++)
                *next++ = (uint8_t)lround(255 * ens_clamp(d3_at(color, channel), 0, 1));
        }
    material->textures[ENS_TEXTURE_COLOR].image = image;
    return ens_image_encode(prop->arena, material->name, rows, width, height, 3, image);
}

ensue_status ens_prop_add(ens_prop *prop, ens_surface_fn surface, const void *user, ens_wrap wrap,
                          uint32_t columns, uint32_t rows, double crease_degrees) {
    ens_mesh mesh;
    ENS_TRY(ens_shape_surface(prop->arena, surface, user, wrap, columns, rows, &mesh));
    ENS_TRY(ens_mesh_compute_normals(prop->arena, &mesh, crease_degrees * ENS_PI / 180));
    int32_t *labels = ens_mesh_add_labels(prop->arena, &mesh, ENS_MATERIAL, ENS_ON_FACES);
    if (!labels)
        return ENSUE_NO_MEMORY;
    for (uint32_t f = 0; f < mesh.face_count; f++)
        labels[f] = (int32_t)prop->materials.count - 1;
    return ENS_PUSH(prop->arena, prop->parts, mesh);
}

ensue_status ens_prop_finish(const ens_prop *prop, const char *name, ens_object **object) {
    ens_mesh mesh;
    ENS_TRY(ens_mesh_merge(prop->arena, prop->parts.at, prop->parts.count, &mesh));
    *object = ens_object_create(prop->arena, name, &mesh);
    if (!*object)
        return ENSUE_NO_MEMORY;
    (*object)->materials = prop->materials;
    return ENSUE_OK;
}

ens_d2 ens_squircle(double turns, double squareness) {
    const double x = cos(2 * ENS_PI * turns), y = sin(2 * ENS_PI * turns);
    return d2_scale(d2(x, y),
                    pow(pow(fabs(x), squareness) + pow(fabs(y), squareness), -1 / squareness));
}
